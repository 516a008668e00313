#include "output/gate/junit.h"

#include "base/text.h"
#include "output/gate/words.h"
#include "output/xml_text.h"

#include <stdlib.h>

static void write_taken(FILE *out, const char *before, char *text, const char *after)
{
    fputs(before, out);
    xml_write_text(out, text);
    fputs(after, out);
    free(text);
}

/* GitLab keeps only the first of the cases that share a name, so repeats are numbered. */
static char *unique_name(const struct key *key, json_t *seen)
{
    char *const title = key_title(key);
    const json_int_t count = json_integer_value(json_object_get(seen, title)) + 1;
    json_object_set_new(seen, title, json_integer(count));
    char *const name = string_printf(count > 1 ? "%s (%d)" : "%s", title, (int)count);
    free(title);
    return name;
}

static void write_notes(FILE *out, const struct verdict *verdict)
{
    const struct waivers waivers = verdict->check ? verdict->check->rules.waivers : (struct waivers){0};
    if (verdict->improvements.count + waivers.count == 0)
        return;
    fputs("      <system-out>", out);
    for (size_t i = 0; i < verdict->improvements.count; i++)
        write_taken(out, "Better: ", remark_sentence(verdict, &verdict->improvements.items[i]), "\n");
    for (size_t i = 0; i < waivers.count; i++)
        write_taken(out, "Waived: ", waiver_sentence(verdict->check, &waivers.items[i]), "\n");
    fputs("</system-out>\n", out);
}

void junit_write(FILE *out, const struct gate *gate)
{
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"actprec\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
            gate->verdict_count, gate->failed);
    json_t *const seen = json_object();
    for (size_t i = 0; i < gate->verdict_count; i++) {
        const struct verdict *const verdict = &gate->verdicts[i];
        fputs("    <testcase classname=\"", out);
        xml_write_text(out, verdict->key.field[verdict->key.field[KEY_CHECK] ? KEY_CHECK : KEY_FUNCTION]);
        write_taken(out, "\" name=\"", unique_name(&verdict->key, seen), "\">\n");
        if (verdict->failures.count) {
            write_taken(out, "      <failure message=\"", remark_sentence(verdict, verdict->failures.items), "\">");
            write_taken(out, "", verdict_account(verdict), "</failure>\n");
        }
        write_notes(out, verdict);
        fputs("    </testcase>\n", out);
    }
    json_decref(seen);
    fputs("  </testsuite>\n</testsuites>\n", out);
}
