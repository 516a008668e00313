#include "model/bounds/block.h"

#include "base/memory.h"

#include <stdlib.h>

enum { PANEL = 64 };

/* A direction is shortened by this much, so that it stays within length 1 once it is rounded to floats. */
static const double shortening = 0x1p-23;

static void free_weights(struct feed_forward *block)
{
    void *const arrays[] = {
        block->pre.directions.values, block->up.directions.values, block->out.values, block->activations, block->hidden,
        block->hidden_drift};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static void make_room(struct feed_forward *block, size_t width, size_t units, bool gated)
{
    if (block->width == width && block->units == units && block->gated == gated)
        return;
    free_weights(block);
    block->width = width;
    block->units = units;
    block->gated = gated;
    block->pre.directions = matrix32_new(units, width);
    block->up.directions = matrix32_new(gated ? units : 0, width);
    block->out = matrix32_new(width, units);
    block->activations = allocate(units, sizeof(struct bounds));
    block->hidden = allocate(units, sizeof(struct bounds));
    block->hidden_drift = allocate(units, sizeof(double));
}

static void keep_directions(void *context, struct matrix_panel rows, struct matrix directions, const struct unit *units)
{
    (void)units;
    float *const kept = matrix32_row(*(const struct matrix32 *)context, rows.first);
    for (size_t i = 0; i < rows.count * directions.columns; i++)
        kept[i] = (float)(directions.values[i] * (1 - shortening));
}

static void read_projection(const struct feed_forward *block, const struct stored_layer *layer,
                            struct projection *projection)
{
    free(projection->units);
    projection->units =
        norm_fold_layer(block->norm, layer, PANEL, block->threads, keep_directions, &projection->directions);
    for (size_t j = 0; j < block->units; j++)
        projection->units[j].error += 2 * shortening * projection->units[j].radius;
}

struct matrix_reading {
    const struct slice *slice;
    struct matrix32 matrix;
};

static void read_rows(void *context, struct matrix_panel rows)
{
    const struct matrix_reading *const reading = context;
    slice_read(reading->slice, rows.first, rows.count, matrix32_row(reading->matrix, rows.first));
}

static void release(const struct tensor_file *file)
{
    if (file)
        tensor_file_release_pages(file);
}

void block_read(struct feed_forward *block, const struct normalisation *norm, const struct stored_expert *expert,
                const struct tensor_file *file)
{
    make_room(block, norm->width, expert->pre.weight.rows, expert->up.module != NULL);
    block->norm = norm;
    block->has_centres = norm->centred || expert->pre.bias.tensor;
    read_projection(block, &expert->pre, &block->pre);
    release(file);
    if (block->gated)
        read_projection(block, &expert->up, &block->up);
    release(file);
    for_each_panel(block->threads, block->width, PANEL, read_rows,
                   &(struct matrix_reading){&expert->out.weight, block->out});
    release(file);
    free(block->out_bias);
    block->out_bias = slice_vector(&expert->out.bias, block->width, 0);
}

void block_free(struct feed_forward *block)
{
    free_weights(block);
    free(block->pre.units);
    free(block->up.units);
    free(block->out_bias);
    band_free(&block->activation);
    *block = (struct feed_forward){0};
}
