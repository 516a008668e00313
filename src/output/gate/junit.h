/* A gate's cases as JUnit XML. */
#ifndef ACTPREC_OUTPUT_GATE_JUNIT_H
#define ACTPREC_OUTPUT_GATE_JUNIT_H

#include "output/gate/cases.h"

#include <stdio.h>

void junit_write(FILE *out, const struct gate_cases *cases);

#endif
