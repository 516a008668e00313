#include "numerics/vector/local_piece.h"

#include <math.h>
#include <string.h>

static const double unit_roundoff = 0x1p-53, underflow = 0x1p-700, safety = 1 + 0x1p-20;

/* Adds a polynomial in s = origin + scale*t, by Horner's scheme for a change of variable. Its term in s^j meets at most
 * 10j + 6 roundings, here and when the local piece is evaluated. */
static void add_polynomial(struct piece *local, const double *coefficient, int terms, double origin, double scale)
{
    double shifted[PIECE_TERMS];
    memcpy(shifted, coefficient, (size_t)terms * sizeof *shifted);
    const double reach = fabs(origin) + scale;
    double scale_power = 1, reach_power = 1;
    for (int k = 0; k < terms; k++) {
        for (int j = terms - 2; j >= k; j--)
            shifted[j] += shifted[j + 1] * origin;
        local->coefficient[k] += shifted[k] * scale_power;
        if (coefficient[k] != 0)
            local->bound += (10 * k + 6) * unit_roundoff * fabs(coefficient[k]) * reach_power + underflow;
        scale_power *= scale;
        reach_power *= reach;
    }
    local->terms = terms > local->terms ? terms : local->terms;
}

double local_value(const struct piece *local, double t)
{
    double sum = 0;
    for (int k = local->terms - 1; k >= 0; k--)
        sum = sum * t + local->coefficient[k];
    return sum;
}

static struct bounds polynomial_bounds(const struct piece *local)
{
    if (local_is_monotonic(local)) {
        const double first = local_value(local, -1), last = local_value(local, 1);
        return (struct bounds){fmin(first, last), fmax(first, last)};
    }
    return (struct bounds){local->coefficient[0] - local_steepness(local),
                           local->coefficient[0] + local_steepness(local)};
}

struct piece piece_localize(const struct piece *piece, struct straight_line base, double lo, double hi)
{
    const double radius = (hi - lo) / 2, centre = lo + radius;
    struct piece local = {
        .kind = PIECE_PLAIN, .lo = lo, .hi = hi, .centre = centre, .inverse_step = 1 / radius, .denominator = 1};
    const double line[HEAD_TERMS] = {base.constant, base.slope};
    double head[HEAD_TERMS];
    int head_terms = 0;
    for (int k = 0; k < HEAD_TERMS; k++) {
        head[k] = (piece->numerator[k] - piece->denominator * line[k]) / piece->denominator;
        head_terms = head[k] != 0 ? k + 1 : head_terms;
    }
    add_polynomial(&local, head, head_terms, centre, radius);
    add_polynomial(&local, piece->coefficient, piece->terms, (centre - piece->centre) * piece->inverse_step,
                   radius * piece->inverse_step);
    local.bound = (local.bound + piece->bound) * safety;

    const struct bounds values = polynomial_bounds(&local);
    local.sign = (values.lo > local.bound) - (values.hi < -local.bound);
    if (head_terms == 0 && piece->sign)
        local.sign = piece->sign;
    return local;
}

static void local_truncate(struct piece *local, int terms)
{
    while (local->terms > terms) {
        local->bound += fabs(local->coefficient[--local->terms]) * safety;
        local->coefficient[local->terms] = 0;
    }
}

/* Chebyshev's polynomial of degree n, scaled to begin with t^n, stays within 2^(1 - n). So t^n is that close to minus
 * its other terms, each of which follows from the last by a ratio of small integers. They come to less than 32. */
void local_economise(struct piece *local, int terms)
{
    while (local->terms > terms) {
        const int n = --local->terms;
        double term = local->coefficient[n];
        local->coefficient[n] = 0;
        local->bound += fabs(term) * (ldexp(1, 1 - n) + 1024 * unit_roundoff) * safety;
        for (int m = 1; 2 * m <= n; m++) {
            term *= -(double)((n - 2 * m + 2) * (n - 2 * m + 1)) / (4 * m * (n - m));
            local->coefficient[n - 2 * m] -= term;
            local->bound += unit_roundoff * fabs(local->coefficient[n - 2 * m]);
        }
    }
}

void local_shorten(struct piece *local, double tolerance)
{
    int terms = local->terms;
    for (double dropped = 0; terms > 1; terms--) {
        dropped += fabs(local->coefficient[terms - 1]);
        if (dropped > tolerance)
            break;
    }
    local_truncate(local, terms);
}

double local_steepness(const struct piece *local)
{
    double sum = 0;
    for (int k = 1; k < local->terms; k++)
        sum += k * fabs(local->coefficient[k]);
    return sum * safety;
}

bool local_is_monotonic(const struct piece *local)
{
    return local_steepness(local) <= 2 * fabs(local->coefficient[1]);
}

struct bounds local_bounds(const struct piece *local, double offset)
{
    if (local->bound == 0)
        return (struct bounds){offset, offset};
    const struct bounds values = polynomial_bounds(local);
    struct bounds sums = {nextafter(offset + (values.lo - local->bound), -INFINITY),
                          nextafter(offset + (values.hi + local->bound), INFINITY)};
    if (local->sign > 0)
        sums.lo = fmax(sums.lo, nextafter(offset, INFINITY));
    if (local->sign < 0)
        sums.hi = fmin(sums.hi, nextafter(offset, -INFINITY));
    return sums;
}

/* The trapezoidal rule, read backwards: the sum from the integral and the two ends. */
double local_mean(const struct piece *local, double n)
{
    double over_interval = 0, at_ends = 0;
    for (int k = 0; k < local->terms; k += 2) {
        over_interval += local->coefficient[k] / (k + 1);
        at_ends += local->coefficient[k];
    }
    return over_interval + (at_ends - over_interval) / n;
}
