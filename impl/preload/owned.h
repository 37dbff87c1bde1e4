/* Which pthread_cond_t objects are ours, and what they hold.
 *
 * Ours carry a tag in their last eight bytes. A process-shared one gives all its bytes to libc, and
 * is never all zeros. One that is all zeros was initialised statically, and is claimed on first
 * use. */
#ifndef CONDLAB_PRELOAD_OWNED_H
#define CONDLAB_PRELOAD_OWNED_H

#include <pthread.h>

#include "gocond/annotate.h"
#include "gocond/notify_list.h"

struct __attribute__((may_alias)) owned {
    struct notify_list list;
    uint64_t unused;
    _Atomic uint64_t tag;
};

/* Then nothing is ours: the sanitizer may call some of libc's functions by version, past us, and a
 * mix would lose wakeups. */
static inline bool under_thread_sanitizer(void)
{
    return __tsan_acquire != NULL;
}

/* NULL if the object is libc's. */
struct owned *owned_from(pthread_cond_t *object);

/* False, with the object untouched, if it has to be libc's. */
bool owned_init(pthread_cond_t *cond, const pthread_condattr_t *attributes);

clockid_t owned_clock(struct owned *cond);

#endif
