/* A variant as C or PyTorch code, with the same operations in the same order, in fp32. */
#ifndef ACTPREC_OUTPUT_EMIT_H
#define ACTPREC_OUTPUT_EMIT_H

#include "catalog/function.h"

#include <stdio.h>

enum language { LANGUAGE_C, LANGUAGE_TORCH };

/* Writes actprec_NAME and actprec_NAME_grad for each function, or nothing if one cannot be written. */
bool emit_code(FILE *out, enum language language, const struct function_list *functions, const char *impl,
               const char *grad_impl, struct error *error);

#endif
