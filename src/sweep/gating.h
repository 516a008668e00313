/* What a sweep, merge and check share: from the gate options to a gate and its baseline. */
#ifndef ACTPREC_SWEEP_GATING_H
#define ACTPREC_SWEEP_GATING_H

#include "base/outfile.h"
#include "options/options.h"
#include "sweep/gate/gate.h"

/* Start it zeroed, and close it whatever happens. */
struct gating {
    struct gate gate;
    const char *suite; /* its path, under check */
    struct outfile baseline;
};

/* Add each check, then open the files. `baseline` may be NULL. */
bool gating_add(struct gating *gating, const struct arguments *arguments, struct check check, struct error *error);
bool gating_open_files(struct gating *gating, const struct arguments *arguments, const char *baseline,
                       struct error *error);

/* Once every check is judged: writes the baseline, if it is to be updated. */
bool gating_finish(struct gating *gating, struct error *error);
void gating_close(struct gating *gating);

#endif
