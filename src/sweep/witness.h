/* Finds the input that shows a fault. A tally keeps the results at its peaks only, so others are run again. */
#ifndef ACTPREC_SWEEP_WITNESS_H
#define ACTPREC_SWEEP_WITNESS_H

#include "sweep/sweep.h"

/* One input that shows a failure. */
struct witness {
    bool found;
    double input[INPUT_COUNT], y, correct;
    double ulps; /* NaN if it is not measured */
};

/* The peak's input, measured again on MPFR. */
struct witness witness_of_peak(const struct row *row, const struct peak *peak);
struct witness witness_of_special(const struct row *row, const struct special *special);

enum sought_result { ANY_RESULT, NONFINITE_RESULT, MISROUNDED_RESULT, WRONG_OVERFLOW_RESULT };

struct sought {
    enum input_class kind; /* CLASS_COUNT for any */
    enum sought_result result;
    double atol; /* inputs within this do not count; negative for none */
};

/* The first such input of the span. Of pairs and triples, only those with its first x are tried. */
struct witness witness_search(const struct sweep *sweep, const struct row *row, struct sought sought, struct span span);

#endif
