/* Google Benchmark, for C. It runs the repetitions in the order of their registration, and writes
 * them out in its own formats. The figures are the ones that each repetition measured itself. */
#ifndef BENCH_SHIM_H
#define BENCH_SHIM_H

#include <stdbool.h>
#include <stddef.h>

#include "outcome.h"

#ifdef __cplusplus
extern "C" {
#endif

enum result_format { FORMAT_JSON, FORMAT_CSV, FORMAT_CONSOLE };
enum time_unit { UNIT_NS, UNIT_US, UNIT_MS, UNIT_S };

struct shim_run {
    const char *name; /* the same for all repetitions of a row */
    size_t row;
    int repetition, repetitions;

    /* Returns NULL to leave the repetition out. An outcome with an error is kept as a failure, and
     * takes the place of the earlier repetitions of its row. */
    const struct outcome *(*measure)(const void *argument);
    const void *argument;
};

/* Returns false, and changes nothing, if the key has been given before. */
bool shim_add_context(const char *key, const char *value);

void shim_register(struct shim_run run);

/* Call once. */
void shim_run_all(void);

/* All results so far as JSON or CSV. The text is valid until the next call. */
const char *shim_render(enum result_format format, enum time_unit unit);

#ifdef __cplusplus
}
#endif

#endif
