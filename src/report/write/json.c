/* A report as JSON. */
#include "base/memory.h"
#include "base/version.h"
#include "report/write/rows.h"
#include "report/write/writers.h"

#include <stdlib.h>

/* Moves each field named "a.b" into the object "a", at any depth. */
static void nest(json_t *json)
{
    const char *key;
    size_t index;
    json_t *value;
    void *next;
    json_array_foreach(json, index, value) {
        nest(value);
    }
    json_object_foreach_safe(json, next, key, value) {
        const size_t length = strcspn(key, ".");
        char *const outer = key[length] ? copy_bytes(key, length) : NULL;
        if (outer && json_object_set(json_object_get(json, outer), key + length + 1, value) == 0)
            json_object_del(json, key);
        free(outer);
    }
    json_object_foreach(json, key, value) {
        nest(value);
    }
}

static json_t *findings_json(const struct report *report)
{
    json_t *const findings = json_array();
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *const finding = &report->findings[i];
        json_t *const rows = json_array();
        for (size_t k = 0; k < finding->row_count; k++)
            json_array_append_new(rows, json_count(finding->rows[k]));
        json_array_append_new(findings, json_pack("{s:s, s:o, s:o}", "kind", finding->kind, "text",
                                                  json_text(finding->text), "rows", rows));
    }
    return findings;
}

/* Takes the value. */
static void write_member(FILE *out, const char *name, json_t *value)
{
    fprintf(out, ",\n \"%s\": ", name);
    json_write_nested(out, value, 1);
    json_decref(value);
}

void write_json(FILE *out, const struct report *report, json_t *views)
{
    fprintf(out, "{\n \"schema\": %d", RESULTS_SCHEMA);
    if (report->summary.length) {
        write_member(out, "summary", json_text(text_string(&report->summary)));
        write_member(out, "findings", findings_json(report));
    }
    fputs(",\n \"results\": [", out);
    struct row_walk walk = {.report = report};
    const char *separator = "";
    for (json_t *row; (row = row_walk_next(&walk)); separator = ",") {
        nest(row);
        fprintf(out, "%s\n  ", separator);
        json_write_nested(out, row, 2);
        json_decref(row);
    }
    fputs("\n ]", out);
    const char *name;
    json_t *value;
    json_object_foreach(report->extras, name, value) {
        write_member(out, name, json_incref(value));
    }
    if (report->gate.count)
        write_member(out, "gate", gate_json(&report->gate));
    if (views)
        write_member(out, "views", json_incref(views));
    fputs("\n}\n", out);
}

static json_t *script_json(const struct chart *chart)
{
    struct text script = {0};
    struct error ignored;
    if (!chart->panel_count || !chart_render(chart, MEDIUM_SCRIPT, &script, &ignored))
        return json_null();
    return json_taken(text_take(&script));
}

static void write_plain_page(FILE *out, const struct report *report)
{
    struct error ignored;
    write_html(out, report, WITHOUT_PICTURES, &ignored);
}

void write_views(FILE *out, const struct report *report)
{
    json_t *const charts = json_object();
    for (size_t i = 0; i < report->picture_count; i++)
        json_object_set_new(charts, report->pictures[i].name, script_json(&report->pictures[i].chart));
    json_t *const views = json_pack("{s:o, s:o, s:O?, s:o, s:o}", "text", json_taken(written_by(write_text, report)),
                                    "gate", json_taken(report->gate.count ? written_by(write_gate_log, report) : NULL),
                                    "chart", json_object_iter_value(json_object_iter(charts)), "charts", charts, "html",
                                    json_taken(written_by(write_plain_page, report)));
    write_json(out, report, views);
    json_decref(views);
}
