/* What the gates say of one row. The writers read these records. */
#ifndef ACTPREC_SWEEP_GATE_VERDICT_H
#define ACTPREC_SWEEP_GATE_VERDICT_H

#include "sweep/gate/baseline.h"
#include "sweep/witness.h"

/* A sweep, and what is demanded of it. */
struct check {
    const char *name; /* may be NULL */
    struct sweep *sweep;
    struct rules rules;
};

enum gate_rule { RULE_MAX_ULP, RULE_FAIL_ON, RULE_BASELINE, RULE_COUNT };

extern const char *const rule_names[RULE_COUNT];

enum topic {
    TOPIC_ERROR,       /* `figure` says which */
    TOPIC_COUNT,       /* of `kind` */
    TOPIC_PROBABILITY, /* of `kind` */
    TOPIC_SHORTFALL,   /* of an overflow whose result is finite */
    TOPIC_MISROUNDED,
    TOPIC_REVERSALS,
    TOPIC_SPECIAL, /* whether the witness's result is the limit */
    TOPIC_NEW_ROW,
    TOPIC_LOST_ROW,
};

/* A failure or an improvement. A row has at most one of each for a rule and a figure. */
struct remark {
    enum gate_rule rule;
    enum topic topic;
    enum figure figure;
    enum input_class kind;
    double before, after; /* under a budget, `before` is the limit; NaN if there was no figure */
    struct span span;     /* the positions of x that those two are about */
    struct span reach;    /* all the positions that changed so, */
    size_t binades;       /* and in how many binades; 0 under a budget */
    bool was_waived;      /* the baseline left some of these inputs out */
    double from_inputs;   /* the part of `after` that is of inputs which overflow, or are infinite or NaN, themselves */
    struct witness witness;
};

struct remarks {
    struct remark *items;
    size_t count;
};

struct verdict {
    struct key key;
    const struct check *check; /* these two are NULL for a row that only the baseline has */
    const struct row *row;
    double max_ulp; /* of the inputs that are not waived or excused */
    struct remarks failures, improvements;
};

/* Fails if the row gives a rule nothing to judge, or less than it needs, so that it would pass by accident. */
bool check_judged(const struct verdict *verdict, struct error *error);
/* Whether a waiver covers the result at an infinity. If it is `wrong`, that waiver is needed. */
bool waive_special(struct waivers waivers, const struct special *special, bool wrong);
/* These add to the verdict, and mark the check's waivers that the row needs. */
void judge_budgets(struct verdict *verdict);
void judge_against(struct verdict *verdict, const struct baseline_row *record);

/* The first input of the span that the remark is about, and that its rule counts. */
struct witness witness_of_remark(const struct verdict *verdict, const struct remark *remark, struct span span);

#endif
