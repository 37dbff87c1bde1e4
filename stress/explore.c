/* `explore`. One step of a fresh script is traced, to learn which instructions it passes. For some
 * of them the script is cut where the instruction is reached, stalled there, and given a new
 * ending. The instructions that have had the fewest stalls go first, and openings that reach new
 * ones are used again, so a path that few scripts take gets its share. Some of those scripts trace
 * a second step, and so on. */
#include <string.h>

#include "modules.h"
#include "search.h"
#include "support/cli.h"

enum {
    MAX_DEPTH = 3,     /* stalls in one script */
    MIN_VARIANTS = 12, /* stalled scripts for each trace, to be worth its cost; fewer when deeper */
    MAX_VARIANTS = 32, /* the most, while it has instructions that are behind the rest */

    MAX_KEPT = 64,
    KEPT_ONE_IN = 3,
    CROWD = 14, /* threads; such a script is slow, and its stalls are like any other's */
};

/* A script as it ran, and where its step `step` could be stalled. */
struct traced {
    struct script script;
    int step;
    struct trace trace;
};

struct explorer {
    struct search *search;
    struct generator generator;
    uint64_t stalls, weight_seen; /* sums over the situations */
    struct situation {
        uint32_t stalls;
        bool holds_others_up;
    } situations[SEARCH_TABLE_SIZE]; /* by hash; a collision only skews the order */
    uint64_t keepsakes;
    /* What follows needs no clearing. */
    struct traced kept[MAX_KEPT]; /* the latest openings that reached something new */
    struct traced levels[MAX_DEPTH];
    struct script variants[MAX_DEPTH];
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
static struct situation *situation_of(struct explorer *explorer, const struct step *step,
                                      const struct sighting *sighting)
{
    uint64_t context = (step->op * 4 + step->stall) * 2 + (sighting->hit > 1);
    return &explorer->situations[slot_of(instruction_of(sighting) ^ context << 56)];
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

/* The index of the step after the first lock step, or 0 if there is none. */
static int after_lock(const struct script *script)
{
    for (int i = 0; i + 1 < script->count; i++)
        if (script->steps[i].op == OP_LOCK)
            return i + 1;
    return 0;
}

/* Keeps the sightings from `first_step` steps on. The steps that the runner added to close the
 * script become a new thread's. */
static const struct traced *take_trace(struct traced *level, const struct script *script,
                                       int traced, const struct outcome *outcome, int first_step)
{
    struct script *as_run = &level->script;
    level->step = traced;
    *as_run = *script;
    for (int i = script->count; i < PEEK(outcome->history.count); i++) {
        struct step step = outcome->history.calls[i].step;
        if (step.thread == CLOSER)
            step.thread = script->threads;
        if (step.op != OP_TEAR_DOWN && as_run->count < SCRIPT_MAX_STEPS / 2)
            as_run->steps[as_run->count++] = step;
    }
    bool contended = after_lock(script) > 0;
    level->trace.count = 0;
    for (int i = 0; i < outcome->trace.count; i++) {
        struct sighting sighting = outcome->trace.at[i];
        if (sighting.on_mutex && contended)
            sighting.weight = TRACE_MAX_WEIGHT;
        if (sighting.steps >= first_step && sighting.steps <= as_run->count &&
            position_of(sighting.address, 1).hit)
            level->trace.at[level->trace.count++] = sighting;
    }
    return level;
}

static uint64_t stalls_per_weight(struct explorer *explorer, const struct step *step,
                                  const struct sighting *sighting)
{
    return (uint64_t)situation_of(explorer, step, sighting)->stalls * TRACE_MAX_WEIGHT /
           sighting->weight;
}

static const struct sighting *least_stalled(struct explorer *explorer, const struct trace *trace,
                                            const struct step *step)
{
    const struct sighting *best = trace->at;
    uint64_t best_rank = UINT64_MAX;
    for (const struct sighting *s = trace->at; s < trace->at + trace->count; s++) {
        uint64_t rank =
            stalls_per_weight(explorer, step, s) << 16 | below(explorer, 1 << 16) / s->weight;
        if (rank < best_rank) {
            best = s;
            best_rank = rank;
        }
    }
    return best;
}

static const struct sighting *drawn_by_weight(struct explorer *explorer, const struct trace *trace)
{
    for (;;) {
        const struct sighting *sighting = &trace->at[below(explorer, trace->count)];
        if (below(explorer, TRACE_MAX_WEIGHT) < sighting->weight)
            return sighting;
    }
}

/* Where to stall next, having made `done` variants from this trace; or NULL to move on. A common
 * path is taken from the most states, so every other choice is left to chance. */
static const struct sighting *choose(struct explorer *explorer, const struct traced *level,
                                     int done, int depth)
{
    const struct trace *trace = &level->trace;
    const struct step *step = &level->script.steps[level->step];
    if (!trace->count || done >= (level->script.threads >= CROWD ? 2 : MAX_VARIANTS >> depth))
        return NULL;
    const struct sighting *neediest = least_stalled(explorer, trace, step);
    bool behind = 2 * stalls_per_weight(explorer, step, neediest) * explorer->weight_seen <=
                  explorer->stalls * TRACE_MAX_WEIGHT;
    if (done >= MIN_VARIANTS >> depth && !behind)
        return NULL;
    return done % 2 ? drawn_by_weight(explorer, trace) : neediest;
}

static void count_stall(struct explorer *explorer, struct situation *situation,
                        const struct sighting *sighting)
{
    explorer->search->stalled_at[slot_of(instruction_of(sighting))] = true;
    explorer->weight_seen += situation->stalls++ ? 0 : sighting->weight;
    explorer->stalls++;
}

/* Learns whether the stall keeps others from the mutex, by the next step that takes it. */
static void learn(struct situation *situation, const struct history *history, int first_step)
{
    const struct call *call = &history->calls[first_step];
    uint32_t next_step = PEEK(call[1].started);
    if (call->step.op <= OP_DESTROY && call->step.locking != BARE &&
        PEEK(call->started) < next_step)
        situation->holds_others_up = PEEK(call->begin) > next_step;
}

/* Perhaps opens another stall, to be reached while the one in force from step `first` to step
 * `resume` lasts. That grows likelier as the single stalls get used up. Returns its step, or -1. */
static int go_deeper(struct explorer *explorer, struct script *script, int first, int resume,
                     int depth)
{
    enum { MAX_PERCENT = 30 };
    uint64_t percent = 1 + 5 * explorer->stalls / explorer->weight_seen;
    if (depth + 1 == MAX_DEPTH || resume <= first ||
        below(explorer, 100 << 3 * depth) >= (percent < MAX_PERCENT ? percent : MAX_PERCENT))
        return -1;
    switch (below(explorer, 4)) {
    case 0:
        return open_stall(explorer, script, 0, first); /* it may wake meanwhile */
    case 1:
        return open_stall(explorer, script, first, resume);
    default:
        return open_stall(explorer, script, first, first + 1);
    }
}

/* Runs stalled variants of a script. Returns false when the search is over. */
static bool vary(struct explorer *explorer, const struct traced *level, int depth)
{
    struct script *variant = &explorer->variants[depth];
    const struct step *step = &level->script.steps[level->step];
    const struct sighting *sighting;
    for (int done = 0; (sighting = choose(explorer, level, done, depth)); done++) {
        struct situation *situation = situation_of(explorer, step, sighting);
        count_stall(explorer, situation, sighting);
        *variant = level->script;
        variant->count = sighting->steps;
        variant->steps[level->step].position = position_of(sighting->address, sighting->hit);
        script_name_threads(variant);
        int resume = generate_sequel(&explorer->generator, variant, situation->holds_others_up);
        script_name_threads(variant);

        int next = below(explorer, TRACE_MAX_WEIGHT) < sighting->weight
                       ? go_deeper(explorer, variant, sighting->steps, resume, depth)
                       : -1;
        const struct outcome *outcome = search_try(explorer->search, variant);
        if (!outcome)
            return false;
        if (depth == 0)
            learn(situation, &outcome->history, sighting->steps);
        if (next >= 0 &&
            !vary(explorer,
                  take_trace(&explorer->levels[depth + 1], variant, next, outcome, sighting->steps),
                  depth + 1))
            return false;
    }
    return true;
}

/* NULL when the search is over. */
static const struct traced *fresh_opening(struct explorer *explorer)
{
    struct script *script = &explorer->variants[0];
    int step;
    do {
        generate_opening(&explorer->generator, script);
        /* The first to find the mutex kept is the one that takes its slow paths. */
        int contender = below(explorer, 2) ? after_lock(script) : 0;
        step = open_stall(explorer, script, contender, contender ? contender + 1 : script->count);
    } while (step < 0);
    script_name_threads(script);
    const struct outcome *outcome = search_try(explorer->search, script);
    if (!outcome)
        return NULL;
    const struct traced *opening = take_trace(&explorer->levels[0], script, step, outcome, 0);
    const struct step *traced = &script->steps[step];
    for (const struct sighting *s = opening->trace.at; s < opening->trace.at + opening->trace.count;
         s++) {
        if (s->weight > 1 && !situation_of(explorer, traced, s)->stalls) {
            explorer->kept[explorer->keepsakes++ % MAX_KEPT] = *opening;
            break;
        }
    }
    return opening;
}

static void explore(struct search *search, struct generator *generator)
{
    static struct explorer explorer;
    memset(&explorer, 0, offsetof(struct explorer, kept));
    explorer.search = search;
    explorer.generator = *generator;
    const struct traced *opening;
    do {
        uint32_t kept = explorer.keepsakes < MAX_KEPT ? explorer.keepsakes : MAX_KEPT;
        opening = kept && !below(&explorer, KEPT_ONE_IN) ? &explorer.kept[below(&explorer, kept)]
                                                         : fresh_opening(&explorer);
    } while (opening && vary(&explorer, opening, 0));
}

void search_explore(struct search *search)
{
    search->must_recur = true;
    search_each_seed(search, explore);
}
