/* What a sweep, merge and check share: from the gate options to the verdicts, and the writers of those. */
#ifndef ACTPREC_COMMAND_GATING_H
#define ACTPREC_COMMAND_GATING_H

#include "analysis/sweep/findings.h"
#include "base/outfile.h"
#include "command/command.h"
#include "gate/gate.h"
#include "output/sweep/report.h"

/* The record of each of those commands begins with one. Start it zeroed, and close it whatever happens. */
struct gating {
    struct gate gate;
    struct sweep *sweep;          /* the one to report on, */
    struct row_findings findings; /* and its findings; or else */
    const char *suite;            /* its path */
    struct outfile baseline;
};

/* For a sweep that is prepared and has not been run or concluded. Without gate options, the gate stays empty. */
bool gating_open_sweep(struct gating *gating, const struct arguments *arguments, struct sweep *sweep,
                       struct error *error);

/* The two steps of that, for a suite: add each check, then open the files. `baseline` may be NULL. */
bool gating_add(struct gating *gating, const struct arguments *arguments, struct check check, struct error *error);
bool gating_open_files(struct gating *gating, const struct arguments *arguments, const char *baseline,
                       struct error *error);

/* Once the sweeps have run: ranks the findings, judges the rows, and writes the baseline if it is to be updated. */
bool gating_judge(struct gating *gating, struct outcome *outcome, struct error *error);
void gating_close(struct gating *gating);

/* For a sweep. The caller frees it. */
struct sweep_report gating_report(const struct outcome *outcome);
bool gating_write(FILE *out, const struct outcome *outcome, struct error *error);
json_t *gating_document(const struct outcome *outcome);
void gating_log(FILE *out, const struct outcome *outcome, enum gate_detail detail);
struct gate_cases gating_cases(const struct outcome *outcome);

#endif
