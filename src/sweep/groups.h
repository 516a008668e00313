/* A sweep's rows in groups, as reports and plots show them. */
#ifndef ACTPREC_SWEEP_GROUPS_H
#define ACTPREC_SWEEP_GROUPS_H

#include "sweep/sweep.h"

/* The rows of one function, format and order, which differ in arithmetic or variant. */
struct group {
    const struct row *rows;
    size_t count;
    const struct row *lead; /* the one in fp32 arithmetic, which real kernels use, or else the first */
};

/* Some of a sweep's functions. */
struct subject {
    const struct sweep *sweep;
    const struct function *functions;
    size_t count;
};

struct subject subject_of(const struct sweep *sweep);
/* These step through the groups of one function, or of a subject. Start with a zeroed group. */
bool next_group(const struct sweep *sweep, const struct function *function, struct group *group);
bool subject_next_group(const struct subject *subject, struct group *group);
/* A group's rows with the lead first. */
const struct row *group_layer(const struct group *group, size_t index);
bool has_fp32_arithmetic(const struct row_spec *spec);

/* Whether every group of the function has a row in fp32 arithmetic. */
bool has_fp32_lead(const struct sweep *sweep, const struct function *function);

#endif
