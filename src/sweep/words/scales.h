/* The scales of the inputs at which a format works, in a sentence. */
#ifndef ACTPREC_SWEEP_WORDS_SCALES_H
#define ACTPREC_SWEEP_WORDS_SCALES_H

#include "sweep/sweep.h"

/* For a sweep of one function. It adds nothing if no row has a window. */
void add_window_sentence(struct text *text, const struct sweep *sweep, const struct row *limit);

#endif
