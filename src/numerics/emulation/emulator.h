/* The fast emulation. A plan pushes the inputs' ranges through the program, which resolves branches and turns many
 * steps into constants; what is left runs in vector loops. One emulator belongs to one thread. */
#ifndef ACTPREC_NUMERICS_EMULATION_EMULATOR_H
#define ACTPREC_NUMERICS_EMULATION_EMULATOR_H

#include "numerics/emulation/program.h"
#include "numerics/vector/lanes.h"

struct emulator;

/* `result` is the step whose values are wanted. */
struct emulator *emulator_new(const struct program *program, int32_t result, const struct lanes *lanes);
void emulator_free(struct emulator *emulator);

/* What the plan proved of y. */
struct shape {
    bool constant;
    double value;  /* if constant */
    double degree; /* as in struct range */
    double slope;  /* y is exactly this times the ranging input; 0 if not */
};

/* Prepares for blocks in which the ranging input lies in [lo, hi], and the others are as in `place`. */
struct shape emulator_plan(struct emulator *emulator, const struct place *place, double lo, double hi);
/* The results last until the next call. */
const double *emulator_run(struct emulator *emulator, const double *x, size_t n);

#endif
