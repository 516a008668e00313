/* The loops for AVX-512. The Makefile enables it for this file alone. */
#include "engine/loops.h"

const struct lanes lanes_avx512 = LANES_NAMED("avx512");
