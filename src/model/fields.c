/* A model's rows as JSON. */
#include "model/words/report.h"

#include <math.h>

static json_t *row_json(const struct model_report *report, const struct model_row *row, struct model_gate gate)
{
    const struct block_result *const block = &report->blocks[row->block];
    const struct stage_result *const result = model_row_result(report, row);
    json_t *const json = json_object();
    json_object_set_new(json, "block", json_count(row->block));
    json_object_set_new(json, "module", json_text(block->module));
    json_object_set_new(json, "stage", json_text(stage_names[row->stage]));
    json_object_set_new(json, "format", json_text(row->format->name));
    json_object_set_new(json, "bound", json_double(result->bound));
    json_object_set_new(json, "reached", json_figure(fabs(result->reached)));
    json_object_set_new(json, "verdict", json_text(safety_names[row->safety]));
    json_object_set_new(json, "headroom", json_double(model_row_headroom(report, row)));
    json_object_set_new(json, "safe_scale", json_double(model_row_safe_scale(report, row)));
    json_object_set_new(json, "units", json_count(result->units));
    json_object_set_new(json, "units_over", stage_counts_units(row->stage) ? json_count(row->units_over) : json_null());
    json_object_set_new(json, "dead_units", row->stage == STAGE_ACT ? json_count(block->dead_units) : json_null());
    json_object_set_new(json, "format_max", json_double(row->format->max));
    json_object_set_new(json, "computed_by", json_text(result->module));
    json_object_set_new(json, "function", json_text(report->activation));
    if (gate.active)
        json_object_set_new(json, "passed", json_boolean(!model_gate_fails(gate, row)));
    return json;
}

json_t *model_json(const struct model_report *report, struct model_gate gate)
{
    json_t *const rows = json_array();
    for (size_t i = 0; i < report->row_count; i++)
        json_array_append_new(rows, row_json(report, &report->rows[i], gate));
    return rows;
}
