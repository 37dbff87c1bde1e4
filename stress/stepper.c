#include "stepper.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#include "breakpoint.h"
#include "modules.h"
#include "stage.h"
#include "vclock.h"
#include "x86.h"

enum {
    NUDGE_SIGNAL = SIGUSR2,
    MAX_INSTRUCTIONS = 3000, /* about 20 ms; a thread that needs more is spinning */
    MAX_HITS = 4,            /* later rounds of a loop are like the earlier ones */
};

static struct history *history;
static struct trace *trace;
static _Thread_local struct stepper *own;

static bool called_off(const struct stepper *stepper)
{
    return stepper->call - history->calls < atomic_load(&stepper->resumed_below);
}

void stepper_begin(struct stepper *stepper, struct call *call)
{
    const struct step *step = &call->step;
    own = stepper;
    stepper->call = call;
    if (!step->stall || called_off(stepper))
        return;
    stepper->target = step->position.hit ? position_address(&step->position) : 0;
    stepper->hits = stepper->instructions = 0;
    stepper->breakpoint = breakpoint_at(stepper->target);
    POKE(stepper->single_steps, !stepper->breakpoint);
    if (stepper->breakpoint)
        breakpoint_use(stepper->breakpoint, 1);
    atomic_store(&stepper->state, step->stall == STALL_WOKEN ? STEPPER_AWAITS_SLEEP : STEPPER_ON);
}

static void drop_breakpoint(struct stepper *stepper)
{
    struct breakpoint *breakpoint = stepper->breakpoint;
    stepper->breakpoint = NULL;
    if (breakpoint)
        breakpoint_use(breakpoint, -1);
}

void stepper_end(struct stepper *stepper)
{
    POKE(stepper->state, STEPPER_OFF);
    drop_breakpoint(stepper);
}

/* Sequentially consistent, as is stall(): one of the two sees the other's store. */
void stepper_resume(struct stepper *stepper)
{
    atomic_store(&stepper->resumed_below, PEEK(history->count));
    uint32_t stalled = STEPPER_STALLED;
    if (atomic_compare_exchange_strong(&stepper->state, &stalled, STEPPER_OFF))
        futex_wake_all(&stepper->state);
}

bool stepper_is_overdue(const struct call *wait)
{
    return can_time_out(&wait->step) && PEEK(wait->deadline) <= vclock_now(CLOCK_MONOTONIC);
}

void stepper_nudge(struct stepper *stepper, int tid, uintptr_t word)
{
    POKE(stepper->nudge_word, word);

    if (CAN_STEP)
        signal_thread(tid, NUDGE_SIGNAL);
}

#if CAN_STEP
extern const char __start_condlab_no_stalls[], __stop_condlab_no_stalls[];

static _Thread_local struct breakpoint *lifted; /* while the thread steps over it */

static void stall(struct stepper *stepper)
{
    drop_breakpoint(stepper);
    history_stamp(history, &stepper->call->stalled);
    atomic_store(&stepper->state, STEPPER_STALLED);
    while (atomic_load(&stepper->state) == STEPPER_STALLED && !called_off(stepper))
        futex_sleep(&stepper->state, STEPPER_STALLED, NULL);
}

static bool is_near(uintptr_t address, uintptr_t other)
{
    enum { RADIUS = 32 << 10 };
    return address - other + RADIUS < 2 * RADIUS;
}

static bool is_on_mutex(struct access access)
{
    return access.base - (uintptr_t)stage.mutex < stage.impl->mutex_size;
}

/* Most accesses are spills to the thread's own stack. A few of those are to a waiter's node, which
 * others see, so they are only made rarer. So are those to the mutex, mostly its fast path. */
static int weight_of(struct access access, uintptr_t stack)
{
    bool plain = access.kind == ACCESS_PLAIN;
    if (is_on_mutex(access))
        return TRACE_MAX_WEIGHT / (plain ? 6 : 3);
    if (is_near(access.base, stack) || !access.base)
        return plain ? 1 : TRACE_MAX_WEIGHT;
    return is_near(access.base, (uintptr_t)&own) ? 1 : TRACE_MAX_WEIGHT;
}

static void record(const greg_t *registers)
{
    uintptr_t address = registers[REG_RIP];
    if (address >= (uintptr_t)__start_condlab_no_stalls &&
        address < (uintptr_t)__stop_condlab_no_stalls)
        return;
    struct access access = x86_access((const uint8_t *)address, registers);
    if (access.kind == ACCESS_NONE)
        return;
    int hit = 1;
    for (int i = 0; i < trace->count; i++)
        hit += trace->at[i].address == address;
    if (hit <= MAX_HITS && trace->count < TRACE_MAX)
        trace->at[trace->count++] =
            (struct sighting){address, hit, weight_of(access, registers[REG_RSP]),
                              is_on_mutex(access), PEEK(history->count)};
}

/* A trap with SIGTRAP blocked kills the process, and a new thread would inherit the flag. */
static bool ends_stepping(const greg_t *registers)
{
    greg_t number = registers[REG_RAX];
    return x86_is_syscall((const uint8_t *)registers[REG_RIP]) &&
           (number == SYS_rt_sigprocmask || number == SYS_clone || number == SYS_clone3);
}

/* Stalls if this is the place. Returns whether the stall is still to come. */
static bool arrive(struct stepper *stepper, uintptr_t address)
{
    if (called_off(stepper))
        return false;
    if (address != stepper->target || ++stepper->hits != stepper->call->step.position.hit)
        return true;
    int saved_errno = errno;
    stall(stepper);
    errno = saved_errno;
    return false;
}

static void on_step(greg_t *registers)
{
    uintptr_t address = registers[REG_RIP];
    if (lifted)
        breakpoint_use(lifted, 0);
    lifted = NULL;
    if (own && own->in_call && stepper_is_stepping(own)) {
        if (!own->target)
            record(registers);
        if (arrive(own, address) && !ends_stepping(registers) &&
            ++own->instructions < MAX_INSTRUCTIONS)
            return;
        stepper_end(own);
    }
    registers[REG_EFL] &= ~X86_TRAP_FLAG;
}

/* Any thread may run into it, and steps over it. */
static void on_breakpoint(greg_t *registers, struct breakpoint *breakpoint)
{
    uintptr_t address = --registers[REG_RIP];
    if (own && own->breakpoint == breakpoint && own->in_call && PEEK(own->state) == STEPPER_ON &&
        !arrive(own, address)) {
        stepper_end(own);
        return;
    }
    breakpoint_lift(lifted = breakpoint);
    registers[REG_EFL] |= X86_TRAP_FLAG;
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    struct breakpoint *breakpoint = breakpoint_at(registers[REG_RIP] - 1);
    (void)signal;
    if (info->si_code == TRAP_TRACE)
        on_step(registers);
    else if (breakpoint)
        on_breakpoint(registers, breakpoint);
    else
        abort(); /* the code's own trap */
}

/* For a futex call. A nap is cut short, and the clock moved to its end. */
static bool times_out(const greg_t *registers)
{
    const struct timespec *timeout = (const struct timespec *)registers[REG_R10];
    if (!timeout)
        return false;
    int64_t left = vclock_nap_left(registers[REG_RSI], *timeout);
    if (left < LONGEST_NAP)
        vclock_advance_to(vclock_now(CLOCK_MONOTONIC) + left);
    return left < LONGEST_NAP || stepper_is_overdue(own->call);
}

/* The thread may have woken since it was seen asleep, and even be in its next wait. So it decides
 * here, by itself. */
static void on_nudge(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t word = PEEK(own->nudge_word);
    bool interrupted = word && (uintptr_t)registers[REG_RDI] == word &&
                       registers[REG_RAX] == -EINTR &&
                       x86_is_syscall((const uint8_t *)registers[REG_RIP] - X86_SYSCALL_SIZE);
    if (interrupted && times_out(registers)) {
        registers[REG_RAX] = -ETIMEDOUT;
    } else if (interrupted) {
        registers[REG_RAX] = SYS_futex;
        registers[REG_RIP] -= X86_SYSCALL_SIZE;
    }
    if (PEEK(own->state) == STEPPER_AWAITS_SLEEP) {
        POKE(own->state, STEPPER_ON);
        registers[REG_EFL] |= own->in_call && PEEK(own->single_steps) ? X86_TRAP_FLAG : 0;
    }
}

static void install_handlers(void)
{
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigfillset(&action.sa_mask);
    sigdelset(&action.sa_mask, SIGTRAP); /* the handlers call libc, which may have a breakpoint */
    sigaction(SIGTRAP, &action, NULL);
    action.sa_sigaction = on_nudge;
    sigaction(NUDGE_SIGNAL, &action, NULL);
}

/* Calls function(argument) with `flags` set, on the given stack if that is not NULL. */
void call_with_flags(void *argument, void (*function)(void *), void *stack_top, long flags);
__asm__(".pushsection condlab_no_stalls, \"ax\", @progbits\n"
        ".globl call_with_flags\n"
        ".hidden call_with_flags\n"
        ".type call_with_flags, @function\n"
        "call_with_flags:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    test %rdx, %rdx\n"
        "    cmovnz %rdx, %rsp\n"
        "    pushf\n"
        "    or %rcx, (%rsp)\n"
        "    popf\n"
        "    call *%rsi\n"
        "    pushf\n"
        "    andq $~0x100, (%rsp)\n"
        "    popf\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".popsection\n");
#endif

void stepper_install(struct history *run_history, struct trace *run_trace)
{
    history = run_history;
    trace = run_trace;
#if CAN_STEP
    install_handlers();
#endif
}

void stepper_call(struct stepper *stepper, void (*function)(void *), void *argument,
                  void *stack_top)
{
#if CAN_STEP
    stepper->in_call = true;
    call_with_flags(argument, function, stack_top,
                    stepper_is_stepping(stepper) ? X86_TRAP_FLAG : 0);
    stepper->in_call = false;
#else
    (void)stepper, (void)stack_top;
    function(argument);
#endif
}
