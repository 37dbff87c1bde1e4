/* Stalls a thread at a chosen instruction, in code that has no hooks. The thread sets the
 * processor's trap flag, and its own SIGTRAP handler then sees every instruction before it runs;
 * or, where it can, it runs to a breakpoint.
 * Where CAN_STEP is 0 calls are plain calls, and nothing else here has any effect. */
#ifndef STRESS_STEPPER_H
#define STRESS_STEPPER_H

#include "history.h"

enum { TRACE_MAX = 1024, TRACE_MAX_WEIGHT = 12 };

/* The places where one step could have been stalled. */
struct trace {
    int count;
    struct sighting {
        uintptr_t address;
        uint8_t hit;
        uint8_t weight; /* up to TRACE_MAX_WEIGHT: how likely it is that a stall here matters */
        bool on_mutex;
        uint16_t steps; /* how many steps of the script had been issued by then */
    } at[TRACE_MAX];
};

enum stepper_state { STEPPER_OFF, STEPPER_AWAITS_SLEEP, STEPPER_ON, STEPPER_STALLED };

struct stepper {
    _Atomic uint32_t state;
    _Atomic bool single_steps; /* rather than run to a breakpoint */
    _Atomic int resumed_below; /* calls before this one stall no more */

    _Atomic uintptr_t nudge_word;

    /* Only the thread itself uses the rest. */
    struct call *call;
    struct breakpoint *breakpoint;
    bool in_call;
    uintptr_t target;
    uint32_t hits, instructions;
};

/* Once in a process. A stall with an open position fills `trace` instead of stalling. */
void stepper_install(struct history *history, struct trace *trace);

/* On the thread itself, around each step. */
void stepper_begin(struct stepper *stepper, struct call *call);
void stepper_end(struct stepper *stepper);

/* Calls `function`, stepped if the step stalls, on the stack that ends at `stack_top` if any. */
void stepper_call(struct stepper *stepper, void (*function)(void *), void *argument,
                  void *stack_top);

/* The rest is for the controlling thread. */

/* Whether the thread is slowed by single steps at present. */
static inline bool stepper_is_stepping(const struct stepper *stepper)
{
    return PEEK(stepper->state) == STEPPER_ON && PEEK(stepper->single_steps);
}

/* Ends the thread's stall, and calls off those of its steps so far. */
void stepper_resume(struct stepper *stepper);

/* Whether the virtual clock has passed the wait's deadline. */
bool stepper_is_overdue(const struct call *wait);

/* The thread sleeps in a futex call on `word`. That call times out if the wait is overdue or the
 * call is a nap, and otherwise restarts; any other sleep (`word` is 0) gets EINTR. A stall that
 * awaits a sleep begins. */
void stepper_nudge(struct stepper *stepper, int tid, uintptr_t word);

#endif
