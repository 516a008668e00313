#include "fix/algebra/schedule.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A product's factors come in this order: c, the coefficient; x, one algebraic factor, and a, the others; t, the
 * transcendental ones, but for v, those that may vanish; and d, the divisors. */
static const struct {
    const char *order;
    bool groups; /* powers and the divisors are multiplied out first */
} schedules[SCHEDULES] = {{"cxatvd", true}, {"tadcxv", false}, {"vtadcx", false}, {"xatvdc", false}, {"cxdatv", false},
                          {"cxatvd", true}, {"tadcxv", false}, {"cxatvd", true},  {"tadcxv", false}};

struct steps steps_new(struct terms *terms, const struct format *constants)
{
    return (struct steps){.terms = terms, .constants = format_unmodified(constants), .graph = expr_new(SHARE_REPEATS)};
}

void steps_free(struct steps *steps)
{
    expr_free(steps->graph);
    free(steps->of_term);
    free(steps->rounded_off);
    free(steps->users);
}

node_id steps_number(struct steps *steps, double value)
{
    return steps_of_term(steps, term_number(steps->terms, value), 0);
}

static node_id new_number(struct steps *steps, double value)
{
    const double rounded = format_round(&steps->constants, value);
    if (!isfinite(rounded))
        return expr_op0(steps->graph, OP_INF);
    mpq_t rational;
    mpq_init(rational);
    mpq_set_d(rational, rounded);
    const node_id id = expr_number(steps->graph, rational, "");
    APPEND(steps->rounded_off, steps->number_count, value - rounded);
    mpq_clear(rational);
    return id;
}

static node_id power_of(struct steps *steps, node_id base, int power)
{
    if (power == 1)
        return base;
    const node_id part = power_of(steps, base, power % 2 ? power - 1 : power / 2);
    return expr_op2(steps->graph, OP_MUL, part, power % 2 ? base : part);
}

/* A product as it grows. A divisor that comes before any factor waits for one. */
struct chain {
    struct steps *steps;
    node_id result, waiting;
};

static node_id times(struct steps *steps, node_id a, node_id b)
{
    if (a == NO_NODE)
        return b;
    const bool swaps = steps->graph->nodes[b].op == OP_NUMBER;
    return expr_op2(steps->graph, OP_MUL, swaps ? b : a, swaps ? a : b);
}

static void chain_add(struct chain *chain, node_id factor, bool divides)
{
    if (divides && chain->result == NO_NODE) {
        chain->waiting = times(chain->steps, chain->waiting, factor);
        return;
    }
    chain->result = divides ? expr_op2(chain->steps->graph, OP_DIV, chain->result, factor)
                            : times(chain->steps, chain->result, factor);
    if (chain->waiting != NO_NODE)
        chain->result = expr_op2(chain->steps->graph, OP_DIV, chain->result, chain->waiting);
    chain->waiting = NO_NODE;
}

static char group_of(const struct terms *terms, struct item factor)
{
    const struct term *const term = terms->at[factor.term];
    if (factor.weight < 0)
        return 'd';
    if (term->op == OP_EXP || term->op == OP_SIGMOID || term->op == OP_ERFC)
        return 'v';
    return term->is_transcendental ? 't' : 'a';
}

/* A difference can take a minus sign for nothing. */
static bool takes_sign(const struct terms *terms, struct item factor)
{
    const struct term *const sum = terms->at[factor.term];
    for (int i = 0; sum->op == OP_ADD && fmod(factor.weight, 2) != 0 && i < sum->count; i++)
        if (sum->items[i].weight < 0)
            return true;
    return false;
}

static node_id schedule_product(struct steps *steps, double coefficient, int count, const struct item *given,
                                int schedule)
{
    struct item factors[MAX_ITEMS];
    bool has_numerator = false;
    int first_algebraic = -1;
    for (int i = 0; i < count; i++) {
        factors[i] = given[i];
        if (coefficient < 0 && takes_sign(steps->terms, given[i])) {
            factors[i].term = term_scaled(steps->terms, -1, given[i].term);
            coefficient = -coefficient;
        }
        has_numerator |= given[i].weight > 0;
        if (first_algebraic < 0 && !schedules[schedule].groups && group_of(steps->terms, given[i]) == 'a')
            factors[first_algebraic = i].weight--;
    }
    /* x/3 is exact where 0.33333334*x is not. */
    const double reciprocal = rint(1 / coefficient);
    const bool divides =
        has_numerator && fabs(reciprocal) > 2 && fabs(reciprocal) <= 1000 && fabs(reciprocal * coefficient - 1) < 1e-12;
    const bool negates = has_numerator && coefficient == -1;
    struct chain chain = {steps, NO_NODE, NO_NODE}, divisors = chain;
    for (const char *group = schedules[schedule].order; *group; group++) {
        if (*group == 'c' && divides)
            divisors.waiting = steps_number(steps, reciprocal);
        else if (*group == 'c' && (!has_numerator || fabs(coefficient) != 1))
            chain_add(&chain, steps_number(steps, coefficient), false);
        if (*group == 'x' && first_algebraic >= 0)
            chain_add(&chain, steps_of_term(steps, factors[first_algebraic].term, schedule), false);
        for (int i = 0; i < count; i++) {
            const int power = group_of(steps->terms, given[i]) == *group ? abs((int)factors[i].weight) : 0;
            const node_id base = power ? steps_of_term(steps, factors[i].term, schedule) : NO_NODE;
            if (power && schedules[schedule].groups)
                chain_add(*group == 'd' ? &divisors : &chain, power_of(steps, base, power), *group == 'd');
            for (int k = 0; k < power && !schedules[schedule].groups; k++)
                chain_add(&chain, base, *group == 'd');
        }
        if (divisors.waiting != NO_NODE && (!schedules[schedule].groups || !group[1])) {
            chain_add(&chain, divisors.waiting, true);
            divisors.waiting = NO_NODE;
        }
    }
    return negates ? expr_op1(steps->graph, OP_NEG, chain.result) : chain.result;
}

static node_id schedule_multiple(struct steps *steps, struct item item, int schedule)
{
    const struct term *const term = steps->terms->at[item.term];
    if (item.term == TERM_ONE)
        return new_number(steps, item.weight);
    if (term->op == OP_MUL)
        return schedule_product(steps, item.weight, term->count, term->items, schedule);
    return schedule_product(steps, item.weight, 1, &(struct item){item.term, 1}, schedule);
}

static node_id add_or_fuse(struct steps *steps, node_id sum, node_id next, bool subtracts, int schedule)
{
    struct expr *const graph = steps->graph;
    const bool second_is_product = graph->nodes[next].op == OP_MUL;
    const struct node product = graph->nodes[second_is_product ? next : sum];
    if (schedule < PLAIN_SCHEDULES || product.op != OP_MUL)
        return expr_op2(graph, subtracts ? OP_SUB : OP_ADD, sum, next);
    node_id operand[MAX_OPERANDS] = {product.operand[0], product.operand[1], second_is_product ? sum : next};
    node_id *const negated = &operand[second_is_product ? 0 : 2];
    if (subtracts)
        *negated = graph->nodes[*negated].op == OP_NUMBER ? steps_number(steps, -steps_value(steps, *negated))
                                                          : expr_op1(graph, OP_NEG, *negated);
    return expr_op3(graph, OP_FMA, operand[0], operand[1], operand[2]);
}

/* It starts with a positive item, if it has one. A constant comes last, except as in 1 + exp(x). */
static node_id schedule_sum(struct steps *steps, const struct term *sum, int schedule)
{
    const bool keeps_order = sum->count > 2 ? schedule % 2 : sum->is_transcendental;
    const int shift = sum->items[0].term == TERM_ONE && !keeps_order;
    int first = 0;
    while (first < sum->count && sum->items[(first + shift) % sum->count].weight < 0)
        first++;
    first = (first + shift) % sum->count;
    node_id result =
        steps_of_term(steps, term_scaled(steps->terms, sum->items[first].weight, sum->items[first].term), schedule);
    for (int i = 0; i < sum->count; i++) {
        const int place = (i + shift) % sum->count;
        const struct item item = sum->items[place];
        if (place == first)
            continue;
        const bool subtracts = item.weight < 0 && !takes_sign(steps->terms, (struct item){item.term, 1});
        const term_id next = term_scaled(steps->terms, subtracts ? -item.weight : item.weight, item.term);
        result = add_or_fuse(steps, result, steps_of_term(steps, next, schedule), subtracts, schedule);
    }
    return result;
}

static node_id schedule_term(struct steps *steps, term_id id, int schedule)
{
    const struct term *const term = steps->terms->at[id];
    double number;
    if (term_is_number(steps->terms, id, &number))
        return schedule ? steps_of_term(steps, id, 0) : new_number(steps, number);
    if (term->op == OP_INPUT)
        return id == TERM_X ? expr_input(steps->graph, INPUT_X) : expr_op0(steps->graph, OP_INF);
    if (term->op == OP_ADD)
        return term->count == 1 ? schedule_multiple(steps, term->items[0], schedule)
                                : schedule_sum(steps, term, schedule);
    if (term->op == OP_MUL)
        return schedule_multiple(steps, (struct item){id, 1}, schedule);
    node_id operand[MAX_OPERANDS] = {NO_NODE, NO_NODE, NO_NODE};
    for (int i = 0; i < term->count; i++)
        operand[i] = steps_of_term(steps, term->items[i].term, schedule);
    if (schedule >= FUSED_SCHEDULES && (term->op == OP_EXP || term->op == OP_ERFC))
        return steps_compensated(steps, term->op, steps_of_term(steps, term->items[0].term, 0));
    return expr_op3(steps->graph, term->op, operand[0], operand[1], operand[2]);
}

node_id steps_of_term(struct steps *steps, term_id term, int schedule)
{
    for (; steps->term_count <= (size_t)term; steps->term_count++) {
        steps->of_term = grow(steps->of_term, steps->term_count, sizeof *steps->of_term);
        for (int k = 0; k < SCHEDULES; k++)
            steps->of_term[steps->term_count][k] = NO_NODE;
    }
    if (steps->of_term[term][schedule] == NO_NODE) {
        const node_id node = schedule_term(steps, term, schedule);
        steps->of_term[term][schedule] = node;
    }
    return steps->of_term[term][schedule];
}

int steps_hold(struct steps *steps, node_id root)
{
    while (steps->user_count <= (size_t)root)
        APPEND(steps->users, steps->user_count, 0);
    const struct node *const node = &steps->graph->nodes[root];
    if (steps->users[root]++)
        return 0;
    int added = node->operand[0] != NO_NODE;
    for (int i = 0; i < MAX_OPERANDS && node->operand[i] != NO_NODE; i++)
        added += steps_hold(steps, node->operand[i]);
    return added;
}

void steps_release(struct steps *steps, node_id root)
{
    const struct node *const node = &steps->graph->nodes[root];
    if (--steps->users[root] == 0)
        for (int i = 0; i < MAX_OPERANDS && node->operand[i] != NO_NODE; i++)
            steps_release(steps, node->operand[i]);
}

int steps_cost(struct steps *steps, node_id root)
{
    const int cost = steps_hold(steps, root);
    steps_release(steps, root);
    return cost;
}
