#include "trial.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "actor.h"
#include "breakpoint.h"
#include "modules.h"
#include "runner.h"
#include "stage.h"
#include "support/child.h"
#include "support/cli.h"

/* A script that takes longer is given up as undecided. */
enum { PATIENCE_SECONDS = 30 };

static struct outcome *outcome;
static bool breakpoints_fatal; /* the implementation blocks SIGTRAP */
static int captured;           /* the children's standard error */

/* The sanitizers read their defaults from these. A report ends the script's process. */
__attribute__((visibility("default"))) const char *__tsan_default_options(void)
{
    return "halt_on_error=1:atexit_sleep_ms=0";
}

__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "detect_stack_use_after_return=1:max_uar_stack_size_log=16:detect_leaks=0";
}

/* The handler is reset as it runs, so the signal comes again and ends the process. */
static void on_crash(int signal, siginfo_t *info, void *context)
{
    const struct call *call = actor_own_call();
    outcome->finding = (struct finding){
        signal == SIGSEGV ? stage_fault_at(info->si_addr) : FAULT_CRASH,
        call ? (int)(call - outcome->history.calls) : -1,
    };
#if CAN_STEP
    if (signal != SIGABRT)
        outcome->fault_address = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
#endif
    (void)context;
    raise(signal);
}

static void on_interrupt(int signal)
{
    (void)signal;
}

/* Beside busy processes, short time slices get a woken thread the CPU sooner. Kernels before 6.12
 * ignore the request. */
static void ask_for_short_slices(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline, period;
    } attributes = {
        .size = sizeof attributes, .nice = getpriority(PRIO_PROCESS, 0), .slice_ns = 100000};
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/* Once, for all children to inherit. */
static void set_up(void)
{
    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    captured = memfd_create("stderr", MFD_CLOEXEC);
    if (outcome == MAP_FAILED || captured < 0)
        die_errno("cannot make shared memory");
    sigaction(INTERRUPT_SIGNAL, &(struct sigaction){.sa_handler = on_interrupt}, NULL);

    signal(SIGALRM, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_TIMERSLACK, 1);
    ask_for_short_slices();
    stepper_install(&outcome->history, &outcome->trace);
}

/* One step at a time needs one CPU, and is faster and more repeatable on it. */
static void stay_on_this_cpu(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

static _Noreturn void be_child(const struct script *script, const struct impl_entry *entry,
                               uint64_t seed)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &action, NULL);
    alarm(PATIENCE_SECONDS);
    dup2(captured, STDERR_FILENO);
    if (!script->free_running)
        stay_on_this_cpu();
    for (int i = 0; !breakpoints_fatal && i < script->count; i++)
        if (script->steps[i].position.hit)
            breakpoint_prepare(position_address(&script->steps[i].position));
    run_script(script, entry, seed, outcome);
    /* Not _exit(), in which a sanitizer may wait for threads that never end. */
    for (;;)
        syscall(SYS_exit_group, 0);
}

static void collect_output(void)
{
    ssize_t size = pread(captured, outcome->output, sizeof outcome->output - 1, 0);
    outcome->output[size > 0 ? size : 0] = '\0';
    if (size > 0 && (ftruncate(captured, 0) != 0 || lseek(captured, 0, SEEK_SET) != 0))
        die_errno("cannot reset the captured output");
}

/* The process ended before the runner had finished. */
static void explain_death(const struct impl_entry *entry)
{
    int status = outcome->status, killer = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const char *own = program_invocation_short_name;
    if (!killer && WEXITSTATUS(status) == EXIT_CANNOT &&
        !strncmp(outcome->output, own, strlen(own))) {
        fputs(outcome->output, stderr);
        exit(EXIT_CANNOT);
    }
    /* The alarm, or a kill from outside, says nothing about the implementation. */
    if (killer == SIGALRM || killer == SIGKILL || killer == SIGTERM || killer == SIGINT)
        return;
    outcome->decided = true;
    struct finding earlier = oracle_check_returns(&outcome->history, entry->impl->contract);
    if (earlier.fault)
        outcome->finding = earlier;
    else if (!outcome->finding.fault)
        outcome->finding.fault =
            strstr(outcome->output, "Sanitizer") || strstr(outcome->output, "runtime error:")
                ? FAULT_SANITIZER
                : FAULT_CRASH;
}

const struct outcome *trial_run(const struct script *script, const struct impl_entry *entry,
                                uint64_t seed)
{
    static pid_t owner; /* a job that was forked off needs memory of its own */
    if (owner != getpid())
        set_up();
    owner = getpid();
    struct history *history = &outcome->history;
    memset(history->calls, 0, PEEK(history->count) * sizeof *history->calls);
    memset(outcome, 0, offsetof(struct outcome, history.calls));
    outcome->finding.call = -1;
    outcome->trace.count = 0;

    pid_t child = child_fork();
    if (child < 0)
        die_errno("cannot start a process");
    if (child == 0)
        be_child(script, entry, seed);
    outcome->status = child_wait(child);
    collect_output();
    if (WIFSIGNALED(outcome->status) && WTERMSIG(outcome->status) == SIGTRAP &&
        !breakpoints_fatal) {
        breakpoints_fatal = true;
        return trial_run(script, entry, seed);
    }
    if (!outcome->decided)
        explain_death(entry);
    return outcome;
}

int outcome_stalls(const struct outcome *result)
{
    int stalls = 0;
    for (int i = 0; i < PEEK(result->history.count); i++)
        stalls += PEEK(result->history.calls[i].stalled) != 0;
    return stalls;
}
