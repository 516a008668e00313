#include "exact/enclosure.h"

#include <stdlib.h>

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

struct enclosure enclosure_head(struct enclosure a)
{
    a.tail = NULL;
    a.power = 0;
    return a;
}

struct enclosure enclosure_tail(struct enclosure a)
{
    return (struct enclosure){.tail = a.tail, .decay = a.decay, .power = a.power};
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

/* The tail, restated as a multiple of decay^power. */
static interval tail_at_power(const struct domain *domain, const struct enclosure *a, int power)
{
    if (a->power == power)
        return a->tail;
    const interval step = a->power > power ? a->decay->value : interval_invert(domain->arena, a->decay->value);
    interval tail = a->tail;
    for (int i = abs(a->power - power); i > 0; i--)
        tail = interval_multiply(domain->arena, tail, step);
    return tail;
}

static struct enclosure without_decay(const struct domain *domain, struct enclosure a)
{
    a.tail = tail_at_power(domain, &a, 0);
    a.power = 0;
    return a;
}

interval enclosure_range(const struct domain *domain, struct enclosure a)
{
    if (!a.tail)
        return head_range(domain, &a);
    const interval tail = tail_at_power(domain, &a, 0);
    return enclosure_has_head(&a) ? interval_add(domain->arena, head_range(domain, &a), tail) : tail;
}

unsigned enclosure_signs(const struct domain *domain, struct enclosure a)
{
    if (enclosure_is_rational(&a))
        return !a.head[0] ? MAY_BE_ZERO : mpq_sgn(a.head[0]) > 0 ? MAY_BE_POSITIVE : MAY_BE_NEGATIVE;
    return interval_signs(enclosure_range(domain, a));
}

/* Leaves at most one decay between the two, and names it in both. */
static void share_decay(const struct domain *domain, struct enclosure *a, struct enclosure *b)
{
    if (a->power && b->power && a->decay != b->decay) {
        *a = without_decay(domain, *a);
        *b = without_decay(domain, *b);
    }
    a->decay = b->decay = a->power ? a->decay : b->decay;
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
    if (a.tail && b.tail) {
        share_decay(domain, &a, &b);
        sum.decay = a.decay;
        sum.power = a.power < b.power ? a.power : b.power;
        sum.tail =
            interval_add(domain->arena, tail_at_power(domain, &a, sum.power), tail_at_power(domain, &b, sum.power));
    }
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
    share_decay(domain, &a, &b);
    const struct enclosure tails = {
        .tail = interval_multiply(domain->arena, a.tail, b.tail), .decay = a.decay, .power = a.power + b.power};
    return enclosure_add(domain, product, tails);
}

/* The same value with no head. */
static struct enclosure lumped(const struct domain *domain, struct enclosure a)
{
    if (!enclosure_has_head(&a))
        return a;
    return enclosure_add(domain, enclosure_of_interval(head_range(domain, &a)), enclosure_tail(a));
}

static bool is_small_beside(const struct domain *domain, struct enclosure rest, struct enclosure main)
{
    return interval_top(enclosure_range(domain, rest)) + SMALL_BITS <= interval_bottom(enclosure_range(domain, main));
}

struct enclosure enclosure_leading_term(const struct domain *domain, struct enclosure a)
{
    for (int k = 0; k < HEAD_TERMS; k++) {
        struct enclosure term = {0}, rest = a;
        term.head[k] = a.head[k];
        rest.head[k] = NULL;
        if (term.head[k] && ((!rest.tail && !enclosure_has_head(&rest)) || is_small_beside(domain, rest, term)))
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
    inverse.power = -inverse.power;
    return enclosure_add(domain, quotient, enclosure_multiply(domain, lumped(domain, over), inverse));
}

static struct enclosure of_real(const struct domain *domain, mpfr_srcptr value)
{
    mpq_ptr rational = arena_rational(domain->arena);
    mpfr_get_q(rational, value);
    return enclosure_of_rational(rational);
}

/* Finds a head in a value that hugs a short number, as exp(x) hugs 1 for tiny x. */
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
    if (abs(a.power) > MAX_POWER)
        a = without_decay(domain, a);
    if (a.tail && !a.power && interval_is_point(a.tail) && labs(interval_top(a.tail)) < longest / 2)
        a = enclosure_add(domain, enclosure_head(a), of_real(domain, a.tail->lo.value));
    if (enclosure_has_head(&a) && (head_is_longer(&a, longest) || a.power < 0 ||
                                   (a.tail && !is_small_beside(domain, enclosure_tail(a), enclosure_head(a)))))
        a = lumped(domain, a);
    if (domain->x && a.tail && !a.power && !enclosure_has_head(&a) && labs(interval_top(a.tail)) < PROXY_EXPONENT &&
        interval_top(a.tail) - interval_bottom(a.tail) <= 2 && !interval_is_point(a.tail))
        a = snapped(domain, a);
    return a;
}
