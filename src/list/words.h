/* The catalogue and the formats, as text and as JSON. */
#ifndef ACTPREC_LIST_WORDS_H
#define ACTPREC_LIST_WORDS_H

#include "base/json.h"
#include "list/listing.h"
#include "report/report.h"

enum detail { NAMES_OF_VARIANTS, FORMULAS_OF_VARIANTS };

void list_functions(struct report *report, const struct listed_function *functions, size_t count, enum detail detail,
                    const char *only_variant);
void list_formats(struct report *report, const struct format_list *formats);
/* The modifiers, and what formulas may use. */
void list_vocabulary(struct report *report);

json_t *function_json(const struct listed_function *listed);
json_t *format_json(const struct format *format);

#endif
