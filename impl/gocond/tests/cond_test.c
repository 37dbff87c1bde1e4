/* What libgocond's Cond promises beyond the conformance suite. A Locker of the test's own stalls a
 * waiter just after it unlocks, which makes each narrow window certain. */
#include <gocond.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../cond.h"
#include "harness.h"

static gocond_mutex_t mutex;
static gocond_t cond;

struct guest {
    struct thread thread;
    bool timed;
    atomic_bool stall, unlocked, returned;
    int errno_after;
};

static _Thread_local struct guest *self;

static void gate_lock(void *object)
{
    gocond_mutex_lock(object);
}

static void gate_unlock(void *object)
{
    gocond_mutex_unlock(object);
    int saved = errno;
    SET(self->unlocked, true);
    AWAIT(!GET(self->stall));
    errno = saved;
}

static const gocond_locker_ops_t gate = {gate_lock, gate_unlock, NULL};

static void guest_main(void *argument)
{
    self = argument;
    struct timespec far = time_at(clock_now() + 600000 * MS);
    gocond_mutex_lock(&mutex);
    errno = EDOM;
    if (self->timed)
        gocond_wait_until(&cond, &far);
    else
        gocond_wait(&cond);
    self->errno_after = errno;
    SET(self->returned, true);
    gocond_mutex_unlock(&mutex);
}

/* Returns once the guest has its place, and has stalled before it looks at the list again. */
static void arrive(struct guest *guest, bool timed)
{
    *guest = (struct guest){.timed = timed, .stall = true};
    thread_start(&guest->thread, guest_main, guest);
    AWAIT(GET(guest->unlocked));
}

static void resume(struct guest *guest)
{
    SET(guest->stall, false);
    AWAIT(thread_is_settled(&guest->thread));
}

static int set_up(void **state)
{
    (void)state;
    gocond_init(&cond, (gocond_locker_t){&gate, &mutex});
    return 0;
}

static void a_ticket_that_is_already_notified_returns_early(void **state)
{
    (void)state;
    struct guest early, late;
    arrive(&early, false);
    gocond_signal(&cond);
    arrive(&late, false);
    resume(&late);
    resume(&early);
    thread_join(&early.thread);
    assert_false(GET(late.returned));
    gocond_signal(&cond);
    thread_join(&late.thread);
    gocond_destroy(&cond);
}

/* Every mix of timed and untimed waiters, reaching the list in a shuffled order, with the tickets
 * wrapping somewhere among them. */
static void signals_follow_tickets_whatever_the_order_of_sleeping(void **state)
{
    enum { GUESTS = 5 };
    unsigned seed = 1;
    for (unsigned mix = 0; mix < 1u << GUESTS; mix++) {
        set_up(state);
        list_start_near_wrap(&((struct cond *)&cond)->list, mix % GUESTS);
        struct guest guests[GUESTS];
        for (int i = 0; i < GUESTS; i++)
            arrive(&guests[i], mix >> i & 1);
        int first = rand_r(&seed) % GUESTS, stride = 1 + rand_r(&seed) % (GUESTS - 1);
        for (int i = 0; i < GUESTS; i++)
            resume(&guests[(first + i * stride) % GUESTS]);

        for (int i = 0; i < GUESTS; i++) {
            for (int later = i; later < GUESTS; later++) {
                AWAIT(thread_is_settled(&guests[later].thread));
                assert_false(GET(guests[later].returned));
            }
            gocond_signal(&cond);
            thread_join(&guests[i].thread);
            assert_int_equal(guests[i].errno_after, EDOM);
        }
        gocond_destroy(&cond);
    }
}

static void a_waiter_may_miss_three_billion_notifications(void **state)
{
    (void)state;
    struct guest stalled;
    arrive(&stalled, false);
    gocond_signal(&cond);
    /* As if that many other waits had come and gone. `departed` has gone round to where it was. */
    struct notify_list *list = &((struct cond *)&cond)->list;
    uint64_t missed = (UINT64_C(3) << 30) * TICKET;
    list->wait += missed;
    list->state += missed;
    resume(&stalled);
    assert_true(GET(stalled.returned));
    thread_join(&stalled.thread);
    gocond_destroy(&cond);
}

static void destroy(void *unused)
{
    (void)unused;
    gocond_destroy(&cond);
}

static void destroy_waits_for_a_notified_waiter_that_needs_no_locker_to_leave(void **state)
{
    (void)state;
    struct guest stalled;
    struct thread destroyer;
    arrive(&stalled, false);
    gocond_mutex_lock(&mutex);
    gocond_broadcast(&cond);
    thread_start(&destroyer, destroy, NULL);
    AWAIT(thread_is_settled(&destroyer));
    assert_false(GET(destroyer.finished));
    SET(stalled.stall, false);
    thread_join(&destroyer);
    gocond_mutex_unlock(&mutex);
    thread_join(&stalled.thread);
}

/* The waiter's steps are taken by hand, to stop between its timeout and its leaving the list. */
static void destroy_waits_for_a_waiter_that_has_timed_out(void **state)
{
    (void)state;
    struct notify_list *list = &((struct cond *)&cond)->list;
    struct waiter late = {0};
    struct thread destroyer;
    gocond_list_join(list, &late);
    assert_true(gocond_waiter_decide(&late, TIMED_OUT));
    thread_start(&destroyer, destroy, NULL);
    AWAIT(thread_is_settled(&destroyer));
    assert_false(GET(destroyer.finished));
    gocond_list_withdraw(list, &late);
    thread_join(&destroyer);
}

static void a_bad_deadline_is_refused_and_a_timeout_keeps_errno(void **state)
{
    (void)state;
    gocond_init(&cond, gocond_mutex_locker(&mutex));
    gocond_mutex_lock(&mutex);
    assert_int_equal(gocond_wait_until(&cond, &(struct timespec){1, -1}), EINVAL);
    assert_int_equal(gocond_wait_until(&cond, &(struct timespec){1, 1000000000}), EINVAL);
    assert_int_equal(gocond_wait_until(&cond, &(struct timespec){INT64_MIN, 0}), ETIMEDOUT);
    struct timespec soon = time_at(clock_now() + 2 * MS);
    errno = EDOM;
    int result = gocond_wait_until(&cond, &soon);
    assert_int_equal(errno, EDOM);
    assert_int_equal(result, ETIMEDOUT);
    assert_false(gocond_mutex_trylock(&mutex));
    gocond_mutex_unlock(&mutex);
    gocond_destroy(&cond);
}

static void timeouts_leave_nothing_behind(void **state)
{
    (void)state;
    gocond_init(&cond, gocond_mutex_locker(&mutex));
    gocond_t before = cond;
    gocond_mutex_lock(&mutex);
    for (int i = 0; i < 100000; i++)
        assert_int_equal(gocond_wait_until(&cond, &(struct timespec){0, 0}), ETIMEDOUT);
    gocond_mutex_unlock(&mutex);
    assert_memory_equal(&before, &cond, sizeof cond);
}

/* Strict seccomp kills the thread at any system call but read, write and exit. */
static void notify_read_only_and_sealed(void)
{
    gocond_t *idle = page_map();
    gocond_init(idle, gocond_mutex_locker((gocond_mutex_t *)(idle + 1)));
    gocond_signal(idle); /* resolves the symbols */
    gocond_broadcast(idle);
    mprotect(idle, 4096, PROT_READ);
    prctl(PR_SET_SECCOMP, 1); /* refused inside some containers, which leaves the write check */
    gocond_signal(idle);
    gocond_broadcast(idle);
    syscall(SYS_exit, 0);
}

static void with_no_waiter_a_notify_writes_nothing_and_calls_nothing(void **state)
{
    (void)state;
#ifdef SANITIZED
    print_message("skipped: a sanitizer makes system calls and threads of its own\n");
    skip();
#endif
    char text[256];
    assert_int_equal(run_in_child(notify_read_only_and_sealed, text, sizeof text), 0);
    assert_true(sizeof(gocond_t) <= 64 && sizeof(gocond_mutex_t) <= 8);
    assert_true(sizeof(struct notify_list) <= 40);
}

static const void *profiled_cond;
static int64_t profiled_ns;
static int profiled_waits;

static void record_block(const void *blocked_on, int64_t ns)
{
    profiled_cond = blocked_on;
    profiled_ns = ns;
    profiled_waits++;
    errno = EIO;
}

static void the_block_hook_gets_the_cond_and_the_time(void **state)
{
    (void)state;
    struct guest guest;
    gocond_set_block_hook(record_block);
    int64_t before = clock_now();
    arrive(&guest, false);
    int64_t blocked = clock_now();
    resume(&guest);
    int64_t still_blocked = clock_now();
    gocond_signal(&cond);
    thread_join(&guest.thread);
    assert_ptr_equal(profiled_cond, &cond);
    assert_true(profiled_ns >= still_blocked - blocked && profiled_ns <= clock_now() - before);
    assert_int_equal(guest.errno_after, EDOM);

    gocond_set_block_hook(NULL);
    arrive(&guest, true);
    gocond_signal(&cond);
    resume(&guest);
    thread_join(&guest.thread);
    assert_int_equal(profiled_waits, 1);
}

static void signal_a_copy(void)
{
    gocond_t copy = cond;
    gocond_signal(&copy);
}

static void wait_on_a_copy(void)
{
    gocond_t copy = cond;
    gocond_wait(&copy);
}

static void use_after_destroy(void)
{
    gocond_destroy(&cond);
    gocond_broadcast(&cond);
}

static void destroy_with_a_ticket_out(void)
{
    struct guest guest;
    arrive(&guest, false);
    gocond_destroy(&cond);
}

static void destroy_with_a_timed_waiter(void)
{
    struct guest guest;
    arrive(&guest, true);
    gocond_destroy(&cond);
}

static void wait_without_the_mutex(void)
{
    gocond_init(&cond, gocond_mutex_locker(&mutex));
    gocond_wait(&cond);
}

static void misuse_aborts_and_is_named(void **state)
{
    (void)state;
    assert_aborts(signal_a_copy, "copied");
    assert_aborts(wait_on_a_copy, "copied");
    assert_aborts(use_after_destroy, "destroyed");
    assert_aborts(destroy_with_a_ticket_out, "has waiters");
    assert_aborts(destroy_with_a_timed_waiter, "has waiters");
    assert_aborts(wait_without_the_mutex, "unlock of an unlocked mutex");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, set_up)
    const struct CMUnitTest tests[] = {
        TEST(misuse_aborts_and_is_named),
        TEST(with_no_waiter_a_notify_writes_nothing_and_calls_nothing),
        TEST(a_ticket_that_is_already_notified_returns_early),
        TEST(signals_follow_tickets_whatever_the_order_of_sleeping),
        TEST(a_waiter_may_miss_three_billion_notifications),
        TEST(destroy_waits_for_a_notified_waiter_that_needs_no_locker_to_leave),
        TEST(destroy_waits_for_a_waiter_that_has_timed_out),
        TEST(a_bad_deadline_is_refused_and_a_timeout_keeps_errno),
        TEST(timeouts_leave_nothing_behind),
        TEST(the_block_hook_gets_the_cond_and_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
