/* Tells a build's log, and GitHub Actions, why a gate passed or failed, wherever the results went. */
#ifndef ACTPREC_CLI_GATE_LOG_H
#define ACTPREC_CLI_GATE_LOG_H

#include "options/command.h"

/* `out` is where they went. */
void log_gate(const struct job *job, const FILE *out);

#endif
