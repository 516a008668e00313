/* The text that is compiled after a user's file, and exports the function as a struct actprec_wrapper. */
#ifndef ACTPREC_KERNELS_WRAPPER_TEXT_H
#define ACTPREC_KERNELS_WRAPPER_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define WRAPPER_LINE "--source" /* what the compiler's messages call the line that names the function */

/* A call that names `out` does not say what its arrays hold, so the compiler is asked about each pair of types in turn.
 * Any other NAME has one wrapper. */
size_t wrapper_count(const char *name);
/* The caller frees it. */
char *wrapper_text(const char *name, bool is_cxx, size_t choice);
/* The types of that choice, in words, for the report; NULL if there was no choice. The caller frees it. */
char *wrapper_remark(const char *name, size_t choice);

#endif
