#include "breakpoint.h"

#include <sys/mman.h>

#include "platform.h"
#include "script.h"
#include "x86.h"

static struct breakpoint breakpoints[SCRIPT_MAX_STALLS];
static int count;

void breakpoint_prepare(uintptr_t address)
{
    /* A thread could sleep in a system call with the breakpoint lifted, and others pass unseen. */
    const uint8_t *code = (const uint8_t *)address;
    if (!address || breakpoint_at(address) || x86_is_syscall(code))
        return;
    uintptr_t page = sysconf(_SC_PAGESIZE);
    if (mprotect((void *)(address / page * page), page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return;
    breakpoints[count].code = (_Atomic uint8_t *)address;
    breakpoints[count++].original = *code;
}

struct breakpoint *breakpoint_at(uintptr_t address)
{
    for (int i = 0; i < count; i++)
        if ((uintptr_t)breakpoints[i].code == address)
            return &breakpoints[i];
    return NULL;
}

void breakpoint_use(struct breakpoint *breakpoint, int change)
{
    int users = BUMP(breakpoint->users, change) + change;
    POKE(*breakpoint->code, users ? X86_BREAKPOINT : breakpoint->original);
}

void breakpoint_lift(struct breakpoint *breakpoint)
{
    POKE(*breakpoint->code, breakpoint->original);
}
