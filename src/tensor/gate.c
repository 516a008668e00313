#include "tensor/gate.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

static const char *const class_names[LIMIT_RELATIVE_ERROR] = {
    [LIMIT_NONFINITE] = "nonfinite", [LIMIT_BROKEN] = "broken", [LIMIT_SATURATED] = "saturated",
    [LIMIT_LOST] = "lost",           [LIMIT_UNHELD] = "unheld",
};

static void limit(struct tensor_gate *gate, size_t which, double most)
{
    gate->most[which] = gate->limited[which] ? fmin(gate->most[which], most) : most;
    gate->limited[which] = gate->active = true;
}

static bool read_share(const char *text, struct tensor_gate *gate, struct error *error)
{
    struct words parts = words_split(text, ':');
    size_t which = 0;
    double share = 0;
    bool ok = name_choose(parts.items[0], "class", class_names, COUNT_OF(class_names), &which, error);
    if (ok && parts.count > 1 && which == LIMIT_UNHELD)
        ok = fail_input(error, "'%.200s': a tensor is held or it is not, so unheld takes no share", text);
    if (ok && parts.count > 1 && (parts.count > 2 || !number_parse(parts.items[1], &share) || share < 0 || share > 1))
        ok = fail_input(error, "'%.200s' needs a share of the elements from 0 to 1, such as %s:0.01", text,
                        class_names[which]);
    limit(gate, which, share);
    words_free(&parts);
    return ok;
}

bool tensor_gate_parse(const char *fail_on, const char *max_relative_error, struct tensor_gate *gate,
                       struct error *error)
{
    *gate = (struct tensor_gate){0};
    if (max_relative_error) {
        double most;
        if (!number_parse(max_relative_error, &most) || most < 0 || isinf(most))
            return fail_input(error, "--max-relative-error: '%.200s' is not a finite number of 0 or more, such as 0.05",
                              max_relative_error);
        limit(gate, LIMIT_RELATIVE_ERROR, most);
    }
    struct words classes = fail_on ? words_split(fail_on, ',') : (struct words){0};
    bool ok = true;
    for (size_t i = 0; ok && i < classes.count; i++)
        ok = read_share(classes.items[i], gate, error);
    words_free(&classes);
    /* An infinity is an overflow that has already happened, yet it is in neither of these figures. */
    if ((gate->limited[LIMIT_SATURATED] || gate->limited[LIMIT_RELATIVE_ERROR]) && !gate->limited[LIMIT_NONFINITE])
        limit(gate, LIMIT_NONFINITE, 0);
    return ok || fail_within(error, "--fail-on");
}

static const char *separator(const struct text *text)
{
    return text->length ? "; " : "";
}

static char *row_failures(const struct tensor_gate *gate, const struct tensor_result *result, size_t storage)
{
    const struct cast_figures *const cast = &result->casts[storage];
    const double counts[LIMIT_UNHELD] = {[LIMIT_NONFINITE] = (double)result->nonfinite,
                                         [LIMIT_BROKEN] = cast->broken,
                                         [LIMIT_SATURATED] = cast->saturated,
                                         [LIMIT_LOST] = cast->lost};
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const double share = counts[i] / (double)result->elements;
        const bool whole = counts[i] == floor(counts[i]);
        if (gate->limited[i] && share > gate->most[i])
            text_printf(&text, "%s%s of %s elements %s (%s, limit %s)", separator(&text),
                        whole ? digits_grouped((uint64_t)counts[i]).text : digits_rounded(counts[i], 6).text,
                        digits_grouped(result->elements).text, class_names[i], digits_rounded(share, 4).text,
                        digits_exact(gate->most[i]).text);
    }
    const double most = gate->most[LIMIT_RELATIVE_ERROR];
    if (gate->limited[LIMIT_RELATIVE_ERROR] && (cast->broken > 0 || cast->relative_error > most))
        text_printf(&text, "%srelative error %s (limit %s)", separator(&text),
                    digits_rounded(cast->relative_error, 4).text, digits_exact(most).text);
    if (gate->limited[LIMIT_UNHELD] && !cast->held)
        text_printf(&text, "%snot held", separator(&text));
    return text.length ? text_take(&text) : NULL;
}

bool tensor_gate_judge(const struct tensor_gate *gate, const struct tensor_analysis *analysis,
                       struct tensor_verdict *verdict, struct error *error)
{
    const size_t storages = analysis->storages.count, rows = analysis->result_count * storages;
    *verdict = (struct tensor_verdict){gate->active, allocate(rows, sizeof *verdict->failures), rows, 0};
    const struct tensor_result *unmeasured = NULL;
    for (size_t row = 0; gate->active && row < rows; row++) {
        const struct tensor_result *const result = analysis->results[row / storages];
        verdict->failures[row] = row_failures(gate, result, row % storages);
        verdict->failed += verdict->failures[row] != NULL;
        unmeasured = result->nonfinite == result->elements ? result : unmeasured;
    }
    return verdict->failed || !unmeasured ||
           fail_input(
               error,
               "%.200s has no finite element, so the gate has nothing to judge; add --fail-on nonfinite, or leave "
               "it out with --tensor",
               unmeasured->label);
}

void tensor_verdict_free(struct tensor_verdict *verdict)
{
    for (size_t row = 0; row < verdict->rows; row++)
        free(verdict->failures[row]);
    free(verdict->failures);
}
