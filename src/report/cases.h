/* Any command's gate as named cases in words, which is all that JUnit and GitHub need. */
#ifndef ACTPREC_REPORT_CASES_H
#define ACTPREC_REPORT_CASES_H

#include "base/text.h"

enum gate_detail { GATE_BRIEF, GATE_WITH_CHECKS };

/* It owns its texts. */
struct gate_case {
    char *group, *title;
    char *message, *account; /* the first failure in a sentence, and all of them in lines; NULL if it passed */
    struct words notes;
};

/* A zeroed one is empty. */
struct gate_cases {
    char *headline;
    const char *file; /* that annotations are pinned to; may be NULL */
    struct gate_case *items;
    size_t count, failed;
    bool improved;
    struct words warnings;
};

void gate_cases_add(struct gate_cases *cases, struct gate_case added);
/* The headline, and why the first case that failed did. The caller frees it. */
char *gate_cases_outcome(const struct gate_cases *cases);
/* Moves the cases of `more` over, under the name of their check, and frees it. */
void gate_cases_take(struct gate_cases *cases, const char *check, struct gate_cases *more);
void gate_cases_free(struct gate_cases *cases);

#endif
