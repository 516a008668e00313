/* Whether negating the ranging input negates y and r, as the u of a gated unit does. docs/internals/shortcuts.md argues
 * it. */
#ifndef ACTPREC_SWEEP_SHORTCUTS_SYMMETRY_H
#define ACTPREC_SWEEP_SHORTCUTS_SYMMETRY_H

#include "sweep/engine/worker.h"

struct symmetry {
    bool is_odd;    /* so an input and its negative have the same classes and errors */
    bool is_linear; /* r is even proportional to that input */
};

/* Not for y from outside. */
struct symmetry job_symmetry(const struct row_job *job);

#endif
