/* Cuts one function out of a Python file, with all that it uses. The file is read and never run. */
#ifndef ACTPREC_NUMERICS_SYNTAX_EXCERPT_H
#define ACTPREC_NUMERICS_SYNTAX_EXCERPT_H

#include "base/error.h"

enum { PYTHON_FILE_MAX_BYTES = 1024 * 1024 };

/* Whether the FILE of "FILE:NAME" ends in .py. */
bool source_is_python(const char *file_and_name);
/* Code that stands alone, as --impl takes it, in a new string; NULL on failure. NAME is a function, a class,
 * CLASS.METHOD or a call. */
char *python_excerpt(const char *file_and_name, struct error *error);
/* The same from a file's text. */
char *python_excerpt_of(const char *source, const char *name, struct error *error);

#endif
