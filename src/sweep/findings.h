/* What a sweep's rows come to, ranked by what the user would meet. Every writer draws on this one order. */
#ifndef ACTPREC_SWEEP_FINDINGS_H
#define ACTPREC_SWEEP_FINDINGS_H

#include "sweep/groups.h"

enum finding_kind {
    FINDING_OTHER_FUNCTION,
    FINDING_NONFINITE_DATA,
    FINDING_NONFINITE,
    FINDING_WRONG_OVERFLOW,
    FINDING_OVERFLOW,
    FINDING_INPUT_OVERFLOW,
    FINDING_SPURIOUS_ZERO,
    FINDING_UNDERFLOW,
    FINDING_WRONG_SIGN,
    FINDING_ERROR,
    FINDING_BIAS,
    FINDING_UNDEFINED,
    FINDING_UNDECIDED,
    FINDING_REVERSAL,
    FINDING_LIMIT,
    FINDING_KINK,
    FINDING_KINDS
};

#define REMOTE_INPUT 0x1p16

/* Worst first. */
enum severity {
    SEVERITY_OTHER_FUNCTION,
    SEVERITY_NONFINITE, /* infinities and NaN, or values clipped in their place */
    SEVERITY_ZEROS,     /* at least 1% of the results become zero */
    SEVERITY_ERROR,
    SEVERITY_NARROW_ARITHMETIC, /* any of those, but with steps of 8 bits or fewer, which nobody asked for */
    SEVERITY_REMOTE,            /* any of those, but less likely than --risk or, without --dist, beyond REMOTE_INPUT */
    SEVERITY_UNDERFLOW,         /* zeros that are correct, and that no distribution makes likely */
    SEVERITY_NOTE,
};

enum blame { BLAME_FORMULA, BLAME_FORMAT, BLAME_FUNCTION };

struct finding_traits {
    const char *name; /* in JSON */
    enum blame blame;
    enum severity severity;
    enum input_class about; /* CLASS_COUNT if it is no one class */
};

extern const struct finding_traits finding_traits[FINDING_KINDS];

struct row_finding {
    enum finding_kind kind;
    enum severity severity;
    const struct row *row; /* where the formula is not to blame, the lead of its group */
    bool leads;
    bool weighed;  /* by a distribution of the user's */
    double chance; /* under the distribution or, if there is none, the share of the inputs; NaN if it is not known */
    double start;  /* the least magnitude of an input that meets it; 0 if it is not known */
};

struct row_findings {
    struct row_finding *items;
    size_t count;
};

/* Whether the signed error is large enough to matter. */
bool row_is_biased(const struct row *row);
/* For a sweep that has run; worst first. The caller frees `items`. */
struct row_findings findings_of(struct sweep *sweep);
/* Looks for variants that do better than the formulas with the worst findings, and fills in those rows' advice. */
void sweep_advise(struct sweep *sweep, const struct row_findings *findings);

#endif
