/* What a model's report says first: for each format the worst verdict, the widest format that is at risk first. */
#include "model/words/report.h"

#include "base/memory.h"
#include "model/words/phrases.h"
#include "report/digits.h"

#include <stdlib.h>

enum { STAGES_NAMED = 5 };

/* A weight that is rounded worse than this would be better off in bf16. */
static const double bf16_error = 0x1p-8;

/* The rows that one sentence is about. */
enum row_outlook { ALL_SAFE, OPEN, UNBOUNDED, REACHABLE };

static enum row_outlook outlook_of(const struct model_result *model, const struct model_row *row)
{
    if (row->safety != SAFETY_OPEN)
        return row->safety == SAFETY_SAFE ? ALL_SAFE : REACHABLE;
    return isinf(model_row_result(model, row)->bound.exact) ? UNBOUNDED : OPEN;
}

struct row_group {
    size_t rows, of_stage[STAGE_COUNT];
    const struct model_row *worst;
};

static struct row_group group_rows(const struct model_result *model, size_t format, enum row_outlook outlook)
{
    struct row_group group = {0};
    for (const struct model_row *row = model->rows; row < model->rows + model->row_count; row++) {
        if (row->format != format || outlook_of(model, row) != outlook)
            continue;
        group.of_stage[row->stage]++;
        if (!group.rows++ || model_row_is_worse(model, row, group.worst))
            group.worst = row;
    }
    return group;
}

static bool is_in_every_block(enum stage stage)
{
    return stage > STAGE_EMBEDDING && stage < STAGE_FINAL_NORM;
}

/* "out in 3 blocks and logits". */
static void add_stages(struct text *text, const struct row_group *group)
{
    struct words stages = {0};
    size_t more = 0;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        const size_t blocks = group->of_stage[stage];
        if (blocks && stages.count == STAGES_NAMED)
            more++;
        else if (blocks)
            words_add(&stages, phrase_printf(blocks > 1 || is_in_every_block(stage) ? "%s in %zu block%s" : "%s",
                                             stage_names[stage], blocks, plural(blocks))
                                   .text);
    }
    if (more)
        words_add(&stages, phrase_printf("%zu more stage%s", more, plural(more)).text);
    text_add_list(text, &stages, "and");
    words_free(&stages);
}

static void add_sentence(struct text *text, const struct model_result *model, const struct row_group *group,
                         enum row_outlook outlook)
{
    const struct model_row *const worst = group->worst;
    const struct stage_result *const result = model_row_result(model, worst);
    const struct format *const format = model_row_format(model, worst);
    const struct phrase name = phrase_printf("%s%s", format->name, is_scaled_format(format) ? " without a scale" : "");
    const struct phrase place = phrase_printf("%s of block %zu", stage_names[worst->stage], worst->block);
    const struct digits largest = digits_at_least(format->max);
    const double rounded = bound_in(model, result->bound, result->additions, format);
    if (outlook == ALL_SAFE) {
        text_printf(
            text,
            "No %s can overflow %s: all %s stages are proved safe, and the largest bound is %s, at %s, against %s.",
            model->range ? phrase_printf("input within %s", model->range).text : "prompt", name.text,
            digits_grouped(group->rows).text, digits_at_most(result->bound.exact).text, place.text, largest.text);
        return;
    }
    text_printf(text, outlook == REACHABLE ? "%s can overflow at " : "Not proved safe in %s: ", name.text);
    add_stages(text, group);
    if (outlook == REACHABLE)
        text_printf(text, ": %s reaches %s, past %s%s.", place.text, digits_at_least(result->reached).text,
                    largest.text,
                    model->has_experts && worst->stage >= STAGE_PRE && worst->stage <= STAGE_OUT
                        ? ", if the router picks that expert"
                        : "");
    else if (outlook == UNBOUNDED)
        text_add(text, ", for which no bound is known.");
    else if (result->bound.exact > safe_limit(format))
        text_printf(text, ", where no overflow was found either; the bound on %s is %s, against %s.", place.text,
                    digits_at_most(result->bound.exact).text, largest.text);
    else
        text_printf(text, "; the bound on %s is %s, but rounding to the format can raise it to %s.", place.text,
                    digits_at_most(result->bound.exact).text, digits_at_most(rounded).text);
}

static bool is_all_safe(const struct model_result *model, size_t format)
{
    return group_rows(model, format, ALL_SAFE).rows == model->row_count / model->formats.count;
}

/* Beside a wider format, one of 8 bits gets only its worst sentence. */
static void add_verdicts(struct report *report, const struct model_result *model, size_t format, bool in_full)
{
    bool said = false;
    for (enum row_outlook outlook = REACHABLE + 1; outlook-- > 0;) {
        const struct row_group group = group_rows(model, format, outlook);
        if (!group.rows || (outlook == ALL_SAFE && said))
            continue;
        struct text text = {0};
        add_sentence(&text, model, &group, outlook);
        struct finding *const finding =
            report_find(report, safety_names[group.worst->safety], "%s", text_string(&text));
        for (size_t i = 0; i < model->row_count; i++)
            if (model->rows[i].format == format && outlook_of(model, &model->rows[i]) == outlook)
                finding_add_row(finding, i);
        if (in_full || !said)
            report_say(report, "%s", text_string(&text));
        said = true;
        text_free(&text);
    }
}

/* A remark is about a format's rows that are at risk, or about one stage's. It takes the text, which may be NULL. */
static void add_remark(struct report *report, const struct model_result *model, const char *kind, char *text,
                       size_t format, enum stage stage)
{
    struct finding *const finding = text ? report_find(report, kind, "%s", text) : NULL;
    for (size_t i = 0; finding && i < model->row_count; i++) {
        const struct model_row *const row = &model->rows[i];
        if (stage == STAGE_COUNT ? row->format == format && row->safety != SAFETY_SAFE : row->stage == stage)
            finding_add_row(finding, i);
    }
    free(text);
}

/* Formats that models run in come before those that need a scale; then those at risk, and then the wider. */
static bool comes_before(const struct model_result *model, size_t a, size_t b)
{
    const struct format *const first = &model->formats.items[a], *const second = &model->formats.items[b];
    if (is_scaled_format(first) != is_scaled_format(second))
        return is_scaled_format(second);
    return is_all_safe(model, a) != is_all_safe(model, b) ? is_all_safe(model, b) : first->max > second->max;
}

static size_t *ranked_formats(const struct model_result *model)
{
    size_t *const ranked = allocate(model->formats.count, sizeof *ranked);
    for (size_t i = 0; i < model->formats.count; i++) {
        size_t place = i;
        for (; place > 0 && comes_before(model, i, ranked[place - 1]); place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = i;
    }
    return ranked;
}

void model_warn_of_fix(const struct model_result *model, struct report *report)
{
    if (!(model->fix.weight_error > bf16_error))
        return;
    char *const text = string_printf("bf16 is the better choice: in the copy, rounding %s to %s changes it by %s.",
                                     model->fix.worst_tensor, model->formats.items->name,
                                     digits_probability(fmin(model->fix.weight_error, 1), true).text);
    report_say(report, "%s", text);
    add_remark(report, model, "imprecise_fix", text, 0, STAGE_WEIGHTS);
}

static void say_what_was_written(struct report *report, const struct model_result *model)
{
    const struct fix_result *const fix = &model->fix;
    if (!fix->changed.count) {
        report_say(report, "This is about the copy in %s, in which no scale was moved.", fix->folder);
        return;
    }
    report_say(report, "This is about the copy in %s: the same network, with %s tensor%s scaled%s%s%s.", fix->folder,
               digits_grouped(fix->changed.count).text, plural(fix->changed.count),
               fix->residual_scale < 1
                   ? phrase_printf(", the residual stream by %s", digits_power_of_two(fix->residual_scale).text).text
                   : "",
               fix->untied ? ", and its head untied" : "",
               fix->widened ? "; it is stored in fp32, so convert it as you load it" : "");
}

static void say_scope(struct report *report, const struct model_result *model)
{
    report_say(
        report,
        "Normalisations and softmax are taken to work in fp32 inside, as PyTorch's do%s, and fused attention keeps "
        "the scores in fp32. Real text may never come near a witness, the input that reaches a value.%s",
        isfinite(model->largest_square)
            ? phrase_printf(" (a square there is at most %s)", digits_at_most(model->largest_square).text).text
            : " (no bound on a square there is known)",
        model->quick ? " With --quick the bounds are loose, and a full run may prove more." : "");
}

void model_summarise(const struct model_result *model, struct report *report)
{
    size_t *const formats = ranked_formats(model);
    if (model->replaced)
        report_say(report, "With %s as the activation:", model->activation);
    for (size_t i = 0; i < model->formats.count; i++)
        add_verdicts(report, model, formats[i], i == 0);
    if (model->fix.folder)
        say_what_was_written(report, model);
    for (size_t i = 0; i < model->formats.count; i++) {
        if (is_scaled_format(&model->formats.items[formats[i]])) {
            add_remark(report, model, "static_scale", say_scale_ceilings(model, formats[i]), formats[i], STAGE_COUNT);
            continue;
        }
        char *const others = say_other_remedies(model, formats[i]);
        if (others && model->fix.folder)
            report_say(report, "%s", others);
        add_remark(report, model, "remedy", say_fix(model, formats[i]), formats[i], STAGE_COUNT);
        add_remark(report, model, "remedy", others, formats[i], STAGE_COUNT);
    }
    if (model->quadratic)
        add_remark(report, model, "quadratic_branch", say_quadratic_branch(model), 0, STAGE_ACT);
    say_scope(report, model);
    free(formats);
}
