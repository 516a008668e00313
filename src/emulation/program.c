/* The compiler. */
#include "emulation/program.h"

#include "base/memory.h"
#include "exact/reference.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

struct compiler {
    struct program program;
    int32_t *step_of; /* for each node */
    const struct format *in, *out;
    struct format working; /* what operations round to */
    struct format held;    /* what is kept between them */
    struct piece_caches *caches;
};

const char *arithmetic_name(const struct arithmetic *arithmetic)
{
    static const char *const names[] = {
        [ARITHMETIC_EAGER] = "eager", [ARITHMETIC_EXACT] = "exact", [ARITHMETIC_EXTERNAL] = "external"};
    return arithmetic->kind == ARITHMETIC_FORMAT ? arithmetic->format.name : names[arithmetic->kind];
}

static struct step blank_step(enum op op, const struct format *format, node_id node)
{
    return (struct step){.op = op, .operand = {NO_STEP, NO_STEP, NO_STEP}, .format = *format, .node = node};
}

static int32_t emit(struct compiler *compiler, struct step step)
{
    APPEND(compiler->program.steps, compiler->program.count, step);
    return (int32_t)compiler->program.count - 1;
}

static int32_t emit_rounding(struct compiler *compiler, int32_t value, const struct format *format, node_id node)
{
    if (format_holds(format, &compiler->program.steps[value].format))
        return value;
    struct step step = blank_step(OP_CAST, format, node);
    step.operand[0] = value;
    return emit(compiler, step);
}

static int32_t emit_constant(struct compiler *compiler, double value, node_id node)
{
    struct step step = blank_step(OP_NUMBER, &compiler->working, node);
    step.constant = value;
    return emit(compiler, step);
}

/* A constant gets its step only here, where it meets an input. */
static int32_t operand_step(struct compiler *compiler, node_id id)
{
    if (compiler->step_of[id] == NO_STEP) {
        struct format nearest = compiler->working;
        nearest.rounding = ROUND_NEAREST_EVEN;
        const double value = reference_constant(compiler->program.expr, id, &nearest);
        compiler->step_of[id] = emit_constant(compiler, format_round(&nearest, value), id);
    }
    return compiler->step_of[id];
}

/* The cache for a step as a function of its one operand. `exponent` is a constant node, or NO_NODE. */
static struct piece_cache *cache_for(struct compiler *compiler, const struct step *step, node_id exponent)
{
    struct expr *const expr = expr_new(SHARE_REPEATS);
    const node_id x = expr_input(expr, INPUT_X);
    node_id root;
    if (step->constant_base) {
        mpq_t base;
        mpq_init(base);
        mpq_set_d(base, step->constant);
        root = expr_op2(expr, OP_POW, expr_number(expr, base, ""), x);
        mpq_clear(base);
    } else if (exponent != NO_NODE) {
        root = expr_op2(expr, OP_POW, x, expr_rewrite(expr, compiler->program.expr, exponent, expr_copy_node));
    } else {
        root = expr_op1(expr, step->op, x);
    }
    struct piece_cache *const cache = piece_caches_get(compiler->caches, exact_formula(expr, root));
    expr_free(expr);
    return cache;
}

/* A constant exponent is not rounded. Some give the same results as a simpler operation. */
static struct step power_step(struct compiler *compiler, const struct node *node, struct step step)
{
    const int32_t base = step.operand[0] = operand_step(compiler, node->operand[0]);
    if (compiler->program.expr->nodes[node->operand[1]].depends) {
        const int32_t exponent = step.operand[1] = operand_step(compiler, node->operand[1]);
        assert(compiler->program.steps); /* the operands have steps by now */
        step.constant = compiler->program.steps[base].constant;
        step.constant_base =
            compiler->program.steps[base].op == OP_NUMBER && step.constant > 0 && isfinite(step.constant);
        if (step.constant_base) {
            step.operand[0] = exponent;
            step.operand[1] = NO_STEP;
            step.cache = cache_for(compiler, &step, NO_NODE);
        }
        return step;
    }
    step.constant = reference_constant(compiler->program.expr, node->operand[1], &step.format);
    if (step.constant == 2 || step.constant == -1) {
        step.op = step.constant == 2 ? OP_MUL : OP_DIV;
        step.operand[0] = step.constant == 2 ? base : emit_constant(compiler, 1, NO_NODE);
        step.operand[1] = base;
    } else if (step.constant == 1) {
        step.op = OP_CAST;
    } else {
        step.cache = cache_for(compiler, &step, node->operand[1]);
    }
    return step;
}

static int32_t compile_node(struct compiler *compiler, node_id id)
{
    const struct node *const node = &compiler->program.expr->nodes[id];
    struct step step = blank_step(node->op, &compiler->working, id);
    switch (node->op) {
    case OP_INPUT:
        step.format = *compiler->in;
        step.constant = node->detail;
        return emit(compiler, step);
    case OP_SEED:
        return emit_constant(compiler, 1, id);
    case OP_CAST:
    case OP_STORE:
        return emit_rounding(compiler, operand_step(compiler, node->operand[0]),
                             node->op == OP_STORE ? compiler->out : &compiler->program.expr->casts[node->detail], id);
    case OP_POW:
        return emit(compiler, power_step(compiler, node, step));
    default:
        for (int i = 0; i < op_table[node->op].arity; i++)
            step.operand[i] = operand_step(compiler, node->operand[i]);
        if (op_is(node->op, FAMILY_TRANSCENDENTAL))
            step.cache = cache_for(compiler, &step, NO_NODE);
        return emit(compiler, step);
    }
}

struct program program_compile(const struct formula *formula, const struct arithmetic *arithmetic,
                               const struct format *in, const struct format *out, struct piece_caches *caches)
{
    struct compiler compiler = {.program.expr = expr_new(SHARE_REPEATS),
                                .in = in,
                                .out = out,
                                .working = arithmetic->format,
                                .held = arithmetic->kind == ARITHMETIC_EAGER ? *out : arithmetic->format,
                                .caches = caches};
    const node_id root = expr_rewrite(compiler.program.expr, formula->expr, formula->root, expr_copy_node);
    compiler.step_of = allocate((size_t)root + 1, sizeof *compiler.step_of);
    for (node_id id = 0; id <= root; id++) {
        const struct node *const node = &compiler.program.expr->nodes[id];
        const bool varies = node->depends || node->op == OP_STORE;
        compiler.step_of[id] =
            varies ? emit_rounding(&compiler, compile_node(&compiler, id), &compiler.held, id) : NO_STEP;
    }
    const int32_t result = emit_rounding(&compiler, operand_step(&compiler, root), out, root);
    compiler.program.result = result;
    free(compiler.step_of);
    return compiler.program;
}

void program_free(struct program *program)
{
    expr_free(program->expr);
    free(program->steps);
    *program = (struct program){0};
}
