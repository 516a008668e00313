/* A tensor analysis as a report. */
#ifndef ACTPREC_TENSOR_WORDS_REPORT_H
#define ACTPREC_TENSOR_WORDS_REPORT_H

#include "report/report.h"
#include "tensor/rank.h"

/* The formats that get sentences and tables of their own, unless all are asked for. */
enum { FORMATS_IN_DETAIL = 3 };
/* Less headroom than this is worth a warning. */
enum { SLIM_HEADROOM = 2 };

struct tensor_study {
    struct tensor_analysis analysis;
    struct tensor_rankings rankings;
};

/* The summary and the findings, worst first. The summary leaves out those of the kind "advice", which come last. */
void tensor_summarise(const struct tensor_study *study, struct report *report);
void tensor_add_advice(const struct tensor_study *study, struct report *report);
/* The tables, and then the advice. */
void tensor_add_parts(const struct tensor_study *study, struct report *report);
void tensor_add_what_to_do(struct report *report);
void tensor_add_rows(const struct tensor_study *study, struct report *report);
struct chart tensor_chart(const struct tensor_study *study);

#endif
