/* A gate's cases for GitHub Actions. */
#ifndef ACTPREC_REPORT_GITHUB_H
#define ACTPREC_REPORT_GITHUB_H

#include "report/cases.h"

#include <stdio.h>

/* Workflow commands: an error for each case that failed, the warnings, and a notice of improvements. */
void github_annotate(FILE *out, const struct gate_cases *cases);
/* Markdown for the step's summary, around the gate's text report. */
void github_summarise(FILE *out, const struct gate_cases *cases, const char *report);

#endif
