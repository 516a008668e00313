/* Tensors stored under scaling recipes: from the options as text, to a row for each tensor, format and recipe. */
#ifndef ACTPREC_ANALYSIS_TENSOR_ANALYSIS_H
#define ACTPREC_ANALYSIS_TENSOR_ANALYSIS_H

#include "analysis/sweep/sweep.h"
#include "tensor/file.h"
#include "tensor/recipe.h"

enum { LEAST_MAGNITUDE_EXPONENT = -149, MAGNITUDE_BINADES = 128 - LEAST_MAGNITUDE_EXPONENT };

/* One way to store a tensor. */
struct storage {
    struct format format; /* of the elements */
    struct recipe recipe;
};

/* What a storage does to a tensor. */
struct cast_figures {
    uint64_t saturated, lost;
    double squared_error;
    double relative_error; /* the norm of the error over that of the activations; 0 if all are zero */
    double tensor_unit;    /* what a stored 1 would stand for under one scale for the tensor */
};

/* The figures leave out the elements that are not finite. */
struct tensor_result {
    const char *file;
    size_t step; /* the file's number */
    char *name;  /* NULL if it has none */
    char *label; /* "FILE: NAME", printable; only the name if the analysis has one file */
    char *shape; /* "4 x 6" */
    struct format format;
    uint64_t elements, nonfinite, true_zero, nonzeros;
    float amax;
    double squared_norm;
    uint64_t magnitudes[MAGNITUDE_BINADES]; /* how many non-zeros each binade holds */
    struct cast_figures *casts;             /* for each storage */
    const struct tensor_result *earlier;    /* the same tensor in the last file that had it */
};

/* Everything in it is borrowed, and must outlive the analysis. */
struct tensor_request {
    const char *text[SETTING_COUNT]; /* of these: fn, def, up, fmt and threads */
    const char *scaling;
    const struct words *paths;
    struct tensor_choice choice;
    struct progress *progress;
};

struct tensor_analysis {
    struct tensor_request request;
    struct function_list functions; /* one, or none for x itself */
    size_t threads;
    struct storage *storages;
    size_t storage_count;
    struct tensor_result **results;
    size_t result_count;
    struct words notes; /* from the readers, each with its file's name */
};

/* Checks every option. Free the analysis on failure too. */
bool tensor_analysis_prepare(const struct tensor_request *request, struct tensor_analysis *analysis,
                             struct error *error);
bool tensor_analysis_run(struct tensor_analysis *analysis, struct error *error);
void tensor_analysis_free(struct tensor_analysis *analysis);

#endif
