/* Seeded scripts. Each draws its own mix of steps, and leaves some kinds out altogether: a bug that
 * needs a dozen signals in a row is hidden by any broadcast among them. */
#ifndef STRESS_GENERATE_H
#define STRESS_GENERATE_H

#include "script.h"
#include "support/rng.h"

struct generator {
    struct rng rng;
    const struct condlab_impl *impl; /* no step asks for more than this offers */
    uint8_t weights[OP_COUNT];
    uint8_t timed, cancellable, unlocked, queued; /* percentages of the steps that can be */
};

/* Up to SCRIPT_MAX_STEPS steps on 2 to 64 free-running threads. */
void generate_free_running(struct generator *generator, struct script *script);

/* About a dozen steps, to be run one at a time. */
void generate_opening(struct generator *generator, struct script *script);

/* For a script that has just reached a stall: what the others do meanwhile, the resume, and what
 * follows. Returns the index of the last resume. */
int generate_sequel(struct generator *generator, struct script *script, bool holds_others_up);

#endif
