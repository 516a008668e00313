/* The arithmetic is in fp32, step for step as in the libraries that docs/tensors.md names. */
#include "tensor/recipe.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { E8M0_LIMIT = 127 };

static const float e4m3_max = 448, e2m1_max = 6;

/* What a rule may use. */
struct rule_inputs {
    const struct recipe *recipe;
    float max, amax, tensor_amax;
};

static float capped(float scale)
{
    return scale < FLT_MAX ? scale : FLT_MAX;
}

static float scale_to(float max, float amax)
{
    return amax > 0 ? capped(max / amax) : 1;
}

struct scaling recipe_scaling_by(const struct recipe *recipe, float multiplier)
{
    if (recipe->pow2 && isfinite(multiplier) && multiplier != 0)
        multiplier = copysignf((float)power_of_two(exponent_of(multiplier)), multiplier);
    return (struct scaling){multiplier, 1 / (double)multiplier};
}

static struct scaling fixed_rule(struct rule_inputs in)
{
    return recipe_scaling_by(in.recipe, in.recipe->multiplier);
}

static struct scaling amax_rule(struct rule_inputs in)
{
    return recipe_scaling_by(in.recipe, scale_to(in.max, in.amax));
}

static struct scaling divided_by_e8m0(int exponent)
{
    if (exponent < -E8M0_LIMIT)
        exponent = -E8M0_LIMIT;
    if (exponent > E8M0_LIMIT)
        exponent = E8M0_LIMIT;
    return (struct scaling){(float)power_of_two(-exponent), power_of_two(exponent)};
}

static struct scaling mx_rule(struct rule_inputs in)
{
    return divided_by_e8m0(exponent_of(in.amax) - exponent_of(in.max));
}

static struct scaling mx_ceil_rule(struct rule_inputs in)
{
    const double ratio = in.amax * (1 / in.max);
    return divided_by_e8m0(exponent_of(ratio) + (ratio > 0 && ratio > power_of_two(exponent_of(ratio))));
}

static struct scaling nvfp4_rule(struct rule_inputs in)
{
    static _Thread_local struct format e4m3; /* parsed once, as this runs for every 16 elements */
    if (!e4m3.precision)
        e4m3 = format_named("e4m3:sat");
    const float outer = scale_to(e4m3_max * e2m1_max, in.tensor_amax);
    const float inner = (float)format_round(&e4m3, in.amax * (outer * (1 / e2m1_max)));
    if (inner == 0) /* whatever is stored stands for zero, so the block is lost and nothing in it saturates */
        return (struct scaling){0, 0};
    return (struct scaling){capped(1 / (inner * (1 / outer))), (double)inner / outer};
}

/* Each reads what follows a recipe's name, which is NULL if nothing does. */

static bool takes_nothing(const char *argument, struct recipe *recipe)
{
    (void)recipe;
    return !argument;
}

static bool takes_multiplier(const char *argument, struct recipe *recipe)
{
    const char *const exponent = argument ? name_after(argument, "2^") : NULL;
    double value;
    if (!argument || !number_parse(exponent ? exponent : argument, &value))
        return false;
    recipe->multiplier = (float)(exponent ? exp2(value) : value);
    return recipe->multiplier > 0 && isfinite(recipe->multiplier);
}

static bool takes_history(const char *argument, struct recipe *recipe)
{
    return !argument || (count_parse(argument, &recipe->history) && recipe->history > 0);
}

static bool takes_width(const char *argument, struct recipe *recipe)
{
    return argument && count_parse(argument, &recipe->width) && recipe->width > 0;
}

static bool takes_side(const char *argument, struct recipe *recipe)
{
    const bool ok = takes_width(argument, recipe);
    recipe->height = recipe->width;
    return ok;
}

static const struct recipe_row {
    const char *name;
    bool (*read_argument)(const char *argument, struct recipe *recipe);
    struct scaling (*rule)(struct rule_inputs in);
    struct recipe recipe;
} rows[RECIPE_KINDS] = {
    [RECIPE_NONE] = {"none", takes_nothing, fixed_rule, {.multiplier = 1}},
    [RECIPE_STATIC] = {"static", takes_multiplier, fixed_rule, {.multiplier = 1}},
    [RECIPE_TENSOR] = {"tensor", takes_nothing, amax_rule, {.tensor_amax = TENSOR_AMAX_CURRENT, .adjustable = true}},
    [RECIPE_DELAYED] = {"delayed", takes_history, amax_rule, {.tensor_amax = TENSOR_AMAX_REMEMBERED, .history = 1024}},
    [RECIPE_ROW] = {"row", takes_nothing, amax_rule, {.height = 1, .width = WHOLE_ROW, .adjustable = true}},
    [RECIPE_TILE] = {"tile", takes_side, amax_rule, {.adjustable = true}},
    [RECIPE_BLOCK] = {"block", takes_width, amax_rule, {.height = 1, .adjustable = true}},
    [RECIPE_MX] = {"mx", takes_nothing, mx_rule, {.height = 1, .width = 32}},
    [RECIPE_MX_CEIL] = {"mx:ceil", takes_nothing, mx_ceil_rule, {.height = 1, .width = 32}},
    [RECIPE_NVFP4] = {"nvfp4",
                      takes_nothing,
                      nvfp4_rule,
                      {.height = 1, .width = 16, .tensor_amax = TENSOR_AMAX_CURRENT}},
};

/* recipe := NAME [":" ARGUMENT] [":pow2"] */
static bool read_parts(const struct words *parts, struct recipe *recipe)
{
    recipe->pow2 = recipe->adjustable && names_equal(parts->items[parts->count - 1], "pow2");
    const size_t arguments = parts->count - 1 - recipe->pow2;
    return arguments <= 1 && rows[recipe->kind].read_argument(arguments ? parts->items[1] : NULL, recipe);
}

bool recipe_parse(const char *text, struct recipe *recipe, struct error *error)
{
    const char *names[RECIPE_KINDS];
    bool is_name = false;
    for (size_t i = 0; i < RECIPE_KINDS; i++) {
        names[i] = rows[i].name;
        is_name |= names_equal(text, names[i]);
    }
    struct words parts = words_split(text, is_name ? ',' : ':'); /* the colon in mx:ceil is part of its name */
    size_t kind = 0;
    bool ok = name_choose(parts.items[0], "recipe", names, RECIPE_KINDS, &kind, error);
    *recipe = rows[ok ? kind : RECIPE_NONE].recipe;
    recipe->kind = (enum recipe_kind)kind;
    snprintf(recipe->name, sizeof recipe->name, "%s", text);
    if (ok && (strlen(text) >= sizeof recipe->name || !read_parts(&parts, recipe)))
        ok = fail_input(error,
                        "'%.200s' is not a recipe; write none, static:S, tensor, delayed[:H], row, tile:N, block:N, "
                        "mx, mx:ceil or nvfp4, with S above 0, and H and N whole numbers of 1 or more. After tensor, "
                        "row, tile:N or block:N may come :pow2",
                        text);
    words_free(&parts);
    return ok;
}

const char *recipes_suiting(const struct format *format, bool several_steps)
{
    const struct format fp4 = format_named("e2m1"), plain = format_unmodified(format);
    if (format_equal(&plain, &fp4))
        return "none,tensor,mx,mx:ceil,nvfp4";
    if (format_width(format) < 8)
        return "none,tensor,mx,mx:ceil";
    if (format_width(format) == 8)
        return several_steps ? "none,tensor,delayed,block:128,mx,mx:ceil" : "none,tensor,block:128,mx,mx:ceil";
    return format->exp_bits < 8 ? "none,tensor" : "none"; /* with fp32's range, a scale gains nothing */
}

struct format recipe_element_format(const struct recipe *recipe, const struct format *format)
{
    struct format element = recipe->kind == RECIPE_NVFP4 ? format_named("e2m1") : *format;
    element.saturate |= recipe->kind != RECIPE_NONE;
    return element;
}

struct scaling recipe_scaling(const struct recipe *recipe, const struct format *element_format, float amax,
                              float tensor_amax)
{
    return rows[recipe->kind].rule((struct rule_inputs){recipe, (float)element_format->max, amax, tensor_amax});
}
