#include "report/github.h"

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

void github_annotate(FILE *out, const struct gate_cases *cases)
{
    const bool crowded = cases->failed > MOST_ANNOTATIONS;
    if (crowded || cases->improved)
        annotate(out, crowded ? "error" : "notice", cases->file, "actprec", cases->headline);
    for (size_t i = 0, errors = crowded; i < cases->count && errors < MOST_ANNOTATIONS; i++) {
        if (!cases->items[i].message)
            continue;
        annotate(out, "error", cases->file, cases->items[i].title, cases->items[i].account);
        errors++;
    }
    for (size_t i = 0; i < cases->warnings.count; i++)
        annotate(out, "warning", cases->file, "actprec", cases->warnings.items[i]);
}

/* The text report as an indented code block, in which nothing that a user wrote can be taken for markup. */
void github_summarise(FILE *out, const struct gate_cases *cases, const char *report)
{
    const size_t size = strlen(report);
    size_t written = 0;
    fprintf(out, "### actprec: gate %s\n\n", cases->failed ? "failed" : "passed");
    for (size_t length; written < size; written += length + 1) {
        length = strcspn(report + written, "\r\n");
        if (written + length > MOST_SUMMARY_BYTES)
            break;
        fprintf(out, "    %.*s\n", (int)length, report + written);
    }
    fputs(written < size ? "\nThe step's log has the rest.\n\n" : "\n", out);
}
