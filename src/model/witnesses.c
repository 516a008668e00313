/* A model's witnesses as a safetensors file. */
#include "model/words/report.h"

#include "arrays/safetensors.h"

void model_witnesses(FILE *out, const struct model_result *model)
{
    json_t *const header = json_object();
    size_t offset = 0;
    for (const struct model_row *row = model->rows; row < model->rows + model->row_count; row += model->formats.count) {
        const struct stage_result *const result = model_row_result(model, row);
        const size_t start = offset;
        offset += result->witness_width * sizeof(float);
        if (result->witness)
            json_object_set_new(header, phrase_printf("%zu.%s", row->block, stage_names[row->stage]).text,
                                json_pack("{s:s, s:[o], s:[o, o]}", "dtype", "F32", "shape",
                                          json_count(result->witness_width), "data_offsets", json_count(start),
                                          json_count(offset)));
    }
    safetensors_write_header(out, header);
    json_decref(header);
    for (const struct model_row *row = model->rows; row < model->rows + model->row_count; row += model->formats.count)
        if (model_row_result(model, row)->witness)
            fwrite(model_row_result(model, row)->witness, sizeof(float), model_row_result(model, row)->witness_width,
                   out);
}
