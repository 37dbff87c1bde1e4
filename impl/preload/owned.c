#include "owned.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(sizeof(struct owned) == sizeof(pthread_cond_t), "the tag is the last eight bytes");

/* A tag is MAGIC, the id of the process whose threads are on the list, and two flags. */
#define MAGIC (UINT64_C(0xc09d1ab5e7) << 24)
#define MAGIC_MASK (~UINT64_C(0) << 24)
enum { MONOTONIC = 1, CLEARING = 2, PROCESS_SHIFT = 2 }; /* a process id has at most 22 bits */

/* The tag for this process, or 0 if it has not been worked out. The kernel zeroes that page in the
 * child of any kind of fork, before any handler runs. */
static _Atomic uint64_t until_mapped;
static _Atomic uint64_t *process_tag = &until_mapped;

__attribute__((constructor)) static void map_process_tag(void)
{
    int saved = errno;
    void *page =
        mmap(NULL, sizeof *process_tag, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED || madvise(page, sizeof *process_tag, MADV_WIPEONFORK) != 0)
        gocond_misuse("the preload needs MADV_WIPEONFORK, from Linux 4.14");
    /* An earlier library's constructor may have started threads. Either word gives the same tag. */
    __atomic_store_n(&process_tag, page, __ATOMIC_RELAXED);
    errno = saved;
}

/* Relaxed: every thread works out the same value. */
static uint64_t current_tag(void)
{
    _Atomic uint64_t *word = __atomic_load_n(&process_tag, __ATOMIC_RELAXED);
    uint64_t tag = atomic_load_explicit(word, memory_order_relaxed);
    if (unlikely(!tag)) {
        tag = MAGIC | (uint64_t)getpid() << PROCESS_SHIFT;
        atomic_store_explicit(word, tag, memory_order_relaxed);
    }
    return tag;
}

/* Acquire: pairs with the release in empty_after_fork(). */
static uint64_t load_tag(struct owned *cond)
{
    return atomic_load_explicit(&cond->tag, memory_order_acquire);
}

static bool retag(struct owned *cond, uint64_t expected, uint64_t desired)
{
    bool done = atomic_compare_exchange_strong(&cond->tag, &expected, desired);
    /* So that is_blank() cannot see this thread's later writes, and then the old tag. */
    atomic_thread_fence(memory_order_release);
    return done;
}

static bool is_blank(struct owned *cond)
{
    const uint64_t *words = (const uint64_t *)cond;
    for (size_t i = 0; i < sizeof *cond / sizeof *words; i++)
        if (__atomic_load_n(&words[i], __ATOMIC_SEQ_CST))
            return false;
    return true;
}

/* The list names threads of the parent, which do not exist here, and their stacks will be reused.
 */
static void empty_after_fork(struct owned *cond, uint64_t seen)
{
    uint64_t fresh = current_tag() | (seen & MONOTONIC);
    if (seen == (fresh | CLEARING)) {
        gocond_futex_wait(&cond->tag, (uint32_t)seen, CLOCK_MONOTONIC, NO_DEADLINE);
    } else if (retag(cond, seen, fresh | CLEARING)) {
        memset(&cond->list, 0, sizeof cond->list);
        atomic_store_explicit(&cond->tag, fresh, memory_order_release);
        gocond_futex_wake(&cond->tag);
    }
}

struct owned *owned_from(pthread_cond_t *object)
{
    struct owned *cond = (struct owned *)object;
    for (;;) {
        uint64_t tag = load_tag(cond);
        if (likely((tag & ~(uint64_t)MONOTONIC) == current_tag()))
            return cond;
        if (under_thread_sanitizer())
            return NULL;
        if ((tag & MAGIC_MASK) == MAGIC)
            empty_after_fork(cond, tag);
        else if (is_blank(cond))
            retag(cond, 0, current_tag());
        else if ((load_tag(cond) & MAGIC_MASK) != MAGIC) /* or another thread has just claimed it */
            return NULL;
    }
}

bool owned_init(pthread_cond_t *cond, const pthread_condattr_t *attributes)
{
    int sharing = PTHREAD_PROCESS_PRIVATE;
    clockid_t clock = CLOCK_REALTIME;
    if (attributes) {
        pthread_condattr_getpshared(attributes, &sharing);
        pthread_condattr_getclock(attributes, &clock);
    }
    if (sharing != PTHREAD_PROCESS_PRIVATE || under_thread_sanitizer())
        return false;
    *(struct owned *)cond =
        (struct owned){.tag = current_tag() | (clock == CLOCK_MONOTONIC ? MONOTONIC : 0)};
    return true;
}

clockid_t owned_clock(struct owned *cond)
{
    return load_tag(cond) & MONOTONIC ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}
