/* The conformance scenarios. Each runs on the implementation in `lab`, which is open. */
#ifndef CONDLAB_TESTS_SCENARIOS_H
#define CONDLAB_TESTS_SCENARIOS_H

#define SCENARIOS(X)                                                                               \
    /* wakeups.c */                                                                                \
    X(a_notify_with_no_waiter_is_not_saved)                                                        \
    X(a_signal_straight_after_the_unlock_is_seen)                                                  \
    X(a_later_waiter_steals_no_broadcast)                                                          \
    X(a_later_waiter_hides_no_signal)                                                              \
    X(a_broadcast_wakes_each_waiter_once)                                                          \
    X(two_signals_wake_two_sleepers)                                                               \
    X(signals_wake_in_order_across_wraparound)                                                     \
    X(a_wakeup_publishes_the_notifiers_writes)                                                     \
    X(a_posix_signal_wakes_nobody)                                                                 \
    X(destroy_may_follow_a_broadcast)                                                              \
    X(a_woken_waiter_may_destroy)                                                                  \
    X(a_low_priority_holder_gets_to_run)                                                           \
    /* giving_up.c */                                                                              \
    X(a_timeout_swallows_no_signal)                                                                \
    X(a_timeout_leaves_no_hole)                                                                    \
    X(a_timeout_returns_with_the_mutex)                                                            \
    X(no_notifier_touches_a_dead_frame)                                                            \
    X(extreme_deadlines_are_honoured)                                                              \
    X(a_posix_signal_keeps_the_deadline)                                                           \
    X(a_cancel_ends_its_own_waits_only)                                                            \
    X(a_cancel_swallows_no_signal)

#define DECLARE(name) void name(void **state);
SCENARIOS(DECLARE)

/* Starts a scenario's definition. */
#define SCENARIO(name) void name(__attribute__((unused)) void **state)

#endif
