/* The loops of ball arithmetic for AVX2. The Makefile enables it for this file alone. */
#include "numerics/reference/ball/loops.h"

const struct strip_loops strip_loops_avx2 = {EVERY_STRIP_LOOP};
