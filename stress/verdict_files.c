/* The verdicts as JSON, in the format of docs/results.md, and as JUnit XML. */
#include <inttypes.h>
#include <stdlib.h>

#include "support/cli.h"
#include "text.h"
#include "verdict.h"

static void put_member(FILE *out, const char *key, const char *value)
{
    if (!value)
        return;
    fprintf(out, "      \"%s\": ", key);
    put_json(out, value);
    fputs(",\n", out);
}

static void put_verdict(FILE *out, const struct verdict *verdict, const struct options *options)
{
    static const char *const results[] = {"not-found", "finding", "inconclusive"};
    const char *const members[][2] = {
        {"impl", verdict->entry->label},
        {"origin", impl_origin_name(verdict->entry->origin)},
        {"version", impl_version(verdict->entry->impl)},
        {"mode", mode_names[options->mode]},
        {"sanitizer", SANITIZER},
        {"verdict", results[verdict->result]},
        {"finding", verdict->finding},
        {"script", verdict->script},
        {"replay", verdict->replay},
        {"advice", verdict->advice},
    };
    fputs("    {\n", out);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        put_member(out, members[i][0], members[i][1]);
    fprintf(out,
            "      \"seed\": \"%" PRIu64 "\", \"scripts\": %" PRIu64 ", \"stalls\": %" PRIu64
            ", \"seconds\": %.3f\n    }",
            verdict->seed, verdict->scripts, verdict->stalls, verdict->seconds);
}

static void save_json(const struct verdict *verdicts, size_t count, const struct options *options)
{
    struct text text;
    FILE *out = text_open(&text);
    fputs("{\n  \"condlab_stress_format\": 1,\n  \"condlab_version\": ", out);
    put_json(out, condlab_version);
    fputs(",\n  \"condlab_commit\": ", out);
    put_json(out, condlab_commit);
    fputs(",\n  \"verdicts\": [\n", out);
    for (size_t i = 0; i < count; i++) {
        put_verdict(out, &verdicts[i], options);
        fputs(i + 1 < count ? ",\n" : "\n  ]\n}\n", out);
    }
    char *path = format("%s/verdicts-%s-%s-%" PRIu64 ".json", options->out,
                        mode_names[options->mode], SANITIZER, options->first_seed);
    text_save(&text, path);
    free(path);
}

enum junit { PASSED, FAILURE, ERROR, SKIPPED, JUNIT_COUNT };

/* An excused finding is a skip: it shows, and fails nothing. */
static enum junit junit_of(const struct verdict *verdict)
{
    static const enum junit by_result[] = {PASSED, FAILURE, ERROR};
    return verdict->excused ? SKIPPED : by_result[verdict->result];
}

static void put_testcase(FILE *out, const struct verdict *verdict, const char *mode)
{
    static const char *const elements[] = {NULL, "failure", "error", "skipped"};
    const char *element = elements[junit_of(verdict)];
    fprintf(out, "    <testcase classname=\"condlab-stress.%s\" name=\"", mode);
    put_xml(out, verdict->entry->label);
    fprintf(out, "\" time=\"%.3f\">\n", verdict->seconds);
    if (element) {
        fprintf(out, "      <%s message=\"", element);
        put_xml(out, verdict->finding ? verdict->finding : verdict->advice);
        fputs("\">", out);
        if (verdict->result == FINDING) {
            put_xml(out, verdict->story);
            fputs("  Replay: ", out);
            put_xml(out, verdict->replay);
        }
        fprintf(out, "</%s>\n", element);
    }
    fputs("      <system-out>", out);
    put_xml(out, verdict->summary);
    fputs("</system-out>\n    </testcase>\n", out);
}

static void save_junit(const struct verdict *verdicts, size_t count, const struct options *options)
{
    const char *mode = mode_names[options->mode];
    int tally[JUNIT_COUNT] = {0};
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        tally[junit_of(&verdicts[i])]++;
        seconds += verdicts[i].seconds;
    }
    struct text text;
    fprintf(text_open(&text),
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"condlab-stress %s\" tests=\"%zu\" failures=\"%d\" errors=\"%d\" "
            "skipped=\"%d\" time=\"%.3f\">\n",
            mode, count, tally[FAILURE], tally[ERROR], tally[SKIPPED], seconds);
    for (size_t i = 0; i < count; i++)
        put_testcase(text.out, &verdicts[i], mode);
    fputs("  </testsuite>\n</testsuites>\n", text.out);
    text_save(&text, options->junit);
}

void verdicts_save(const struct verdict *verdicts, size_t count, const struct options *options)
{
    if (options->out)
        save_json(verdicts, count, options);
    if (options->junit)
        save_junit(verdicts, count, options);
}
