/* A tensor analysis as rows of JSON. */
#include "output/tensor/report.h"

#include <math.h>

static json_t *row_of(const struct tensor_analysis *analysis, const struct tensor_result *result, size_t index)
{
    const struct storage *const storage = &analysis->storages[index];
    const struct cast_figures *const cast = &result->casts[index];
    return json_pack("{s:o, s:o, s:o, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "file", json_text(result->file),
                     "tensor", json_text(result->name), "function",
                     json_text(analysis->functions.count ? analysis->functions.items->label : NULL), "format",
                     storage->format.name, "scaling", storage->recipe.name, "elements", json_count(result->elements),
                     "nonfinite", json_count(result->nonfinite), "amax",
                     json_figure(result->nonfinite < result->elements ? result->amax : NAN), "saturated",
                     json_count(cast->saturated), "true_zero", json_count(result->true_zero), "lost",
                     json_count(cast->lost), "relative_error",
                     result->nonzeros ? json_double(result->casts[index].relative_error) : json_null());
}

json_t *tensor_json(const struct tensor_analysis *analysis, const struct tensor_verdict *verdict)
{
    json_t *const rows = json_array();
    for (size_t r = 0; r < analysis->result_count; r++) {
        for (size_t s = 0; s < analysis->storage_count; s++) {
            json_t *const row = row_of(analysis, analysis->results[r], s);
            if (verdict->active)
                json_object_set_new(row, "passed", json_boolean(verdict->passed[r * analysis->storage_count + s]));
            json_array_append_new(rows, row);
        }
    }
    return rows;
}
