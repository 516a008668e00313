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

/* The larger factor comes out, provided that its term is the larger too. */
static bool add(const struct domain *domain, const struct decay *decay, const struct factored *a,
                const struct factored *b, struct factored *result)
{
    if (a->outer.power > b->outer.power)
        return add(domain, decay, b, a, result);
    if (a->outer.power == 0)
        return false;
    const struct enclosure lesser = scaled(domain, b->inner, decay, b->outer.power - a->outer.power);
    *result = (struct factored){a->outer, enclosure_add(domain, a->inner, lesser)};
    return a->outer.power == b->outer.power || enclosure_is_small_beside(domain, lesser, a->inner);
}

static bool whole_power(const struct domain *domain, const struct factored *base, struct enclosure exponent,
                        struct factored *result)
{
    mpq_srcptr n = enclosure_is_rational(&exponent) ? exponent.head[0] : NULL;
    if (!n || mpz_cmp_ui(mpq_denref(n), 1) != 0 || mpz_cmpabs_ui(mpq_numref(n), MAX_OUTER_POWER) > 0)
        return false;
    result->outer = (struct factor){base->outer.decay, base->outer.power * (int)mpz_get_si(mpq_numref(n))};
    return enclose_power(domain, base->inner, exponent, &result->inner) == VALUE_KNOWN;
}

static bool logarithm(const struct domain *domain, const struct factored *a, struct factored *result)
{
    struct enclosure inner;
    if (enclose_function(domain, OP_LOG, a->inner, NULL, &inner) != VALUE_KNOWN)
        return false;
    *result = (struct factored){.inner = enclosure_add(domain, decay_logarithm(domain, a->outer), inner)};
    return true;
}

static bool operate(const struct domain *domain, enum op op, const struct factored *a, const struct factored *b,
                    struct factored *result)
{
    const struct decay *const decay = a->outer.power ? a->outer.decay : b->outer.decay;
    struct factored other = *b;
    switch (op) {
    case OP_NEG:
        *result = (struct factored){a->outer, enclosure_negate(domain, a->inner)};
        return true;
    case OP_ADD:
        return add(domain, decay, a, b, result);
    case OP_SUB:
        other.inner = enclosure_negate(domain, b->inner);
        return add(domain, decay, a, &other, result);
    case OP_MUL:
        *result =
            (struct factored){{decay, a->outer.power + b->outer.power}, enclosure_multiply(domain, a->inner, b->inner)};
        return true;
    case OP_DIV:
        result->outer = (struct factor){decay, a->outer.power - b->outer.power};
        return enclose_quotient(domain, a->inner, b->inner, &result->inner) == VALUE_KNOWN;
    case OP_POW:
        return !b->outer.power && whole_power(domain, a, b->inner, result);
    case OP_LOG:
        return logarithm(domain, a, result);
    case OP_LOG1P: {
        const struct factored one = constant(domain, 1);
        return add(domain, decay, a, &one, &other) && logarithm(domain, &other, result);
    }
    default:
        return false;
    }
}

bool factored_operation(const struct domain *domain, enum op op, const struct factored *a, const struct factored *b,
                        struct factored *result)
{
    if ((!a->outer.power && !b->outer.power) ||
        (a->outer.power && b->outer.power && a->outer.decay != b->outer.decay) || !operate(domain, op, a, b, result))
        return false;
    result->inner = enclosure_tidy(domain, result->inner);
    return abs(result->outer.power) <= MAX_OUTER_POWER;
}

bool factored_function(const struct domain *domain, enum op op, const struct decay *decay, bool negative,
                       struct factored *result)
{
    const struct enclosure one = enclosure_of_double(domain, 1), small = enclosure_of_decay(domain, decay, 1);
    *result = (struct factored){{decay, negative ? 1 : -1}, one};
    switch (op) {
    case OP_EXP:
        return true;
    case OP_EXPM1:
        result->inner = enclosure_subtract(domain, one, small);
        return !negative;
    case OP_SIGMOID:
        if (negative)
            result->inner = enclosure_divide(domain, one, enclosure_add(domain, one, small));
        return negative;
    case OP_SINH:
    case OP_COSH: {
        const struct enclosure square = enclosure_of_decay(domain, decay, 2);
        const struct enclosure half = enclosure_of_double(domain, op == OP_SINH && negative ? -0.5 : 0.5);
        const struct enclosure sum = (op == OP_SINH ? enclosure_subtract : enclosure_add)(domain, one, square);
        *result = (struct factored){{decay, -1}, enclosure_multiply(domain, half, sum)};
        return true;
    }
    default:
        return false;
    }
}
