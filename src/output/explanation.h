/* An explanation as text and as JSON. */
#ifndef ACTPREC_OUTPUT_EXPLANATION_H
#define ACTPREC_OUTPUT_EXPLANATION_H

#include "analysis/explain.h"
#include "base/json.h"

void explanation_write_text(FILE *out, const struct explanation *explanation);
json_t *explanation_json(const struct sweep *sweep, const struct explanation *explanation);

#endif
