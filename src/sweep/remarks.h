/* What a report owes to the way its options and code were read. */
#ifndef ACTPREC_SWEEP_REMARKS_H
#define ACTPREC_SWEEP_REMARKS_H

#include "sweep/sweep.h"

/* Fills in the remarks of a sweep whose rows are laid out. Refuses a --param that no code uses. */
bool sweep_remark(struct sweep *sweep, bool worst_case, struct error *error);

/* Once the rows have run. */
void sweep_remark_on_kernel(struct sweep *sweep);

#endif
