#include "model/bounds/norm.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A normalisation stores z, its gain and their product. A layer then stores its weight, its sum, and that with its
 * bias. */
enum { NORM_ROUNDINGS = 3, LAYER_ROUNDINGS = NORM_ROUNDINGS + 3 };

/* A witness's variance is at least this many times the normalisation's epsilon. */
static const double over_epsilon = 0x1p20;

struct normalisation norm_read(const struct stored_norm *stored, double factor, struct storing storing)
{
    const size_t width = stored->width;
    const struct normalisation norm = {width,
                                       stored->centred,
                                       stored->epsilon,
                                       slice_vector(&stored->gain, width, 1),
                                       slice_vector(&stored->shift, width, 0),
                                       storing,
                                       allocate(width, sizeof(double)),
                                       allocate(width, sizeof(double))};
    for (size_t i = 0; i < width; i++) {
        const double weight = norm.gain[i];
        norm.gain[i] = factor * (weight + stored->one_plus);
        norm.shift[i] *= factor;
        norm.gain_size[i] = greater(fabs(norm.gain[i]), factor * fabs(weight)) + storing.floor;
        norm.shift_size[i] = fabs(norm.shift[i]) + storing.floor * (norm.gain_size[i] + 2);
    }
    return norm;
}

void norm_free(struct normalisation *norm)
{
    free(norm->gain);
    free(norm->shift);
    free(norm->gain_size);
    free(norm->shift_size);
    *norm = (struct normalisation){0};
}

/* One element of z is at most sqrt(width), or sqrt(width - 1) if the mean is zero. */
struct channel norm_channel(const struct normalisation *norm, size_t index)
{
    const double z = sqrt((double)(norm->width - norm->centred)), shift = norm->shift[index];
    const double reach = rounded_up(fabs(norm->gain[index]) * z, fabs(norm->gain[index]) * z + fabs(shift));
    return (struct channel){{shift - reach, shift + reach},
                            roundings(norm->storing.unit, NORM_ROUNDINGS) *
                                (norm->gain_size[index] * z + norm->shift_size[index])};
}

struct stage_bound norm_bound(const struct normalisation *norm, double *point)
{
    size_t largest = 0;
    struct stage_bound bound = {0};
    for (size_t i = 0; i < norm->width; i++) {
        const struct stage_bound own = channel_bound(norm_channel(norm, i));
        largest = own.exact > bound.exact ? i : largest;
        bound = greater_bound(bound, own);
    }
    memset(point, 0, norm->width * sizeof *point);
    point[largest] = norm->gain[largest] * norm->shift[largest] < 0 ? -1 : 1;
    return bound;
}

struct stage_bound norm_length(const struct normalisation *norm)
{
    double gain = 0, gain_size = 0;
    for (size_t i = 0; i < norm->width; i++) {
        gain = greater(gain, fabs(norm->gain[i]));
        gain_size = greater(gain_size, norm->gain_size[i]);
    }
    const double z = sqrt((double)norm->width), length = gain * z + sqrt(dot(norm->shift, norm->shift, norm->width));
    const double size = gain_size * z + sqrt(dot(norm->shift_size, norm->shift_size, norm->width));
    const double exact = rounded_up(length, length);
    return (struct stage_bound){exact, exact + roundings(norm->storing.unit, NORM_ROUNDINGS) * size};
}

float *norm_witness(const struct normalisation *norm, const double *point)
{
    const double scale = sqrt((double)norm->width * greater(1, over_epsilon * norm->epsilon));
    float *const input = allocate(norm->width, sizeof *input);
    for (size_t i = 0; i < norm->width; i++)
        input[i] = (float)(scale * point[i]);
    return input;
}

double *norm_point_of(const struct normalisation *norm, const float *input)
{
    const size_t width = norm->width;
    double *const point = allocate(width, sizeof *point);
    add_multiple32(point, 1, input, width);
    if (norm->centred)
        subtract_mean(point, width);
    const double length = sqrt(dot(point, point, width) + (double)width * norm->epsilon);
    for (size_t i = 0; length > 0 && i < width; i++)
        point[i] /= length;
    return point;
}

/* The caller frees it. */
static double *output_for(const struct normalisation *norm, const float *input)
{
    double *const output = norm_point_of(norm, input);
    for (size_t i = 0; i < norm->width; i++)
        output[i] = norm->gain[i] * sqrt((double)norm->width) * output[i] + norm->shift[i];
    return output;
}

double norm_replay(const struct normalisation *norm, const float *input)
{
    double *const output = output_for(norm, input);
    const double largest = largest_element(output, norm->width);
    free(output);
    return largest;
}

struct stage_bound unit_bound(struct unit unit)
{
    const double magnitude = fabs(unit.centre) + unit.radius + unit.error, exact = rounded_up(magnitude, magnitude);
    return (struct stage_bound){exact,
                                greater(exact, fabs(unit.centre - unit.bias) + unit.radius + unit.error) + unit.drift};
}

/* Both errors are relative to the terms, which may have cancelled. */
struct unit norm_fold(const struct normalisation *norm, const float *weights, double bias, double *direction)
{
    const size_t width = norm->width;
    const double floor = norm->storing.floor, z = sqrt((double)width);
    double squares[2] = {0}, shifts[2] = {0};
    for (size_t i = 0; i < width; i++) {
        const double size = fabs((double)weights[i]) + floor, gained = size * norm->gain_size[i];
        squares[i % 2] += gained * gained;
        shifts[i % 2] += size * norm->shift_size[i];
        direction[i] = weights[i] * norm->gain[i];
    }
    const double mass = z * sqrt(squares[0] + squares[1]) + shifts[0] + shifts[1] + fabs(bias);
    const double relative =
        norm->storing.unit > 0 ? roundings(norm->storing.unit, LAYER_ROUNDINGS) + float_sum_error(width) : 0;
    if (norm->centred)
        subtract_mean(direction, width);
    const double radius = z * normalise(direction, width);
    const double centre = bias + (norm->centred ? dot_mixed(weights, norm->shift, width) : 0);
    /* A row of zeros is exact, and the bounds on the output rely on its having no error. */
    const bool is_zero = radius == 0 && centre == 0 && dot32(weights, weights, width) == 0;
    return (struct unit){centre, radius, is_zero ? 0 : ROUNDING * mass, relative * (mass + floor), bias};
}

struct layer_folding {
    const struct normalisation *norm;
    const struct slice *weight;
    const double *biases;
    struct unit *units;
    fold_visitor *visit;
    void *context;
};

static void fold_panel(void *context, struct matrix_panel rows)
{
    const struct layer_folding *const folding = context;
    const struct matrix32 weights = matrix32_new(rows.count, folding->norm->width);
    const struct matrix directions = matrix_new(folding->visit ? rows.count : 1, folding->norm->width);
    slice_read(folding->weight, rows.first, rows.count, weights.values);
    for (size_t i = 0; i < rows.count; i++)
        folding->units[rows.first + i] =
            norm_fold(folding->norm, matrix32_row(weights, i), folding->biases[rows.first + i],
                      matrix_row(directions, folding->visit ? i : 0));
    if (folding->visit)
        folding->visit(folding->context, rows, directions, folding->units + rows.first);
    free(directions.values);
    free(weights.values);
}

struct unit *norm_fold_layer(const struct normalisation *norm, const struct stored_layer *layer, size_t panel,
                             size_t threads, fold_visitor *visit, void *context)
{
    const size_t rows = layer->weight.rows;
    double *const biases = slice_vector(&layer->bias, rows, 0);
    struct layer_folding folding = {norm, &layer->weight, biases, allocate(rows, sizeof(struct unit)), visit, context};
    for_each_panel(threads, rows, panel, fold_panel, &folding);
    free(biases);
    return folding.units;
}

struct layer_peak norm_layer_peak(const struct normalisation *norm, const struct stored_layer *layer,
                                  const struct unit *units)
{
    struct layer_peak peak = {0};
    size_t largest = 0;
    for (size_t j = 0; j < layer->weight.rows; j++) {
        largest = unit_bound(units[j]).exact > peak.bound.exact ? j : largest;
        peak.bound = greater_bound(peak.bound, unit_bound(units[j]));
    }
    float *const weights = allocate(norm->width, sizeof *weights);
    double *const point = allocate(norm->width, sizeof *point);
    slice_read(&layer->weight, largest, 1, weights);
    norm_fold(norm, weights, 0, point);
    for (size_t i = 0; units[largest].centre < 0 && i < norm->width; i++)
        point[i] = -point[i];
    peak.witness = norm_witness(norm, point);
    double *const output = output_for(norm, peak.witness);
    peak.reached = dot_mixed(weights, output, norm->width) + units[largest].bias;
    free(output);
    free(point);
    free(weights);
    return peak;
}
