/* Names as users type them: letter case is ignored, and '-' equals '_'. */
#ifndef ACTPREC_BASE_NAMES_H
#define ACTPREC_BASE_NAMES_H

#include "base/error.h"

#include <stddef.h>

bool names_equal(const char *a, const char *b);
/* What follows the prefix, or NULL if the name does not start with it. */
const char *name_after(const char *name, const char *prefix);
/* Whether the name is one of the space-separated names in `list`, which may be NULL. */
bool name_in_list(const char *name, const char *list);

/* Finds the known name nearest to a mistyped one; `nearest` stays NULL if none is near. Start it as {.typed = ...}. */
struct suggestion {
    const char *typed, *nearest;
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *known);
/* Sets "unknown KIND 'TYPED'; did you mean 'NEAREST'? REMEDY" and returns false. */
bool fail_unknown(struct error *error, const char *kind, const struct suggestion *suggestion, const char *remedy);

/* Finds `typed` among `names`; the error lists them all. */
bool name_choose(const char *typed, const char *kind, const char *const names[], size_t count, size_t *index,
                 struct error *error);

#endif
