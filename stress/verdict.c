#include "verdict.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "story.h"
#include "support/cli.h"
#include "support/clock.h"
#include "support/progress.h"
#include "text.h"

static const char *const advice_by_origin[] = {
    [IMPL_OURS] = "Please report it to condlab, with the script.",
    [IMPL_LIBC] = "This is in the machine's libc, or in what LD_PRELOAD puts before it, and any "
                  "program that uses pthread_cond_* can meet it. glibc from 2.25 to 2.40 can lose "
                  "a signal (bug 25847). Upgrade libc, use broadcast in place of signal, or use "
                  "libgocond; `condlab exec` does that with no rebuild.",
    [IMPL_PEER] = "This is in another project's library. Try its latest release, and send its "
                  "authors the script.",
    [IMPL_USER] = NULL,
};

static const char undecided_advice[] =
    "Some scripts neither ended nor came to rest in 30 seconds. The machine may be overloaded, or "
    "a thread blocks in a system call that condlab-stress does not know.";
static const char intercepted_advice[] =
    "ThreadSanitizer intercepts libc's mutex and condvar, and does not check their code.";
static const char unrepeated_advice[] =
    "A script failed, but not when it ran again in a process of its own. The implementation may "
    "leak or keep state from one condvar to the next, or have a rare race. `random` may tell "
    "more.";
static const char cut_short_advice[] = "Give it more --time, to try every stall position.";

/* Absolute, so that the script replays from any folder. */
static char *lasting_spec(const struct impl_entry *entry)
{
    char *path = entry->origin == IMPL_USER ? realpath(entry->spec, NULL) : NULL;
    return path ? path : format("%s", entry->spec);
}

static char *save_script(const struct verdict *verdict, const struct search *search,
                         const struct options *options)
{
    char *spec = lasting_spec(search->entry);
    char *name = format("%s-%s%s%s-%" PRIu64 ".script", search->entry->label,
                        mode_names[options->mode], strcmp(SANITIZER, "none") != 0 ? "-" : "",
                        strcmp(SANITIZER, "none") != 0 ? SANITIZER : "", search->seed);
    char *path = format("%s/%s", options->out, name);
    struct text text;
    fprintf(text_open(&text), "# %s\n", verdict->finding);
    script_print(text.out, &search->script, is_printable_utf8(spec) ? spec : "");
    text_save(&text, path);
    free(path);
    free(spec);
    return name;
}

static char *replay_command(const struct verdict *verdict, const struct options *options)
{
    char *path = verdict->script ? format("%s/%s", options->out, verdict->script)
                                 : format("%s", options->file);
    struct text text;
    put_shell_word(text_open(&text), program_invocation_name);
    fputs(*path == '-' ? " replay ./" : " replay ", text.out);
    put_shell_word(text.out, path);
    fputs(" --impl ", text.out);
    put_shell_word(text.out, verdict->entry->spec);
    free(path);
    return text_close(&text);
}

static void describe_finding(struct verdict *verdict, struct search *search,
                             const struct options *options)
{
    if (options->mode != MODE_REPLAY)
        search_shrink(search);
    struct text text;
    story_print_headline(text_open(&text), &search->script, &search->outcome);
    verdict->finding = text_close(&text);
    story_print(text_open(&text), &search->script, &search->outcome);
    verdict->story = text_close(&text);
    if (options->out)
        verdict->script = save_script(verdict, search, options);
    verdict->replay = replay_command(verdict, options);

    enum impl_origin origin = search->entry->origin;
    verdict->advice = advice_by_origin[origin];
    verdict->excused = options->excuse_others && (origin == IMPL_LIBC || origin == IMPL_PEER);
}

static char *summarise(const struct verdict *verdict, const struct search *search,
                       const struct options *options)
{
    static const char *const openings[] = {"not found in", "FINDING after", "inconclusive after"};
    struct text text;
    FILE *out = text_open(&text);
    fprintf(out, "%s %" PRIu64 " script%s (", openings[verdict->result], verdict->scripts,
            verdict->scripts == 1 ? "" : "s");
    if (options->mode != MODE_RANDOM)
        fprintf(out, "%" PRIu64 " stall%s", verdict->stalls, verdict->stalls == 1 ? "" : "s");
    if (options->mode == MODE_EXPLORE) {
        int instructions = 0;
        for (int i = 0; i < SEARCH_TABLE_SIZE; i++)
            instructions += search->stalled_at[i];
        fprintf(out, " at %d instructions, ", instructions);
    }
    if (options->mode != MODE_REPLAY)
        fprintf(out, "seed %" PRIu64, search->found ? search->seed : options->first_seed);
    if (options->mode != MODE_REPLAY && !search->found && search->seed != options->first_seed)
        fprintf(out, "-%" PRIu64, search->seed);
    if (search->undecided)
        fprintf(out, ", %" PRIu64 " undecided", search->undecided);
    if (search->unrepeated && !search->found)
        fprintf(out, ", %s that did not recur", story_fault_name(search->unrepeated));
    fprintf(out, ", %.2f s)", verdict->seconds);
    return text_close(&text);
}

static void print_verdict(const struct verdict *verdict)
{
    const char *version = impl_version(verdict->entry->impl);
    progress_clear();
    printf("%s: %s\n", verdict->entry->label, verdict->summary);
    if (*version && (verdict->result == FINDING || verdict->entry->origin != IMPL_OURS))
        printf("  %s\n", version);
    if (verdict->result == FINDING)
        printf("  %s\n\n%s  Replay: %s\n", verdict->finding, verdict->story, verdict->replay);
    if (verdict->advice)
        printf("  %s\n", verdict->advice);
    if (verdict->result == FINDING)
        putchar('\n');
    fflush(stdout);
}

void verdict_reach(struct verdict *verdict, struct search *search, const struct options *options)
{
    *verdict = (struct verdict){
        .entry = search->entry,
        .seed = search->found ? search->seed : options->first_seed,
        .scripts = search->scripts,
        .stalls = search->stalls,
        .seconds = (double)(now_ns() - search->start) / SECOND,
    };
    if (search->found) {
        verdict->result = FINDING;
        describe_finding(verdict, search, options);
    } else if (search->unrepeated || search->undecided || search->cut_short) {
        verdict->result = INCONCLUSIVE;
        verdict->advice = search->unrepeated  ? unrepeated_advice
                          : search->undecided ? undecided_advice
                                              : cut_short_advice;
    } else if (UNDER_TSAN && search->entry->origin == IMPL_LIBC) {
        verdict->advice = intercepted_advice;
    }
    verdict->summary = summarise(verdict, search, options);
    print_verdict(verdict);
}
