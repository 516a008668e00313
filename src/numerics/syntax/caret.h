/* Errors that point at a place in a user's code. */
#ifndef ACTPREC_NUMERICS_SYNTAX_CARET_H
#define ACTPREC_NUMERICS_SYNTAX_CARET_H

#include "base/error.h"

#include <stddef.h>

enum { CONSTANT_EXPONENT_LIMIT = 100000 };

/* The way out for code that is beyond the parser. */
#define RUN_IT_INSTEAD "--source FILE:NAME compiles C, C++ and CUDA, and the Python package runs any Python code"

/* Sets the message, with the code's line and a caret under `offset`, and returns false. */
bool fail_at(struct error *error, const char *source, size_t offset, const char *pattern, ...) PRINTF_LIKE(4, 5);
bool fail_absurd_constant(struct error *error, const char *source, size_t offset);

#endif
