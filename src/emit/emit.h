/* Formulas as C, CUDA, PyTorch or Triton code, with the same operations in the same order. */
#ifndef ACTPREC_EMIT_EMIT_H
#define ACTPREC_EMIT_EMIT_H

#include "emit/steps.h"
#include "numerics/catalog/function.h"

/* A function's steps. A program without any is left out of the code. */
struct routines {
    const struct function *function;
    struct program value, gradient[INPUT_COUNT];
};

bool language_parse(const char *text, enum language *language, struct error *error);

/* The result is left in fp32, unless the arithmetic is eager and stores each step in `stored`. */
struct program routine_compile(const struct formula *formula, enum language language,
                               const struct arithmetic *arithmetic, const struct format *stored,
                               struct piece_caches *caches);
void routines_free(struct routines *routines);

/* actprec_NAME and actprec_NAME_grad for each function, below a comment that starts with `preface`. The caller frees
 * the code. NULL if the language lacks one of the formats. */
char *emit_code(enum language language, const struct routines *routines, size_t count, const char *preface,
                struct error *error);

#endif
