#include "numerics/reference/ball/sine_tables.h"

#include "base/number.h"
#include "numerics/vector/piece.h"

#include <math.h>
#include <pthread.h>

enum {
    TABLE_PRECISION = 640,
    PART_BITS = 28,
    FIRST_PART_BITS = 17, /* after the point; 11 are before it */
};

static struct sine_tables tables;

/* Takes a multiple of 2^-bits out of the number. */
static double take_leading(mpfr_ptr number, int bits)
{
    MPFR_DECL_INIT(leading, TABLE_PRECISION);
    mpfr_mul_2si(leading, number, bits, MPFR_RNDN);
    mpfr_floor(leading, leading);
    mpfr_div_2si(leading, leading, bits, MPFR_RNDN);
    mpfr_sub(number, number, leading, MPFR_RNDN);
    return mpfr_get_d(leading, MPFR_RNDN);
}

static struct short_head short_head_of(mpfr_ptr number)
{
    MPFR_DECL_INIT(head, GRID_BITS);
    mpfr_set(head, number, MPFR_RNDN);
    mpfr_sub(number, number, head, MPFR_RNDN);
    return (struct short_head){mpfr_get_d(head, MPFR_RNDN), mpfr_get_d(number, MPFR_RNDN)};
}

static void make_tables(void)
{
    MPFR_DECL_INIT(step, TABLE_PRECISION);
    MPFR_DECL_INIT(number, TABLE_PRECISION);
    MPFR_DECL_INIT(sine, 128);
    MPFR_DECL_INIT(slope, 128);
    mpfr_const_pi(step, MPFR_RNDN);
    mpfr_div_ui(step, step, SINE_STEPS, MPFR_RNDN);
    for (int exponent = SINE_LEAST_EXPONENT; exponent <= SINE_LARGEST_EXPONENT; exponent++) {
        const int last_place = exponent + 1 - GRID_BITS;
        double *const parts = tables.parts[exponent - SINE_LEAST_EXPONENT];
        mpfr_d_div(number, power_of_two(last_place), step, MPFR_RNDN);
        take_leading(number, -exponent_of(2 * SINE_STEPS));
        parts[0] = ldexp(take_leading(number, FIRST_PART_BITS), -last_place);
        parts[1] = ldexp(take_leading(number, FIRST_PART_BITS + PART_BITS), -last_place);
        parts[2] = ldexp(mpfr_get_d(number, MPFR_RNDN), -last_place);
    }
    for (unsigned long k = 0; k < SINE_STEPS; k++) {
        mpfr_mul_ui(number, step, k, MPFR_RNDN);
        mpfr_sin_cos(sine, slope, number, MPFR_RNDN);
        mpfr_mul(slope, slope, step, MPFR_RNDN);
        const struct short_head s = short_head_of(sine), d = short_head_of(slope);
        tables.at[k] = (struct sine_step){s, d};
        tables.at[k + SINE_STEPS] = (struct sine_step){{-s.head, -s.tail}, {-d.head, -d.tail}};
    }
}

const struct sine_tables *sine_tables(void)
{
    static pthread_once_t made = PTHREAD_ONCE_INIT;
    pthread_once(&made, make_tables);
    return &tables;
}
