#include "model/gate.h"

#include "base/memory.h"
#include "model/words/phrases.h"
#include "report/digits.h"

#include <math.h>

static const struct criterion criteria[MODEL_CRITERIA] = {[MODEL_UNPROVED] = {"unproved", TAKES_NO_NUMBER},
                                                          [MODEL_REACHABLE] = {"reachable", TAKES_NO_NUMBER},
                                                          [MODEL_HEADROOM] = {"headroom", NEEDS_FLOOR}};

bool model_gate_parse(const char *fail_on, struct demand demands[MODEL_CRITERIA], struct error *error)
{
    return demands_parse(fail_on, criteria, MODEL_CRITERIA, demands, error);
}

static struct breaches judge_row(const struct demand demands[MODEL_CRITERIA], const struct model_result *model,
                                 const struct model_row *row)
{
    const struct stage_result *const result = model_row_result(model, row);
    const struct format *const format = model_row_format(model, row);
    const double bound = bound_in(model, result->bound, result->additions, format);
    const double largest = format->max, headroom = model_row_headroom(model, row),
                 least = demands[MODEL_HEADROOM].limit;
    struct breaches failures = {0};
    if (row->safety == SAFETY_REACHABLE && (demands[MODEL_REACHABLE].bare || demands[MODEL_UNPROVED].bare))
        breaches_add(&failures, (struct breach){"fail-on", "reached", "reachable", largest, fabs(result->reached),
                                                .message = string_printf("An input reaches %s, and %s holds %s.",
                                                                         digits_at_least(result->reached).text,
                                                                         format->name, digits_at_least(largest).text)});
    if (row->safety == SAFETY_OPEN && demands[MODEL_UNPROVED].bare)
        breaches_add(&failures,
                     (struct breach){"fail-on", "bound", "unproved", safe_limit(format), bound,
                                     .message = string_printf(
                                         "It is not proved safe: with rounding, its bound is %s, and %s holds %s.",
                                         digits_at_most(bound).text, format->name, digits_at_least(largest).text)});
    if (headroom < least)
        breaches_add(&failures, (struct breach){"fail-on", "headroom", NULL, least, headroom,
                                                .message = string_printf("The headroom is %s, below %s.",
                                                                         digits_at_least(headroom).text,
                                                                         digits_exact(least).text)});
    return failures;
}

bool model_gate_judge(const struct demand demands[MODEL_CRITERIA], const struct model_result *model, struct gate *gate,
                      struct error *error)
{
    size_t passing_open = 0;
    bool unsearched = false;
    for (const struct model_row *row = model->rows; row < model->rows + model->row_count; row++) {
        const char *const module = model_row_result(model, row)->module, *const stage = stage_names[row->stage];
        const char *const format = model_row_format(model, row)->name;
        struct gate_case made = {.group = copy_string(model->name),
                                 .title = string_printf("%s, %s in %s", module, stage, format),
                                 .failures = judge_row(demands, model, row)};
        if (made.failures.count)
            made.key = json_pack("{s:o, s:o, s:s, s:s}", "block", json_count(row->block), "module", json_text(module),
                                 "stage", stage, "format", format);
        passing_open += row->safety == SAFETY_OPEN && !made.failures.count;
        unsearched |= row->safety == SAFETY_OPEN && row->stage == STAGE_OUT && model->quick;
        gate_add_case(gate, made);
    }
    if (passing_open)
        text_printf(&gate->news,
                    " It lets through %s open row%s, which may overflow all the same; --fail-on unproved does not.",
                    digits_grouped(passing_open).text, plural(passing_open));
    return gate->failed || !(unsearched && demands[MODEL_REACHABLE].bare) ||
           fail_input(
               error,
               "--quick makes no search, so --fail-on reachable cannot judge the outputs that it leaves open; leave "
               "out --quick, or use --fail-on unproved");
}
