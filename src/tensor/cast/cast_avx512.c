/* The casting loops for AVX-512. */
#include "tensor/cast/cast_loops.h"

const struct cast_loops cast_loops_avx512 = {EVERY_CAST_LOOP};
