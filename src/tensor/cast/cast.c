/* Chooses the casting loops at run time. */
#include "tensor/cast/cast.h"

#include "base/number.h"
#include "numerics/vector/lanes.h"

#include <math.h>

extern const struct cast_loops cast_loops_portable, cast_loops_avx2, cast_loops_avx512;

const struct cast_loops *cast_loops_best(void)
{
    static const struct cast_loops *const loops[INSTRUCTION_SETS] = {
        [SET_PORTABLE] = &cast_loops_portable, [SET_AVX2] = &cast_loops_avx2, [SET_AVX512] = &cast_loops_avx512};
    return loops[lanes_best()->set];
}

struct cast_format cast_format_for(const struct storage *storage)
{
    const struct format *const format = &storage->format;
    const bool fits_floats = format->precision <= 20 && format->max < 0x1p100 && format->min_normal > 0x1p-100;
    return (struct cast_format){
        .rounding = format->rounding,
        .stochastic = storage->stochastic,
        .clamps =
            isfinite(format_infinity_result(format, false)) && !format->flush && !storage->by_formula && fits_floats,
        .rounds_away = {format->rounding == ROUND_UP, format->rounding == ROUND_DOWN},
        .draws = storage->random_bits ? power_of_two(storage->random_bits) : 0,
        .min_normal = format->min_normal,
        .max = format->max,
        .least = format->least,
        .relative_spacing = power_of_two(-format->frac_bits),
        .overflow = {fabs(format_overflow_result(format, false)), fabs(format_overflow_result(format, true))},
    };
}

void moments_add(struct moments *total, const struct moments *part)
{
    total->lowest = fmin(total->lowest, part->lowest);
    total->highest = fmax(total->highest, part->highest);
    total->mass += part->mass;
    total->squares += part->squares;
    total->finite += part->finite;
    total->nonzeros += part->nonzeros;
}

void cast_sums_add(struct cast_sums *total, const struct cast_sums *part)
{
    for (size_t i = 0; i < CAST_SUMS; i++)
        total->of[i] += part->of[i];
}
