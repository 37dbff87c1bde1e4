/* The tally, the seeds, and `random`. */
#include "search.h"

#include <string.h>

#include "support/clock.h"
#include "support/progress.h"

/* Seeds of a range that would get less than this are left for a longer run. */
#define SHORTEST_SEED_TIME (100 * MILLISECOND)

static bool is_found(const struct search *search)
{
    return search->found || (search->found_by_any && PEEK(*search->found_by_any));
}

const struct outcome *search_try(struct search *search, const struct script *script)
{
    int64_t now = now_ns();
    if (is_found(search) || (search->scripts && now >= search->seed_deadline))
        return NULL;
    if (search->job == 0)
        progress_show((double)(now - search->start) / (double)(search->deadline - search->start),
                      search->deadline - now, search->entry->label);

    const struct outcome *outcome =
        trial_run(script, search->entry, search->seed + search->scripts);
    search->scripts++;
    search->stalls += outcome_stalls(outcome);
    search->undecided += !outcome->decided;
    if (!outcome->finding.fault)
        return outcome;
    search->found = true;
    if (search->found_by_any)
        POKE(*search->found_by_any, true);
    search->script = *script;
    memcpy(&search->outcome, outcome, sizeof *outcome);
    return NULL;
}

void search_each_seed(struct search *search, void (*run)(struct search *, struct generator *))
{
    for (;; search->seed++) {
        int64_t now = now_ns(), left = search->deadline - now;
        int64_t share = (int64_t)((double)left / ((double)(search->last_seed - search->seed) + 1));
        share = share > SHORTEST_SEED_TIME ? share : SHORTEST_SEED_TIME;
        search->seed_deadline = now + (share < left ? share : left);
        run(search, &(struct generator){.rng = {search->seed ^ (uint64_t)search->job << 56},
                                        .impl = search->entry->impl});
        if (is_found(search) || search->seed == search->last_seed || now_ns() >= search->deadline)
            return;
    }
}

static void run_freely(struct search *search, struct generator *generator)
{
    static struct script script;
    do
        generate_free_running(generator, &script);
    while (search_try(search, &script));
}

void search_random(struct search *search)
{
    search_each_seed(search, run_freely);
}
