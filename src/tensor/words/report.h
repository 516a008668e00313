/* A tensor analysis as JSON, as text, as a picture and as a gate's cases. */
#ifndef ACTPREC_TENSOR_WORDS_REPORT_H
#define ACTPREC_TENSOR_WORDS_REPORT_H

#include "report/cases.h"
#include "report/chart/chart.h"
#include "report/findings.h"
#include "tensor/gate.h"
#include "tensor/rank.h"

/* The formats that get sentences and tables of their own, unless all are asked for. */
enum { FORMATS_IN_DETAIL = 3 };

/* Less headroom than this is worth a warning. */
enum { SLIM_HEADROOM = 2 };

struct tensor_report {
    struct tensor_analysis analysis;
    struct tensor_rankings rankings;
    struct tensor_verdict verdict;
};

/* The findings, worst first. The paragraph leaves out those of the kind "advice", which come last. */
struct summary tensor_summary(const struct tensor_report *report);
void tensor_add_advice(const struct tensor_report *report, struct summary *summary);

/* For struct csv_layout. */
#define ADDED_TENSOR_FIELDS                                                                                            \
    "order scale_rule rotated format_max headroom overflows_unscaled saturated_share lost_share lost_mass bias "       \
    "broken scale_window least_scale greatest_scale first_saturated_step estimated held"

json_t *tensor_document(const struct tensor_report *report);
/* At most 60 lines, unless it lists `all`. */
void tensor_text(FILE *out, const struct tensor_report *report, bool all);
struct chart tensor_chart(const struct tensor_report *report, const char *command);

/* A sentence for each row that fails the gate. The caller frees them. */
struct words tensor_failures(const struct tensor_report *report);
struct gate_cases tensor_gate_cases(const struct tensor_report *report);

#endif
