/* The cheapest way to share the inputs out among a few candidates, with a simple condition for each. */
#ifndef ACTPREC_FIX_COVER_H
#define ACTPREC_FIX_COVER_H

#include "fix/search/pool.h"

enum { USUAL_REGIMES = 4, MOST_REGIMES = 5 };

/* Which inputs a regime takes from those that are left: |x - centre| < c, |x| < c, |x| > c, x < c, x > c, or all. */
enum side { SIDE_AROUND, SIDE_INNER, SIDE_OUTER, SIDE_BELOW, SIDE_ABOVE, SIDE_REST };

struct regime {
    struct candidate *candidate;
    enum side side;
    double bound; /* on regime_key, and as high as the candidate allows */
};

struct cover {
    struct regime regimes[MOST_REGIMES];
    int count; /* 0 if there is none */
    int cost;
};

/* A regime takes the inputs at which this is low. */
double regime_key(const struct pool *pool, const struct regime *regime, double x);
/* The step that its condition compares with a constant. */
node_id regime_subject(struct pool *pool, const struct regime *regime);

/* The regime that an input falls to, among those from `first` to before `end`; or `end`. */
int cover_regime_of(const struct pool *pool, const struct cover *cover, int first, int end, size_t place);

/* A cover in which no input's grade is above `tolerated`, checked on every input. It stops once the pool's work has
 * grown by `effort`. */
struct cover cover_find(struct pool *pool, grade tolerated, int most_regimes, uint64_t effort);

#endif
