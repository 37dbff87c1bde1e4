/* The channel. */
#include <gocond.h>
#include <stdlib.h>

#include "harness.h"

static const struct timespec past = {0, 0};

/* Seeded operations that never block, against a model: the count sent, and the count received. */
static void a_buffer_is_first_in_first_out(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int capacity = 0; capacity < 6; capacity++) {
        gocond_chan_t *chan = gocond_chan_new(sizeof(int), capacity);
        int sent = 0, received = 0, value;
        for (int step = 0; step < 2000; step++) {
            if (rand_r(&seed) % 2) {
                bool room = sent - received < capacity;
                assert_int_equal(gocond_chan_try_send(chan, &sent), room ? 0 : EAGAIN);
                sent += room;
            } else if (received < sent) {
                assert_int_equal(gocond_chan_recv_until(chan, &value, &past), 0);
                assert_int_equal(value, received++);
            } else {
                assert_int_equal(gocond_chan_recv_until(chan, &value, &past), ETIMEDOUT);
            }
        }
        gocond_chan_close(chan);
        assert_int_equal(gocond_chan_send(chan, &sent), EPIPE);
        while (gocond_chan_recv(chan, &value) == 0)
            assert_int_equal(value, received++);
        assert_int_equal(received, sent);
        gocond_chan_free(chan);
    }
}

struct party {
    struct thread thread;
    gocond_chan_t *chan;
    long value, count;
    int result;
};

static void send_one(void *argument)
{
    struct party *party = argument;
    party->result = gocond_chan_send(party->chan, &party->value);
}

static void receive_one(void *argument)
{
    struct party *party = argument;
    party->result = gocond_chan_recv(party->chan, &party->value);
}

static void start_blocked(struct party *party, void (*run)(void *), gocond_chan_t *chan, long value)
{
    *party = (struct party){.chan = chan, .value = value};
    thread_start(&party->thread, run, party);
    AWAIT(thread_is_settled(&party->thread));
    assert_false(GET(party->thread.finished));
}

static void blocked_senders_follow_the_buffer_in_order(void **state)
{
    (void)state;
    for (long capacity = 0; capacity < 3; capacity++) {
        gocond_chan_t *chan = gocond_chan_new(sizeof(long), capacity);
        struct party senders[2];
        for (long i = 0; i < capacity; i++)
            gocond_chan_send(chan, &i);
        for (int i = 0; i < 2; i++)
            start_blocked(&senders[i], send_one, chan, capacity + i);
        for (long i = 0, value; i < capacity + 2; i++) {
            assert_int_equal(gocond_chan_recv(chan, &value), 0);
            assert_int_equal(value, i);
        }
        gocond_chan_free(chan); /* while the senders are still returning */
        for (int i = 0; i < 2; i++) {
            thread_join(&senders[i].thread);
            assert_int_equal(senders[i].result, 0);
        }
    }
}

static void close_ends_blocked_sends_and_receives(void **state)
{
    (void)state;
    void (*const sides[])(void *) = {send_one, receive_one};
    for (int side = 0; side < 2; side++) {
        gocond_chan_t *chan = gocond_chan_new(sizeof(long), 0);
        struct party parties[3];
        for (int i = 0; i < 3; i++)
            start_blocked(&parties[i], sides[side], chan, 0);
        gocond_chan_close(chan);
        for (int i = 0; i < 3; i++) {
            thread_join(&parties[i].thread);
            assert_int_equal(parties[i].result, EPIPE);
        }
        gocond_chan_free(chan);
    }
}

enum { ITEMS = 3000, PARTIES = 3 };

static void send_many(void *argument)
{
    struct party *party = argument;
    for (long i = 1; i <= ITEMS; i++)
        gocond_chan_send(party->chan, &i);
}

static void sum_with_short_deadlines(void *argument)
{
    struct party *party = argument;
    for (long value, i = 0; party->result != EPIPE; i++) {
        struct timespec soon = time_at(clock_now() + i % 20 * 1000);
        party->result = gocond_chan_recv_until(party->chan, &value, &soon);
        party->value += party->result ? 0 : value;
        party->count += !party->result;
    }
}

static void timeouts_that_race_sends_lose_and_double_nothing(void **state)
{
    (void)state;
    for (int capacity = 0; capacity <= 4; capacity += 4) {
        gocond_chan_t *chan = gocond_chan_new(sizeof(long), capacity);
        struct party senders[PARTIES], receivers[PARTIES];
        for (int i = 0; i < PARTIES; i++) {
            senders[i] = receivers[i] = (struct party){.chan = chan};
            thread_start(&senders[i].thread, send_many, &senders[i]);
            thread_start(&receivers[i].thread, sum_with_short_deadlines, &receivers[i]);
        }
        for (int i = 0; i < PARTIES; i++)
            thread_join(&senders[i].thread);
        gocond_chan_close(chan);
        long sum = 0, count = 0;
        for (int i = 0; i < PARTIES; i++) {
            thread_join(&receivers[i].thread);
            sum += receivers[i].value;
            count += receivers[i].count;
        }
        assert_int_equal(count, PARTIES * ITEMS);
        assert_int_equal(sum, PARTIES * ITEMS * (ITEMS + 1) / 2);
        gocond_chan_free(chan);
    }
}

static void close_twice(void)
{
    gocond_chan_t *chan = gocond_chan_new(0, 0);
    gocond_chan_close(chan);
    gocond_chan_close(chan);
}

static void bad_use_is_refused(void **state)
{
    (void)state;
    assert_aborts(close_twice, "close of a closed channel");
    assert_null(gocond_chan_new(16, SIZE_MAX / 8));
    gocond_chan_t *chan = gocond_chan_new(0, 0);
    assert_int_equal(gocond_chan_recv_until(chan, NULL, &(struct timespec){0, -1}), EINVAL);
    gocond_chan_free(chan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_use_is_refused),
        cmocka_unit_test(a_buffer_is_first_in_first_out),
        cmocka_unit_test(blocked_senders_follow_the_buffer_in_order),
        cmocka_unit_test(close_ends_blocked_sends_and_receives),
        cmocka_unit_test(timeouts_that_race_sends_lose_and_double_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
