#include "fix/outcome.h"

#include "base/memory.h"

#include <stdlib.h>

static size_t count_operations(const struct sweep *sweep)
{
    const struct row_spec *const spec = sweep->specs;
    struct program program = program_compile_outcome(&spec->implementation.formula, &spec->arithmetic,
                                                     &spec->inputs->format, &spec->format, sweep->run.caches, 0);
    size_t count = 0;
    for (const struct step *step = program.steps; step < program.steps + program.count; step++)
        count += step->operand[0] != NO_STEP && step->op != OP_CAST && step->op != OP_APPROX;
    program_free(&program);
    return count;
}

static bool judge(struct judged_formula *judged, double max_ulp, struct error *error)
{
    struct sweep *const sweep = &judged->sweep;
    sweep->details->bands = true;
    if (!sweep_run(sweep, error))
        return false;
    const struct row *const row = sweep->rows;
    judged->check = (struct check){
        .sweep = sweep,
        .rules = {.max_ulp = max_ulp, .bans = {{CLASS_SPURIOUS_ZERO, NAN}, {CLASS_WRONG_SIGN, NAN}}, .ban_count = 2}};
    judged->verdict = (struct verdict){.check = &judged->check, .row = row};
    judge_budgets(&judged->verdict);
    for (const struct special *special = row->special; special < row->special + row->special_count; special++)
        judged->is_nan_at_infinity |= isnan(special->y) && needs_a_result(sweep, row, special);
    judged->meets_budget = !judged->verdict.failures.count && !judged->is_nan_at_infinity;
    judged->operations = count_operations(sweep);
    return !judged->meets_budget || check_judged(&judged->verdict, error);
}

static void judged_free(struct judged_formula *judged)
{
    free(judged->verdict.failures.items);
    sweep_free(&judged->sweep);
}

/* The original's sweep, with the repair in place of its code. */
static bool judge_repair(struct outcome *outcome, double max_ulp, struct error *error)
{
    struct sweep *const sweep = &outcome->repaired.sweep;
    if (!sweep_prepare(&outcome->before.sweep.request, sweep, error))
        return false;
    struct row_spec *const spec = sweep->specs;
    const bool is_value = spec->order == ORDER_VALUE;
    implementation_free(&spec->implementation);
    return function_implement(spec->function, spec->order, is_value ? outcome->repair.formula : NULL,
                              is_value ? NULL : outcome->repair.formula, &spec->implementation, error) &&
           judge(&outcome->repaired, max_ulp, error);
}

static bool is_better(const struct judged_formula *a, const struct judged_formula *b)
{
    const uint64_t faults = totals_faults(&a->sweep.rows->tally.totals),
                   other = totals_faults(&b->sweep.rows->tally.totals);
    if (a->meets_budget != b->meets_budget)
        return a->meets_budget;
    if (faults != other)
        return faults < other;
    return a->is_nan_at_infinity == b->is_nan_at_infinity ? a->verdict.max_ulp < b->verdict.max_ulp
                                                          : b->is_nan_at_infinity;
}

static bool reads_stored_value(const struct formula *formula)
{
    uint32_t *const uses = expr_emulated_uses(formula->expr, formula->root);
    bool found = false;
    for (node_id id = 0; id <= formula->root; id++)
        found |= uses[id] && op_is_stored_value(formula->expr->nodes[id].op);
    free(uses);
    return found;
}

/* A gradient that reads y was measured with the old value's, so it is not kept beside a new value. */
static bool repair_order(const struct fix *fix, struct outcome *outcome, struct hints *hints, struct progress *progress,
                         struct error *error)
{
    const struct sweep *const sweep = &outcome->before.sweep;
    const bool is_outdated = fix->outcomes->repair.formula && reads_stored_value(&sweep->specs->implementation.formula);
    if (outcome->before.meets_budget && !is_outdated)
        return true;
    struct target target = {0};
    bool ok = search_accepts(sweep->specs, error) && target_open(&target, sweep, sweep->rows, fix->max_ulp, error);
    if (ok)
        outcome->repair = search_for_repair(&target, hints, progress);
    target_free(&target);
    ok = ok && (!outcome->repair.formula || judge_repair(outcome, fix->max_ulp, error));
    if (ok && outcome->repair.formula && !is_outdated && !is_better(&outcome->repaired, &outcome->before))
        repair_free(&outcome->repair);
    return ok;
}

static bool check_row(const struct row_spec *spec, struct error *error)
{
    if (spec->input_count > 1)
        return fail_input(error,
                          "fix takes a function of one input, and %.200s has %d; fix u with --up NUMBER or --up x",
                          spec->function->name, spec->input_count);
    if (spec->arithmetic.kind == ARITHMETIC_EXACT)
        return fail_input(error, "--compute exact has no formula to repair; name a format, such as fp32");
    if (spec->order != ORDER_VALUE && spec->order != ORDER_GRAD)
        return fail_input(error, "--order: fix takes value and grad, not %s", order_names[spec->order]);
    return row_can_be_repaired(spec) ||
           fail_input(error,
                      "--fmt and --in: fix takes formats of at most 16 bits, whose every input it can try, not %s",
                      format_width(&spec->format) > 16 ? spec->format.name : spec->inputs->format.name);
}

/* One sweep of them all checks the options, and says which orders they ask for. */
static bool prepare_orders(struct fix *fix, struct request request, struct error *error)
{
    struct sweep all;
    bool ok = sweep_prepare(&request, &all, error), is_asked[ORDER_COUNT] = {false};
    for (size_t i = 0; ok && i < all.row_count; i++) {
        ok = check_row(&all.specs[i], error) &&
             (!is_asked[all.specs[i].order] ||
              fail_input(error, "fix takes one function, format, arithmetic and formula; "
                                "give --fn, --fmt, --compute and --impl one value each"));
        is_asked[all.specs[i].order] = true;
    }
    sweep_free(&all);
    request.text[OPTION_GRAD_SOURCE] = NULL; /* it has been read into --grad-impl */
    for (enum order order = ORDER_VALUE; ok && order < ORDER_COUNT; order++) {
        request.text[OPTION_ORDER] = order_names[order];
        ok = !is_asked[order] || sweep_prepare(&request, &fix->outcomes[fix->count++].before.sweep, error);
    }
    return ok;
}

bool fix_run(struct fix *fix, const char *const text[OPTION_COUNT], struct progress *progress, struct error *error)
{
    struct request request = {0};
    memcpy(request.text, text, sizeof request.text);
    request.text[OPTION_COMPUTE] = text[OPTION_COMPUTE] ? text[OPTION_COMPUTE] : "fp32";
    request.text[OPTION_ORDER] = text[OPTION_ORDER] ? text[OPTION_ORDER] : "value,grad";
    if (!text[OPTION_FMT])
        return fail_input(error, "name one format with --fmt, such as --fmt bf16");
    struct hints hints = {0};
    bool ok = prepare_orders(fix, request, error);
    for (size_t i = 0; ok && i < fix->count; i++)
        ok = judge(&fix->outcomes[i].before, fix->max_ulp, error) &&
             repair_order(fix, &fix->outcomes[i], &hints, progress, error);
    words_free(&hints.whole);
    words_free(&hints.partial);
    return ok;
}

void fix_free(struct fix *fix)
{
    for (size_t i = 0; i < fix->count; i++) {
        judged_free(&fix->outcomes[i].before);
        judged_free(&fix->outcomes[i].repaired);
        repair_free(&fix->outcomes[i].repair);
    }
}

bool fix_meets_budget(const struct fix *fix)
{
    for (size_t i = 0; i < fix->count; i++)
        if (!outcome_result(&fix->outcomes[i])->meets_budget)
            return false;
    return true;
}
