/* What a sweep and merge share: the findings of one sweep, its gate if it has one, and their writers. */
#ifndef ACTPREC_SWEEP_JUDGED_SWEEP_H
#define ACTPREC_SWEEP_JUDGED_SWEEP_H

#include "options/command.h"
#include "sweep/gating.h"
#include "sweep/words/report.h"

/* The record of both commands begins with one. Start it zeroed, and close it whatever happens. */
struct judged_sweep {
    struct sweep *sweep;
    struct gating gating;
    struct row_findings findings;
};

/* For a sweep that is prepared, and has not been run or concluded. */
bool judged_sweep_open(struct judged_sweep *judged, const struct arguments *arguments, struct sweep *sweep,
                       struct error *error);
/* Once it has: ranks the findings, and judges the rows. */
bool judged_sweep_finish(struct outcome *outcome, struct error *error);
void judged_sweep_close(struct judged_sweep *judged);

/* The caller frees it. */
struct sweep_report judged_sweep_report(const struct outcome *outcome);
bool judged_sweep_write(FILE *out, const struct outcome *outcome, struct error *error);
json_t *judged_sweep_document(const struct outcome *outcome);
void judged_sweep_log(FILE *out, const struct outcome *outcome, enum gate_detail detail);
struct gate_cases judged_sweep_cases(const struct outcome *outcome);

#endif
