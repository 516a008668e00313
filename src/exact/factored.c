#include "exact/factored.h"

#include <stdlib.h>

enum { MAX_OUTER_POWER = 16 };

static struct factored constant(const struct domain *domain, double value)
{
    return (struct factored){.inner = enclosure_of_double(domain, value)};
}

static struct enclosure scaled(const struct domain *domain, struct enclosure a, const struct decay *decay, int power)
{
    return power ? enclosure_multiply(domain, a, enclosure_of_decay(domain, decay, power)) : a;
}

struct enclosure factored_value(const struct domain *domain, const struct factored *a)
{
    return scaled(domain, a->inner, a->outer.decay, a->outer.power);
}

static const struct decay *shared_decay(const struct factored *a, const struct factored *b)
{
    return a->outer.power ? a->outer.decay : b->outer.decay;
}

/* The larger factor comes out, provided that its term is the larger too. */
static bool sum(const struct domain *domain, const struct factored *a, const struct factored *b,
                struct factored *result)
{
    if (a->outer.power > b->outer.power)
        return sum(domain, b, a, result);
    if (a->outer.power == 0)
        return false;
    const struct enclosure lesser = scaled(domain, b->inner, a->outer.decay, b->outer.power - a->outer.power);
    *result = (struct factored){a->outer, enclosure_add(domain, a->inner, lesser)};
    return a->outer.power == b->outer.power || enclosure_is_small_beside(domain, lesser, a->inner);
}

static bool negation(const struct domain *domain, const struct factored *a, const struct factored *b,
                     struct factored *result)
{
    (void)b;
    *result = (struct factored){a->outer, enclosure_negate(domain, a->inner)};
    return true;
}

static bool difference(const struct domain *domain, const struct factored *a, const struct factored *b,
                       struct factored *result)
{
    return sum(domain, a, &(struct factored){b->outer, enclosure_negate(domain, b->inner)}, result);
}

static bool product(const struct domain *domain, const struct factored *a, const struct factored *b,
                    struct factored *result)
{
    result->outer = (struct factor){shared_decay(a, b), a->outer.power + b->outer.power};
    result->inner = enclosure_multiply(domain, a->inner, b->inner);
    return true;
}

static bool quotient(const struct domain *domain, const struct factored *a, const struct factored *b,
                     struct factored *result)
{
    result->outer = (struct factor){shared_decay(a, b), a->outer.power - b->outer.power};
    return enclose_quotient(domain, a->inner, b->inner, &result->inner) == VALUE_KNOWN;
}

static bool whole_power(const struct domain *domain, const struct factored *a, const struct factored *b,
                        struct factored *result)
{
    mpq_srcptr n = !b->outer.power && enclosure_is_rational(&b->inner) ? b->inner.head[0] : NULL;
    if (!n || mpz_cmp_ui(mpq_denref(n), 1) != 0 || mpz_cmpabs_ui(mpq_numref(n), MAX_OUTER_POWER) > 0)
        return false;
    result->outer = (struct factor){a->outer.decay, a->outer.power * (int)mpz_get_si(mpq_numref(n))};
    return enclose_power(domain, a->inner, b->inner, &result->inner) == VALUE_KNOWN;
}

static bool logarithm(const struct domain *domain, const struct factored *a, const struct factored *b,
                      struct factored *result)
{
    (void)b;
    struct enclosure inner;
    if (enclose_function(domain, OP_LOG, a->inner, NULL, &inner) != VALUE_KNOWN)
        return false;
    *result = (struct factored){.inner = enclosure_add(domain, decay_logarithm(domain, a->outer), inner)};
    return true;
}

static bool log_one_plus(const struct domain *domain, const struct factored *a, const struct factored *b,
                         struct factored *result)
{
    const struct factored one = constant(domain, 1);
    struct factored argument;
    return sum(domain, a, &one, &argument) && logarithm(domain, &argument, b, result);
}

/* These can use a factor. Any other operation has its plain enclosure. */
static bool (*const operations[OP_COUNT])(const struct domain *domain, const struct factored *a,
                                          const struct factored *b, struct factored *result) = {
    [OP_NEG] = negation, [OP_ADD] = sum,         [OP_SUB] = difference, [OP_MUL] = product,
    [OP_DIV] = quotient, [OP_POW] = whole_power, [OP_LOG] = logarithm,  [OP_LOG1P] = log_one_plus,
};

bool factored_operation(const struct domain *domain, enum op op, const struct factored *a, const struct factored *b,
                        struct factored *result)
{
    if (!operations[op] || (!a->outer.power && !b->outer.power) ||
        (a->outer.power && b->outer.power && a->outer.decay != b->outer.decay) || !operations[op](domain, a, b, result))
        return false;
    result->inner = enclosure_tidy(domain, result->inner);
    return abs(result->outer.power) <= MAX_OUTER_POWER;
}

bool factored_has_function(enum op op)
{
    return op == OP_EXP || op == OP_EXPM1 || op == OP_SIGMOID || op == OP_SINH || op == OP_COSH;
}

bool factored_function(const struct domain *domain, enum op op, const struct decay *decay, bool negative,
                       struct factored *result)
{
    const struct enclosure one = enclosure_of_double(domain, 1), small = enclosure_of_decay(domain, decay, 1);
    *result = (struct factored){{decay, negative ? 1 : -1}, one};
    if (op == OP_EXPM1) {
        result->inner = enclosure_subtract(domain, one, small);
        return !negative;
    }
    if (op == OP_SIGMOID && negative) {
        result->inner = enclosure_divide(domain, one, enclosure_add(domain, one, small));
        return true;
    }
    if (op == OP_SINH || op == OP_COSH) {
        const struct enclosure square = enclosure_of_decay(domain, decay, 2);
        const struct enclosure half = enclosure_of_double(domain, op == OP_SINH && negative ? -0.5 : 0.5);
        const struct enclosure twice = (op == OP_SINH ? enclosure_subtract : enclosure_add)(domain, one, square);
        *result = (struct factored){{decay, -1}, enclosure_multiply(domain, half, twice)};
        return true;
    }
    return op == OP_EXP;
}
