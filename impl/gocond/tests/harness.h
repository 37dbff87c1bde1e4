/* What tests of blocking code share. Nothing here passes because time went by: a test waits for a
 * state, and the time limit only turns a hang into a failure. */
#ifndef GOCOND_TESTS_HARNESS_H
#define GOCOND_TESTS_HARNESS_H

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include <cmocka.h>

#define MS INT64_C(1000000)

/* Relaxed, so that a test's bookkeeping adds no ordering that would hide a race from TSan. */
#define GET(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define SET(variable, value) atomic_store_explicit(&(variable), (value), memory_order_relaxed)
#define BUMP(variable) atomic_fetch_add_explicit(&(variable), 1, memory_order_relaxed)

/* Polls until `condition` holds. A hang ends the program, as its threads cannot be cleaned up. */
#define AWAIT(condition)                                                                           \
    for (int64_t since_ = clock_now(); !(condition);)                                              \
    poll_pause(since_, #condition, __FILE__, __LINE__)

struct thread {
    pthread_t handle;
    void (*run)(void *argument);
    void *argument;
    atomic_int id;
    atomic_bool finished;
};

void thread_start(struct thread *thread, void (*run)(void *), void *argument);
void thread_join(struct thread *thread);

/* Whether it has finished, or sleeps in a futex call. */
bool thread_is_settled(struct thread *thread);

int64_t clock_now(void);
struct timespec time_at(int64_t ns);
void poll_pause(int64_t since, const char *condition, const char *file, int line);

/* Runs `action` in a child process. Returns its wait status, with its standard error in `text`. */
int run_in_child(void (*action)(void), char *text, size_t size);

/* Asserts that `action` aborts with one line that has `words`. */
void assert_aborts(void (*action)(void), const char *words);

/* A page of zeros; once it is revoked, any touch of it is a crash. */
void *page_map(void);
void page_revoke(void *page);

#endif
