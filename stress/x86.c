#include "x86.h"

#include <string.h>

#include "support/cli.h"

/* MODRM: a byte follows that names either a register or memory. */
enum operands { UNKNOWN, PRIVATE, MODRM };

/* Two-byte opcodes are 0x0fXX. */
static const struct opcodes {
    uint16_t first, last;
    enum operands operands;
} opcodes[] = {
    {0x50, 0x5f, PRIVATE},     /* push, pop */
    {0x63, 0x63, MODRM},       /* movsxd */
    {0x69, 0x69, MODRM},       /* imul */
    {0x70, 0x7f, PRIVATE},     /* jcc */
    {0x80, 0x8b, MODRM},       /* arithmetic, test, xchg, mov */
    {0x8d, 0x8d, PRIVATE},     /* lea */
    {0x90, 0x9d, PRIVATE},     /* nop, pause, sign extension, pushf, popf */
    {0xa8, 0xa9, PRIVATE},     /* test */
    {0xb0, 0xbf, PRIVATE},     /* mov of a constant */
    {0xc0, 0xc1, MODRM},       /* shifts */
    {0xc3, 0xc3, PRIVATE},     /* ret */
    {0xc6, 0xc7, MODRM},       /* mov of a constant */
    {0xc9, 0xc9, PRIVATE},     /* leave */
    {0xd0, 0xd3, MODRM},       /* shifts */
    {0xe8, 0xeb, PRIVATE},     /* call, jmp */
    {0xf6, 0xf7, MODRM},       /* test, not, neg, mul, div */
    {0xfe, 0xff, MODRM},       /* inc, dec, indirect call */
    {0x0f10, 0x0f17, MODRM},   /* SSE moves */
    {0x0f1e, 0x0f1f, PRIVATE}, /* endbr64, nop */
    {0x0f40, 0x0f76, MODRM},   /* cmov, SSE */
    {0x0f80, 0x0f8f, PRIVATE}, /* jcc */
    {0x0f90, 0x0f9f, MODRM},   /* setcc */
    {0x0faf, 0x0fc1, MODRM},   /* imul, cmpxchg, movzx, movsx, bit tests, xadd */
    {0x0fd1, 0x0fef, MODRM},   /* SSE */
};

struct prefixes {
    bool locked, thread_local, high_base;
};

static struct prefixes skip_prefixes(const uint8_t **code)
{
    static const uint8_t legacy[] = {0x2e, 0x3e, 0x64, 0x66, 0xf0, 0xf2, 0xf3};
    struct prefixes prefixes = {0};
    for (;; ++*code) {
        uint8_t byte = **code;
        bool rex = (byte & 0xf0) == 0x40;
        if (!rex && !memchr(legacy, byte, sizeof legacy))
            return prefixes;
        prefixes.locked |= byte == 0xf0;
        prefixes.thread_local |= byte == 0x64;
        prefixes.high_base = rex && byte & 1;
    }
}

static enum operands operands_of(unsigned opcode)
{
    if (opcode < 0x40) /* add, or, and, sub, xor, cmp; forms 4 and 5 take a constant */
        return (opcode & 7) < 4 ? MODRM : (opcode & 7) < 6 ? PRIVATE : UNKNOWN;
    for (const struct opcodes *row = opcodes; row < opcodes + COUNT_OF(opcodes); row++)
        if (opcode >= row->first && opcode <= row->last)
            return row->operands;
    return UNKNOWN;
}

struct access x86_access(const uint8_t *code, const long long *registers)
{
    /* Where the kernel saves rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi and r8 to r15. */
    static const uint8_t saved_at[] = {13, 14, 12, 11, 15, 10, 9, 8, 0, 1, 2, 3, 4, 5, 6, 7};
    struct prefixes prefixes = skip_prefixes(&code);
    unsigned opcode = *code++;
    if (opcode == 0x0f)
        opcode = 0x0f00 | *code++;
    enum operands operands = operands_of(opcode);
    if (operands != MODRM)
        return (struct access){operands == PRIVATE ? ACCESS_NONE : ACCESS_ATOMIC, 0};

    unsigned mode = code[0] >> 6, base = code[0] & 7;
    bool plt_jump = opcode == 0xff && code[0] == 0x25, exchange = (opcode | 1) == 0x87;
    if (mode == 3 || plt_jump)
        return (struct access){ACCESS_NONE, 0};
    if (base == 4) /* a SIB byte follows */
        base = code[1] & 7;
    bool no_base = prefixes.thread_local || (mode == 0 && base == 5);
    return (struct access){prefixes.locked || exchange ? ACCESS_ATOMIC : ACCESS_PLAIN,
                           no_base ? 0 : registers[saved_at[base + 8 * prefixes.high_base]]};
}
