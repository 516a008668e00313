/* Approximate steps: `approx`, and NVIDIA's fast instructions, each an exact operation under such a step. */
#ifndef ACTPREC_NUMERICS_EXPR_APPROX_H
#define ACTPREC_NUMERICS_EXPR_APPROX_H

#include "numerics/expr/expr.h"

/* An instruction and its documented bounds. The argument that they speak of is the last. */
struct intrinsic {
    const char *name, *aliases; /* space-separated */
    int arity;
    enum op op;                  /* with one argument, OP_DIV is the reciprocal */
    struct tolerance fp32;       /* its ulps are fp32's */
    struct tolerance fp16, bf16; /* zero if the instruction has no such form */
    double ulps_per_unit;        /* adds floor(this * |argument|) to the ulps */
    struct {
        double lo, hi;
        struct tolerance tolerance;
    } exception;        /* another bound, for arguments from lo to hi */
    double zero_beyond; /* if not 0: the result is zero for a finite argument of greater size */
    bool flushes;       /* a subnormal argument counts as zero, and so gives zero */
};

/* NULL past the last. */
const struct intrinsic *intrinsic_at(size_t index);
/* NULL if there is none. */
const struct intrinsic *intrinsic_find(const char *name);

node_id expr_approx(struct expr *expr, node_id a, struct tolerance tolerance);
/* `b` is NO_NODE for an instruction with one argument. */
node_id expr_intrinsic(struct expr *expr, const struct intrinsic *intrinsic, node_id a, node_id b);

/* The least or the greatest value of the format that an OP_APPROX with these operands may give. */
double approximation_end(const struct annotation *annotation, const struct format *format, double a, double argument,
                         bool greatest);

#endif
