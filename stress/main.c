/* condlab-stress: script -> runner -> history -> oracle -> shrinker -> verdict. */
#include <stdlib.h>
#include <string.h>

#include "modules.h"
#include "support/cli.h"
#include "support/clock.h"
#include "support/files.h"
#include "verdict.h"

static struct script_file given;

static void read_script(const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = allocate(SCRIPT_MAX_BYTES + 1, 1);
    size_t size = file ? fread(text, 1, SCRIPT_MAX_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        die_errno("cannot read %s", path);
    fclose(file);
    if (size > SCRIPT_MAX_BYTES)
        die("%s: a script has at most %d bytes", path, SCRIPT_MAX_BYTES);
    if (!script_parse(&given, text, size))
        die("%s: %s", path, given.error);
    free(text);
}

static void check_script(const char *path, const struct impl_entry *entry)
{
    for (int i = 0; i < given.script.count; i++) {
        const struct step *step = &given.script.steps[i];
        const char *lack = step_unsupported(step, entry->impl);
        if (lack)
            die("%s: line %d: %s does not offer %s", path, given.lines[i], entry->label, lack);
        if (!CAN_STEP && (step->stall || step->op == OP_TIMEOUT))
            die("%s: line %d: this step needs stepping, and " WHY_NO_STEPPING, path,
                given.lines[i]);
    }
}

/* Everything that can be refused is refused before the first search. */
static const struct impl_selection *prepare(const struct options *options)
{
    if (!CAN_STEP && options->mode == MODE_EXPLORE)
        die("cannot explore: " WHY_NO_STEPPING "; `random` works here");
    if (options->file)
        read_script(options->file);
    const struct impl_selection *selection = registry_select(options->impl ? options->impl
                                                             : *given.impl ? given.impl
                                                                           : "builtin");
    for (size_t i = 0; i < selection->count; i++)
        check_script(options->file, &selection->entries[i]);
    if (options->out)
        make_writable_folder(options->out);
    if (options->junit)
        check_replaceable(options->junit);
    modules_scan();
    return selection;
}

static int exit_status(const struct verdict *verdicts, size_t count)
{
    int status = EXIT_FINE;
    for (const struct verdict *verdict = verdicts; verdict < verdicts + count; verdict++) {
        if (verdict->result == FINDING && !verdict->excused)
            return EXIT_FINDING;
        if (verdict->result == INCONCLUSIVE)
            status = EXIT_CANNOT;
    }
    return status;
}

int main(int argc, char **argv)
{
    static struct verdict verdicts[REGISTRY_MAX_SELECTED];
    static struct search search;
    struct options options = options_parse(argc, argv);
    const struct impl_selection *selection = prepare(&options);
    if (*selection->missing)
        printf("Left out, as not built: %s\n", selection->missing);

    for (size_t i = 0; i < selection->count; i++) {
        memset(&search, 0, offsetof(struct search, script));
        sites_begin();
        search.entry = &selection->entries[i];
        search.seed = options.first_seed;
        search.start = now_ns();
        search.last_seed = options.last_seed;
        search.deadline = search.seed_deadline = search.start + options.time;
        if (options.mode == MODE_REPLAY)
            search_replay(&search, &given.script);
        else if (options.mode == MODE_EXPLORE)
            search_in_parallel(&search, options.jobs, search_explore);
        else
            search_random(&search);
        verdict_reach(&verdicts[i], &search, &options);
    }
    verdicts_save(verdicts, selection->count, &options);
    return exit_status(verdicts, selection->count);
}
