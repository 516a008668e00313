/* Scales and their ticks, over seeded random ranges. */
#include "report/chart/axis.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>

enum { TRIALS = 300 };

static struct scale random_scale(unsigned short seed[3], enum scale_kind kind)
{
    const double near = pow(10, 80 * erand48(seed) - 45), far = near * (1 + pow(10, 50 * erand48(seed) - 6));
    const bool both_signs = kind != SCALE_LOG && erand48(seed) < 0.5;
    return scale_focused((struct scale){.kind = kind, .lo = both_signs ? -far : near, .hi = far, .linear_below = near});
}

TEST(a_decade_is_an_even_step)
{
    const struct scale log = {.kind = SCALE_LOG, .lo = 1e-2, .hi = 1e6};
    assert_true(fabs(scale_place(&log, 1) - 0.25) < 1e-12);
    assert_true(scale_place(&log, 0) == -INFINITY);
    const struct scale both = {.kind = SCALE_SIGNED_LOG, .lo = -1e4, .hi = 1e4, .linear_below = 1};
    assert_true(scale_place(&both, 0) == 0.5);
    assert_true(fabs(scale_place(&both, -10) + scale_place(&both, 10) - 1) < 1e-12);
    assert_true(fabs(scale_place(&both, 10) + scale_place(&both, 1000) - 2 * scale_place(&both, 100)) < 1e-12);
}

TEST(values_and_places_undo_each_other)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int trial = 0; trial < TRIALS; trial++) {
        const struct scale scale = random_scale(seed, (enum scale_kind)(trial % 3));
        const double place = erand48(seed);
        assert_true(fabs(scale_place(&scale, scale_value(&scale, place)) - place) < 1e-6);
    }
}

TEST(ticks_say_where_they_are_and_do_not_touch)
{
    unsigned short seed[3] = {4, 5, 6};
    for (int trial = 0; trial < TRIALS; trial++) {
        const struct scale scale = random_scale(seed, (enum scale_kind)(trial % 3));
        const double room = 50 + 50 * erand48(seed);
        const struct ticks ticks = axis_ticks(&scale, false, RULE_AT_X, room);
        assert_true(ticks.count >= 1);
        for (size_t i = 0; i < ticks.count; i++) {
            const struct tick *const tick = &ticks.items[i];
            assert_true(fabs(scale_place(&scale, strtod(tick->plain, NULL)) - tick->place) < 1e-4);
            assert_true(i == 0 || (tick->place - tick[-1].place) * room > (tick->width + tick[-1].width) / 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_decade_is_an_even_step),
        cmocka_unit_test(values_and_places_undo_each_other),
        cmocka_unit_test(ticks_say_where_they_are_and_do_not_touch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
