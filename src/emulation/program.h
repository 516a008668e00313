/* A formula compiled for one arithmetic: straight-line steps, each correctly rounded to its own format. */
#ifndef ACTPREC_EMULATION_PROGRAM_H
#define ACTPREC_EMULATION_PROGRAM_H

#include "base/accessor.h"
#include "reference/piece_cache.h"

enum arithmetic_kind { ARITHMETIC_FORMAT, ARITHMETIC_EAGER, ARITHMETIC_EXACT, ARITHMETIC_EXTERNAL };

struct arithmetic {
    enum arithmetic_kind kind;
    struct format format; /* of each operation */
};

ACCESSOR const char *arithmetic_name(const struct arithmetic *arithmetic);

enum { NO_STEP = -1 };

struct step {
    enum op op; /* OP_NUMBER for any constant, OP_CAST for any plain rounding */
    int32_t operand[MAX_OPERANDS];
    struct format format;
    /* A constant's value; an input's number; or, in a power with one operand, the constant part. */
    double constant;
    bool constant_base;
    struct piece_cache *cache; /* for a transcendental function of one operand */
    node_id node;              /* the node of `expr` that it computes or stores */
};

struct program {
    struct expr *expr;
    struct step *steps;
    size_t count;
    int32_t result;
};

struct program program_compile(const struct formula *formula, const struct arithmetic *arithmetic,
                               const struct format *in, const struct format *out, struct piece_caches *caches);
void program_free(struct program *program);

/* The plain emulation, on MPFR. `unrounded` stands for the exact result as a struct truth's value does. */
double step_unrounded(const struct step *step, const double operand[MAX_OPERANDS], struct evaluator *evaluator);
double step_result(const struct step *step, const double operand[MAX_OPERANDS], struct evaluator *evaluator);
/* Leaves each step's result in `values`. */
double program_run(const struct program *program, const double input[INPUT_COUNT], double *values,
                   struct evaluator *evaluator);

#endif
