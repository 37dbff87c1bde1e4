#include "lab.h"

#include <signal.h>
#include <sys/mman.h>

struct lab lab;

static atomic_bool stalling;
static atomic_int handled;

static void on_signal(int number)
{
    (void)number;
    int saved = errno;
    BUMP(handled);
    AWAIT(!GET(stalling));
    errno = saved;
}

void lab_open(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    lab = (struct lab){.impl = lab.impl, .mutex = page_map(), .cond = page_map()};
    lab.impl->mutex_init(lab.mutex);
    lab.impl->cond_init(lab.cond, lab.mutex);
}

void lab_destroy_cond(void)
{
    lab.impl->cond_destroy(lab.cond);
    page_revoke(lab.cond);
    lab.cond = NULL;
}

static bool send_home(struct guest *guest)
{
    if (lab.cond && GET(guest->returns) <= guest->extra_waits)
        notify(lab.impl->broadcast);
    return GET(guest->thread.finished);
}

void lab_close(void)
{
    unstall();
    for (struct guest *guest = lab.guests; guest < lab.guests + lab.guest_count; guest++) {
        AWAIT(send_home(guest));
        thread_join(&guest->thread);
    }
    if (lab.cond)
        lab_destroy_cond();
    lab.impl->mutex_destroy(lab.mutex);
    page_revoke(lab.mutex);
}

void lab_needs(bool applies, const char *what)
{
    if (!applies) {
        print_message("skipped: needs %s\n", what);
        skip();
    }
}

static void guest_main(void *argument)
{
    struct guest *guest = argument;
    const struct condlab_impl *impl = lab.impl;
    impl->lock(lab.mutex);
    for (int i = 0; i <= guest->extra_waits; i++) {
        int result = 0;
        BUMP(guest->began);
        if (guest->token)
            result = impl->wait_cancellable(lab.cond, lab.mutex, guest->token, guest->deadline);
        else if (guest->deadline)
            result = impl->wait_until(lab.cond, lab.mutex, guest->deadline);
        else
            impl->wait(lab.cond, lab.mutex);
        guest->returned_at = clock_now();
        if (guest->on_return)
            guest->on_return(guest);
        SET(guest->result, result);
        /* Release: whoever sees the count may read the result. */
        atomic_fetch_add_explicit(&guest->returns, 1, memory_order_release);
    }
    impl->unlock(lab.mutex);
}

struct guest *invite(struct guest plan)
{
    struct guest *guest = &lab.guests[lab.guest_count++];
    *guest = plan;
    thread_start(&guest->thread, guest_main, guest);
    return guest;
}

struct guest *admit(struct guest plan)
{
    struct guest *guest = invite(plan);
    AWAIT(GET(guest->began));
    lab.impl->lock(lab.mutex);
    lab.impl->unlock(lab.mutex);
    return guest;
}

void notify(void (*how)(void *cond))
{
    lab.impl->lock(lab.mutex);
    how(lab.cond);
    lab.impl->unlock(lab.mutex);
}

void settle(struct guest *guest)
{
    AWAIT(thread_is_settled(&guest->thread));
}

void interrupt(struct guest *guest)
{
    settle(guest);
    int before = GET(handled);
    pthread_kill(guest->thread.handle, SIGUSR1);
    AWAIT(GET(handled) > before || GET(guest->thread.finished));
}

void stall(struct guest *guest)
{
    SET(stalling, true);
    interrupt(guest);
}

void unstall(void)
{
    SET(stalling, false);
}

static int total_returns(void)
{
    int total = 0;
    for (int i = 0; i < lab.guest_count; i++)
        total += lab.guests[i].returns;
    return total;
}

void assert_returns(int expected)
{
    AWAIT(total_returns() >= expected);
    if (lab_promises(CONDLAB_MAY_WAKE_SPURIOUSLY))
        return;
    for (int i = 0; i < lab.guest_count; i++)
        settle(&lab.guests[i]);
    assert_int_equal(total_returns(), expected);
}
