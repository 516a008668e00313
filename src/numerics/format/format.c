/* The table of formats, and their names. */
#include "numerics/format/format.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct named_layout {
    const char *name;
    int exp_bits, frac_bits, bias;
    enum specials specials;
    const char *aliases;
};

static const struct named_layout layouts[] = {
    {"fp32", 8, 23, 127, SPECIALS_IEEE, "float32 float f32 single binary32"},
    {"tf32", 8, 10, 127, SPECIALS_IEEE, "tfloat32"},
    {"bf16", 8, 7, 127, SPECIALS_IEEE, "bfloat16 __nv_bfloat16 bfloat"},
    {"fp16", 5, 10, 15, SPECIALS_IEEE, "float16 half f16 __half binary16"},
    {"e5m2", 5, 2, 15, SPECIALS_IEEE, "float8_e5m2 float8e5m2 f8_e5m2 __nv_fp8_e5m2 fp8_e5m2 fp8e5m2 bf8"},
    {"e4m3", 4, 3, 7, SPECIALS_NAN_ONLY,
     "e4m3fn float8_e4m3fn float8e4m3fn f8_e4m3 __nv_fp8_e4m3 fp8_e4m3 fp8e4m3 fp8_e4m3fn"},
    {"e4m3fnuz", 4, 3, 8, SPECIALS_FNUZ, "float8_e4m3fnuz float8e4m3fnuz f8_e4m3fnuz"},
    {"e5m2fnuz", 5, 2, 16, SPECIALS_FNUZ, "float8_e5m2fnuz float8e5m2fnuz f8_e5m2fnuz"},
    {"e3m2", 3, 2, 3, SPECIALS_NONE, "float6_e3m2fn f6_e3m2 __nv_fp6_e3m2 fp6_e3m2"},
    {"e2m3", 2, 3, 1, SPECIALS_NONE, "float6_e2m3fn f6_e2m3 __nv_fp6_e2m3 fp6_e2m3"},
    {"e2m1", 2, 1, 1, SPECIALS_NONE, "float4_e2m1fn float4_e2m1fn_x2 float4e2m1 f4 __nv_fp4_e2m1 fp4_e2m1 fp4 float4"},
    {"ieee_e4m3", 4, 3, 7, SPECIALS_IEEE, "float8_e4m3"},
    {"ieee_e3m4", 3, 4, 3, SPECIALS_IEEE, "float8_e3m4 e3m4"},
};

static const struct named_layout fp64 = {"fp64", 11, 52, 1023, SPECIALS_IEEE, "float64 double f64"};

static const struct {
    const char *name, *members;
} groups[] = {{"fp8", "e4m3,e5m2"}, {"all", "e4m3,e5m2,fp16,bf16,fp32"}};

/* Names that people know, and why each is not one format. */
static const struct {
    const char *names, *reason;
} near_formats[] = {
    {"e8m0 float8_e8m0fnu float8e8m0 f8_e8m0 __nv_fp8_e8m0",
     "holds only block scales: it has no sign and no zero. Name the elements' format"},
    {"fp8 float8 f8", "is two formats; name e4m3 or e5m2"},
    {"fp6 float6 f6", "is two formats; name e3m2 or e2m3"},
    {"mxfp8", "is e4m3 with block scales, which only 'actprec tensor' applies; without them, name e4m3"},
    {"mxfp6", "is e3m2 or e2m3 with block scales; name one, with --scaling mx in 'actprec tensor'"},
    {"mxfp4 nvfp4", "is e2m1 with block scales, which only 'actprec tensor' applies; without them, name e2m1"},
    {"fp64 float64 double f64", "serves only as a type in a formula and for --compute; the widest format is fp32"},
    {"int4 int8 uint8 int16 int32 nf4", "is not a floating-point format, and only those are emulated"},
};

/* The rounding modes come first, in the order of enum rounding. */
static const char *const modifier_names[] = {"rne", "rna", "rtz", "up", "down", "sat", "ftz"};
enum { MODIFIER_SAT = ROUND_DOWN + 1, MODIFIER_FTZ };

static struct format from_layout(const struct named_layout *layout)
{
    struct format format = {.exp_bits = layout->exp_bits,
                            .frac_bits = layout->frac_bits,
                            .bias = layout->bias,
                            .specials = layout->specials,
                            .precision = layout->frac_bits + 1,
                            .emin = 1 - layout->bias};
    snprintf(format.name, sizeof format.name, "%s", layout->name);
    const int emax = (1 << format.exp_bits) - 1 - format.bias - (format.specials == SPECIALS_IEEE);
    const double steps_below_two = format.specials == SPECIALS_NAN_ONLY ? 2 : 1;
    format.max = (2 - steps_below_two * power_of_two(-format.frac_bits)) * power_of_two(emax);
    format.min_normal = power_of_two(format.emin);
    format.least = ldexp(1, format.emin - format.frac_bits);
    return format;
}

static bool parse_ieee(const char *name, const char *sizes, struct format *format, struct error *error)
{
    char *end;
    const long exp_bits = strtol(sizes, &end, 10);
    const long frac_bits = tolower((unsigned char)*end) == 'm' ? strtol(end + 1, &end, 10) : 0;
    if (*end || exp_bits < 2 || exp_bits > 8 || frac_bits < 1 || frac_bits > 23)
        return fail_input(error, "format '%.200s' is out of range: ieee_eXmY needs 2 <= X <= 8 and 1 <= Y <= 23", name);
    char canonical[16];
    snprintf(canonical, sizeof canonical, "ieee_e%ldm%ld", exp_bits, frac_bits);
    *format = from_layout(&(struct named_layout){canonical, (int)exp_bits, (int)frac_bits, (1 << (exp_bits - 1)) - 1,
                                                 SPECIALS_IEEE, NULL});
    return true;
}

static bool layout_is_named(const struct named_layout *layout, const char *name)
{
    return names_equal(name, layout->name) || name_in_list(name, layout->aliases);
}

static bool fail_unknown_format(const char *name, struct error *error)
{
    struct text all = {0};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        text_printf(&all, "%s%s %s", i ? " " : "", layouts[i].name, layouts[i].aliases);
    struct words known = words_split(text_string(&all), ' ');
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < known.count; i++)
        suggestion_consider(&suggestion, known.items[i]);
    fail_unknown(error, "format", &suggestion, "'actprec list' shows them all.");
    words_free(&known);
    text_free(&all);
    return false;
}

static bool parse_layout(const char *name, struct format *format, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (layout_is_named(&layouts[i], name)) {
            *format = from_layout(&layouts[i]);
            return true;
        }
    }
    const char *const sizes = name_after(name, "ieee_e");
    if (sizes)
        return parse_ieee(name, sizes, format, error);
    for (size_t i = 0; i < COUNT_OF(near_formats); i++)
        if (name_in_list(name, near_formats[i].names))
            return fail_input(error, "'%s' %s", name, near_formats[i].reason);
    return fail_unknown_format(name, error);
}

/* "sr", or "sr8" for 8 random bits. */
static bool is_stochastic(const char *modifier)
{
    const char *const bits = name_after(modifier, "sr");
    return bits && !bits[strspn(bits, "0123456789")];
}

static bool apply_modifiers(const struct words *words, struct format *format, struct error *error)
{
    bool seen[COUNT_OF(modifier_names)] = {false};
    const char *mode = NULL;
    for (size_t i = 1; i < words->count; i++) {
        size_t modifier;
        if (is_stochastic(words->items[i]))
            return fail_input(error, "stochastic rounding has no single result for an input, so only 'actprec tensor' "
                                     "takes it, and gives exact expectations");
        if (!name_choose(words->items[i], "modifier", modifier_names, COUNT_OF(modifier_names), &modifier, error))
            return false;
        if (modifier < MODIFIER_SAT) {
            if (mode)
                return fail_input(error, "two rounding modes, '%s' and '%s'; keep one", mode, words->items[i]);
            mode = words->items[i];
            format->rounding = (enum rounding)modifier;
        }
        const size_t length = strlen(format->name);
        if (!seen[modifier])
            snprintf(format->name + length, sizeof format->name - length, ":%s", modifier_names[modifier]);
        seen[modifier] = true;
    }
    format->saturate = seen[MODIFIER_SAT];
    format->flush = seen[MODIFIER_FTZ];
    if (format->flush)
        format->least = format->min_normal;
    return true;
}

static const char *without_prefix(const char *text)
{
    static const char *const prefixes[] = {"torch.", "precision::", "np.", "numpy.", "jnp.", "ml_dtypes."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (name_after(text, prefixes[i]))
            return name_after(text, prefixes[i]);
    return text;
}

bool format_parse(const char *text, struct format *format, struct error *error)
{
    struct words words = words_split(without_prefix(text), ':');
    const bool ok = parse_layout(words.items[0], format, error) &&
                    (apply_modifiers(&words, format, error) || fail_within(error, "'%.200s'", text));
    words_free(&words);
    return ok;
}

bool format_parse_type(const char *text, struct format *format, struct error *error)
{
    if (!layout_is_named(&fp64, without_prefix(text)))
        return format_parse(text, format, error);
    *format = from_layout(&fp64);
    return true;
}

/* One item of a list; a group passes its modifiers to each member. */
static bool add_item(const char *item, struct format_list *list, struct error *error)
{
    const char *members = item, *modifiers = "";
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const char *const rest = name_after(item, groups[i].name);
        if (rest && (!*rest || *rest == ':')) {
            members = groups[i].members;
            modifiers = rest;
        }
    }
    struct words names = words_split(members, ',');
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        char *const name = string_printf("%s%s", names.items[i], modifiers);
        struct format format;
        ok = format_parse(name, &format, error);
        if (ok)
            APPEND(list->items, list->count, format);
        free(name);
    }
    words_free(&names);
    return ok;
}

bool format_list_parse(const char *text, struct format_list *list, struct error *error)
{
    *list = (struct format_list){0};
    struct words items = words_split(text, ',');
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++)
        ok = add_item(items.items[i], list, error);
    words_free(&items);
    return ok;
}

struct format format_named(const char *text)
{
    struct format format;
    struct error error;
    const bool known = format_parse_type(text, &format, &error);
    assert(known);
    return format;
}

bool format_at(size_t index, struct format *format, const char **aliases)
{
    if (index >= COUNT_OF(layouts))
        return false;
    *format = from_layout(&layouts[index]);
    *aliases = layouts[index].aliases;
    return true;
}

struct format format_unmodified(const struct format *format)
{
    struct format named = *format;
    named.name[strcspn(named.name, ":")] = '\0';
    return from_layout(
        &(struct named_layout){named.name, named.exp_bits, named.frac_bits, named.bias, named.specials, NULL});
}

bool format_equal(const struct format *a, const struct format *b)
{
    return a->exp_bits == b->exp_bits && a->frac_bits == b->frac_bits && a->bias == b->bias &&
           a->specials == b->specials && a->rounding == b->rounding && a->saturate == b->saturate &&
           a->flush == b->flush;
}

bool format_holds(const struct format *wide, const struct format *narrow)
{
    const bool keeps_infinity = wide->specials == SPECIALS_IEEE && !wide->saturate;
    return wide->precision >= narrow->precision && wide->max >= narrow->max && wide->least <= narrow->least &&
           format_spacing(wide, narrow->min_normal) <= format_spacing(narrow, narrow->min_normal) &&
           (keeps_infinity || !isinf(format_infinity_result(narrow, false))) &&
           (wide->specials != SPECIALS_FNUZ || narrow->specials == SPECIALS_FNUZ);
}

int format_width(const struct format *format)
{
    return 1 + format->exp_bits + format->frac_bits;
}

const char *format_remark(const char *list)
{
    struct words names = words_split(list ? list : "", ',');
    bool names_torch = false;
    for (size_t i = 0; i < names.count; i++)
        names_torch |= name_in_list(names.items[i], "float8_e4m3fn torch.float8_e4m3fn");
    words_free(&names);
    return names_torch ? "PyTorch 2.10 casts an overflow to NaN in float8_e4m3fn, as here; newer releases saturate, "
                         "which is --fmt e4m3:sat."
                       : NULL;
}
