/* A gate's cases as JUnit XML. */
#ifndef ACTPREC_REPORT_JUNIT_H
#define ACTPREC_REPORT_JUNIT_H

#include "report/cases.h"

#include <stdio.h>

void junit_write(FILE *out, const struct gate_cases *cases);

#endif
