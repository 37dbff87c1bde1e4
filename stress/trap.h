/* The signal handlers of the threads under test: for a breakpoint or a single step, and for the
 * nudge by which the controlling thread reaches into a sleep. */
#ifndef STRESS_TRAP_H
#define STRESS_TRAP_H

#include "stepper.h"

/* Only where CAN_STEP is set. */
void trap_install(void);

/* Whether the virtual clock has passed the wait's deadline. */
bool trap_is_overdue(const struct call *wait);

/* The thread sleeps in a futex call on `word`. That call times out if the wait is overdue or the
 * call is a nap, and otherwise restarts; any other sleep (`word` is 0) gets EINTR. A stall that
 * awaits a sleep begins. */
void trap_nudge(struct stepper *stepper, int tid, uintptr_t word);

#endif
