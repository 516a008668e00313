#include "numerics/exact/normal_form.h"

#include "base/memory.h"
#include "numerics/exact/symbols.h"

#include <stdlib.h>

struct normal_node {
    bool known;
    bool varies; /* as in struct node_state */
    struct fraction value;
};

struct normaliser {
    struct symbols symbols;
    const struct expr *from;
    struct normal_node *nodes;
};

/* One node's turn. A rule asks for the operands that it needs, and so only the branches taken are visited. */
struct turn {
    struct normaliser *normaliser;
    struct symbols *symbols;
    struct algebra *algebra;
    const struct node *node;
    bool varies;
};

static const struct normal_node *normalise(struct normaliser *normaliser, node_id id);

static struct fraction operand(struct turn *t, int k)
{
    const struct normal_node *const result = normalise(t->normaliser, t->node->operand[k]);
    t->varies |= result->varies;
    return result->value;
}

static struct fraction chosen(struct turn *t, int k)
{
    t->varies = false;
    return operand(t, k);
}

static bool is_identically_zero(struct turn *t, int k)
{
    const struct normal_node *const result = normalise(t->normaliser, t->node->operand[k]);
    return !result->varies && !result->value.numerator.count;
}

static struct fraction constant(const struct turn *t, double value)
{
    return fraction_of_double(t->algebra, value);
}

static struct fraction plus(const struct turn *t, double value, struct fraction a)
{
    return fraction_add(t->algebra, constant(t, value), a);
}

/* Whether `a` has one of the wanted signs. The algebra fails unless that is so everywhere or nowhere. */
static bool has_sign(struct turn *t, struct fraction a, unsigned wanted)
{
    const unsigned signs = symbols_signs(t->symbols, a);
    t->algebra->failed |= signs & wanted && signs & ~wanted;
    return signs & wanted;
}

static struct fraction opaque(struct turn *t)
{
    node_id written[MAX_OPERANDS];
    for (int k = 0; k < MAX_OPERANDS; k++)
        written[k] = t->node->operand[k] == NO_NODE ? NO_NODE : symbols_write(t->symbols, operand(t, k));
    const struct expr *const from = t->normaliser->from;
    return symbols_opaque(t->symbols,
                          expr_copy_node(t->symbols->expr, from, (node_id)(t->node - from->nodes), written));
}

static struct fraction step(struct turn *t)
{
    const struct fraction value = opaque(t);
    t->varies = false;
    return value;
}

static struct fraction input(struct turn *t)
{
    const struct place *const place = t->symbols->place;
    t->varies = true;
    return place->range && (enum input)t->node->detail == place->ranging ? opaque(t)
                                                                         : constant(t, place->value[t->node->detail]);
}

static struct fraction number(struct turn *t)
{
    return fraction_of_rational(t->algebra, t->normaliser->from->numbers[t->node->detail].value);
}

static struct fraction sum(struct turn *t)
{
    const struct fraction a = operand(t, 0);
    return fraction_add(t->algebra, a, operand(t, 1));
}

static struct fraction difference(struct turn *t)
{
    const struct fraction a = operand(t, 0);
    return fraction_subtract(t->algebra, a, operand(t, 1));
}

static struct fraction negation(struct turn *t)
{
    return fraction_scale(t->algebra, -1, operand(t, 0));
}

static struct fraction product(struct turn *t)
{
    const struct fraction a = operand(t, 0), b = operand(t, 1);
    t->varies &= !is_identically_zero(t, 0) && !is_identically_zero(t, 1);
    return fraction_multiply(t->algebra, a, b);
}

static struct fraction quotient(struct turn *t)
{
    const struct fraction a = operand(t, 0);
    return symbols_divide(t->symbols, a, operand(t, 1));
}

static struct fraction power(struct turn *t)
{
    const struct fraction a = operand(t, 0), b = operand(t, 1);
    const struct term *const term = b.numerator.terms;
    int whole = 0;
    if (!b.numerator.count || (b.numerator.count == 1 && !fraction_has_divisor(b) &&
                               term_is_power_of(term, NO_SYMBOL) && is_modest_integer(term->coefficient, &whole)))
        return symbols_whole_power(t->symbols, a, whole);
    if (!t->normaliser->nodes[t->node->operand[1]].varies || symbols_signs(t->symbols, a) != MAY_BE_POSITIVE)
        return opaque(t);
    return symbols_exp(t->symbols, fraction_multiply(t->algebra, b, symbols_log(t->symbols, a)));
}

static struct fraction exp_of_multiple(struct turn *t, double multiple)
{
    return symbols_exp(t->symbols, fraction_scale(t->algebra, multiple, operand(t, 0)));
}

static struct fraction exponential(struct turn *t)
{
    return exp_of_multiple(t, 1);
}

static struct fraction exp_minus_one(struct turn *t)
{
    return plus(t, -1, exp_of_multiple(t, 1));
}

static struct fraction sigmoid(struct turn *t)
{
    return symbols_divide(t->symbols, constant(t, 1), plus(t, 1, exp_of_multiple(t, -1)));
}

static struct fraction hyperbolic_tangent(struct turn *t)
{
    return plus(t, 1, symbols_divide(t->symbols, constant(t, -2), plus(t, 1, exp_of_multiple(t, 2))));
}

/* sinh and cosh */
static struct fraction hyperbolic(struct turn *t)
{
    const struct fraction rising = fraction_scale(t->algebra, 0.5, exp_of_multiple(t, 1));
    const double weight = t->node->op == OP_SINH ? -0.5 : 0.5;
    return fraction_add(t->algebra, rising, fraction_scale(t->algebra, weight, exp_of_multiple(t, -1)));
}

static struct fraction logarithm(struct turn *t)
{
    return symbols_log(t->symbols, operand(t, 0));
}

static struct fraction log_base_two(struct turn *t)
{
    const struct fraction natural = logarithm(t);
    return symbols_divide(t->symbols, natural, symbols_log(t->symbols, constant(t, 2)));
}

static struct fraction log_one_plus(struct turn *t)
{
    return symbols_log(t->symbols, plus(t, 1, operand(t, 0)));
}

/* erf(a) = s (1 - erfc(s a)) for either sign s, and that of a makes the erfc small. */
static struct fraction error_function(struct turn *t)
{
    const struct fraction a = operand(t, 0);
    const double sign = symbols_signs(t->symbols, a) & MAY_BE_POSITIVE ? 1 : -1;
    const node_id size = symbols_write(t->symbols, fraction_scale(t->algebra, sign, a));
    const node_id tail = expr_op2(t->symbols->expr, OP_ERFC, size, symbols_write(t->symbols, operand(t, 1)));
    return plus(t, sign, fraction_scale(t->algebra, -sign, symbols_opaque(t->symbols, tail)));
}

static struct fraction complementary_error_function(struct turn *t)
{
    return plus(t, 1, fraction_scale(t->algebra, -1, error_function(t)));
}

/* atan(a) = s pi/2 - atan(1/a), where s is the sign of a. That shows the limit of a large argument. */
static struct fraction arc_tangent(struct turn *t)
{
    struct expr *const expr = t->symbols->expr;
    const struct fraction a = operand(t, 0);
    const unsigned beside_one = symbols_signs(t->symbols, plus(t, -1, fraction_power(t->algebra, a, 2)));
    if (beside_one != MAY_BE_POSITIVE && beside_one != MAY_BE_ZERO)
        return opaque(t);
    const double sign = has_sign(t, a, MAY_BE_POSITIVE) ? 1 : -1;
    const struct fraction pi = symbols_opaque(t->symbols, expr_op0(expr, OP_PI));
    if (beside_one == MAY_BE_ZERO)
        return fraction_scale(t->algebra, sign / 4, pi);
    const node_id inverse = symbols_write(t->symbols, symbols_divide(t->symbols, constant(t, 1), a));
    const struct fraction rest = symbols_opaque(t->symbols, expr_op1(expr, OP_ATAN, inverse));
    return fraction_subtract(t->algebra, fraction_scale(t->algebra, sign / 2, pi), rest);
}

static struct fraction comparison(struct turn *t)
{
    const bool holds = has_sign(t, difference(t), signs_that_satisfy(t->node->op));
    t->varies = false;
    return constant(t, holds);
}

static struct fraction extreme(struct turn *t)
{
    return chosen(t, !has_sign(t, difference(t), t->node->op == OP_MAX ? MAY_BE_POSITIVE : MAY_BE_NEGATIVE));
}

static struct fraction where(struct turn *t)
{
    return chosen(t, has_sign(t, operand(t, 0), MAY_BE_ZERO) ? 2 : 1);
}

static struct fraction chain(struct turn *t)
{
    return chosen(t, !is_identically_zero(t, 0));
}

static struct fraction guard(struct turn *t)
{
    operand(t, 0);
    return chosen(t, 1);
}

/* An operation with no row is a symbol of its own, which is always right. */
static struct fraction (*const rules[OP_COUNT])(struct turn *t) = {
    [OP_INPUT] = input,
    [OP_NUMBER] = number,
    [OP_ADD] = sum,
    [OP_SUB] = difference,
    [OP_NEG] = negation,
    [OP_MUL] = product,
    [OP_DIV] = quotient,
    [OP_POW] = power,
    [OP_EXP] = exponential,
    [OP_EXPM1] = exp_minus_one,
    [OP_SIGMOID] = sigmoid,
    [OP_TANH] = hyperbolic_tangent,
    [OP_SINH] = hyperbolic,
    [OP_COSH] = hyperbolic,
    [OP_LOG] = logarithm,
    [OP_LOG2] = log_base_two,
    [OP_LOG1P] = log_one_plus,
    [OP_ERF] = error_function,
    [OP_ERFC] = complementary_error_function,
    [OP_ATAN] = arc_tangent,
    [OP_LT] = comparison,
    [OP_LE] = comparison,
    [OP_GT] = comparison,
    [OP_GE] = comparison,
    [OP_EQ] = comparison,
    [OP_NE] = comparison,
    [OP_MIN] = extreme,
    [OP_MAX] = extreme,
    [OP_WHERE] = where,
    [OP_CHAIN] = chain,
    [OP_GUARD] = guard,
    [OP_FLOOR] = step,
    [OP_RINT] = step,
    [OP_CAST] = step,
};

static const struct normal_node *normalise(struct normaliser *normaliser, node_id id)
{
    struct normal_node *const result = &normaliser->nodes[id];
    struct algebra *const algebra = &normaliser->symbols.algebra;
    if (result->known || algebra->failed)
        return result;
    struct turn turn = {normaliser, &normaliser->symbols, algebra, &normaliser->from->nodes[id], false};
    const struct fraction value = rules[turn.node->op] ? rules[turn.node->op](&turn) : opaque(&turn);
    *result = (struct normal_node){true, turn.varies, value};
    return result;
}

/* Nothing cancels in one operation, and a huge formula would take too long. */
static bool is_worth_trying(const struct formula *formula)
{
    enum { FEWEST_NODES = 4, MOST_NODES = 1000 };
    return formula->root + 1 >= FEWEST_NODES && formula->root < MOST_NODES;
}

bool normal_form(struct evaluator *evaluator, const struct formula *formula, const struct place *place,
                 struct formula *result)
{
    for (int root_degree = 1, tried = 0; is_worth_trying(formula) && root_degree != tried;) {
        tried = root_degree;
        evaluator_forget(evaluator);
        result->expr = expr_new(SHARE_REPEATS);
        struct normaliser normaliser = {symbols_start(result->expr, evaluator, place, root_degree), formula->expr,
                                        allocate((size_t)formula->root + 1, sizeof(struct normal_node))};
        result->root = symbols_write(&normaliser.symbols, normalise(&normaliser, formula->root)->value);
        free(normaliser.nodes);
        if (!normaliser.symbols.algebra.failed && evaluate(evaluator, result, place)->status == VALUE_KNOWN)
            return true;
        expr_free(result->expr);
        root_degree = normaliser.symbols.root_degree;
    }
    return false;
}
