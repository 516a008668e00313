/* Any command's gate: a case for each row of its report, in order, and then any for rows that should have been there.
 */
#ifndef ACTPREC_REPORT_GATE_H
#define ACTPREC_REPORT_GATE_H

#include "base/json.h"
#include "base/text.h"

/* A limit that was broken, or a change from a baseline. It owns its texts and JSON, which may be NULL but for
 * `message`. */
struct breach {
    const char *rule;      /* the option that judges it */
    const char *figure;    /* "max", "count" */
    const char *criterion; /* the class that the figure is of, or NULL */
    double limit, value;   /* under a baseline, `limit` is the figure before; NaN where there is none */
    json_t *range, *at;
    char *message;
    char *example, *command; /* one input that shows it, and the command that shows that again */
};

struct breaches {
    struct breach *items;
    size_t count;
};

/* It owns all that it holds. */
struct gate_case {
    char *check; /* its name in a suite, or NULL */
    char *group, *title;
    json_t *key; /* the fields that tell its row from the others; needed only with a breach */
    struct breaches failures, improvements;
    struct words notes;
};

/* A zeroed one is absent. */
struct gate {
    struct gate_case *cases;
    size_t count, failed, improved;
    const char *file;              /* that annotations are pinned to; may be NULL */
    struct text news;              /* sentences that follow the verdict */
    struct words waived, warnings; /* what the verdict does not cover */
    json_t *waivers;               /* may be NULL */
    size_t part_count;             /* how many of the report's parts tell of it */
};

void gate_add_case(struct gate *gate, struct gate_case added);
void breaches_add(struct breaches *breaches, struct breach added);
/* Moves the cases and warnings of `more` over, under the name of their check, which may be NULL. */
void gate_take(struct gate *gate, const char *check, struct gate *more);
void gate_free(struct gate *gate);

/* The caller frees these. "Gate failed: 2 of 16 rows.", with the news; and lines for a case's failures. */
char *gate_headline(const struct gate *gate);
char *case_account(const struct gate_case *item);
json_t *gate_json(const struct gate *gate);

#endif
