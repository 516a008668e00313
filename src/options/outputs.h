/* Checks the files that a command is to write, before its work starts. */
#ifndef ACTPREC_OPTIONS_OUTPUTS_H
#define ACTPREC_OPTIONS_OUTPUTS_H

#include "options/options.h"

/* Each can be written, has a name that suits it, and is a file of its own. They are claimed, as base/claims.h says. */
bool outputs_check(const struct arguments *arguments, struct words *notes, struct error *error);

#endif
