#include "numerics/reference/ball/exponential.h"

#include "base/number.h"

#include <math.h>

/* The first has 32 bits, so its product with a count of binades is exact. */
static const double log_two_head = 0x1.62e42feep-1, log_two_tail = 0x1.a39ef35793c76p-33;

/* exp(a) = 2^k exp(r), with |r| < 0.35. Taylor's series to r^13 leaves out 2^-57. r is off by at most u, and the sum,
 * in which only the last few roundings are of full size, by under 4u. */
struct rough_real exponential_of(struct ball a)
{
    const double width = a.hi - a.lo, middle = (a.lo + a.hi) * 0.5;
    if (!(width < 0x1p-20 && fabs(middle) < 0x1p-10))
        return (struct rough_real){NAN, 0};
    const double k = rint(a.head / log_two_head);
    const double r = (a.head - k * log_two_head) + (middle - k * log_two_tail), r2 = r * r, r4 = r2 * r2;
    const double from_second = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    const double from_sixth = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    const double from_tenth = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
    const double sum = 1 + (r + r2 * (from_second + r4 * (from_sixth + r4 * from_tenth)));
    return (struct rough_real){sum * power_of_two((int)k), 0x1p-50 + width * 0.501};
}
