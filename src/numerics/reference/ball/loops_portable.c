/* The loops of ball arithmetic for any processor. */
#include "numerics/reference/ball/loops.h"

const struct strip_loops strip_loops_portable = {EVERY_STRIP_LOOP};
