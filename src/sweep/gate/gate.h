/* The gate of one or more sweeps: checks and a baseline go in, and a verdict on each row comes out. */
#ifndef ACTPREC_SWEEP_GATE_GATE_H
#define ACTPREC_SWEEP_GATE_GATE_H

#include "base/outfile.h"
#include "sweep/gate/verdict.h"

enum baseline_use { BASELINE_NONE, BASELINE_COMPARE, BASELINE_UPDATE };

/* Start it zeroed, and free it whatever happens. */
struct sweep_gate {
    struct check *checks;
    size_t check_count;
    enum baseline_use use;
    const char *baseline_path;
    struct baseline baseline; /* the one that was read, or the one to write */
    struct outfile new_baseline;
    struct words dropped;     /* the titles of the rows that only the replaced baseline has */
    struct words unjudged;    /* why each such row could not be judged */
    struct verdict *verdicts; /* one for each row of each check, in order; then the rows that only the baseline has */
    size_t verdict_count;
    size_t checks_judged, rows_judged;
};

/* Call it between preparing the check's sweep and running it. The arguments give its rules, but for the waivers. */
bool gate_add_check(struct sweep_gate *gate, const struct arguments *arguments, struct check check,
                    struct error *error);
/* Once every check is added and before any has run: reads the baseline, or makes sure that it may be replaced. `path`
 * may be NULL. */
bool gate_use_baseline(struct sweep_gate *gate, const struct arguments *arguments, const char *path,
                       struct error *error);
/* For each check in turn, once its sweep has run. It is the last to need the rows' bands. */
void gate_judge_next(struct sweep_gate *gate);
/* After the last check. A gate that has not failed, and could not be judged, is bad input. Otherwise this writes the
 * baseline, if that is to be updated. */
bool gate_finish(struct sweep_gate *gate, bool failed_elsewhere, struct error *error);
void sweep_gate_free(struct sweep_gate *gate);

#endif
