#include "model/verdicts.h"

#include <math.h>
#include <stdlib.h>

const char *const stage_names[STAGE_COUNT] = {"norm", "pre", "up", "act", "product", "out"};
const char *const safety_names[SAFETY_COUNT] = {"safe", "open", "reachable"};

bool has_stage(const struct model_result *model, enum stage stage)
{
    return model->gated || (stage != STAGE_UP && stage != STAGE_PRODUCT);
}

bool stage_counts_units(enum stage stage)
{
    return stage == STAGE_PRE || stage == STAGE_UP || stage == STAGE_ACT;
}

double safe_limit(const struct format *format)
{
    return 0.99 * format->max;
}

enum safety safety_of(const struct stage_result *result, const struct format *format)
{
    if (result->bound <= safe_limit(format))
        return SAFETY_SAFE;
    return result->witness && format_overflows(format, result->reached) ? SAFETY_REACHABLE : SAFETY_OPEN;
}

const struct model_row *model_row_at(const struct model_result *model, size_t block, enum stage stage,
                                     const struct format *format)
{
    const struct model_row *row = model->rows + block * (model->row_count / model->block_count);
    while (row->stage != stage || row->format != format)
        row++;
    return row;
}

const struct stage_result *model_row_result(const struct model_result *model, const struct model_row *row)
{
    return &model->blocks[row->block].stages[row->stage];
}

double model_row_headroom(const struct model_result *model, const struct model_row *row)
{
    return row->format->max / model_row_result(model, row)->bound;
}

double model_row_safe_scale(const struct model_result *model, const struct model_row *row)
{
    return exp2(logb(safe_limit(row->format) / model_row_result(model, row)->bound));
}

bool model_row_is_worse(const struct model_result *model, const struct model_row *a, const struct model_row *b)
{
    const struct stage_result *const first = model_row_result(model, a), *const second = model_row_result(model, b);
    if (a->safety != b->safety)
        return a->safety > b->safety;
    return a->safety == SAFETY_REACHABLE ? fabs(first->reached) > fabs(second->reached) : first->bound > second->bound;
}

const struct model_row *block_worst_row(const struct model_result *model, size_t block, const struct format *format)
{
    const struct model_row *worst = model_row_at(model, block, STAGE_OUT, format);
    for (enum stage stage = 0; stage < STAGE_OUT; stage++)
        if (has_stage(model, stage) && model_row_is_worse(model, model_row_at(model, block, stage, format), worst))
            worst = model_row_at(model, block, stage, format);
    return worst;
}

void model_result_free(struct model_result *model)
{
    for (size_t i = 0; i < model->block_count; i++) {
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
            free(model->blocks[i].stages[stage].module);
            free(model->blocks[i].stages[stage].witness);
        }
        free(model->blocks[i].module);
    }
    free(model->blocks);
    free(model->rows);
    free(model->formats.items);
    free(model->name);
    free(model->type);
    free(model->activation);
    *model = (struct model_result){0};
}
