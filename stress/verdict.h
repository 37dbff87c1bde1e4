/* What a search came to: for the terminal, for condlab-report (JSON) and for CI (JUnit XML). */
#ifndef STRESS_VERDICT_H
#define STRESS_VERDICT_H

#include "options.h"
#include "search.h"

enum result { NOT_FOUND, FINDING, INCONCLUSIVE };

/* A string is NULL where there is nothing to say. */
struct verdict {
    const struct impl_entry *entry;
    enum result result;
    bool excused;
    uint64_t seed, scripts, stalls;
    double seconds;
    char *summary; /* one line, such as "not found in 100 scripts (...)" */
    char *finding, *story, *script, *replay;
    const char *advice;
};

/* Shrinks a finding, saves its script, and prints the verdict. */
void verdict_reach(struct verdict *verdict, struct search *search, const struct options *options);

/* Writes the files that the options ask for. */
void verdicts_save(const struct verdict *verdicts, size_t count, const struct options *options);

#endif
