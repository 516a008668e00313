#include "exact/evaluate.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

node_id exact_node(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS])
{
    const node_id a = operand[0], b = operand[1], c = operand[2];
    const enum op op = from->nodes[id].op;
    switch (op) {
    case OP_RELU:
        return expr_op2(to, OP_MAX, a, expr_fraction(to, 0, 1));
    case OP_ABS:
        return expr_op2(to, OP_MAX, a, expr_op1(to, OP_NEG, a));
    case OP_CLAMP:
        return expr_op2(to, OP_MIN, expr_op2(to, OP_MAX, a, b), c);
    case OP_FMA:
        return expr_op2(to, OP_ADD, expr_op2(to, OP_MUL, a, b), c);
    case OP_RSQRT: {
        const node_id root = expr_op1(to, OP_SQRT, a);
        return expr_op2(to, OP_DIV, expr_fraction(to, 1, 1), root);
    }
    case OP_EXP2:
        return expr_op2(to, OP_POW, expr_fraction(to, 2, 1), a);
    case OP_ERF:
    case OP_ERFC: /* The square rides along, so that the function and its derivative share one decay. */
        return expr_op2(to, op, a, expr_op2(to, OP_MUL, a, a));
    case OP_SEED:
        return expr_fraction(to, 1, 1);
    case OP_STORE:
        return a;
    default:
        return expr_copy_node(to, from, id, operand);
    }
}

struct formula exact_formula(const struct expr *expr, node_id root)
{
    struct expr *const lowered = expr_new(SHARE_REPEATS);
    return (struct formula){lowered, expr_rewrite(lowered, expr, root, exact_node)};
}

void evaluator_free(struct evaluator *evaluator)
{
    arena_free(&evaluator->arena);
    free(evaluator->states);
    free(evaluator->stack);
    *evaluator = (struct evaluator){0};
}

void evaluator_reset(struct evaluator *evaluator, mpfr_prec_t precision)
{
    /* The exponent range belongs to the thread, and an evaluator may pass between threads. */
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    arena_reset(&evaluator->arena, precision);
    evaluator->epoch++;
}

static const struct decay *decay_at(struct evaluator *evaluator, const struct expr *expr, node_id id)
{
    while (expr->nodes[id].op == OP_NEG)
        id = expr->nodes[id].operand[0];
    struct node_state *const state = &evaluator->states[id];
    if (!state->decay_known)
        state->decay = decay_of(&evaluator->domain, state->value);
    state->decay_known = true;
    return state->decay;
}

static bool is_identically_zero(const struct node_state *state)
{
    return !state->varies && !state->value.tail && !enclosure_has_head(&state->value);
}

/* The signs of a - b for which a comparison holds. */
static unsigned signs_that_satisfy(enum op op)
{
    return (op == OP_LT || op == OP_LE || op == OP_NE ? MAY_BE_NEGATIVE : 0U) |
           (op == OP_LE || op == OP_GE || op == OP_EQ ? MAY_BE_ZERO : 0U) |
           (op == OP_GT || op == OP_GE || op == OP_NE ? MAY_BE_POSITIVE : 0U);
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
    state->factored = evaluator->states[choice].factored;
    state->varies = evaluator->states[choice].varies;
}

static void settle_extreme(struct evaluator *evaluator, const struct node *node, struct node_state *state)
{
    const struct domain *const domain = &evaluator->domain;
    const unsigned signs = signs_of_difference(evaluator, node);
    const unsigned first_wins = node->op == OP_MAX ? MAY_BE_POSITIVE : MAY_BE_NEGATIVE;
    if (!(signs & first_wins) || !(signs & ~(first_wins | MAY_BE_ZERO))) {
        choose(evaluator, state, node->operand[!(signs & first_wins)]);
        return;
    }
    state->kinked = true;
    state->value = enclosure_of_interval(
        interval_hull(domain->arena, enclosure_range(domain, evaluator->states[node->operand[0]].value),
                      enclosure_range(domain, evaluator->states[node->operand[1]].value)));
}

static struct enclosure input_value(const struct domain *domain, const struct place *place, enum input input)
{
    if (!place->range || input != place->ranging)
        return enclosure_of_double(domain, place->value[input]);
    return (struct enclosure){.head = {NULL, enclosure_of_double(domain, 1).head[0]}};
}

/* For a node whose operands are all known. */
static enum standing compute(struct evaluator *evaluator, const struct expr *expr, const struct node *node,
                             const struct place *place, struct node_state *state)
{
    const struct domain *const domain = &evaluator->domain;
    const struct enclosure none = {0};
    const struct enclosure a = node->operand[0] == NO_NODE ? none : evaluator->states[node->operand[0]].value;
    const struct enclosure b = node->operand[1] == NO_NODE ? none : evaluator->states[node->operand[1]].value;
    struct enclosure *const result = &state->value;
    switch (node->op) {
    case OP_INPUT:
        state->varies = true;
        *result = input_value(domain, place, (enum input)node->detail);
        return VALUE_KNOWN;
    case OP_NUMBER:
        *result = enclosure_of_rational(expr->numbers[node->detail].value);
        return VALUE_KNOWN;
    case OP_PI:
        *result = enclosure_of_interval(interval_pi(domain->arena));
        return VALUE_KNOWN;
    case OP_ADD:
        *result = enclosure_add(domain, a, b);
        return VALUE_KNOWN;
    case OP_SUB:
        *result = node->operand[0] == node->operand[1] ? none : enclosure_subtract(domain, a, b);
        return VALUE_KNOWN;
    case OP_NEG:
        *result = enclosure_negate(domain, a);
        return VALUE_KNOWN;
    case OP_MUL:
        state->varies = state->varies && !is_identically_zero(&evaluator->states[node->operand[0]]) &&
                        !is_identically_zero(&evaluator->states[node->operand[1]]);
        *result = enclosure_multiply(domain, a, b);
        return VALUE_KNOWN;
    case OP_DIV:
        return enclose_quotient(domain, a, b, result);
    case OP_POW:
        return enclose_power(domain, a, b, result);
    case OP_MIN:
    case OP_MAX:
        settle_extreme(evaluator, node, state);
        return VALUE_KNOWN;
    case OP_GUARD:
        choose(evaluator, state, node->operand[1]);
        return VALUE_KNOWN;
    case OP_FLOOR:
    case OP_RINT:
    case OP_CAST:
        state->varies = false;
        return enclose_step(domain, node->op, node->op == OP_CAST ? &expr->casts[node->detail] : NULL, a, result);
    case OP_LOG:
    case OP_LOG2:
    case OP_LOG1P:
    case OP_SQRT:
        return enclose_function(domain, node->op, a, NULL, result);
    default:
        break;
    }
    if (!op_is_comparison(node->op)) {
        const node_id exponent = node->operand[node->op == OP_ERF || node->op == OP_ERFC];
        return enclose_function(domain, node->op, a, decay_at(evaluator, expr, exponent), result);
    }
    const unsigned signs = signs_of_difference(evaluator, node), wanted = signs_that_satisfy(node->op);
    state->varies = false;
    *result = enclosure_of_double(domain, (signs & wanted) != 0);
    return signs & wanted && signs & ~wanted ? VALUE_UNKNOWN : VALUE_KNOWN;
}

static bool is_exponential(enum op op)
{
    return op == OP_EXP || op == OP_EXPM1 || op == OP_SIGMOID || op == OP_SINH || op == OP_COSH;
}

static struct factored factored_at(const struct node_state *state)
{
    return state->factored ? *state->factored : (struct factored){.inner = state->value};
}

/* Follows a computed node with its decay kept as a factor. That gives the better value wherever terms can cancel. */
static void follow_factors(struct evaluator *evaluator, const struct expr *expr, const struct node *node,
                           struct node_state *state)
{
    if (!state->value.tail || node->operand[0] == NO_NODE || state->choice != NO_NODE)
        return;
    const struct domain *const domain = &evaluator->domain;
    const struct node_state *const first = &evaluator->states[node->operand[0]],
                                   *const last = &evaluator->states[node->operand[node->operand[1] != NO_NODE]];
    struct factored result;
    if (is_exponential(node->op)) {
        const struct decay *const decay = decay_at(evaluator, expr, node->operand[0]);
        const unsigned signs = decay ? enclosure_signs(domain, first->value) : MAY_BE_ZERO;
        if (signs & MAY_BE_ZERO || !factored_function(domain, node->op, decay, signs == MAY_BE_NEGATIVE, &result))
            return;
    } else {
        const struct factored a = factored_at(first), b = factored_at(last);
        if (!factored_operation(domain, node->op, &a, &b, &result))
            return;
    }
    if (!result.outer.power || node->op == OP_ADD || node->op == OP_SUB)
        state->value = factored_value(domain, &result);
    if (result.outer.power)
        state->factored = memcpy(arena_bytes(domain->arena, sizeof result), &result, sizeof result);
}

/* For `where` and the chain rule, whose first operand is known: the one operand that the node comes down to. NO_NODE
 * if that cannot be told. */
static node_id branch_of(const struct evaluator *evaluator, const struct node *node)
{
    const struct node_state *const first = &evaluator->states[node->operand[0]];
    if (node->op == OP_CHAIN)
        return node->operand[!is_identically_zero(first)];
    const unsigned signs = enclosure_signs(&evaluator->domain, first->value);
    return signs == MAY_BE_ZERO ? node->operand[2] : signs & MAY_BE_ZERO ? NO_NODE : node->operand[1];
}

/* Settles the node, or returns an operand that must be settled first. */
static node_id visit(struct evaluator *evaluator, const struct expr *expr, node_id id, const struct place *place)
{
    const struct node *const node = &expr->nodes[id];
    const bool branches = node->op == OP_WHERE || node->op == OP_CHAIN;
    struct node_state state = {.epoch = evaluator->epoch, .choice = NO_NODE};
    for (int i = 0; i < (branches ? 1 : MAX_OPERANDS) && node->operand[i] != NO_NODE; i++) {
        const struct node_state *const operand = &evaluator->states[node->operand[i]];
        if (operand->epoch != evaluator->epoch)
            return node->operand[i];
        state.standing = operand->standing > state.standing ? operand->standing : state.standing;
        state.varies |= operand->varies;
    }
    if (state.standing == VALUE_KNOWN && branches) {
        const node_id branch = branch_of(evaluator, node);
        if (branch != NO_NODE && evaluator->states[branch].epoch != evaluator->epoch)
            return branch;
        if (branch != NO_NODE)
            choose(evaluator, &state, branch);
        state.standing = branch == NO_NODE ? VALUE_UNKNOWN : evaluator->states[branch].standing;
    } else if (state.standing == VALUE_KNOWN) {
        state.standing = compute(evaluator, expr, node, place, &state);
        if (state.standing == VALUE_KNOWN) {
            follow_factors(evaluator, expr, node, &state);
            state.value = enclosure_tidy(&evaluator->domain, state.value);
        }
    }
    evaluator->states[id] = state;
    return NO_NODE;
}

const struct node_state *evaluate(struct evaluator *evaluator, const struct formula *formula, const struct place *place)
{
    if (evaluator->capacity < formula->expr->count) {
        evaluator->capacity = formula->expr->count;
        free(evaluator->states);
        evaluator->states = allocate(evaluator->capacity, sizeof *evaluator->states);
        evaluator->stack = reallocate(evaluator->stack, evaluator->capacity, sizeof *evaluator->stack);
    }
    evaluator->domain = (struct domain){&evaluator->arena, place->range};
    size_t depth = 0;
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
