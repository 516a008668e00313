/* A tensor gate's verdict in words. */
#include "base/memory.h"
#include "tensor/words/phrases.h"

#include <stdlib.h>

static char *row_title(const struct tensor_report *report, size_t row)
{
    const size_t storages = report->analysis.storages.count;
    const struct storage *const storage = &report->analysis.storages.items[row % storages];
    return string_printf("%s, %s %s", phrase_tensor_at_step(report->analysis.results[row / storages]).text,
                         storage->format.name, storage->recipe.name);
}

struct words tensor_failures(const struct tensor_report *report)
{
    struct words failures = {0};
    for (size_t row = 0; row < report->verdict.rows; row++) {
        if (!report->verdict.failures[row])
            continue;
        char *const title = row_title(report, row);
        APPEND(failures.items, failures.count, string_printf("%s: %s", title, report->verdict.failures[row]));
        free(title);
    }
    return failures;
}

struct gate_cases tensor_gate_cases(const struct tensor_report *report)
{
    const struct tensor_verdict *const verdict = &report->verdict;
    struct gate_cases cases = {.headline = string_printf("The gate %s: %zu of %zu rows broke a budget.",
                                                         verdict->failed ? "failed" : "passed", verdict->failed,
                                                         verdict->rows)};
    for (size_t row = 0; row < verdict->rows; row++) {
        const char *const failure = verdict->failures[row];
        gate_cases_add(&cases,
                       (struct gate_case){
                           .group = copy_string(report->analysis.results[row / report->analysis.storages.count]->file),
                           .title = row_title(report, row),
                           .message = failure ? copy_string(failure) : NULL,
                           .account = failure ? copy_string(failure) : NULL});
    }
    return cases;
}
