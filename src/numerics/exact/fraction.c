#include "numerics/exact/fraction.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TERMS = 256, MAX_TERMS_MADE = 50000, MAX_POWER = 1000, MAX_COEFFICIENT_LIMBS = 256 };

/* NULL once the algebra has failed. */
static struct term *new_terms(struct algebra *algebra, int count)
{
    algebra->terms_made += (size_t)count;
    algebra->failed |= count > MAX_TERMS || algebra->terms_made > MAX_TERMS_MADE;
    return algebra->failed ? NULL : arena_bytes(algebra->arena, (size_t)count * sizeof(struct term));
}

static int compare_powers(const struct term *a, const struct term *b)
{
    for (int k = 0; k < MAX_SYMBOLS; k++)
        if (a->power[k] != b->power[k])
            return a->power[k] - b->power[k];
    return 0;
}

static int16_t checked_power(struct algebra *algebra, int power)
{
    algebra->failed |= abs(power) > MAX_POWER;
    return (int16_t)(algebra->failed ? 0 : power);
}

static struct polynomial add(struct algebra *algebra, struct polynomial a, struct polynomial b)
{
    struct term *const terms = new_terms(algebra, a.count + b.count);
    int count = 0;
    for (int i = 0, j = 0; terms && (i < a.count || j < b.count);) {
        const int order = i < a.count && j < b.count ? compare_powers(&a.terms[i], &b.terms[j]) : (j < b.count) * 2 - 1;
        terms[count] = order > 0 ? b.terms[j++] : a.terms[i++];
        if (order == 0) {
            mpq_ptr sum = arena_rational(algebra->arena);
            mpq_add(sum, terms[count].coefficient, b.terms[j++].coefficient);
            terms[count].coefficient = sum;
        }
        count += mpq_sgn(terms[count].coefficient) != 0;
    }
    return (struct polynomial){count, terms};
}

static struct polynomial times_term(struct algebra *algebra, struct polynomial a, const struct term *factor)
{
    struct term *const terms = new_terms(algebra, a.count);
    for (int i = 0; terms && i < a.count; i++) {
        mpq_ptr product = arena_rational(algebra->arena);
        mpq_mul(product, a.terms[i].coefficient, factor->coefficient);
        algebra->failed |= mpz_size(mpq_numref(product)) + mpz_size(mpq_denref(product)) > MAX_COEFFICIENT_LIMBS;
        terms[i].coefficient = product;
        for (int k = 0; k < MAX_SYMBOLS; k++)
            terms[i].power[k] = checked_power(algebra, a.terms[i].power[k] + factor->power[k]);
    }
    return (struct polynomial){terms ? a.count : 0, terms};
}

static struct polynomial multiply(struct algebra *algebra, struct polynomial a, struct polynomial b)
{
    struct polynomial sum = {0};
    for (int j = 0; j < b.count; j++) {
        const struct polynomial row = times_term(algebra, a, &b.terms[j]);
        sum = j == 0 ? row : add(algebra, sum, row);
    }
    return sum;
}

struct fraction fraction_of_term(struct algebra *algebra, struct term term)
{
    struct term *const only = new_terms(algebra, 1);
    if (!only || mpq_sgn(term.coefficient) == 0)
        return (struct fraction){.numerator.count = 0};
    *only = term;
    return (struct fraction){.numerator = {1, only}};
}

struct fraction fraction_of_rational(struct algebra *algebra, mpq_srcptr value)
{
    return fraction_of_term(algebra, (struct term){.coefficient = value});
}

static mpq_srcptr rational_of(struct algebra *algebra, double value)
{
    mpq_ptr rational = arena_rational(algebra->arena);
    mpq_set_d(rational, value);
    return rational;
}

struct fraction fraction_of_double(struct algebra *algebra, double value)
{
    return fraction_of_rational(algebra, rational_of(algebra, value));
}

struct fraction fraction_of_symbol(struct algebra *algebra, int symbol)
{
    struct term term = {.coefficient = rational_of(algebra, 1)};
    term.power[symbol] = 1;
    return fraction_of_term(algebra, term);
}

/* The same value over at least these powers of the divisors. */
static struct fraction over_at_least(struct algebra *algebra, struct fraction a, const int16_t power[MAX_DIVISORS])
{
    for (int k = 0; k < algebra->divisor_count; k++)
        for (; a.power[k] < power[k]; a.power[k]++)
            a.numerator = multiply(algebra, a.numerator, algebra->divisors[k]);
    return a;
}

struct fraction fraction_expanded(struct algebra *algebra, struct fraction a)
{
    return over_at_least(algebra, a, (const int16_t[MAX_DIVISORS]){0});
}

struct fraction fraction_add(struct algebra *algebra, struct fraction a, struct fraction b)
{
    if (!a.numerator.count || !b.numerator.count)
        return a.numerator.count ? a : b;
    a = over_at_least(algebra, a, b.power);
    a.numerator = add(algebra, a.numerator, over_at_least(algebra, b, a.power).numerator);
    return a.numerator.count ? a : (struct fraction){.numerator.count = 0};
}

struct fraction fraction_multiply(struct algebra *algebra, struct fraction a, struct fraction b)
{
    struct fraction product = {.numerator = multiply(algebra, a.numerator, b.numerator)};
    for (int k = 0; product.numerator.count && k < MAX_DIVISORS; k++)
        product.power[k] = checked_power(algebra, a.power[k] + b.power[k]);
    return product;
}

struct fraction fraction_scale(struct algebra *algebra, double factor, struct fraction a)
{
    return fraction_multiply(algebra, a, fraction_of_double(algebra, factor));
}

struct fraction fraction_subtract(struct algebra *algebra, struct fraction a, struct fraction b)
{
    return fraction_add(algebra, a, fraction_scale(algebra, -1, b));
}

struct fraction fraction_power(struct algebra *algebra, struct fraction a, int exponent)
{
    struct fraction product = exponent ? a : fraction_of_double(algebra, 1);
    for (int i = 1; i < exponent; i++)
        product = fraction_multiply(algebra, product, a);
    return product;
}

static double coefficient_bits(const struct term *term)
{
    return (double)mpz_sizeinbase(mpq_numref(term->coefficient), 2) -
           (double)mpz_sizeinbase(mpq_denref(term->coefficient), 2);
}

struct term fraction_largest_term(const struct algebra *algebra, struct fraction a)
{
    const struct term *largest = a.numerator.terms;
    for (const struct term *term = largest + 1; term < a.numerator.terms + a.numerator.count; term++) {
        double excess = coefficient_bits(term) - coefficient_bits(largest);
        for (int k = 0; k < MAX_SYMBOLS; k++)
            excess += (term->power[k] - largest->power[k]) * algebra->symbol_bits[k];
        largest = excess > 0 ? term : largest;
    }
    return *largest;
}

static struct term inverse_of(struct algebra *algebra, struct term term)
{
    mpq_ptr inverse = arena_rational(algebra->arena);
    mpq_inv(inverse, term.coefficient);
    term.coefficient = inverse;
    for (int k = 0; k < MAX_SYMBOLS; k++)
        term.power[k] = (int16_t)-term.power[k];
    return term;
}

static bool are_equal(struct polynomial a, struct polynomial b)
{
    bool equal = a.count == b.count;
    for (int i = 0; equal && i < a.count; i++)
        equal =
            compare_powers(&a.terms[i], &b.terms[i]) == 0 && mpq_equal(a.terms[i].coefficient, b.terms[i].coefficient);
    return equal;
}

struct fraction fraction_factored(struct algebra *algebra, struct fraction a)
{
    if (a.numerator.count <= 1)
        return a;
    const struct term largest = fraction_largest_term(algebra, a), inverse = inverse_of(algebra, largest);
    const struct polynomial rest = times_term(algebra, a.numerator, &inverse);
    int k = 0;
    while (k < algebra->divisor_count && !are_equal(algebra->divisors[k], rest))
        k++;
    algebra->failed |= k == MAX_DIVISORS;
    a.numerator = fraction_of_term(algebra, largest).numerator;
    if (algebra->failed)
        return a;
    algebra->divisors[k] = rest;
    algebra->divisor_count += k == algebra->divisor_count;
    a.power[k]--;
    return a;
}

struct fraction fraction_invert(struct algebra *algebra, struct fraction factored)
{
    if (algebra->failed)
        return factored;
    struct fraction inverse = fraction_of_term(algebra, inverse_of(algebra, factored.numerator.terms[0]));
    for (int k = 0; k < MAX_DIVISORS; k++)
        inverse.power[k] = (int16_t)-factored.power[k];
    return inverse;
}

bool fraction_has_divisor(struct fraction a)
{
    return memcmp(a.power, (const int16_t[MAX_DIVISORS]){0}, sizeof a.power) != 0;
}

mpq_srcptr fraction_ratio(struct algebra *algebra, struct fraction a, struct fraction b)
{
    if (algebra->failed || a.numerator.count != b.numerator.count || memcmp(a.power, b.power, sizeof a.power) != 0)
        return NULL;
    mpq_ptr ratio = arena_rational(algebra->arena);
    mpq_div(ratio, a.numerator.terms[0].coefficient, b.numerator.terms[0].coefficient);
    return are_equal(a.numerator, times_term(algebra, b.numerator, &(struct term){.coefficient = ratio})) ? ratio
                                                                                                          : NULL;
}

bool term_is_power_of(const struct term *term, int symbol)
{
    for (int k = 0; k < MAX_SYMBOLS; k++)
        if (k != symbol && term->power[k])
            return false;
    return true;
}
