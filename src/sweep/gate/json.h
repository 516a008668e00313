/* The gates' verdicts as JSON. */
#ifndef ACTPREC_SWEEP_GATE_JSON_H
#define ACTPREC_SWEEP_GATE_JSON_H

#include "sweep/gate/gate.h"

/* The rows of every check, each with its check's name and whether it passed. */
json_t *gate_rows_json(const struct gate *gate);
/* The outcome, and the failures, improvements and waivers. */
json_t *gate_json(const struct gate *gate);

#endif
