/* What a sweep and merge share: the gate, the findings and the pictures of one sweep. */
#ifndef ACTPREC_SWEEP_JUDGED_SWEEP_H
#define ACTPREC_SWEEP_JUDGED_SWEEP_H

#include "sweep/gate/gate.h"
#include "sweep/plot/pictures.h"

/* Start it zeroed, and close it whatever happens. */
struct judged_sweep {
    struct sweep *sweep;
    struct sweep_gate gate;
    struct sweep_pictures pictures;
};

/* For a sweep that is prepared, and has not been run or concluded. */
bool judged_sweep_open(struct judged_sweep *judged, const struct job *job, struct sweep *sweep, struct error *error);
/* Once it has: judges the rows, and makes the report. */
bool judged_sweep_report(struct judged_sweep *judged, struct job *job, struct error *error);
void judged_sweep_close(struct judged_sweep *judged);

#endif
