/* `explore`. One step of a fresh script is traced, to learn which instructions it passes. For some
 * of them the script is cut where the instruction is reached, stalled there, and given a new
 * ending. The instructions that have had the fewest stalls go first, so a path that few scripts
 * take gets as many as one that all take. Some of those scripts trace a second step, and so on. */
#include <string.h>

#include "generate.h"
#include "modules.h"
#include "search.h"
#include "support/cli.h"

enum {
    MAX_DEPTH = 3,     /* stalls in one script */
    MIN_VARIANTS = 8,  /* stalled scripts for each trace, to be worth its cost; fewer when deeper */
    MAX_VARIANTS = 48, /* the most, while it has instructions that are behind the rest */
    DEEPER_ONE_IN = 6,
};

struct explorer {
    struct search *search;
    struct generator generator;
    uint64_t stalls, situations;
    uint32_t stalls_in[SEARCH_TABLE_SIZE]; /* by the hash of a situation; a collision only skews the
                                              order */
    struct level {
        struct script as_run, variant;
        struct trace trace;
    } levels[MAX_DEPTH];
};

static uint32_t below(struct explorer *explorer, uint32_t bound)
{
    return rng_below(&explorer->generator.rng, bound);
}

static uint32_t slot_of(uint64_t key)
{
    return rng_below(&(struct rng){key}, SEARCH_TABLE_SIZE);
}

/* By offset rather than address, so that a seed means the same in every process. */
static uint64_t instruction_of(const struct sighting *sighting)
{
    struct position position = position_of(sighting->address, 1);
    return (uint64_t)position.build << 32 | position.offset;
}

/* The same instruction is another situation in another kind of step, or in a later round. */
static uint32_t *stalls_in(struct explorer *explorer, const struct step *step,
                           const struct sighting *sighting)
{
    uint64_t context = (step->op * 4 + step->stall) * 2 + (sighting->hit > 1);
    return &explorer->stalls_in[slot_of(instruction_of(sighting) ^ context << 56)];
}

/* Marks a step from `first` to before `end` for tracing. Returns it, or -1. */
static int open_stall(struct explorer *explorer, struct script *script, int first, int end)
{
    int index = first + below(explorer, end - first);
    struct step *step = &script->steps[index];
    if (step->stall || !is_call(step))
        return -1;
    step->stall = step->op == OP_WAIT && below(explorer, 5) < 3 ? STALL_WOKEN : STALL_EARLY;
    return index;
}

/* The script with the steps that the runner added to close it, as a new thread's. */
static void keep_as_run(struct level *level, const struct script *script,
                        const struct outcome *outcome, int first_step)
{
    struct script *as_run = &level->as_run;
    *as_run = *script;
    for (int i = script->count; i < PEEK(outcome->history.count); i++) {
        struct step step = outcome->history.calls[i].step;
        if (step.thread == CLOSER)
            step.thread = script->threads;
        if (step.op != OP_TEAR_DOWN && as_run->count < SCRIPT_MAX_STEPS / 2)
            as_run->steps[as_run->count++] = step;
    }
    level->trace.count = 0;
    for (const struct sighting *s = outcome->trace.at; s < outcome->trace.at + outcome->trace.count;
         s++)
        if (s->steps >= first_step && s->steps <= as_run->count && position_of(s->address, 1).hit)
            level->trace.at[level->trace.count++] = *s;
}

static const struct sighting *least_stalled(struct explorer *explorer, const struct trace *trace,
                                            const struct step *step)
{
    const struct sighting *best = NULL;
    uint64_t best_rank = UINT64_MAX;
    for (const struct sighting *s = trace->at; s < trace->at + trace->count; s++) {
        uint64_t rank = (uint64_t)*stalls_in(explorer, step, s) << 16 | below(explorer, 1 << 16);
        if (rank < best_rank) {
            best = s;
            best_rank = rank;
        }
    }
    return best;
}

static void count_stall(struct explorer *explorer, uint32_t *stalls,
                        const struct sighting *sighting)
{
    explorer->search->stalled_at[slot_of(instruction_of(sighting))] = true;
    explorer->situations += (*stalls)++ == 0;
    explorer->stalls++;
}

/* Runs a script in which step `traced`, if any, has an open stall; and then variants of it, stalled
 * once `first_step` steps have been issued. Returns false when the search is over. */
static bool explore_from(struct explorer *explorer, const struct script *script, int traced,
                         int first_step, int depth)
{
    const struct outcome *outcome = search_try(explorer->search, script);
    if (!outcome || traced < 0)
        return outcome != NULL;
    struct level *level = &explorer->levels[depth];
    struct script *variant = &level->variant;
    const struct step *step = &script->steps[traced];
    keep_as_run(level, script, outcome, first_step);

    for (int done = 0; level->trace.count && done < MAX_VARIANTS >> depth; done++) {
        const struct sighting *sighting = least_stalled(explorer, &level->trace, step);
        uint32_t *stalls = stalls_in(explorer, step, sighting);
        if (done >= MIN_VARIANTS >> depth && 2 * *stalls * explorer->situations > explorer->stalls)
            break;
        count_stall(explorer, stalls, sighting);

        *variant = level->as_run;
        variant->count = sighting->steps;
        variant->steps[traced].position = position_of(sighting->address, sighting->hit);
        script_name_threads(variant);
        int resume = generate_sequel(&explorer->generator, variant), next = -1;
        script_name_threads(variant);
        if (depth + 1 < MAX_DEPTH && resume && !below(explorer, DEEPER_ONE_IN << depth))
            next = open_stall(explorer, variant, below(explorer, 2) ? sighting->steps : 0, resume);
        if (!explore_from(explorer, variant, next, sighting->steps, depth + 1))
            return false;
    }
    return true;
}

void search_explore(struct search *search)
{
    static struct explorer explorer;
    static struct script script;
    memset(&explorer, 0, offsetof(struct explorer, levels));
    explorer.search = search;
    explorer.generator = (struct generator){.rng = {search->seed}, .impl = search->entry->impl};
    int traced;
    do {
        generate_opening(&explorer.generator, &script);
        script_name_threads(&script);
        traced = open_stall(&explorer, &script, 0, script.count);
    } while (explore_from(&explorer, &script, traced, 0, 0));
}
