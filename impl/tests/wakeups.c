/* Conformance: who wakes, and what may happen to the condvar afterwards. */
#include <sched.h>

#include "lab.h"
#include "scenarios.h"

static const struct guest plain = {0};

SCENARIO(a_notify_with_no_waiter_is_not_saved)
{
    lab_needs(!lab_promises(CONDLAB_MAY_WAKE_SPURIOUSLY), "no spurious wakeups");
    notify(lab.impl->signal);
    notify(lab.impl->broadcast);
    admit(plain);
    assert_returns(0);
}

SCENARIO(a_signal_straight_after_the_unlock_is_seen)
{
    enum { ROUNDS = 500 };
    struct guest *guest = admit((struct guest){.extra_waits = ROUNDS - 1});
    for (int seen = 0; seen < ROUNDS;) {
        lab.impl->lock(lab.mutex);
        seen = guest->began;
        lab.impl->signal(lab.cond);
        lab.impl->unlock(lab.mutex);
        AWAIT(guest->returns >= seen);
    }
    assert_returns(ROUNDS);
}

static void notify_a_stalled_waiter_then_add_one(void (*how)(void *))
{
    struct guest *first = admit(plain);
    stall(first);
    notify(how);
    /* It sleeps in its wait; or for the mutex, if a fair one was handed to the stalled guest. */
    struct guest *second = invite(plain);
    settle(second);
    unstall();
    AWAIT(first->returns == 1 && GET(second->began));
    assert_returns(1);
}

SCENARIO(a_later_waiter_steals_no_broadcast)
{
    notify_a_stalled_waiter_then_add_one(lab.impl->broadcast);
}

SCENARIO(a_later_waiter_hides_no_signal)
{
    notify_a_stalled_waiter_then_add_one(lab.impl->signal);
}

/* More waiters than any batch that a broadcast might wake them in. Each waits again at once, and
 * must neither take another's wakeup nor be woken by the same broadcast. */
SCENARIO(a_broadcast_wakes_each_waiter_once)
{
    for (int i = 0; i < MAX_GUESTS; i++)
        admit((struct guest){.extra_waits = 1});
    notify(lab.impl->broadcast);
    for (int i = 0; i < MAX_GUESTS; i++)
        AWAIT(lab.guests[i].returns >= 1);
    assert_returns(MAX_GUESTS);
}

SCENARIO(two_signals_wake_two_sleepers)
{
    for (int i = 0; i < 3; i++)
        settle(admit(plain));
    lab.impl->lock(lab.mutex);
    lab.impl->signal(lab.cond);
    lab.impl->signal(lab.cond);
    lab.impl->unlock(lab.mutex);
    assert_returns(2);
}

SCENARIO(signals_wake_in_order_across_wraparound)
{
    lab_needs(lab_promises(CONDLAB_WAKES_IN_ORDER), "a wake order");
    if (lab.impl->cond_init_near_wrap) {
        lab_destroy_cond();
        lab.cond = page_map();
        lab.impl->cond_init_near_wrap(lab.cond, lab.mutex, 3);
    }
    for (int i = 0; i < 8; i++)
        admit(plain);
    for (int i = 0; i < 5; i++) {
        notify(lab.impl->signal);
        AWAIT(lab.guests[i].returns == 1);
        assert_returns(i + 1);
    }
    notify(lab.impl->broadcast);
    assert_returns(8);
}

static int message, message_seen;

static void read_message(struct guest *guest)
{
    (void)guest;
    message_seen = message;
}

/* The notifier never takes the mutex after it writes, so under TSan this needs the wakeup's own
 * release and acquire. */
SCENARIO(a_wakeup_publishes_the_notifiers_writes)
{
    lab_needs(!lab_promises(CONDLAB_MAY_WAKE_SPURIOUSLY | CONDLAB_NOTIFY_NEEDS_LOCK),
              "no spurious wakeups, and a notify without the lock");
    for (int round = 1; round <= MAX_GUESTS; round++) {
        struct guest *guest = admit((struct guest){.on_return = read_message});
        if (round % 2)
            settle(guest);
        message = round;
        (round % 4 < 2 ? lab.impl->signal : lab.impl->broadcast)(lab.cond);
        AWAIT(guest->returns == 1);
        assert_int_equal(message_seen, round);
    }
}

SCENARIO(a_posix_signal_wakes_nobody)
{
    struct guest *guest = admit(plain);
    interrupt(guest);
    assert_returns(0);
    notify(lab.impl->signal);
    assert_returns(1);
}

SCENARIO(destroy_may_follow_a_broadcast)
{
    lab_needs(lab_promises(CONDLAB_DESTROY_AFTER_BROADCAST), "destroy after a broadcast");
    for (int round = 0; round < 40; round++) {
        for (int i = 0; i < 3; i++)
            admit(plain);
        if (round % 2)
            settle(&lab.guests[2]);
        notify(lab.impl->broadcast);
        lab_destroy_cond();
        assert_returns(3);
        lab_close();
        lab_open();
    }
}

static void destroy_cond(struct guest *guest)
{
    (void)guest;
    lab_destroy_cond();
}

SCENARIO(a_woken_waiter_may_destroy)
{
    lab_needs(lab_promises(CONDLAB_WAITER_MAY_DESTROY), "destroy by a woken waiter");
    for (int round = 0; round < 100; round++) {
        void *cond = lab.cond;
        struct guest *guest = admit((struct guest){.on_return = destroy_cond});
        if (round % 2)
            settle(guest);
        lab.impl->broadcast(cond);
        assert_returns(1);
        lab_close();
        lab_open();
    }
}

static atomic_int turns;
static atomic_bool refused;

/* Two of these share a CPU. Whenever the higher can run, the lower cannot, even if it holds a lock
 * that the higher spins or yields for. */
static void take_turns_in_real_time(void *argument)
{
    int priority = *(int *)argument;
    cpu_set_t allowed, one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int cpu = 0;
    while (!CPU_ISSET(cpu, &allowed))
        cpu++;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO,
                              &(struct sched_param){.sched_priority = priority}) != 0)
        SET(refused, true);

    lab.impl->lock(lab.mutex);
    for (int i = 0; i < 100; i++) {
        while (GET(turns) % 2 != priority % 2)
            lab.impl->wait(lab.cond, lab.mutex);
        BUMP(turns);
        lab.impl->signal(lab.cond);
    }
    lab.impl->unlock(lab.mutex);
}

SCENARIO(a_low_priority_holder_gets_to_run)
{
    struct thread threads[2];
    int priorities[2] = {1, 2};
    SET(turns, 0);
    for (int i = 0; i < 2; i++)
        thread_start(&threads[i], take_turns_in_real_time, &priorities[i]);
    for (int i = 0; i < 2; i++)
        thread_join(&threads[i]);
    lab_needs(!GET(refused), "the privilege to use SCHED_FIFO");
    assert_int_equal(GET(turns), 200);
}
