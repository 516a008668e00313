/* Chooses the vector loops at run time. */
#include "numerics/vector/lanes.h"

#include "base/names.h"
#include "base/number.h"

#include <stdlib.h>

extern const struct lanes lanes_portable, lanes_avx2, lanes_avx512;

const struct lanes *lanes_at(size_t index)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq") && index-- == 0)
        return &lanes_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && index-- == 0)
        return &lanes_avx2;
#endif
    return index == 0 ? &lanes_portable : NULL;
}

const struct lanes *lanes_best(void)
{
    const char *const wanted = getenv("ACTPREC_SIMD");
    for (size_t i = 0; wanted && lanes_at(i); i++)
        if (names_equal(wanted, lanes_at(i)->name))
            return lanes_at(i);
    return lanes_at(0);
}

bool lanes_has_loop(enum op op)
{
    return lanes_portable.operations[op] != NULL;
}

struct rounder rounder_for(const struct format *format)
{
    return (struct rounder){
        .rounding = format->rounding,
        .is_float =
            format_width(format) == 32 && format->rounding == ROUND_NEAREST_EVEN && !format->saturate && !format->flush,
        .flush = format->flush,
        .min_normal = format->min_normal,
        .max = format->max,
        .least = format->least,
        .relative_spacing = power_of_two(-format->frac_bits),
        .overflow = {format_overflow_result(format, false), format_overflow_result(format, true)},
        .infinity = {format_infinity_result(format, false), format_infinity_result(format, true)},
        .zero = format->specials == SPECIALS_FNUZ ? 0.0 : -0.0,
    };
}
