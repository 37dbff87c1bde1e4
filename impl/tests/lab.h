/* The conformance suite's fixture: one mutex, one condvar, and guests that wait on it. */
#ifndef CONDLAB_TESTS_LAB_H
#define CONDLAB_TESTS_LAB_H

#include "condlab.h"
#include "harness.h"

enum { MAX_GUESTS = 40 };

struct guest {
    /* What to do. A guest has no predicate loop, which would hide bugs. */
    int extra_waits;
    const struct timespec *deadline;
    void *token;
    void (*on_return)(struct guest *guest); /* called with the mutex held */

    /* What happened. */
    atomic_int began, returns, result;
    int64_t returned_at;
    struct thread thread;
};

extern struct lab {
    const struct condlab_impl *impl;
    void *mutex, *cond; /* a page each; `cond` is NULL once destroyed */
    struct guest guests[MAX_GUESTS];
    int guest_count;
} lab;

/* Around each test, and each round of one. Closing wakes and joins the remaining guests. */
void lab_open(void);
void lab_close(void);
void lab_destroy_cond(void);

/* Skips the test, by name, unless `applies`. */
void lab_needs(bool applies, const char *what);

static inline bool lab_promises(unsigned flag)
{
    return lab.impl->contract & flag;
}

/* Starts a guest. */
struct guest *invite(struct guest plan);

/* Returns once the new guest has released the mutex inside its first wait. */
struct guest *admit(struct guest plan);

/* Calls impl->signal or impl->broadcast with the mutex held. */
void notify(void (*how)(void *cond));

/* Returns once the guest sleeps in the kernel or has left. */
void settle(struct guest *guest);

/* Holds a sleeping guest in a signal handler, as if it had been preempted before its sleep. */
void stall(struct guest *guest);
void unstall(void);

/* Interrupts a guest's sleep with a handled POSIX signal. */
void interrupt(struct guest *guest);

/* Once everyone has settled, exactly that many waits have returned, or at least that many where
 * the contract allows spurious wakeups. */
void assert_returns(int expected);

#endif
