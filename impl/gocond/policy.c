/* Spin, then yield, then sleep; and skip what has lately not paid off. */
#include "policy.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "gocond.h"

enum { BUDGET_NS = 10000, SPIN_NS = 1000, YIELD_NS = 1000, MAX_MISSES = 6 };

static _Thread_local struct {
    unsigned misses, skips;
} self;

enum { OFF_BY_ENVIRONMENT = 1, OFF_BY_CALL = 2 };
static atomic_uint switched_off;

__attribute__((constructor)) static void read_environment(void)
{
    const char *spin = getenv("GOCOND_SPIN");
    if (spin && strcmp(spin, "0") == 0)
        atomic_fetch_or_explicit(&switched_off, OFF_BY_ENVIRONMENT, memory_order_relaxed);
}

void gocond_allow_spinning(bool allowed)
{
    if (allowed)
        atomic_fetch_and_explicit(&switched_off, ~OFF_BY_CALL, memory_order_relaxed);
    else
        atomic_fetch_or_explicit(&switched_off, OFF_BY_CALL, memory_order_relaxed);
}

bool gocond_patience_wait(struct patience *patience)
{
    if (atomic_load_explicit(&switched_off, memory_order_relaxed))
        return false;
    if (patience->rounds++ == 0 && patience->site && self.skips) {
        self.skips--;
        return false;
    }
    int64_t now = read_clock(CLOCK_MONOTONIC);
    if (patience->rounds == 1)
        patience->last_seen = patience->last_yield = now;
    patience->spent += now - patience->last_seen;
    patience->last_seen = now;
    if (now >= patience->deadline)
        return false;
    if (patience->spent > BUDGET_NS) {
        if (patience->site) {
            self.misses += self.misses < MAX_MISSES;
            self.skips = (1u << self.misses) - 2;
        }
        return false;
    }
    if (now - patience->last_yield < SPIN_NS) {
        cpu_relax();
        return true;
    }
    sched_yield();
    patience->spent += YIELD_NS;
    patience->last_seen = patience->last_yield = read_clock(CLOCK_MONOTONIC);
    return true;
}

void gocond_patience_rewarded(struct patience *patience)
{
    if (patience->rounds)
        self.misses = 0;
}
