#include "sweep/remarks.h"

#include "base/names.h"
#include "numerics/expr/types.h"

static void remark_on_names(struct sweep *sweep)
{
    const char *const *const text = sweep->request.text;
    for (size_t i = 0; !text[OPTION_IMPL] && !sweep->run.source && i < sweep->functions.count; i++)
        if (sweep->functions.items[i].remark)
            words_add_once(&sweep->remarks, sweep->functions.items[i].remark);
    if (format_remark(text[OPTION_FMT]))
        words_add_once(&sweep->remarks, format_remark(text[OPTION_FMT]));
}

static void remark_on_approximations(struct sweep *sweep, bool worst_case)
{
    bool any = false;
    for (size_t i = 0; i < sweep->row_count; i++)
        any |= sweep->specs[i].implementation.text &&
               formula_traits(&sweep->specs[i].implementation.formula).approximate_steps;
    if (any && worst_case)
        words_add(&sweep->remarks, "This is a worst case from the documented bounds of the approximate instructions, "
                                   "not a measurement of hardware.");
    else if (any)
        words_add(
            &sweep->remarks,
            "Approximate instructions are taken as correctly rounded here; --approx worst gives their worst case.");
    else if (worst_case)
        words_add(&sweep->remarks, "--approx worst changes nothing, since the formula has no approximate instruction.");
}

static bool remark_on_code(struct sweep *sweep, struct error *error)
{
    const char *const *const text = sweep->request.text;
    struct words notes = {0};
    bool ok = true, derived = false;
    for (size_t i = 0; ok && i < sweep->functions.count; i++)
        ok = function_review_code(&sweep->functions.items[i], sweep->all_variants ? NULL : text[OPTION_IMPL],
                                  text[OPTION_GRAD_IMPL], &notes, error);
    for (size_t i = 0; i < notes.count; i++)
        words_add_once(&sweep->remarks, notes.items[i]);
    words_free(&notes);
    for (size_t i = 0; i < sweep->row_count; i++)
        derived |= sweep->specs[i].order != ORDER_VALUE;
    if (sweep_python_source(sweep) && derived && !text[OPTION_GRAD_IMPL])
        words_add(&sweep->remarks, "The source is read as the forward pass, and its gradient is autograd's.");
    return ok;
}

bool sweep_remark(struct sweep *sweep, bool worst_case, struct error *error)
{
    if (!remark_on_code(sweep, error))
        return false;
    remark_on_approximations(sweep, worst_case);
    remark_on_names(sweep);
    return true;
}

void sweep_remark_on_kernel(struct sweep *sweep)
{
    struct source *const source = sweep->run.source;
    bool at_fault = false;
    for (size_t i = 0; i < sweep->row_count; i++)
        at_fault |= sweep->rows[i].tally.totals.inputs > 1 && row_is_at_fault(&sweep->rows[i]);
    if (at_fault && source && atomic_load(&source->first_result) && !atomic_load(&source->varies))
        words_add(&sweep->remarks, "The kernel gives the same result everywhere: check its signature, and whether it "
                                   "needs an initialisation first.");
}
