/* The command line of condlab-bench. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <stddef.h>

#include "shim/shim.h"
#include "suites.h"

enum { MAX_REPETITIONS = 1000 };

struct options {
    const struct suite *suite;
    const char *impls, *envs, *filter, *out; /* the last three may be NULL */
    const char **specs, **notes;             /* each up to a NULL; a note has key=value,... */
    int repetitions;                         /* 0 if not given */
    int64_t time_ns, warmup_ns;              /* negative if not given */
    int64_t hang_ns;
    enum result_format format, out_format;
    enum time_unit unit;
    bool list;
};

/* Exits on --help, --version and bad usage. */
struct options options_parse(int argc, char **argv);

#endif
