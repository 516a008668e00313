/* Figures and sentences that the writers of a model's report share. */
#ifndef ACTPREC_MODEL_WORDS_PHRASES_H
#define ACTPREC_MODEL_WORDS_PHRASES_H

#include "base/number.h"
#include "base/text.h"
#include "model/verdicts.h"

/* A bound is rounded up, and what was reached or may be used is rounded down, so that each stays true. NaN is "-". */
struct digits digits_at_most(double magnitude);
struct digits digits_at_least(double magnitude);

/* Formats of a byte or less are used with a scale. */
bool is_scaled_format(const struct format *format);
/* Each of these returns a paragraph, which the caller frees. */

/* What --fix can mend, with its command; NULL if there is nothing. */
char *say_fix(const struct model_result *model, size_t format);

/* What no scale reaches, with each remedy; NULL if there is nothing. */
char *say_other_remedies(const struct model_result *model, size_t format);

char *say_scale_ceilings(const struct model_result *model, size_t format);
char *say_quadratic_branch(const struct model_result *model);

#endif
