/* The loops for AVX-512. The Makefile enables it for this file alone. */
#include "numerics/vector/loops.h"

const struct lanes lanes_avx512 = {.name = "avx512", .set = SET_AVX512, EVERY_LOOP};
