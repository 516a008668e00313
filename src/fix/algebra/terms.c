#include "fix/algebra/terms.h"

#include "base/memory.h"
#include "base/number.h"
#include "numerics/exact/evaluate.h"

#include <math.h>
#include <stdlib.h>

/* Constants that agree this closely are one constant, reached by different roundings. */
static const double same_constant = 1e-12;
enum { HIGHEST_POWER = 16 };

/* A term in the making. */
struct draft {
    enum op op;
    int count;
    bool invalid;
    double factor; /* of a product */
    struct item items[MAX_ITEMS];
};

static bool are_close(double a, double b)
{
    return fabs(a - b) <= same_constant * fabs(a);
}

static term_id *find_slot(const struct terms *terms, enum op op, int count, const struct item *items)
{
    uint64_t hash = op;
    for (int i = 0; i < count; i++)
        hash =
            ((hash ^ hash >> 29) + (uint64_t)items[i].term + (bits_of((float)items[i].weight) >> 9)) * HASH_MULTIPLIER;
    for (size_t slot = (hash >> 32) % terms->index_size;; slot = (slot + 1) % terms->index_size) {
        const struct term *const found = terms->index[slot] == TERM_INVALID ? NULL : terms->at[terms->index[slot]];
        bool equal = found && found->op == op && found->count == count;
        for (int i = 0; equal && i < count; i++)
            equal = found->items[i].term == items[i].term && are_close(found->items[i].weight, items[i].weight);
        if (!found || equal)
            return &terms->index[slot];
    }
}

static void rebuild_index(struct terms *terms)
{
    free(terms->index);
    terms->index_size = 4 * terms->count + 63;
    terms->index = allocate(terms->index_size, sizeof *terms->index);
    for (size_t id = 0; id < terms->count; id++)
        if (terms->at[id]->op != OP_INPUT)
            *find_slot(terms, terms->at[id]->op, terms->at[id]->count, terms->at[id]->items) = (term_id)id;
}

static term_id append(struct terms *terms, const struct draft *draft)
{
    struct term *const term = allocate(1, sizeof *term + (size_t)draft->count * sizeof *term->items);
    term->op = draft->op;
    term->count = draft->count;
    term->is_transcendental = op_is(draft->op, FAMILY_TRANSCENDENTAL);
    for (int i = 0; i < draft->count; i++) {
        term->items[i] = draft->items[i];
        term->is_transcendental |= terms->at[draft->items[i].term]->is_transcendental;
    }
    terms->at = grow(terms->at, terms->count, sizeof(struct term *));
    terms->at[terms->count] = term;
    return (term_id)terms->count++;
}

static term_id intern(struct terms *terms, const struct draft *draft)
{
    terms->work++;
    if (draft->invalid)
        return TERM_INVALID;
    if (2 * terms->count > terms->index_size)
        rebuild_index(terms);
    term_id *const slot = find_slot(terms, draft->op, draft->count, draft->items);
    if (*slot == TERM_INVALID)
        *slot = append(terms, draft);
    return *slot;
}

struct terms terms_new(void)
{
    struct terms terms = {0};
    for (term_id id = 0; id < TERM_VARIABLES + MAX_OPERANDS; id++)
        append(&terms, &(struct draft){.op = id == TERM_ONE ? OP_MUL : id == TERM_ZERO ? OP_ADD : OP_INPUT});
    return terms;
}

void terms_free(struct terms *terms)
{
    for (size_t id = 0; id < terms->count; id++)
        free(terms->at[id]);
    free(terms->at);
    free(terms->index);
}

/* Keeps the items sorted, and drops one that cancels. */
static void collect(struct draft *draft, term_id term, double weight)
{
    int place = 0;
    while (place < draft->count && draft->items[place].term < term)
        place++;
    struct item *const item = &draft->items[place];
    if (place < draft->count && item->term == term) {
        weight = are_close(weight, -item->weight) ? 0 : weight + item->weight;
        memmove(item, item + 1, (size_t)(--draft->count - place) * sizeof *item);
    }
    draft->invalid |= term == TERM_INVALID || !isfinite(weight) || draft->count == MAX_ITEMS;
    if (weight == 0 || draft->invalid)
        return;
    memmove(item + 1, item, (size_t)(draft->count++ - place) * sizeof *item);
    *item = (struct item){term, are_close(weight, rint(weight)) ? rint(weight) : weight};
}

/* The size that all the coefficients have, or 1. */
static double common_size(int count, const struct item *items)
{
    for (int i = 1; i < count; i++)
        if (!are_close(fabs(items[0].weight), fabs(items[i].weight)))
            return 1;
    return fabs(items[0].weight);
}

struct item term_split(struct terms *terms, term_id a)
{
    const struct term *const sum = terms->at[a];
    if (sum->op != OP_ADD || (sum->count > 1 && sum->items[0].weight > 0))
        return (struct item){a, 1};
    if (sum->count < 2)
        return sum->count ? sum->items[0] : (struct item){TERM_ONE, 0};
    return (struct item){term_scaled(terms, -1, a), -1};
}

/* A multiple of a sum stays in its brackets, as in (a + b)/2. */
static void add_to_sum(struct terms *terms, struct draft *draft, term_id a, double weight)
{
    const struct term *const term = terms->at[a];
    if (term->op == OP_ADD && (term->count < 2 || are_close(1, fabs(weight)))) {
        for (int i = 0; i < term->count; i++)
            add_to_sum(terms, draft, term->items[i].term, weight * term->items[i].weight);
    } else {
        const struct item core = term_split(terms, a);
        collect(draft, core.term, weight * core.weight);
    }
}

static term_id finish_sum(struct terms *terms, struct draft *draft)
{
    if (draft->invalid || draft->count == 0)
        return intern(terms, draft);
    const struct item first = draft->items[0];
    const double size = common_size(draft->count, draft->items);
    if (draft->count == 1 && first.weight == 1)
        return first.term;
    if (draft->count == 1 || size == 1)
        return intern(terms, draft);
    for (int i = 0; i < draft->count; i++)
        draft->items[i].weight = copysign(1, draft->items[i].weight);
    return term_scaled(terms, size, intern(terms, draft));
}

term_id term_sum(struct terms *terms, double p, term_id a, double q, term_id b)
{
    struct draft draft = {.op = OP_ADD};
    add_to_sum(terms, &draft, a, p);
    add_to_sum(terms, &draft, b, q);
    return finish_sum(terms, &draft);
}

term_id term_scaled(struct terms *terms, double factor, term_id a)
{
    return factor == 1 ? a : term_sum(terms, factor, a, 1, TERM_ZERO);
}

term_id term_number(struct terms *terms, double value)
{
    return term_scaled(terms, value, TERM_ONE);
}

bool term_is_number(const struct terms *terms, term_id a, double *value)
{
    const struct term *const term = terms->at[a];
    const bool is_multiple = term->op == OP_ADD && term->count == 1 && term->items[0].term == TERM_ONE;
    *value = is_multiple ? term->items[0].weight : a == TERM_ONE;
    return is_multiple || a == TERM_ONE || a == TERM_ZERO;
}

static void add_to_product(struct terms *terms, struct draft *draft, term_id a, double power)
{
    const struct item core = term_split(terms, a);
    const struct term *const term = terms->at[core.term];
    if (core.weight != 1)
        draft->factor *= pow(core.weight, power);
    if (term->op != OP_MUL)
        collect(draft, core.term, power);
    for (int i = 0; term->op == OP_MUL && i < term->count; i++)
        collect(draft, term->items[i].term, power * term->items[i].weight);
}

static term_id finish_product(struct terms *terms, struct draft *draft)
{
    for (int i = 0; i < draft->count; i++)
        draft->invalid |= fabs(draft->items[i].weight) > HIGHEST_POWER;
    const bool is_alone = !draft->invalid && draft->count == 1 && draft->items[0].weight == 1;
    return term_scaled(terms, draft->factor, is_alone ? draft->items[0].term : intern(terms, draft));
}

term_id term_product(struct terms *terms, term_id a, term_id b, int power)
{
    struct draft draft = {.op = OP_MUL, .factor = 1};
    add_to_product(terms, &draft, a, 1);
    add_to_product(terms, &draft, b, power);
    return finish_product(terms, &draft);
}

double operation_value(enum op op, double a, double b, double c)
{
    static double (*const functions[OP_COUNT])(double) = {
        [OP_EXP] = exp,   [OP_EXP2] = exp2, [OP_EXPM1] = expm1, [OP_LOG] = log,   [OP_LOG2] = log2, [OP_LOG1P] = log1p,
        [OP_SQRT] = sqrt, [OP_TANH] = tanh, [OP_SINH] = sinh,   [OP_COSH] = cosh, [OP_SIN] = sin,   [OP_COS] = cos,
        [OP_ATAN] = atan, [OP_ERF] = erf,   [OP_ERFC] = erfc,   [OP_ABS] = fabs,  [OP_RINT] = rint, [OP_FLOOR] = floor};
    if (functions[op])
        return functions[op](a);
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUB:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_DIV:
        return a / b;
    case OP_NEG:
        return -a;
    case OP_FMA:
        return a * b + c;
    case OP_POW:
        return isnan(a + b) ? a + b : pow(a, b);
    case OP_SIGMOID:
        return 1 / (1 + exp(-a));
    case OP_MIN:
        return a < b || isnan(a) ? a : b;
    case OP_MAX:
        return a > b || isnan(a) ? a : b;
    case OP_COPYSIGN:
        return copysign(a, b);
    case OP_WHERE:
        return isnan(a) ? a : a != 0 ? b : c;
    default: /* a comparison. It passes NaN on, so that a step that has failed is not hidden behind it */
        if (isnan(a) || isnan(b))
            return NAN;
        return (signs_that_satisfy(op) & (a < b ? MAY_BE_NEGATIVE : a > b ? MAY_BE_POSITIVE : MAY_BE_ZERO)) != 0;
    }
}

static term_id intern_operation(struct terms *terms, enum op op, const term_id operand[MAX_OPERANDS])
{
    struct draft draft = {.op = op, .count = op_table[op].arity};
    for (int i = 0; i < draft.count; i++) {
        draft.items[i] = (struct item){operand[i], 1};
        draft.invalid |= operand[i] == TERM_INVALID;
    }
    return intern(terms, &draft);
}

/* An odd or even function's argument loses its sign. */
static term_id apply_to_one(struct terms *terms, enum op op, term_id a)
{
    const bool is_odd = op == OP_TANH || op == OP_SINH || op == OP_SIN || op == OP_ATAN || op == OP_ERF;
    const struct item core = term_split(terms, a);
    if (op == OP_ABS)
        return term_scaled(terms, fabs(core.weight), intern_operation(terms, op, (term_id[MAX_OPERANDS]){core.term}));
    const double sign = core.weight < 0 && (is_odd || op == OP_COSH || op == OP_COS) ? -1 : 1;
    const term_id result = intern_operation(terms, op, (term_id[MAX_OPERANDS]){term_scaled(terms, sign, a)});
    return term_scaled(terms, is_odd ? sign : 1, result);
}

/* 2*x + 6 > 0 becomes x > -3, and x > -x becomes x > 0. */
static term_id compare(struct terms *terms, enum op op, const term_id operand[MAX_OPERANDS])
{
    static const enum op mirrored[OP_COUNT] = {
        [OP_LT] = OP_GT, [OP_LE] = OP_GE, [OP_GT] = OP_LT, [OP_GE] = OP_LE, [OP_EQ] = OP_EQ, [OP_NE] = OP_NE};
    const struct item difference = term_split(terms, term_sum(terms, 1, operand[0], -1, operand[1]));
    const struct term *const sum = terms->at[difference.term];
    if (difference.term == TERM_ONE)
        return term_number(terms, operation_value(op, difference.weight, 0, 0));
    const bool has_constant = sum->op == OP_ADD && sum->count == 2 && sum->items[0].term == TERM_ONE;
    if (sum->op == OP_ADD && !has_constant)
        return intern_operation(terms, op, operand);
    const struct item side = has_constant ? sum->items[1] : (struct item){difference.term, 1};
    const term_id bound = term_number(terms, has_constant ? -sum->items[0].weight / side.weight : 0);
    return intern_operation(terms, difference.weight * side.weight < 0 ? mirrored[op] : op,
                            (term_id[MAX_OPERANDS]){side.term, bound});
}

term_id term_apply(struct terms *terms, enum op op, const term_id operand[MAX_OPERANDS])
{
    const int arity = op_table[op].arity;
    double value[MAX_OPERANDS] = {0};
    unsigned numbers = 0;
    for (int i = 0; i < arity; i++)
        numbers |= (unsigned)term_is_number(terms, operand[i], &value[i]) << i;
    if (numbers == (1U << arity) - 1)
        return term_number(terms, operation_value(op, value[0], value[1], value[2]));
    if (arity == 1)
        return apply_to_one(terms, op, operand[0]);
    if (op_is_comparison(op))
        return compare(terms, op, operand);
    if (op == OP_WHERE && (numbers & 1 || operand[1] == operand[2]))
        return operand[value[0] != 0 ? 1 : 2];
    if ((op == OP_MIN || op == OP_MAX) && numbers & 1)
        return intern_operation(terms, op, (term_id[MAX_OPERANDS]){operand[1], operand[0]});
    if (op == OP_POW && numbers == 2 && fabs(value[1]) <= HIGHEST_POWER && 2 * value[1] == rint(2 * value[1])) {
        const bool is_whole = value[1] == rint(value[1]);
        const term_id base = is_whole ? operand[0] : apply_to_one(terms, OP_SQRT, operand[0]);
        return term_product(terms, TERM_ONE, base, (int)(is_whole ? value[1] : 2 * value[1]));
    }
    if (op == OP_POW && numbers == 1 && value[0] == 2)
        return apply_to_one(terms, OP_EXP2, operand[1]);
    return intern_operation(terms, op, operand);
}

term_id term_rebuilt(struct terms *terms, term_id like, const term_id *items)
{
    const struct term *const term = terms->at[like];
    term_id operand[MAX_ITEMS] = {0};
    bool changed = false;
    for (int i = 0; i < term->count; i++) {
        operand[i] = items[i];
        changed |= items[i] != term->items[i].term;
    }
    if (!changed || (term->op != OP_ADD && term->op != OP_MUL))
        return changed ? term_apply(terms, term->op, operand) : like;
    struct draft draft = {.op = term->op, .factor = 1};
    for (int i = 0; i < term->count; i++)
        (term->op == OP_ADD ? add_to_sum : add_to_product)(terms, &draft, items[i], term->items[i].weight);
    return (term->op == OP_ADD ? finish_sum : finish_product)(terms, &draft);
}

/* How many times a sum or a product holds the items of another; 0 if it does not. */
static double times_held(const struct term *whole, const struct term *part)
{
    if (whole->op != part->op || (part->op != OP_ADD && part->op != OP_MUL))
        return 0;
    double times = 0;
    for (int i = 0, k = 0; i < part->count; i++) {
        while (k < whole->count && whole->items[k].term != part->items[i].term)
            k++;
        double ratio = k < whole->count ? whole->items[k].weight / part->items[i].weight : 0;
        ratio = part->op == OP_MUL ? trunc(ratio) : ratio;
        if (ratio == 0 || ratio * times < 0 || (i && part->op == OP_ADD && !are_close(ratio, times)))
            return 0;
        times = i && fabs(times) < fabs(ratio) ? times : ratio;
    }
    return times;
}

static term_id replaced(struct terms *terms, term_id id, term_id from, term_id to)
{
    struct term *const term = terms->at[id];
    if (id == from || term->visit == terms->visit)
        return id == from ? to : term->became;
    const struct term *const part = terms->at[from];
    const double times = times_held(term, part);
    term_id result;
    if (times == 0) {
        term_id items[MAX_ITEMS] = {0};
        for (int i = 0; i < term->count; i++)
            items[i] = replaced(terms, term->items[i].term, from, to);
        result = term_rebuilt(terms, id, items);
    } else if (term->op == OP_MUL) {
        const term_id rest = replaced(terms, term_product(terms, id, from, -(int)times), from, to);
        result = term_product(terms, rest, to, (int)times);
    } else {
        struct draft rest = {.op = OP_ADD};
        add_to_sum(terms, &rest, id, 1);
        for (int i = 0; i < part->count; i++)
            collect(&rest, part->items[i].term, -times * part->items[i].weight);
        result = term_sum(terms, 1, replaced(terms, finish_sum(terms, &rest), from, to), times, to);
    }
    term->visit = terms->visit;
    return term->became = result;
}

term_id term_replace(struct terms *terms, term_id root, term_id from, term_id to)
{
    const struct item core = term_split(terms, from);
    if (core.term == TERM_ONE || core.term == TERM_INVALID)
        return root;
    terms->visit++;
    return replaced(terms, root, core.term, term_scaled(terms, 1 / core.weight, to));
}
