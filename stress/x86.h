/* As much x86-64 decoding as the stepper needs. */
#ifndef STRESS_X86_H
#define STRESS_X86_H

#include <stdbool.h>
#include <stdint.h>

enum { X86_SYSCALL_SIZE = 2, X86_TRAP_FLAG = 0x100 };

static inline bool x86_is_syscall(const uint8_t *code)
{
    return code[0] == 0x0f && code[1] == 0x05;
}

/* Whether no other thread can tell when the instruction runs. A stall before it is then the same
 * as a stall before the next one. False when in doubt. */
bool x86_is_private(const uint8_t *code);

#endif
