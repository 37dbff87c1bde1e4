/* The tally, the seeds, and `random`. */
#include "search.h"

#include <string.h>

#include "support/clock.h"
#include "support/progress.h"

/* Seeds of a range that would get less than this are left for a longer run. */
#define SHORTEST_SEED_TIME (100 * MILLISECOND)

/* How often a finding of `explore` has to recur before the search ends on it. */
enum { CONFIRMATIONS = 5 };

static bool is_over(const struct search *search)
{
    return search->final || (search->found_by_any && PEEK(*search->found_by_any));
}

/* Threads that one step wakes run side by side, and can hit a race with no stall to pin it. That is
 * a finding too, but the rest of the time goes into looking for a script that replays. */
static const struct outcome *confirm(struct search *search)
{
    for (int i = 0; search->must_recur && i < CONFIRMATIONS; i++) {
        const struct outcome *again = trial_run(&search->script, search->entry, search->seed);
        if (again->finding.fault != search->outcome.finding.fault)
            return again;
        if (again->spinning) /* a spin takes long to judge */
            break;
    }
    search->final = true;
    if (search->found_by_any)
        POKE(*search->found_by_any, true);
    return NULL;
}

const struct outcome *search_try(struct search *search, const struct script *script)
{
    int64_t now = now_ns();
    if (is_over(search) || (search->scripts && now >= search->seed_deadline))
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
    search->script = *script;
    memcpy(&search->outcome, outcome, sizeof *outcome);
    return confirm(search);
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
        if (is_over(search) || search->seed == search->last_seed || now_ns() >= search->deadline)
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
