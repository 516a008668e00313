/* The sizes of the inputs at which a row's results fit its format. A size is the distribution's width, such as sigma.
 */
#ifndef ACTPREC_SWEEP_WINDOW_H
#define ACTPREC_SWEEP_WINDOW_H

#include "sweep/sweep.h"

enum loss { LOSS_OVERFLOW, LOSS_UNDERFLOW, LOSS_COUNT };

/* Whether the row's figures can be rescaled: not under --range, nor for data or samples. */
bool row_has_window(const struct sweep *sweep, const struct row_spec *spec);
/* Fills in the row's underflow, safe scale and spread, window and saturation. */
void row_find_window(const struct sweep *sweep, struct row *row, struct evaluator *evaluator);

/* Underflow is the class underflow_zero, and also the results lost because the input itself rounds to zero; without
 * those, the smallest sizes would look safe. NaN if it is not known. */
double row_loss_at(const struct row *row, enum loss loss, double size);

#endif
