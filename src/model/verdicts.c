#include "model/verdicts.h"

#include "base/memory.h"

#include <stdlib.h>

const char *const safety_names[SAFETY_COUNT] = {"safe", "open", "reachable"};

/* A drift is a polynomial in the rounding unit with no negative coefficient. From one unit to a coarser one it grows by
 * less than their ratio to this power, since its terms of a higher degree are tiny. */
enum { DRIFT_DEGREE = 8 };

/* 0 for a format that models do not run in. */
static double rounding_unit(const struct format *format)
{
    const bool to_nearest = format->rounding == ROUND_NEAREST_EVEN || format->rounding == ROUND_NEAREST_AWAY;
    return format_width(format) == 16 ? ldexp(to_nearest ? 1 : 2, -format->precision) : 0;
}

struct storing storing_for(struct format_list formats)
{
    struct storing storing = {0};
    for (const struct format *format = formats.items; format < formats.items + formats.count; format++) {
        const double unit = rounding_unit(format);
        if (unit == 0)
            continue;
        storing.unit = storing.unit > 0 ? fmin(storing.unit, unit) : unit;
        storing.coarsest = fmax(storing.coarsest, unit);
        storing.floor = fmax(storing.floor, format->flush ? format->min_normal / unit : format->min_normal);
    }
    return storing;
}

double safe_limit(const struct format *format)
{
    return 0.99 * format->max;
}

double bound_in(const struct model_result *model, struct stage_bound bound, size_t additions,
                const struct format *format)
{
    const double unit = rounding_unit(format);
    if (unit == 0 || isinf(bound.exact))
        return bound.exact;
    const double drift = (bound.rounded - bound.exact) * pow(unit / model->storing.unit, DRIFT_DEGREE);
    return (bound.exact + drift) * (1 + roundings(unit, (double)additions));
}

enum safety safety_of(const struct model_result *model, const struct stage_result *result, const struct format *format)
{
    if (bound_in(model, result->bound, result->additions, format) <= safe_limit(format))
        return SAFETY_SAFE;
    return !isnan(result->reached) && format_overflows(format, result->reached) ? SAFETY_REACHABLE : SAFETY_OPEN;
}

void model_add_rows(struct model_result *model)
{
    for (size_t block = 0; block < model->block_count; block++) {
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
            const struct stage_result *const result = model->blocks[block].stages[stage];
            for (size_t i = 0; result && i < model->formats.count; i++)
                APPEND(model->rows, model->row_count,
                       (struct model_row){block, stage, i, safety_of(model, result, &model->formats.items[i])});
        }
    }
}

const struct stage_result *model_row_result(const struct model_result *model, const struct model_row *row)
{
    return model->blocks[row->block].stages[row->stage];
}

const struct format *model_row_format(const struct model_result *model, const struct model_row *row)
{
    return &model->formats.items[row->format];
}

double model_row_headroom(const struct model_result *model, const struct model_row *row)
{
    return model_row_format(model, row)->max / model_row_result(model, row)->bound.exact;
}

double model_row_safe_scale(const struct model_result *model, const struct model_row *row)
{
    const struct stage_result *const result = model_row_result(model, row);
    const struct format *const format = model_row_format(model, row);
    return result->bound.exact == 0
               ? INFINITY
               : exp2(logb(safe_limit(format) / bound_in(model, result->bound, result->additions, format)));
}

bool model_row_is_worse(const struct model_result *model, const struct model_row *a, const struct model_row *b)
{
    const struct stage_result *const first = model_row_result(model, a), *const second = model_row_result(model, b);
    if (a->safety != b->safety)
        return a->safety > b->safety;
    return a->safety == SAFETY_REACHABLE ? fabs(first->reached) > fabs(second->reached)
                                         : first->bound.exact > second->bound.exact;
}

void model_survey(const struct model_result *model, size_t format, struct stage_survey surveys[STAGE_COUNT])
{
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        surveys[stage] = (struct stage_survey){0};
    for (const struct model_row *row = model->rows; row < model->rows + model->row_count; row++) {
        if (row->format != format)
            continue;
        struct stage_survey *const survey = &surveys[row->stage];
        const double bound = model_row_result(model, row)->bound.exact;
        survey->blocks++;
        survey->of[row->safety]++;
        survey->unbounded += isinf(bound) != 0;
        survey->largest_bound = fmax(survey->largest_bound, bound);
        if (!survey->worst || model_row_is_worse(model, row, survey->worst))
            survey->worst = row;
    }
}

static void free_stage(struct stage_result *result)
{
    if (!result)
        return;
    void *const owned[] = {result->module,  result->computed_by, result->loaded_module,
                           result->witness, result->units_over,  result};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

void model_result_free(struct model_result *model)
{
    for (size_t i = 0; i < model->block_count; i++)
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
            free_stage(model->blocks[i].stages[stage]);
    void *const owned[] = {model->blocks, model->rows,       model->formats.items,
                           model->name,   model->type,       model->activation,
                           model->range,  model->fix.folder, model->fix.worst_tensor};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    words_free(&model->fix.changed);
    *model = (struct model_result){0};
}
