/* --kernel, --array-kernel, --exec and --outputs: results that replace the emulation. */
#ifndef ACTPREC_CLI_SOURCE_H
#define ACTPREC_CLI_SOURCE_H

#include "cli/options.h"

/* `*source` stays NULL if none of them is given. */
bool source_open(const struct arguments *arguments, struct source **source, struct error *error);

#endif
