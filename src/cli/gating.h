/* The gate options, as a sweep, merge and check share them: from the arguments to the verdicts and their files. */
#ifndef ACTPREC_CLI_GATING_H
#define ACTPREC_CLI_GATING_H

#include "cli/commands.h"
#include "gate/gate.h"

/* Start it zeroed, and close it whatever happens. */
struct gating {
    struct gate gate;
    const char *suite; /* its path, under check */
    struct outfile baseline, junit;
};

/* For a sweep that is prepared and has not been run or concluded. Without gate options, the gate stays empty. */
bool gating_open_sweep(struct gating *gating, const struct arguments *arguments, struct sweep *sweep,
                       struct error *error);

/* The two steps of that, for a suite: add each check, then open the files. `baseline` may be NULL. */
bool gating_add(struct gating *gating, const struct arguments *arguments, struct check check, struct error *error);
bool gating_open_files(struct gating *gating, const struct arguments *arguments, const char *baseline,
                       struct error *error);

/* Once the sweeps have run: judges their rows, writes the baseline and the JUnit file, and prints the results. `sweep`
 * is the one to report on, or NULL for a suite. */
bool gating_present(struct gating *gating, struct invocation *invocation, struct sweep *sweep, struct error *error);
void gating_close(struct gating *gating);

#endif
