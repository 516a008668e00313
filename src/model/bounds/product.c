#include "model/bounds/product.h"

#include "model/bounds/witness.h"

#include <math.h>

enum { PANEL = 64, MAX_DEPTH = 48 };

static const double loose = 1.25, sharp = 1.004;

/* With a = centre + radius s, the up unit's own s is at most cosine s + sqrt(1 - cosine^2) sqrt(1 - s^2). */
struct ellipse {
    const struct feed_forward *block;
    struct unit pre, up;
    double cosine;
};

struct rim_search {
    struct ellipse ellipse;
    double tolerance;
    double found, found_at; /* the greatest product so far, and its s */
};

static struct ellipse ellipse_of(const struct feed_forward *block, size_t unit)
{
    const double cosine =
        dot32(matrix32_row(block->pre.directions, unit), matrix32_row(block->up.directions, unit), block->width);
    return (struct ellipse){block, block->pre.units[unit], block->up.units[unit], lesser(greater(cosine, -1), 1)};
}

/* The rim is concave in s, and highest at s = cosine. A root turns an error of ROUNDING into one of its root. */
static double highest_on_rim(double cosine, struct bounds slice)
{
    const double s = lesser(greater(cosine, slice.lo), slice.hi);
    return cosine * s + sqrt((1 - cosine * cosine) * (1 - s * s)) + sqrt(ROUNDING);
}

static struct bounds up_extent(const struct ellipse *ellipse, struct bounds slice)
{
    const struct unit up = ellipse->up;
    return (struct bounds){
        gate_factor(ellipse->block, up.centre - up.radius * highest_on_rim(-ellipse->cosine, slice) - up.error),
        gate_factor(ellipse->block, up.centre + up.radius * highest_on_rim(ellipse->cosine, slice) + up.error)};
}

static double bound_on_slice(const struct ellipse *ellipse, struct bounds slice)
{
    const struct unit pre = ellipse->pre;
    const struct bounds inputs = {pre.centre + pre.radius * slice.lo - pre.error,
                                  pre.centre + pre.radius * slice.hi + pre.error};
    return fabs(bounds_magnitude(band_extent(&ellipse->block->activation, inputs)) *
                bounds_magnitude(up_extent(ellipse, slice)));
}

static void try_position(struct rim_search *search, double s)
{
    const double product = bound_on_slice(&search->ellipse, (struct bounds){s, s});
    if (product > search->found) {
        search->found = product;
        search->found_at = s;
    }
}

/* Halves the slice until its bound is near enough to the best that was found, the more promising half first. */
static double refine(struct rim_search *search, struct bounds slice, double bound, int depth)
{
    if (bound <= search->tolerance * search->found || depth == MAX_DEPTH)
        return bound;
    const double middle = (slice.lo + slice.hi) / 2;
    try_position(search, middle);
    const struct bounds halves[] = {{slice.lo, middle}, {middle, slice.hi}};
    const double bounds[] = {bound_on_slice(&search->ellipse, halves[0]), bound_on_slice(&search->ellipse, halves[1])};
    const bool first = bounds[1] > bounds[0];
    const double better = refine(search, halves[first], bounds[first], depth + 1);
    return greater(better, refine(search, halves[!first], bounds[!first], depth + 1));
}

static double search_rim(struct rim_search *search)
{
    try_position(search, -1);
    try_position(search, 1);
    return refine(search, (struct bounds){-1, 1}, INFINITY, 0);
}

static void bound_loosely(void *context, struct matrix_panel units)
{
    const struct feed_forward *const block = context;
    for (size_t j = units.first; j < units.first + units.count; j++) {
        const double bound = search_rim(&(struct rim_search){.ellipse = ellipse_of(block, j), .tolerance = loose});
        block->hidden[j] = (struct bounds){-bound, bound};
    }
}

double bound_product(struct feed_forward *block, double *point)
{
    for_each_panel(block->threads, block->units, PANEL, bound_loosely, block);
    struct rim_search search = {.tolerance = sharp};
    size_t largest = 0;
    double bound = 0;
    for (size_t j = 0; j < block->units; j++) {
        const double found = search.found;
        if (block->hidden[j].hi > sharp * found) {
            search.ellipse = ellipse_of(block, j);
            const double sharper = lesser(block->hidden[j].hi, search_rim(&search));
            block->hidden[j] = (struct bounds){-sharper, sharper};
        }
        largest = search.found > found ? j : largest;
        bound = greater(bound, block->hidden[j].hi);
    }
    const struct ellipse ellipse = ellipse_of(block, largest);
    const struct bounds up = up_extent(&ellipse, (struct bounds){search.found_at, search.found_at});
    point_on_sphere(block, matrix32_row(block->pre.directions, largest), search.found_at,
                    matrix32_row(block->up.directions, largest), up.hi >= -up.lo ? 1 : -1, point);
    return rounded_up(bound, bound);
}
