/* Quotients, powers and roots, which are exact wherever they are rational. */
#include "numerics/exact/functions.h"

#include <stdlib.h>

enum { MAX_ROOT = 1024 };

bool enclose_exact_root(const struct domain *domain, struct enclosure a, unsigned long degree, struct enclosure *root)
{
    *root = (struct enclosure){0};
    if (!enclosure_is_rational(&a))
        return false;
    if (!a.head[0])
        return true;
    mpq_ptr value = arena_rational(domain->arena);
    root->head[0] = value;
    return mpz_root(mpq_denref(value), mpq_denref(a.head[0]), degree) &&
           mpz_root(mpq_numref(value), mpq_numref(a.head[0]), degree);
}

enum value_status enclose_quotient(const struct domain *domain, struct enclosure a, struct enclosure b,
                                   struct enclosure *result)
{
    const enum value_status status = status_where(enclosure_signs(domain, b), MAY_BE_NEGATIVE | MAY_BE_POSITIVE);
    if (status == VALUE_KNOWN)
        *result = enclosure_divide(domain, a, b);
    return status;
}

static enum value_status integer_power(const struct domain *domain, struct enclosure base, long exponent,
                                       struct enclosure *result)
{
    const struct enclosure one = enclosure_of_double(domain, 1);
    *result = one;
    for (long left = labs(exponent); left > 0; left /= 2) {
        if (left % 2)
            *result = enclosure_tidy(domain, enclosure_multiply(domain, *result, base));
        if (left > 1)
            base = enclosure_tidy(domain, enclosure_multiply(domain, base, base));
    }
    return exponent < 0 ? enclose_quotient(domain, one, *result, result) : VALUE_KNOWN;
}

static bool holds_no_integer(const struct domain *domain, struct enclosure a)
{
    struct enclosure whole;
    return enclose_step(domain, OP_FLOOR, NULL, a, &whole) == VALUE_KNOWN &&
           enclosure_signs(domain, enclosure_subtract(domain, a, whole)) == MAY_BE_POSITIVE;
}

enum value_status enclose_power(const struct domain *domain, struct enclosure base, struct enclosure exponent,
                                struct enclosure *result)
{
    if (enclosure_is_rational(&exponent) && !exponent.head[0])
        return integer_power(domain, base, 0, result);
    mpq_srcptr ratio = enclosure_is_rational(&exponent) ? exponent.head[0] : NULL;
    const bool whole = ratio && mpz_cmp_ui(mpq_denref(ratio), 1) == 0;
    const bool modest = ratio && mpz_fits_sint_p(mpq_numref(ratio)) && mpz_cmp_ui(mpq_denref(ratio), MAX_ROOT) <= 0;
    if (whole && modest)
        return integer_power(domain, base, mpz_get_si(mpq_numref(ratio)), result);

    const unsigned signs = enclosure_signs(domain, base);
    if (signs == MAY_BE_ZERO) {
        *result = (struct enclosure){0};
        const unsigned exponent_signs = enclosure_signs(domain, exponent);
        return exponent_signs & MAY_BE_ZERO ? VALUE_UNKNOWN : status_where(exponent_signs, MAY_BE_POSITIVE);
    }
    if (signs == MAY_BE_NEGATIVE && whole) {
        const enum value_status status = enclose_power(domain, enclosure_negate(domain, base), exponent, result);
        if (status == VALUE_KNOWN && mpz_odd_p(mpq_numref(ratio)))
            *result = enclosure_negate(domain, *result);
        return status;
    }
    if (signs != MAY_BE_POSITIVE)
        return signs == MAY_BE_NEGATIVE && holds_no_integer(domain, exponent) ? VALUE_UNDEFINED : VALUE_UNKNOWN;

    struct enclosure root;
    if (modest && enclose_exact_root(domain, base, mpz_get_ui(mpq_denref(ratio)), &root))
        return integer_power(domain, root, mpz_get_si(mpq_numref(ratio)), result);
    struct enclosure logarithm;
    enclose_function(domain, OP_LOG, base, NULL, &logarithm);
    return enclose_function(domain, OP_EXP, enclosure_multiply(domain, exponent, logarithm), NULL, result);
}
