/* Asks the kernel what a thread of this process is blocked in. */
#ifndef STRESS_SLEEP_H
#define STRESS_SLEEP_H

#include <stdbool.h>
#include <stdint.h>

enum sleep_kind {
    AWAKE,    /* running, ready to run, or in a call that ends by itself */
    NAPPING,  /* asleep, with a timeout that is near */
    SLEEPING, /* asleep until another thread does something */
};

struct sleep {
    enum sleep_kind kind;
    bool timed;
    uintptr_t futex; /* the word, in a futex call */
};

/* A descriptor for sleep_of(), or -1 if there is no such thread. */
int sleep_open(int tid);
struct sleep sleep_of(int descriptor);

#endif
