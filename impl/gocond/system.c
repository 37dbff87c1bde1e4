#include "system.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's values. <linux/futex.h> is not installed with every libc. */
enum { OP_WAKE = 1, OP_WAIT_BITSET = 9, OP_PRIVATE = 128, OP_REALTIME = 256 };

/* Returns 0 or the error. */
static int futex(const void *word, int op, uint32_t value, const struct timespec *deadline)
{
    int saved = errno;
    long result = syscall(SYS_futex, word, op | OP_PRIVATE, value, deadline, NULL, UINT32_MAX);
    int error = result < 0 ? errno : 0;
    errno = saved;
    return error;
}

bool gocond_futex_wait(const void *word, uint32_t expected, clockid_t clock, int64_t deadline)
{
    if (deadline == NO_DEADLINE) {
        futex(word, OP_WAIT_BITSET, expected, NULL);
        return true;
    }
    /* The kernel would add its timer slack to a deadline that has only just passed. */
    if (read_clock(clock) >= deadline)
        return false;
    struct timespec until = {deadline / NS_PER_SECOND, deadline % NS_PER_SECOND};
    int op = OP_WAIT_BITSET | (clock == CLOCK_REALTIME ? OP_REALTIME : 0);
    return futex(word, op, expected, &until) != ETIMEDOUT;
}

void gocond_futex_wake(const void *word)
{
    futex(word, OP_WAKE, INT_MAX, NULL);
}

void gocond_misuse(const char *what)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL); /* printing is a cancellation point */
    dprintf(STDERR_FILENO, "gocond: %s\n", what);
    abort();
}
