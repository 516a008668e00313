/* The arithmetic is in fp32, step for step as in the libraries that docs/tensors.md names. */
#include "tensor/recipe.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { DEFAULT_HISTORY = 1024, MX_BLOCK = 32, NVFP4_BLOCK = 16, E8M0_LIMIT = 127 };

static const float e4m3_max = 448, e2m1_max = 6;

static bool read_option(const char *option, struct recipe *recipe)
{
    switch (recipe->kind) {
    case RECIPE_DELAYED:
        recipe->history = DEFAULT_HISTORY;
        return !option || (count_parse(option, &recipe->history) && recipe->history > 0);
    case RECIPE_BLOCK:
        return option && count_parse(option, &recipe->block) && recipe->block > 0;
    case RECIPE_MX:
        recipe->block = MX_BLOCK;
        recipe->kind = option ? RECIPE_MX_CEIL : RECIPE_MX;
        return !option || names_equal(option, "ceil");
    default:
        recipe->block = recipe->kind == RECIPE_NVFP4 ? NVFP4_BLOCK : 0;
        return !option;
    }
}

bool recipe_parse(const char *text, struct recipe *recipe, struct error *error)
{
    static const char *const names[] = {"none", "tensor", "delayed", "block", "mx", "nvfp4"};
    static const enum recipe_kind kinds[] = {RECIPE_NONE,  RECIPE_TENSOR, RECIPE_DELAYED,
                                             RECIPE_BLOCK, RECIPE_MX,     RECIPE_NVFP4};
    struct words parts = words_split(text, ':');
    size_t index = 0;
    bool ok = name_choose(parts.items[0], "recipe", names, COUNT_OF(names), &index, error);
    *recipe = (struct recipe){.kind = ok ? kinds[index] : RECIPE_NONE};
    snprintf(recipe->name, sizeof recipe->name, "%s", text);
    if (ok && (parts.count > 2 || strlen(text) >= sizeof recipe->name ||
               !read_option(parts.count == 2 ? parts.items[1] : NULL, recipe)))
        ok = fail_input(error,
                        "'%.200s' is not a recipe; write none, tensor, delayed[:H], block:N, mx, mx:ceil or "
                        "nvfp4, with H and N whole numbers of 1 or more",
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

static float capped(float scale)
{
    return scale < FLT_MAX ? scale : FLT_MAX;
}

static float scale_to(float max, float amax)
{
    return amax > 0 ? capped(max / amax) : 1;
}

static struct scaling scaled_by(float scale)
{
    return (struct scaling){scale, 1 / (double)scale};
}

static struct scaling divided_by_e8m0(int exponent)
{
    exponent = exponent < -E8M0_LIMIT ? -E8M0_LIMIT : exponent > E8M0_LIMIT ? E8M0_LIMIT : exponent;
    return (struct scaling){(float)power_of_two(-exponent), power_of_two(exponent)};
}

static int ceiling_exponent(double value)
{
    return exponent_of(value) + (value > 0 && value > power_of_two(exponent_of(value)));
}

static struct scaling nvfp4_scaling(float amax, float tensor_amax)
{
    static _Thread_local struct format e4m3; /* parsed once, as this runs for every 16 elements */
    if (!e4m3.precision)
        e4m3 = format_named("e4m3:sat");
    const float outer = scale_to(e4m3_max * e2m1_max, tensor_amax);
    const float inner = (float)format_round(&e4m3, amax * (outer * (1 / e2m1_max)));
    return (struct scaling){capped(1 / (inner * (1 / outer))), (double)inner / outer};
}

struct scaling recipe_scaling(const struct recipe *recipe, const struct format *element_format, float amax,
                              float tensor_amax)
{
    const float max = (float)element_format->max;
    switch (recipe->kind) {
    case RECIPE_TENSOR:
    case RECIPE_DELAYED:
        return scaled_by(scale_to(max, tensor_amax));
    case RECIPE_BLOCK:
        return scaled_by(scale_to(max, amax));
    case RECIPE_MX:
        return divided_by_e8m0(exponent_of(amax) - exponent_of(max));
    case RECIPE_MX_CEIL:
        return divided_by_e8m0(ceiling_exponent(amax * (1 / max)));
    case RECIPE_NVFP4:
        return nvfp4_scaling(amax, tensor_amax);
    default:
        return scaled_by(1);
    }
}
