/* The correctly rounded reference: a formula's enclosure, refined until everything asked of it is certain.
 * Formulas here come from exact_formula. */
#ifndef ACTPREC_NUMERICS_EXACT_REFERENCE_H
#define ACTPREC_NUMERICS_EXACT_REFERENCE_H

#include "numerics/exact/evaluate.h"

/* An exact result r. `value` stands for it: the format in question rounds and classes the two alike. */
struct exact_result {
    double value; /* NaN if there is none, and `rest` is then the enum value_status */
    double rest;  /* r - value */
};

static inline enum value_status exact_status(struct exact_result exact)
{
    return exact.value == exact.value ? VALUE_KNOWN : (enum value_status)exact.rest;
}

/* Whether all reals from lo to hi have one sign, rounding, spacing, and side of each of the format's limits. */
bool reals_are_alike(const struct format *format, double lo, double hi);

/* What is wanted of an enclosure. `is_met` may leave what it finds in the context. */
struct goal {
    bool (*is_met)(const struct domain *domain, struct enclosure value, interval range, void *context);
    void *context;
};

/* Encloses the formula at a point ever more tightly, until the goal is met or the precision reaches its cap. */
enum value_status reference_refine(struct evaluator *evaluator, const struct formula *formula,
                                   const double input[INPUT_COUNT], const struct goal *goal);

struct exact_result reference_at(struct evaluator *evaluator, const struct formula *formula,
                                 const double input[INPUT_COUNT], const struct format *format);
/* r rounded to the nearest double, for any finite inputs; NaN if it has no known value. */
double reference_nearest_double(struct evaluator *evaluator, const struct formula *formula,
                                const double input[INPUT_COUNT]);
/* |y - r| for the r that reference_at last found, however small it is beside r. */
double reference_distance(struct evaluator *evaluator, double y);

/* The limit as x goes to an infinity; NaN if it is not known. A formula `settles` if, sines and cosines apart, it is
 * monotonic from some modest x on, as the catalogue's are. One far point then shows the limit. */
double reference_limit(struct evaluator *evaluator, const struct formula *formula, bool negative, bool settles);

/* A constant sub-expression of any formula, for rounding to `format`. NaN if it has no known value. */
double reference_constant(const struct expr *expr, node_id id, const struct format *format);
/* Refuses a constant that has no value or an absurd size, among the nodes from `first` on, which `source` spelt. */
bool check_constants(const struct expr *expr, node_id first, const char *source, struct error *error);

#endif
