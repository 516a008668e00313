#include "model/checkpoint/slice.h"

#include "base/memory.h"

#include <stdlib.h>

struct slice slice_whole(const struct tensor *tensor, size_t rows, size_t columns)
{
    return (struct slice){tensor, rows, columns, .outputs = rows, .period = rows, .run = rows};
}

static size_t output_of(const struct slice *slice, size_t row)
{
    return row / slice->run * slice->period + slice->first + row % slice->run;
}

static void read_transposed(const struct slice *slice, size_t first, size_t count, float *values)
{
    const size_t lowest = output_of(slice, first), span = output_of(slice, first + count - 1) + 1 - lowest;
    float *const stored = allocate(span, sizeof *stored);
    size_t *const places = allocate(count, sizeof *places);
    for (size_t row = 0; row < count; row++)
        places[row] = output_of(slice, first + row) - lowest;
    for (size_t column = 0; column < slice->columns; column++) {
        tensor_read_floats(slice->tensor, slice->start + column * slice->outputs + lowest, span, stored);
        for (size_t row = 0; row < count; row++)
            values[row * slice->columns + column] = stored[places[row]];
    }
    free(places);
    free(stored);
}

void slice_read(const struct slice *slice, size_t first, size_t count, float *values)
{
    if (slice->transposed) {
        read_transposed(slice, first, count, values);
        return;
    }
    for (size_t row = 0, together; row < count; row += together) {
        together = size_min(count - row, slice->run - (first + row) % slice->run);
        tensor_read_floats(slice->tensor, slice->start + output_of(slice, first + row) * slice->columns,
                           together * slice->columns, values + row * slice->columns);
    }
}

double *slice_vector(const struct slice *slice, size_t count, double absent)
{
    double *const vector = allocate(count, sizeof *vector);
    float *const stored = allocate(count, sizeof *stored);
    if (slice->tensor)
        slice_read(slice, 0, count, stored);
    for (size_t i = 0; i < count; i++)
        vector[i] = slice->tensor ? stored[i] : absent;
    free(stored);
    return vector;
}
