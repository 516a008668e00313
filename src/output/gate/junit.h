/* The gates' verdicts as JUnit XML: a test case for each row. */
#ifndef ACTPREC_OUTPUT_GATE_JUNIT_H
#define ACTPREC_OUTPUT_GATE_JUNIT_H

#include "gate/gate.h"

void junit_write(FILE *out, const struct gate *gate);

#endif
