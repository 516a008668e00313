#include "tensor/gate.h"

#include "base/memory.h"
#include "tensor/words/phrases.h"

#include <math.h>

static const struct criterion criteria[TENSOR_CRITERIA] = {
    [TENSOR_NONFINITE] = {"nonfinite", MAY_TAKE_SHARE}, [TENSOR_BROKEN] = {"broken", MAY_TAKE_SHARE},
    [TENSOR_SATURATED] = {"saturated", MAY_TAKE_SHARE}, [TENSOR_LOST] = {"lost", MAY_TAKE_SHARE},
    [TENSOR_UNHELD] = {"unheld", TAKES_NO_NUMBER},      [TENSOR_HEADROOM] = {"headroom", NEEDS_FLOOR},
};

/* NaN if nothing is demanded. */
static double limit_of(const struct tensor_gate *gate, enum tensor_criterion criterion)
{
    return gate->demands[criterion].bare ? 0 : gate->demands[criterion].limit;
}

bool tensor_gate_parse(const struct arguments *arguments, struct tensor_gate *gate, struct error *error)
{
    const char *const most = arguments->value[OPTION_MAX_RELATIVE_ERROR];
    gate->max_relative_error = NAN;
    if (most && !(number_parse(most, &gate->max_relative_error) && gate->max_relative_error >= 0 &&
                  isfinite(gate->max_relative_error)))
        return fail_input(error, "--max-relative-error: '%.200s' is not a finite number of 0 or more, such as 0.05",
                          most);
    if (!demands_parse(arguments->value[OPTION_FAIL_ON], criteria, TENSOR_CRITERIA, gate->demands, error))
        return false;
    /* An infinity is an overflow that has already happened, yet it is in none of these figures. */
    const bool judges_size = most || !isnan(limit_of(gate, TENSOR_SATURATED)) ||
                             !isnan(limit_of(gate, TENSOR_HEADROOM)) || !isnan(limit_of(gate, TENSOR_BROKEN));
    gate->demands[TENSOR_NONFINITE].bare |= judges_size && isnan(gate->demands[TENSOR_NONFINITE].limit);
    return true;
}

static void judge_shares(const struct tensor_gate *gate, const struct tensor_result *result,
                         const struct cast_figures *cast, struct breaches *failures)
{
    const double counts[] = {[TENSOR_NONFINITE] = (double)result->nonfinite,
                             [TENSOR_BROKEN] = cast->broken,
                             [TENSOR_SATURATED] = cast->saturated,
                             [TENSOR_LOST] = cast->lost};
    for (enum tensor_criterion i = 0; i < COUNT_OF(counts); i++) {
        const double share = counts[i] / (double)result->elements, limit = limit_of(gate, i);
        const struct digits count =
            counts[i] == floor(counts[i]) ? digits_grouped((uint64_t)counts[i]) : digits_rounded(counts[i], 6);
        if (share > limit)
            breaches_add(failures,
                         (struct breach){"fail-on", "share", criteria[i].name, limit, share,
                                         .message = string_printf(
                                             "%s of %s elements are %s: a share of %s, above the limit of %s.",
                                             count.text, digits_grouped(result->elements).text, criteria[i].name,
                                             digits_rounded(share, 4).text, digits_exact(limit).text)});
    }
}

static struct breaches judge_row(const struct tensor_gate *gate, const struct tensor_result *result,
                                 const struct cast_figures *cast)
{
    struct breaches failures = {0};
    if (cast->outcome.excuse != EXCUSE_NONE)
        return failures;
    judge_shares(gate, result, cast, &failures);
    if (isnan(cast->saturated) && !isnan(fmin(limit_of(gate, TENSOR_SATURATED), limit_of(gate, TENSOR_BROKEN))))
        breaches_add(&failures,
                     (struct breach){"fail-on", "share", "saturated", limit_of(gate, TENSOR_SATURATED), NAN,
                                     .message = copy_string("It overflows, by a share that was not counted.")});
    const double most = gate->max_relative_error, least = limit_of(gate, TENSOR_HEADROOM);
    if (!isnan(most) && (cast->broken > 0 || cast->relative_error > most))
        breaches_add(&failures,
                     (struct breach){"max-relative-error", "relative_error", NULL, most, cast->relative_error,
                                     .message = string_printf("The relative error is %s, against a limit of %s.",
                                                              digits_rounded(cast->relative_error, 4).text,
                                                              digits_exact(most).text)});
    if (cast->headroom < least)
        breaches_add(&failures, (struct breach){"fail-on", "headroom", NULL, least, cast->headroom,
                                                .message = string_printf("The headroom is %s, below %s.",
                                                                         digits_rounded(cast->headroom, 4).text,
                                                                         digits_exact(least).text)});
    if (gate->demands[TENSOR_UNHELD].bare && !cast->held)
        breaches_add(&failures,
                     (struct breach){"fail-on", "held", NULL, NAN, NAN, .message = copy_string("It is not held.")});
    return failures;
}

bool tensor_gate_judge(const struct tensor_gate *gate, const struct tensor_study *study, struct report *report,
                       struct error *error)
{
    const struct tensor_analysis *const analysis = &study->analysis;
    const struct tensor_result *unmeasured = NULL;
    size_t excused_rows = 0;
    for (size_t r = 0; r < analysis->result_count; r++) {
        const struct tensor_result *const result = analysis->results[r];
        for (size_t i = 0; i < analysis->storages.count; i++) {
            const struct storage *const storage = &analysis->storages.items[i];
            const bool excused = result->casts[i].outcome.excuse != EXCUSE_NONE;
            unmeasured = result->nonfinite == result->elements && !excused ? result : unmeasured;
            excused_rows += excused;
            struct gate_case made = {.group = copy_string(result->file),
                                     .title = string_printf("%s, %s %s", phrase_tensor_at_step(result).text,
                                                            storage->format.name, storage->recipe.name),
                                     .failures = judge_row(gate, result, &result->casts[i])};
            if (made.failures.count)
                made.key = json_pack("{s:o, s:o, s:s, s:o}", "file", json_text(result->file), "tensor",
                                     json_text(result->name), "format", storage->format.name, "scaling",
                                     json_text(storage->recipe.name));
            gate_add_case(&report->gate, made);
        }
    }
    if (excused_rows)
        text_printf(&report->gate.news, " It leaves out %s of them, which the format would not have to hold.",
                    digits_grouped(excused_rows).text);
    return report->gate.failed || !unmeasured ||
           fail_input(error,
                      "%.200s has no finite element, so the gate has nothing to judge; add --fail-on nonfinite, or "
                      "leave it out with --tensor",
                      unmeasured->label);
}
