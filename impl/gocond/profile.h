/* Block profiling: times a wait for the user's hook. With no hook it is a load and two branches. */
#ifndef GOCOND_PROFILE_H
#define GOCOND_PROFILE_H

#include <stdatomic.h>

#include "gocond.h"
#include "system.h"

extern __attribute__((visibility("hidden"))) _Atomic gocond_block_hook_t gocond_block_hook;

struct profile {
    gocond_block_hook_t hook;
    int64_t start;
};

void gocond_profile_report(struct profile profile, const void *cond);

static inline struct profile profile_begin(void)
{
    /* Acquire: pairs with gocond_set_block_hook(), for the data that the hook uses.
     * weaken-ok: the stress sets no hook. */
    gocond_block_hook_t hook = atomic_load_explicit(&gocond_block_hook, memory_order_acquire);
    return (struct profile){hook, unlikely(hook) ? read_clock(CLOCK_MONOTONIC) : 0};
}

static inline void profile_end(struct profile profile, const void *cond)
{
    if (unlikely(profile.hook))
        gocond_profile_report(profile, cond);
}

#endif
