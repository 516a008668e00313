#include "sweep/remarks.h"

#include "base/names.h"
#include "numerics/expr/types.h"

static void remark_on_names(struct sweep *sweep)
{
    const char *const *const text = sweep->request.text;
    for (size_t i = 0; !text[OPTION_IMPL] && !sweep_kernel(sweep) && i < sweep->functions.count; i++)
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
    bool ok = true;
    for (size_t i = 0; ok && i < sweep->functions.count; i++)
        ok = function_review_code(&sweep->functions.items[i], sweep->all_variants ? NULL : text[OPTION_IMPL],
                                  text[OPTION_GRAD_IMPL], &notes, error);
    for (size_t i = 0; i < notes.count; i++)
        words_add_once(&sweep->remarks, notes.items[i]);
    words_free(&notes);
    return ok;
}

static void remark_on_gradients(struct sweep *sweep)
{
    const struct request *const request = &sweep->request;
    const bool has_gradient = request->text[OPTION_GRAD_IMPL] || request->gradient_source;
    for (const struct row_spec *spec = sweep->specs; spec < sweep->specs + sweep->row_count && !has_gradient; spec++) {
        const char *remark = NULL;
        if (spec->implementation.is_triton)
            remark = "Triton has no autograd, so the kernel's own gradient is not measured; --grad-source takes its "
                     "backward kernel.";
        else if (spec->order != ORDER_VALUE && sweep_python_source(sweep, spec->order) &&
                 !spec->implementation.has_own_backward)
            remark = "The source is read as the forward pass, and its gradient is autograd's.";
        if (remark && !request->one_row)
            words_add_once(&sweep->remarks, remark);
    }
    if (!request->text[OPTION_FN] && !request->text[OPTION_DEF])
        words_add(&sweep->remarks, "The code is its own definition, so a mistake in its mathematics does not show; "
                                   "--fn or --def says what it should compute.");
}

bool sweep_remark(struct sweep *sweep, bool worst_case, struct error *error)
{
    if (!remark_on_code(sweep, error))
        return false;
    remark_on_gradients(sweep);
    remark_on_approximations(sweep, worst_case);
    remark_on_names(sweep);
    return true;
}

void sweep_remark_on_kernel(struct sweep *sweep)
{
    for (const struct row *row = sweep->rows; row < sweep->rows + sweep->row_count; row++) {
        struct source *const source = row->spec->source;
        const bool is_constant = source && atomic_load(&source->first_result) && !atomic_load(&source->varies);
        if (is_constant && row->tally.totals.inputs > 1 && row_is_at_fault(row))
            words_add_once(&sweep->remarks, "The kernel gives the same result everywhere: check its signature, and "
                                            "whether it needs an initialisation first.");
    }
}
