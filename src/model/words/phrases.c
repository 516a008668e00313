#include "model/words/phrases.h"

#include "base/memory.h"

#include <ctype.h>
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

size_t count_blocks(const struct model_result *model, const struct format *format, enum safety safety)
{
    size_t count = 0;
    for (size_t block = 0; block < model->block_count; block++)
        count += block_worst_row(model, block, format)->safety == safety;
    return count;
}

/* A module's name, split at its block's number. */
struct numbered_name {
    const char *start, *rest;
    size_t start_length;
    unsigned long number;
};

static struct numbered_name split_name(const char *name)
{
    size_t length = 0;
    while (name[length] && !(length && name[length - 1] == '.' && isdigit((unsigned char)name[length])))
        length++;
    char *rest;
    const unsigned long number = strtoul(name + length, &rest, 10);
    return (struct numbered_name){name, rest, length, number};
}

static bool differ_only_in_number(struct numbered_name a, struct numbered_name b)
{
    return a.start_length == b.start_length && strncmp(a.start, b.start, a.start_length) == 0 &&
           strcmp(a.rest, b.rest) == 0;
}

/* Adds the first name and its like, as "layers.{2-5,9}.mlp", and returns how many names are left. */
static size_t add_like_names(struct text *text, struct numbered_name *names, size_t count)
{
    const struct numbered_name first = names[0];
    struct text numbers = {0};
    unsigned long run_start = first.number, last = first.number;
    size_t left = 0;
    for (size_t i = 1; i <= count; i++) {
        if (i < count && !differ_only_in_number(first, names[i])) {
            names[left++] = names[i];
            continue;
        }
        if (i == count || names[i].number != last + 1) {
            text_printf(&numbers, run_start == last ? "%s%lu" : "%s%lu-%lu", numbers.length ? "," : "", run_start,
                        last);
            run_start = i < count ? names[i].number : 0;
        }
        last = i < count ? names[i].number : 0;
    }
    text_printf(text, count - left > 1 ? "%.*s{%s}%s" : "%.*s%s%s", (int)first.start_length, first.start,
                text_string(&numbers), first.rest);
    text_free(&numbers);
    return left;
}

static bool is_at_risk(const struct model_result *model, size_t block, enum stage stage, const struct format *format)
{
    return has_stage(model, stage) && model_row_at(model, block, stage, format)->safety != SAFETY_SAFE;
}

/* What follows a stage that overflows must be wide too, so any but the last takes the whole block with it. */
static void add_modules_at_risk(struct text *text, const struct model_result *model, const struct format *format)
{
    struct numbered_name *names = NULL;
    size_t count = 0;
    for (size_t block = 0; block < model->block_count; block++) {
        const struct block_result *const result = &model->blocks[block];
        enum stage first = 0;
        while (first < STAGE_COUNT && !is_at_risk(model, block, first, format))
            first++;
        if (first == STAGE_NORM || first == STAGE_OUT)
            APPEND(names, count, split_name(result->stages[first].module));
        if (first < STAGE_OUT)
            APPEND(names, count, split_name(result->module));
    }
    while (count) {
        count = add_like_names(text, names, count);
        text_add(text, count ? ", " : "");
    }
    free(names);
}

char *say_remedy(const struct model_result *model, const struct format *format)
{
    struct text text = {0};
    text_add(&text,
             model->quick ? "Run without --quick, which may prove more blocks safe. Until then, keep " : "Keep ");
    add_modules_at_risk(&text, model, format);
    text_add(&text, " in fp32, with the residual stream that they add to. Or multiply each stage at risk by its safe "
                    "scale before it is stored, and undo that in fp32; for out, scale the last matrix and its bias.");
    return text_take(&text);
}

char *say_static_scales(const struct model_result *model, const struct format *format)
{
    struct text text = {0};
    text_printf(&text, "In %s, nothing can saturate in any block under these static multipliers:", format->name);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (!has_stage(model, stage))
            continue;
        double least = INFINITY;
        for (size_t block = 0; block < model->block_count; block++)
            least = fmin(least, model_row_headroom(model, model_row_at(model, block, stage, format)));
        text_printf(&text, " %s %s%s", stage_names[stage], digits_at_least(least).text, stage == STAGE_OUT ? "." : ",");
    }
    text_add(&text, " A block's own (its headroom) may be far larger, and loses fewer small values to zero.");
    return text_take(&text);
}

char *say_quadratic_branch(const struct model_result *model)
{
    struct text text = {0};
    const struct digits units = digits_grouped(model->units * model->block_count);
    text_printf(&text, "The quadratic branch of %s can saturate", model->activation);
    for (size_t i = 0; i < model->formats.count; i++) {
        size_t over = 0;
        for (size_t block = 0; block < model->block_count; block++)
            over += model_row_at(model, block, STAGE_ACT, &model->formats.items[i])->units_over;
        text_printf(&text, "%s %s in %s of %s units", i ? "," : "", model->formats.items[i].name,
                    digits_grouped(over).text, units.text);
    }
    size_t dead = 0;
    for (size_t block = 0; block < model->block_count; block++)
        dead += model->blocks[block].dead_units;
    text_printf(&text, ". Dead units, which are zero on every input: %s of %s.", digits_grouped(dead).text, units.text);
    return text_take(&text);
}

char *say_scope(const struct model_result *model)
{
    return string_printf("Only feed-forward blocks are covered, not attention or the residual stream. Real text may "
                         "never come near a witness, the input that was found to reach a value.%s",
                         model->quick ? " With --quick, out has a loose bound and no search." : "");
}
