/* Drops steps and options from a failing script, and keeps each change that still fails. */
#include <string.h>

#include "search.h"
#include "support/clock.h"

#define TIME_LIMIT (1500 * MILLISECOND)

/* A script that fails every time has to go on doing so, so that the result replays. One that
 * depends on the scheduler has to fail once in a few tries. */
enum { FAILURES_IN_A_ROW = 5, CHANCY_TRIES = 6 };

struct shrinker {
    struct search *search;
    int64_t deadline;
    enum fault fault; /* the one to keep */
    bool chancy;
    struct script candidate;
};

/* An interrupt, timeout or resume needs a thread that has done something. */
static bool is_well_formed(const struct script *script)
{
    bool seen[SCRIPT_MAX_THREADS] = {false};
    for (const struct step *step = script->steps; step < script->steps + script->count; step++)
        if (!(seen[step->thread] |= is_call(step)))
            return false;
    return script->count > 0;
}

static bool adopt_candidate(struct shrinker *shrinker)
{
    struct search *search = shrinker->search;
    struct script *candidate = &shrinker->candidate;
    int failures = shrinker->chancy ? 1 : FAILURES_IN_A_ROW;
    int misses = shrinker->chancy ? CHANCY_TRIES : 1;
    if (!is_well_formed(candidate))
        return false;
    script_name_threads(candidate);
    while (misses && now_ns() < shrinker->deadline) {
        const struct outcome *outcome = trial_run(candidate, search->entry, misses);
        if (outcome->finding.fault != shrinker->fault) {
            misses--;
        } else if (--failures == 0 || outcome->spinning) { /* a spin takes long to judge */
            search->script = *candidate;
            memcpy(&search->outcome, outcome, sizeof *outcome);
            return true;
        }
    }
    return false;
}

static struct script *fresh_candidate(struct shrinker *shrinker)
{
    shrinker->candidate = shrinker->search->script;
    return &shrinker->candidate;
}

/* Drops `length` steps from `first`, and step `also` if that is a later one. */
static bool drop_steps(struct shrinker *shrinker, int first, int length, int also)
{
    struct script *script = fresh_candidate(shrinker);
    int kept = 0;
    for (int i = 0; i < script->count; i++)
        if ((i < first || i >= first + length) && i != also)
            script->steps[kept++] = script->steps[i];
    script->count = kept;
    return adopt_candidate(shrinker);
}

static bool drop_runs(struct shrinker *shrinker)
{
    const struct script *best = &shrinker->search->script;
    bool dropped = false;
    for (int length = (best->count + 1) / 2; length; length /= 2)
        for (int first = best->count - length; first >= 0; first -= length)
            dropped |= drop_steps(shrinker, first, length, -1);
    return dropped;
}

/* A wait can often go only together with the step that ends it. */
static bool drop_pair(struct shrinker *shrinker)
{
    const struct script *best = &shrinker->search->script;
    for (int wait = 0; !best->free_running && wait < best->count; wait++)
        for (int later = wait + 1; best->steps[wait].op == OP_WAIT && later < best->count; later++)
            if (best->steps[later].op != OP_WAIT && drop_steps(shrinker, wait, 1, later))
                return true;
    return false;
}

enum simplification {
    NO_STALL,
    NO_DEADLINE,
    NO_TOKEN,
    WITH_LOCK,
    BY_BROADCAST,
    NO_DESTROY,
    SIMPLIFICATIONS
};

static void simplify(struct step *step, enum simplification how)
{
    if (how == NO_STALL) {
        step->stall = STALL_NONE;
        step->position = (struct position){0};
    } else if (how == NO_DEADLINE) {
        step->micros = step->deadline = DEADLINE_NONE;
    } else if (how == NO_TOKEN && step->op == OP_WAIT) {
        step->token = 0;
    } else if (how == WITH_LOCK) {
        step->locking = LOCKED;
    } else if (how == BY_BROADCAST) {
        step->singly = false;
    } else if (how == NO_DESTROY && step->op == OP_DESTROY && !step->singly) {
        step->op = OP_BROADCAST;
    }
}

static bool simplify_steps(struct shrinker *shrinker)
{
    const struct script *best = &shrinker->search->script;
    bool simplified = false;
    for (int how = 0; how < SIMPLIFICATIONS; how++) {
        for (int i = 0; i < best->count; i++) {
            struct step *step = &fresh_candidate(shrinker)->steps[i];
            simplify(step, how);
            const struct step *was = &best->steps[i];
            if (step->stall != was->stall || step->deadline != was->deadline ||
                step->token != was->token || step->locking != was->locking ||
                step->singly != was->singly || step->op != was->op)
                simplified |= adopt_candidate(shrinker);
        }
    }
    return simplified;
}

/* Of two stalls in one step the first is often not needed. The second is then counted from the
 * start of one of the step's halves, and so may be a later hit. */
static bool stall_just_once(struct shrinker *shrinker, int first, int resume)
{
    enum { MOST_HITS = 4 };
    const struct step *steps = shrinker->search->script.steps;
    int last_half = steps[first].op == OP_WAIT ? STALL_WOKEN : STALL_EARLY;
    for (uint32_t more = 0; more < MOST_HITS; more++) {
        for (int half = steps[first].stall; half <= last_half; half++) {
            struct script *script = fresh_candidate(shrinker);
            script->steps[first].stall = half;
            script->steps[first].position = steps[resume].position;
            script->steps[first].position.hit += more;
            memmove(&script->steps[resume], &script->steps[resume + 1],
                    (--script->count - resume) * sizeof *script->steps);
            if (adopt_candidate(shrinker))
                return true;
        }
    }
    return false;
}

static bool merge_stalls(struct shrinker *shrinker)
{
    const struct script *best = &shrinker->search->script;
    int latest[SCRIPT_MAX_THREADS] = {0}; /* each thread's step with a stall, from 1 */
    for (int i = 0; i < best->count; i++) {
        const struct step *step = &best->steps[i];
        int earlier = latest[step->thread] - 1;
        if (step->stall && step->op == OP_RESUME && earlier >= 0 &&
            stall_just_once(shrinker, earlier, i))
            return true;
        latest[step->thread] = step->stall ? i + 1 : earlier + 1;
    }
    return false;
}

/* A destroy that follows a lost signal hangs or crashes. The loss is the better finding. */
static bool look_behind_destroys(struct shrinker *shrinker)
{
    struct script *script = fresh_candidate(shrinker);
    bool changed = false;
    for (struct step *step = script->steps; step < script->steps + script->count; step++) {
        changed |= step->singly;
        step->op = step->singly ? OP_SIGNAL : step->op;
        step->locking = step->singly ? LOCKED : step->locking;
        step->singly = false;
    }
    shrinker->fault = FAULT_LOST_SIGNAL;
    bool adopted = changed && adopt_candidate(shrinker);
    shrinker->fault = shrinker->search->outcome.finding.fault;
    return adopted;
}

void search_shrink(struct search *search)
{
    static struct shrinker shrinker;
    shrinker.search = search;
    shrinker.deadline = now_ns() + TIME_LIMIT;
    shrinker.fault = search->outcome.finding.fault;
    shrinker.chancy = false;
    shrinker.chancy = fresh_candidate(&shrinker)->free_running || !adopt_candidate(&shrinker);

    struct script *plain = fresh_candidate(&shrinker);
    plain->wrap = 0;
    plain->tick_us = SCRIPT_DEFAULT_TICK_US;
    adopt_candidate(&shrinker);
    for (bool progress = true; progress && now_ns() < shrinker.deadline;) {
        progress = drop_runs(&shrinker);
        progress |= simplify_steps(&shrinker);
        progress = progress || merge_stalls(&shrinker) || drop_pair(&shrinker) ||
                   look_behind_destroys(&shrinker);
    }
}
