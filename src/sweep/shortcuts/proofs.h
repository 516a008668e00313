/* What a piece of r proves about a run of inputs, so that they need not be judged one by one.
 * docs/internals/shortcuts.md has the arguments. A run is [lo, hi], within the piece and within one binade of the
 * inputs. */
#ifndef ACTPREC_SWEEP_SHORTCUTS_PROOFS_H
#define ACTPREC_SWEEP_SHORTCUTS_PROOFS_H

#include "numerics/emulation/emulator.h"
#include "numerics/vector/local_piece.h"

/* On a flat run y is a constant or a multiple of x. All its inputs are in the same classes, all or none are misrounded,
 * and there is no reversal. If they are measured, they have one spacing, and y - r has one sign and is monotonic, or
 * else level to 2^-26 ULP. */
struct flat_run {
    double offset;      /* y - r is this, */
    struct piece local; /* less this */
};

bool prove_flat(const struct piece *piece, struct shape y, const struct format *out, double lo, double hi,
                struct flat_run *run);
/* The same where y is the correctly rounded r. */
bool prove_flat_when_correct(const struct piece *piece, const struct format *in, const struct format *out, double lo,
                             double hi, struct flat_run *run);

/* For n evenly spaced inputs, on which r has one spacing and is on one side of each of the format's limits. False if
 * that is not so, or the format does not round to nearest there. `r` gets the bounds of r. */
bool estimator_for(const struct piece *piece, const struct format *out, double lo, double hi, size_t n,
                   struct estimator *estimator, struct bounds *r);

/* The k for which r at 2x, in the piece `far`, is 2^k times r at x, in `near`, as far as the format can tell and to
 * 2^-29 ULP. NaN if there is none. */
double degree_of_pieces(const struct piece *near, const struct piece *far, const struct format *out, double lo,
                        double hi);
/* The same from the formula, where it is exactly c*x^k from lo to hi, however many bits c has. */
double degree_of_formula(struct evaluator *evaluator, const struct formula *formula, const struct format *out,
                         double lo, double hi);

#endif
