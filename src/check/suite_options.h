/* A suite's check as the command line that it stands for. */
#ifndef ACTPREC_CHECK_SUITE_OPTIONS_H
#define ACTPREC_CHECK_SUITE_OPTIONS_H

#include "check/suite.h"
#include "options/arguments.h"

/* A path that the suite at `suite_path` spells, as seen from the working directory. The caller frees it. */
char *suite_relative_path(const char *suite_path, const char *path);
/* Free the arguments on failure too. */
bool suite_arguments(const char *suite_path, const struct suite_check *check, struct arguments *arguments,
                     struct error *error);

#endif
