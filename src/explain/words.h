/* An explanation as text and as JSON. */
#ifndef ACTPREC_EXPLAIN_WORDS_H
#define ACTPREC_EXPLAIN_WORDS_H

#include "explain/explain.h"
#include "report/findings.h"

/* The caller frees it. */
struct summary explanation_summary(const struct sweep *sweep, const struct explanation *explanation);
void explanation_write_text(FILE *out, const struct sweep *sweep, const struct explanation *explanation);
json_t *explanation_json(const struct sweep *sweep, const struct explanation *explanation);

#endif
