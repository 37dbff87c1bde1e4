/* What one repetition measured. It holds no pointer, as it passes between processes. */
#ifndef BENCH_OUTCOME_H
#define BENCH_OUTCOME_H

#include <stddef.h>
#include <stdint.h>

#include "keys.h"

/* A share for every waiter, and room to spare for the rest. */
enum { MAX_COUNTERS = MAX_THREADS_PER_KEY + 2048 };

struct counter {
    char name[24];
    double value;
};

struct outcome {
    char error[200]; /* if not empty, the rest means nothing */
    int64_t operations, wall_ns, cpu_ns;
    size_t counter_count;
    struct counter counters[MAX_COUNTERS];
};

#endif
