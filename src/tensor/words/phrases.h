/* The words that the writers of a tensor report share. */
#ifndef ACTPREC_TENSOR_WORDS_PHRASES_H
#define ACTPREC_TENSOR_WORDS_PHRASES_H

#include "tensor/words/report.h"

/* A very long name loses its middle, and one that would read as a number is quoted. */
struct phrase phrase_tensor(const struct tensor_result *result);
/* With its step, if the tensor has others. */
struct phrase phrase_tensor_at_step(const struct tensor_result *result);
/* "no scaling" or "mx scaling". */
struct phrase phrase_recipe(const struct tensor_study *study, size_t storage);
/* "e4m3 with mx scaling". */
struct phrase phrase_storage(const struct tensor_study *study, size_t storage);
/* What the magnitudes are of: "after gelu", or that no activation was applied. */
struct phrase phrase_stage(const struct tensor_study *study);
/* "3 of 120 tensors"; the name, if there is only one. */
struct phrase phrase_some_tensors(const struct tensor_study *study, size_t count);

/* Where what does not fit a 16-bit format can go. */
const char *phrase_wider(const struct format *format);

struct digits digits_magnitude(double value);
/* A percentage, with its sign; "-" if there is none. */
struct digits digits_share(double share);
/* "from 2^12 to 2^24". */
struct phrase phrase_window(struct bounds window);

/* A sentence on the loss scales that suit the gradients. */
void text_add_loss_scale(struct text *text, const struct format_ranking *ranking);

#endif
