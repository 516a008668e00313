#include "model/bounds/matrix.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>

enum { LANES = 8 };

struct matrix matrix_new(size_t rows, size_t columns)
{
    return (struct matrix){allocate(rows * columns, sizeof(double)), rows, columns, columns, false};
}

struct matrix32 matrix32_new(size_t rows, size_t columns)
{
    return (struct matrix32){allocate(rows * columns, sizeof(float)), rows, columns, columns, false};
}

/* The sums are independent, so that the additions overlap and the compiler can use vectors. */
#define DEFINE_DOT(name, left, right, of_left)                                                                         \
    double name(const left *a, const right *b, size_t count)                                                           \
    {                                                                                                                  \
        double sums[LANES] = {0}, total = 0;                                                                           \
        size_t i = 0;                                                                                                  \
        for (; i + LANES <= count; i += LANES)                                                                         \
            _Pragma("GCC unroll 8") for (size_t lane = 0; lane < LANES; lane++) sums[lane] +=                          \
                of_left(a[i + lane]) * (double)b[i + lane];                                                            \
        for (; i < count; i++)                                                                                         \
            total += of_left(a[i]) * (double)b[i];                                                                     \
        for (size_t lane = 0; lane < LANES; lane++)                                                                    \
            total += sums[lane];                                                                                       \
        return total;                                                                                                  \
    }

DEFINE_DOT(dot, double, double, (double))
DEFINE_DOT(dot32, float, float, (double))
DEFINE_DOT(dot_mixed, float, double, (double))
DEFINE_DOT(absolute_dot, float, double, (double)fabsf)

void add_multiple32(double *sum, double factor, const float *vector, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * vector[i];
}

void subtract_mean(double *vector, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += vector[i];
    const double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        vector[i] -= mean;
}

void add_multiple(double *sum, double factor, const double *vector, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * vector[i];
}

double normalise(double *vector, size_t count)
{
    const double length = sqrt(dot(vector, vector, count)), factor = length > 0 ? 1 / length : 0;
    for (size_t i = 0; i < count; i++)
        vector[i] *= factor;
    return length;
}

double largest_element(const double *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fabs(values[i]) > fabs(largest) ? values[i] : largest;
    return largest;
}

size_t panel_count(size_t total, size_t size)
{
    return (total + size - 1) / size;
}

struct matrix_panel panel_at(size_t total, size_t size, size_t index)
{
    return (struct matrix_panel){index * size, size_min(size, total - index * size)};
}

size_t tile_count(size_t total, size_t size)
{
    const size_t panels = panel_count(total, size);
    return panels * (panels + 1) / 2;
}

void tile_at(size_t total, size_t size, size_t index, struct matrix_panel *rows, struct matrix_panel *columns)
{
    size_t row = 0;
    while (index > row)
        index -= ++row;
    *rows = panel_at(total, size, row);
    *columns = panel_at(total, size, index);
}

struct panel_job {
    size_t total, size;
    panel_function *run;
    void *context;
};

static bool run_panel(void *context, size_t thread, size_t task, struct error *error)
{
    (void)thread;
    (void)error;
    const struct panel_job *const job = context;
    job->run(job->context, panel_at(job->total, job->size, task));
    return true;
}

void for_each_panel(size_t threads, size_t total, size_t size, panel_function *run, void *context)
{
    struct error never;
    parallel_for(threads, panel_count(total, size), run_panel, &(struct panel_job){total, size, run, context}, &never);
}

struct ranked {
    double value;
    size_t index;
};

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked *const left = a, *const right = b;
    const int order = (left->value < right->value) - (left->value > right->value);
    return order ? order : (left->index > right->index) - (left->index < right->index);
}

size_t *descending_order(const double *values, size_t count)
{
    struct ranked *const ranked = allocate(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++)
        ranked[i] = (struct ranked){values[i], i};
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    size_t *const order = allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = ranked[i].index;
    free(ranked);
    return order;
}
