/* Data that a notifier passes to a waiter through the wakeup alone, with no help from the mutex.
 * Go's Cond promises that order, and so do the condvars of this project that never wake spuriously.
 * POSIX's users cannot rely on it, so no other is asked for it. ThreadSanitizer does the checking.
 */
#ifndef STRESS_HANDOVER_H
#define STRESS_HANDOVER_H

#include <stdint.h>

/* Around each notification. `call` is its index in the history. */
void handover_begin(int call);
void handover_end(int call);

/* Before a wait. */
uint64_t handover_mark(void);

/* After a wait that was notified. If only one notifier can have done that, reads what it wrote. */
void handover_receive(uint64_t mark);

#endif
