/* The loops for AVX-512. The Makefile enables it for this file alone. */
#include "vector/loops.h"

const struct lanes lanes_avx512 = {"avx512", SET_AVX512, EVERY_LOOP};
