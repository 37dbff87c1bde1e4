#include "isolate.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/child.h"
#include "support/clock.h"
#include "trial.h"

enum { WATCH_MS = 200 };

struct mailbox {
    _Atomic int64_t patience_ns; /* the child refills it and the parent drains it */
    int64_t operation_ns;
    atomic_int end; /* 0 or an enum trial_end */
    struct outcome outcome;
};

void mailbox_promise(struct mailbox *mailbox, int64_t ns)
{
    atomic_store(&mailbox->patience_ns, ns + mailbox->operation_ns);
}

void mailbox_record(struct mailbox *mailbox, int64_t operations, int64_t wall_ns, int64_t cpu_ns,
                    int64_t switches)
{
    if (operations <= 0)
        mailbox_close(mailbox, TRIAL_FAILED, "wrong result: the count of operations did not rise");
    mailbox->outcome.operations = operations;
    mailbox->outcome.wall_ns = wall_ns;
    mailbox->outcome.cpu_ns = cpu_ns;
    mailbox_count(mailbox, "cpu_ns", (double)cpu_ns / (double)operations);
    mailbox_count(mailbox, "switches", (double)switches / (double)operations);
}

void mailbox_count(struct mailbox *mailbox, const char *name, double value)
{
    /* JSON has no way to write the rest. */
    if (!isfinite(value))
        return;
    struct counter *counter = &mailbox->outcome.counters[mailbox->outcome.counter_count++];
    snprintf(counter->name, sizeof counter->name, "%s", name);
    counter->value = value;
}

void mailbox_close(struct mailbox *mailbox, enum trial_end end, const char *message, ...)
{
    int open = 0;
    if (!atomic_compare_exchange_strong(&mailbox->end, &open, end))
        for (;;)
            pause();
    va_list arguments;
    va_start(arguments, message);
    vsnprintf(mailbox->outcome.error, sizeof mailbox->outcome.error, message, arguments);
    va_end(arguments);
    _exit(0);
}

/* What an operation may take if all threads do their work in turn, on a CPU that they share. */
static int64_t longest_operation(const struct job *job)
{
    const int64_t *value = job->cell->value;
    int64_t turns = value[KEY_PRODUCERS] + value[KEY_CONSUMERS] + value[KEY_BURST];
    return job->hang_ns + 4 * turns * (value[KEY_WORK] + value[KEY_INSIDE]) +
           2 * (value[KEY_GAP] + value[KEY_AFTER]);
}

/* Returns false if the child ran out of patience before it ended. Counts its own
 * timeouts and not the clock, so that a run that was suspended has not hung. */
static bool await_exit(struct mailbox *mailbox, int lifeline)
{
    struct pollfd closed = {.fd = lifeline, .events = POLLIN};
    while (poll(&closed, 1, WATCH_MS) <= 0)
        if (atomic_fetch_sub(&mailbox->patience_ns, WATCH_MS * MILLISECOND) <= 0)
            return false;
    return true;
}

static void explain_end(struct mailbox *mailbox, bool hung, int status)
{
    char *error = mailbox->outcome.error;
    size_t size = sizeof mailbox->outcome.error;
    if (mailbox->end == TRIAL_REFUSED)
        die("%s", error);
    if (*error)
        return;
    if (hung)
        snprintf(error, size, "hang: no progress for %.3g s",
                 (double)mailbox->operation_ns / SECOND);
    else if (WIFSIGNALED(status))
        snprintf(error, size, "crash: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0 || mailbox->end != TRIAL_DONE)
        snprintf(error, size, "crash: exit status %d", WEXITSTATUS(status));
}

const struct outcome *isolate_run(const struct job *job)
{
    static struct mailbox *mailbox;
    if (mailbox)
        munmap(mailbox, sizeof *mailbox);
    mailbox = child_share(sizeof *mailbox);
    int lifeline[2];
    if (pipe(lifeline) != 0)
        die_errno("cannot start a repetition");
    mailbox->operation_ns = longest_operation(job);
    mailbox_promise(mailbox, 0);

    pid_t child = child_fork();
    if (child < 0)
        die_errno("the system refused a process");
    if (child == 0) {
        /* What a plugin prints stays out of the results. */
        dup2(STDERR_FILENO, STDOUT_FILENO);
        if (!env_confine(job->env))
            mailbox_close(mailbox, TRIAL_REFUSED, "cannot choose a CPU: %s", strerror(errno));
        job->run(trial_new(job, mailbox));
        mailbox_close(mailbox, TRIAL_DONE, "%s", "");
    }

    close(lifeline[1]);
    bool hung = !await_exit(mailbox, lifeline[0]);
    close(lifeline[0]);
    if (hung)
        kill(child, SIGKILL);
    explain_end(mailbox, hung, child_wait(child));
    return &mailbox->outcome;
}
