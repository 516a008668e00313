/* Finds the parts of a network among a checkpoint's tensors. */
#ifndef ACTPREC_MODEL_CHECKPOINT_PARTS_H
#define ACTPREC_MODEL_CHECKPOINT_PARTS_H

#include "model/checkpoint/finder.h"

/* Adds a block's sublayers to its stack. `number` is its place in the stack, and `block` in the whole network. */
void find_block(struct finder *finder, struct stack *stack, size_t number, size_t block);

void find_embedding(struct finder *finder, struct stack *stack);

/* Once every stack has been found. */
void find_heads(struct finder *finder);

#endif
