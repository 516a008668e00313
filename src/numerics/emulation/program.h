/* A formula compiled for one arithmetic: straight-line steps, each correctly rounded to its own format. */
#ifndef ACTPREC_NUMERICS_EMULATION_PROGRAM_H
#define ACTPREC_NUMERICS_EMULATION_PROGRAM_H

#include "numerics/reference/piece_cache.h"

#include <math.h>

enum arithmetic_kind { ARITHMETIC_FORMAT, ARITHMETIC_EAGER, ARITHMETIC_EXACT, ARITHMETIC_EXTERNAL };

struct arithmetic {
    enum arithmetic_kind kind;
    bool worst_case;      /* approximate steps go to the ends of their ranges; otherwise they change nothing */
    struct format format; /* of each untyped operation */
};

const char *arithmetic_name(const struct arithmetic *arithmetic);

enum { NO_STEP = -1, MAX_APPROXIMATE_STEPS = 8, ON_CPU = 1 << MAX_APPROXIMATE_STEPS };

struct step {
    enum op op; /* OP_NUMBER for any constant, OP_CAST for any plain rounding */
    int32_t operand[MAX_OPERANDS];
    struct format format;
    /* A constant's value; an input's number; in a power with one operand, the constant part; or, in an approximate
     * step, 1 for the top of its range and -1 for the bottom. */
    double constant;
    bool differs_on_cpu; /* a constant that PyTorch's CPU rounds further, */
    double on_cpu;       /* to this */
    bool constant_base;
    bool scalar; /* only step_result can run it: it is approximate, or reads or gives fp64 values */
    bool stores; /* it keeps the result of the step before in a type narrower than its arithmetic */
    const struct annotation *annotation; /* of an approximate step */
    struct piece_cache *cache;           /* for a transcendental function of one operand */
    struct piece_cache *pair_cache;      /* for a power of two operands: the formula x^u */
    node_id node;                        /* the node of `expr` that it computes or stores */
};

struct program {
    struct expr *expr;
    struct step *steps;
    size_t count;
    /* Under worst_case, or where PyTorch's CPU and GPU differ, `result` is the highest of the outcomes, and `lowest` is
     * an earlier step. */
    int32_t result, lowest; /* `lowest` is NO_STEP if there is one outcome */
};

/* Refuses a formula that has too many outcomes under worst_case. Only one that passes may be compiled. */
bool program_check(const struct formula *formula, const struct arithmetic *arithmetic, struct error *error);
struct program program_compile(const struct formula *formula, const struct arithmetic *arithmetic,
                               const struct format *in, const struct format *out, struct piece_caches *caches);
/* One outcome alone: bit k of `tops` sends the kth approximate step to the top of its range, and ON_CPU chooses that
 * device. */
struct program program_compile_outcome(const struct formula *formula, const struct arithmetic *arithmetic,
                                       const struct format *in, const struct format *out, struct piece_caches *caches,
                                       unsigned tops);
void program_free(struct program *program);

/* The plain emulation, on MPFR. `unrounded` stands for the exact result as an exact_result's value does; in
 * fp64 it is already rounded. */
bool plain_has_rule(enum op op);
double step_unrounded(const struct step *step, const double operand[MAX_OPERANDS], struct evaluator *evaluator);
double step_result(const struct step *step, const double operand[MAX_OPERANDS], struct evaluator *evaluator);
/* Leaves each step's result in `values`. */
double program_run(const struct program *program, const double input[INPUT_COUNT], double *values,
                   struct evaluator *evaluator);

/* The outcome that is further from the exact result r; one that is not finite comes first. */
static inline double worst_outcome(double lowest, double highest, double r)
{
    return !isfinite(highest) || (isfinite(lowest) && !(r - lowest > highest - r)) ? highest : lowest;
}

/* The result of a run that left `values`. */
static inline double program_outcome(const struct program *program, const double *values, double r)
{
    const double highest = values[program->result];
    return program->lowest == NO_STEP ? highest : worst_outcome(values[program->lowest], highest, r);
}

#endif
