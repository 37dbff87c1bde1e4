#include "x86.h"

#include <string.h>

#include "support/cli.h"

enum reach { ALWAYS_PRIVATE, PRIVATE_ON_REGISTERS };

/* Two-byte opcodes are 0x0fXX. */
static const struct opcodes {
    uint16_t first, last;
    enum reach reach;
} opcodes[] = {
    {0x50, 0x5f, ALWAYS_PRIVATE},           /* push, pop */
    {0x63, 0x63, PRIVATE_ON_REGISTERS},     /* movsxd */
    {0x69, 0x69, PRIVATE_ON_REGISTERS},     /* imul */
    {0x70, 0x7f, ALWAYS_PRIVATE},           /* jcc */
    {0x80, 0x8b, PRIVATE_ON_REGISTERS},     /* arithmetic, test, xchg, mov */
    {0x8d, 0x8d, ALWAYS_PRIVATE},           /* lea */
    {0x90, 0x9d, ALWAYS_PRIVATE},           /* nop, pause, sign extension, pushf, popf */
    {0xa8, 0xa9, ALWAYS_PRIVATE},           /* test */
    {0xb0, 0xbf, ALWAYS_PRIVATE},           /* mov of a constant */
    {0xc0, 0xc1, PRIVATE_ON_REGISTERS},     /* shifts */
    {0xc3, 0xc3, ALWAYS_PRIVATE},           /* ret */
    {0xc6, 0xc7, PRIVATE_ON_REGISTERS},     /* mov of a constant */
    {0xc9, 0xc9, ALWAYS_PRIVATE},           /* leave */
    {0xd0, 0xd3, PRIVATE_ON_REGISTERS},     /* shifts */
    {0xe8, 0xeb, ALWAYS_PRIVATE},           /* call, jmp */
    {0xf6, 0xf7, PRIVATE_ON_REGISTERS},     /* test, not, neg, mul, div */
    {0xfe, 0xff, PRIVATE_ON_REGISTERS},     /* inc, dec, indirect call */
    {0x0f10, 0x0f17, PRIVATE_ON_REGISTERS}, /* SSE moves */
    {0x0f1e, 0x0f1f, ALWAYS_PRIVATE},       /* endbr64, nop */
    {0x0f40, 0x0f76, PRIVATE_ON_REGISTERS}, /* cmov, SSE */
    {0x0f80, 0x0f8f, ALWAYS_PRIVATE},       /* jcc */
    {0x0f90, 0x0f9f, PRIVATE_ON_REGISTERS}, /* setcc */
    {0x0faf, 0x0fbf, PRIVATE_ON_REGISTERS}, /* imul, movzx, movsx, bit tests */
    {0x0fd1, 0x0fef, PRIVATE_ON_REGISTERS}, /* SSE */
};

static bool is_prefix(uint8_t byte)
{
    static const uint8_t legacy[] = {0x2e, 0x3e, 0x66, 0xf2, 0xf3};
    return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof legacy);
}

static bool names_registers(uint8_t modrm)
{
    return modrm >= 0xc0;
}

bool x86_is_private(const uint8_t *code)
{
    while (is_prefix(*code))
        code++;
    unsigned opcode = *code++;
    if (opcode == 0x0f)
        opcode = 0x0f00 | *code++;
    if (opcode < 0x40) /* add, or, and, sub, xor, cmp; forms 4 and 5 take a constant */
        return (opcode & 7) < 4 ? names_registers(*code) : (opcode & 7) < 6;
    if (opcode == 0xff && *code == 0x25) /* the jump of a PLT entry */
        return true;
    for (const struct opcodes *row = opcodes; row < opcodes + COUNT_OF(opcodes); row++)
        if (opcode >= row->first && opcode <= row->last)
            return row->reach == ALWAYS_PRIVATE || names_registers(*code);
    return false;
}
