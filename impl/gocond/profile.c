#include "profile.h"

#include <errno.h>

#include "annotate.h"

_Atomic gocond_block_hook_t gocond_block_hook;

void gocond_set_block_hook(gocond_block_hook_t hook)
{
    annotate_release((void *)&gocond_block_hook);
    /* Release: pairs with profile_begin(). weaken-ok: the stress sets no hook. */
    atomic_store_explicit(&gocond_block_hook, hook, memory_order_release);
}

void gocond_profile_report(struct profile profile, const void *cond)
{
    int saved = errno;
    annotate_acquire((void *)&gocond_block_hook);
    profile.hook(cond, read_clock(CLOCK_MONOTONIC) - profile.start);
    errno = saved;
}
