/* The loops for SSE2, Neon and anything else. */
#include "numerics/vector/loops.h"

const struct lanes lanes_portable = {.name = "portable", .set = SET_PORTABLE, EVERY_LOOP};
