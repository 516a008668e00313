/* One step of a program on a block of lanes, with the same results as the plain emulation. */
#ifndef ACTPREC_NUMERICS_EMULATION_OPERATION_H
#define ACTPREC_NUMERICS_EMULATION_OPERATION_H

#include "numerics/emulation/program.h"
#include "numerics/vector/lanes.h"

/* What one thread's operations share. */
struct scratch {
    const struct lanes *lanes;
    struct piece_builder builder;
    struct format arguments; /* holds every operand */
    double rest[LANE_ARRAY], margin[LANE_ARRAY];
};

struct operation {
    const struct step *step;
    struct rounder rounder;
    bool holds_operands; /* the step's format has every value that its operands can have */
    struct cursor *cursor;
    struct ball_evaluator *balls; /* made when an operand first has no piece */
    struct piece local; /* of the function on the last range of its operand; PIECE_NONE if no piece covers that */
    /* The last operands that went to the plain emulation; narrow formats repeat them for whole blocks. */
    bool has_last;
    double last_operand[MAX_OPERANDS], last_result;
};

struct operation operation_for(const struct program *program, const struct step *step, struct scratch *scratch);
void operation_free(struct operation *operation);
/* One lane, by the plain emulation. */
double operation_on_mpfr(struct operation *operation, struct scratch *scratch, const double operand[MAX_OPERANDS]);
/* The first operand lies in [lo, hi], unless those are NaN. `out` is none of the operands. */
void operation_run(struct operation *operation, struct scratch *scratch, const double *const operand[MAX_OPERANDS],
                   double lo, double hi, double *out, size_t n);

#endif
