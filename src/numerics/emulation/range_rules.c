#include "numerics/emulation/range_rules.h"

#include "numerics/vector/bits.h"

static bool is_below(const struct range *a, const struct range *b)
{
    return at_most(a->hi, b->lo);
}

static int choose_branch(const struct operand_ranges *of)
{
    if (of->a->lo > 0 || of->a->hi < 0 || range_is_nan(of->a))
        return 1;
    return of->a->lo == 0 && of->a->hi == 0 ? 2 : NO_CHOICE;
}

static int choose_greater(const struct operand_ranges *of)
{
    if (is_below(of->b, of->a))
        return 0;
    return is_below(of->a, of->b) ? 1 : NO_CHOICE;
}

static int choose_lesser(const struct operand_ranges *of)
{
    return choose_greater(&(struct operand_ranges){.a = of->b, .b = of->a});
}

static int choose_if_between(const struct operand_ranges *of)
{
    return is_below(of->b, of->a) && is_below(of->a, of->c) ? 0 : NO_CHOICE;
}

static int choose_if_positive(const struct operand_ranges *of)
{
    return at_most(0, of->a->lo) ? 0 : NO_CHOICE;
}

static int choose_if_signs_agree(const struct operand_ranges *of)
{
    const bool known = !isnan(of->a->lo) && !isnan(of->b->lo) && has_one_sign(of->a) && has_one_sign(of->b);
    return known && !signbit(of->a->lo) == !signbit(of->b->lo) ? 0 : NO_CHOICE;
}

/* Whether any value of `a` is the nearest to itself times 1 + e, for |e| <= share. A neighbour is at least 2^-precision
 * of it away. */
static bool rounds_back(const struct operand_ranges *of, const struct range *a, double share)
{
    const struct format *const format = &of->step->format;
    return of->held && rounds_to_nearest(format->rounding) && least_size(a) > 0 &&
           share < power_of_two(-format->precision) / 4;
}

static int choose_minuend(const struct operand_ranges *of)
{
    return rounds_back(of, of->a, greatest_size(of->b) / least_size(of->a)) ? 0 : NO_CHOICE;
}

static int choose_larger_term(const struct operand_ranges *of)
{
    return rounds_back(of, of->b, greatest_size(of->a) / least_size(of->b)) ? 1 : choose_minuend(of);
}

/* For an f with |f(a) - a| <= a^2 near zero. */
static int choose_if_tiny(const struct operand_ranges *of)
{
    return rounds_back(of, of->a, greatest_size(of->a)) ? 0 : NO_CHOICE;
}

/* For an f with |f(a) - a| <= |a|^3 / 3 near zero. */
static int choose_if_small(const struct operand_ranges *of)
{
    return rounds_back(of, of->a, greatest_size(of->a) * greatest_size(of->a) / 3) ? 0 : NO_CHOICE;
}

static bool always(const struct operand_ranges *of)
{
    (void)of;
    return true;
}

static bool never(const struct operand_ranges *of)
{
    return !always(of);
}

static bool away_from_zero(const struct operand_ranges *of)
{
    return has_one_sign(of->a) && has_one_sign(of->b);
}

static bool with_no_zero_times_infinity(const struct operand_ranges *of)
{
    return away_from_zero(of) || isfinite(greatest_size(of->a) * greatest_size(of->b));
}

/* The margin covers the rounding of the count of quarter turns. */
static bool within_a_quarter_turn(const struct operand_ranges *of)
{
    const double fewest = least_size(of->a) * M_2_PI * (1 - 0x1p-50),
                 most = greatest_size(of->a) * M_2_PI * (1 + 0x1p-50);
    return has_one_sign(of->a) && most - floor(fewest) < 1;
}

static bool with_finite_exponent(const struct operand_ranges *of)
{
    return isfinite(greatest_size(of->b));
}

static bool when_apart(const struct operand_ranges *of)
{
    return of->a->hi < of->b->lo || of->b->hi < of->a->lo;
}

/* -inf and -0 have square roots, as powers, but nothing between them does. */
static bool with_one_constant(const struct operand_ranges *of)
{
    return of->step->cache && has_one_sign(of->a) && of->a->lo > -INFINITY;
}

static struct scaled same(const struct operand_ranges *of)
{
    return (struct scaled){of->a, 1};
}

static struct scaled negated(const struct operand_ranges *of)
{
    return (struct scaled){of->a, -1};
}

static struct scaled less_zero(const struct operand_ranges *of)
{
    return (struct scaled){of->a, range_is_constant(of->b) && of->b->lo == 0};
}

static struct scaled plus_zero_or_itself(const struct operand_ranges *of)
{
    if (of->a->slope != 0 && of->a->slope == of->b->slope)
        return (struct scaled){of->a, 2};
    return less_zero(range_is_constant(of->a) ? &(struct operand_ranges){.a = of->b, .b = of->a} : of);
}

static struct scaled times_power(const struct operand_ranges *of)
{
    const bool swapped = range_is_constant(of->a);
    const struct range *const factor = swapped ? of->a : of->b;
    return (struct scaled){swapped ? of->b : of->a,
                           range_is_constant(factor) && is_power_of_two(factor->lo) ? factor->lo : 0};
}

static struct scaled over_power(const struct operand_ranges *of)
{
    return (struct scaled){of->a, range_is_constant(of->b) && is_power_of_two(of->b->lo) ? 1 / of->b->lo : 0};
}

static double common_degree(const struct operand_ranges *of)
{
    return of->a->degree == of->b->degree && of->a->degree == of->c->degree ? of->a->degree : (double)NAN;
}

/* For one sign of b. */
static double first_degree(const struct operand_ranges *of)
{
    return least_size(of->b) > 0 ? of->a->degree : (double)NAN;
}

static double product_degree(const struct operand_ranges *of)
{
    return of->a->degree + of->b->degree;
}

static double quotient_degree(const struct operand_ranges *of)
{
    return of->a->degree - of->b->degree;
}

static double fma_degree(const struct operand_ranges *of)
{
    return product_degree(of) == of->c->degree ? of->c->degree : (double)NAN;
}

static double root_degree(const struct operand_ranges *of)
{
    return of->a->degree / 2;
}

static double inverse_root_degree(const struct operand_ranges *of)
{
    return -root_degree(of);
}

/* An exponent with few bits is exact. */
static double power_degree(const struct operand_ranges *of)
{
    const bool short_exponent =
        of->step->cache && !of->step->constant_base && fits_in_bits(of->step->constant, GRID_BITS);
    return short_exponent ? of->a->degree * of->step->constant : (double)NAN;
}

const struct range_rule range_rules[OP_COUNT] = {
    [OP_ADD] = {.monotonic = always,
                .choice = choose_larger_term,
                .scaled = plus_zero_or_itself,
                .degree = common_degree},
    [OP_SUB] = {.monotonic = always, .choice = choose_minuend, .scaled = less_zero, .degree = common_degree},
    [OP_MUL] = {.monotonic = with_no_zero_times_infinity, .scaled = times_power, .degree = product_degree},
    [OP_DIV] = {.monotonic = away_from_zero, .scaled = over_power, .degree = quotient_degree},
    [OP_FMA] = {.monotonic = away_from_zero, .degree = fma_degree},
    [OP_LDEXP] = {.monotonic = with_finite_exponent},
    [OP_POW] = {.monotonic = with_one_constant, .degree = power_degree},
    [OP_NEG] = {.monotonic = away_from_zero, .scaled = negated, .degree = common_degree},
    [OP_CAST] = {.monotonic = away_from_zero, .scaled = same, .degree = common_degree},
    [OP_LT] = {.monotonic = always},
    [OP_LE] = {.monotonic = always},
    [OP_GT] = {.monotonic = always},
    [OP_GE] = {.monotonic = always},
    [OP_EQ] = {.monotonic = when_apart},
    [OP_NE] = {.monotonic = when_apart},
    [OP_EXP] = {.monotonic = away_from_zero},
    [OP_EXP2] = {.monotonic = away_from_zero},
    [OP_EXPM1] = {.monotonic = away_from_zero, .choice = choose_if_tiny},
    [OP_LOG] = {.monotonic = away_from_zero},
    [OP_LOG2] = {.monotonic = away_from_zero},
    [OP_LOG1P] = {.monotonic = away_from_zero, .choice = choose_if_tiny},
    [OP_SQRT] = {.monotonic = away_from_zero, .degree = root_degree},
    [OP_RSQRT] = {.monotonic = away_from_zero, .degree = inverse_root_degree},
    [OP_TANH] = {.monotonic = away_from_zero, .choice = choose_if_small},
    [OP_SINH] = {.monotonic = away_from_zero, .choice = choose_if_small},
    [OP_COSH] = {.monotonic = away_from_zero},
    [OP_ERF] = {.monotonic = away_from_zero},
    [OP_ERFC] = {.monotonic = away_from_zero},
    [OP_SIGMOID] = {.monotonic = away_from_zero},
    [OP_SIN] = {.monotonic = within_a_quarter_turn, .choice = choose_if_small, .within_one = true},
    [OP_COS] = {.monotonic = within_a_quarter_turn, .within_one = true},
    [OP_ATAN] = {.monotonic = away_from_zero, .choice = choose_if_small},
    [OP_CEIL] = {.monotonic = away_from_zero},
    [OP_TRUNC] = {.monotonic = away_from_zero},
    [OP_ROUND_AWAY] = {.monotonic = away_from_zero},
    [OP_FLOOR] = {.monotonic = away_from_zero},
    [OP_RINT] = {.monotonic = away_from_zero},
    [OP_RELU] = {.monotonic = away_from_zero, .choice = choose_if_positive},
    [OP_ABS] = {.monotonic = away_from_zero, .choice = choose_if_positive, .scaled = negated, .degree = common_degree},
    [OP_MIN] = {.monotonic = always, .choice = choose_lesser, .degree = common_degree},
    [OP_MAX] = {.monotonic = always, .choice = choose_greater, .degree = common_degree},
    [OP_FMIN] = {.monotonic = always, .choice = choose_lesser, .degree = common_degree},
    [OP_FMAX] = {.monotonic = always, .choice = choose_greater, .degree = common_degree},
    [OP_COPYSIGN] = {.monotonic = away_from_zero,
                     .choice = choose_if_signs_agree,
                     .scaled = negated,
                     .degree = first_degree},
    [OP_CLAMP] = {.monotonic = always, .choice = choose_if_between},
    [OP_WHERE] = {.monotonic = never, .choice = choose_branch},
};
