#include "numerics/exact/symbols.h"

#include <stdlib.h>

enum { RANGING_SYMBOL = 0, MAX_ROOT_DEGREE = 12 };

static const struct fraction zero = {.numerator.count = 0};

bool is_modest_integer(mpq_srcptr value, int *integer)
{
    const bool modest = mpz_cmp_ui(mpq_denref(value), 1) == 0 && mpz_cmpabs_ui(mpq_numref(value), MAX_WHOLE_POWER) <= 0;
    *integer = modest ? (int)mpz_get_si(mpq_numref(value)) : 0;
    return modest;
}

struct symbols symbols_start(struct expr *expr, struct evaluator *evaluator, const struct place *place, int root_degree)
{
    struct symbols symbols = {{.arena = &evaluator->arena}, expr, evaluator, place, .count = 1, root_degree};
    symbols.items[RANGING_SYMBOL].node = expr_input(expr, place->ranging);
    symbols.algebra.symbol_bits[RANGING_SYMBOL] = place->range ? (double)interval_top(place->range) : 0;
    return symbols;
}

/* Either operand may be absent. */
static node_id join(struct expr *expr, enum op op, node_id a, node_id b)
{
    if (a == NO_NODE || b == NO_NODE)
        return a == NO_NODE ? b : a;
    return expr_op2(expr, op, a, b);
}

static node_id write_power(struct expr *expr, node_id base, int exponent)
{
    return exponent == 1 ? base : expr_op2(expr, OP_POW, base, expr_fraction(expr, exponent, 1));
}

static node_id write_term(const struct symbols *symbols, const struct term *term)
{
    struct expr *const expr = symbols->expr;
    node_id product = mpq_cmp_ui(term->coefficient, 1, 1) == 0 ? NO_NODE : expr_number(expr, term->coefficient, "");
    for (int k = 0; k < symbols->count; k++)
        if (term->power[k])
            product = join(expr, OP_MUL, product, write_power(expr, symbols->items[k].node, term->power[k]));
    return product == NO_NODE ? expr_number(expr, term->coefficient, "") : product;
}

/* The terms in the input alone go first, so that they make one exact head. NO_NODE for zero. */
static node_id write_polynomial(const struct symbols *symbols, struct polynomial a)
{
    node_id sums[2] = {NO_NODE, NO_NODE};
    for (int i = 0; i < a.count; i++) {
        node_id *const sum = &sums[!term_is_power_of(&a.terms[i], RANGING_SYMBOL)];
        *sum = join(symbols->expr, OP_ADD, *sum, write_term(symbols, &a.terms[i]));
    }
    return join(symbols->expr, OP_ADD, sums[0], sums[1]);
}

/* Each divisor's largest term is 1, so this is long division, for as long as it yields terms of a head. */
static struct fraction take_limit(struct algebra *algebra, struct fraction *a)
{
    struct fraction limit = zero;
    for (int i = 0; i < HEAD_TERMS && fraction_has_divisor(*a); i++) {
        const struct term term = fraction_largest_term(algebra, *a);
        const int degree = term.power[RANGING_SYMBOL];
        if (!term_is_power_of(&term, RANGING_SYMBOL) || degree < 0 || degree >= HEAD_TERMS)
            break;
        limit = fraction_add(algebra, limit, fraction_of_term(algebra, term));
        *a = fraction_subtract(algebra, *a, fraction_of_term(algebra, term));
        if (algebra->failed)
            break;
    }
    return limit;
}

node_id symbols_write(struct symbols *symbols, struct fraction a)
{
    struct algebra *const algebra = &symbols->algebra;
    struct expr *const expr = symbols->expr;
    a = fraction_expanded(algebra, a);
    const struct fraction limit = algebra->failed ? zero : take_limit(algebra, &a);
    node_id rest = write_polynomial(symbols, a.numerator);
    for (int k = 0; rest != NO_NODE && k < algebra->divisor_count; k++)
        if (a.power[k])
            rest = expr_op2(expr, OP_DIV, rest,
                            write_power(expr, write_polynomial(symbols, algebra->divisors[k]), a.power[k]));
    const node_id whole = join(expr, OP_ADD, write_polynomial(symbols, limit.numerator), rest);
    return whole == NO_NODE ? expr_fraction(expr, 0, 1) : whole;
}

/* NULL if it is not known. */
static const struct enclosure *value_of(const struct symbols *symbols, node_id node)
{
    if (symbols->algebra.failed)
        return NULL;
    const struct node_state *const state =
        evaluate(symbols->evaluator, &(struct formula){symbols->expr, node}, symbols->place);
    return state->status == VALUE_KNOWN ? &state->value : NULL;
}

unsigned symbols_signs(struct symbols *symbols, struct fraction a)
{
    const struct enclosure *const value = value_of(symbols, symbols_write(symbols, a));
    return value ? enclosure_signs(&symbols->evaluator->domain, *value) : MAY_BE_ANYTHING;
}

static struct fraction intern(struct symbols *symbols, struct symbol symbol)
{
    struct algebra *const algebra = &symbols->algebra;
    for (int k = 0; k < symbols->count; k++)
        if (symbols->items[k].node == symbol.node)
            return fraction_of_symbol(algebra, k);
    const struct enclosure *const value = value_of(symbols, symbol.node);
    if (value && enclosure_is_rational(value))
        return value->head[0] ? fraction_of_rational(algebra, value->head[0]) : zero;
    if (!value || symbols->count == MAX_SYMBOLS) {
        algebra->failed = true;
        return zero;
    }
    algebra->symbol_bits[symbols->count] = (double)interval_top(enclosure_range(&symbols->evaluator->domain, *value));
    symbols->items[symbols->count] = symbol;
    return fraction_of_symbol(algebra, symbols->count++);
}

struct fraction symbols_opaque(struct symbols *symbols, node_id node)
{
    return intern(symbols, (struct symbol){.kind = SYMBOL_OPAQUE, .node = node});
}

/* Where b is not zero, neither is its largest term or any of its divisors: their product is b. The term's symbols
 * are checked when it is evaluated with its powers negated. */
struct fraction symbols_divide(struct symbols *symbols, struct fraction a, struct fraction b)
{
    struct algebra *const algebra = &symbols->algebra;
    algebra->failed |= (symbols_signs(symbols, b) & MAY_BE_ZERO) != 0;
    const struct fraction inverse = fraction_invert(algebra, fraction_factored(algebra, b));
    algebra->failed |= (symbols_signs(symbols, (struct fraction){.numerator = inverse.numerator}) & MAY_BE_ZERO) != 0;
    return fraction_multiply(algebra, a, inverse);
}

struct fraction symbols_whole_power(struct symbols *symbols, struct fraction a, int exponent)
{
    if (exponent < 0)
        a = symbols_divide(symbols, fraction_of_double(&symbols->algebra, 1), a);
    return fraction_power(&symbols->algebra, a, abs(exponent));
}

/* exp(a) as a power of a small exponential, which is one met before if a is a small multiple of its argument. */
static struct fraction power_of_small_exp(struct symbols *symbols, struct fraction a)
{
    struct algebra *const algebra = &symbols->algebra;
    for (int k = 0; k < symbols->count; k++) {
        const struct symbol *const symbol = &symbols->items[k];
        mpq_srcptr ratio = symbol->kind == SYMBOL_SMALL_EXP ? fraction_ratio(algebra, a, symbol->argument) : NULL;
        int multiple;
        if (ratio && is_modest_integer(ratio, &multiple))
            return symbols_whole_power(symbols, fraction_of_symbol(algebra, k), -multiple);
        if (ratio && mpz_cmp_si(mpq_denref(ratio), MAX_ROOT_DEGREE / symbols->root_degree) <= 0 &&
            mpz_cmpabs_ui(mpq_numref(ratio), MAX_WHOLE_POWER) <= 0) {
            symbols->root_degree *= (int)mpz_get_si(mpq_denref(ratio));
            algebra->failed = true;
            return zero;
        }
    }
    const int multiple = symbols_signs(symbols, a) & MAY_BE_NEGATIVE ? -symbols->root_degree : symbols->root_degree;
    const struct fraction argument =
        fraction_multiply(algebra, a, fraction_invert(algebra, fraction_of_double(algebra, multiple)));
    const node_id node =
        expr_op1(symbols->expr, OP_EXP, expr_op1(symbols->expr, OP_NEG, symbols_write(symbols, argument)));
    return symbols_whole_power(symbols, intern(symbols, (struct symbol){SYMBOL_SMALL_EXP, node, argument}), -multiple);
}

/* exp(n log(p) + w) = p^n exp(w) */
struct fraction symbols_exp(struct symbols *symbols, struct fraction a)
{
    struct algebra *const algebra = &symbols->algebra;
    a = fraction_expanded(algebra, a);
    struct fraction product = fraction_of_double(algebra, 1), rest = a;
    for (int i = 0; i < a.numerator.count && !fraction_has_divisor(a); i++) {
        const struct term *const term = &a.numerator.terms[i];
        for (int k = 0, n; k < symbols->count; k++) {
            if (symbols->items[k].kind != SYMBOL_LOGARITHM || term->power[k] != 1 || !term_is_power_of(term, k) ||
                !is_modest_integer(term->coefficient, &n))
                continue;
            product = fraction_multiply(algebra, product, symbols_whole_power(symbols, symbols->items[k].argument, n));
            rest = fraction_subtract(algebra, rest, fraction_of_term(algebra, *term));
        }
    }
    return rest.numerator.count ? fraction_multiply(algebra, product, power_of_small_exp(symbols, rest)) : product;
}

static struct fraction logarithm_symbol(struct symbols *symbols, struct fraction a)
{
    const node_id node = expr_op1(symbols->expr, OP_LOG, symbols_write(symbols, a));
    return intern(symbols, (struct symbol){SYMBOL_LOGARITHM, node, a});
}

/* Divisor k alone, kept as a factor. */
static struct fraction divisor_at(struct algebra *algebra, int k)
{
    struct fraction divisor = fraction_of_double(algebra, 1);
    divisor.power[k] = -1;
    return divisor;
}

static bool has_positive_factors(struct symbols *symbols, struct fraction factored)
{
    bool positive = symbols_signs(symbols, (struct fraction){.numerator = factored.numerator}) == MAY_BE_POSITIVE;
    for (int k = 0; positive && k < MAX_DIVISORS; k++)
        positive = !factored.power[k] || symbols_signs(symbols, divisor_at(&symbols->algebra, k)) == MAY_BE_POSITIVE;
    return positive;
}

/* The logarithm of a product of positive factors is the sum of theirs, and that of a small exponential is its exponent.
 */
struct fraction symbols_log(struct symbols *symbols, struct fraction a)
{
    struct algebra *const algebra = &symbols->algebra;
    const struct fraction factored = fraction_factored(algebra, a);
    if (!has_positive_factors(symbols, factored))
        return logarithm_symbol(symbols, a);
    struct term term = factored.numerator.terms[0];
    struct fraction sum = zero;
    for (int k = 0; k < symbols->count; k++) {
        if (symbols->items[k].kind == SYMBOL_SMALL_EXP) {
            sum = fraction_add(algebra, sum, fraction_scale(algebra, -term.power[k], symbols->items[k].argument));
            term.power[k] = 0;
        }
    }
    for (int k = 0; k < MAX_DIVISORS; k++) {
        if (factored.power[k]) {
            const struct fraction logarithm = logarithm_symbol(symbols, divisor_at(algebra, k));
            sum = fraction_add(algebra, sum, fraction_scale(algebra, -factored.power[k], logarithm));
        }
    }
    return fraction_add(algebra, sum, logarithm_symbol(symbols, fraction_of_term(algebra, term)));
}
