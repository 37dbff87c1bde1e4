#include "wake.h"

#include "annotate.h"
#include "mutex.h"
#include "policy.h"

/* How many sleepers the notifier wakes, and how many each of those then wakes. A thread that woke
 * hundreds would be preempted by them over and over, and a single chain would stall behind each CPU
 * that has to power up. */
enum { FIRST_GROUP = 8, LATER_GROUPS = 2 };

void gocond_wake_sleepers(struct waiter *newest)
{
    struct waiter *oldest_first = NULL;
    for (struct waiter *waiter = newest, *older; waiter; waiter = older) {
        older = waiter->next;
        waiter->next = waiter->prev = oldest_first;
        oldest_first = waiter;
    }

    /* Cuts the `next` links into groups, and gives them out along the uncut copy in `prev`. */
    struct waiter self = {.followers = oldest_first}, *leader = oldest_first;
    int room = FIRST_GROUP;
    for (struct waiter *waiter = oldest_first; waiter; waiter = waiter->prev) {
        if (--room == 0) {
            room = LATER_GROUPS;
            leader->followers = waiter->next;
            leader = leader->prev;
            waiter->next = NULL;
        }
    }
    wake_followers(&self);
}

void gocond_wake(struct waiter *notified)
{
    struct waiter *newest = NULL, *last = NULL;
    for (struct waiter *waiter; (waiter = queue_pop(&notified));) {
        bool asleep = waiter_is_asleep(waiter);
        gocond_policy_note(asleep ? NOTIFIED_SLEEPER : NOTIFIED_SOMEBODY);
        if (!asleep || !waiter->relock) {
            gocond_waiter_release(waiter);
            continue;
        }
        annotate_release(waiter); /* the thread that releases it may be another */
        waiter->next = newest;
        newest = waiter;
        last = last ? last : waiter;
    }
    /* The mutex is still alive: these waiters have yet to lock it. */
    if (newest && !gocond_mutex_defer(newest->relock, newest, last))
        gocond_wake_sleepers(newest);
}
