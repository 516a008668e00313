/* The loops for SSE2, Neon and anything else. */
#include "vector/loops.h"

const struct lanes lanes_portable = {"portable", EVERY_LOOP};
