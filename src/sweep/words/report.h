/* A sweep's findings in words, merged where they say the same, and its summary. Text, JSON and HTML all print these. */
#ifndef ACTPREC_SWEEP_WORDS_REPORT_H
#define ACTPREC_SWEEP_WORDS_REPORT_H

#include "report/findings.h"
#include "sweep/words/sentences.h"

struct told_finding {
    const struct row_finding *worst; /* of those that it stands for */
    char *clause;
    const struct row **rows;
    size_t row_count;
    bool in_summary;
};

struct sweep_report {
    const struct sweep *sweep;
    const struct row_findings *ranked;
    struct told_finding *items; /* worst first */
    size_t count;
    char **paragraphs; /* for each function */
    char *summary;
};

/* `preface` goes first in the summary, and may be NULL. The findings must outlive the report. */
struct sweep_report sweep_report_of(const struct sweep *sweep, const struct row_findings *findings,
                                    const char *preface);
void sweep_report_free(struct sweep_report *report);
/* As JSON wants it. */
struct summary sweep_report_summary(const struct sweep_report *report);

static inline const struct function *told_function(const struct told_finding *told)
{
    return told->worst->row->spec->function;
}

/* The caller frees these. "the fp16 gradient with fp32 arithmetic"; and "In SCOPE, CLAUSE.", called remote if it is. */
char *told_scope(const struct sweep *sweep, const struct told_finding *told);
char *told_sentence(const struct sweep *sweep, const struct told_finding *told);

#endif
