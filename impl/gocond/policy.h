/* The wait policy: whether a thread that has to wait spins, yields or sleeps. It affects only
 * speed. Every caller has this shape:
 *
 *     struct patience patience = patience_for_...();
 *     while (!ready())
 *         if (!gocond_patience_wait(&patience))
 *             return sleep(); */
#ifndef GOCOND_POLICY_H
#define GOCOND_POLICY_H

#include "system.h"

enum awaited { AWAIT_NOTIFY, AWAIT_RELOCK, AWAIT_LOCK };

struct patience {
    enum awaited awaited;
    unsigned rounds;
    const void *site;
    int64_t deadline;
    int64_t spent, last_seen, last_yield;
};

/* `site` names what is waited for, to learn from earlier waits there. It is never accessed. The
 * deadline is on CLOCK_MONOTONIC. */
static inline struct patience patience_for_notify(const void *site, int64_t deadline)
{
    return (struct patience){.awaited = AWAIT_NOTIFY, .site = site, .deadline = deadline};
}

/* For a lock that is about to be released, such as the one that a notifier holds. */
static inline struct patience patience_for_relock(void)
{
    return (struct patience){.awaited = AWAIT_RELOCK, .deadline = NO_DEADLINE};
}

/* For a lock that another running thread got first. */
static inline struct patience patience_for_lock(void)
{
    return (struct patience){.awaited = AWAIT_LOCK, .deadline = NO_DEADLINE};
}

/* Lets a moment pass and returns true; or returns false, if it is time to sleep. */
bool gocond_patience_wait(struct patience *patience);

/* The notification came in time. */
void gocond_patience_rewarded(struct patience *patience);

#endif
