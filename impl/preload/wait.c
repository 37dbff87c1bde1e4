/* Any POSIX wait can give up, by cancellation or because its unlock fails, so none takes a ticket.
 * One that gives up just after it was signalled has to pass the signal on, so each wait holds the
 * list, and pthread_cond_destroy() with it, until it is past its last cancellation point. */
#include "wait.h"

#include <errno.h>

#include "gocond/policy.h"
#include "gocond/profile.h"

struct wait {
    struct waiter waiter;
    struct notify_list *list;
    pthread_mutex_t *mutex;
};

/* Leaves without consuming a signal, from whatever point the wait had reached. */
static void give_up(struct wait *wait)
{
    if (gocond_waiter_decide(&wait->waiter, CANCELLED) ||
        waiter_outcome(&wait->waiter) == TIMED_OUT) {
        gocond_list_withdraw(wait->list, &wait->waiter);
    } else {
        gocond_waiter_sleep(&wait->waiter, CLOCK_MONOTONIC, NO_DEADLINE);
        gocond_list_signal(wait->list);
    }
    gocond_list_let_go(wait->list);
}

/* The program's own clean-up handlers run next, and expect the mutex. */
static void on_cancel(void *argument)
{
    struct wait *wait = argument;
    give_up(wait);
    pthread_mutex_lock(wait->mutex);
}

/* A raw futex call is no cancellation point, so cancellation is asynchronous around it. That is
 * safe because the sleep takes no lock, and keeps all its progress in the node's one word. */
static OUT_OF_LINE void sleep_cancellably(struct wait *wait, clockid_t clock, int64_t deadline)
{
    int type;
    pthread_cleanup_push(on_cancel, wait);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
    gocond_waiter_sleep(&wait->waiter, clock, deadline);
    pthread_setcanceltype(type, NULL);
    pthread_cleanup_pop(0);
}

static int64_t on_monotonic_clock(clockid_t clock, int64_t deadline)
{
    if (clock == CLOCK_MONOTONIC || deadline == NO_DEADLINE)
        return deadline;
    int64_t ahead = read_clock(clock) - read_clock(CLOCK_MONOTONIC);
    return ahead > 0 ? deadline - ahead : deadline;
}

/* After a spin the notifier often still holds the mutex, and glibc would sleep for it at once. */
static int relock(pthread_mutex_t *mutex)
{
    /* glibc's robust and priority kinds. Its trylock keeps an unrecoverable mutex locked. */
    enum { SPECIAL_KINDS = 16 | 32 | 64 };
    struct patience patience = patience_for_relock();
    if (!(__atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED) & SPECIAL_KINDS)) {
        do {
            if (!__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) &&
                pthread_mutex_trylock(mutex) == 0)
                return 0;
        } while (gocond_patience_wait(&patience));
    }
    return pthread_mutex_lock(mutex);
}

int posix_wait(struct notify_list *list, pthread_mutex_t *mutex, clockid_t clock,
               const struct timespec *time)
{
    if (!is_valid_time(time) || (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME))
        return EINVAL;
    pthread_testcancel();
    struct profile profile = profile_begin();
    struct wait wait = {.list = list, .mutex = mutex};

    gocond_list_hold(list);
    gocond_list_join(list, &wait.waiter);
    int error = pthread_mutex_unlock(mutex);
    if (error) {
        give_up(&wait);
        return error;
    }

    int64_t deadline = deadline_ns(time);
    bool slept = !gocond_waiter_spin(&wait.waiter, list, on_monotonic_clock(clock, deadline));
    if (slept)
        sleep_cancellably(&wait, clock, deadline);
    bool timed_out = waiter_outcome(&wait.waiter) == TIMED_OUT;
    if (timed_out)
        gocond_list_withdraw(list, &wait.waiter);
    gocond_list_let_go(list);

    error = slept ? pthread_mutex_lock(mutex) : relock(mutex);
    profile_end(profile, list);
    return error ? error : timed_out ? ETIMEDOUT : 0;
}
