#include "report/digits.h"

#include <math.h>
#include <stdio.h>

struct digits digits_probability(double probability, bool possible)
{
    if (probability < 1e-300)
        return possible ? (struct digits){"< 1e-300"} : (struct digits){"0"};
    if (probability < 1e-4)
        return digits_rounded(probability, 2);
    if (probability > 0.9995 && probability < 1 - 1e-12)
        return (struct digits){"> 99.9%"};
    struct digits digits = digits_rounded(100 * probability, probability < 0.1 ? 2 : 3);
    digits.text[strlen(digits.text) + 1] = '\0';
    digits.text[strlen(digits.text)] = '%';
    return digits;
}

struct digits digits_ulp(double ulps)
{
    if (isnan(ulps))
        return (struct digits){"-"};
    return digits_rounded(ulps > 0.5 && ulps < 0.501 ? 0.501 : ulps, 3);
}

struct digits digits_power_of_two(double power)
{
    struct digits digits = {"any"};
    if (isfinite(power))
        snprintf(digits.text, sizeof digits.text, "2^%d", ilogb(power));
    return digits;
}
