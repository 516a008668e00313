/* Whether negating the ranging input negates y and r, as the u of a gated unit does. docs/shortcuts.md argues it. */
#ifndef ACTPREC_SWEEP_SHORTCUTS_SYMMETRY_H
#define ACTPREC_SWEEP_SHORTCUTS_SYMMETRY_H

#include "sweep/engine/worker.h"

/* If so, the two inputs have the same classes and errors, and r is even proportional to that input. Not for y from
 * outside. */
bool job_is_odd(const struct row_job *job);

#endif
