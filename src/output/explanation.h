/* An explanation as text and as JSON. */
#ifndef ACTPREC_OUTPUT_EXPLANATION_H
#define ACTPREC_OUTPUT_EXPLANATION_H

#include "analysis/explain.h"
#include "output/findings.h"

/* The caller frees it. */
struct summary explanation_summary(const struct sweep *sweep, const struct explanation *explanation);
void explanation_write_text(FILE *out, const struct sweep *sweep, const struct explanation *explanation);
json_t *explanation_json(const struct sweep *sweep, const struct explanation *explanation);

#endif
