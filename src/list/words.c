#include "list/words.h"

#include "base/memory.h"
#include "base/names.h"
#include "numerics/expr/approx.h"
#include "numerics/format/values.h"
#include "report/report.h"
#include "sweep/fields.h"

#include <stdlib.h>

enum { NAME_COLUMN = 18, VARIANT_COLUMN = 23 };

static const char *const special_words[] = {[SPECIALS_IEEE] = "inf, NaN",
                                            [SPECIALS_NAN_ONLY] = "NaN",
                                            [SPECIALS_FNUZ] = "NaN, no -0",
                                            [SPECIALS_NONE] = "none"};

static void add_variant(struct report *report, const struct listed_variant *variant)
{
    char *const label = string_printf("    %s", variant->name);
    char *const text = string_printf("value: %s\ngrad: %s", variant->value, variant->grad);
    report_paragraph(report, TONE_PLAIN, label, "%s", text)->indent = VARIANT_COLUMN;
    free(label);
    free(text);
}

static void add_aliases(struct text *text, const struct listed_function *listed)
{
    struct words aliases = words_split(listed->aliases, ' ');
    for (size_t i = 0; *listed->aliases && i < aliases.count; i++) {
        const char *const preset = catalog_preset(aliases.items[i]);
        text_printf(text, "%s %s", i ? "" : "; also called", aliases.items[i]);
        if (preset)
            text_printf(text, " (with %s=%s)", listed->function->activation->parameters[0].name, preset);
    }
    words_free(&aliases);
}

static void add_function(struct report *report, const struct listed_function *listed, enum detail detail)
{
    const struct function *const function = listed->function;
    struct text text = {0};
    text_add(&text, function->definition);
    for (size_t i = 0; i < MAX_PARAMETERS && function->parameters[i]; i++)
        text_printf(&text, "%s%s=%s", i ? ":" : " with ", function->activation->parameters[i].name,
                    function->parameters[i]);
    for (size_t i = 0; detail == NAMES_OF_VARIANTS && i < listed->variant_count; i++)
        text_printf(&text, "%s%s", i ? ", " : "\nvariants: ", listed->variants[i].name);
    add_aliases(&text, listed);
    char *const label = string_printf("  %s", function->name);
    report_paragraph(report, TONE_HEADING, label, "%s", text_string(&text))->indent = NAME_COLUMN;
    free(label);
    text_free(&text);
}

void list_functions(struct report *report, const struct listed_function *functions, size_t count, enum detail detail,
                    const char *only_variant)
{
    report_heading(report, "Functions (--fn)", "%s", "");
    for (const struct listed_function *listed = functions; listed < functions + count; listed++) {
        add_function(report, listed, detail);
        for (size_t i = 0; detail == FORMULAS_OF_VARIANTS && i < listed->variant_count; i++)
            if (!only_variant || names_equal(only_variant, listed->variants[i].name))
                add_variant(report, &listed->variants[i]);
    }
}

void list_formats(struct report *report, const struct format_list *formats)
{
    report_heading(report, "Formats (--fmt)", "%s", "");
    struct table *const table = report_table(report, "lrrrrrrl", 1);
    table_headings(table, "Name,Bits,Precision,Largest,Least normal,Least positive,Finite values,Specials");
    for (const struct format *format = formats->items; format < formats->items + formats->count; format++) {
        table_end_row(table);
        table_cell(table, TONE_HEADING, "%s", format->name);
        table_cell(table, TONE_PLAIN, "%d", format_width(format));
        table_cell(table, TONE_PLAIN, "%d", format->precision);
        table_cell(table, TONE_PLAIN, "%s", digits_rounded(format->max, 6).text);
        table_cell(table, TONE_PLAIN, "2^%d", format->emin);
        table_cell(table, TONE_PLAIN, "2^%d", exponent_of(format->least));
        table_cell(table, TONE_PLAIN, "%s", digits_grouped(format_value_count(format)).text);
        table_cell(table, TONE_PLAIN, "%s", special_words[format->specials]);
    }
}

void list_vocabulary(struct report *report)
{
    report_paragraph(report, TONE_PLAIN, "", "%s",
                     "ieee_eXmY is any IEEE-style layout; fp8 is e4m3,e5m2; all is e4m3,e5m2,fp16,bf16,fp32. Framework "
                     "names such as torch.float8_e4m3fn work too. Modifiers: :rne :rna :rtz :up :down :sat :ftz")
        ->indent = 2;
    report_heading(report, "Formulas (--def, --impl, --grad-impl)", "%s", "");
    struct text text = {0};
    text_add(&text, "x pi inf + - * / ^ < <= > >= == != && || ! pow");
    for (enum op op = 0; op < OP_COUNT; op++)
        if (op_table[op].notation == NOTATION_FUNCTION)
            text_printf(&text, " %s", op_table[op].name);
    text_add(&text, "; a format's name is a cast, and 't=...;' binds a name. A catalogue function called by name is "
                    "one operation. Types come from .float(), .half(), .to(T) and their like, fp64 "
                    "included.\nApproximate steps, for --approx worst: approx(a, rel=, abs=, ulp=)");
    for (size_t i = 0; intrinsic_at(i); i++)
        text_printf(&text, " %s", intrinsic_at(i)->name);
    report_paragraph(report, TONE_PLAIN, "", "%s", text_string(&text))->indent = 2;
    text_free(&text);
}

static json_t *words_json(const char *list)
{
    json_t *const array = json_array();
    struct words words = words_split(list, ' ');
    for (size_t i = 0; *list && i < words.count; i++)
        json_array_append_new(array, json_string(words.items[i]));
    words_free(&words);
    return array;
}

json_t *function_json(const struct listed_function *listed)
{
    const struct function *const function = listed->function;
    json_t *const variants = json_array();
    for (const struct listed_variant *v = listed->variants; v < listed->variants + listed->variant_count; v++)
        json_array_append_new(variants,
                              json_pack("{s:s, s:s, s:s}", "name", v->name, "value", v->value, "grad", v->grad));
    return json_pack("{s:s, s:s, s:o, s:o, s:s, s:o}", "kind", "function", "name", function->name, "aliases",
                     words_json(listed->aliases), "parameters", parameters_json(function), "definition",
                     function->definition, "variants", variants);
}

json_t *format_json(const struct format *format)
{
    const char *aliases = "", *others;
    struct format named;
    for (size_t i = 0; format_at(i, &named, &others); i++)
        aliases = strcmp(named.name, format_unmodified(format).name) == 0 ? others : aliases;
    return json_pack("{s:s, s:s, s:o, s:i, s:i, s:f, s:f, s:f, s:o, s:b, s:b}", "kind", "format", "name", format->name,
                     "aliases", words_json(aliases), "bits", format_width(format), "precision", format->precision,
                     "max", format->max, "min_normal", format->min_normal, "least", format->least, "values",
                     json_count(format_value_count(format)), "infinity", format->specials == SPECIALS_IEEE, "nan",
                     format->specials != SPECIALS_NONE);
}
