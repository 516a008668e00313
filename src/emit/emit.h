/* A variant as C or PyTorch code, with the same operations in the same order. What has no type is in fp32. */
#ifndef ACTPREC_EMIT_EMIT_H
#define ACTPREC_EMIT_EMIT_H

#include "emit/steps.h"
#include "list/listing.h"

#include <stdio.h>

/* Writes actprec_NAME and actprec_NAME_grad for each function, or nothing if the language lacks one of their formats.
 */
bool emit_code(FILE *out, enum language language, const struct routines *routines, size_t count, struct error *error);

#endif
