/* A gate for GitHub Actions. */
#include "base/memory.h"
#include "report/write/writers.h"

#include <stdlib.h>
#include <string.h>

/* A step shows ten annotations of a level. A summary above 1 MiB is dropped, and a step may run several gates. */
enum { MOST_ANNOTATIONS = 10, MOST_SUMMARY_BYTES = 128 << 10 };

static void write_escaped(FILE *out, const char *text, const char *specials)
{
    for (; *text; text++)
        fprintf(out, strchr(specials, *text) ? "%%%02X" : "%c", *text);
}

static void annotate(FILE *out, const char *level, const char *file, const char *title, const char *message)
{
    static const char in_property[] = "%\r\n:,", in_message[] = "%\r\n";
    fprintf(out, "::%s ", level);
    if (file) {
        fputs("file=", out);
        write_escaped(out, file, in_property);
        fputc(',', out);
    }
    fputs("title=", out);
    write_escaped(out, title, in_property);
    fputs("::", out);
    write_escaped(out, message, in_message);
    fputc('\n', out);
}

/* GitHub wants a path from the repository's root, wherever the step runs. NULL if the file lies outside it. */
static char *path_in_repository(const char *file)
{
    const char *const workspace = getenv("GITHUB_WORKSPACE");
    if (!file || !workspace)
        return file ? copy_string(file) : NULL;
    char *const root = realpath(workspace, NULL), *const whole = realpath(file, NULL);
    const size_t length = root ? strlen(root) : 0;
    char *const path = root && whole && strncmp(whole, root, length) == 0 && whole[length] == '/'
                           ? copy_string(whole + length + 1)
                           : NULL;
    free(root);
    free(whole);
    return path;
}

void write_annotations(FILE *out, const struct gate *gate)
{
    const bool crowded = gate->failed > MOST_ANNOTATIONS;
    char *const file = path_in_repository(gate->file), *const headline = gate_headline(gate);
    if (crowded || gate->improved)
        annotate(out, crowded ? "error" : "notice", file, "actprec", headline);
    for (size_t i = 0, errors = crowded; i < gate->count && errors < MOST_ANNOTATIONS; i++) {
        if (!gate->cases[i].failures.count)
            continue;
        char *const account = case_account(&gate->cases[i]);
        annotate(out, "error", file, gate->cases[i].title, account);
        free(account);
        errors++;
    }
    for (size_t i = 0; i < gate->warnings.count; i++)
        annotate(out, "warning", file, "actprec", gate->warnings.items[i]);
    free(headline);
    free(file);
}

/* The text report as an indented code block, in which nothing that a user wrote can be taken for markup. */
void write_step_summary(FILE *out, const struct report *report)
{
    char *const text = written_by(write_text, report);
    const size_t size = strlen(text);
    size_t written = 0;
    fprintf(out, "### actprec: gate %s\n\n", report->gate.failed ? "failed" : "passed");
    for (size_t length; written < size; written += length + 1) {
        length = strcspn(text + written, "\r\n");
        if (written + length > MOST_SUMMARY_BYTES)
            break;
        fprintf(out, "    %.*s\n", (int)length, text + written);
    }
    fputs(written < size ? "\nThe step's log has the rest.\n\n" : "\n", out);
    free(text);
}
