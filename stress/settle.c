#include "settle.h"

#include <dirent.h>
#include <sched.h>
#include <stdlib.h>

#include "actor.h"
#include "breakpoint.h"
#include "sleep.h"
#include "support/cli.h"
#include "support/clock.h"
#include "trap.h"

/* CPU time that marks a spinner: longer than an adaptive spin before parking. */
#define BRIEF_SPIN (300 * MICROSECOND)

/* The same for one that was a spinner before this step: time enough to notice a change. */
#define SAME_SPIN (30 * MICROSECOND)

/* Before an accusation every spinner spends this much, ROUNDS times over. It takes rounds so that
 * each has had time to act on whatever the others did. */
#define LONG_SPIN (10 * MILLISECOND)
enum { ROUNDS = 10 };

/* A thread that polls uses hardly any CPU time, so it is a spinner after this many naps. */
enum { NAPS = 4 };

/* Before its first looks at a stepwise script the controller yields, as they share a CPU. Then it
 * sleeps between looks, this long at first and at most. */
enum { YIELDS = 6 };
#define SHORTEST_PAUSE (15 * MICROSECOND)
#define LONGEST_PAUSE (500 * MICROSECOND)

static struct watch {
    int descriptor; /* 0 until opened */
    bool busy, spinning;
    int naps;
    uint32_t traps;             /* time that goes into those is no effort */
    const struct call *spun_in; /* when the threads last settled */
    int64_t cpu, effort;        /* CPU time at the last look; and spent in this round */
} watches[SCRIPT_MAX_THREADS + 1];

static int64_t cpu_time(const struct actor *actor)
{
    clockid_t clock;
    pthread_getcpuclockid(actor->thread, &clock);
    return clock_ns(clock);
}

static bool is_busy(const struct actor *actor)
{
    return !actor_is_idle(actor) && !actor_is_stalled(actor);
}

static struct sleep sleep_of_actor(int index)
{
    struct watch *watch = &watches[index];
    int tid = (int)PEEK(actors[index].tid);
    if (!watch->descriptor && (watch->descriptor = sleep_open(tid)) < 0)
        die_errno("cannot read the state of a thread in /proc/self/task");
    return sleep_of(watch->descriptor);
}

/* A sleep is where a wait's early half ends and its woken half begins, and where a deadline on the
 * virtual clock has to be delivered. Returns what kind of sleep it is after that. */
static enum sleep_kind attend(struct actor *actor, struct sleep sleep)
{
    struct stepper *stepper = &actor->stepper;
    const struct call *wait = actor_wait(actor);
    uint32_t state = PEEK(stepper->state);
    if (sleep.kind == AWAKE || state == STEPPER_STALLED)
        return sleep.kind;
    if (wait && state == STEPPER_ON_UNTIL_SLEEP)
        atomic_compare_exchange_strong(&stepper->state, &state, STEPPER_HAS_SLEPT);

    bool time_out =
        sleep.timed && ((sleep.futex && sleep.kind == NAPPING) || (wait && trap_is_overdue(wait)));
    if (!time_out && !(wait && state == STEPPER_AWAITS_SLEEP))
        return sleep.kind;
    trap_nudge(stepper, (int)PEEK(actor->tid), sleep.futex);
    return NAPPING;
}

/* Whether the thread sleeps or counts as a spinner. It spent `spent` since the last look. */
static bool has_settled(int index, bool free_running, int64_t spent, int64_t budget)
{
    struct watch *watch = &watches[index];
    struct sleep sleep = sleep_of_actor(index);
    enum sleep_kind kind = free_running ? sleep.kind : attend(&actors[index], sleep);
    watch->spinning = kind != SLEEPING;
    if (kind == NAPPING)
        return (watch->naps += spent != 0) > NAPS;
    uint32_t traps_before = watch->traps;
    watch->traps = PEEK(actors[index].stepper.traps);
    if (budget == BRIEF_SPIN && !free_running && watch->spun_in == PEEK(actors[index].call))
        budget = SAME_SPIN;
    if (kind == AWAKE && watch->traps == traps_before)
        return (watch->effort += spent) >= budget;
    return kind == SLEEPING;
}

/* The threads are read one after another, and one might wake another in between. So a look counts
 * only if no sleeper's CPU time moved from before the first reading until after the last. */
static bool look(bool free_running, int64_t budget)
{
    int64_t spent[SCRIPT_MAX_THREADS + 1] = {0};
    for (int i = 0; i < actor_count; i++) {
        struct watch *watch = &watches[i];
        watch->spinning = false;
        watch->busy = is_busy(&actors[i]);
        if (watch->busy) {
            int64_t cpu = cpu_time(&actors[i]);
            spent[i] = watch->cpu ? cpu - watch->cpu : 0;
            watch->cpu = cpu;
        }
    }
    bool settled = true;
    for (int i = 0; i < actor_count; i++)
        if (watches[i].busy)
            settled &= has_settled(i, free_running, spent[i], budget);
    for (int i = 0; settled && i < actor_count; i++)
        if (watches[i].busy && !watches[i].spinning)
            settled = cpu_time(&actors[i]) == watches[i].cpu;
    return settled;
}

static void begin_round(void)
{
    for (int i = 0; i < actor_count; i++)
        watches[i] = (struct watch){.descriptor = watches[i].descriptor,
                                    .traps = watches[i].traps,
                                    .spun_in = watches[i].spun_in};
}

static void pause_for(int64_t ns, uint32_t idled)
{
    struct timespec limit = to_timespec(ns);
    futex_sleep(&actors_idled, idled, &limit);
}

/* Returns the stamp at which all threads had settled. */
static uint32_t run_round(struct history *history, bool free_running, int64_t budget)
{
    int64_t pause = SHORTEST_PAUSE;
    uint32_t stamp = PEEK(history->clock);
    begin_round();
    for (int looks = 1;; looks++) {
        if (!free_running && looks <= YIELDS)
            sched_yield();
        uint32_t idled = PEEK(actors_idled), latest = PEEK(history->clock);
        bool moved = latest != stamp;
        stamp = latest;
        if (moved)
            begin_round();
        if (!(moved && free_running) && look(free_running, budget) && PEEK(history->clock) == stamp)
            return stamp;
        if (!free_running && looks < YIELDS)
            continue;
        pause_for(pause, idled);
        if (pause < LONGEST_PAUSE)
            pause += pause / 2;
    }
}

enum settled settle(struct history *history, bool free_running)
{
    run_round(history, free_running, BRIEF_SPIN);
    enum settled how = SETTLED_ASLEEP;
    for (int i = 0; i < actor_count; i++) {
        watches[i].spun_in = watches[i].spinning ? PEEK(actors[i].call) : NULL;
        how = watches[i].spinning ? SETTLED_SPINNING : how;
    }
    return how;
}

void settle_forget(void)
{
    for (size_t i = 0; i < COUNT_OF(watches); i++) {
        if (watches[i].descriptor)
            close(watches[i].descriptor);
        watches[i].descriptor = 0;
    }
}

static bool is_ours(int tid)
{
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        if ((int)PEEK(actors[i].tid) == tid)
            return true;
    return tid == getpid();
}

/* An implementation may have threads of its own, such as a timer. Returns the next one's id, or 0.
 */
static int next_other_thread(DIR *tasks)
{
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        int tid = (int)strtol(task->d_name, NULL, 10);
        if (tid && !is_ours(tid))
            return tid;
    }
    return 0;
}

/* Gives them their turn. */
static void await_other_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    for (int tid; (tid = next_other_thread(tasks));) {
        int descriptor = sleep_open(tid);
        if (descriptor < 0)
            continue;
        do
            sleep_until_ns(now_ns() + LONG_SPIN);
        while (sleep_of(descriptor).kind == AWAKE && signal_thread(tid, 0));
        close(descriptor);
    }
    if (tasks)
        closedir(tasks);
}

bool settle_sees_no_timer(void)
{
    for (int i = 0; i < actor_count; i++) {
        if (!is_busy(&actors[i]))
            continue;
        struct sleep sleep = sleep_of_actor(i);
        if (!sleep.futex || sleep.timed)
            return false;
    }
    DIR *tasks = opendir("/proc/self/task");
    bool alone = tasks && !next_other_thread(tasks);
    if (tasks)
        closedir(tasks);
    FILE *timers = fopen("/proc/self/timers", "re"); /* those of timer_create() */
    bool none = timers && getc(timers) == EOF;
    if (timers)
        fclose(timers);
    return alone && none;
}

bool settle_for_good(struct history *history, bool free_running, uint32_t since)
{
    /* A loop that runs into one would use up its time. */
    breakpoints_suspend(true);
    for (int round = 0; round < ROUNDS && PEEK(history->clock) == since; round++) {
        await_other_threads();
        run_round(history, free_running, LONG_SPIN);
    }
    breakpoints_suspend(false);
    return PEEK(history->clock) == since;
}
