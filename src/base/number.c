#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct digits printed(double value, int significant)
{
    struct digits digits;
    snprintf(digits.text, sizeof digits.text, "%.*g", significant, isnan(value) ? fabs(value) : value);
    return digits;
}

struct digits digits_exact(double value)
{
    for (int significant = 15; significant < 17; significant++) {
        const struct digits digits = printed(value, significant);
        if (strtod(digits.text, NULL) == value)
            return digits;
    }
    return printed(value, 17);
}

struct digits digits_rounded(double value, int significant)
{
    struct digits digits = printed(value, significant);
    char *const exponent = strchr(digits.text, 'e');
    if (!exponent)
        return digits;
    const long power = strtol(exponent + 1, NULL, 10);
    if (power >= 0 && power < 6)
        return printed(strtod(digits.text, NULL), 6);
    snprintf(exponent, sizeof digits.text - (size_t)(exponent - digits.text), "e%ld", power);
    return digits;
}

struct digits digits_grouped(uint64_t count)
{
    char plain[24];
    const int length = snprintf(plain, sizeof plain, "%" PRIu64, count);
    struct digits digits = {{0}};
    char *next = digits.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = plain[i];
    }
    return digits;
}

bool number_parse(const char *string, double *value)
{
    char *end;
    *value = strtod(string, &end);
    return end != string && !*end && !isnan(*value);
}

bool count_parse(const char *string, uint64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoull(string, &end, 10);
    return isdigit((unsigned char)*string) && !*end && errno == 0;
}
