#include "tensor/figures.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

enum { GAUSSIAN_POINTS = 8192 };
static const double gaussian_sigmas = 4;

/* Any float times 2 to this power overflows every format, and over it is lost in every format. */
enum { FARTHEST_SCALE = 320 };

/* A histogram keeps enough bits to show what rounding to this precision does. */
enum { HISTOGRAM_PRECISION = 6 };

struct gaussian_figures {
    double relative_error, bias;
};

/* Under one scale. The points are multiples of the golden ratio, so that they keep no step with the format's values. */
static struct gaussian_figures cast_gaussian(const struct storage *storage)
{
    struct bins bins = {allocate(GAUSSIAN_POINTS, sizeof *bins.items), GAUSSIAN_POINTS};
    double squares = 0;
    for (size_t i = 0; i < bins.count; i++) {
        const double x = gaussian_sigmas * (2 * fmod((double)i * (sqrt(5) - 1) / 2, 1) - 1);
        bins.items[i] = (struct bin){(float)x, exp(-x * x / 2)};
        squares += bins.items[i].count * x * x;
    }
    const float multiplier = (float)(storage->format.max / gaussian_sigmas);
    const struct cast_sums sums = bins_cast(&bins, storage, (struct scaling){multiplier, 1 / (double)multiplier});
    free(bins.items);
    return (struct gaussian_figures){sqrt(sums.of[SUM_SQUARED_ERROR] / squares),
                                     sums.of[SUM_EXCESS] / sums.of[SUM_MASS]};
}

/* Rounding one unlucky value to nearest costs 2.4 times a Gaussian's error. The floor keeps a wide format from failing
 * for an error that a narrow one would be praised for. Two digits make the limits easy to state. */
struct held_limits held_limits_for(const struct storage *storage)
{
    static const double error_floor = 0.008;
    const struct gaussian_figures gaussian = cast_gaussian(storage);
    const double error = fmax(gaussian.relative_error, error_floor);
    double limits[] = {2.5 * error, gaussian.relative_error / 2, fabs(gaussian.bias) + error / 2};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        number_parse(digits_rounded(limits[i], 2).text, &limits[i]);
    return (struct held_limits){.gaussian_error = gaussian.relative_error,
                                .relative_error = limits[0],
                                .lost_share = 0.5,
                                .lost_mass = limits[1],
                                .bias = limits[2]};
}

static bool is_held(const struct held_limits *limits, const struct cast_figures *cast, const struct cast_sums *sums)
{
    /* A few elements can have a bias by chance: this is three standard deviations of it. */
    const double by_chance = 3 * sqrt(sums->of[SUM_SQUARED_ERROR]) / sums->of[SUM_MASS];
    return cast->relative_error <= limits->relative_error && cast->lost_share <= limits->lost_share &&
           cast->lost_mass <= limits->lost_mass && fabs(cast->bias) <= limits->bias + by_chance;
}

static bool overflows_at(const struct storage *storage, const struct moments *moments, int scale)
{
    return storage_overflows(storage, ldexp(moments->lowest, scale)) ||
           storage_overflows(storage, ldexp(moments->highest, scale));
}

static bool loses_too_many_at(const struct storage *storage, const struct bins *bins, uint64_t nonzeros, int scale)
{
    double lost = 0;
    for (const struct bin *bin = bins->items; bin < bins->items + bins->count; bin++) {
        const double scaled = bin->value * power_of_two(scale);
        if (scaled != 0 && fabs(scaled) < storage->format.least)
            lost += bin->count * storage_zero_chance(storage, scaled);
    }
    return lost / (double)nonzeros > NOTABLE_LOSS;
}

static struct bounds find_window(const struct storage *storage, const struct moments *moments, const struct bins *bins)
{
    int hi = exponent_of(storage->format.max) - exponent_of(fmax(moments->highest, -moments->lowest));
    hi -= overflows_at(storage, moments, hi);
    struct bisection steps = {1, 2 * (uint64_t)FARTHEST_SCALE}; /* up from the scale 2^-FARTHEST_SCALE */
    while (steps.lo < steps.hi)
        bisection_halve(
            &steps, loses_too_many_at(storage, bins, moments->nonzeros, (int)bisection_middle(steps) - FARTHEST_SCALE));
    return (struct bounds){power_of_two((int)steps.lo - FARTHEST_SCALE), power_of_two(hi)};
}

static double relative_error(const struct storage *storage, const struct tensor_result *result,
                             const struct moments *moments, const struct cast_sums *sums)
{
    if (sums->of[SUM_BROKEN] > 0)
        return storage->by_formula ? NAN : format_infinity_result(&storage->format, false);
    const double error = sqrt(sums->of[SUM_SQUARED_ERROR] / moments->squares);
    /* The bits that a histogram lacks round as anyone's do. */
    const bool unseen =
        result->estimated && storage->format.precision > HISTOGRAM_PRECISION && format_width(&storage->format) < 32;
    return unseen ? hypot(error, storage->limits.gaussian_error) : error;
}

static void derive_cast(const struct storage *storage, const struct tensor_result *result,
                        const struct moments *moments, const struct cast_sums *sums, struct cast_figures *cast)
{
    cast->saturated = sums->of[SUM_SATURATED];
    cast->lost = sums->of[SUM_LOST];
    cast->broken = sums->of[SUM_BROKEN];
    cast->saturated_share = cast->saturated / (double)moments->nonzeros;
    cast->lost_share = cast->lost / (double)moments->nonzeros;
    cast->lost_mass = sums->of[SUM_LOST_MASS] / moments->mass;
    cast->bias = sums->of[SUM_EXCESS] / sums->of[SUM_MASS];
    cast->relative_error = relative_error(storage, result, moments, sums);
    cast->headroom = moments->finite ? storage->format.max / result->amax : NAN;
    cast->overflows_unscaled = overflows_at(storage, moments, 0);
    cast->held =
        !result->nonfinite && cast->broken == 0 && (!moments->nonzeros || is_held(&storage->limits, cast, sums));
}

void tensor_figures_derive(const struct tensor_analysis *analysis, const struct moments *moments,
                           const struct cast_sums *sums, const struct bins *bins, struct tensor_result *result)
{
    result->nonfinite = result->elements - moments->finite;
    result->nonzeros = moments->nonzeros;
    result->true_zero = moments->finite - moments->nonzeros;
    result->amax = (float)fmax(fabs(moments->highest), fabs(moments->lowest));
    result->binades = analysis->request.for_picture ? bins_by_binade(bins) : NULL;
    for (size_t i = 0; i < analysis->storages.count; i++) {
        const struct storage *const storage = &analysis->storages.items[i];
        derive_cast(storage, result, moments, &sums[i], &result->casts[i]);
        const bool has_window = storage->recipe.kind == RECIPE_NONE && moments->nonzeros;
        result->casts[i].window = has_window ? find_window(storage, moments, bins) : (struct bounds){NAN, NAN};
    }
}

/* Twice a rough cast's bounds, which takes in the allowance for chance as well. */
static struct cast_figures shifted(struct cast_figures cast, double direction)
{
    cast.relative_error *= 1 + direction * 2e-4;
    cast.lost_mass *= 1 + direction * 2e-4;
    cast.bias = fmax(fabs(cast.bias) + direction * 1e-4, 0);
    return cast;
}

bool tensor_verdicts_are_firm(const struct tensor_analysis *analysis, const struct cast_sums *sums,
                              const struct tensor_result *result)
{
    const double most = analysis->request.max_relative_error;
    bool firm = true;
    for (size_t i = 0; i < analysis->storages.count; i++) {
        const struct held_limits *const limits = &analysis->storages.items[i].limits;
        const struct cast_figures best = shifted(result->casts[i], -1), worst = shifted(result->casts[i], 1);
        firm &= is_held(limits, &best, &sums[i]) == is_held(limits, &worst, &sums[i]) &&
                (best.relative_error > most) == (worst.relative_error > most);
    }
    return firm;
}
