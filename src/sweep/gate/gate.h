/* A run of the gates: checks and a baseline go in, and a verdict on each row comes out. */
#ifndef ACTPREC_SWEEP_GATE_GATE_H
#define ACTPREC_SWEEP_GATE_GATE_H

#include "sweep/gate/verdict.h"

enum baseline_use { BASELINE_NONE, BASELINE_COMPARE, BASELINE_UPDATE };

/* Start it zeroed. */
struct gate {
    struct check *checks;
    size_t check_count;
    enum baseline_use use;
    const char *baseline_path;
    struct baseline baseline; /* the one that was read, or the one to write */

    struct verdict *verdicts; /* one for each row of each check, in order; then the rows that only the baseline has */
    size_t verdict_count, failed, improved;
    size_t checks_judged, rows_judged;
};

/* Takes the check's rules and kernel options, on failure too. Call it between preparing the sweep and running it. */
bool gate_add_check(struct gate *gate, struct check check, struct error *error);
/* Once every check is added and before any has run: reads the baseline, or makes sure that it may be replaced. */
bool gate_use_baseline(struct gate *gate, const char *path, enum baseline_use use, struct error *error);
/* For each check in turn, once its sweep has run. It is the last to need the rows' bands. */
bool gate_judge_next(struct gate *gate, struct error *error);
/* After the last check. */
void gate_finish(struct gate *gate);
void gate_free(struct gate *gate);

#endif
