/* The seven pthread_cond_* functions. Each serves an object of ours, and passes any other on. */
#include <dlfcn.h>
#include <errno.h>

#include "owned.h"
#include "record.h"
#include "wait.h"

#define EXPORT __attribute__((visibility("default")))

enum {
    at_init,
    at_destroy,
    at_signal,
    at_broadcast,
    at_wait,
    at_timedwait,
    at_clockwait,
    FUNCTIONS
};

static void *next_definition(int which)
{
    static const char *const names[FUNCTIONS] = {
        "pthread_cond_init",      "pthread_cond_destroy", "pthread_cond_signal",
        "pthread_cond_broadcast", "pthread_cond_wait",    "pthread_cond_timedwait",
        "pthread_cond_clockwait",
    };
    /* Relaxed: every thread finds the same address. */
    static _Atomic(void *) found[FUNCTIONS];
    void *function = atomic_load_explicit(&found[which], memory_order_relaxed);
    if (function)
        return function;
    /* Where libc has two versions, dlsym() may give the one with the older layout. But asking by
     * version would skip a sanitizer's wrapper. */
    if (!under_thread_sanitizer())
        function = dlvsym(RTLD_NEXT, names[which], "GLIBC_2.3.2");
    if (!function)
        function = dlsym(RTLD_NEXT, names[which]);
    atomic_store_explicit(&found[which], function, memory_order_relaxed);
    return function;
}

/* A later lookup would wait for any dlopen() in progress, which may be waiting for its caller. */
__attribute__((constructor)) static void find_next_definitions(void)
{
    for (int which = 0; which < FUNCTIONS; which++)
        next_definition(which);
    dlerror(); /* a failed lookup is not the program's error */
}

#define LIBC(name) ((__typeof__(&pthread_cond_##name))next_definition(at_##name))

EXPORT int pthread_cond_init(pthread_cond_t *cond, const pthread_condattr_t *attr)
{
    return owned_init(cond, attr) ? 0 : LIBC(init)(cond, attr);
}

EXPORT int pthread_cond_destroy(pthread_cond_t *cond)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(destroy)(cond);
    if (!gocond_list_retire(&ours->list))
        return EBUSY;
    return 0;
}

EXPORT int pthread_cond_signal(pthread_cond_t *cond)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(signal)(cond);
    gocond_list_signal(&ours->list);
    return 0;
}

EXPORT int pthread_cond_broadcast(pthread_cond_t *cond)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(broadcast)(cond);
    gocond_list_broadcast(&ours->list);
    return 0;
}

EXPORT int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(wait)(cond, mutex);
    wait_site = __builtin_return_address(0);
    return posix_wait(&ours->list, mutex, CLOCK_MONOTONIC, NULL);
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                  const struct timespec *abstime)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(timedwait)(cond, mutex, abstime);
    wait_site = __builtin_return_address(0);
    return posix_wait(&ours->list, mutex, owned_clock(ours), abstime);
}

EXPORT int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                                  const struct timespec *abstime)
{
    struct owned *ours = owned_from(cond);
    if (!ours)
        return LIBC(clockwait)(cond, mutex, clock_id, abstime);
    wait_site = __builtin_return_address(0);
    return posix_wait(&ours->list, mutex, clock_id, abstime);
}
