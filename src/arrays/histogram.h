/* The histogram of a file's tensors, in bounded memory: a large one lies in temporary files. */
#ifndef ACTPREC_ARRAYS_HISTOGRAM_H
#define ACTPREC_ARRAYS_HISTOGRAM_H

#include "arrays/file.h"
#include "base/parallel.h"
#include "numerics/stats/distribution.h"

struct tensor_histogram {
    struct histogram histogram;
    struct store values, before;
};

/* The format of the file's elements; for a mixture, the one that holds them all, or fp32. */
struct format tensor_file_format(const struct tensor_file *file);

/* Rounds each finite element to the format: to nearest, saturating. Free the histogram on failure too. */
bool tensor_histogram_take(const struct tensor_file *file, const struct format *format, struct progress *progress,
                           struct tensor_histogram *histogram, struct error *error);
void tensor_histogram_free(struct tensor_histogram *histogram);

#endif
