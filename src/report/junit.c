#include "report/junit.h"

#include "base/json.h"
#include "report/xml_text.h"

#include <stdlib.h>

static void write_between(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    xml_write_text(out, text);
    fputs(after, out);
}

/* GitLab keeps only the first of the cases that share a name, so repeats are numbered. */
static char *unique_name(const char *title, json_t *seen)
{
    const json_int_t count = json_integer_value(json_object_get(seen, title)) + 1;
    json_object_set_new(seen, title, json_integer(count));
    return string_printf(count > 1 ? "%s (%d)" : "%s", title, (int)count);
}

static void write_case(FILE *out, const struct gate_case *item, json_t *seen)
{
    char *const name = unique_name(item->title, seen);
    write_between(out, "    <testcase classname=\"", item->group, "\" name=\"");
    write_between(out, "", name, "\">\n");
    free(name);
    if (item->message) {
        write_between(out, "      <failure message=\"", item->message, "\">");
        write_between(out, "", item->account, "</failure>\n");
    }
    for (size_t i = 0; i < item->notes.count; i++)
        write_between(out, i ? "" : "      <system-out>", item->notes.items[i],
                      i + 1 < item->notes.count ? "\n" : "\n</system-out>\n");
    fputs("    </testcase>\n", out);
}

void junit_write(FILE *out, const struct gate_cases *cases)
{
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"actprec\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
            cases->count, cases->failed);
    json_t *const seen = json_object();
    for (size_t i = 0; i < cases->count; i++)
        write_case(out, &cases->items[i], seen);
    json_decref(seen);
    fputs("  </testsuite>\n</testsuites>\n", out);
}
