#include "console.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spec.h"
#include "stats.h"
#include "support/progress.h"

enum { COLUMN_TIME, COLUMN_CPU, COLUMN_SWITCHES, COLUMN_HEADLINES };
enum { MAX_COLUMNS = COLUMN_HEADLINES + MAX_HEADLINES, TEXT_SIZE = 32, NARROWEST = 7 };

/* The repetitions so far of one row of the present cell. */
static struct line {
    bool failed;
    size_t counts[MAX_COLUMNS];
    double values[MAX_COLUMNS][MAX_REPETITIONS];
} lines[MAX_SUBJECTS];

/* NULL past the last column. */
static const char *column_name(const struct workload *workload, size_t column)
{
    static const char *const common[] = {"time_ns", "cpu_ns", "switches"};
    if (column < COLUMN_HEADLINES)
        return common[column];
    return column < MAX_COLUMNS ? workload->headlines[column - COLUMN_HEADLINES] : NULL;
}

static int length_without_unit(const char *name)
{
    const char *unit = strstr(name, "_ns");
    return (int)(unit ? (size_t)(unit - name) : strlen(name));
}

static int column_width(const char *name)
{
    return length_without_unit(name) > NARROWEST ? length_without_unit(name) : NARROWEST;
}

static void format_figure(const char *name, double value, char text[TEXT_SIZE])
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    if (!strstr(name, "_ns")) {
        snprintf(text, TEXT_SIZE, "%.*f", value < 100 && value != (int)value ? 3 : 0, value);
        return;
    }
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    snprintf(text, TEXT_SIZE, "%.3g %s", value, units[unit]);
}

static void print_figures(const struct workload *workload, struct line *line)
{
    const char *name;
    for (size_t column = 0; (name = column_name(workload, column)); column++) {
        char text[TEXT_SIZE] = "-";
        double *values = line->values[column];
        size_t count = line->counts[column];
        double middle = count ? median(values, count) : 0;
        if (count)
            format_figure(name, middle, text);
        printf(" %*s", column_width(name), text);
        if (column == COLUMN_TIME && count)
            printf(" %4.0f%%", 100 * (values[count - 1] - values[0]) / middle);
    }
}

static void print_heading(const struct workload *workload, int width)
{
    const char *name;
    printf("%*s", width, "");
    for (size_t column = 0; (name = column_name(workload, column)); column++)
        printf(" %*.*s%s", column_width(name), length_without_unit(name), name,
               column == COLUMN_TIME ? " range" : "");
    putchar('\n');
}

/* A terminal gets the cell's name once. A log gets it on every line, for the sake of grep. */
static const char *caption(const struct row *row)
{
    return isatty(STDOUT_FILENO) ? row->subject->label : row->name;
}

static void print_cell(const struct row *rows, size_t count)
{
    const struct job *job = &rows[0].job;
    int width = 0;
    for (size_t i = 0; i < count; i++)
        if ((int)strlen(caption(&rows[i])) > width)
            width = (int)strlen(caption(&rows[i]));

    progress_clear();
    putchar('\n');
    if (isatty(STDOUT_FILENO)) {
        char *name = cell_name(job->cell, NULL, job->env->name);
        puts(name);
        free(name);
    }
    print_heading(job->cell->workload, width);
    for (size_t i = 0; i < count; i++) {
        printf("%-*s", width, caption(&rows[i]));
        if (lines[i].failed)
            printf("  FAILED");
        else
            print_figures(job->cell->workload, &lines[i]);
        putchar('\n');
        lines[i].failed = false;
        memset(lines[i].counts, 0, sizeof lines[i].counts);
    }
    fflush(stdout);
}

static void note(struct line *line, const struct workload *workload, const struct outcome *outcome)
{
    line->failed = *outcome->error;
    if (line->failed)
        return;
    line->values[COLUMN_TIME][line->counts[COLUMN_TIME]++] =
        (double)outcome->wall_ns / (double)outcome->operations;
    const char *name;
    for (size_t column = COLUMN_CPU; (name = column_name(workload, column)); column++)
        for (size_t i = 0; i < outcome->counter_count; i++)
            if (strcmp(outcome->counters[i].name, name) == 0)
                line->values[column][line->counts[column]++] = outcome->counters[i].value;
}

void console_add(const struct plan *plan, const struct run *run, const struct outcome *outcome)
{
    const struct row *rows = &plan->rows[run->first_row];
    if (outcome)
        note(&lines[run->row - rows], run->row->job.cell->workload, outcome);
    if (run->ends_cell)
        print_cell(rows, run->row_count);
}

void console_begin(const struct plan *plan, const struct machine *machine)
{
    printf("%s; usable cores: %s; CPU quota: %s; virtual: %s\n%s, %s, %s\n", machine->cpu,
           machine->cores, machine->cpu_quota, machine->is_virtual, machine->kernel, machine->libc,
           machine->compiler);
    if (*plan->subjects.missing)
        printf("Left out as not built: %s\n", plan->subjects.missing);
    printf("Medians; repetitions: %d. Time, CPU time and context switches are per operation.\n",
           plan->repetitions);
}
