/* The tally, the seeds, and `random`. */
#include "search.h"

#include <string.h>

#include "dice.h"
#include "generate.h"
#include "support/clock.h"
#include "support/progress.h"

/* Seeds of a range that would get less than this are left for a longer run. */
#define SHORTEST_SEED_TIME (100 * MILLISECOND)

static bool is_over(const struct search *search)
{
    return search->final || (search->found_by_any && PEEK(*search->found_by_any));
}

void search_record(struct search *search, const struct script *script,
                   const struct outcome *outcome)
{
    search->found = true;
    search->script = *script;
    memcpy(&search->outcome, outcome, sizeof *outcome);
}

void search_end(struct search *search)
{
    search->final = true;
    if (search->found_by_any)
        POKE(*search->found_by_any, true);
}

bool search_has_time(struct search *search)
{
    return !is_over(search) && (!search->scripts || now_ns() < search->seed_deadline);
}

void search_count(struct search *search, const struct outcome *outcome)
{
    search->scripts++;
    search->stalls += outcome_stalls(outcome);
    search->undecided += !outcome->decided;
    for (int i = 0; i < PEEK(outcome->history.count); i++) {
        const struct call *call = &outcome->history.calls[i];
        const struct position *at = &call->step.position;
        if (PEEK(call->stalled))
            search->stalled_at[hash_both(at->build, at->offset) % SEARCH_TABLE_SIZE] = true;
    }
}

void search_show_progress(const struct search *search)
{
    int64_t now = now_ns();
    if (search->job == 0)
        progress_show((double)(now - search->start) / (double)(search->deadline - search->start),
                      search->deadline - now, search->entry->label);
}

const struct outcome *search_try(struct search *search, const struct script *script)
{
    if (!search_has_time(search))
        return NULL;
    search_show_progress(search);
    const struct outcome *outcome =
        trial_run(script, search->entry, search->seed + search->scripts);
    search_count(search, outcome);
    if (!outcome->finding.fault)
        return outcome;
    search_record(search, script, outcome);
    search_end(search);
    return NULL;
}

void search_each_seed(struct search *search, void (*run)(struct search *, struct rng *))
{
    for (;; search->seed++) {
        int64_t now = now_ns(), left = search->deadline - now;
        int64_t share = (int64_t)((double)left / ((double)(search->last_seed - search->seed) + 1));
        share = share > SHORTEST_SEED_TIME ? share : SHORTEST_SEED_TIME;
        search->seed_deadline = now + (share < left ? share : left);
        run(search, &(struct rng){search->seed ^ (uint64_t)search->job << 56});
        if (is_over(search) || search->seed == search->last_seed || now_ns() >= search->deadline)
            return;
    }
}

static void run_freely(struct search *search, struct rng *rng)
{
    static struct script script;
    do
        generate_free_running(rng, search->entry->impl, &script);
    while (search_try(search, &script));
}

void search_random(struct search *search)
{
    search_each_seed(search, run_freely);
}
