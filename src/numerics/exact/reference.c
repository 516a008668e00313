#include "numerics/exact/reference.h"

#include "base/memory.h"
#include "base/number.h"
#include "numerics/exact/normal_form.h"
#include "numerics/syntax/caret.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_PRECISION = QUICK_PRECISION,
    LAST_PRECISION = 8192,
    NORMAL_FORM_PRECISION = 500, /* below it, more bits are the cheaper remedy */
    ACCURATE_BITS = 64,
    /* No product with a value of a format brings these within reach of a format, so only their signs matter. */
    REMOTE_EXPONENT = 400,
    FAR_INPUT_EXPONENT = 4 * CONSTANT_EXPONENT_LIMIT,
};

static int sign_of(double value)
{
    return (value > 0) - (value < 0);
}

bool reals_are_alike(const struct format *format, double lo, double hi)
{
    if (sign_of(lo) != sign_of(hi) || format_overflows(format, lo) != format_overflows(format, hi))
        return false;
    return format_overflows(format, lo) || (format_round(format, lo) == format_round(format, hi) &&
                                            format_spacing(format, lo) == format_spacing(format, hi) &&
                                            (fabs(lo) < format->least) == (fabs(hi) < format->least));
}

/* Keeps the memory of one evaluation to some tens of megabytes. */
static mpfr_prec_t precision_cap(const struct formula *formula)
{
    return (mpfr_prec_t)size_min(LAST_PRECISION, size_max(FIRST_PRECISION, ((size_t)1 << 24) / formula->expr->count));
}

static bool is_remote(interval range)
{
    return interval_top(range) < -REMOTE_EXPONENT || interval_bottom(range) > REMOTE_EXPONENT;
}

static bool is_unbounded(interval range)
{
    return mpfr_inf_p(range->lo.value) || mpfr_inf_p(range->hi.value);
}

static enum value_status status_for(const struct evaluator *evaluator, const struct goal *goal)
{
    const struct node_state *const state = &evaluator->states[evaluator->last_root];
    if (state->status != VALUE_KNOWN)
        return state->status;
    const interval range = enclosure_range(&evaluator->domain, state->value);
    return goal->is_met(&evaluator->domain, state->value, range, goal->context) ? VALUE_KNOWN : VALUE_UNKNOWN;
}

enum value_status reference_refine(struct evaluator *evaluator, const struct formula *formula,
                                   const double input[INPUT_COUNT], const struct goal *goal)
{
    const struct place place = {.value = {input[INPUT_X], input[INPUT_U], input[INPUT_V]}};
    const mpfr_prec_t cap = precision_cap(formula);
    enum value_status status = VALUE_UNKNOWN;
    for (mpfr_prec_t precision = FIRST_PRECISION; status == VALUE_UNKNOWN && precision <= cap; precision *= 2) {
        evaluator_reset(evaluator, precision);
        const struct node_state *const state = evaluate(evaluator, formula, &place);
        /* An infinite end comes from MPFR's exponent range, which no precision will widen. */
        const bool unbounded =
            state->status == VALUE_KNOWN && is_unbounded(enclosure_range(&evaluator->domain, state->value));
        status = status_for(evaluator, goal);
        struct formula normal;
        if (status == VALUE_UNKNOWN && precision >= NORMAL_FORM_PRECISION &&
            normal_form(evaluator, formula, &place, &normal)) {
            status = status_for(evaluator, goal);
            expr_free(normal.expr);
        }
        if (unbounded && precision >= NORMAL_FORM_PRECISION)
            break;
    }
    return status;
}

struct rounding_goal {
    const struct format *format;
    struct exact_result exact;
};

static bool rounds_alike(const struct domain *domain, struct enclosure enclosure, interval range, void *context)
{
    (void)enclosure;
    struct rounding_goal *const goal = context;
    struct arena *const arena = domain->arena;
    const double lo = interval_proxy_lo(range), hi = interval_proxy_hi(range);
    if (!reals_are_alike(goal->format, lo, hi) ||
        !(is_remote(range) || interval_is_narrow(arena, range, ACCURATE_BITS)))
        return false;
    const bool lower = fabs(lo) <= fabs(hi);
    const double value = lower ? lo : hi;
    const interval rest = interval_subtract(arena, range, interval_of(arena, value));
    const struct bound *const end = lower ? &rest->lo : &rest->hi;
    const bool huge = fabs(value) > 1 && is_remote(range);
    goal->exact = (struct exact_result){value, huge ? 0 : mpfr_get_d(end->value, MPFR_RNDN)};
    return true;
}

struct exact_result reference_at(struct evaluator *evaluator, const struct formula *formula,
                                 const double input[INPUT_COUNT], const struct format *format)
{
    struct rounding_goal goal = {.format = format};
    const enum value_status status = reference_refine(evaluator, formula, input, &(struct goal){rounds_alike, &goal});
    return status == VALUE_KNOWN ? goal.exact : (struct exact_result){NAN, status};
}

static bool has_one_nearest_double(const struct domain *domain, struct enclosure value, interval range, void *nearest)
{
    (void)value;
    const double lo = interval_end_nearest(domain->arena, &range->lo, 1);
    *(double *)nearest = lo;
    return bits_of(lo) == bits_of(interval_end_nearest(domain->arena, &range->hi, -1));
}

double reference_nearest_double(struct evaluator *evaluator, const struct formula *formula,
                                const double input[INPUT_COUNT])
{
    double nearest = NAN;
    const struct goal goal = {has_one_nearest_double, &nearest};
    return reference_refine(evaluator, formula, input, &goal) == VALUE_KNOWN ? nearest : NAN;
}

double reference_distance(struct evaluator *evaluator, double y)
{
    const struct domain *const domain = &evaluator->domain;
    const struct enclosure difference =
        enclosure_subtract(domain, evaluator->states[evaluator->last_root].value, enclosure_of_double(domain, y));
    return mpfr_get_d(interval_abs(domain->arena, enclosure_range(domain, difference))->lo.value, MPFR_RNDN);
}

/* The one double nearest to all of the last enclosure, or NaN. */
static double last_limit(const struct evaluator *evaluator)
{
    const struct node_state *const state = &evaluator->states[evaluator->last_root];
    if (state->status != VALUE_KNOWN)
        return NAN;
    const interval range = enclosure_range(&evaluator->domain, state->value);
    const double lo = mpfr_get_d(range->lo.value, MPFR_RNDN), hi = mpfr_get_d(range->hi.value, MPFR_RNDN);
    return lo == hi ? lo + 0.0 : NAN;
}

static bool oscillates(const struct formula *formula)
{
    for (node_id id = 0; id <= formula->root; id++)
        if (formula->expr->nodes[id].op == OP_SIN || formula->expr->nodes[id].op == OP_COS)
            return true;
    return false;
}

double reference_limit(struct evaluator *evaluator, const struct formula *formula, bool negative, bool settles)
{
    const bool one_point = settles && !oscillates(formula);
    evaluator_reset(evaluator, FIRST_PRECISION);
    struct arena *const arena = &evaluator->arena;
    struct interval *const far = interval_new(arena);
    mpfr_set_ui_2exp(far->lo.value, 1, FAR_INPUT_EXPONENT, MPFR_RNDN);
    mpfr_mul_d(far->hi.value, far->lo.value, one_point ? 1 : INFINITY, MPFR_RNDN);
    far->hi.open = !one_point;
    const struct place place = {.ranging = INPUT_X, .range = negative ? interval_negate(arena, far) : far};
    evaluate(evaluator, formula, &place);
    double limit = last_limit(evaluator);
    struct formula normal;
    if (isnan(limit) && normal_form(evaluator, formula, &place, &normal)) {
        limit = last_limit(evaluator);
        expr_free(normal.expr);
    }
    return limit;
}

double reference_constant(const struct expr *expr, node_id id, const struct format *format)
{
    const struct formula formula = exact_formula(expr, id);
    struct evaluator evaluator = {0};
    double value = NAN;
    const struct place nowhere = {.range = NULL};
    for (mpfr_prec_t precision = FIRST_PRECISION; precision <= precision_cap(&formula); precision *= 2) {
        evaluator_reset(&evaluator, precision);
        const struct node_state *const state = evaluate(&evaluator, &formula, &nowhere);
        if (state->status != VALUE_KNOWN)
            continue;
        const interval range = enclosure_range(&evaluator.domain, state->value);
        const double lo = interval_proxy_lo(range), hi = interval_proxy_hi(range);
        /* Only the rounding matters here, so exp(log(2)) serves although it is never told from 2. */
        if (lo == hi ||
            (precision * 2 > precision_cap(&formula) && format_round(format, lo) == format_round(format, hi))) {
            value = hi;
            break;
        }
    }
    evaluator_free(&evaluator);
    expr_free(formula.expr);
    return value;
}

static bool is_absurd(interval range)
{
    if (interval_signs(range) & MAY_BE_ZERO)
        return is_unbounded(range);
    const bool negative = interval_signs(range) == MAY_BE_NEGATIVE;
    mpfr_srcptr least = negative ? range->hi.value : range->lo.value,
                most = negative ? range->lo.value : range->hi.value;
    const long sign = negative ? -1 : 1;
    return sign * mpfr_cmp_si_2exp(least, sign, CONSTANT_EXPONENT_LIMIT) > 0 ||
           sign * mpfr_cmp_si_2exp(most, sign, -CONSTANT_EXPONENT_LIMIT) < 0;
}

bool check_constants(const struct expr *expr, node_id first, const char *source, struct error *error)
{
    struct formula all = {expr_new(SHARE_REPEATS), NO_NODE};
    node_id *const lowered = expr_rewrite_all(all.expr, expr, exact_node);
    struct evaluator evaluator = {0};
    evaluator_reset(&evaluator, 2L * FIRST_PRECISION);
    bool ok = true;
    for (size_t id = (size_t)first; ok && id < expr->count; id++) {
        if (expr->nodes[id].depends)
            continue;
        all.root = lowered[id];
        const struct node_state *const state = evaluate(&evaluator, &all, &(struct place){.range = NULL});
        const size_t offset = (size_t)expr->nodes[id].offset;
        if (state->status == VALUE_UNDEFINED)
            ok = fail_at(error, source, offset, "this constant has no real value");
        else if (state->status == VALUE_KNOWN && is_absurd(enclosure_range(&evaluator.domain, state->value)))
            ok = fail_absurd_constant(error, source, offset);
    }
    evaluator_free(&evaluator);
    expr_free(all.expr);
    free(lowered);
    return ok;
}
