#include "tensor/words/phrases.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>

enum { LONGEST_NAME = 100, NAME_HEAD = 40 };

static size_t start_of_character(const char *text, size_t offset)
{
    static const unsigned char top_two_bits = 0xC0, utf8_continuation = 0x80;
    while (offset > 0 && ((unsigned char)text[offset] & top_two_bits) == utf8_continuation)
        offset--;
    return offset;
}

static struct phrase shortened(const char *name)
{
    const size_t length = strlen(name);
    if (length <= LONGEST_NAME)
        return phrase_printf("%s", name);
    return phrase_printf("%.*s...%s", (int)start_of_character(name, NAME_HEAD), name,
                         name + start_of_character(name, length - (LONGEST_NAME - NAME_HEAD)));
}

struct phrase phrase_tensor(const struct tensor_result *result)
{
    const struct phrase name = shortened(result->label);
    return isdigit((unsigned char)*name.text) ? phrase_printf("'%s'", name.text) : name;
}

struct phrase phrase_tensor_at_step(const struct tensor_result *result)
{
    if (!result->name || (!result->earlier && !result->later))
        return phrase_tensor(result);
    return phrase_printf("%s at step %s", phrase_tensor(result).text, digits_exact(result->step).text);
}

struct phrase phrase_recipe(const struct tensor_study *study, size_t storage)
{
    const struct storage *const given = &study->analysis.storages.items[storage];
    return phrase_printf("%s scaling%s", given->recipe.kind == RECIPE_NONE ? "no" : given->recipe.name,
                         given->by_formula ? " by your rule" : "");
}

struct phrase phrase_storage(const struct tensor_study *study, size_t storage)
{
    return phrase_printf("%s with %s", study->analysis.storages.items[storage].format.name,
                         phrase_recipe(study, storage).text);
}

struct phrase phrase_stage(const struct tensor_study *study)
{
    const struct quantity *const quantity = &study->analysis.quantity;
    if (!quantity->description)
        return phrase_printf("%s", quantity->rotated ? "after the rotation" : "with no activation applied");
    return phrase_printf("%s %s%s", quantity->order == ORDER_VALUE ? "after" : "in",
                         shortened(quantity->description).text, quantity->rotated ? " and the rotation" : "");
}

struct phrase phrase_some_tensors(const struct tensor_study *study, size_t count)
{
    const struct tensor_rankings *const rankings = &study->rankings;
    if (rankings->layer_count == 1)
        return phrase_tensor(rankings->layers[0].first);
    return phrase_printf("%s of %s tensors", digits_grouped(count).text, digits_grouped(rankings->layer_count).text);
}

const char *phrase_wider(const struct format *format)
{
    return format->exp_bits < 8 ? "fp32 or bf16" : "fp32";
}

struct digits digits_magnitude(double value)
{
    if (isnan(value))
        return (struct digits){"-"};
    return value >= 1000 && value < 1e7 ? digits_grouped((uint64_t)round(value)) : digits_rounded(value, 3);
}

struct digits digits_share(double share)
{
    if (!isfinite(share))
        return isnan(share) ? (struct digits){"-"} : (struct digits){"inf/NaN"};
    const struct digits size =
        fabs(share) >= 10 ? digits_rounded(fabs(share), 3) : digits_probability(fabs(share), false);
    struct digits digits;
    snprintf(digits.text, sizeof digits.text, "%s%.30s", share < 0 ? "-" : "", size.text);
    return digits;
}

struct phrase phrase_window(struct bounds window)
{
    return phrase_printf("from %s to %s", digits_power_of_two(window.lo).text, digits_power_of_two(window.hi).text);
}

void text_add_loss_scale(struct text *text, const struct format_ranking *ranking)
{
    const struct bounds window = ranking->window;
    if (window.lo <= window.hi)
        text_printf(text,
                    "For the gradients in %s, use a loss scale %s, times any that they already carry: nothing then "
                    "saturates, and at most %s of the non-zeros underflows.",
                    ranking->format->name, phrase_window(window).text, digits_share(NOTABLE_LOSS).text);
    else
        text_printf(text,
                    "No one loss scale suits the gradients in %s: above %s some saturate, and below %s over %s of a "
                    "tensor's non-zeros underflows.",
                    ranking->format->name, digits_power_of_two(window.hi).text, digits_power_of_two(window.lo).text,
                    digits_share(NOTABLE_LOSS).text);
}
