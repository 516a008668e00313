#include "model/words/phrases.h"

#include "base/memory.h"
#include "base/names.h"
#include "options/arguments.h"

#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIGNIFICANT = 4 };

static struct digits digits_toward(double magnitude, double (*to_whole)(double))
{
    if (isnan(magnitude))
        return (struct digits){"-"};
    if (magnitude >= 1e3 && magnitude < 1e9)
        return digits_grouped((uint64_t)to_whole(magnitude));
    const double unit = pow(10, floor(log10(magnitude)) - (SIGNIFICANT - 1));
    return digits_rounded(isnormal(unit) ? to_whole(magnitude / unit) * unit : magnitude, SIGNIFICANT);
}

struct digits digits_at_most(double magnitude)
{
    return digits_toward(magnitude, ceil);
}

struct digits digits_at_least(double magnitude)
{
    return digits_toward(fabs(magnitude), floor);
}

bool is_scaled_format(const struct format *format)
{
    return format_width(format) <= 8;
}

static size_t at_risk(const struct stage_survey *survey)
{
    return survey->blocks - survey->of[SAFETY_SAFE] - survey->unbounded;
}

static char *fix_command(const struct model_result *model, const struct format *format)
{
    char *const path = copy_string(model->name);
    const char *const name = basename(path);
    const bool is_file = strstr(name, ".json") || strstr(name, ".safetensors") || name[0] == '.' || name[0] == '/';
    char *const folder =
        string_printf("%s-%.*s", is_file ? "model" : name, (int)strcspn(format->name, ":"), format->name);
    const char *const options[OPTION_COUNT] = {[OPTION_FMT] = strcmp(format->name, "fp16") ? format->name : NULL,
                                               [OPTION_RANGE] = model->range,
                                               [OPTION_FIX] = folder};
    struct text command = {0};
    text_add(&command, "actprec model ");
    text_add_shell_word(&command, model->name);
    options_spell(&command, options);
    free(folder);
    free(path);
    return text_take(&command);
}

char *say_fix(const struct model_result *model, size_t format)
{
    struct stage_survey surveys[STAGE_COUNT];
    model_survey(model, format, surveys);
    bool mends_some = false, mends_all = true;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        mends_some |= at_risk(&surveys[stage]) && model->scale_reaches[stage];
        mends_all &= (!at_risk(&surveys[stage]) || model->scale_reaches[stage]) && !surveys[stage].unbounded;
    }
    if (!mends_some || model->fix.folder || model->replaced || format_width(&model->formats.items[format]) != 16)
        return NULL;
    char *const command = fix_command(model, &model->formats.items[format]);
    char *const text =
        string_printf("This writes the same network with powers of two moved between its tensors, %s, and proves "
                      "the copy. It needs no data, and no change to any code:\n$ %s",
                      mends_all ? "so that it fits" : "which mends all that a scale can reach", command);
    free(command);
    return text;
}

static bool is_scores(enum stage stage)
{
    return stage == STAGE_SCORES || stage == STAGE_CROSS_SCORES;
}

static bool follows_stream(enum stage stage)
{
    return name_in_list(stage_names[stage],
                        "embedding attention_out attention_post_norm cross_out out post_norm residual");
}

char *say_other_remedies(const struct model_result *model, size_t format)
{
    struct stage_survey surveys[STAGE_COUNT];
    model_survey(model, format, surveys);
    const bool fixable = format_width(&model->formats.items[format]) == 16 && !model->fix.folder && !model->replaced;
    struct words scores = {0}, stream = {0}, others = {0};
    bool unbounded = false;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        unbounded |= surveys[stage].unbounded > 0;
        if (!at_risk(&surveys[stage]) || (fixable && model->scale_reaches[stage]))
            continue;
        const bool of_fixed_stream = follows_stream(stage) && model->why_stream_is_fixed;
        words_add(is_scores(stage) ? &scores : of_fixed_stream ? &stream : &others, stage_names[stage]);
    }
    struct text text = {0};
    if (scores.count)
        text_add(&text, " No scale reaches the scores: use fused attention (attn_implementation=\"sdpa\"), which keeps "
                        "them in fp32.");
    if (stream.count) {
        text_add(&text, " No scale reaches ");
        text_add_list(&text, &stream, "or");
        text_printf(&text, " in this model, since %s.", model->why_stream_is_fixed);
    }
    if (others.count) {
        text_add(&text, " --fix does not mend ");
        text_add_list(&text, &others, "or");
        text_add(&text, ".");
    }
    if (unbounded && model->takes_signals && !model->range)
        text_add(&text, " Give the range of its pixels or audio features, as in --range -3:3.");
    else if (stream.count || others.count || unbounded)
        text_add(
            &text,
            " For what is left, use bf16, or let actprec.trial(model, \"fp16\", inputs, fix=True) keep in fp32 the "
            "modules that your own inputs overflow.");
    char *const sentences = text.length ? copy_string(text_string(&text) + 1) : NULL;
    text_free(&text);
    words_free(&scores);
    words_free(&stream);
    words_free(&others);
    return sentences;
}

char *say_scale_ceilings(const struct model_result *model, size_t format)
{
    const enum stage inputs[] = {STAGE_ATTENTION_NORM, STAGE_V, STAGE_NORM, model->gated ? STAGE_PRODUCT : STAGE_ACT};
    const struct format *const own = &model->formats.items[format];
    struct stage_survey surveys[STAGE_COUNT];
    model_survey(model, format, surveys);
    struct text text = {0};
    text_printf(&text,
                "Each row's headroom is a ceiling on the static multipliers under which it can never saturate %s. For "
                "what linear layers take in, the least are",
                own->name);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (surveys[inputs[i]].blocks)
            text_printf(&text, " %s %s,", stage_names[inputs[i]],
                        digits_at_least(own->max / surveys[inputs[i]].largest_bound).text);
    text_add(
        &text,
        " but these are no recipe: real values lie far below a bound, and under them many would become zero. Scale "
        "from the data, and check that with actprec.trial.");
    return text_take(&text);
}

char *say_quadratic_branch(const struct model_result *model)
{
    size_t *const over = allocate(model->formats.count, sizeof *over), units = 0, dead = 0;
    for (const struct block_result *block = model->blocks; block < model->blocks + model->block_count; block++) {
        const struct stage_result *const act = block->stages[STAGE_ACT];
        for (size_t i = 0; act && i < model->formats.count; i++)
            over[i] += act->units_over[i];
        units += act ? act->units : 0;
        dead += block->dead_units;
    }
    struct text text = {0};
    text_printf(&text, "The quadratic branch of %s can saturate", model->activation);
    for (size_t i = 0; i < model->formats.count; i++)
        text_printf(&text, "%s %s in %s of %s units", i ? "," : "", model->formats.items[i].name,
                    digits_grouped(over[i]).text, digits_grouped(units).text);
    text_printf(&text, ". Dead units, which are zero on every input: %s of %s.", digits_grouped(dead).text,
                digits_grouped(units).text);
    free(over);
    return text_take(&text);
}
