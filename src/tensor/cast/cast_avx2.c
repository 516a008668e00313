/* The casting loops for AVX2. */
#include "tensor/cast/cast_loops.h"

const struct cast_loops cast_loops_avx2 = {EVERY_CAST_LOOP};
