/* Ending the waits of those who have been notified. */
#ifndef GOCOND_WAKE_H
#define GOCOND_WAKE_H

#include "waiter.h"

/* Releases a queue of notified waiters. Sleepers that will lock a mutex of ours next (the same one,
 * if several do) are left to its unlock, if that can take them. */
void gocond_wake(struct waiter *notified);

/* Wakes a chain of such sleepers, linked by `next` from the newest. The caller wakes the oldest
 * few, and each of those a few more. */
void gocond_wake_sleepers(struct waiter *newest);

/* Every waiter with a `relock` calls this once it is awake, before it locks that. */
static inline void wake_followers(struct waiter *waiter)
{
    for (struct waiter *follower = waiter->followers, *next; follower; follower = next) {
        next = follower->next; /* its frame may be gone after the release */
        gocond_waiter_release(follower);
    }
}

#endif
