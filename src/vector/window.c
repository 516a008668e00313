#include "vector/window.h"

#include <math.h>
#include <string.h>

static const double unit_roundoff = 0x1p-53, underflow = 0x1p-700, safety = 1 + 0x1p-20;

/* Adds a polynomial in s = origin + scale*t, by Horner's scheme for a change of variable. Its term in s^j meets at most
 * 10j + 6 roundings, here and when the window is evaluated. */
static void add_polynomial(struct piece *window, const double *coefficient, int terms, double origin, double scale)
{
    double shifted[PIECE_TERMS];
    memcpy(shifted, coefficient, (size_t)terms * sizeof *shifted);
    const double reach = fabs(origin) + scale;
    double scale_power = 1, reach_power = 1;
    for (int k = 0; k < terms; k++) {
        for (int j = terms - 2; j >= k; j--)
            shifted[j] += shifted[j + 1] * origin;
        window->coefficient[k] += shifted[k] * scale_power;
        if (coefficient[k] != 0)
            window->bound += (10 * k + 6) * unit_roundoff * fabs(coefficient[k]) * reach_power + underflow;
        scale_power *= scale;
        reach_power *= reach;
    }
    window->terms = terms > window->terms ? terms : window->terms;
}

double window_value(const struct piece *window, double t)
{
    double sum = 0;
    for (int k = window->terms - 1; k >= 0; k--)
        sum = sum * t + window->coefficient[k];
    return sum;
}

static struct bounds polynomial_bounds(const struct piece *window)
{
    if (window_is_monotonic(window)) {
        const double first = window_value(window, -1), last = window_value(window, 1);
        return (struct bounds){fmin(first, last), fmax(first, last)};
    }
    return (struct bounds){window->coefficient[0] - window_steepness(window),
                           window->coefficient[0] + window_steepness(window)};
}

struct piece piece_window(const struct piece *piece, struct straight_line base, double lo, double hi)
{
    const double radius = (hi - lo) / 2, centre = lo + radius;
    struct piece window = {
        .kind = PIECE_PLAIN, .lo = lo, .hi = hi, .centre = centre, .inverse_step = 1 / radius, .denominator = 1};
    const double line[HEAD_TERMS] = {base.constant, base.slope};
    double head[HEAD_TERMS];
    int head_terms = 0;
    for (int k = 0; k < HEAD_TERMS; k++) {
        head[k] = (piece->numerator[k] - piece->denominator * line[k]) / piece->denominator;
        head_terms = head[k] != 0 ? k + 1 : head_terms;
    }
    add_polynomial(&window, head, head_terms, centre, radius);
    add_polynomial(&window, piece->coefficient, piece->terms, (centre - piece->centre) * piece->inverse_step,
                   radius * piece->inverse_step);
    window.bound = (window.bound + piece->bound) * safety;

    const struct bounds values = polynomial_bounds(&window);
    window.sign = (values.lo > window.bound) - (values.hi < -window.bound);
    if (head_terms == 0 && piece->sign)
        window.sign = piece->sign;
    return window;
}

void window_truncate(struct piece *window, int terms)
{
    while (window->terms > terms) {
        window->bound += fabs(window->coefficient[--window->terms]) * safety;
        window->coefficient[window->terms] = 0;
    }
}

/* The Chebyshev polynomials 16t^5 - 20t^3 + 5t and 32t^6 - 48t^4 + 18t^2 - 1 are at most 1 in magnitude. */
void window_economize(struct piece *window)
{
    window_truncate(window, 7);
    if (window->terms <= 5)
        return;
    double *const c = window->coefficient;
    const double fifth = c[5] / 16, sixth = c[6] / 32,
                 rounding = 4 * unit_roundoff * (fabs(c[0]) + window_steepness(window));
    window->bound += (fabs(fifth) + fabs(sixth) + rounding) * safety;
    c[0] += sixth;
    c[1] -= 5 * fifth;
    c[2] -= 18 * sixth;
    c[3] += 20 * fifth;
    c[4] += 48 * sixth;
    c[5] = c[6] = 0;
    window->terms = 5;
}

void window_shorten(struct piece *window, double tolerance)
{
    int terms = window->terms;
    for (double dropped = 0; terms > 1; terms--) {
        dropped += fabs(window->coefficient[terms - 1]);
        if (dropped > tolerance)
            break;
    }
    window_truncate(window, terms);
}

double window_steepness(const struct piece *window)
{
    double sum = 0;
    for (int k = 1; k < window->terms; k++)
        sum += k * fabs(window->coefficient[k]);
    return sum * safety;
}

bool window_is_monotonic(const struct piece *window)
{
    return window_steepness(window) <= 2 * fabs(window->coefficient[1]);
}

struct bounds window_bounds(const struct piece *window, double offset)
{
    if (window->bound == 0)
        return (struct bounds){offset, offset};
    const struct bounds values = polynomial_bounds(window);
    struct bounds sums = {nextafter(offset + (values.lo - window->bound), -INFINITY),
                          nextafter(offset + (values.hi + window->bound), INFINITY)};
    if (window->sign > 0)
        sums.lo = fmax(sums.lo, nextafter(offset, INFINITY));
    if (window->sign < 0)
        sums.hi = fmin(sums.hi, nextafter(offset, -INFINITY));
    return sums;
}

/* The trapezoidal rule, read backwards: the sum from the integral and the two ends. */
double window_mean(const struct piece *window, double n)
{
    double over_interval = 0, at_ends = 0;
    for (int k = 0; k < window->terms; k += 2) {
        over_interval += window->coefficient[k] / (k + 1);
        at_ends += window->coefficient[k];
    }
    return over_interval + (at_ends - over_interval) / n;
}
