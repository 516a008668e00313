/* The text of each kind of finding. Each adds nothing if it has nothing to say. */
#ifndef ACTPREC_OUTPUT_SWEEP_SENTENCES_H
#define ACTPREC_OUTPUT_SWEEP_SENTENCES_H

#include "output/sweep/phrases.h"

/* All of a function's rows, in a line or two. */
void say_answer(struct text *text, const struct sweep *sweep, const struct function *function);

/* What the format is to blame for. */
void say_overflow(struct text *text, const struct sweep *sweep, const struct row *row);
void say_clipped_inputs(struct text *text, const struct sweep *sweep, const struct row *row);
void say_zeros(struct text *text, const struct sweep *sweep, const struct row *row);
void say_kinks(struct text *text, const struct sweep *sweep, const struct row *row);
void say_unknowns(struct text *text, const struct sweep *sweep, const struct row *row);

/* What the formula is to blame for. */
void say_faults(struct text *text, const struct sweep *sweep, const struct row *row);
void say_specials(struct text *text, const struct sweep *sweep, const struct row *row);

#endif
