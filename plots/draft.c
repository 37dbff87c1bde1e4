#include "draft.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gnuplot.h"
#include "support/files.h"

static const char *destination, *draft;
static volatile sig_atomic_t interruption;

static GPtrArray *names_in(const char *folder)
{
    GPtrArray *names = pool_list();
    GDir *entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return names;
    for (const char *name; (name = g_dir_read_name(entries));)
        list_add(names, TEXT("%s", name));
    g_dir_close(entries);
    return names;
}

static const char *path_in(const char *folder, const char *name)
{
    return TEXT("%s/%s", folder, name);
}

static void discard(void)
{
    const GPtrArray *names = names_in(draft);
    FOR_EACH (const char, name, names)
        unlink(path_in(draft, name));
    rmdir(draft);
}

static void note_interruption(int number)
{
    interruption = number;
}

static void stop_if_interrupted(void)
{
    if (!interruption)
        return;
    discard();
    signal(interruption, SIG_DFL);
    raise(interruption);
}

void draft_begin(const char *folder)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    make_writable_folder(folder);
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (signal(stops[i], note_interruption) == SIG_IGN)
            signal(stops[i], SIG_IGN);
    destination = folder;
    draft = mkdtemp((char *)path_in(folder, ".draft-XXXXXX"));
    if (!draft)
        die_errno("cannot write in the folder %s", folder);
    atexit(discard);
}

void draft_write(const char *name, const char *text)
{
    stop_if_interrupted();
    replace_file(path_in(draft, name), text, strlen(text));
}

const char *draft_read(const char *name)
{
    char *text;
    if (!g_file_get_contents(path_in(draft, name), &text, NULL, NULL))
        die("gnuplot did not write %s", name);
    return pool_keep(text);
}

/* gnuplot's last line has the script's name, the line and the error. */
static const char *last_line(char *text)
{
    const char *end_of_previous = strrchr(g_strchomp(text), '\n');
    return end_of_previous ? end_of_previous + 1 : text;
}

void draft_run_gnuplot(const GPtrArray *scripts)
{
    char *program = pool_keep(g_find_program_in_path("gnuplot"));
    if (!program)
        die("gnuplot is not on the PATH: install it (gnuplot-nox on Debian and Ubuntu)");
    GPtrArray *command = pool_list();
    list_add(command, pool_keep(g_canonicalize_filename(program, NULL)));
    list_add(command, "--default-settings");
    g_ptr_array_extend(command, (GPtrArray *)scripts, NULL, NULL);
    list_add(command, NULL);

    char *complaints = NULL;
    int status;
    GError *error = NULL;
    bool ran = g_spawn_sync(draft, (char **)command->pdata, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                            NULL, NULL, &complaints, &status, &error);
    pool_keep(complaints);
    pool_keep(error);
    stop_if_interrupted();
    if (!ran)
        die("cannot run gnuplot: %s", error->message);
    if (status != 0)
        die("gnuplot failed: %s", *complaints ? last_line(complaints) : "it gave no reason");
}

static bool is_stale_script(const char *name)
{
    char *text;
    return g_str_has_suffix(name, ".gp") && access(path_in(draft, name), F_OK) != 0 &&
           g_file_get_contents(path_in(destination, name), &text, NULL, NULL) &&
           strstr(pool_keep(text), TEXT(SCRIPT_MARK "%s\n", name)) == text;
}

void draft_publish(void)
{
    const GPtrArray *fresh = names_in(draft), *earlier = names_in(destination);
    FOR_EACH (const char, name, fresh)
        check_replaceable(path_in(destination, name));
    stop_if_interrupted(); /* for the last time: from here on, finishing is the safe way out */

    static const char *const suffixes[] = {"svg", "dat", "gp"};
    FOR_EACH (const char, name, earlier)
        if (is_stale_script(name))
            for (size_t i = 0; i < COUNT_OF(suffixes); i++)
                unlink(TEXT("%s/%.*s%s", destination, (int)(strlen(name) - strlen("gp")), name,
                            suffixes[i]));
    FOR_EACH (const char, name, fresh)
        if (rename(path_in(draft, name), path_in(destination, name)) != 0)
            die_errno("cannot write %s", path_in(destination, name));
    discard(); /* now, since a closed pipe would end the program without its exit handlers */
}
