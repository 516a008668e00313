/* The compiler. */
#include "numerics/emulation/program.h"

#include "base/memory.h"
#include "numerics/exact/reference.h"
#include "numerics/expr/real.h"
#include "numerics/expr/types.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

struct compiler {
    struct program program;
    struct type_context context;
    const struct format *out;
    struct type *types; /* for each node */
    int32_t *step_of;   /* for each node; for a constant, the step of its latest use */
    bool worst_case, on_cpu;
    unsigned tops; /* for the approximate steps still to come */
    struct piece_caches *caches;
    struct evaluator evaluator;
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

static const struct step *step_at(const struct compiler *compiler, int32_t index)
{
    assert(index >= 0 && (size_t)index < compiler->program.count);
    return &compiler->program.steps[index];
}

static int32_t append(struct compiler *compiler, struct step step)
{
    APPEND(compiler->program.steps, compiler->program.count, step);
    return (int32_t)compiler->program.count - 1;
}

static int32_t emit_constant(struct compiler *compiler, double value, const struct format *format, node_id node)
{
    struct step step = blank_step(OP_NUMBER, format, node);
    step.constant = value;
    return append(compiler, step);
}

/* Arithmetic on typed constants is done here and now, so that an exponent such as 3.0f is known to be constant. */
static int32_t emit(struct compiler *compiler, struct step step)
{
    const unsigned depends = compiler->program.expr->nodes[step.node].depends;
    bool foldable = depends && !(depends & (DEPENDS_ON_INPUTS | DEPENDS_ON_SEED)) && step.op != OP_APPROX;
    double operand[MAX_OPERANDS] = {0};
    step.scalar = step.op == OP_APPROX || format_is_fp64(&step.format);
    for (int k = 0; k < MAX_OPERANDS && step.operand[k] != NO_STEP; k++) {
        const struct step *const source = step_at(compiler, step.operand[k]);
        step.scalar |= format_is_fp64(&source->format);
        foldable &= source->op == OP_NUMBER;
        operand[k] = source->constant;
    }
    if (foldable)
        return emit_constant(compiler, step_result(&step, operand, &compiler->evaluator), &step.format, step.node);
    return append(compiler, step);
}

static int32_t emit_cast(struct compiler *compiler, int32_t value, const struct format *format, node_id node)
{
    struct step step = blank_step(OP_CAST, format, node);
    step.operand[0] = value;
    return emit(compiler, step);
}

static int32_t emit_rounding(struct compiler *compiler, int32_t value, const struct format *format, node_id node)
{
    return format_holds(format, &step_at(compiler, value)->format) ? value : emit_cast(compiler, value, format, node);
}

static double constant_in(struct compiler *compiler, node_id id, const struct format *format)
{
    if (format_is_fp64(format)) {
        const struct formula constant = exact_formula(compiler->program.expr, id);
        const double value = reference_nearest_double(&compiler->evaluator, &constant, (const double[INPUT_COUNT]){0});
        expr_free(constant.expr);
        return value;
    }
    struct format nearest = *format;
    nearest.rounding = ROUND_NEAREST_EVEN;
    return format_round(&nearest, reference_constant(compiler->program.expr, id, &nearest));
}

/* The step for a node, as the operand of an operation in `format`. A constant is rounded only here. */
static int32_t operand_step(struct compiler *compiler, node_id id, const struct format *format)
{
    const int32_t known = compiler->step_of[id];
    if (compiler->types[id].typing == TYPING_WEAK_TYPED)
        return emit_rounding(compiler, known, format, id);
    if (compiler->types[id].typing == TYPING_CONSTANT &&
        (known == NO_STEP || !format_equal(&step_at(compiler, known)->format, format)))
        compiler->step_of[id] = emit_constant(compiler, constant_in(compiler, id, format), format, id);
    return compiler->step_of[id];
}

/* The same, for a use that takes a value as it comes. */
static int32_t unrounded_step(struct compiler *compiler, node_id id, const struct format *format)
{
    return compiler->types[id].typing == TYPING_CONSTANT ? operand_step(compiler, id, format) : compiler->step_of[id];
}

static node_id exact_double(struct expr *expr, double value)
{
    mpq_t rational;
    mpq_init(rational);
    mpq_set_d(rational, value);
    const node_id id = expr_number(expr, rational, "");
    mpq_clear(rational);
    return id;
}

/* The cache for a step as a function of its operands. `exponent` is an exact constant's node, or NO_NODE. */
static struct piece_cache *cache_for(struct compiler *compiler, const struct step *step, node_id exponent)
{
    struct expr *const expr = expr_new(SHARE_REPEATS);
    const node_id x = expr_input(expr, INPUT_X);
    node_id root;
    if (step->op != OP_POW)
        root = expr_op1(expr, step->op, x);
    else if (step->operand[1] != NO_STEP)
        root = expr_op2(expr, OP_POW, x, expr_input(expr, INPUT_U));
    else if (step->constant_base)
        root = expr_op2(expr, OP_POW, exact_double(expr, step->constant), x);
    else if (exponent != NO_NODE)
        root = expr_op2(expr, OP_POW, x, expr_rewrite(expr, compiler->program.expr, exponent, expr_copy_node));
    else
        root = expr_op2(expr, OP_POW, x, exact_double(expr, step->constant));
    struct piece_cache *const cache = piece_caches_get(compiler->caches, exact_formula(expr, root));
    expr_free(expr);
    return cache;
}

/* Some constant exponents give the same results as a simpler operation. */
static struct step with_constant_exponent(struct compiler *compiler, struct step step, double value, node_id exponent)
{
    const int32_t base = step.operand[0];
    step.constant = value;
    if (value == 2 || value == -1) {
        step.op = value == 2 ? OP_MUL : OP_DIV;
        step.operand[0] = value == 2 ? base : emit_constant(compiler, 1, &step.format, NO_NODE);
        step.operand[1] = base;
    } else if (value == 1) {
        step.op = OP_CAST;
    } else {
        step.cache = cache_for(compiler, &step, exponent);
    }
    return step;
}

static bool is_finite_constant(const struct step *step)
{
    return step->op == OP_NUMBER && isfinite(step->constant);
}

/* An exact constant as an exponent is not rounded. */
static struct step power_step(struct compiler *compiler, const struct node *node, struct step step)
{
    const node_id power = node->operand[1];
    const int32_t base = step.operand[0] = operand_step(compiler, node->operand[0], &step.format);
    if (compiler->types[power].typing == TYPING_CONSTANT)
        return with_constant_exponent(compiler, step, reference_constant(compiler->program.expr, power, &step.format),
                                      power);
    const int32_t exponent = operand_step(compiler, power, &step.format);
    if (is_finite_constant(step_at(compiler, exponent)))
        return with_constant_exponent(compiler, step, step_at(compiler, exponent)->constant, NO_NODE);
    step.constant = step_at(compiler, base)->constant;
    step.constant_base = is_finite_constant(step_at(compiler, base)) && step.constant > 0;
    if (step.constant_base) {
        step.operand[0] = exponent;
        step.cache = cache_for(compiler, &step, NO_NODE);
    } else {
        step.operand[1] = exponent;
        step.pair_cache = cache_for(compiler, &step, NO_NODE);
    }
    return step;
}

static int32_t compile_leaf(struct compiler *compiler, node_id id)
{
    const struct node *const node = &compiler->program.expr->nodes[id];
    if (node->op != OP_INPUT)
        return emit_constant(compiler, node->op == OP_INF ? INFINITY : 1, compiler->types[id].working, id);
    struct step step = blank_step(OP_INPUT, &compiler->context.input, id);
    step.constant = node->detail;
    return append(compiler, step);
}

static int32_t on_either_device(struct compiler *compiler, int32_t constant, const struct type *tensor)
{
    struct step step = *step_at(compiler, constant);
    step.on_cpu = format_round(tensor->stored, step.constant);
    step.differs_on_cpu = tensor->typing >= TYPING_UNTYPED &&
                          tensor->stored->exp_bits + tensor->stored->frac_bits == 15 && step.on_cpu != step.constant;
    if (compiler->on_cpu)
        step.constant = step.on_cpu;
    return step.differs_on_cpu ? append(compiler, step) : constant;
}

static int32_t compile_operation(struct compiler *compiler, node_id id)
{
    const struct node *const node = &compiler->program.expr->nodes[id];
    struct step step = blank_step(node->op, compiler->types[id].working, id);
    if (node->op == OP_POW)
        return emit(compiler, power_step(compiler, node, step));
    for (int k = 0; k < op_table[node->op].arity; k++)
        step.operand[k] = node->op == OP_WHERE && k == 0 ? unrounded_step(compiler, node->operand[k], &step.format)
                                                         : operand_step(compiler, node->operand[k], &step.format);
    for (int k = 0; node->detail == CPU_ROUNDS_CONSTANT && k < 2; k++)
        if (compiler->types[node->operand[k]].typing == TYPING_CONSTANT)
            step.operand[k] = on_either_device(compiler, step.operand[k], &compiler->types[node->operand[1 - k]]);
    if (op_is(node->op, FAMILY_TRANSCENDENTAL))
        step.cache = cache_for(compiler, &step, NO_NODE);
    return emit(compiler, step);
}

static int32_t compile_correct_value(struct compiler *compiler, node_id id)
{
    const struct node *const node = &compiler->program.expr->nodes[id];
    struct step step = blank_step(OP_CORRECT, compiler->out, id);
    for (int k = 0; k < op_emulated_operands(OP_CORRECT); k++)
        step.operand[k] = unrounded_step(compiler, node->operand[k], &compiler->context.fp32);
    struct expr *const real = expr_new(KEEP_REPEATS);
    const node_id root = expr_rewrite(real, compiler->program.expr, node->operand[2], expr_real_node);
    step.cache = piece_caches_get(compiler->caches, exact_formula(real, root));
    step.scalar = true;
    expr_free(real);
    return append(compiler, step);
}

static int32_t compile_rounding(struct compiler *compiler, node_id id)
{
    const struct expr *const expr = compiler->program.expr;
    const struct node *const node = &expr->nodes[id];
    if (node->op == OP_CORRECT)
        return compile_correct_value(compiler, id);
    return emit_rounding(compiler, unrounded_step(compiler, node->operand[0], compiler->types[id].working),
                         node->op == OP_STORE ? compiler->out : &expr->casts[node->detail], id);
}

/* As in PyTorch, a double reaches a narrow type through fp32. A framework's operation always has a step. */
static int32_t compile_conversion(struct compiler *compiler, node_id id)
{
    const struct node *const node = &compiler->program.expr->nodes[id];
    const struct type *const type = &compiler->types[id];
    int32_t value = unrounded_step(compiler, node->operand[0], type->working);
    if (format_is_fp64(&step_at(compiler, value)->format))
        value = emit_rounding(compiler, value, type->working, id);
    return op_is_framework(node->op) ? emit_cast(compiler, value, type->stored, id) : value;
}

static int32_t compile_approximation(struct compiler *compiler, node_id id)
{
    const struct node *const node = &compiler->program.expr->nodes[id];
    const int32_t exact = compiler->step_of[node->operand[0]];
    if (!compiler->worst_case)
        return exact;
    struct step step = blank_step(OP_APPROX, compiler->types[id].stored, id);
    step.operand[0] = exact;
    step.operand[1] = unrounded_step(compiler, node->operand[1], compiler->types[id].working);
    step.annotation = &compiler->program.expr->annotations[node->detail];
    step.constant = compiler->tops & 1 ? 1 : -1;
    compiler->tops >>= 1;
    return emit(compiler, step);
}

static int32_t compile_node(struct compiler *compiler, node_id id)
{
    static int32_t (*const compile[])(struct compiler *, node_id) = {
        [FAMILY_LEAF] = compile_leaf,
        [FAMILY_ARITHMETIC] = compile_operation,
        [FAMILY_POWER] = compile_operation,
        [FAMILY_TRANSCENDENTAL] = compile_operation,
        [FAMILY_COMPARISON] = compile_operation,
        [FAMILY_SELECTION] = compile_operation,
        [FAMILY_TO_INTEGER] = compile_operation,
        [FAMILY_ROUNDING] = compile_rounding,
        [FAMILY_TYPING] = compile_conversion,
        [FAMILY_APPROXIMATION] = compile_approximation,
    };
    const enum op op = compiler->program.expr->nodes[id].op;
    assert(!op_is(op, FAMILY_SYMBOLIC));
    const struct type *const type = &compiler->types[id];
    const int32_t computed = compile[op_table[op].family](compiler, id),
                  stored = emit_rounding(compiler, computed, type->stored, id);
    const struct step *const step = step_at(compiler, computed);
    if (stored != computed && step->node == id && step->operand[0] != NO_STEP)
        compiler->program.steps[stored].stores = !format_equal(type->working, type->stored);
    return stored;
}

struct program program_compile_outcome(const struct formula *formula, const struct arithmetic *arithmetic,
                                       const struct format *in, const struct format *out, struct piece_caches *caches,
                                       unsigned tops)
{
    const struct format *const stored = arithmetic->kind == ARITHMETIC_EAGER ? out : &arithmetic->format;
    struct compiler compiler = {.program = {.expr = expr_new(SHARE_REPEATS), .lowest = NO_STEP},
                                .context = type_context_for(&arithmetic->format, stored, in),
                                .out = out,
                                .worst_case = arithmetic->worst_case,
                                .on_cpu = tops & ON_CPU,
                                .tops = tops % ON_CPU,
                                .caches = caches};
    const node_id root = expr_rewrite(compiler.program.expr, formula->expr, formula->root, expr_copy_node);
    uint32_t *const uses = expr_emulated_uses(compiler.program.expr, root);
    compiler.types = expr_types(compiler.program.expr, root, &compiler.context);
    compiler.step_of = allocate((size_t)root + 1, sizeof *compiler.step_of);
    for (node_id id = 0; id <= root; id++)
        compiler.step_of[id] =
            uses[id] && compiler.types[id].typing != TYPING_CONSTANT ? compile_node(&compiler, id) : NO_STEP;
    const int32_t result = emit_rounding(&compiler, unrounded_step(&compiler, root, &arithmetic->format), out, root);
    compiler.program.result = result;
    evaluator_free(&compiler.evaluator);
    free(compiler.step_of);
    free(compiler.types);
    free(uses);
    return compiler.program;
}

void program_free(struct program *program)
{
    expr_free(program->expr);
    free(program->steps);
    *program = (struct program){0};
}
