/* Tensors stored under scaling recipes: from the options as text, to a row for each tensor, format and recipe. */
#ifndef ACTPREC_TENSOR_ANALYSIS_H
#define ACTPREC_TENSOR_ANALYSIS_H

#include "arrays/file.h"
#include "base/bounds.h"
#include "base/parallel.h"
#include "tensor/bins.h"
#include "tensor/live/recording.h"
#include "tensor/quantity.h"

/* The share of the non-zeros from which their loss is worth a word, and which ends a window of scales. */
#define NOTABLE_LOSS 0.01

/* What a storage does to a tensor; docs/reference.md defines the figures. One that does not exist is NaN. */
struct cast_figures {
    double saturated, lost, broken;
    double saturated_share, lost_share, lost_mass, bias;
    double relative_error;   /* NaN also where a stored element is */
    double headroom;         /* of the format, with no scaling */
    bool overflows_unscaled; /* whatever the recipe */
    /* For the recipe `none`: the least and the greatest power of two that loses no notable share and saturates nothing.
     * There is none if lo > hi, or if they are NaN. */
    struct bounds window;
    double least_unit, most_unit; /* what a stored 1 stands for, over the blocks that hold anything */
    double first_saturated_step;  /* of this tensor in any file; one that is not finite counts too */
    bool held;
    struct row_outcome outcome; /* of a recorded row; else zeroed */
};

/* The figures leave out the elements that are not finite. */
struct tensor_result {
    const char *file;
    size_t file_number;
    double step; /* as the file's name gives it; else its place, from 1 */
    size_t number;
    char *name;  /* NULL if it has none */
    char *label; /* the name, or else the file's, made printable */
    uint64_t row_length, elements, nonfinite, true_zero, nonzeros;
    float amax;
    bool gradient;
    bool estimated;                /* only a histogram of it was given, which lacks the elements' last bits */
    double *binades;               /* for a picture: how many non-zeros each holds */
    struct row_traits traits;      /* of a recorded row; else zeroed */
    struct cast_figures *casts;    /* for each storage */
    struct tensor_result *earlier; /* the same tensor in the last file that had it */
    struct tensor_result *later;
};

/* Everything in it is borrowed, and must outlive the analysis. An option that is not given is NULL. */
struct tensor_request {
    struct quantity_request quantity;
    struct storage_request storages;
    const char *threads;
    const struct words *paths;
    struct tensor_choice choice;
    double max_relative_error; /* a gate's, or NaN: its verdict must not hang on an estimate */
    bool for_picture;
    struct progress *progress;
};

struct tensor_analysis {
    struct tensor_request request;
    struct quantity quantity;
    struct storage_list storages;
    bool recorded; /* the files hold histograms */
    struct recording recording;
    size_t threads;
    struct tensor_result **results;
    size_t result_count;
    struct words notes;
};

/* Free the analysis on failure too. */
bool tensor_analysis_run(const struct tensor_request *request, struct tensor_analysis *analysis, struct error *error);
void tensor_analysis_free(struct tensor_analysis *analysis);

/* A row's index among all: by result, then by storage. */
static inline size_t tensor_row(const struct tensor_analysis *analysis, const struct tensor_result *result,
                                size_t storage)
{
    return result->number * analysis->storages.count + storage;
}

#endif
