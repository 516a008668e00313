/* Applies the rules to a term. */
#ifndef ACTPREC_FIX_REWRITE_H
#define ACTPREC_FIX_REWRITE_H

#include "fix/algebra/terms.h"

struct rulebook;

struct rulebook *rulebook_new(struct terms *terms);
void rulebook_free(struct rulebook *rulebook);

/* The term after every rule that is always applied. */
term_id rewrite_tidily(struct rulebook *rulebook, term_id root);

struct rewritten {
    term_id term;
    bool is_identity;
    const char *why;
};

/* Each tidy term that one rule makes of `root`. The caller frees the list. */
struct rewritten *rewrite_once(struct rulebook *rulebook, term_id root, size_t *count);

#endif
