/* --kernel, --array-kernel, --exec and --outputs: results that replace the emulation. */
#ifndef ACTPREC_COMMAND_KERNEL_H
#define ACTPREC_COMMAND_KERNEL_H

#include "command/options.h"

/* `*source` stays NULL if none of them is given. */
bool source_open(const struct arguments *arguments, struct source **source, struct error *error);

#endif
