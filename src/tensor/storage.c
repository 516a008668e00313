#include "tensor/storage.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_RANDOM_BITS = 32 };

/* Names for a format under one recipe. */
static const struct preset {
    const char *name, *format, *recipe;
} presets[] = {{"mxfp8", "e4m3", "mx"}, {"mxfp4", "e2m1", "mx"}, {"nvfp4", "e2m1", "nvfp4"}};

/* One item of --fmt, taken apart. */
struct format_item {
    struct text formats; /* what is left for format_list_parse */
    const struct preset *preset;
    bool stochastic;
    uint64_t random_bits;
};

static bool read_modifier(const char *word, struct format_item *item, struct error *error)
{
    const char *const bits = name_after(word, "sr");
    if (!bits || (*bits && !isdigit((unsigned char)*bits))) {
        text_printf(&item->formats, ":%s", word);
        return true;
    }
    if (*bits && (!count_parse(bits, &item->random_bits) || item->random_bits - 1 >= MOST_RANDOM_BITS))
        return fail_input(error, "'%.200s' needs from 1 to %d random bits, as in sr8", word, MOST_RANDOM_BITS);
    item->stochastic = true;
    return true;
}

static bool read_item(const char *text, struct format_item *item, struct error *error)
{
    struct words words = words_split(text, ':');
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        if (names_equal(words.items[0], presets[i].name))
            item->preset = &presets[i];
    text_add(&item->formats, item->preset ? item->preset->format : words.items[0]);
    bool ok = true;
    size_t modes = 0;
    for (size_t i = 1; ok && i < words.count; i++) {
        ok = read_modifier(words.items[i], item, error);
        modes += name_after(words.items[i], "sr") || name_in_list(words.items[i], "rne rna rtz up down");
    }
    words_free(&words);
    return ok &&
           (!item->stochastic || modes == 1 || fail_input(error, "'%.200s' has two rounding modes; keep one", text));
}

static void round_stochastically(struct storage *storage, int random_bits)
{
    struct format *const format = &storage->format;
    const size_t length = strlen(format->name);
    /* With a precision of 0, printf writes no digit for 0. */
    snprintf(format->name + length, sizeof format->name - length, ":sr%.0d", random_bits);
    format->saturate = storage->stochastic = true;
    storage->random_bits = random_bits;
}

static bool add_storages(const struct storage_request *request, const struct format_item *item,
                         const struct format *format, struct storage_list *list, struct error *error)
{
    const char *const recipes = item->preset ? item->preset->recipe : request->recipes;
    struct words names = words_split(recipes ? recipes : recipes_suiting(format, request->several_steps), ',');
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        struct storage storage = {0};
        ok = recipe_parse(names.items[i], &storage.recipe, error);
        storage.format = recipe_element_format(&storage.recipe, format);
        storage.by_formula = request->scale_rule && storage.recipe.adjustable;
        if (item->stochastic)
            round_stochastically(&storage, (int)item->random_bits);
        APPEND(list->items, list->count, storage);
    }
    words_free(&names);
    return ok || fail_within(error, "--scaling");
}

/* Beside other formats, --scaling is theirs; beside a preset alone, it would go unheard. */
static bool check_preset(const struct storage_request *request, const struct preset *preset, struct error *error)
{
    return !preset || !request->recipes || !request->formats || strchr(request->formats, ',') ||
           names_equal(request->recipes, preset->recipe) ||
           fail_input(error, "--fmt %s is %s under %s; for --scaling '%.200s', write --fmt %s", preset->name,
                      preset->format, preset->recipe, request->recipes, preset->format);
}

static bool add_item(const struct storage_request *request, const char *text, struct storage_list *list,
                     struct error *error)
{
    struct format_item item = {0};
    struct format_list formats = {0};
    bool ok = (read_item(text, &item, error) && format_list_parse(text_string(&item.formats), &formats, error)) ||
              fail_within(error, "--fmt");
    ok = ok && check_preset(request, item.preset, error);
    for (size_t i = 0; ok && i < formats.count; i++)
        ok = add_storages(request, &item, &formats.items[i], list, error);
    free(formats.items);
    text_free(&item.formats);
    return ok;
}

static bool uses_formula(const struct storage_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].by_formula)
            return true;
    return false;
}

bool storage_list_parse(const struct storage_request *request, struct storage_list *list, struct error *error)
{
    *list = (struct storage_list){0};
    const char *const usual = request->recipes && names_equal(request->recipes, "nvfp4") ? "e2m1" : "fp8";
    struct words items = words_split(request->formats ? request->formats : usual, ',');
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++)
        ok = add_item(request, items.items[i], list, error);
    words_free(&items);
    return ok && (!request->scale_rule || uses_formula(list) ||
                  fail_input(error,
                             "--scale-rule '%.200s' applies to none of these recipes; give --scaling tensor, row, "
                             "block:N or tile:N",
                             request->scale_rule));
}

bool storage_overflows(const struct storage *storage, double scaled)
{
    return storage->stochastic ? fabs(scaled) > storage->format.max : format_overflows(&storage->format, scaled);
}

double storage_zero_chance(const struct storage *storage, double scaled)
{
    const struct format *const format = &storage->format;
    if (!storage->stochastic)
        return format_round(format, scaled) == 0;
    /* Only from the last gap below the least value can rounding away from zero save it. */
    const double spacing = power_of_two(format->emin - format->frac_bits), draws = power_of_two(storage->random_bits);
    const double away = fmin(1, fmax(0, (fabs(scaled) - (format->least - spacing)) / spacing));
    return 1 - (storage->random_bits ? floor(away * draws) / draws : away);
}
