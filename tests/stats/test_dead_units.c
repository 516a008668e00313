#include "depth/dead_units.h"
#include "support/check.h"

TEST(without_a_bias_each_sample_is_a_coin_toss)
{
    assert_identical(dead_unit_share(2, 0, 20, 10), 0x1p-10);
    assert_close(dead_unit_share(2, 1e-12, 20, 10), 0x1p-10, 1e-9);
}

/* With two weights of variance g/2 and one sample, w.x is Laplace with scale sqrt(g/2). */
TEST(two_weights_and_one_sample_give_a_laplace_tail)
{
    assert_close(dead_unit_share(2, 3, 2, 1), exp(-3) / 2, 1e-9);
    assert_close(dead_unit_share(8, -3, 2, 1), 1 - exp(-1.5) / 2, 1e-9);
    assert_close(dead_unit_share(2, 200, 2, 1), exp(-200) / 2, 1e-9);
}

TEST(a_vast_fan_in_fixes_the_norm_of_the_weights)
{
    assert_close(dead_unit_share(2, -5, 1e15, 1000), pow(erfc(-2.5) / 2, 1000), 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_bias_each_sample_is_a_coin_toss),
        cmocka_unit_test(two_weights_and_one_sample_give_a_laplace_tail),
        cmocka_unit_test(a_vast_fan_in_fixes_the_norm_of_the_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
