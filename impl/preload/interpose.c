/* The seven pthread_cond_* functions. Each serves an object of ours, and passes any other on. */
#include <dlfcn.h>
#include <errno.h>

#include "owned.h"
#include "record.h"
#include "wait.h"

#define EXPORT __attribute__((visibility("default")))

/* Where libc has two versions of a function, dlsym() may give the one with the older layout. */
static void *find_in_libc(_Atomic(void *) *cache, const char *name)
{
    /* Relaxed: every thread finds the same address. */
    void *function = atomic_load_explicit(cache, memory_order_relaxed);
    if (!function) {
        function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
        function = function ? function : dlsym(RTLD_NEXT, name);
        atomic_store_explicit(cache, function, memory_order_relaxed);
    }
    return function;
}

#define LIBC(name)                                                                                 \
    ({                                                                                             \
        static _Atomic(void *) cache;                                                              \
        (__typeof__(&(name)))find_in_libc(&cache, #name);                                          \
    })

EXPORT int pthread_cond_init(pthread_cond_t *cond, const pthread_condattr_t *attr)
{
    return owned_init(cond, attr) ? 0 : LIBC(pthread_cond_init)(cond, attr);
}

EXPORT int pthread_cond_destroy(pthread_cond_t *cond)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(pthread_cond_destroy)(cond);
    if (!gocond_list_retire(&ours->list))
        return EBUSY;
    return 0;
}

EXPORT int pthread_cond_signal(pthread_cond_t *cond)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(pthread_cond_signal)(cond);
    gocond_list_signal(&ours->list);
    return 0;
}

EXPORT int pthread_cond_broadcast(pthread_cond_t *cond)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(pthread_cond_broadcast)(cond);
    gocond_list_broadcast(&ours->list);
    return 0;
}

EXPORT int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(pthread_cond_wait)(cond, mutex);
    wait_site = __builtin_return_address(0);
    return posix_wait(&ours->list, mutex, CLOCK_MONOTONIC, NULL);
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                  const struct timespec *abstime)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(pthread_cond_timedwait)(cond, mutex, abstime);
    wait_site = __builtin_return_address(0);
    return posix_wait(&ours->list, mutex, owned_clock(ours), abstime);
}

EXPORT int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                                  const struct timespec *abstime)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(pthread_cond_clockwait)(cond, mutex, clock_id, abstime);
    wait_site = __builtin_return_address(0);
    return posix_wait(&ours->list, mutex, clock_id, abstime);
}
