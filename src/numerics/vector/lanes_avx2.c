/* The loops for AVX2. The Makefile enables it for this file alone. */
#include "numerics/vector/loops.h"

const struct lanes lanes_avx2 = {.name = "avx2", .set = SET_AVX2, EVERY_LOOP};
