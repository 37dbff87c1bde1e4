/* Breakpoints in this process's own code. A single step costs microseconds, most of all in a
 * virtual machine, so a thread runs at full speed to a stall whose address is known. */
#ifndef STRESS_BREAKPOINT_H
#define STRESS_BREAKPOINT_H

#include <stdatomic.h>
#include <stdint.h>

struct breakpoint {
    _Atomic uint8_t *code;
    uint8_t original;
    _Atomic int users;
};

/* Before the threads start. Where the code cannot be made writable, no breakpoint is made. */
void breakpoint_prepare(uintptr_t address);

/* NULL if none was prepared there. */
struct breakpoint *breakpoint_at(uintptr_t address);

/* It is set for as long as it has users. */
void breakpoint_use(struct breakpoint *breakpoint, int change);

/* Puts the instruction back, for one thread to step over; breakpoint_use() sets it again. */
void breakpoint_lift(struct breakpoint *breakpoint);

#endif
