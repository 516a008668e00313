#include "tensor/steps.h"

#include "base/memory.h"
#include "tensor/natural.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* The number at which two paths first differ, as the second has it; NaN if they differ elsewhere. */
static double differing_number(const char *other, const char *path)
{
    size_t start = 0;
    while (path[start] && path[start] == other[start])
        start++;
    if (path[start] == other[start])
        return NAN;
    while (start > 0 && isdigit((unsigned char)path[start - 1]))
        start--;
    return isdigit((unsigned char)path[start]) ? (double)strtoull(path + start, NULL, 10) : NAN;
}

/* The numbers in the files' names, if those rise; else their places, from 1. The caller frees them. */
static double *number_steps(const struct words *paths)
{
    double *const steps = allocate(paths->count, sizeof *steps);
    bool rising = paths->count > 1;
    for (size_t i = 0; rising && i < paths->count; i++) {
        steps[i] = differing_number(paths->items[i ? i - 1 : 1], paths->items[i]);
        rising = i == 0 || steps[i] > steps[i - 1];
    }
    for (size_t i = 0; !rising && i < paths->count; i++)
        steps[i] = (double)i + 1;
    return steps;
}

static void find_first_saturation(struct tensor_result *first, size_t storage)
{
    const struct tensor_result *found = first;
    while (found && found->casts[storage].saturated == 0 && !found->nonfinite)
        found = found->later;
    for (struct tensor_result *result = first; result; result = result->later)
        result->casts[storage].first_saturated_step = found ? found->step : NAN;
}

static void check_order(struct tensor_analysis *analysis)
{
    const struct words *const paths = analysis->request.paths;
    bool delayed = false;
    for (size_t i = 0; i < analysis->storages.count; i++)
        delayed |= analysis->storages.items[i].recipe.kind == RECIPE_DELAYED;
    if (delayed && paths->count == 1)
        words_add(&analysis->notes, "delayed scaling has no history with one file, so its scale is 1; give a file for "
                                    "each step");
    for (size_t i = 1; delayed && i < paths->count; i++) {
        if (natural_compare(paths->items[i - 1], paths->items[i]) > 0) {
            APPEND(analysis->notes.items, analysis->notes.count,
                   string_printf("warning: delayed scaling takes the files as steps in the order given, and %s comes "
                                 "before %s, out of natural order; $(ls -v FILES) sorts them",
                                 paths->items[i - 1], paths->items[i]));
            return;
        }
    }
}

void tensor_steps_follow(struct tensor_analysis *analysis)
{
    double *const steps = number_steps(analysis->request.paths);
    for (size_t r = 0; r < analysis->result_count; r++)
        analysis->results[r]->step = steps[analysis->results[r]->file_number];
    free(steps);
    for (size_t r = 0; r < analysis->result_count; r++) {
        struct tensor_result *const result = analysis->results[r];
        for (size_t i = 0; !result->earlier && result->later && i < analysis->storages.count; i++)
            find_first_saturation(result, i);
    }
    if (!analysis->recorded)
        check_order(analysis);
}
