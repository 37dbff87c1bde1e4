#include "generate.h"

#include <string.h>

#include "support/cli.h"

enum { MAX_STEPWISE_THREADS = 12, STEPWISE_TOKENS = 2, MAX_WEIGHT = 12, NOBODY = -1 };

#define ONE_OF(generator, ...)                                                                     \
    ((const uint32_t[]){__VA_ARGS__}[below(generator, COUNT_OF(((uint32_t[]){__VA_ARGS__})))])

static uint32_t below(struct generator *generator, uint32_t bound)
{
    return rng_below(&generator->rng, bound);
}

static bool chance(struct generator *generator, uint32_t percent)
{
    return below(generator, 100) < percent;
}

static void draw_mix(struct generator *g)
{
    g->weights[OP_WAIT] = 10;
    g->weights[OP_SIGNAL] = ONE_OF(g, 3, 7, 9, 12);
    g->weights[OP_BROADCAST] = ONE_OF(g, 0, 0, 2, 6);
    g->weights[OP_DESTROY] = ONE_OF(g, 0, 0, 0, 4);
    g->weights[OP_CANCEL] = 3;
    g->weights[OP_LOCK] = ONE_OF(g, 0, 0, 0, 3, 12);
    g->weights[OP_UNLOCK] = ONE_OF(g, 5, 12);
    g->weights[OP_RELOCK] = ONE_OF(g, 2, 12);
    g->weights[OP_TIMEOUT] = ONE_OF(g, 4, 12);
    g->weights[OP_INTERRUPT] = ONE_OF(g, 0, 0, 0, 3);
    g->timed = ONE_OF(g, 0, 50, 90);
    g->cancellable = ONE_OF(g, 0, 0, 0, 50);
    g->unlocked = ONE_OF(g, 0, 60, 90);
    g->queued = ONE_OF(g, 0, 0, 25);
}

static void begin_script(struct generator *g, struct script *script, bool free_running)
{
    draw_mix(g);
    script->free_running = free_running;
    script->threads = script->count = 0;
    script->tick_us = SCRIPT_DEFAULT_TICK_US;
    script->wrap = 0;
    if (g->impl->cond_init_near_wrap && chance(g, 40))
        script->wrap = 1 + below(g, free_running ? 50 : 6);
}

static void append(struct script *script, struct step step)
{
    script->steps[script->count++] = step;
    if (step.thread >= script->threads)
        script->threads = step.thread + 1;
}

/* A step that the implementation supports, without its thread. */
static struct step draw_step(struct generator *g, const uint8_t *weights, int tokens)
{
    for (;;) {
        struct step step = {.op = below(g, OP_COUNT)};
        if (below(g, MAX_WEIGHT) >= weights[step.op])
            continue;
        if (step.op == OP_WAIT && chance(g, g->timed))
            step.deadline = chance(g, 80)
                                ? DEADLINE_LATER
                                : ONE_OF(g, DEADLINE_WHOLE_SECOND, DEADLINE_PAST, DEADLINE_MAX);
        if (step.op == OP_CANCEL || (step.op == OP_WAIT && chance(g, g->cancellable)))
            step.token = 1 + below(g, tokens);
        if (step.op > OP_WAIT && step.op <= OP_CANCEL && chance(g, g->unlocked))
            step.locking = step.op == OP_DESTROY ? UNLOCKED : ONE_OF(g, UNLOCKED, BARE);
        step.singly = step.op == OP_DESTROY && chance(g, 50);
        if (!step_unsupported(&step, g->impl))
            return step;
    }
}

void generate_free_running(struct generator *g, struct script *script)
{
    begin_script(g, script, true);
    uint32_t threads = 2 + below(g, ONE_OF(g, 2, 4, 8, 8, 16, SCRIPT_MAX_THREADS - 1));
    uint32_t notifiers = chance(g, 20) ? 0 : 1 + below(g, threads / 2); /* these never wait */
    uint32_t longest_wait = ONE_OF(g, 5, 50, 400);
    int length = ONE_OF(g, 40, 200, 500, SCRIPT_MAX_STEPS);
    uint8_t weights[OP_COUNT];
    memcpy(weights, g->weights, sizeof weights);
    weights[OP_LOCK] = weights[OP_UNLOCK] = weights[OP_RELOCK] = weights[OP_TIMEOUT] = 0;
    weights[OP_DESTROY] /= 4;
    weights[OP_SIGNAL] = ONE_OF(g, 7, 10, 12);
    weights[OP_CANCEL] = g->cancellable != 0;

    while (script->count < length) {
        struct step step = draw_step(g, weights, SCRIPT_MAX_TOKENS);
        step.thread = step.op == OP_WAIT || !is_call(&step)
                          ? notifiers + below(g, threads - notifiers)
                          : below(g, notifiers ? notifiers : threads);
        if (step.deadline == DEADLINE_LATER) {
            step.deadline = DEADLINE_SOON;
            step.micros = 1 + below(g, longest_wait);
        }
        /* Tokens are used in turn, so that waits on one come both before and after its cancel. */
        if (step.token)
            step.token = 1 + (script->count * (SCRIPT_MAX_TOKENS - 1) + below(g, length)) / length;
        if (script->count < (int)threads && is_call(&step))
            step.thread = script->count;
        if (is_call(&step) || script->count >= (int)threads)
            append(script, step);
    }
    script_name_threads(script);
}

/* Who would be doing what by now on a condvar that wakes in order. It only guides the choice of
 * steps: any script is valid, since a step for a busy thread waits its turn. */
struct guess {
    int waits;
    const struct step *waiting[SCRIPT_MAX_STEPS];
    uint64_t stalled, stalled_last, held_up; /* sets of threads */
    int keeper;                              /* of the mutex */
};

static uint64_t only(int thread)
{
    return UINT64_C(1) << thread;
}

static bool ends_wait(const struct step *step, const struct step *wait, bool first)
{
    return step->op == OP_BROADCAST || step->op == OP_DESTROY || (step->op == OP_SIGNAL && first) ||
           (step->op == OP_CANCEL && step->token == wait->token) ||
           (step->op == OP_TIMEOUT && step->thread == wait->thread);
}

static void end_waits(struct guess *guess, const struct step *step)
{
    int kept = 0;
    for (int i = 0; i < guess->waits; i++)
        if (!ends_wait(step, guess->waiting[i], i == 0))
            guess->waiting[kept++] = guess->waiting[i];
    guess->waits = kept;
}

static void make_guess(struct guess *guess, const struct script *script)
{
    const struct step *stalled[SCRIPT_MAX_THREADS] = {NULL}; /* takes effect at its resume */
    guess->waits = 0;
    guess->stalled = guess->stalled_last = guess->held_up = 0;
    guess->keeper = NOBODY;
    for (const struct step *step = script->steps; step < script->steps + script->count; step++) {
        if (step->position.hit) {
            stalled[step->thread] = step;
            guess->stalled |= guess->stalled_last = only(step->thread);
        } else if (step->op == OP_RESUME && stalled[step->thread]) {
            end_waits(guess, stalled[step->thread]);
            guess->stalled &= ~only(step->thread);
        } else {
            end_waits(guess, step);
        }
        if (step->op == OP_WAIT && step->deadline != DEADLINE_PAST)
            guess->waiting[guess->waits++] = step;
        if (step->op == OP_LOCK || step->op == OP_UNLOCK)
            guess->keeper = step->op == OP_LOCK ? step->thread : NOBODY;
        guess->held_up = guess->keeper == NOBODY ? 0 : guess->held_up | only(step->thread);
    }
}

static int pick(struct generator *g, uint64_t threads)
{
    for (int skip = below(g, __builtin_popcountll(threads)); skip; skip--)
        threads &= threads - 1;
    return __builtin_ctzll(threads);
}

/* Threads in `avoid` may be blocked behind a stall. */
static int add_step(struct generator *g, struct script *script, uint64_t avoid)
{
    struct guess guess;
    make_guess(&guess, script);
    uint64_t waiting = 0, timed = 0, cancellable = 0, all = only(script->threads) - 1;
    for (int i = 0; i < guess.waits; i++) {
        const struct step *wait = guess.waiting[i];
        waiting |= only(wait->thread);
        timed |= can_time_out(wait) ? only(wait->thread) : 0;
        cancellable |= wait->token ? only(wait->thread) : 0;
    }
    uint8_t weights[OP_COUNT];
    memcpy(weights, g->weights, sizeof weights);
    weights[OP_TIMEOUT] *= timed != 0;
    weights[OP_CANCEL] *= cancellable != 0;
    uint64_t asleep =
        guess.waits && chance(g, 50) ? only(guess.waiting[0]->thread) : waiting | guess.held_up;
    weights[OP_INTERRUPT] *= asleep != 0;
    weights[OP_LOCK] *= guess.keeper == NOBODY;
    weights[OP_UNLOCK] *= guess.keeper != NOBODY;
    weights[OP_RELOCK] *= guess.keeper != NOBODY;
    for (int op = OP_SIGNAL; !waiting && op <= OP_DESTROY; op++)
        weights[op] = (weights[op] + 3) / 4; /* notifying nobody is worth little */

    struct step step = draw_step(g, weights, STEPWISE_TOKENS);
    uint64_t idle = all & ~(waiting | guess.stalled | guess.held_up | avoid);
    if (step.op == OP_TIMEOUT || step.op == OP_INTERRUPT)
        step.thread = pick(g, step.op == OP_TIMEOUT ? timed : asleep);
    else if (guess.keeper != NOBODY &&
             (step.op >= OP_UNLOCK || (step.op != OP_WAIT && chance(g, 50))))
        step.thread = guess.keeper;
    else if (step.op == OP_WAIT && (waiting | guess.stalled) && chance(g, g->queued))
        step.thread = pick(g, waiting | guess.stalled);
    else if (idle || script->threads >= MAX_STEPWISE_THREADS)
        step.thread = pick(g, idle ? idle : all);
    else
        step.thread = script->threads;
    append(script, step);
    return step.thread;
}

void generate_opening(struct generator *g, struct script *script)
{
    begin_script(g, script, false);
    /* From many rounds of a spin to none, and long enough to set off a guard against starvation. */
    script->tick_us = ONE_OF(g, 1, SCRIPT_DEFAULT_TICK_US, SCRIPT_DEFAULT_TICK_US, 2000, 2000);
    /* Some start with a crowd, for code that wakes in batches or keeps a small array. */
    bool crowded = chance(g, 8);
    g->weights[OP_BROADCAST] += crowded ? 6 : 0;
    for (uint32_t waits = crowded ? 5 + below(g, 36) : ONE_OF(g, 0, 0, 1, 1, 2, 3, 4); waits;
         waits--) {
        struct step wait =
            draw_step(g, (const uint8_t[OP_COUNT]){[OP_WAIT] = MAX_WEIGHT}, STEPWISE_TOKENS);
        wait.thread = script->threads;
        append(script, wait);
    }
    for (uint32_t steps = 1 + below(g, ONE_OF(g, 2, 5, 13)); steps; steps--)
        add_step(g, script, 0);
}

static void add_plain(struct generator *g, struct script *script, enum op op)
{
    struct generator plain = {.rng = {rng_next(&g->rng)}, .impl = g->impl};
    plain.weights[op] = MAX_WEIGHT;
    add_step(&plain, script, 0);
}

/* For a step or three inside a window, every kind is worth the same. */
static struct generator even_mix(struct generator *g)
{
    return (struct generator){
        .rng = {rng_next(&g->rng)},
        .impl = g->impl,
        .timed = 30,
        .unlocked = 50,
        .queued = 30,
        .weights = {[OP_WAIT] = 12,
                    [OP_SIGNAL] = 12,
                    [OP_BROADCAST] = 5,
                    [OP_DESTROY] = 6,
                    [OP_CANCEL] = 9,
                    [OP_LOCK] = 2,
                    [OP_UNLOCK] = 12,
                    [OP_RELOCK] = 6,
                    [OP_TIMEOUT] = 12,
                    [OP_INTERRUPT] = 8},
    };
}

int generate_sequel(struct generator *g, struct script *script, bool holds_others_up)
{
    draw_mix(g);
    if (chance(g, 55)) /* nothing but the heart of every condvar */
        *g = (struct generator){.rng = g->rng,
                                .impl = g->impl,
                                .weights = {[OP_WAIT] = 10, [OP_SIGNAL] = 8, [OP_UNLOCK] = 10}};
    struct generator even = even_mix(g);
    struct guess guess;
    make_guess(&guess, script);
    if (guess.keeper != NOBODY && chance(g, 40))
        append(script, (struct step){.op = OP_UNLOCK, .thread = guess.keeper});
    int last_resume = 0;
    bool alone = __builtin_popcountll(guess.stalled) == 1; /* two stalls race with no help */
    for (uint64_t stalled = guess.stalled, used = 0; stalled;) {
        /* A long interlude is of use only if the stalled thread holds nobody up. */
        bool brief = holds_others_up || chance(g, alone ? 45 : 80),
             reuse_threads = !holds_others_up || chance(g, 20);
        for (uint32_t steps = brief ? (alone ? 1 + below(g, 3) : ONE_OF(g, 0, 0, 0, 1, 2))
                                    : 2 + below(g, 9);
             steps; steps--)
            used |= only(add_step(brief ? &even : g, script, reuse_threads ? 0 : used));
        if (!brief && chance(g, 60)) { /* it comes back to a queue that is partly served */
            add_plain(g, script, OP_WAIT);
            add_plain(g, script, OP_WAIT);
            add_plain(g, script, OP_SIGNAL);
        }
        /* If the last to stall were the first to go on, it might as well not have stalled. */
        uint64_t earlier = stalled & ~guess.stalled_last;
        int thread = pick(g, earlier && chance(g, 80) ? earlier : stalled);
        stalled &= ~only(thread);
        last_resume = script->count;
        append(script, (struct step){.op = OP_RESUME, .thread = thread});
    }
    for (uint32_t steps = below(g, ONE_OF(g, 1, 4, 8)); steps; steps--)
        add_step(g, script, 0);
    /* Damage may show only in later waits. The runner ends each with a signal of its own. */

    for (uint32_t waits = ONE_OF(g, 0, 1, 1, 2); waits; waits--)
        add_plain(g, script, OP_WAIT);
    return last_resume;
}
