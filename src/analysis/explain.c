#include "analysis/explain.h"

#include "base/memory.h"
#include "base/names.h"
#include "expr/print.h"

#include <math.h>
#include <stdlib.h>

enum { TEXT_DEPTH = 6, MOST_PRECISION = 1024 };

const char *const cause_names[CAUSE_COUNT] = {"overflow", "underflow", "cancellation", "invalid", "rounding"};

/* What is known of each of the program's steps. */
struct trace {
    double *value, *exact, *error;
    bool *feeds;
    int *labels; /* for each node, the number of the step shown for it */
};

static bool read_input(const struct row_spec *spec, const char *at, double input[INPUT_COUNT], struct error *error)
{
    const struct format *const format = &spec->inputs->format;
    struct words words = words_split(at, ',');
    bool ok = words.count == (size_t)spec->input_count ||
              fail_input(error, "--at: '%.200s' should be %s", at,
                         (const char *[]){"one number", "X,U", "X,U,V"}[spec->input_count - 1]);
    for (size_t i = 0; ok && i < words.count; i++) {
        double typed = NAN;
        ok = names_equal(words.items[i], "nan") || number_parse(words.items[i], &typed) ||
             fail_input(error, "--at: '%.200s' is not a number", words.items[i]);
        input[i] = format_round(format, typed);
        const bool has_it = isfinite(typed) ? !format_overflows(format, typed)
                                            : same_value(input[i], typed) && format->specials != SPECIALS_NONE &&
                                                  spec->input_count == 1;
        if (ok && !has_it)
            ok = fail_input(error, "--at: '%.200s' is beyond %s, whose largest value is %s", words.items[i],
                            format->name, format_digits(format, format->max).text);
    }
    words_free(&words);
    return ok;
}

/* A cast is a loss like any other rounding, so the exact evaluation leaves it out. */
static node_id without_casts(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS])
{
    return from->nodes[id].op == OP_CAST ? operand[0] : exact_node(to, from, id, operand);
}

static void compare_with_exact(const struct explanation *explanation, const struct trace *trace)
{
    const struct program *const program = &explanation->program;
    struct formula all = {expr_new(SHARE_REPEATS), NO_NODE};
    node_id *const lowered = expr_rewrite_all(all.expr, program->expr, without_casts);
    struct evaluator evaluator = {0};
    evaluator_reset(&evaluator, all.expr->count < 10000 ? MOST_PRECISION : 128);
    struct place place = {.range = NULL};
    memcpy(place.value, explanation->input, sizeof place.value);
    for (size_t i = 0; i < program->count; i++) {
        trace->exact[i] = NAN;
        if (program->steps[i].node == NO_NODE || !isfinite(place.value[0]))
            continue;
        all.root = lowered[program->steps[i].node];
        const struct node_state *const state = evaluate(&evaluator, &all, &place);
        const interval exact = state->standing == VALUE_KNOWN ? enclosure_range(&evaluator.domain, state->value) : NULL;
        if (!exact)
            continue;
        const double value = trace->value[i];
        const bool zero = interval_signs(exact) & MAY_BE_ZERO;
        trace->exact[i] = zero ? 0 : mpfr_get_d(exact->lo.value, MPFR_RNDN);
        if (zero || value == 0 || !isfinite(value))
            trace->error[i] = value != 0 ? INFINITY : zero ? 0.0 : 1.0;
        else
            trace->error[i] = interval_magnitude(
                interval_subtract(&evaluator.arena, interval_of(&evaluator.arena, 1),
                                  interval_divide(&evaluator.arena, interval_of(&evaluator.arena, value), exact)));
        trace->error[i] = trace->error[i] < 0x1p-100 ? 0 : trace->error[i];
    }
    evaluator_free(&evaluator);
    expr_free(all.expr);
    free(lowered);
}

static void mark_feeders(const struct program *program, const struct trace *trace)
{
    trace->feeds[program->result] = true;
    for (int32_t i = program->result; i >= 0; i--) {
        const struct step *const step = &program->steps[i];
        const int unused = step->op != OP_WHERE ? -1 : trace->value[step->operand[0]] != 0 ? 2 : 1;
        for (int k = 0; trace->feeds[i] && k < MAX_OPERANDS; k++)
            if (step->operand[k] != NO_STEP && k != unused)
                trace->feeds[step->operand[k]] = true;
    }
}

/* Whether the step only stores the operation before it, as eager arithmetic does; the two are then shown as one. */
static bool stores_previous(const struct explanation *explanation, size_t i)
{
    const struct step *const step = &explanation->program.steps[i];
    return i > 0 && i < explanation->program.count && explanation->spec->arithmetic.kind == ARITHMETIC_EAGER &&
           step->op == OP_CAST && step[-1].node == step->node && step[-1].operand[0] != NO_STEP;
}

/* As much of the formula as fits, with the numbers of earlier steps for the rest. */
static char *step_text(const struct program *program, const struct step *step, const int *labels)
{
    const struct node *const node = &program->expr->nodes[step->node];
    const bool plain_rounding = step->op == OP_CAST && node->op != OP_CAST;
    struct text text = {0};
    for (int depth = TEXT_DEPTH; depth >= 0 && (!text.length || text.length > STEP_TEXT_WIDTH); depth--) {
        text_free(&text);
        text_printf(&text, plain_rounding ? "%s(" : "%.0s", step->format.name);
        expr_print(program->expr, node->op == OP_STORE ? node->operand[0] : step->node, depth, labels, &text);
        text_add(&text, plain_rounding ? ")" : "");
    }
    return text_take(&text);
}

static struct explained_step describe(const struct explanation *explanation, const struct trace *trace, size_t i,
                                      size_t last, struct evaluator *evaluator)
{
    const struct program *const program = &explanation->program;
    const struct step *const step = &program->steps[i];
    const enum op op = program->expr->nodes[step->node].op;
    struct explained_step shown = {.op = step->op == OP_NUMBER ? "constant" : op_table[op].name,
                                   .format = &program->steps[last].format,
                                   .value = trace->value[last],
                                   .exact = trace->exact[i],
                                   .relative_error = trace->error[last],
                                   .feeds_result = trace->feeds[last]};
    for (; shown.operand_count < MAX_OPERANDS && step->operand[shown.operand_count] != NO_STEP; shown.operand_count++)
        shown.operand[shown.operand_count] = trace->value[step->operand[shown.operand_count]];
    shown.unrounded = step->op == OP_NUMBER ? shown.exact : step_unrounded(step, shown.operand, evaluator);
    shown.text = step_text(program, step, trace->labels);
    if (step->op == OP_CAST)
        shown.op = step->format.name;
    return shown;
}

/* CAUSE_COUNT unless the step turns ordinary operands into an overflow, a pole or a NaN. */
static enum cause breakdown_of(const struct explained_step *step)
{
    bool finite = true, numbers = true;
    for (int k = 0; k < step->operand_count; k++) {
        finite &= isfinite(step->operand[k]) != 0;
        numbers &= !isnan(step->operand[k]);
    }
    if (isnan(step->unrounded) || isinf(step->unrounded))
        return (isnan(step->unrounded) ? numbers : finite) && step->operand_count ? CAUSE_INVALID : CAUSE_COUNT;
    return format_overflows(step->format, step->unrounded) ? CAUSE_OVERFLOW : CAUSE_COUNT;
}

static enum cause loss_of(const struct explained_step *step, enum op op)
{
    const double own = fabs(step->value - step->unrounded), inherited = fabs(step->unrounded - step->exact);
    if (own > inherited / 2 && own > 0 && fabs(step->unrounded) < step->format->min_normal)
        return CAUSE_UNDERFLOW;
    const bool sum = op == OP_ADD || op == OP_SUB || op == OP_FMA;
    const double size = sum ? fabs(step->operand[step->operand_count - 1]) : op == OP_LOG || op == OP_LOG2;
    return inherited >= own && fabs(step->unrounded) < size / 2 ? CAUSE_CANCELLATION : CAUSE_ROUNDING;
}

static void list_steps(struct explanation *explanation, const struct trace *trace, struct evaluator *evaluator)
{
    const struct program *const program = &explanation->program;
    explanation->steps = allocate(program->count, sizeof *explanation->steps);
    double largest_excess = 0;
    bool broken = false;
    for (size_t i = 0, last; i < program->count; i = last + 1) {
        const struct step *const step = &program->steps[i];
        last = i + stores_previous(explanation, i + 1);
        if (step->op == OP_INPUT || (step->op == OP_NUMBER && trace->error[i] == 0) ||
            (step->node != NO_NODE && program->expr->nodes[step->node].op == OP_SEED))
            continue;
        struct explained_step *const shown = &explanation->steps[explanation->count++];
        *shown = describe(explanation, trace, i, last, evaluator);
        trace->labels[step->node] = (int)explanation->count;
        double excess = shown->relative_error;
        for (int k = 0; k < shown->operand_count; k++)
            if (trace->feeds[step->operand[k]])
                excess = fmin(excess, shown->relative_error - trace->error[step->operand[k]]);
        if (broken || !shown->feeds_result)
            continue;
        broken = breakdown_of(shown) != CAUSE_COUNT;
        if (broken || excess > largest_excess) {
            explanation->culprit = shown;
            explanation->cause = broken ? breakdown_of(shown) : loss_of(shown, step->op);
            largest_excess = excess;
        }
    }
}

bool explain(const struct sweep *sweep, const struct row_spec *spec, const char *at, struct explanation *explanation,
             struct error *error)
{
    *explanation = (struct explanation){.spec = spec, .truth = {NAN, VALUE_UNDEFINED}};
    if (!read_input(spec, at, explanation->input, error))
        return false;
    struct evaluator evaluator = {0};
    if (isfinite(explanation->input[0]))
        explanation->truth =
            reference_at(&evaluator, piece_cache_formula(spec->reference), explanation->input, &spec->format);
    explanation->computed = format_round(&spec->format, explanation->truth.value);
    if (spec->implementation.text) {
        const struct program program = program_compile(&spec->implementation.formula, &spec->arithmetic,
                                                       &spec->inputs->format, &spec->format, sweep->run.caches);
        explanation->program = program;
        const size_t n = program.count;
        double *const numbers = allocate(3 * n, sizeof *numbers);
        const struct trace trace = {numbers, numbers + n, numbers + 2 * n, allocate(n, sizeof(bool)),
                                    allocate(program.expr->count, sizeof(int))};
        explanation->computed = program_run(&explanation->program, explanation->input, trace.value, &evaluator);
        compare_with_exact(explanation, &trace);
        mark_feeders(&explanation->program, &trace);
        list_steps(explanation, &trace, &evaluator);
        free(trace.feeds);
        free(trace.labels);
        free(numbers);
    }
    explanation->classified = classify(&spec->format, explanation->computed, explanation->truth);
    evaluator_free(&evaluator);
    return true;
}

void explanation_free(struct explanation *explanation)
{
    for (size_t i = 0; i < explanation->count; i++)
        free(explanation->steps[i].text);
    free(explanation->steps);
    program_free(&explanation->program);
}
