/* The exact part of a piece: a polynomial with rational coefficients that doubles evaluate without rounding. */
#ifndef ACTPREC_NUMERICS_REFERENCE_PIECE_HEAD_H
#define ACTPREC_NUMERICS_REFERENCE_PIECE_HEAD_H

#include "numerics/reference/piece_cell.h"

/* Gives the piece the head of `value`, if doubles can evaluate it exactly on multiples of `grain` up to `size`. */
bool piece_set_head(struct piece *piece, const struct enclosure *value, double grain, double size);
/* The same for all of the piece's inputs. */
bool piece_set_head_throughout(struct piece *piece, const struct enclosure *head);

#endif
