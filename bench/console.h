/* The table on standard output: a line for each row, with the medians of its repetitions. */
#ifndef BENCH_CONSOLE_H
#define BENCH_CONSOLE_H

#include "machine.h"
#include "plan.h"

void console_begin(const struct plan *plan, const struct machine *machine);

/* Notes a repetition, unless `outcome` is NULL, and prints its cell once that is complete. */
void console_add(const struct plan *plan, const struct run *run, const struct outcome *outcome);

#endif
