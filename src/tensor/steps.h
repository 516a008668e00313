/* Files as the steps of a training run. */
#ifndef ACTPREC_TENSOR_STEPS_H
#define ACTPREC_TENSOR_STEPS_H

#include "tensor/analysis.h"

/* Gives each result its step, and the first step at which its tensor saturates. Adds a note if delayed scaling was
 * given the files out of their natural order. */
void tensor_steps_follow(struct tensor_analysis *analysis);

#endif
