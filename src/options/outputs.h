/* Checks the files that a command is to write, before its work starts. */
#ifndef ACTPREC_OPTIONS_OUTPUTS_H
#define ACTPREC_OPTIONS_OUTPUTS_H

#include "options/command.h"

/* Each can be written, has a name that suits it, and is a file of its own. They are claimed, as base/claims.h says. */
bool outputs_check(struct job *job, struct error *error);

#endif
