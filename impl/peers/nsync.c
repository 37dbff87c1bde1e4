/* `nsync`: nsync_cv on nsync_mu, with an nsync_note to cancel a wait.
 *
 * Its header allows spurious wakeups and promises no order. A waiter reports a timeout only if it
 * takes itself off the queue, so it consumes no signal; but it locks the condvar to find that out,
 * so the condvar must outlive its waiters. Deadlines are on the wall clock. */
#include <nsync.h>

#include "condlab.h"
#include "support/clock.h"

static void mutex_init(void *mutex)
{
    nsync_mu_init(mutex);
}

static void nothing_to_destroy(void *object)
{
    (void)object;
}

static void lock(void *mutex)
{
    nsync_mu_lock(mutex);
}

static void unlock(void *mutex)
{
    nsync_mu_unlock(mutex);
}

static void cond_init(void *cond, void *mutex)
{
    (void)mutex;
    nsync_cv_init(cond);
}

static void cond_wait(void *cond, void *mutex)
{
    nsync_cv_wait(cond, mutex);
}

static void cond_signal(void *cond)
{
    nsync_cv_signal(cond);
}

static void cond_broadcast(void *cond)
{
    nsync_cv_broadcast(cond);
}

static nsync_time to_wall_clock(const struct timespec *deadline)
{
    if (!deadline || deadline->tv_sec >= INT32_MAX)
        return nsync_time_no_deadline;
    struct timespec now = to_timespec(now_ns());
    nsync_time left = nsync_time_sub(nsync_time_s_ns(deadline->tv_sec, deadline->tv_nsec),
                                     nsync_time_s_ns(now.tv_sec, now.tv_nsec));
    return nsync_time_add(nsync_time_now(), left);
}

static int cond_wait_until(void *cond, void *mutex, const struct timespec *deadline)
{
    return nsync_cv_wait_with_deadline(cond, mutex, to_wall_clock(deadline), NULL);
}

static void token_init(void *token)
{
    *(nsync_note *)token = nsync_note_new(NULL, nsync_time_no_deadline);
}

static void token_destroy(void *token)
{
    nsync_note_free(*(nsync_note *)token);
}

static void cancel(void *token)
{
    nsync_note_notify(*(nsync_note *)token);
}

static int wait_cancellable(void *cond, void *mutex, void *token, const struct timespec *deadline)
{
    return nsync_cv_wait_with_deadline(cond, mutex, to_wall_clock(deadline), *(nsync_note *)token);
}

static const char *version(void)
{
    return "nsync " PEER_VERSION;
}

const struct condlab_impl condlab_plugin = {
    .interface_version = CONDLAB_INTERFACE_VERSION,
    .name = "nsync",
    .contract = CONDLAB_MAY_WAKE_SPURIOUSLY | CONDLAB_COARSE_DEADLINE,
    .mutex_size = sizeof(nsync_mu),
    .mutex_init = mutex_init,
    .mutex_destroy = nothing_to_destroy,
    .lock = lock,
    .unlock = unlock,
    .cond_size = sizeof(nsync_cv),
    .cond_init = cond_init,
    .cond_destroy = nothing_to_destroy,
    .wait = cond_wait,
    .signal = cond_signal,
    .broadcast = cond_broadcast,
    .wait_until = cond_wait_until,
    .version = version,
    .token_size = sizeof(nsync_note),
    .token_init = token_init,
    .token_destroy = token_destroy,
    .cancel = cancel,
    .wait_cancellable = wait_cancellable,
};
