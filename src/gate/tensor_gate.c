#include "gate/tensor_gate.h"

#include "base/memory.h"
#include "base/names.h"

#include <math.h>
#include <stdlib.h>

static const char *const counted_names[LIMIT_RELATIVE_ERROR] = {"saturated", "lost", "nonfinite"};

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
    bool ok = name_choose(parts.items[0], "class", counted_names, COUNT_OF(counted_names), &which, error);
    if (ok && parts.count > 1 && (parts.count > 2 || !number_parse(parts.items[1], &share) || share < 0 || share > 1))
        ok = fail_input(error, "'%.200s' needs a share of the elements from 0 to 1, such as %s:0.01", text,
                        counted_names[which]);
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
    return ok || fail_within(error, "--fail-on");
}

static struct words row_failures(const struct tensor_gate *gate, const struct tensor_result *result, size_t storage)
{
    const uint64_t counts[] = {result->casts[storage].saturated, result->casts[storage].lost, result->nonfinite};
    struct words failures = {0};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const double share = (double)counts[i] / (double)result->elements;
        if (gate->limited[i] && share > gate->most[i])
            APPEND(failures.items, failures.count,
                   string_printf("%s of %s elements %s (%s, limit %s)", digits_grouped(counts[i]).text,
                                 digits_grouped(result->elements).text, counted_names[i], digits_rounded(share, 4).text,
                                 digits_exact(gate->most[i]).text));
    }
    const double relative = result->casts[storage].relative_error, most = gate->most[LIMIT_RELATIVE_ERROR];
    if (gate->limited[LIMIT_RELATIVE_ERROR] && !(relative <= most))
        APPEND(
            failures.items, failures.count,
            string_printf("relative error %s (limit %s)", digits_rounded(relative, 4).text, digits_exact(most).text));
    return failures;
}

struct tensor_verdict tensor_gate_judge(const struct tensor_gate *gate, const struct tensor_analysis *analysis)
{
    const size_t rows = analysis->result_count * analysis->storage_count;
    struct tensor_verdict verdict = {.active = gate->active, .passed = allocate(rows, sizeof *verdict.passed)};
    for (size_t r = 0; gate->active && r < analysis->result_count; r++) {
        for (size_t s = 0; s < analysis->storage_count; s++) {
            struct words failures = row_failures(gate, analysis->results[r], s);
            verdict.passed[r * analysis->storage_count + s] = failures.count == 0;
            for (size_t i = 0; i < failures.count; i++)
                APPEND(verdict.failures.items, verdict.failures.count,
                       string_printf("%s, %s %s: %s", analysis->results[r]->label, analysis->storages[s].format.name,
                                     analysis->storages[s].recipe.name, failures.items[i]));
            words_free(&failures);
        }
    }
    return verdict;
}

void tensor_verdict_free(struct tensor_verdict *verdict)
{
    free(verdict->passed);
    words_free(&verdict->failures);
}
