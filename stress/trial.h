/* One run of one script, in a process of its own: every script starts from fresh state, and a
 * crash or a deadlock costs nothing but that process. */
#ifndef STRESS_TRIAL_H
#define STRESS_TRIAL_H

#include "oracle.h"
#include "registry.h"
#include "stepper.h"

struct outcome {
    bool decided;
    struct finding finding;
    int status;              /* from waitpid() */
    uintptr_t fault_address; /* of the instruction that faulted, if known */
    bool spinning;           /* at the verdict, some thread was */
    struct history history;
    struct trace trace;
    char output[16 << 10]; /* what the process wrote to standard error */
};

/* The outcome is valid until the next trial. `seed` varies the timing of a free-running script. */
const struct outcome *trial_run(const struct script *script, const struct impl_entry *entry,
                                uint64_t seed);

/* How many of the script's stalls were reached. */
int outcome_stalls(const struct outcome *result);

#endif
