#include "model/weights.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/parallel.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { BATCH = 1 << 12, TASK = 1 << 18, TASKS_BETWEEN_RELEASES = 64, ROWS_AT_ONCE = 64 };

struct weight_sizes sizes_of_slice(const struct slice *slice, double offset)
{
    struct weight_sizes sizes = {.count = (double)(slice->rows * slice->columns)};
    float *const values = allocate(ROWS_AT_ONCE * slice->columns, sizeof *values);
    for (size_t first = 0; first < slice->rows; first += ROWS_AT_ONCE) {
        const size_t rows = size_min(ROWS_AT_ONCE, slice->rows - first);
        slice_read(slice, first, rows, values);
        for (size_t i = 0; i < rows * slice->columns; i++) {
            const double value = values[i] + offset;
            sizes.largest = fabs(value) > fabs(sizes.largest) ? value : sizes.largest;
            sizes.squares += value * value;
        }
    }
    free(values);
    return sizes;
}

struct weight_scan {
    const struct tensor_file *file;
    const struct tensor *tensor;
    float *largest; /* of each task */
};

static bool scan_part(void *context, size_t thread, size_t task, struct error *error)
{
    (void)thread;
    const struct weight_scan *const scan = context;
    const uint64_t end = size_min((task + 1) * TASK, scan->tensor->count);
    float values[BATCH], largest = 0;
    for (uint64_t first = task * TASK; first < end; first += BATCH) {
        const size_t count = size_min(BATCH, end - first);
        tensor_read_floats(scan->tensor, first, count, values);
        for (size_t i = 0; i < count; i++) {
            if (fabsf(values[i]) <= fabsf(largest))
                continue;
            if (!isfinite(values[i]))
                return fail_input(error,
                                  "tensor '%.200s' holds %s at element %llu; every weight must be finite in fp32",
                                  scan->tensor->name, digits_rounded(values[i], 3).text, (unsigned long long)first + i);
            largest = values[i];
        }
    }
    scan->largest[task] = largest;
    if (task % TASKS_BETWEEN_RELEASES == TASKS_BETWEEN_RELEASES - 1)
        tensor_file_release_pages(scan->file);
    return true;
}

bool largest_weight(const struct checkpoint *checkpoint, size_t threads, double *largest, const struct tensor **holder,
                    struct error *error)
{
    bool ok = true;
    uint64_t resident = 0;
    *holder = NULL;
    for (size_t t = 0; ok && t < checkpoint->file.count; t++) {
        const struct tensor *const tensor = &checkpoint->file.tensors[t];
        const size_t tasks = checkpoint->loaded[t] ? (tensor->count + TASK - 1) / TASK : 0;
        struct weight_scan scan = {&checkpoint->file, tensor, allocate(tasks, sizeof(float))};
        ok = parallel_for(threads, tasks, scan_part, &scan, error);
        for (size_t i = 0; ok && i < tasks; i++) {
            if (!*holder || fabsf(scan.largest[i]) > fabs(*largest)) {
                *largest = scan.largest[i];
                *holder = tensor;
            }
        }
        free(scan.largest);
        if ((resident += tensor->count) > TASK) {
            tensor_file_release_pages(&checkpoint->file);
            resident = 0;
        }
    }
    return ok;
}
