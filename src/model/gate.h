/* The gate on a model's verdicts. */
#ifndef ACTPREC_MODEL_GATE_H
#define ACTPREC_MODEL_GATE_H

#include "model/verdicts.h"
#include "report/demands.h"
#include "report/gate.h"

enum model_criterion { MODEL_UNPROVED, MODEL_REACHABLE, MODEL_HEADROOM, MODEL_CRITERIA };

/* Takes the text of --fail-on, or NULL. */
bool model_gate_parse(const char *fail_on, struct demand demands[MODEL_CRITERIA], struct error *error);
/* Adds a case for each row. A gate that could not have failed is bad input. */
bool model_gate_judge(const struct demand demands[MODEL_CRITERIA], const struct model_result *model, struct gate *gate,
                      struct error *error);

#endif
