/* A model's rows by kind: those whose names differ only in their layers' numbers. */
#ifndef ACTPREC_TENSOR_LIVE_KINDS_H
#define ACTPREC_TENSOR_LIVE_KINDS_H

#include "tensor/analysis.h"

struct row_kind {
    char *pattern; /* the name, with * for each number */
    const struct tensor_result **rows;
    size_t count;
    const struct tensor_result *worst; /* the first in which an overflow starts; if there is none, the largest */
    size_t causes;                     /* how many rows an overflow starts in */
    double cause_amax;                 /* the largest magnitude in those; infinite if one is not finite */
    size_t storage;
};

/* The rows that count under one storage. */
struct live_survey {
    size_t storage;
    /* Those in which an overflow starts, in the order of computing; then the others, by their largest magnitude. Kinds
     * that only inherit an overflow, or only repeat another's largest value, are left out. */
    struct row_kind *kinds;
    size_t kind_count, cause_kinds;
    const struct tensor_result *first, *largest; /* `first` overflows first, and is NULL if none does */
    size_t judged, overflowing, causes;
};

struct live_survey live_survey_of(const struct tensor_analysis *analysis, size_t storage);
void live_survey_free(struct live_survey *survey);

/* The first number in a row's name; NaN if it has none. */
double live_depth_of(const struct tensor_result *row);

static inline bool live_is_judged(const struct tensor_result *row, size_t storage)
{
    return row->casts[storage].outcome.excuse == EXCUSE_NONE;
}

#endif
