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
/* How many blocks have this as their worst verdict. */
size_t count_blocks(const struct model_result *model, const struct format *format, enum safety safety);

/* Each of these returns a paragraph, which the caller frees. */

/* For a format in which some block is not safe. */
char *say_remedy(const struct model_result *model, const struct format *format);
char *say_static_scales(const struct model_result *model, const struct format *format);
char *say_quadratic_branch(const struct model_result *model);
char *say_scope(const struct model_result *model);

#endif
