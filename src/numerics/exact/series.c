#include "numerics/exact/series.h"

#include "base/memory.h"

#include <stdlib.h>

bool *needed_nodes(const struct formula *formula, const struct evaluator *range)
{
    bool *const needed = allocate((size_t)formula->root + 1, sizeof *needed);
    needed[formula->root] = true;
    for (node_id id = formula->root; id >= 0; id--) {
        const struct node_state *const state = &range->states[id];
        if (!needed[id] || !state->varies)
            continue;
        if (state->choice != NO_NODE)
            needed[state->choice] = true;
        for (int i = 0; state->choice == NO_NODE && i < MAX_OPERANDS; i++)
            if (formula->expr->nodes[id].operand[i] != NO_NODE)
                needed[formula->expr->nodes[id].operand[i]] = true;
    }
    return needed;
}

bool series_expand(const struct formula *formula, const struct evaluator *range, struct evaluator *seeds,
                   enum input ranging, double step, int terms, struct series *result)
{
    const struct series_context e = {&seeds->arena, interval_new(&seeds->arena), terms};
    bool *const needed = needed_nodes(formula, range);
    struct series *const all = allocate((size_t)formula->root + 1, sizeof *all);
    bool smooth = true;
    for (node_id id = 0; smooth && id <= formula->root; id++) {
        if (!needed[id])
            continue;
        const struct node *const node = &formula->expr->nodes[id];
        const struct node_state *const state = &range->states[id], *const seed = &seeds->states[id];
        smooth = seed->epoch == seeds->epoch && seed->status == VALUE_KNOWN && !(state->kinked && state->varies);
        if (!smooth)
            break;
        const interval f0 = enclosure_range(&seeds->domain, seed->value);
        if (!state->varies || !(node->depends >> ranging & 1)) {
            all[id].length = 1;
        } else if (state->choice != NO_NODE) {
            all[id] = all[state->choice];
        } else if (node->op == OP_INPUT) {
            all[id] = (struct series){.length = 2, .term = {NULL, interval_of(e.arena, step)}};
        } else {
            const struct series *const a = &all[node->operand[0]];
            const struct series *const b = node->operand[1] == NO_NODE ? a : &all[node->operand[1]];
            const struct series_operands operands = {a, b, &range->states[node->operand[0]].value, f0};
            smooth = (node->op != OP_POW || b->length == 1 || interval_signs(a->term[0]) == MAY_BE_POSITIVE);
            if (!smooth || (a->length == 1 && b->length == 1))
                all[id].length = 1;
            else
                smooth = series_apply(&e, node->op, &operands, &all[id]);
        }
        all[id].term[0] = f0;
    }
    *result = all[formula->root];
    free(all);
    free(needed);
    return smooth;
}

struct series series_of_head(struct arena *arena, const struct enclosure *value, interval at, double step)
{
    const struct series_context e = {arena, interval_new(arena), HEAD_TERMS};
    const struct series x = {.length = 2, .term = {at, interval_of(arena, step)}};
    struct series sum = series_constant(interval_new(arena));
    bool started = false;
    for (int k = HEAD_TERMS - 1; k >= 0; k--) {
        if (started)
            sum = series_product(&e, &sum, &x);
        if (value->head[k])
            sum.term[0] = interval_add(arena, sum.term[0], interval_of_rational(arena, value->head[k]));
        started |= value->head[k] != NULL;
    }
    return sum;
}

bool series_of_function(struct arena *arena, enum op op, struct enclosure exponent, interval at, int terms,
                        struct series *result)
{
    const struct series_context e = {arena, interval_new(arena), terms};
    const struct domain point = {arena, NULL};
    const struct enclosure argument = enclosure_tidy(&point, enclosure_of_interval(at));
    struct enclosure value;
    if (op == OP_POW
            ? interval_signs(at) & MAY_BE_ZERO || enclose_power(&point, argument, exponent, &value) != VALUE_KNOWN
            : enclose_function(&point, op, argument, NULL, &value) != VALUE_KNOWN)
        return false;
    const interval f0 = enclosure_range(&point, value);
    const struct series a = {.length = 2, .term = {at, interval_of(arena, 1)}};
    const struct series b =
        op == OP_POW ? series_constant(enclosure_range(&point, exponent)) : series_product(&e, &a, &a);
    return series_apply(&e, op, &(struct series_operands){&a, &b, &argument, f0}, result);
}

struct series series_of_powers(struct arena *arena, const struct series *base, const struct series *coefficients,
                               int first, int stride)
{
    const struct series_context e = {arena, interval_new(arena), MAX_SERIES_TERMS};
    struct series sum = series_constant(interval_new(arena));
    for (int j = 0; j < coefficients->length; j++) {
        if (interval_signs(coefficients->term[j]) == MAY_BE_ZERO)
            continue;
        const int exponent = first + j * stride;
        const struct series unit = series_constant_power(&e, base, interval_of(arena, exponent),
                                                         interval_power(arena, base->term[0], exponent));
        const struct series term = series_times_constant(&e, &unit, coefficients->term[j]);
        sum = series_sum(&e, &sum, &term);
    }
    return sum;
}
