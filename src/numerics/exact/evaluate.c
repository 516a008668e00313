#include "numerics/exact/evaluate.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

void evaluator_free(struct evaluator *evaluator)
{
    arena_free(&evaluator->arena);
    free(evaluator->states);
    free(evaluator->stack);
    *evaluator = (struct evaluator){0};
}

void evaluator_forget(struct evaluator *evaluator)
{
    evaluator->epoch++;
}

void evaluator_reset(struct evaluator *evaluator, mpfr_prec_t precision)
{
    /* The exponent range belongs to the thread, and an evaluator may pass between threads. */
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    arena_reset(&evaluator->arena, precision);
    evaluator_forget(evaluator);
}

static const struct small_exp *small_exp_at(struct evaluator *evaluator, const struct expr *expr, node_id id)
{
    while (expr->nodes[id].op == OP_NEG)
        id = expr->nodes[id].operand[0];
    struct node_state *const state = &evaluator->states[id];
    if (!state->small_exp_known)
        state->small_exp = small_exp_of(&evaluator->domain, state->value);
    state->small_exp_known = true;
    return state->small_exp;
}

static bool is_identically_zero(const struct node_state *state)
{
    return !state->varies && !state->value.tail && !enclosure_has_head(&state->value);
}

static unsigned signs_of_difference(const struct evaluator *evaluator, const struct node *node)
{
    const struct domain *const domain = &evaluator->domain;
    if (node->operand[0] == node->operand[1])
        return MAY_BE_ZERO;
    return enclosure_signs(domain, enclosure_subtract(domain, evaluator->states[node->operand[0]].value,
                                                      evaluator->states[node->operand[1]].value));
}

static void choose(const struct evaluator *evaluator, struct node_state *state, node_id choice)
{
    state->choice = choice;
    state->value = evaluator->states[choice].value;
    state->varies = evaluator->states[choice].varies;
}

/* A node whose operands all have known values. */
struct visit {
    struct evaluator *evaluator;
    const struct domain *domain;
    const struct expr *expr;
    const struct node *node;
    const struct place *place;
    struct enclosure a, b; /* of the first two operands */
    struct node_state *state;
};

static enum value_status known(const struct visit *v, struct enclosure value)
{
    v->state->value = value;
    return VALUE_KNOWN;
}

static enum value_status input(const struct visit *v)
{
    const enum input which = (enum input)v->node->detail;
    v->state->varies = true;
    if (!v->place->range || which != v->place->ranging)
        return known(v, enclosure_of_double(v->domain, v->place->value[which]));
    return known(v, (struct enclosure){.head = {NULL, enclosure_of_double(v->domain, 1).head[0]}});
}

static enum value_status number(const struct visit *v)
{
    mpq_ptr copy = arena_rational(v->domain->arena);
    mpq_set(copy, v->expr->numbers[v->node->detail].value);
    return known(v, enclosure_of_rational(copy));
}

static enum value_status pi(const struct visit *v)
{
    return known(v, enclosure_of_interval(interval_pi(v->domain->arena)));
}

static enum value_status sum(const struct visit *v)
{
    return known(v, enclosure_add(v->domain, v->a, v->b));
}

static enum value_status difference(const struct visit *v)
{
    if (v->node->operand[0] == v->node->operand[1])
        return known(v, (struct enclosure){0});
    return known(v, enclosure_subtract(v->domain, v->a, v->b));
}

static enum value_status negation(const struct visit *v)
{
    return known(v, enclosure_negate(v->domain, v->a));
}

static enum value_status product(const struct visit *v)
{
    for (int i = 0; i < 2; i++)
        v->state->varies &= !is_identically_zero(&v->evaluator->states[v->node->operand[i]]);
    return known(v, enclosure_multiply(v->domain, v->a, v->b));
}

static enum value_status quotient(const struct visit *v)
{
    return enclose_quotient(v->domain, v->a, v->b, &v->state->value);
}

static enum value_status power(const struct visit *v)
{
    return enclose_power(v->domain, v->a, v->b, &v->state->value);
}

static enum value_status extreme(const struct visit *v)
{
    const unsigned signs = signs_of_difference(v->evaluator, v->node);
    const unsigned first_wins = v->node->op == OP_MAX ? MAY_BE_POSITIVE : MAY_BE_NEGATIVE;
    if (!(signs & first_wins) || !(signs & ~(first_wins | MAY_BE_ZERO))) {
        choose(v->evaluator, v->state, v->node->operand[!(signs & first_wins)]);
        return VALUE_KNOWN;
    }
    v->state->kinked = true;
    return known(v, enclosure_of_interval(interval_hull(v->domain->arena, enclosure_range(v->domain, v->a),
                                                        enclosure_range(v->domain, v->b))));
}

static enum value_status guard(const struct visit *v)
{
    choose(v->evaluator, v->state, v->node->operand[1]);
    return VALUE_KNOWN;
}

static enum value_status step(const struct visit *v)
{
    const struct format *const format = v->node->op == OP_CAST ? &v->expr->casts[v->node->detail] : NULL;
    v->state->varies = false;
    return enclose_step(v->domain, v->node->op, format, v->a, &v->state->value);
}

/* The small exponential of erf and erfc is that of their second operand, the square. */
static enum value_status function(const struct visit *v)
{
    const enum op op = v->node->op;
    const node_id exponent = v->node->operand[v->node->operand[1] != NO_NODE];
    const struct small_exp *const small_exp =
        function_has_small_exp(op) ? small_exp_at(v->evaluator, v->expr, exponent) : NULL;
    return enclose_function(v->domain, op, v->a, small_exp, &v->state->value);
}

unsigned signs_that_satisfy(enum op comparison)
{
    static const unsigned signs[OP_COUNT] = {
        [OP_LT] = MAY_BE_NEGATIVE, [OP_LE] = MAY_BE_NEGATIVE | MAY_BE_ZERO,
        [OP_GT] = MAY_BE_POSITIVE, [OP_GE] = MAY_BE_POSITIVE | MAY_BE_ZERO,
        [OP_EQ] = MAY_BE_ZERO,     [OP_NE] = MAY_BE_NEGATIVE | MAY_BE_POSITIVE,
    };
    return signs[comparison];
}

static enum value_status comparison(const struct visit *v)
{
    const unsigned signs = signs_of_difference(v->evaluator, v->node), wanted = signs_that_satisfy(v->node->op);
    v->state->varies = false;
    v->state->value = enclosure_of_double(v->domain, (signs & wanted) != 0);
    return signs & wanted && signs & ~wanted ? VALUE_UNKNOWN : VALUE_KNOWN;
}

typedef enum value_status rule(const struct visit *v);

/* The smooth functions have their own table, and `where` and the chain rule need only their first operand. */
static rule *const rules[OP_COUNT] = {
    [OP_INPUT] = input,   [OP_NUMBER] = number, [OP_PI] = pi,         [OP_ADD] = sum,       [OP_SUB] = difference,
    [OP_NEG] = negation,  [OP_MUL] = product,   [OP_DIV] = quotient,  [OP_POW] = power,     [OP_MIN] = extreme,
    [OP_MAX] = extreme,   [OP_GUARD] = guard,   [OP_FLOOR] = step,    [OP_RINT] = step,     [OP_CAST] = step,
    [OP_LT] = comparison, [OP_LE] = comparison, [OP_GT] = comparison, [OP_GE] = comparison, [OP_EQ] = comparison,
    [OP_NE] = comparison,
};

static rule *rule_for(enum op op)
{
    return is_smooth_function(op) ? function : rules[op];
}

static bool is_branch(enum op op)
{
    return op == OP_WHERE || op == OP_CHAIN;
}

bool exact_has_rule(enum op op)
{
    return exact_lowers(op) || is_branch(op) || rule_for(op);
}

static enum value_status compute(struct evaluator *evaluator, const struct expr *expr, const struct node *node,
                                 const struct place *place, struct node_state *state)
{
    struct visit v = {evaluator, &evaluator->domain, expr, node, place, .state = state};
    if (node->operand[0] != NO_NODE)
        v.a = evaluator->states[node->operand[0]].value;
    if (node->operand[1] != NO_NODE)
        v.b = evaluator->states[node->operand[1]].value;
    return rule_for(node->op) ? rule_for(node->op)(&v) : VALUE_UNKNOWN;
}

/* For `where` and the chain rule, whose first operand is known: the one operand that the node comes down to. NO_NODE
 * if that cannot be told. */
static node_id branch_of(const struct evaluator *evaluator, const struct node *node)
{
    const struct node_state *const first = &evaluator->states[node->operand[0]];
    if (node->op == OP_CHAIN)
        return node->operand[!is_identically_zero(first)];
    const unsigned signs = enclosure_signs(&evaluator->domain, first->value);
    if (signs == MAY_BE_ZERO)
        return node->operand[2];
    return signs & MAY_BE_ZERO ? NO_NODE : node->operand[1];
}

/* Settles the node, or returns an operand that must be settled first. */
static node_id visit(struct evaluator *evaluator, const struct expr *expr, node_id id, const struct place *place)
{
    const struct node *const node = &expr->nodes[id];
    const bool branches = is_branch(node->op);
    struct node_state state = {.epoch = evaluator->epoch, .choice = NO_NODE};
    for (int i = 0; i < (branches ? 1 : MAX_OPERANDS) && node->operand[i] != NO_NODE; i++) {
        const struct node_state *const operand = &evaluator->states[node->operand[i]];
        if (operand->epoch != evaluator->epoch)
            return node->operand[i];
        state.status = operand->status > state.status ? operand->status : state.status;
        state.varies |= operand->varies;
    }
    if (state.status == VALUE_KNOWN && branches) {
        const node_id branch = branch_of(evaluator, node);
        if (branch != NO_NODE && evaluator->states[branch].epoch != evaluator->epoch)
            return branch;
        if (branch != NO_NODE)
            choose(evaluator, &state, branch);
        state.status = branch == NO_NODE ? VALUE_UNKNOWN : evaluator->states[branch].status;
    } else if (state.status == VALUE_KNOWN) {
        state.status = compute(evaluator, expr, node, place, &state);
        if (state.status == VALUE_KNOWN)
            state.value = enclosure_tidy(&evaluator->domain, state.value);
    }
    evaluator->states[id] = state;
    return NO_NODE;
}

static void make_room(struct evaluator *evaluator, size_t nodes)
{
    const size_t old = evaluator->capacity;
    if (old >= nodes)
        return;
    evaluator->capacity = size_max(nodes, 2 * old);
    evaluator->states = reallocate(evaluator->states, evaluator->capacity, sizeof *evaluator->states);
    memset(evaluator->states + old, 0, (evaluator->capacity - old) * sizeof *evaluator->states);
    evaluator->stack = reallocate(evaluator->stack, evaluator->capacity, sizeof *evaluator->stack);
}

const struct node_state *evaluate(struct evaluator *evaluator, const struct formula *formula, const struct place *place)
{
    make_room(evaluator, formula->expr->count);
    evaluator->domain = (struct domain){&evaluator->arena, place->range};
    evaluator->last_root = formula->root;
    size_t depth = 0;
    if (evaluator->states[formula->root].epoch != evaluator->epoch)
        evaluator->stack[depth++] = formula->root;
    while (depth > 0) {
        const node_id needed = visit(evaluator, formula->expr, evaluator->stack[depth - 1], place);
        if (needed == NO_NODE)
            depth--;
        else
            evaluator->stack[depth++] = needed;
    }
    return &evaluator->states[formula->root];
}
