/* From the options to the rows of a run, each a cell in an environment for one subject. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "isolate.h"
#include "options.h"
#include "subjects.h"

enum { MAX_RUNS = 100000 }; /* rows times repetitions */

struct row {
    char *name;
    const struct subject *subject;
    struct job job;
};

/* One repetition of a row. */
struct run {
    struct row *row;
    int repetition;
    size_t first_row, row_count; /* the rows of the same cell and environment */
    bool ends_cell;
};

struct plan {
    struct subjects subjects;
    const char *objections[MAX_SUBJECTS]; /* why some rows of a subject were left out, or NULL */
    int repetitions;
    size_t row_count, run_count;
    struct row rows[MAX_RUNS];
    struct run runs[MAX_RUNS]; /* in the order in which to run them */
};

/* Dies on bad input, and if nothing is left to run. The plan lives until exit. */
const struct plan *plan_make(const struct options *options);

#endif
