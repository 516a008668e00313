/* A cover as one formula, with the shortest decimal for each bound, and what there is to say of each regime. */
#ifndef ACTPREC_FIX_ASSEMBLE_H
#define ACTPREC_FIX_ASSEMBLE_H

#include "fix/search/cover.h"

enum { MOST_REASONS = 2 };

struct repaired_regime {
    char *condition; /* NULL for the last */
    char *formula;
    const char *reasons[MOST_REASONS]; /* as in struct rewrite_rule; NULL past the last */
    /* What the original does on these inputs. */
    size_t nonfinite, zeros, wrong_signs, inaccurate;
    bool is_nan_at_infinity;
};

struct repair {
    char *formula; /* NULL if nothing was found */
    struct repaired_regime regimes[MOST_REGIMES];
    int regime_count;
};

struct repair repair_assemble(struct pool *pool, struct cover cover, grade tolerated);
void repair_free(struct repair *repair);

#endif
