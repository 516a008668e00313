/* The options that replace the emulation with a real kernel's results: --source, --kernel, --exec and the others. */
#ifndef ACTPREC_SWEEP_KERNEL_H
#define ACTPREC_SWEEP_KERNEL_H

#include "kernels/source.h"
#include "options/arguments.h"

/* Each stays NULL if no option gives it, or only a Python file, which is read as a formula. The caller destroys them,
 * on failure too. */
bool sources_open(const struct arguments *arguments, struct source **source, struct source **gradient_source,
                  struct error *error);

/* The value of --cflags with `folder` before each relative path. `folder` is empty or ends in a slash. The caller frees
 * the result. */
char *cflags_from_folder(const char *folder, const char *cflags);

#endif
