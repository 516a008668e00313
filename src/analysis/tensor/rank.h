/* Which storages hold an analysis's tensors, and which to choose. */
#ifndef ACTPREC_ANALYSIS_TENSOR_RANK_H
#define ACTPREC_ANALYSIS_TENSOR_RANK_H

#include "analysis/tensor/analysis.h"

/* The share of its non-zeros that a tensor may lose and still count as held. */
extern const double tolerable_loss;

/* How a storage fares: on one tensor, or at its worst over all of them. */
struct assessment {
    size_t storage;
    double error, loss; /* the relative error, infinite for NaN; the share of the non-zeros that is lost */
    double score;       /* their sum: a few outliers can hold the whole norm, so the error alone would hide the loss */
    size_t failures;    /* tensors not held: too much is lost, or the error is more than rounding can explain */
};

/* The storages in order of score, without repeats. */
struct ranking {
    const struct tensor_result *result; /* NULL for all the tensors together */
    size_t number;                      /* among the analysis's results */
    struct assessment *assessments;
    size_t count;
};

struct tensor_rankings {
    struct ranking *tensors; /* one for each result, worst first */
    size_t tensor_count;
    struct ranking overall;
    /* The best of the narrowest storages that hold every tensor; if none does, the best of all. */
    const struct assessment *choice;
    const struct assessment *simpler; /* one as narrow, with a cheaper recipe, that holds them too; or NULL */
};

struct tensor_rankings tensor_rankings_of(const struct tensor_analysis *analysis);
void tensor_rankings_free(struct tensor_rankings *rankings);

#endif
