/* JSON as Python reads it, which is what makes a config.json valid. */
#ifndef ACTPREC_MODEL_CHECKPOINT_PYTHON_JSON_H
#define ACTPREC_MODEL_CHECKPOINT_PYTHON_JSON_H

#include "base/json.h"

/* Infinity and NaN become {"__float__": "Infinity"} and so on, as transformers itself writes them. NULL on failure. */
json_t *python_json_parse(const char *bytes, size_t size, struct error *error);

#endif
