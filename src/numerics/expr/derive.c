/* Exact derivatives, in forward mode. NO_NODE stands for a derivative that is identically zero. */
#include "numerics/expr/derive.h"

#include "base/memory.h"
#include "numerics/expr/parse.h"

#include <assert.h>
#include <stdlib.h>

/* A node to differentiate, with its operands and their derivatives. */
struct site {
    struct expr *expr;
    node_id id, operand[MAX_OPERANDS], d[MAX_OPERANDS];
    enum kinks kinks;
};

node_id expr_rule(struct expr *expr, const char *rule, node_id id, node_id y, node_id g)
{
    const struct node node = expr->nodes[id];
    const struct binding names[] = {
        {"a", node.operand[0]}, {"b", node.operand[1]}, {"c", node.operand[2]}, {"y", y}, {"g", g}};
    struct error error;
    const node_id result = expr_parse(expr, rule, names, COUNT_OF(names), &error);
    assert(result != NO_NODE);
    return result;
}

static node_id from_rule(struct expr *expr, const char *rule, node_id id, node_id g)
{
    return expr_rule(expr, rule, id, id, g);
}

node_id expr_lowered_exponent(struct expr *expr, node_id n)
{
    mpq_t value;
    mpq_init(value);
    const bool literal = expr_literal(expr, n, value);
    node_id result = NO_NODE;
    if (literal && mpz_cmp_ui(mpq_denref(value), 1) == 0 && mpz_fits_sint_p(mpq_numref(value))) {
        if (mpq_sgn(value) != 0)
            result = expr_fraction(expr, mpz_get_si(mpq_numref(value)) - 1, 1);
    } else {
        result = expr_op2(expr, OP_SUB, n, expr_fraction(expr, 1, 1));
    }
    mpq_clear(value);
    return result;
}

static node_id or_zero(struct expr *expr, node_id d)
{
    return d == NO_NODE ? expr_fraction(expr, 0, 1) : d;
}

static node_id sum(struct expr *expr, node_id a, node_id b)
{
    if (a == NO_NODE || b == NO_NODE)
        return a == NO_NODE ? b : a;
    return expr_op2(expr, OP_ADD, a, b);
}

static node_id negated(struct expr *expr, node_id d)
{
    return d == NO_NODE ? NO_NODE : expr_op1(expr, OP_NEG, d);
}

static node_id times(struct expr *expr, node_id d, node_id factor)
{
    return d == NO_NODE ? NO_NODE : expr_op2(expr, OP_CHAIN, d, expr_op2(expr, OP_MUL, d, factor));
}

static node_id select_between(struct expr *expr, node_id condition, node_id then, node_id otherwise)
{
    if (then == NO_NODE && otherwise == NO_NODE)
        return NO_NODE;
    const node_id first = or_zero(expr, then);
    return expr_op3(expr, OP_WHERE, condition, first, or_zero(expr, otherwise));
}

static node_id of_input(const struct site *site)
{
    return expr_fraction(site->expr, 1, 1);
}

static node_id of_constant(const struct site *site)
{
    (void)site;
    return NO_NODE;
}

static node_id of_first(const struct site *site)
{
    return site->d[0];
}

static node_id of_second(const struct site *site)
{
    return site->d[1];
}

static node_id of_sum(const struct site *site)
{
    return sum(site->expr, site->d[0], site->d[1]);
}

static node_id of_difference(const struct site *site)
{
    return sum(site->expr, site->d[0], negated(site->expr, site->d[1]));
}

static node_id of_negation(const struct site *site)
{
    return negated(site->expr, site->d[0]);
}

static node_id of_product(const struct site *site)
{
    const node_id left = times(site->expr, site->d[0], site->operand[1]);
    return sum(site->expr, left, times(site->expr, site->d[1], site->operand[0]));
}

static node_id of_fma(const struct site *site)
{
    return sum(site->expr, of_product(site), site->d[2]);
}

static node_id of_quotient(const struct site *site)
{
    struct expr *const expr = site->expr;
    const node_id numerator = sum(expr, site->d[0], negated(expr, times(expr, site->d[1], site->id)));
    return numerator == NO_NODE ? NO_NODE : expr_op2(expr, OP_DIV, numerator, site->operand[1]);
}

static node_id of_power(const struct site *site)
{
    struct expr *const expr = site->expr;
    const node_id *const d = site->d;
    const node_id exponent = d[0] == NO_NODE ? NO_NODE : expr_lowered_exponent(expr, site->operand[1]);
    const node_id by_base =
        exponent == NO_NODE ? NO_NODE : times(expr, d[0], from_rule(expr, "b*a^g", site->id, exponent));
    if (d[1] == NO_NODE)
        return by_base;
    const node_id by_exponent = times(expr, d[1], from_rule(expr, "y*log(a)", site->id, NO_NODE));
    return sum(expr, by_base, expr_op2(expr, OP_CHAIN, site->operand[0], by_exponent));
}

static node_id of_ldexp(const struct site *site)
{
    struct expr *const expr = site->expr;
    const node_id by_factor = times(expr, site->d[0], from_rule(expr, "exp2(b)", site->id, NO_NODE));
    return sum(expr, by_factor, times(expr, site->d[1], from_rule(expr, "y*log(2)", site->id, NO_NODE)));
}

/* The derivative of max(a, b) when `wins` is >, and of min(a, b) when it is <. */
static node_id of_extreme(const struct site *site, enum op wins)
{
    struct expr *const expr = site->expr;
    const node_id *const operand = site->operand, *const d = site->d;
    node_id tie = NO_NODE;
    if (site->kinks == KINKS_AUTOGRAD || (d[0] != NO_NODE && d[1] != NO_NODE))
        tie = times(expr, sum(expr, d[0], d[1]), expr_fraction(expr, 1, 2));
    const node_id rest = select_between(expr, expr_op2(expr, wins, operand[1], operand[0]), d[1], tie);
    return select_between(expr, expr_op2(expr, wins, operand[0], operand[1]), d[0], rest);
}

static node_id of_minimum(const struct site *site)
{
    return of_extreme(site, OP_LT);
}

static node_id of_maximum(const struct site *site)
{
    return of_extreme(site, OP_GT);
}

static node_id of_clamp(const struct site *site)
{
    struct expr *const expr = site->expr;
    const node_id *const operand = site->operand, *const d = site->d;
    const enum op outside = site->kinks == KINKS_FLAT ? OP_LE : OP_LT;
    const node_id raised = expr_op2(expr, OP_MAX, operand[0], operand[1]);
    const node_id inner = select_between(expr, expr_op2(expr, outside, operand[0], operand[1]), d[1], d[0]);
    return select_between(expr, expr_op2(expr, outside, operand[2], raised), d[2], inner);
}

static node_id of_where(const struct site *site)
{
    return select_between(site->expr, site->operand[0], site->d[1], site->d[2]);
}

static node_id of_gradient_if(const struct site *site)
{
    return select_between(site->expr, site->operand[1], site->d[0], NO_NODE);
}

static node_id of_chain(const struct site *site)
{
    return site->d[1] == NO_NODE ? NO_NODE : expr_op2(site->expr, OP_CHAIN, site->operand[0], site->d[1]);
}

static node_id of_guard(const struct site *site)
{
    return expr_op2(site->expr, OP_GUARD, site->operand[0], or_zero(site->expr, site->d[1]));
}

/* Each operation has one of the two. `formula` is the derivative of y = f(a), where that of a is g. Quotients stay
 * quotients, whose enclosures find the limits. */
static const struct rule {
    node_id (*function)(const struct site *site);
    const char *formula;
} rules[OP_COUNT] = {
    [OP_INPUT] = {.function = of_input},
    [OP_NUMBER] = {.function = of_constant},
    [OP_PI] = {.function = of_constant},
    [OP_INF] = {.function = of_constant},
    [OP_SEED] = {.function = of_constant},
    [OP_ADD] = {.function = of_sum},
    [OP_SUB] = {.function = of_difference},
    [OP_MUL] = {.function = of_product},
    [OP_DIV] = {.function = of_quotient},
    [OP_POW] = {.function = of_power},
    [OP_NEG] = {.function = of_negation},
    [OP_FMA] = {.function = of_fma},
    [OP_LDEXP] = {.function = of_ldexp},
    [OP_LT] = {.function = of_constant},
    [OP_LE] = {.function = of_constant},
    [OP_GT] = {.function = of_constant},
    [OP_GE] = {.function = of_constant},
    [OP_EQ] = {.function = of_constant},
    [OP_NE] = {.function = of_constant},
    [OP_FLOOR] = {.function = of_constant},
    [OP_CEIL] = {.function = of_constant},
    [OP_TRUNC] = {.function = of_constant},
    [OP_RINT] = {.function = of_constant},
    [OP_ROUND_AWAY] = {.function = of_constant},
    [OP_MIN] = {.function = of_minimum},
    [OP_FMIN] = {.function = of_minimum},
    [OP_MAX] = {.function = of_maximum},
    [OP_FMAX] = {.function = of_maximum},
    [OP_CLAMP] = {.function = of_clamp},
    [OP_WHERE] = {.function = of_where},
    [OP_CHAIN] = {.function = of_chain},
    [OP_GUARD] = {.function = of_guard},
    [OP_CAST] = {.function = of_first},
    [OP_STORE] = {.function = of_first},
    [OP_CONVERT] = {.function = of_first},
    [OP_CONVERT_TO_INPUT] = {.function = of_first},
    [OP_GRADIENT_IF] = {.function = of_gradient_if},
    [OP_CONVERT_LIKE] = {.function = of_first},
    [OP_WIDEN] = {.function = of_first},
    [OP_CALL] = {.function = of_first},
    [OP_BACKWARD] = {.function = of_first},
    [OP_APPROX] = {.function = of_first},
    [OP_DEFINED_AS] = {.function = of_second},
    [OP_EXP] = {.formula = "g*y"},
    [OP_EXP2] = {.formula = "g*(y*log(2))"},
    [OP_EXPM1] = {.formula = "g*exp(a)"},
    [OP_LOG] = {.formula = "g/a"},
    [OP_LOG2] = {.formula = "g/a/log(2)"},
    [OP_LOG1P] = {.formula = "g/(1+a)"},
    [OP_SQRT] = {.formula = "g/(2*y)"},
    [OP_RSQRT] = {.formula = "-g/(2*a)*y"},
    [OP_TANH] = {.formula = "g*(1-y*y)"},
    [OP_SINH] = {.formula = "g*cosh(a)"},
    [OP_COSH] = {.formula = "g*sinh(a)"},
    [OP_SIN] = {.formula = "g*cos(a)"},
    [OP_COS] = {.formula = "-g*sin(a)"},
    [OP_ATAN] = {.formula = "g/(1+a*a)"},
    [OP_ERF] = {.formula = "g*(2/sqrt(pi)*exp(-(a*a)))"},
    [OP_ERFC] = {.formula = "g*(-2/sqrt(pi)*exp(-(a*a)))"},
    [OP_SIGMOID] = {.formula = "g*(y*(1-y))"},
    [OP_RELU] = {.formula = "g*(a>0)"},
    [OP_ABS] = {.formula = "g*sign(a)"},
    [OP_COPYSIGN] = {.formula = "g*(sign(a)*where(b<0,-1,1))"},
};

bool derivative_has_rule(enum op op)
{
    return rules[op].function || rules[op].formula;
}

static node_id of_node(struct expr *expr, node_id id, const node_id *derivative, enum kinks kinks)
{
    const struct node node = expr->nodes[id];
    const bool flat = op_is(node.op, FAMILY_SELECTION) && node.detail == FLAT_KINK;
    struct site site = {.expr = expr, .id = id, .kinks = flat ? KINKS_FLAT : kinks};
    for (int i = 0; i < MAX_OPERANDS; i++) {
        site.operand[i] = node.operand[i];
        site.d[i] = node.operand[i] == NO_NODE ? NO_NODE : derivative[node.operand[i]];
    }
    const struct rule *const rule = &rules[node.op];
    if (rule->function)
        return rule->function(&site);
    if (site.d[0] == NO_NODE)
        return NO_NODE;
    return expr_op2(expr, OP_CHAIN, site.d[0], from_rule(expr, rule->formula, id, site.d[0]));
}

node_id expr_derivative(struct expr *expr, node_id root, enum input input, enum kinks kinks)
{
    uint32_t *const uses = expr_uses(expr, root);
    node_id *const derivative = allocate((size_t)root + 1, sizeof *derivative);
    for (node_id id = 0; id <= root; id++)
        derivative[id] =
            uses[id] && node_reads(&expr->nodes[id], input) ? of_node(expr, id, derivative, kinks) : NO_NODE;
    const node_id result = or_zero(expr, derivative[root]);
    free(derivative);
    free(uses);
    return result;
}
