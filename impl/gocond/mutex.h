/* The mutex, as the rest of the library sees it. */
#ifndef GOCOND_MUTEX_H
#define GOCOND_MUTEX_H

#include "gocond.h"
#include "waiter.h"

struct __attribute__((may_alias)) mutex {
    _Atomic uintptr_t word;
};

extern const gocond_locker_ops_t gocond_mutex_ops;

/* Ends the waits of a queue of notified waiters. Sleepers that will lock a mutex next (the same
 * one, if several do) move to that mutex's queue instead, to be woken when they can have it. */
void gocond_wake(struct waiter *notified);

/* Locks `waiter->relock` after a wait, wherever gocond_wake() left the waiter. */
void gocond_mutex_relock(struct waiter *waiter);

#endif
