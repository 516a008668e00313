/* A formula in ball arithmetic. It needs no piece of its own, so it serves any formula, any number of inputs and short
 * runs, at some tens of nanoseconds an input. Each thread has its own. */
#ifndef ACTPREC_NUMERICS_REFERENCE_BALL_EVALUATOR_H
#define ACTPREC_NUMERICS_REFERENCE_BALL_EVALUATOR_H

#include "numerics/exact/reference.h"
#include "numerics/reference/ball/functions.h"

struct ball_evaluator;

/* Enough to round a result. To measure an error against it takes more. */
static const double rounding_accuracy = 0x1p-30;

/* For the cache's formula. `varying` has a bit for each input that differs between lanes. */
struct ball_evaluator *ball_evaluator_new(const struct piece_cache *cache, unsigned varying, const struct lanes *lanes,
                                          struct piece_builder *builder);
void ball_evaluator_free(struct ball_evaluator *evaluator);

/* Sets the other inputs, if there are any. */
void ball_evaluator_fix(struct ball_evaluator *evaluator, const double input[INPUT_COUNT]);
/* Gives each of n lanes an exact_result for the format, good to `accuracy` times its size; or VALUE_UNKNOWN, which it
 * counts. A varying input is n floats in any order. `value` and `rest` have the slack that the loops need. */
size_t ball_evaluator_run(struct ball_evaluator *evaluator, const double *const input[INPUT_COUNT], size_t n,
                          const struct format *format, double accuracy, double *value, double *rest);
/* The formula's balls for at most STRIP lanes, until the next call; and those lanes that certainly have no value. */
const struct ball_strip *ball_evaluator_strip(struct ball_evaluator *evaluator, const double *const input[INPUT_COUNT],
                                              size_t n, lane_set *undefined);
/* The same where one input varies, and in each lane is anywhere from one double to another. An evaluator serves only
 * this and the next, or only the others. */
const struct ball_strip *ball_evaluator_between(struct ball_evaluator *evaluator, const double *low, const double *high,
                                                size_t n);
/* Whether one exact_result serves for every input from `low` to `high`, as where the formula has reached its limit. */
bool ball_evaluator_level(struct ball_evaluator *evaluator, double low, double high, struct exact_result *result);

#endif
