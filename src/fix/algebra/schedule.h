/* From terms to steps. The order of a product decides whether it overflows on the way, so there are several. */
#ifndef ACTPREC_FIX_SCHEDULE_H
#define ACTPREC_FIX_SCHEDULE_H

#include "fix/algebra/terms.h"

/* The first is what a person would write. Those from PLAIN_SCHEDULES on use fma, and those from FUSED_SCHEDULES on also
 * make up for the rounding of an exponential's argument. */
enum { PLAIN_SCHEDULES = 5, FUSED_SCHEDULES = 7, SCHEDULES = 9 };

/* The steps of every candidate, in one graph. Its numbers may be negative, and are values of `constants`. */
struct steps {
    struct terms *terms;
    struct format constants;
    struct expr *graph;
    node_id (*of_term)[SCHEDULES];
    size_t term_count;
    double *rounded_off; /* by number: what the format could not hold of it */
    size_t number_count;
    uint32_t *users; /* by node, for steps_hold */
    size_t user_count;
};

struct steps steps_new(struct terms *terms, const struct format *constants);
void steps_free(struct steps *steps);

node_id steps_of_term(struct steps *steps, term_id term, int schedule);
node_id steps_number(struct steps *steps, double value);

static inline double steps_value(const struct steps *steps, node_id number)
{
    return mpq_get_d(steps->graph->numbers[steps->graph->nodes[number].detail].value);
}

/* exp or erfc of a step, corrected for the roundings that led to that step. */
node_id steps_compensated(struct steps *steps, enum op op, node_id argument);

/* Marks the steps that `root` needs, and returns how many of them were not yet marked. */
int steps_hold(struct steps *steps, node_id root);
void steps_release(struct steps *steps, node_id root);
/* How many are not marked. */
int steps_cost(struct steps *steps, node_id root);

/* As the text of a formula. The caller frees it. */
char *steps_spell(const struct steps *steps, node_id root);

#endif
