/* The gate on a model's verdicts. */
#ifndef ACTPREC_MODEL_GATE_H
#define ACTPREC_MODEL_GATE_H

#include "model/verdicts.h"

struct model_gate {
    bool active;
    enum safety fails_from; /* this verdict, and any worse */
};

/* Takes the text of --fail-on, or NULL. */
bool model_gate_parse(const char *fail_on, struct model_gate *gate, struct error *error);
bool model_gate_fails(struct model_gate gate, const struct model_row *row);
size_t model_gate_failures(struct model_gate gate, const struct model_report *report);

#endif
