/* What a model's report says first: for each format the worst verdict, the widest format that is at risk first. */
#include "model/words/report.h"

#include "base/memory.h"
#include "model/words/phrases.h"

#include <stdlib.h>

/* Of the blocks whose verdict is `safety`, of which there must be one. */
static const struct model_row *worst_of(const struct model_result *model, const struct format *format,
                                        enum safety safety)
{
    const struct model_row *worst = NULL;
    for (size_t block = 0; block < model->block_count; block++) {
        const struct model_row *const row = block_worst_row(model, block, format);
        if (row->safety == safety && (!worst || model_row_is_worse(model, row, worst)))
            worst = row;
    }
    return worst;
}

static char *say_verdict(const struct model_result *model, const struct model_row *worst)
{
    const struct format *const format = worst->format;
    const struct stage_result *const result = model_row_result(model, worst);
    const size_t count = count_blocks(model, format, worst->safety), total = model->block_count;
    const char *const stage = stage_names[worst->stage], *const verb = count == 1 ? "is" : "are";
    const struct digits largest = digits_at_least(format->max), bound = digits_at_most(result->bound);
    if (worst->safety == SAFETY_REACHABLE)
        return string_printf(
            "%zu of %zu blocks can overflow %s%s: block %zu reaches %s at %s, past the largest value, %s.", count,
            total, format->name, is_scaled_format(format) ? " without a scale" : "", worst->block,
            digits_at_least(result->reached).text, stage, largest.text);
    if (worst->safety == SAFETY_OPEN)
        return string_printf(
            "%zu of %zu blocks %s open in %s, neither proved safe nor shown to overflow: block %zu has "
            "a bound of %s at %s, %s %s.",
            count, total, verb, format->name, worst->block, bound.text, stage,
            result->bound > format->max ? "against" : "which leaves under 1% for rounding below", largest.text);
    if (count < total)
        return string_printf("%zu of %zu %s proved safe in %s.", count, total, verb, format->name);
    return string_printf("%zu of %zu blocks %s proved safe in %s: no input takes any stage past %s, and the format "
                         "holds %s.",
                         count, total, verb, format->name, bound.text, largest.text);
}

static void add_verdict(struct report *report, const struct model_result *model, const struct format *format,
                        enum safety safety)
{
    const struct model_row *const worst = worst_of(model, format, safety);
    if (!worst)
        return;
    char *const text = say_verdict(model, worst);
    struct finding *const finding = report_find(report, safety_names[safety], "%s", text);
    for (size_t i = 0; i < model->row_count; i++) {
        const struct model_row *const row = &model->rows[i];
        if (row->format == format && row->safety == safety &&
            block_worst_row(model, row->block, format)->safety == safety)
            finding_add_row(finding, i);
    }
    free(text);
}

/* A remark is about the rows of one format and one stage, or of all where they are NULL and STAGE_COUNT. It takes the
 * text. */
static void add_remark(struct report *report, const struct model_result *model, const char *kind, char *text,
                       const struct format *format, enum stage stage)
{
    struct finding *const finding = report_find(report, kind, "%s", text);
    for (size_t i = 0; i < model->row_count; i++)
        if ((!format || model->rows[i].format == format) && (stage == STAGE_COUNT || model->rows[i].stage == stage))
            finding_add_row(finding, i);
    free(text);
}

static bool is_all_safe(const struct model_result *model, const struct format *format)
{
    return count_blocks(model, format, SAFETY_SAFE) == model->block_count;
}

static bool comes_before(const struct model_result *model, const struct format *a, const struct format *b)
{
    return is_all_safe(model, a) != is_all_safe(model, b) ? is_all_safe(model, b) : a->max > b->max;
}

static const struct format **ranked_formats(const struct model_result *model)
{
    const struct format **const ranked = allocate(model->formats.count, sizeof(const struct format *));
    for (size_t i = 0; i < model->formats.count; i++) {
        size_t place = i;
        for (; place > 0 && comes_before(model, &model->formats.items[i], ranked[place - 1]); place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = &model->formats.items[i];
    }
    return ranked;
}

/* The first format gets all its findings, and the others a sentence each. */
static void add_format(struct report *report, const struct model_result *model, const struct format *format)
{
    const size_t first = report->finding_count;
    for (enum safety safety = SAFETY_COUNT; safety-- > 0;)
        add_verdict(report, model, format, safety);
    const bool in_full = first == 0 || report->finding_count == first + 1;
    for (size_t i = first; in_full && i < report->finding_count; i++)
        report_say(report, "%s", report->findings[i].text);
    if (!in_full)
        report_say(report, "In %s%s, of %zu blocks: %zu can overflow, %zu open, %zu proved safe.", format->name,
                   is_scaled_format(format) ? " without a scale" : "", model->block_count,
                   count_blocks(model, format, SAFETY_REACHABLE), count_blocks(model, format, SAFETY_OPEN),
                   count_blocks(model, format, SAFETY_SAFE));
}

void model_summarise(const struct model_result *model, struct report *report)
{
    const struct format **const formats = ranked_formats(model);
    if (model->replaced)
        report_say(report, "With %s as the activation,", model->activation);
    for (size_t i = 0; i < model->formats.count; i++)
        add_format(report, model, formats[i]);
    for (size_t i = 0; i < model->formats.count; i++) {
        if (is_scaled_format(formats[i]))
            add_remark(report, model, "static_scale", say_static_scales(model, formats[i]), formats[i], STAGE_COUNT);
        else if (!is_all_safe(model, formats[i]))
            add_remark(report, model, "remedy", say_remedy(model, formats[i]), formats[i], STAGE_COUNT);
    }
    if (model->quadratic)
        add_remark(report, model, "quadratic_branch", say_quadratic_branch(model), NULL, STAGE_ACT);
    char *const scope = say_scope(model);
    report_say(report, "%s", scope);
    free(scope);
    free(formats);
}
