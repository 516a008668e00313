/* The rewrites that a repair is searched among. */
#ifndef ACTPREC_FIX_RULES_H
#define ACTPREC_FIX_RULES_H

#include <stddef.h>

/* `text` is LEFT, a sign and RIGHT: formulas in a, b and c. The sign is " = " for an identity, " ~ " for what holds
 * only on some inputs, and " := " for an identity that is always applied. A rule need not be true, since its results
 * are measured. `why` completes "the new formula ...", and is NULL for a rule that only rearranges. */
struct rewrite_rule {
    const char *text, *why;
};

extern const struct rewrite_rule rewrite_rules[];
extern const size_t rewrite_rule_count;

#endif
