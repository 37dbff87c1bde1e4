/* `ticket`, which is libgocond, and two rows that show where its speed comes from: the same Cond
 * on a pthread mutex, and with no spinning or yielding. */
#include "builtin.h"
#include "gocond/cond.h"
#include "support/cli.h"

void own_mutex_init(void *mutex)
{
    gocond_allow_spinning(true);
    *(gocond_mutex_t *)mutex = (gocond_mutex_t)GOCOND_MUTEX_INIT;
}

void own_mutex_destroy(void *mutex)
{
    (void)mutex;
}

void own_lock(void *mutex)
{
    gocond_mutex_lock(mutex);
}

void own_unlock(void *mutex)
{
    gocond_mutex_unlock(mutex);
}

/* The switch is process-wide, so each row sets it, and one row runs at a time. */
static void parking_mutex_init(void *mutex)
{
    own_mutex_init(mutex);
    gocond_allow_spinning(false);
}

static void spinning_libc_mutex_init(void *mutex)
{
    gocond_allow_spinning(true);
    libc_mutex_init(mutex);
}

static void init_on_own(void *cond, void *mutex)
{
    gocond_init(cond, gocond_mutex_locker(mutex));
}

static void init_on_libc(void *cond, void *mutex)
{
    gocond_init(cond, gocond_pthread_locker(mutex));
}

static void init_on_own_near_wrap(void *cond, void *mutex, unsigned waits)
{
    init_on_own(cond, mutex);
    list_start_near_wrap(&((struct cond *)cond)->list, waits);
}

static void init_on_libc_near_wrap(void *cond, void *mutex, unsigned waits)
{
    init_on_libc(cond, mutex);
    list_start_near_wrap(&((struct cond *)cond)->list, waits);
}

static void cond_destroy(void *cond)
{
    gocond_destroy(cond);
}

static void cond_wait(void *cond, void *mutex)
{
    (void)mutex;
    gocond_wait(cond);
}

static int cond_wait_until(void *cond, void *mutex, const struct timespec *deadline)
{
    (void)mutex;
    return gocond_wait_until(cond, deadline);
}

static int cond_wait_cancellable(void *cond, void *mutex, void *token,
                                 const struct timespec *deadline)
{
    (void)mutex;
    return gocond_wait_cancellable(cond, *(gocond_chan_t **)token, deadline);
}

static void cond_signal(void *cond)
{
    gocond_signal(cond);
}

static void cond_broadcast(void *cond)
{
    gocond_broadcast(cond);
}

static void token_init(void *token)
{
    gocond_chan_t *done = gocond_chan_new(0, 0);
    if (!done)
        die("out of memory");
    *(gocond_chan_t **)token = done;
}

static void token_destroy(void *token)
{
    gocond_chan_free(*(gocond_chan_t **)token);
}

static void cancel(void *token)
{
    gocond_chan_close(*(gocond_chan_t **)token);
}

#define TICKET_COND(init)                                                                          \
    .interface_version = CONDLAB_INTERFACE_VERSION,                                                \
    .contract = GO_CONTRACT | CONDLAB_DESTROY_AFTER_CANCEL, .cond_size = sizeof(gocond_t),         \
    .cond_init = (init), .cond_init_near_wrap = init##_near_wrap, .cond_destroy = cond_destroy,    \
    .wait = cond_wait, .wait_until = cond_wait_until, .signal = cond_signal,                       \
    .broadcast = cond_broadcast, .token_size = sizeof(gocond_chan_t *), .token_init = token_init,  \
    .token_destroy = token_destroy, .cancel = cancel, .wait_cancellable = cond_wait_cancellable

const struct condlab_impl impl_ticket = {
    .name = "ticket",
    OWN_MUTEX(own_mutex_init),
    TICKET_COND(init_on_own),
};

const struct condlab_impl impl_ticket_pthread = {
    .name = "ticket-pthread",
    LIBC_MUTEX(spinning_libc_mutex_init),
    TICKET_COND(init_on_libc),
};

const struct condlab_impl impl_ticket_park = {
    .name = "ticket-park",
    OWN_MUTEX(parking_mutex_init),
    TICKET_COND(init_on_own),
};
