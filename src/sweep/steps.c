#include "sweep/steps.h"

#include "base/memory.h"
#include "base/names.h"
#include "numerics/expr/print.h"
#include "numerics/expr/real.h"

#include <math.h>
#include <stdlib.h>

enum { TEXT_DEPTH = 6, MOST_PRECISION = 1024, LEAST_PRECISION = 128, LARGE_FORMULA = 10000 };

/* The exact evaluation cannot tell a smaller relative error from none. */
static const double least_error = 0x1p-100;

const char *const cause_names[CAUSE_COUNT] = {[CAUSE_NONE] = "none",           [CAUSE_OVERFLOW] = "overflow",
                                              [CAUSE_UNDERFLOW] = "underflow", [CAUSE_CANCELLATION] = "cancellation",
                                              [CAUSE_INVALID] = "invalid",     [CAUSE_ROUNDING] = "rounding",
                                              [CAUSE_FORMULA] = "formula"};

struct step_trace {
    /* For each step. */
    double *value, *exact, *error;
    bool *is_read; /* by a later step, or as the result */
    bool *feeds;   /* the result, by the branches taken */
    /* For each node. */
    int *labels;       /* the number of the step shown for it */
    node_id *shown_as; /* itself, or the framework's operation that it lies inside */
};

/* A cast is a loss like any other rounding, so the exact evaluation leaves it out. */
static node_id without_rounding(struct expr *to, const struct expr *from, node_id id,
                                const node_id operand[MAX_OPERANDS])
{
    return from->nodes[id].op == OP_CAST ? operand[0] : expr_real_node(to, from, id, operand);
}

static double relative_error(struct arena *arena, double value, interval exact)
{
    if (interval_signs(exact) & MAY_BE_ZERO)
        return value == 0 ? 0 : INFINITY;
    if (value == 0 || !isfinite(value))
        return value == 0 ? 1 : INFINITY;
    const double error = interval_magnitude(
        interval_subtract(arena, interval_of(arena, 1), interval_divide(arena, interval_of(arena, value), exact)));
    return error < least_error ? 0 : error;
}

static void compare_with_exact(const struct explanation *explanation, const struct step_trace *trace)
{
    const struct program *const program = &explanation->program;
    struct expr *const real = expr_new(SHARE_REPEATS);
    struct formula all = {expr_new(SHARE_REPEATS), NO_NODE};
    node_id *const in_real = expr_rewrite_all(real, program->expr, without_rounding), *const lowered = expr_rewrite_all(
                                                                                          all.expr, real, exact_node);
    struct evaluator evaluator = {0};
    evaluator_reset(&evaluator, all.expr->count < LARGE_FORMULA ? MOST_PRECISION : LEAST_PRECISION);
    struct place place = {.range = NULL};
    memcpy(place.value, explanation->input, sizeof place.value);
    for (size_t i = 0; i < program->count; i++) {
        trace->exact[i] = NAN;
        if (program->steps[i].node == NO_NODE || !isfinite(place.value[0]))
            continue;
        all.root = lowered[in_real[program->steps[i].node]];
        const struct node_state *const state = evaluate(&evaluator, &all, &place);
        if (state->status != VALUE_KNOWN)
            continue;
        const interval exact = enclosure_range(&evaluator.domain, state->value);
        trace->exact[i] = interval_signs(exact) & MAY_BE_ZERO ? 0 : mpfr_get_d(exact->lo.value, MPFR_RNDN);
        trace->error[i] = relative_error(&evaluator.arena, trace->value[i], exact);
    }
    evaluator_free(&evaluator);
    expr_free(all.expr);
    expr_free(real);
    free(lowered);
    free(in_real);
}

static bool operand_feeds(const struct step *step, int k, const double *values)
{
    if (step->op == OP_WHERE && k > 0)
        return (k == 1) == (values[step->operand[0]] != 0);
    return true;
}

static void mark_feeders(const struct program *program, const struct step_trace *trace)
{
    trace->feeds[program->result] = trace->is_read[program->result] = true;
    for (int32_t i = program->result; i >= 0; i--) {
        const struct step *const step = &program->steps[i];
        for (int k = 0; k < MAX_OPERANDS && step->operand[k] != NO_STEP; k++) {
            trace->is_read[step->operand[k]] = true;
            trace->feeds[step->operand[k]] |= trace->feeds[i] && operand_feeds(step, k, trace->value);
        }
    }
}

/* A node is inside a framework's operation if the result reads it only through such operations' first operands. */
static void find_insides(const struct expr *expr, const struct step_trace *trace)
{
    const node_id root = (node_id)expr->count - 1;
    for (node_id id = 0; id <= root; id++)
        trace->shown_as[id] = id == root ? root : NO_NODE;
    for (node_id id = root; id >= 0; id--) {
        const struct node *const node = &expr->nodes[id];
        const bool outside = trace->shown_as[id] == id, framework = op_is_framework(node->op);
        const int read =
            op_is(node->op, FAMILY_TYPING) && !framework ? 1 : op_table[node->op].arity - (node->op == OP_CALL);
        for (int k = 0; trace->shown_as[id] != NO_NODE && k < read; k++) {
            node_id *const shown_as = &trace->shown_as[node->operand[k]];
            if (outside && !(framework && k == 0))
                *shown_as = node->operand[k];
            else if (*shown_as == NO_NODE)
                *shown_as = trace->shown_as[id];
        }
    }
}

/* As much of the formula as fits, with the numbers of earlier steps for the rest. */
static char *step_text(const struct program *program, const struct step *step, bool plain_rounding,
                       const struct format *format, const int *labels)
{
    const struct node *const node = &program->expr->nodes[step->node];
    struct text text = {0};
    for (int depth = TEXT_DEPTH; depth >= 0 && (!text.length || text.length > STEP_TEXT_WIDTH); depth--) {
        text_free(&text);
        text_printf(&text, plain_rounding ? "%s(" : "%.0s", format->name);
        expr_print(program->expr, node->op == OP_STORE ? node->operand[0] : step->node, depth, labels, &text);
        text_add(&text, plain_rounding ? ")" : "");
    }
    return text_take(&text);
}

/* Steps `i` and `last` are an operation and the storing of its result, or are the same step. */
static struct explained_step measure(const struct program *program, const struct step_trace *trace, size_t i,
                                     size_t last, struct evaluator *evaluator)
{
    const struct step *const step = &program->steps[i];
    struct explained_step shown = {.approximate = step->op == OP_APPROX,
                                   .format = &program->steps[last].format,
                                   .value = trace->value[last],
                                   .exact = trace->exact[i],
                                   .relative_error = trace->error[last],
                                   .feeds_result = trace->feeds[last]};
    const int most = shown.approximate ? 1 : MAX_OPERANDS;
    for (; shown.operand_count < most && step->operand[shown.operand_count] != NO_STEP; shown.operand_count++)
        shown.operand[shown.operand_count] = trace->value[step->operand[shown.operand_count]];
    if (shown.approximate)
        shown.unrounded = shown.value;
    else
        shown.unrounded = step->op == OP_NUMBER ? shown.exact : step_unrounded(step, shown.operand, evaluator);
    return shown;
}

static void name_step(const struct program *program, const struct step_trace *trace, const struct step *step,
                      struct explained_step *shown)
{
    const struct node *const node = &program->expr->nodes[step->node];
    if (op_is_framework(node->op) && !trace->labels[step->node])
        shown->op = shown->function = program->expr->annotations[node->detail].name;
    else if (step->op == OP_CAST)
        shown->op = (node->op == OP_CAST ? &step->format : shown->format)->name;
    else
        shown->op = step->op == OP_NUMBER ? "constant" : op_table[node->op].name;
    const bool plain_rounding = step->op == OP_CAST && node->op != OP_CAST && !shown->function;
    shown->text = step_text(program, step, plain_rounding, shown->format, trace->labels);
}

/* CAUSE_NONE unless the step turns ordinary operands into an overflow, a pole or a NaN. */
static enum cause breakdown_of(const struct explained_step *step)
{
    bool finite = step->operand_count > 0, numbers = finite;
    for (int k = 0; k < step->operand_count; k++) {
        finite &= isfinite(step->operand[k]) != 0;
        numbers &= !isnan(step->operand[k]);
    }
    if (isnan(step->unrounded))
        return numbers ? CAUSE_INVALID : CAUSE_NONE;
    if (!isinf(step->unrounded))
        return format_overflows(step->format, step->unrounded) ? CAUSE_OVERFLOW : CAUSE_NONE;
    if (!finite)
        return CAUSE_NONE;
    return format_is_fp64(step->format) && isinf(step->exact) ? CAUSE_OVERFLOW : CAUSE_INVALID;
}

static enum cause loss_of(const struct explained_step *step, enum op op)
{
    const double own = fabs(step->value - step->unrounded), inherited = fabs(step->unrounded - step->exact);
    const bool sum = op == OP_ADD || op == OP_SUB || op == OP_FMA, logarithm = op == OP_LOG || op == OP_LOG2;
    const bool rounds_much = format_is_fp64(step->format) ? !sum && !logarithm : own > inherited / 2 && own > 0;
    if (rounds_much && fabs(step->unrounded) < step->format->min_normal)
        return CAUSE_UNDERFLOW;
    const double size = sum ? fabs(step->operand[step->operand_count - 1]) : logarithm;
    return inherited >= own && fabs(step->unrounded) < size / 2 ? CAUSE_CANCELLATION : CAUSE_ROUNDING;
}

/* The search for the step that lost the result. */
struct blame {
    enum cause cause;
    bool settled;   /* a step has overflowed or is invalid, and nothing later matters */
    double excess;  /* of the step's relative error over its operands' */
    size_t index;   /* among the steps that are shown, unless */
    node_id inside; /* it lies inside this framework's operation */
};

/* Returns whether the step is now the one to blame. */
static bool consider(struct blame *blame, const struct explained_step *shown, const struct step *step,
                     const struct step_trace *trace)
{
    double excess = shown->relative_error;
    for (int k = 0; k < shown->operand_count; k++)
        if (trace->feeds[step->operand[k]])
            excess = fmin(excess, shown->relative_error - trace->error[step->operand[k]]);
    const enum cause breakdown = breakdown_of(shown);
    if (blame->settled || !shown->feeds_result || !(breakdown != CAUSE_NONE || excess > blame->excess))
        return false;
    blame->settled = breakdown != CAUSE_NONE;
    blame->cause = blame->settled ? breakdown : loss_of(shown, step->op);
    blame->excess = excess;
    return true;
}

static bool is_worth_a_line(const struct program *program, const struct step_trace *trace, size_t i)
{
    const struct step *const step = &program->steps[i];
    if (step->op == OP_INPUT || (step->op == OP_NUMBER && (trace->error[i] == 0 || !trace->is_read[i])))
        return false;
    return program->expr->nodes[step->node].op != OP_SEED;
}

static void list_steps(struct explanation *explanation, const struct step_trace *trace, struct evaluator *evaluator)
{
    const struct program *const program = &explanation->program;
    explanation->steps = allocate(program->count, sizeof *explanation->steps);
    struct blame blame = {.cause = CAUSE_NONE};
    for (size_t i = 0, last; i < program->count; i = last + 1) {
        const struct step *const step = &program->steps[i];
        last = i + (i + 1 < program->count && step[1].stores);
        if (!is_worth_a_line(program, trace, i))
            continue;
        struct explained_step shown = measure(program, trace, i, last, evaluator);
        const node_id shown_as = trace->shown_as[step->node];
        if (consider(&blame, &shown, step, trace)) {
            blame.index = explanation->count;
            blame.inside = shown_as == step->node ? NO_NODE : shown_as;
        }
        if (shown_as != step->node)
            continue;
        name_step(program, trace, step, &shown);
        if (shown.function && blame.inside == step->node)
            blame.index = explanation->count;
        explanation->steps[explanation->count++] = shown;
        trace->labels[step->node] = (int)explanation->count;
    }
    explanation->cause = blame.cause;
    explanation->culprit = blame.cause == CAUSE_NONE ? NULL : &explanation->steps[blame.index];
}

static bool computes_another_function(const struct explanation *explanation)
{
    const double r = explanation->exact.value, y = explanation->computed, gap = fabs(explanation->unrounded - r);
    return isfinite(y) && gap > format_spacing(&explanation->spec->format, r) / 2 &&
           gap > fabs(y - explanation->unrounded);
}

static struct program compile_outcome(const struct row_spec *spec, struct piece_caches *caches, unsigned tops)
{
    return program_compile_outcome(&spec->implementation.formula, &spec->arithmetic, &spec->inputs->format,
                                   &spec->format, caches, tops);
}

/* The device, and the ends to which the approximate steps go, in the worst case. */
static unsigned worst_ends(const struct explanation *explanation, struct piece_caches *caches,
                           struct evaluator *evaluator)
{
    const struct row_spec *const spec = explanation->spec;
    const unsigned choices = spec->arithmetic.worst_case ? 1U << explanation->traits.approximate_steps : 1;
    unsigned worst = 0;
    double worst_y = NAN;
    for (unsigned choice = 0; choice < 2 * choices; choice++) {
        const unsigned tops = choice / 2 | (choice % 2 ? ON_CPU : 0);
        struct program program = compile_outcome(spec, caches, tops);
        double *const values = allocate(program.count, sizeof *values);
        const double y = program_run(&program, explanation->input, values, evaluator);
        const bool is_worse =
            !isnan(worst_y) && y != worst_y &&
            (isnan(y) || y == worst_outcome(fmin(y, worst_y), fmax(y, worst_y), explanation->exact.value));
        if (tops == 0 || is_worse) {
            worst = tops;
            worst_y = y;
        }
        free(values);
        program_free(&program);
    }
    return worst;
}

static void follow_formula(struct explanation *explanation, struct piece_caches *caches, struct evaluator *evaluator)
{
    explanation->traits = formula_traits(&explanation->spec->implementation.formula);
    explanation->program = compile_outcome(explanation->spec, caches, worst_ends(explanation, caches, evaluator));
    const struct program *const program = &explanation->program;
    const size_t n = program->count, nodes = program->expr->count;
    double *const numbers = allocate(3 * n, sizeof *numbers);
    bool *const flags = allocate(2 * n, sizeof *flags);
    const struct step_trace trace = {numbers,
                                     numbers + n,
                                     numbers + 2 * n,
                                     flags,
                                     flags + n,
                                     allocate(nodes, sizeof(int)),
                                     allocate(nodes, sizeof(node_id))};
    explanation->computed = program_run(program, explanation->input, trace.value, evaluator);
    compare_with_exact(explanation, &trace);
    mark_feeders(program, &trace);
    find_insides(program->expr, &trace);
    list_steps(explanation, &trace, evaluator);
    explanation->unrounded = trace.exact[program->result];
    if (computes_another_function(explanation)) {
        explanation->cause = CAUSE_FORMULA;
        explanation->culprit = NULL;
    }
    free(trace.shown_as);
    free(trace.labels);
    free(flags);
    free(numbers);
}

void explain_input(const struct sweep *sweep, const struct row_spec *spec, const double input[INPUT_COUNT],
                   struct explanation *explanation)
{
    *explanation = (struct explanation){.spec = spec, .unrounded = NAN, .exact = {NAN, VALUE_UNDEFINED}};
    memcpy(explanation->input, input, sizeof explanation->input);
    struct evaluator evaluator = {0};
    if (isfinite(explanation->input[0]))
        explanation->exact =
            reference_at(&evaluator, piece_cache_formula(spec->reference), explanation->input, &spec->format);
    explanation->computed = format_round(&spec->format, explanation->exact.value);
    if (spec->implementation.text)
        follow_formula(explanation, sweep->run.caches, &evaluator);
    explanation->classified = classify(&spec->format, explanation->computed, explanation->exact);
    evaluator_free(&evaluator);
}

void explanation_free(struct explanation *explanation)
{
    for (size_t i = 0; i < explanation->count; i++)
        free(explanation->steps[i].text);
    free(explanation->steps);
    program_free(&explanation->program);
}
