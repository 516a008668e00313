/* What the sine of a ball is computed from. Angles are counted in steps of pi/SINE_STEPS. */
#ifndef ACTPREC_NUMERICS_REFERENCE_BALL_SINE_TABLES_H
#define ACTPREC_NUMERICS_REFERENCE_BALL_SINE_TABLES_H

enum { SINE_STEPS = 1024, SINE_LEAST_EXPONENT = -12, SINE_LARGEST_EXPONENT = 400, SINE_PARTS = 3 };

/* A grid point and the rest. */
struct short_head {
    double head, tail;
};

struct sine_step {
    struct short_head sine, slope; /* the slope is for each step */
};

struct sine_tables {
    /* By a head's exponent: the steps in a radian, less the leading bits that would only count whole periods. The first
     * two parts have 28 bits, so their products with the head are exact. */
    double parts[SINE_LARGEST_EXPONENT - SINE_LEAST_EXPONENT + 1][SINE_PARTS];
    struct sine_step at[2 * SINE_STEPS];
};

/* Made when first asked for. */
const struct sine_tables *sine_tables(void);

#endif
