/* Runs candidates on some of a target's inputs as real code would, and grades them. It differs from the emulation in
 * three ways. A step that overflows fails, even if the result comes out right. A library's function may be a little
 * off, or flush its tail, and the result must bear that. And it uses this machine's doubles, with no proof: the sweep
 * of the finished formula is the proof. */
#ifndef ACTPREC_FIX_PROBE_H
#define ACTPREC_FIX_PROBE_H

#include "fix/algebra/schedule.h"
#include "fix/search/target.h"

struct probe;

struct probe *probe_new(const struct target *target, const struct steps *steps);
void probe_free(struct probe *probe);

/* At most MOST_SAMPLES places. Until the next call, the steps that candidates share are computed once. */
void probe_load(struct probe *probe, const size_t *places, size_t count);
/* Returns how many values it computed. */
uint64_t probe_grade(struct probe *probe, node_id root, grade *grades);

#endif
