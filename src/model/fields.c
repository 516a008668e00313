/* A model's rows as JSON. */
#include "model/words/report.h"

#include <math.h>

static json_t *row_at(const void *record, size_t index)
{
    const struct model_result *const model = record;
    const struct model_row *const row = &model->rows[index];
    const struct block_result *const block = &model->blocks[row->block];
    const struct stage_result *const result = model_row_result(model, row);
    json_t *const json = json_object();
    json_object_set_new(json, "block", json_count(row->block));
    json_object_set_new(json, "module", json_text(result->module));
    json_object_set_new(json, "stage", json_text(stage_names[row->stage]));
    json_object_set_new(json, "format", json_text(model_row_format(model, row)->name));
    json_object_set_new(json, "bound", json_double(result->bound.exact));
    json_object_set_new(json, "reached", json_figure(fabs(result->reached)));
    json_object_set_new(json, "verdict", json_text(safety_names[row->safety]));
    json_object_set_new(json, "headroom", json_double(model_row_headroom(model, row)));
    json_object_set_new(json, "safe_scale", json_double(model_row_safe_scale(model, row)));
    json_object_set_new(json, "units", json_count(result->units));
    json_object_set_new(json, "units_over",
                        result->units_over ? json_count(result->units_over[row->format]) : json_null());
    json_object_set_new(json, "dead_units", row->stage == STAGE_ACT ? json_count(block->dead_units) : json_null());
    json_object_set_new(json, "format_max", json_double(model_row_format(model, row)->max));
    json_object_set_new(json, "computed_by", json_text(result->computed_by));
    json_object_set_new(json, "function", json_text(model->activation));
    json_object_set_new(json, "passed", json_null());
    json_object_set_new(json, "loaded_module", json_text(result->loaded_module));
    json_object_set_new(json, "rounded_bound",
                        json_double(bound_in(model, result->bound, result->additions, model_row_format(model, row))));
    return json;
}

void model_add_fields(const struct model_result *model, struct report *report)
{
    const struct fix_result *const fix = &model->fix;
    report_rows(report, (struct row_source){row_at, model, model->row_count});
    if (!fix->folder)
        return;
    json_t *const changed = json_array();
    for (size_t i = 0; i < fix->changed.count; i++)
        json_array_append_new(changed, json_text(fix->changed.items[i]));
    report_extra(report, "fix",
                 json_pack("{s:o, s:o, s:o}", "residual_scale", json_double(fix->residual_scale), "changed", changed,
                           "weight_error", json_double(fix->weight_error)));
}
