#include "numerics/expr/expr.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#include <stdlib.h>

const char *const input_names[INPUT_COUNT] = {"x", "u", "v"};

static const unsigned own_dependence[OP_COUNT] = {
    [OP_SEED] = DEPENDS_ON_SEED,  [OP_INF] = DEPENDS_ON_INFINITY,          [OP_CONVERT] = DEPENDS_ON_TYPE,
    [OP_WIDEN] = DEPENDS_ON_TYPE, [OP_CONVERT_TO_INPUT] = DEPENDS_ON_TYPE,
};

static bool has_format(enum op op)
{
    return op == OP_CAST || op == OP_CONVERT;
}

static bool has_annotation(enum op op)
{
    return op_is_framework(op) || op == OP_APPROX;
}

static bool annotations_equal(const struct annotation *a, const struct annotation *b)
{
    return strcmp(a->name, b->name) == 0 && a->intrinsic == b->intrinsic &&
           a->tolerance.relative == b->tolerance.relative && a->tolerance.absolute == b->tolerance.absolute &&
           a->tolerance.ulps == b->tolerance.ulps;
}

static unsigned dependence(const struct expr *expr, const struct node *node)
{
    unsigned depends = node->op == OP_INPUT ? 1U << node->detail : own_dependence[node->op];
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (node->operand[i] != NO_NODE)
            depends |= expr->nodes[node->operand[i]].depends;
    return depends;
}

static uint64_t node_hash(const struct expr *expr, const struct node *node)
{
    uint64_t hash = node->op == OP_NUMBER ? bits_of(mpq_get_d(expr->numbers[node->detail].value)) : (uint64_t)node->op;
    for (int i = 0; i < MAX_OPERANDS; i++)
        hash = (hash ^ hash >> 32 ^ (uint64_t)node->operand[i]) * HASH_MULTIPLIER;
    return hash >> 32;
}

static bool nodes_equal(const struct expr *expr, const struct node *a, const struct node *b)
{
    if (a->op != b->op || memcmp(a->operand, b->operand, sizeof a->operand) != 0)
        return false;
    if (a->op == OP_NUMBER)
        return mpq_equal(expr->numbers[a->detail].value, expr->numbers[b->detail].value);
    return a->detail == b->detail;
}

static node_id *find_slot(const struct expr *expr, const struct node *node)
{
    size_t slot = node_hash(expr, node) % expr->index_size;
    while (expr->index[slot] != NO_NODE && !nodes_equal(expr, &expr->nodes[expr->index[slot]], node))
        slot = (slot + 1) % expr->index_size;
    return &expr->index[slot];
}

static void rebuild_index(struct expr *expr)
{
    expr->index_size = size_max(4 * expr->count, 64);
    expr->index = reallocate(expr->index, expr->index_size, sizeof *expr->index);
    for (size_t i = 0; i < expr->index_size; i++)
        expr->index[i] = NO_NODE;
    for (size_t i = 0; i < expr->count; i++)
        *find_slot(expr, &expr->nodes[i]) = (node_id)i;
}

struct expr *expr_new(enum sharing sharing)
{
    struct expr *const expr = allocate(1, sizeof *expr);
    if (sharing == SHARE_REPEATS)
        rebuild_index(expr);
    return expr;
}

void expr_free(struct expr *expr)
{
    if (!expr)
        return;
    for (size_t i = 0; i < expr->number_count; i++) {
        mpq_clear(expr->numbers[i].value);
        free(expr->numbers[i].spelling);
    }
    free(expr->numbers);
    free(expr->nodes);
    free(expr->casts);
    free(expr->annotations);
    free(expr->index);
    free(expr);
}

static node_id add_node(struct expr *expr, enum op op, size_t detail, node_id a, node_id b, node_id c)
{
    struct node node = {.op = op, .operand = {a, b, c}, .detail = (int32_t)detail};
    node.depends = dependence(expr, &node);
    if (expr->index_size > 0) {
        if (2 * expr->count > expr->index_size)
            rebuild_index(expr);
        node_id *const slot = find_slot(expr, &node);
        if (*slot != NO_NODE)
            return *slot;
        *slot = (node_id)expr->count;
    }
    APPEND(expr->nodes, expr->count, node);
    return (node_id)expr->count - 1;
}

node_id expr_input(struct expr *expr, enum input input)
{
    return add_node(expr, OP_INPUT, input, NO_NODE, NO_NODE, NO_NODE);
}

node_id expr_number(struct expr *expr, mpq_srcptr value, const char *spelling)
{
    const size_t index = expr->number_count;
    APPEND(expr->numbers, expr->number_count, (struct number){.spelling = copy_string(spelling)});
    mpq_init(expr->numbers[index].value);
    mpq_set(expr->numbers[index].value, value);
    return add_node(expr, OP_NUMBER, index, NO_NODE, NO_NODE, NO_NODE);
}

node_id expr_fraction(struct expr *expr, long numerator, unsigned long denominator)
{
    mpq_t value;
    mpq_init(value);
    mpq_set_si(value, labs(numerator), denominator);
    mpq_canonicalize(value);
    const node_id magnitude = expr_number(expr, value, digits_exact(mpq_get_d(value)).text);
    mpq_clear(value);
    return numerator < 0 ? expr_op1(expr, OP_NEG, magnitude) : magnitude;
}

static node_id add_with_format(struct expr *expr, enum op op, const struct format *format, node_id a)
{
    size_t index = 0;
    while (index < expr->cast_count && !format_equal(&expr->casts[index], format))
        index++;
    if (index == expr->cast_count)
        APPEND(expr->casts, expr->cast_count, *format);
    return add_node(expr, op, index, a, NO_NODE, NO_NODE);
}

node_id expr_cast(struct expr *expr, const struct format *format, node_id a)
{
    return add_with_format(expr, OP_CAST, format, a);
}

node_id expr_convert(struct expr *expr, const struct format *format, node_id a)
{
    return add_with_format(expr, OP_CONVERT, format, a);
}

node_id expr_annotated(struct expr *expr, enum op op, const struct annotation *annotation, node_id a, node_id b,
                       node_id c)
{
    size_t index = 0;
    while (index < expr->annotation_count && !annotations_equal(&expr->annotations[index], annotation))
        index++;
    if (index == expr->annotation_count)
        APPEND(expr->annotations, expr->annotation_count, *annotation);
    return add_node(expr, op, index, a, b, c);
}

node_id expr_op0(struct expr *expr, enum op op)
{
    return add_node(expr, op, 0, NO_NODE, NO_NODE, NO_NODE);
}

node_id expr_op1(struct expr *expr, enum op op, node_id a)
{
    return add_node(expr, op, 0, a, NO_NODE, NO_NODE);
}

node_id expr_op2(struct expr *expr, enum op op, node_id a, node_id b)
{
    return add_node(expr, op, 0, a, b, NO_NODE);
}

node_id expr_op3(struct expr *expr, enum op op, node_id a, node_id b, node_id c)
{
    return add_node(expr, op, 0, a, b, c);
}

static node_id as_condition(struct expr *expr, node_id a)
{
    return op_is_comparison(expr->nodes[a].op) ? a : expr_op2(expr, OP_NE, a, expr_fraction(expr, 0, 1));
}

node_id expr_and(struct expr *expr, node_id a, node_id b)
{
    const node_id first = as_condition(expr, a);
    return expr_op2(expr, OP_MUL, first, as_condition(expr, b));
}

node_id expr_or(struct expr *expr, node_id a, node_id b)
{
    const node_id first = as_condition(expr, a);
    return expr_op2(expr, OP_MAX, first, as_condition(expr, b));
}

node_id expr_not(struct expr *expr, node_id a)
{
    return expr_op2(expr, OP_EQ, a, expr_fraction(expr, 0, 1));
}

node_id expr_copy_node(struct expr *expr, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS])
{
    const struct node *const node = &from->nodes[id];
    if (node->op == OP_NUMBER)
        return expr_number(expr, from->numbers[node->detail].value, from->numbers[node->detail].spelling);
    if (has_format(node->op))
        return add_with_format(expr, node->op, &from->casts[node->detail], operand[0]);
    if (has_annotation(node->op))
        return expr_annotated(expr, node->op, &from->annotations[node->detail], operand[0], operand[1], operand[2]);
    return add_node(expr, node->op, (size_t)node->detail, operand[0], operand[1], operand[2]);
}

/* Rewrites the first `count` nodes; with `uses`, only those in use. */
static node_id *rewrite_nodes(struct expr *to, const struct expr *from, size_t count, const uint32_t *uses,
                              rewriter *rewrite)
{
    node_id *const became = allocate(count, sizeof *became);
    for (size_t id = 0; id < count; id++) {
        if (uses && !uses[id])
            continue;
        node_id operand[MAX_OPERANDS];
        for (int i = 0; i < MAX_OPERANDS; i++)
            operand[i] = from->nodes[id].operand[i] == NO_NODE ? NO_NODE : became[from->nodes[id].operand[i]];
        became[id] = rewrite(to, from, (node_id)id, operand);
    }
    return became;
}

node_id expr_rewrite(struct expr *to, const struct expr *from, node_id root, rewriter *rewrite)
{
    uint32_t *const uses = expr_uses(from, root);
    node_id *const became = rewrite_nodes(to, from, (size_t)root + 1, uses, rewrite);
    const node_id result = became[root];
    free(became);
    free(uses);
    return result;
}

node_id *expr_rewrite_all(struct expr *to, const struct expr *from, rewriter *rewrite)
{
    return rewrite_nodes(to, from, from->count, NULL, rewrite);
}

static uint32_t *count_uses(const struct expr *expr, node_id root, bool emulated)
{
    uint32_t *const uses = allocate((size_t)root + 1, sizeof *uses);
    uses[root] = 1;
    for (node_id id = root; id >= 0; id--) {
        const struct node *const node = &expr->nodes[id];
        const int counted = emulated ? op_emulated_operands(node->op) : MAX_OPERANDS;
        for (int i = 0; uses[id] && i < counted; i++)
            if (node->operand[i] != NO_NODE)
                uses[node->operand[i]]++;
    }
    return uses;
}

uint32_t *expr_uses(const struct expr *expr, node_id root)
{
    return count_uses(expr, root, false);
}

uint32_t *expr_emulated_uses(const struct expr *expr, node_id root)
{
    return count_uses(expr, root, true);
}

bool expr_literal(const struct expr *expr, node_id id, mpq_ptr value)
{
    const bool negated = expr->nodes[id].op == OP_NEG;
    const struct node *const node = &expr->nodes[negated ? expr->nodes[id].operand[0] : id];
    if (node->op != OP_NUMBER)
        return false;
    mpq_set(value, expr->numbers[node->detail].value);
    if (negated)
        mpq_neg(value, value);
    return true;
}

void expr_substitute(struct expr *expr, node_id old, node_id replacement)
{
    for (size_t id = (size_t)old + 1; id < expr->count; id++) {
        struct node *const node = &expr->nodes[id];
        for (int i = 0; i < MAX_OPERANDS; i++)
            if (node->operand[i] == old)
                node->operand[i] = replacement;
        node->depends = dependence(expr, node);
    }
}

/* The detail is how far before the gradient the incoming node lies. */
node_id expr_own_gradient(struct expr *expr, node_id value, node_id input, node_id incoming, node_id gradient)
{
    return add_node(expr, OP_OWN_GRADIENT, gradient < incoming ? 0 : (size_t)(gradient - incoming) + 1, value, input,
                    gradient);
}

node_id expr_own_gradient_for(struct expr *expr, node_id id, node_id incoming)
{
    const node_id last = expr->nodes[id].operand[2], first = last + 1 - expr->nodes[id].detail;
    node_id *const became = allocate((size_t)last + 1, sizeof *became);
    for (node_id at = 0; at <= last; at++) {
        struct node node = expr->nodes[at];
        bool changed = false;
        for (int i = 0; at > first && i < MAX_OPERANDS && node.operand[i] != NO_NODE; i++) {
            changed |= became[node.operand[i]] != node.operand[i];
            node.operand[i] = became[node.operand[i]];
        }
        became[at] = at == first ? incoming : at;
        if (changed)
            became[at] =
                add_node(expr, node.op, (size_t)node.detail, node.operand[0], node.operand[1], node.operand[2]);
    }
    const node_id gradient = became[last];
    free(became);
    return gradient;
}

bool formula_equal(const struct formula *a, const struct formula *b)
{
    bool equal = a->root == b->root;
    for (node_id id = 0; equal && id <= a->root; id++) {
        const struct node *const p = &a->expr->nodes[id], *const q = &b->expr->nodes[id];
        equal = p->op == q->op && memcmp(p->operand, q->operand, sizeof p->operand) == 0;
        if (equal && p->op == OP_NUMBER)
            equal = mpq_equal(a->expr->numbers[p->detail].value, b->expr->numbers[q->detail].value);
        else if (equal && has_format(p->op))
            equal = format_equal(&a->expr->casts[p->detail], &b->expr->casts[q->detail]);
        else if (equal && has_annotation(p->op))
            equal = annotations_equal(&a->expr->annotations[p->detail], &b->expr->annotations[q->detail]);
        else
            equal = equal && p->detail == q->detail;
    }
    return equal;
}
