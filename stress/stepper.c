#include "stepper.h"

#include <errno.h>
#include <signal.h>
#include <ucontext.h>

#include "modules.h"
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
    atomic_store(&stepper->state, step->stall == STALL_WOKEN ? STEPPER_AWAITS_SLEEP : STEPPER_ON);
}

void stepper_end(struct stepper *stepper)
{
    POKE(stepper->state, STEPPER_OFF);
}

/* Sequentially consistent, as is stall(): one of the two sees the other's store. */
void stepper_resume(struct stepper *stepper)
{
    atomic_store(&stepper->resumed_below, PEEK(history->count));
    uint32_t stalled = STEPPER_STALLED;
    if (atomic_compare_exchange_strong(&stepper->state, &stalled, STEPPER_OFF))
        futex_wake_all(&stepper->state);
}

void stepper_nudge(struct stepper *stepper, pthread_t thread, uintptr_t word, bool time_out)
{
    POKE(stepper->nudge_word, word);
    POKE(stepper->nudge_times_out, time_out);
    if (CAN_STEP)
        pthread_kill(thread, NUDGE_SIGNAL);
}

#if CAN_STEP
extern const char __start_condlab_no_stalls[], __stop_condlab_no_stalls[];

static void stall(struct stepper *stepper)
{
    history_stamp(history, &stepper->call->stalled);
    atomic_store(&stepper->state, STEPPER_STALLED);
    while (atomic_load(&stepper->state) == STEPPER_STALLED && !called_off(stepper))
        futex_sleep(&stepper->state, STEPPER_STALLED, NULL);
}

static void record(uintptr_t address)
{
    if ((address >= (uintptr_t)__start_condlab_no_stalls &&
         address < (uintptr_t)__stop_condlab_no_stalls) ||
        x86_is_private((const uint8_t *)address))
        return;
    int hit = 1;
    for (int i = 0; i < trace->count; i++)
        hit += trace->at[i].address == address;
    if (hit <= MAX_HITS && trace->count < TRACE_MAX)
        trace->at[trace->count++] = (struct sighting){address, hit, PEEK(history->count)};
}

/* A trap with SIGTRAP blocked kills the process, and a new thread would inherit the flag. */
static bool ends_stepping(const greg_t *registers)
{
    greg_t number = registers[REG_RAX];
    return x86_is_syscall((const uint8_t *)registers[REG_RIP]) &&
           (number == SYS_rt_sigprocmask || number == SYS_clone || number == SYS_clone3);
}

/* Returns whether to go on stepping. */
static bool before_instruction(struct stepper *stepper, const greg_t *registers)
{
    uintptr_t address = registers[REG_RIP];
    if (PEEK(stepper->state) != STEPPER_ON || called_off(stepper) || ends_stepping(registers))
        return false;
    if (!stepper->target)
        record(address);
    if (address == stepper->target && ++stepper->hits == stepper->call->step.position.hit) {
        stall(stepper);
        return false;
    }
    return ++stepper->instructions < MAX_INSTRUCTIONS;
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (info->si_code != TRAP_TRACE) { /* the code's own breakpoint, which is a crash */
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(signal);
        return;
    }
    int saved_errno = errno;
    if (!before_instruction(own, registers)) {
        registers[REG_EFL] &= ~X86_TRAP_FLAG;
        stepper_end(own);
    }
    errno = saved_errno;
}

/* The thread may have woken since it was seen asleep, so the handler checks where it is. */
static void on_nudge(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (registers[REG_RAX] != -EINTR || (uintptr_t)registers[REG_RDI] != PEEK(own->nudge_word) ||
        !x86_is_syscall((const uint8_t *)registers[REG_RIP] - X86_SYSCALL_SIZE))
        return;
    if (PEEK(own->nudge_times_out) && registers[REG_R10]) {
        registers[REG_RAX] = -ETIMEDOUT;
    } else if (PEEK(own->nudge_word)) {
        registers[REG_RAX] = SYS_futex;
        registers[REG_RIP] -= X86_SYSCALL_SIZE;
    }
    if (PEEK(own->state) == STEPPER_AWAITS_SLEEP) {
        POKE(own->state, STEPPER_ON);
        registers[REG_EFL] |= X86_TRAP_FLAG;
    }
}

static void install_handlers(void)
{
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask);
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
    call_with_flags(argument, function, stack_top,
                    PEEK(stepper->state) == STEPPER_ON ? X86_TRAP_FLAG : 0);
#else
    (void)stepper, (void)stack_top;
    function(argument);
#endif
}
