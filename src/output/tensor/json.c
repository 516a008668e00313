#include "output/tensor/report.h"

#include <math.h>

static json_t *row_of(const struct tensor_analysis *analysis, const struct tensor_result *result, size_t index)
{
    const struct storage *const storage = &analysis->storages[index];
    const struct damage *const damage = &result->damage[index];
    return json_pack("{s:o, s:o, s:o, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "file", json_text(result->file),
                     "tensor", json_text(result->name), "function",
                     json_text(analysis->functions.count ? analysis->functions.items->label : NULL), "format",
                     storage->format.name, "scaling", storage->recipe.name, "elements", json_count(result->elements),
                     "nonfinite", json_count(result->nonfinite), "amax",
                     json_figure(result->nonfinite < result->elements ? result->amax : NAN), "saturated",
                     json_count(damage->saturated), "true_zero", json_count(result->true_zero), "lost",
                     json_count(damage->lost), "relative_error",
                     tensor_nonzeros(result) ? json_double(tensor_relative_error(result, index)) : json_null());
}

json_t *tensor_json(const struct tensor_analysis *analysis, const struct tensor_gate *gate)
{
    json_t *const rows = json_array();
    for (size_t r = 0; r < analysis->result_count; r++) {
        for (size_t s = 0; s < analysis->storage_count; s++) {
            json_t *const row = row_of(analysis, analysis->results[r], s);
            struct words failures = tensor_gate_judge(gate, analysis->results[r], s);
            if (gate->active)
                json_object_set_new(row, "passed", json_boolean(failures.count == 0));
            words_free(&failures);
            json_array_append_new(rows, row);
        }
    }
    return rows;
}
