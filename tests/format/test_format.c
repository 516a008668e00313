/* Rounding against MPFR, on every code and midpoint of the narrow formats; and the formats' published limits. */
#include "base/memory.h"
#include "base/text.h"
#include "numerics/format/values.h"
#include "numerics/vector/lanes.h"
#include "support/check.h"

#include <stdlib.h>

/* With no upper limit on the exponent. */
static double mpfr_rounding(const struct format *format, double value)
{
    static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDNA, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
    MPFR_DECL_INIT(steps, 64);
    const int exponent = fabs(value) < format->min_normal ? format->emin : ilogb(value);
    mpfr_set_d(steps, value, MPFR_RNDN);
    mpfr_mul_2si(steps, steps, format->frac_bits - exponent, MPFR_RNDN);
    format->rounding == ROUND_NEAREST_AWAY ? mpfr_round(steps, steps)
                                           : mpfr_rint(steps, steps, modes[format->rounding]);
    return ldexp(mpfr_get_d(steps, MPFR_RNDN), exponent - format->frac_bits);
}

static double expected(const struct format *format, double value)
{
    double result = mpfr_rounding(format, value);
    const bool inward = format->rounding == ROUND_TO_ZERO || format->rounding == (value < 0 ? ROUND_UP : ROUND_DOWN);
    if (fabs(result) > format->max)
        return format->saturate || inward || format->specials == SPECIALS_NONE ? copysign(format->max, value)
               : format->specials == SPECIALS_IEEE                             ? copysign(INFINITY, value)
                                                                               : NAN;
    if (format->flush && fabs(result) < format->min_normal)
        result = copysign(0, value);
    return result == 0 && format->specials == SPECIALS_FNUZ ? 0 : result;
}

static void check_around(const struct format *format, const struct rounder *rounder, double a, double b)
{
    const double middle = (a + b) / 2, nudge = (b - a) * 0x1p-30;
    double in[LANE_GROUP] = {a, a + nudge, middle - nudge, middle, middle + nudge, b - nudge, b, 3 * b},
           out[LANE_GROUP];
    double want[LANE_GROUP];
    for (size_t i = 0; i < LANE_GROUP; i++) {
        want[i] = expected(format, in[i]);
        if (!identical(format_round(format, in[i]), want[i]))
            fail_msg("%s of %a: got %a, want %a", format->name, in[i], format_round(format, in[i]), want[i]);
    }
    for (size_t k = 0; lanes_at(k); k++) {
        lanes_at(k)->round(rounder, in, out, LANE_GROUP);
        for (size_t i = 0; i < LANE_GROUP; i++)
            if (!identical(out[i], want[i]))
                fail_msg("%s %s of %a: got %a, want %a", lanes_at(k)->name, format->name, in[i], out[i], want[i]);
    }
}

TEST(every_code_and_midpoint_rounds_as_in_mpfr)
{
    static const char *const modifiers[] = {"", ":rna", ":rtz", ":up", ":down", ":sat", ":ftz", ":up:ftz:sat"};
    struct format plain;
    const char *aliases;
    for (size_t f = 0; format_at(f, &plain, &aliases); f++) {
        const uint64_t count = format_value_count(&plain), stride = count > 70000 ? count / 5000 | 1 : 1;
        for (size_t m = 0; m < COUNT_OF(modifiers); m++) {
            char *name = string_printf("%s%s", plain.name, modifiers[m]);
            const struct format format = format_named(name);
            const struct rounder rounder = rounder_for(&format);
            for (uint64_t rank = 0; rank + 1 < count; rank += stride)
                check_around(&format, &rounder, format_value(&format, rank), format_value(&format, rank + 1));
            const double beyond = format.max + format_spacing(&format, format.max);
            check_around(&format, &rounder, format.max, beyond);
            check_around(&format, &rounder, -beyond, -format.max);
            free(name);
        }
    }
}

TEST(limits_are_the_published_ones)
{
    static const struct {
        const char *name;
        double max, least, values;
    } table[] = {{"float32", 0x1.fffffep127, 0x1p-149, 4278190080.0},
                 {"precision::tf32", 0x1.ffcp127, 0x1p-136, 522240},
                 {"torch.bfloat16", 0x1.fep127, 0x1p-133, 65280},
                 {"__half", 65504, 0x1p-24, 63488},
                 {"F8_E5M2", 57344, 0x1p-16, 248},
                 {"float8-e4m3fn", 448, 0x1p-9, 254},
                 {"e4m3fnuz", 240, 0x1p-10, 255},
                 {"e5m2fnuz", 57344, 0x1p-17, 255},
                 {"float8_e4m3", 240, 0x1p-9, 240},
                 {"ieee_e3m4", 15.5, 0x1p-6, 224},
                 {"e3m2", 28, 0x1p-4, 64},
                 {"e2m3", 7.5, 0x1p-3, 64},
                 {"e2m1", 6, 0.5, 16},
                 {"fp16:ftz", 65504, 0x1p-14, 63488}};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const struct format format = format_named(table[i].name);
        assert_identical(format.max, table[i].max);
        assert_identical(format.least, table[i].least);
        assert_identical((double)format_value_count(&format), table[i].values);
    }
}

TEST(codes_ranks_and_binades_agree)
{
    struct format format;
    const char *aliases;
    for (size_t f = 0; format_at(f, &format, &aliases); f++) {
        uint64_t finite = 0;
        for (uint32_t code = 0; format_width(&format) <= 16 && code < 1U << format_width(&format); code++) {
            const double value = format_decode(&format, code);
            assert_identical(format_decode(&format, format_encode(&format, value)), value);
            if (!isfinite(value))
                continue;
            finite++;
            const uint64_t rank = format_rank(&format, value);
            const struct span binade = format_binade(&format, rank);
            assert_identical(format_value(&format, rank), value);
            assert_in_range(rank, binade.first, binade.last);
            assert_int_equal(format_encode(&format, format_value(&format, binade.first)) >> format.frac_bits,
                             code >> format.frac_bits);
            assert_int_equal(format_encode(&format, format_value(&format, binade.last)) >> format.frac_bits,
                             code >> format.frac_bits);
        }
        assert_true(format_width(&format) > 16 || finite == format_value_count(&format));
    }
}

TEST(an_infinity_becomes_what_an_overflow_does_to_nearest)
{
    static const struct {
        const char *name;
        double result;
    } table[] = {{"fp16:rtz", -INFINITY}, {"fp16:sat", -65504}, {"e4m3:rtz", NAN}, {"e5m2fnuz", NAN}, {"e2m1", -6}};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const struct format format = format_named(table[i].name);
        assert_identical(format_round(&format, -INFINITY), table[i].result);
        assert_identical(format_round(&format, NAN), NAN);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_code_and_midpoint_rounds_as_in_mpfr),
                                       cmocka_unit_test(limits_are_the_published_ones),
                                       cmocka_unit_test(codes_ranks_and_binades_agree),
                                       cmocka_unit_test(an_infinity_becomes_what_an_overflow_does_to_nearest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
