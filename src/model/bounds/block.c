#include "model/bounds/block.h"

#include "base/memory.h"
#include "base/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { PANEL = 64 };

static struct projection projection_new(size_t units, size_t width)
{
    return (struct projection){matrix_new(units, width), allocate(units, sizeof(struct unit))};
}

struct feed_forward block_new(const struct model_config *config, size_t threads, struct progress *progress)
{
    const size_t width = config->width, units = config->units;
    const struct projection none = {.units = NULL};
    return (struct feed_forward){.width = width,
                                 .units = units,
                                 .centred = config->type->centred,
                                 .gated = config->gated,
                                 .has_centres = config->type->centred || config->biases,
                                 .epsilon = config->epsilon,
                                 .gain = allocate(width, sizeof(double)),
                                 .shift = allocate(width, sizeof(double)),
                                 .pre = projection_new(units, width),
                                 .up = config->gated ? projection_new(units, width) : none,
                                 .out = matrix_new(width, units),
                                 .out_bias = allocate(width, sizeof(double)),
                                 .activations = allocate(units, sizeof(struct bounds)),
                                 .hidden = allocate(units, sizeof(struct bounds)),
                                 .threads = threads,
                                 .progress = progress};
}

static bool read_values(const struct tensor *tensor, size_t first, size_t count, double *values, struct error *error)
{
    tensor_read(tensor, first, count, values);
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i]) <= FLT_MAX))
            return fail_input(error, "tensor '%.200s' holds %s at element %zu; every weight must be finite in fp32",
                              tensor->name, digits_rounded(values[i], 3).text, first + i);
    return true;
}

/* A tensor that the model lacks counts as all `absent`. */
static bool read_vector(const struct tensor *tensor, size_t first, size_t count, double absent, double *values,
                        struct error *error)
{
    for (size_t i = 0; i < count; i++)
        values[i] = absent;
    return !tensor || read_values(tensor, first, count, values, error);
}

struct block_reading {
    const struct stored_layer *layer;
    struct matrix matrix;
};

static bool read_row(void *context, size_t thread, size_t row, struct error *error)
{
    (void)thread;
    const struct block_reading *const reading = context;
    const struct matrix matrix = reading->matrix;
    return read_values(reading->layer->weight, (reading->layer->first_row + row) * matrix.columns, matrix.columns,
                       matrix_row(matrix, row), error);
}

static bool read_columns(void *context, size_t thread, size_t task, struct error *error)
{
    (void)thread;
    const struct block_reading *const reading = context;
    const struct matrix_panel panel = panel_at(reading->matrix.columns, PANEL, task);
    const struct matrix stored = matrix_new(panel.count, reading->matrix.rows);
    const bool ok = read_values(reading->layer->weight, panel.first * stored.columns, stored.rows * stored.columns,
                                stored.values, error);
    for (size_t row = 0; row < stored.columns; row++)
        for (size_t i = 0; i < panel.count; i++)
            matrix_row(reading->matrix, row)[panel.first + i] = matrix_row(stored, i)[row];
    free(stored.values);
    return ok;
}

static bool read_matrix(const struct checkpoint *checkpoint, const struct stored_layer *layer, struct matrix matrix,
                        size_t threads, struct error *error)
{
    struct block_reading reading = {layer, matrix};
    const bool ok = checkpoint->config.type->modules.transposed
                        ? parallel_for(threads, panel_count(matrix.columns, PANEL), read_columns, &reading, error)
                        : parallel_for(threads, matrix.rows, read_row, &reading, error);
    tensor_file_release_pages(&checkpoint->file);
    return ok;
}

/* Turns a row of weights into the unit's direction. The error is relative to the terms, which may have cancelled. */
static struct unit fold_row(const struct feed_forward *block, double *row, double bias)
{
    const size_t width = block->width;
    double centre = bias, mass = fabs(bias);
    for (size_t i = 0; block->centred && i < width; i++) {
        centre += row[i] * block->shift[i];
        mass += fabs(row[i] * block->shift[i]);
    }
    for (size_t i = 0; i < width; i++)
        row[i] *= block->gain[i];
    mass += sqrt((double)width * dot(row, row, width));
    if (block->centred)
        subtract_mean(row, width);
    return (struct unit){centre, sqrt((double)width) * normalise(row, width), ROUNDING * mass};
}

struct folding {
    const struct feed_forward *block;
    struct projection projection;
    const double *biases;
};

static void fold_rows(void *context, struct matrix_panel rows)
{
    const struct folding *const folding = context;
    for (size_t j = rows.first; j < rows.first + rows.count; j++)
        folding->projection.units[j] =
            fold_row(folding->block, matrix_row(folding->projection.directions, j), folding->biases[j]);
}

static bool read_projection(const struct feed_forward *block, const struct checkpoint *checkpoint,
                            const struct stored_layer *layer, struct projection projection, struct error *error)
{
    double *const biases = allocate(block->units, sizeof *biases);
    const bool ok = read_vector(layer->bias, layer->first_row, block->units, 0, biases, error) &&
                    read_matrix(checkpoint, layer, projection.directions, block->threads, error);
    if (ok)
        for_each_panel(block->threads, block->units, PANEL, fold_rows, &(struct folding){block, projection, biases});
    free(biases);
    return ok;
}

bool block_read(struct feed_forward *block, const struct checkpoint *checkpoint, size_t index, struct error *error)
{
    const struct stored_layer *const layers = checkpoint->blocks[index].layers;
    if (!read_vector(layers[LAYER_NORM].weight, 0, block->width, 1, block->gain, error) ||
        !read_vector(layers[LAYER_NORM].bias, 0, block->width, 0, block->shift, error))
        return false;
    for (size_t i = 0; checkpoint->config.type->one_plus && i < block->width; i++)
        block->gain[i] += 1;
    return read_projection(block, checkpoint, &layers[LAYER_PRE], block->pre, error) &&
           (!block->gated || read_projection(block, checkpoint, &layers[LAYER_UP], block->up, error)) &&
           read_matrix(checkpoint, &layers[LAYER_OUT], block->out, block->threads, error) &&
           read_vector(layers[LAYER_OUT].bias, 0, block->width, 0, block->out_bias, error);
}

void block_free(struct feed_forward *block)
{
    void *const arrays[] = {block->gain,      block->shift,      block->pre.directions.values,
                            block->pre.units, block->up.units,   block->up.directions.values,
                            block->out_bias,  block->out.values, block->activations,
                            block->hidden};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    band_free(&block->activation);
    *block = (struct feed_forward){0};
}
