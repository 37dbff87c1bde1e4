#include "sleep.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform.h"
#include "support/cli.h"
#include "support/clock.h"
#include "vclock.h"

enum { ARGUMENTS = 6 };

enum timeout { UNTIMED, TIMESPEC, MILLISECONDS, ALWAYS_NEAR };

/* The calls in which a thread can wait for another. */
static const struct blocking_call {
    long number;
    enum timeout timeout;
    int argument;
} blocking_calls[] = {
    {SYS_futex, TIMESPEC, 3},
    {SYS_read, UNTIMED, 0},
    {SYS_recvfrom, UNTIMED, 0},
    {SYS_rt_sigsuspend, UNTIMED, 0},
    {SYS_rt_sigtimedwait, TIMESPEC, 2},
    {SYS_ppoll, TIMESPEC, 2},
    {SYS_pselect6, TIMESPEC, 4},
    {SYS_epoll_pwait, MILLISECONDS, 3},
    {SYS_nanosleep, ALWAYS_NEAR, 0},
    {SYS_clock_nanosleep, ALWAYS_NEAR, 0},
#ifdef __x86_64__
    {SYS_poll, MILLISECONDS, 2},
    {SYS_epoll_wait, MILLISECONDS, 3},
    {SYS_semop, UNTIMED, 0},
    {SYS_semtimedop, TIMESPEC, 3},
#endif
};

int sleep_open(int tid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/syscall", tid);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* Through the kernel, since the thread may have woken and its stack be gone. */
static struct timespec timespec_at(uintptr_t address)
{
    static int memory = -1;
    if (memory < 0)
        memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    struct timespec timeout;
    bool readable = pread(memory, &timeout, sizeof timeout, (off_t)address) == sizeof timeout;
    return readable ? timeout : (struct timespec){0};
}

static struct sleep classify(const struct blocking_call *call, const uintptr_t *arguments)
{
    uintptr_t timeout = arguments[call->argument];
    bool futex = call->number == SYS_futex, timed = call->timeout != UNTIMED, near = timed;
    if (call->timeout == TIMESPEC) {
        timed = timeout != 0;
        near = timed && vclock_nap_left(futex ? arguments[1] : FUTEX_OP_WAIT,
                                        timespec_at(timeout)) < LONGEST_NAP;
    } else if (call->timeout == MILLISECONDS) {
        timed = (int)timeout >= 0;
        near = timed && (int)timeout * MILLISECOND < LONGEST_NAP;
    }
    return (struct sleep){near ? NAPPING : SLEEPING, timed, futex ? arguments[0] : 0};
}

struct sleep sleep_of(int descriptor)
{
    /* "running", or the call's number and its arguments. */
    char text[256] = "", *rest = text;
    if (pread(descriptor, text, sizeof text - 1, 0) <= 0 || *text == 'r')
        return (struct sleep){.kind = AWAKE};
    long number = strtol(rest, &rest, 10);
    uintptr_t arguments[ARGUMENTS];
    for (int i = 0; i < ARGUMENTS; i++)
        arguments[i] = strtoul(rest, &rest, 16);
    for (size_t i = 0; i < COUNT_OF(blocking_calls); i++)
        if (blocking_calls[i].number == number)
            return classify(&blocking_calls[i], arguments);
    return (struct sleep){.kind = AWAKE};
}
