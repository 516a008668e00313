#include "numerics/exact/enclosure.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_POWER = 64,
    RATIONAL_BITS_PER_BIT = 64, /* a head may be this many times longer than the working precision */
    SNAP_BITS = 12,
    SNAP_CLOSENESS = 20,
};

struct enclosure enclosure_of_rational(mpq_srcptr value)
{
    return (struct enclosure){.head = {mpq_sgn(value) ? value : NULL}};
}

struct enclosure enclosure_of_double(const struct domain *domain, double value)
{
    mpq_ptr rational = arena_rational(domain->arena);
    mpq_set_d(rational, value);
    return enclosure_of_rational(rational);
}

struct enclosure enclosure_of_interval(interval value)
{
    return (struct enclosure){.tail = value};
}

struct enclosure enclosure_of_small_exp(const struct domain *domain, const struct small_exp *small_exp, int power)
{
    return (struct enclosure){.tail = interval_of(domain->arena, 1), .scale = {{small_exp, power}}};
}

struct enclosure enclosure_head(struct enclosure a)
{
    a.tail = NULL;
    memset(a.scale, 0, sizeof a.scale);
    return a;
}

struct enclosure enclosure_tail(struct enclosure a)
{
    memset(a.head, 0, sizeof a.head);
    return a;
}

bool enclosure_has_scale(const struct enclosure *a)
{
    return a->scale[0].power || a->scale[1].power;
}

static int head_length(const struct enclosure *a)
{
    int length = HEAD_TERMS;
    while (length > 0 && !a->head[length - 1])
        length--;
    return length;
}

bool enclosure_has_head(const struct enclosure *a)
{
    return head_length(a) > 0;
}

bool enclosure_is_rational(const struct enclosure *a)
{
    return !a->tail && head_length(a) <= 1;
}

static interval head_range(const struct domain *domain, const struct enclosure *a)
{
    const int length = head_length(a);
    if (length == 0)
        return interval_new(domain->arena);
    interval sum = interval_of_rational(domain->arena, a->head[length - 1]);
    for (int k = length - 2; k >= 0; k--) {
        sum = interval_multiply(domain->arena, sum, domain->x);
        if (a->head[k])
            sum = interval_add(domain->arena, sum, interval_of_rational(domain->arena, a->head[k]));
    }
    return sum;
}

static interval times_power(const struct domain *domain, interval tail, const struct small_exp *small_exp, int power)
{
    const interval step = power >= 0 ? NULL : interval_invert(domain->arena, small_exp->value);
    for (int i = abs(power); i > 0; i--)
        tail = interval_multiply(domain->arena, tail, step ? step : small_exp->value);
    return tail;
}

struct enclosure small_exp_logarithm(const struct domain *domain, struct factor factor)
{
    return enclosure_multiply(domain, enclosure_of_double(domain, -factor.power), factor.small_exp->magnitude);
}

static struct enclosure without_scale(const struct domain *domain, struct enclosure a)
{
    struct arena *const arena = domain->arena;
    const struct factor *const scale = a.scale;
    interval tail = a.tail;
    if (scale[0].power * scale[1].power < 0) { /* one may overflow as the other underflows, so add their exponents */
        struct enclosure exponent = {0};
        for (int k = 0; k < SCALE_FACTORS; k++)
            exponent = enclosure_add(domain, exponent, small_exp_logarithm(domain, scale[k]));
        tail = interval_multiply(arena, tail, interval_increasing(arena, mpfr_exp, enclosure_range(domain, exponent)));
    } else {
        for (int k = 0; k < SCALE_FACTORS; k++)
            tail = times_power(domain, tail, scale[k].small_exp, scale[k].power);
    }
    a = enclosure_head(a);
    a.tail = tail;
    return a;
}

interval enclosure_range(const struct domain *domain, struct enclosure a)
{
    if (!a.tail)
        return head_range(domain, &a);
    const interval tail = without_scale(domain, a).tail;
    return enclosure_has_head(&a) ? interval_add(domain->arena, head_range(domain, &a), tail) : tail;
}

static unsigned signs_of_rational(mpq_srcptr value)
{
    if (!value)
        return MAY_BE_ZERO;
    return mpq_sgn(value) > 0 ? MAY_BE_POSITIVE : MAY_BE_NEGATIVE;
}

unsigned enclosure_signs(const struct domain *domain, struct enclosure a)
{
    if (enclosure_is_rational(&a))
        return signs_of_rational(a.head[0]);
    return interval_signs(enclosure_range(domain, a));
}

/* Puts the same small exponentials in the same places of both scales; if there are too many, multiplies them out. */
static void align_scales(const struct domain *domain, struct enclosure *a, struct enclosure *b)
{
    struct factor moved[SCALE_FACTORS] = {{0}};
    for (int k = 0; k < SCALE_FACTORS; k++)
        a->scale[k].small_exp = a->scale[k].power ? a->scale[k].small_exp : NULL;
    for (int k = 0; k < SCALE_FACTORS; k++) {
        const struct factor factor = b->scale[k];
        if (!factor.power)
            continue;
        const int place = a->scale[1].small_exp == factor.small_exp ||
                          (a->scale[0].small_exp && a->scale[0].small_exp != factor.small_exp);
        if (a->scale[place].small_exp && a->scale[place].small_exp != factor.small_exp) {
            *a = without_scale(domain, *a);
            *b = without_scale(domain, *b);
            return;
        }
        a->scale[place].small_exp = factor.small_exp;
        moved[place] = factor;
    }
    for (int k = 0; k < SCALE_FACTORS; k++)
        b->scale[k] = (struct factor){a->scale[k].small_exp, moved[k].power};
}

/* The sum of two tails, at the larger of their scales. */
static struct enclosure add_tails(const struct domain *domain, struct enclosure a, struct enclosure b)
{
    align_scales(domain, &a, &b);
    /* Where each is the larger in one small exponential, a common scale would overstate both; so one takes the other's.
     */
    if ((a.scale[0].power - b.scale[0].power) * (a.scale[1].power - b.scale[1].power) < 0) {
        struct enclosure ratio = enclosure_tail(b);
        for (int k = 0; k < SCALE_FACTORS; k++)
            ratio.scale[k].power -= a.scale[k].power;
        const interval b_in_a = without_scale(domain, ratio).tail;
        if (interval_top(b_in_a) < PROXY_EXPONENT) {
            a.tail = interval_add(domain->arena, a.tail, b_in_a);
            return a;
        }
        ratio.tail = a.tail;
        for (int k = 0; k < SCALE_FACTORS; k++)
            ratio.scale[k].power *= -1;
        b.tail = interval_add(domain->arena, b.tail, without_scale(domain, ratio).tail);
        return b;
    }
    for (int k = 0; k < SCALE_FACTORS; k++) {
        const int excess = a.scale[k].power - b.scale[k].power;
        struct enclosure *const smaller = excess > 0 ? &a : &b;
        smaller->tail = times_power(domain, smaller->tail, a.scale[k].small_exp, abs(excess));
        smaller->scale[k].power -= abs(excess);
    }
    a.tail = interval_add(domain->arena, a.tail, b.tail);
    return a;
}

static mpq_srcptr add_terms(const struct domain *domain, mpq_srcptr a, mpq_srcptr b)
{
    if (!a || !b)
        return a ? a : b;
    mpq_ptr sum = arena_rational(domain->arena);
    mpq_add(sum, a, b);
    return mpq_sgn(sum) ? sum : NULL;
}

struct enclosure enclosure_add(const struct domain *domain, struct enclosure a, struct enclosure b)
{
    struct enclosure sum = a.tail ? a : b;
    if (a.tail && b.tail)
        sum = add_tails(domain, a, b);
    for (int k = 0; k < HEAD_TERMS; k++)
        sum.head[k] = add_terms(domain, a.head[k], b.head[k]);
    return sum;
}

struct enclosure enclosure_negate(const struct domain *domain, struct enclosure a)
{
    for (int k = 0; k < HEAD_TERMS; k++) {
        if (a.head[k]) {
            mpq_ptr negated = arena_rational(domain->arena);
            mpq_neg(negated, a.head[k]);
            a.head[k] = negated;
        }
    }
    if (a.tail)
        a.tail = interval_negate(domain->arena, a.tail);
    return a;
}

struct enclosure enclosure_subtract(const struct domain *domain, struct enclosure a, struct enclosure b)
{
    return enclosure_add(domain, a, enclosure_negate(domain, b));
}

/* Terms of too high a degree go to the tail. */
static struct enclosure multiply_heads(const struct domain *domain, const struct enclosure *a,
                                       const struct enclosure *b)
{
    struct enclosure product = {0};
    for (int i = 0; i < HEAD_TERMS; i++) {
        for (int j = 0; a->head[i] && j < HEAD_TERMS; j++) {
            if (!b->head[j])
                continue;
            mpq_ptr term = arena_rational(domain->arena);
            mpq_mul(term, a->head[i], b->head[j]);
            if (i + j < HEAD_TERMS) {
                product.head[i + j] = add_terms(domain, product.head[i + j], term);
                continue;
            }
            interval excess = interval_of_rational(domain->arena, term);
            for (int k = 0; k < i + j; k++)
                excess = interval_multiply(domain->arena, excess, domain->x);
            product = enclosure_add(domain, product, enclosure_of_interval(excess));
        }
    }
    return product;
}

static struct enclosure head_times_tail(const struct domain *domain, const struct enclosure *a,
                                        const struct enclosure *b)
{
    if (!b->tail || !enclosure_has_head(a))
        return (struct enclosure){0};
    struct enclosure product = enclosure_tail(*b);
    product.tail = interval_multiply(domain->arena, head_range(domain, a), b->tail);
    return product;
}

struct enclosure enclosure_multiply(const struct domain *domain, struct enclosure a, struct enclosure b)
{
    struct enclosure product = multiply_heads(domain, &a, &b);
    product = enclosure_add(domain, product, head_times_tail(domain, &a, &b));
    product = enclosure_add(domain, product, head_times_tail(domain, &b, &a));
    if (!a.tail || !b.tail)
        return product;
    align_scales(domain, &a, &b);
    struct enclosure tails = enclosure_tail(a);
    tails.tail = interval_multiply(domain->arena, a.tail, b.tail);
    for (int k = 0; k < SCALE_FACTORS; k++)
        tails.scale[k].power += b.scale[k].power;
    return enclosure_add(domain, product, tails);
}

/* The same value with no head. */
static struct enclosure lumped(const struct domain *domain, struct enclosure a)
{
    if (!enclosure_has_head(&a))
        return a;
    return enclosure_add(domain, enclosure_of_interval(head_range(domain, &a)), enclosure_tail(a));
}

bool enclosure_is_small_beside(const struct domain *domain, struct enclosure rest, struct enclosure main)
{
    return interval_top(enclosure_range(domain, rest)) + SMALL_BITS <= interval_bottom(enclosure_range(domain, main));
}

struct enclosure enclosure_leading_term(const struct domain *domain, struct enclosure a)
{
    for (int k = 0; k < HEAD_TERMS; k++) {
        struct enclosure term = {0}, rest = a;
        term.head[k] = a.head[k];
        rest.head[k] = NULL;
        if (term.head[k] &&
            ((!rest.tail && !enclosure_has_head(&rest)) || enclosure_is_small_beside(domain, rest, term)))
            return term;
    }
    return (struct enclosure){0};
}

/* a/b = q + (a - q*b)/b for any q; dividing by b's leading term gives one that leaves little over. */
struct enclosure enclosure_divide(const struct domain *domain, struct enclosure a, struct enclosure b)
{
    const struct enclosure leading = enclosure_leading_term(domain, b);
    const int degree = head_length(&leading) - 1;
    struct enclosure quotient = {0};
    for (int k = degree; degree >= 0 && k < HEAD_TERMS; k++) {
        if (a.head[k]) {
            mpq_ptr term = arena_rational(domain->arena);
            mpq_div(term, a.head[k], leading.head[degree]);
            quotient.head[k - degree] = term;
        }
    }
    if (enclosure_is_rational(&b) && !a.tail)
        return quotient;
    const struct enclosure over = enclosure_subtract(domain, a, enclosure_multiply(domain, quotient, b));
    struct enclosure inverse = lumped(domain, b);
    inverse.tail = interval_invert(domain->arena, inverse.tail);
    for (int k = 0; k < SCALE_FACTORS; k++)
        inverse.scale[k].power *= -1;
    return enclosure_add(domain, quotient, enclosure_multiply(domain, lumped(domain, over), inverse));
}

static struct enclosure of_real(const struct domain *domain, mpfr_srcptr value)
{
    mpq_ptr rational = arena_rational(domain->arena);
    mpfr_get_q(rational, value);
    return enclosure_of_rational(rational);
}

/* Finds a head in a value that lies very near a short number, as exp(x) lies near 1 for tiny x. */
static struct enclosure snapped(const struct domain *domain, struct enclosure a)
{
    mpfr_t nearby;
    arena_real(domain->arena, nearby, SNAP_BITS);
    mpfr_set(nearby, a.tail->lo.value, MPFR_RNDN);
    struct enclosure split = of_real(domain, nearby);
    split.tail = interval_subtract(domain->arena, a.tail, head_range(domain, &split));
    return interval_top(split.tail) + SNAP_CLOSENESS <= interval_bottom(a.tail) ? split : a;
}

static bool head_is_longer(const struct enclosure *a, long bits)
{
    for (int k = 0; k < HEAD_TERMS; k++)
        if (a->head[k] && (long)(mpz_size(mpq_numref(a->head[k])) + mpz_size(mpq_denref(a->head[k]))) * 64 > bits)
            return true;
    return false;
}

struct enclosure enclosure_tidy(const struct domain *domain, struct enclosure a)
{
    const long longest = RATIONAL_BITS_PER_BIT * domain->arena->precision;
    if (a.tail && interval_signs(a.tail) == MAY_BE_ZERO)
        a = enclosure_head(a);
    if (abs(a.scale[0].power) + abs(a.scale[1].power) > MAX_POWER)
        a = without_scale(domain, a);
    if (a.tail && !enclosure_has_scale(&a) && interval_is_point(a.tail) && labs(interval_top(a.tail)) < longest / 2)
        a = enclosure_add(domain, enclosure_head(a), of_real(domain, a.tail->lo.value));
    if (enclosure_has_head(&a) &&
        (head_is_longer(&a, longest) ||
         (a.tail && !enclosure_is_small_beside(domain, enclosure_tail(a), enclosure_head(a)))))
        a = lumped(domain, a);
    if (domain->x && a.tail && !enclosure_has_scale(&a) && !enclosure_has_head(&a) &&
        labs(interval_top(a.tail)) < PROXY_EXPONENT && interval_top(a.tail) - interval_bottom(a.tail) <= 2 &&
        !interval_is_point(a.tail))
        a = snapped(domain, a);
    return a;
}
