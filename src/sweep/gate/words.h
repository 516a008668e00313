/* The gates' verdicts in sentences, which the text, JSON, JUnit and GitHub writers share. The caller frees each string.
 */
#ifndef ACTPREC_SWEEP_GATE_WORDS_H
#define ACTPREC_SWEEP_GATE_WORDS_H

#include "report/cases.h"
#include "sweep/gate/gate.h"

/* "Gate failed: 2 of 16 rows." */
char *gate_headline(const struct gate *gate);
/* The same, counting the rows of a suite's other commands too. */
char *gate_headline_for(const struct gate *gate, size_t rows, size_t failed);
/* What changed or broke its limit, by how much and where. */
char *remark_sentence(const struct verdict *verdict, const struct remark *remark);
/* The command that shows the remark's witness again; NULL if there is none. */
char *remark_command(const struct verdict *verdict, const struct remark *remark);
/* Lines for a row's failures: each sentence, then its witness, then "$ " and the command. */
char *verdict_account(const struct verdict *verdict);
char *waiver_sentence(const struct check *check, const struct waiver *waiver);

/* A case for each row. */
struct gate_cases gate_cases_of(const struct gate *gate);

#endif
