/* As much x86-64 decoding as the stepper needs. */
#ifndef STRESS_X86_H
#define STRESS_X86_H

#include <stdbool.h>
#include <stdint.h>

enum { X86_SYSCALL_SIZE = 2, X86_BREAKPOINT = 0xcc, X86_TRAP_FLAG = 0x100 };

static inline bool x86_is_syscall(const uint8_t *code)
{
    return code[0] == 0x0f && code[1] == 0x05;
}

/* What an instruction does that another thread could see. */
struct access {
    enum {
        ACCESS_NONE,   /* a stall before it is the same as a stall before the next one */
        ACCESS_PLAIN,  /* a load or a store */
        ACCESS_ATOMIC, /* a read-modify-write, a system call, or something unknown */
    } kind;
    uintptr_t base; /* near the address; 0 for a static or thread-local one, or if unknown */
};

/* `registers` is a signal context's gregs, just before the instruction. */
struct access x86_access(const uint8_t *code, const long long *registers);

#endif
