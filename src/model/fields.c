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
    json_object_set_new(json, "module", json_text(block->module));
    json_object_set_new(json, "stage", json_text(stage_names[row->stage]));
    json_object_set_new(json, "format", json_text(row->format->name));
    json_object_set_new(json, "bound", json_double(result->bound));
    json_object_set_new(json, "reached", json_figure(fabs(result->reached)));
    json_object_set_new(json, "verdict", json_text(safety_names[row->safety]));
    json_object_set_new(json, "headroom", json_double(model_row_headroom(model, row)));
    json_object_set_new(json, "safe_scale", json_double(model_row_safe_scale(model, row)));
    json_object_set_new(json, "units", json_count(result->units));
    json_object_set_new(json, "units_over", stage_counts_units(row->stage) ? json_count(row->units_over) : json_null());
    json_object_set_new(json, "dead_units", row->stage == STAGE_ACT ? json_count(block->dead_units) : json_null());
    json_object_set_new(json, "format_max", json_double(row->format->max));
    json_object_set_new(json, "computed_by", json_text(result->module));
    json_object_set_new(json, "function", json_text(model->activation));
    return json;
}

struct row_source model_rows(const struct model_result *model)
{
    return (struct row_source){row_at, model, model->row_count};
}
