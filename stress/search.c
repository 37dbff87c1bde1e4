/* The tally, and `random`. */
#include "search.h"

#include <string.h>

#include "generate.h"
#include "support/clock.h"
#include "support/progress.h"

const struct outcome *search_try(struct search *search, const struct script *script)
{
    int64_t now = now_ns();
    if (search->found || (search->scripts && now >= search->deadline))
        return NULL;
    progress_show((double)(now - search->start) / (double)(search->deadline - search->start),
                  search->deadline - now, search->entry->label);

    const struct outcome *outcome =
        trial_run(script, search->entry->impl, search->seed + search->scripts);
    search->scripts++;
    search->stalls += outcome_stalls(outcome);
    search->undecided += !outcome->decided;
    if (!outcome->finding.fault)
        return outcome;
    search->found = true;
    search->script = *script;
    memcpy(&search->outcome, outcome, sizeof *outcome);
    return NULL;
}

void search_random(struct search *search)
{
    static struct script script;
    struct generator generator = {.rng = {search->seed}, .impl = search->entry->impl};
    do
        generate_free_running(&generator, &script);
    while (search_try(search, &script));
}
