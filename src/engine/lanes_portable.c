/* The loops for SSE2, Neon and anything else. */
#include "engine/loops.h"

const struct lanes lanes_portable = {"portable", EVERY_LOOP};
