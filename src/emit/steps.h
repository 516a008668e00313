/* A program's steps as the statements of a C or Python function. */
#ifndef ACTPREC_EMIT_STEPS_H
#define ACTPREC_EMIT_STEPS_H

#include "base/text.h"
#include "numerics/emulation/program.h"

enum language { LANGUAGE_C, LANGUAGE_CUDA, LANGUAGE_TORCH, LANGUAGE_TRITON };

static inline bool is_c_family(enum language language)
{
    return language == LANGUAGE_C || language == LANGUAGE_CUDA;
}

/* They end with the `return`. The inputs are floats called x, u and v; in Python, `dtype` is the type that x had. */
bool add_statements(struct text *out, enum language language, const struct program *program, struct error *error);
/* The definitions that such statements in `code` rely on. */
void add_c_helpers(struct text *out, enum language language, const char *code);

#endif
