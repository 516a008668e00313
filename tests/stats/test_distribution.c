/* Probabilities of intervals, against closed forms and MPFR. */
#include "numerics/stats/distribution.h"
#include "support/check.h"

#include <mpfr.h>

static struct distribution named(const char *text)
{
    struct distribution distribution;
    struct error error;
    assert_true(distribution_parse(text, &distribution, &error));
    return distribution;
}

/* P(lo < X < hi) for a normal X, from erfc at 600 bits. */
static double normal_mass(double mean, double deviation, double lo, double hi)
{
    mpfr_t tail[2], root;
    mpfr_inits2(600, tail[0], tail[1], root, (mpfr_ptr)NULL);
    mpfr_sqrt_ui(root, 2, MPFR_RNDN);
    for (int i = 0; i < 2; i++) {
        mpfr_set_d(tail[i], i ? hi : lo, MPFR_RNDN);
        mpfr_sub_d(tail[i], tail[i], mean, MPFR_RNDN);
        mpfr_div_d(tail[i], tail[i], lo < mean ? -deviation : deviation, MPFR_RNDN);
        mpfr_div(tail[i], tail[i], root, MPFR_RNDN);
        mpfr_erfc(tail[i], tail[i], MPFR_RNDN);
    }
    mpfr_sub(root, tail[0], tail[1], MPFR_RNDN);
    const double mass = fabs(mpfr_get_d(root, MPFR_RNDN)) / 2;
    mpfr_clears(tail[0], tail[1], root, (mpfr_ptr)NULL);
    return mass;
}

TEST(normal_intervals_of_any_width_and_far_into_the_tail)
{
    uint64_t seed = 10;
    for (int i = 0; i < 300; i++) {
        const double mean = (double)random_below(&seed, 3) - 1,
                     lo = ldexp((double)random_below(&seed, 141) - 70, i % 2 ? 0 : -(int)random_below(&seed, 140));
        const double hi = lo + ldexp(fabs(lo) + 0x1p-149, 2 - (int)random_below(&seed, 28));
        const struct distribution normal = distribution_normal(mean, 2);
        assert_close(distribution_mass(&normal, lo, hi), normal_mass(mean, 2, lo, hi), 1e-9);
    }
}

TEST(student_matches_its_closed_forms)
{
    const struct distribution cauchy = named("student:1"), two = named("Student:2,3,0.5"), wide = named("student:1e6");
    for (int exponent = -30; exponent < 400; exponent += 3) {
        const double z = ldexp(1.25, exponent), root = sqrt(2 + z * z);
        assert_close(distribution_mass(&cauchy, z, INFINITY), atan(1 / z) / M_PI, 1e-9);
        assert_close(distribution_mass(&cauchy, -z * (1 + 0x1p-24), -z),
                     z * 0x1p-24 / (1 + z * z * (1 + 0x1p-24)) / M_PI, 1e-9);
        assert_close(distribution_mass(&two, 3 + z / 2, INFINITY), 1 / (root * (root + z)), 1e-9);
    }
    /* The first term of the expansion in 1/nu: density(z) (z^3 + z)/(4 nu). */
    assert_close(distribution_mass(&wide, 2, INFINITY), normal_mass(0, 1, 2, 60) + exp(-2) / sqrt(2 * M_PI) * 10 / 4e6,
                 1e-8);
}

TEST(laplace_uniform_and_lognormal)
{
    const struct distribution laplace = named("laplace:1,2"), uniform = named("uniform:-1,3"),
                              lognormal = named("lognormal:1,2");
    assert_close(distribution_mass(&laplace, 1001, INFINITY), exp(-500) / 2, 1e-12);
    assert_close(distribution_mass(&laplace, 0, 1e-40), 1e-40 * exp(-0.5) / 4, 1e-12);
    assert_close(distribution_mass(&laplace, -1, 3), 1 - exp(-1), 1e-12);
    assert_close(distribution_mass(&uniform, 2, INFINITY), 0.25, 1e-15);
    assert_close(distribution_mass(&uniform, -1e-40, 1e-40), 0.5e-40, 1e-15);
    assert_close(distribution_mass(&lognormal, -5, exp(3)), normal_mass(0, 1, -60, 1), 1e-12);
    assert_close(distribution_mass(&lognormal, 1, 1 + 0x1p-40), 0x1p-40 * exp(-0.125) / (2 * sqrt(2 * M_PI)), 1e-9);
    assert_false(distribution_reaches(&uniform, 3, 4) || distribution_reaches(&lognormal, -1, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(normal_intervals_of_any_width_and_far_into_the_tail),
                                       cmocka_unit_test(student_matches_its_closed_forms),
                                       cmocka_unit_test(laplace_uniform_and_lognormal)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_free_cache();
    return failures;
}
