/* A gate as JUnit XML. */
#include "base/json.h"
#include "report/write/writers.h"
#include "report/write/xml_text.h"

#include <stdlib.h>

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
    xml_write_between(out, "    <testcase classname=\"", item->group, "\" name=\"");
    xml_write_between(out, "", name, "\">\n");
    free(name);
    if (item->failures.count) {
        char *const account = case_account(item);
        xml_write_between(out, "      <failure message=\"", item->failures.items->message, "\">");
        xml_write_between(out, "", account, "</failure>\n");
        free(account);
    }
    const bool has_output = item->improvements.count || item->notes.count;
    fputs(has_output ? "      <system-out>" : "", out);
    for (size_t i = 0; i < item->improvements.count; i++)
        xml_write_between(out, "Better: ", item->improvements.items[i].message, "\n");
    for (size_t i = 0; i < item->notes.count; i++)
        xml_write_between(out, "", item->notes.items[i], "\n");
    fputs(has_output ? "</system-out>\n" : "", out);
    fputs("    </testcase>\n", out);
}

void write_junit(FILE *out, const struct gate *gate)
{
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"actprec\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
            gate->count, gate->failed);
    json_t *const seen = json_object();
    for (size_t i = 0; i < gate->count; i++)
        write_case(out, &gate->cases[i], seen);
    json_decref(seen);
    fputs("  </testsuite>\n</testsuites>\n", out);
}
