/* The gates' verdicts for GitHub Actions. */
#ifndef ACTPREC_OUTPUT_GATE_GITHUB_H
#define ACTPREC_OUTPUT_GATE_GITHUB_H

#include "gate/gate.h"

/* Workflow commands: an error for each row that failed, a warning for each waiver that is not needed, and a notice of
 * improvements. They are pinned to `file`, unless it is NULL. */
void github_annotate(FILE *out, const struct gate *gate, const char *file);
/* Markdown for the step's summary. */
void github_summarise(FILE *out, const struct gate *gate);

#endif
