/* A model's witnesses as a safetensors file: the header's length, the header, and little-endian floats. */
#include "model/words/report.h"

enum { ALIGNMENT = 8 };

static void write_little_endian(FILE *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        fputc((int)(value >> 8 * i & 0xFF), out);
}

static void write_header(FILE *out, const struct model_result *model)
{
    const size_t size = model->width * sizeof(float);
    struct text header = {0};
    size_t offset = 0;
    text_add(&header, "{");
    for (size_t block = 0; block < model->block_count; block++) {
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
            if (!model->blocks[block].stages[stage].witness)
                continue;
            text_printf(&header, "%s\"%zu.%s\":{\"dtype\":\"F32\",\"shape\":[%zu],\"data_offsets\":[%zu,%zu]}",
                        offset ? "," : "", block, stage_names[stage], model->width, offset, offset + size);
            offset += size;
        }
    }
    text_add(&header, "}");
    while (header.length % ALIGNMENT)
        text_add(&header, " ");
    write_little_endian(out, header.length, sizeof(uint64_t));
    fputs(text_string(&header), out);
    text_free(&header);
}

void model_witnesses(FILE *out, const struct model_result *model)
{
    write_header(out, model);
    for (size_t block = 0; block < model->block_count; block++) {
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
            const float *const witness = model->blocks[block].stages[stage].witness;
            for (size_t i = 0; witness && i < model->width; i++) {
                uint32_t bits;
                memcpy(&bits, &witness[i], sizeof bits);
                write_little_endian(out, bits, sizeof bits);
            }
        }
    }
}
