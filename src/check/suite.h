/* A suite file: its checks, each with options as text and with waivers. What the options mean is the caller's affair.
 */
#ifndef ACTPREC_CHECK_SUITE_H
#define ACTPREC_CHECK_SUITE_H

#include "base/json.h"
#include "base/text.h"
#include "sweep/gate/rules.h"

enum { SUITE_SCHEMA = 1, MAX_CHECKS = 10000, MAX_WAIVERS = 1000 };

struct suite_check {
    char *name;                /* NULL if it has none */
    struct words keys, values; /* in pairs; a list repeats its key */
    struct waivers waivers;
};

struct suite {
    char *baseline, *tolerance; /* NULL if not given */
    struct suite_check *checks;
    size_t count;
};

/* Free the suite on failure too. */
bool suite_parse(json_t *json, struct suite *suite, struct error *error);
void suite_free(struct suite *suite);
/* Says in the error which check it is about, and returns false. */
bool fail_in_check(const struct suite *suite, size_t index, struct error *error);

#endif
