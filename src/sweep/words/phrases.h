/* Rows and their inputs in words, for the tables and the findings. */
#ifndef ACTPREC_SWEEP_WORDS_PHRASES_H
#define ACTPREC_SWEEP_WORDS_PHRASES_H

#include "base/text.h"
#include "sweep/groups.h"

const char *order_words(enum order order);
/* "fp32 arithmetic", "every step in the format". The caller frees it. */
char *arithmetic_words(const struct row_spec *spec);
/* "s = 0.9, b = 0" and the like, each after a comma. */
void add_parameters(struct text *text, const struct function *function);
/* "the common formula", "your formula", "the kernel". */
struct phrase computed_by(const struct row_spec *spec);

struct digits input_digits(const struct row_spec *spec, double x);
/* "x = 1.5", or "x = 1.5, u = 2". */
void add_input(struct text *text, const struct row_spec *spec, const double input[INPUT_COUNT]);

enum { MOST_RUNS_LISTED = 2 };

enum ends { BOTH_ENDS, OPEN_ENDS };

/* "-4 <= x <= -2"; with OPEN_ENDS, "x >= 22" for a span that runs to the end of the format. */
void add_span(struct text *text, const struct row_spec *spec, struct span span, enum ends ends);
/* A class's runs, or the extent of them if there are many. */
void add_class_inputs(struct text *text, const struct row *row, enum input_class kind, enum ends ends);
struct digits class_probability(const struct row *row, enum input_class kind);

/* "1.28 to 4.42", "up to 4.42", "none" or "-". */
void add_window(struct text *text, const struct window *window);

/* The options that select this one row, quoted for a shell. */
void add_row_options(struct text *text, const struct sweep *sweep, const struct row_spec *spec);
/* Those that `actprec fix` takes. The arithmetic is left to its default, fp32, in which most formulas can be repaired.
 */
void add_fix_options(struct text *text, const struct sweep *sweep, const struct row_spec *spec);

#endif
