/* The extreme of a difference d(x) over a range of the reals, by branch and bound. Every part of the range is either
 * bounded with intervals or split, so a kink or a narrow peak cannot slip between samples. */
#ifndef ACTPREC_COMPARE_SEARCH_H
#define ACTPREC_COMPARE_SEARCH_H

#include "numerics/catalog/function.h"
#include "numerics/exact/evaluate.h"

/* What is measured: |d|, or how far d falls below zero. */
enum gap_kind { GAP_EITHER_SIDE, GAP_BELOW };

struct gap {
    double size, at; /* the largest found; NaN at an x where d has no known value */
    double bound;    /* no gap in the range exceeds this */
};

/* a - b, ready for the exact layer. The caller frees its expr. */
struct formula difference_of(const struct function *a, const struct function *b);
/* The nearest double, but never zero for a value that is known not to be; NaN if there is no known value. */
double formula_at(struct evaluator *evaluator, const struct formula *formula, double x);

double gap_at(struct evaluator *evaluator, const struct formula *difference, enum gap_kind kind, double x);
struct gap gap_search(const struct formula *difference, enum gap_kind kind, double lo, double hi);

#endif
