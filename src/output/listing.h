/* The catalogue and the formats, as text and as JSON. */
#ifndef ACTPREC_OUTPUT_LISTING_H
#define ACTPREC_OUTPUT_LISTING_H

#include "base/json.h"
#include "catalog/function.h"

enum detail { NAMES_OF_VARIANTS, FORMULAS_OF_VARIANTS };

void list_functions(FILE *out, const struct function_list *functions, enum detail detail, const char *only_variant);
void list_formats(FILE *out, const struct format_list *formats);
/* The modifiers, and what formulas may use. */
void list_vocabulary(FILE *out);

json_t *function_json(const struct function *function);
json_t *format_json(const struct format *format);

#endif
