/* Made-up outcomes go through Google Benchmark, and must come out as they went in. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "shim/shim.h"

static const struct outcome first = {"", 1000, 250000, 500000, 1, {{"p50_ns", 42}}};
static const struct outcome second = {"", 4, 8000, 1000, 1, {{"late_counter", 0.5}}};
static const struct outcome failure = {.error = "a \"wrong\" result"};

static const struct step {
    const char *name;
    size_t row;
    int repetition;
    const struct outcome *outcome;
} steps[] = {
    {"good/a \"b\"", 0, 0, &first},  {"bad", 1, 0, &first}, {"bad", 1, 1, &failure},
    {"good/a \"b\"", 0, 1, &second}, {"bad", 1, 2, NULL},
};
enum { STEP_COUNT = sizeof steps / sizeof *steps };

static const struct step *called[2 * STEP_COUNT];
static size_t calls;

static const struct outcome *measure(const void *argument)
{
    const struct step *step = called[calls++] = argument;
    return step->outcome;
}

static int run_steps(void **state)
{
    (void)state;
    shim_add_context("condlab_impl:a \"b\"", "user 1.0");
    for (const struct step *step = steps; step < steps + STEP_COUNT; step++)
        shim_register((struct shim_run){step->name, step->row, step->repetition, 3, measure, step});
    shim_run_all();
    return 0;
}

/* What follows the next `text`, which must be there. */
static const char *after(const char *from, const char *text)
{
    const char *found = strstr(from, text);
    assert_non_null(found);
    return found ? found + strlen(text) : "";
}

static void assert_figure(const char *from, const char *key, double wanted)
{
    assert_float_equal(strtod(after(after(from, key), ":"), NULL), wanted, 1e-4);
}

static void each_runs_once_and_in_order(void **state)
{
    (void)state;
    assert_int_equal(calls, STEP_COUNT);
    for (size_t i = 0; i < STEP_COUNT; i++)
        assert_ptr_equal(called[i], &steps[i]);
}

static void times_are_per_operation(void **state)
{
    (void)state;
    const char *name = "\"name\": \"good/a \\\"b\\\"\",";
    const char *entry = after(shim_render(FORMAT_JSON, UNIT_NS), name);
    assert_figure(entry, "\"repetitions\"", 3);
    assert_figure(entry, "\"repetition_index\"", 0);
    assert_figure(entry, "\"iterations\"", 1000);
    assert_figure(entry, "\"real_time\"", 250);
    assert_figure(entry, "\"cpu_time\"", 500);
    assert_figure(entry, "\"p50_ns\"", 42);
    entry = after(entry, name);
    assert_figure(entry, "\"repetition_index\"", 1);
    assert_figure(entry, "\"real_time\"", 2000);
    assert_figure(shim_render(FORMAT_JSON, UNIT_US), "\"real_time\"", 0.25);
}

static void a_failure_is_all_that_is_left_of_its_row(void **state)
{
    (void)state;
    const char *entry = after(shim_render(FORMAT_JSON, UNIT_NS), "\"name\": \"bad\"");
    assert_figure(entry, "\"repetition_index\"", 1);
    after(entry, "\"error_occurred\": true");
    after(entry, "\"error_message\": \"a \\\"wrong\\\" result\"");
    assert_null(strstr(entry, "\"name\": \"bad\""));
}

static void csv_has_a_column_for_every_counter(void **state)
{
    (void)state;
    const char *rows = after(shim_render(FORMAT_CSV, UNIT_NS), ",\"late_counter\",\"p50_ns\"\n");
    after(rows, "\"good/a \"\"b\"\"\",1000,250,500,ns,");
}

static void context_is_kept_and_not_overwritten(void **state)
{
    (void)state;
    assert_false(shim_add_context("condlab_impl:a \"b\"", "other"));
    after(shim_render(FORMAT_JSON, UNIT_NS), "\"condlab_impl:a \\\"b\\\"\": \"user 1.0\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_runs_once_and_in_order),
        cmocka_unit_test(times_are_per_operation),
        cmocka_unit_test(a_failure_is_all_that_is_left_of_its_row),
        cmocka_unit_test(csv_has_a_column_for_every_counter),
        cmocka_unit_test(context_is_kept_and_not_overwritten),
    };
    return cmocka_run_group_tests(tests, run_steps, NULL);
}
