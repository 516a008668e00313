#include "support/networks.h"

#include "support/check.h"

#include <math.h>

enum { TENSORS_KEPT = 64, MOST_DIMENSIONS = 64 };

uint64_t network_seed;

double random_normal(void)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)random_below(&network_seed, 1 << 30) * 0x1p-30;
    return sum;
}

double random_weight(enum texture texture, double common)
{
    if (texture == TEXTURE_ALIGNED)
        return (float)(common * (1 + 0.02 * random_normal()));
    const double value = random_normal() * (texture == TEXTURE_HEAVY ? exp(random_normal()) : 1);
    return random_below(&network_seed, 12) ? (float)value : 0;
}

struct slice slice_of(const double *values, size_t rows, size_t columns)
{
    static struct tensor tensors[TENSORS_KEPT];
    static size_t made;
    struct tensor *const tensor = &tensors[made++ % TENSORS_KEPT];
    *tensor = (struct tensor){
        .count = rows * columns, .doubles = true, .width = sizeof(double), .data = (const void *)values};
    return slice_whole(tensor, rows, columns);
}

double stored_in(const struct format *format, double value)
{
    return format ? format_round(format, value) : value;
}

void plain_norm(const struct format *format, const double *gain, const double *shift, bool centred, double epsilon,
                const double *input, size_t width, double *output)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; centred && i < width; i++)
        mean += input[i] / (double)width;
    for (size_t i = 0; i < width; i++)
        squares += (input[i] - mean) * (input[i] - mean);
    for (size_t i = 0; i < width; i++) {
        const double z = squares > 0 ? (input[i] - mean) / sqrt(squares / (double)width + epsilon) : 0;
        output[i] = stored_in(format, stored_in(format, gain[i]) * stored_in(format, z) + stored_in(format, shift[i]));
    }
}

void plain_layer(const struct format *format, const double *weights, const double *biases, size_t rows, size_t columns,
                 const double *input, double *output)
{
    for (size_t row = 0; row < rows; row++) {
        double sum = 0;
        for (size_t i = 0; i < columns; i++)
            sum += stored_in(format, weights[row * columns + i]) * input[i];
        output[row] = stored_in(format, stored_in(format, sum) + stored_in(format, biases[row]));
    }
}

void climb_randomly(double (*height)(void *context, const double *point), void *context, size_t dimensions, int steps)
{
    double best[MOST_DIMENSIONS] = {0}, highest = -INFINITY, stride = 1;
    for (int step = 0; step < steps; step++) {
        double trial[MOST_DIMENSIONS];
        for (size_t i = 0; i < dimensions; i++)
            trial[i] = best[i] + stride * ((double)random_below(&network_seed, 1 << 20) * 0x1p-19 - 1);
        const double value = height(context, trial);
        stride *= value > highest ? 1.3 : 0.93;
        if (value > highest) {
            highest = value;
            memcpy(best, trial, sizeof best);
        }
    }
}
