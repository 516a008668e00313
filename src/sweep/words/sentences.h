/* One finding in words. A clause has no scope, capital or full stop, so that the same words serve the summary, the
 * list of findings, JSON and HTML. The caller frees each string. */
#ifndef ACTPREC_SWEEP_WORDS_SENTENCES_H
#define ACTPREC_SWEEP_WORDS_SENTENCES_H

#include "sweep/findings.h"
#include "sweep/words/phrases.h"

/* "Overflow", "Inf/NaN" */
const char *finding_label(enum finding_kind kind);
/* What happens, where, and how often. */
char *finding_clause(const struct sweep *sweep, const struct row_finding *finding);
/* Sentences that add to that; may be empty. */
char *finding_detail(const struct sweep *sweep, const struct row_finding *finding);
/* What to try, in lines; one that starts with "$ " is a command. May be empty. A row's advice comes with the first of
 * its findings. */
char *finding_remedy(const struct sweep *sweep, const struct row_finding *finding, bool first_of_row);

#endif
