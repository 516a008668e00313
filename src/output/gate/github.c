#include "output/gate/github.h"

#include "base/memory.h"
#include "output/gate/text.h"
#include "output/gate/words.h"

#include <stdlib.h>

/* A step shows ten annotations of a level. A summary above 1 MiB is dropped, and a step may run several gates. */
enum { MOST_ANNOTATIONS = 10, MOST_SUMMARY_BYTES = 128 << 10 };

static void write_escaped(FILE *out, const char *text, const char *specials)
{
    for (; *text; text++)
        fprintf(out, strchr(specials, *text) ? "%%%02X" : "%c", *text);
}

/* Frees the title and the message. */
static void annotate(FILE *out, const char *level, const char *file, char *title, char *message)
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
    free(title);
    free(message);
}

void github_annotate(FILE *out, const struct gate *gate, const char *file)
{
    const bool crowded = gate->failed > MOST_ANNOTATIONS;
    if (crowded || gate->improved)
        annotate(out, crowded ? "error" : "notice", file, copy_string("actprec"), gate_headline(gate));
    for (size_t i = 0, errors = crowded; i < gate->verdict_count && errors < MOST_ANNOTATIONS; i++) {
        if (gate->verdicts[i].failures.count == 0)
            continue;
        annotate(out, "error", file, key_title(&gate->verdicts[i].key), verdict_account(&gate->verdicts[i]));
        errors++;
    }
    for (size_t i = 0; i < gate->check_count; i++) {
        const struct waivers waivers = gate->checks[i].rules.waivers;
        for (size_t k = 0; k < waivers.count; k++)
            if (!waivers.items[k].needed)
                annotate(out, "warning", file, copy_string("actprec"),
                         waiver_sentence(&gate->checks[i], &waivers.items[k]));
    }
}

/* The text report as an indented code block, in which nothing that a user wrote can be taken for markup. */
void github_summarise(FILE *out, const struct gate *gate)
{
    char *report = NULL;
    size_t size = 0, written = 0;
    FILE *const memory = open_memstream(&report, &size);
    fprintf(out, "### actprec: gate %s\n\n", gate->failed ? "failed" : "passed");
    if (!memory)
        return;
    gate_print(memory, gate, true);
    fclose(memory);
    for (size_t length; written < size; written += length + 1) {
        length = strcspn(report + written, "\r\n");
        if (written + length > MOST_SUMMARY_BYTES)
            break;
        fprintf(out, "    %.*s\n", (int)length, report + written);
    }
    fputs(written < size ? "\nThe step's log has the rest.\n\n" : "\n", out);
    free(report);
}
