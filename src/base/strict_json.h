/* Strict reading of the JSON objects in suites and baselines. */
#ifndef ACTPREC_BASE_STRICT_JSON_H
#define ACTPREC_BASE_STRICT_JSON_H

#include "base/json.h"

/* Sets values[i] to the member called names[i], or to NULL. Any other member is an error. `what` names the object. */
bool fields_read(json_t *object, const char *what, const char *const names[], size_t count, json_t *values[],
                 struct error *error);
/* Refuses a document whose "schema" is there and is not `known`. */
bool schema_check(const json_t *document, int known, struct error *error);

#endif
