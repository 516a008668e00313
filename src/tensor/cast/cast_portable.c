/* The casting loops for SSE2, Neon and anything else. */
#include "tensor/cast/cast_loops.h"

const struct cast_loops cast_loops_portable = {EVERY_CAST_LOOP};
