#include "output/explanation.h"

#include "output/style.h"
#include "output/sweep/json.h"
#include "output/sweep/phrases.h"

#include <math.h>
#include <stdlib.h>

enum { SHOWN_DIGITS = 9 };

static struct digits shown(double value)
{
    return isnan(value) ? (struct digits){"NaN"} : digits_rounded(value, SHOWN_DIGITS);
}

/* An unrounded result is held within these, so it may stand for something further out. */
static struct digits shown_unrounded(double value)
{
    if (isfinite(value) && fabs(value) >= power_of_two(PROXY_EXPONENT))
        return (struct digits){"beyond 1e180 in size"};
    if (value != 0 && fabs(value) < power_of_two(1 - PROXY_EXPONENT))
        return (struct digits){"below 1e-180 in size"};
    return digits_rounded(value, 6);
}

static void add_operands(struct text *text, const struct explained_step *step)
{
    for (int k = 0; k < step->operand_count; k++)
        text_printf(text, "%s%s", k ? " and " : "", shown(step->operand[k]).text);
}

static char *cause_in_words(const struct explanation *explanation)
{
    const struct explained_step *const step = explanation->culprit;
    const struct format *const format = step->format;
    struct text text = {0};
    text_printf(&text, "%s ", step->text);
    switch (explanation->cause) {
    case CAUSE_OVERFLOW:
        text_printf(&text, "is %s, but %s ends at %s, so it becomes %s.", shown_unrounded(step->unrounded).text,
                    format->name, format_digits(format, format->max).text, shown(step->value).text);
        break;
    case CAUSE_UNDERFLOW:
        text_printf(&text, "is %s, below %s's smallest normal number, %s, so it becomes %s.",
                    shown_unrounded(step->unrounded).text, format->name, format_digits(format, format->min_normal).text,
                    shown(step->value).text);
        break;
    case CAUSE_CANCELLATION:
        text_add(&text, "is given ");
        add_operands(&text, step);
        text_printf(
            &text,
            ". The leading digits cancel, and those that matter were already rounded away: it gives %s instead of %s.",
            shown(step->value).text, digits_rounded(step->exact, 6).text);
        break;
    case CAUSE_INVALID:
        text_add(&text, "is given ");
        add_operands(&text, step);
        text_printf(&text, ", where it has no real value, so it gives %s.", shown(step->value).text);
        break;
    default:
        text_printf(&text, "adds the most error: it gives %s instead of %s.", shown(step->value).text,
                    shown(step->exact).text);
    }
    return text_take(&text);
}

static void print_outcome(const struct page *page, const struct explanation *explanation)
{
    const struct row_spec *const spec = explanation->spec;
    const struct classification *const classified = &explanation->classified;
    char *const arithmetic = arithmetic_words(spec);
    struct text text = {0};
    text_printf(&text, "%s of %.300s in %s (%s) at ", order_words(spec->order), spec->function->label,
                spec->format.name, arithmetic);
    add_input(&text, spec, explanation->input);
    text_printf(&text, "\ngives %s", shown(explanation->computed).text);
    if (!isfinite(explanation->input[0]))
        text_add(&text, ".");
    else if (truth_standing(explanation->truth) != VALUE_KNOWN)
        text_add(&text, classified->classes >> CLASS_UNDEFINED & 1 ? "; the definition has no real value there."
                                                                   : "; the exact result could not be decided.");
    else if (!classified->measured)
        text_printf(&text, "; the exact result is %s, which %s.", shown_unrounded(explanation->truth.value).text,
                    classified->classes >> CLASS_OVERFLOW & 1 ? "overflows whatever the formula"
                                                              : "the format can hold");
    else if (classified->misrounded)
        text_printf(&text, "; the correct result is %s. The error is %s ULP.", shown(classified->correct).text,
                    digits_ulp(classified->ulps).text);
    else
        text_add(&text, ", which is correctly rounded.");
    page_paragraph(page, 0, TONE_PLAIN, "The", text_string(&text));
    text_free(&text);
    free(arithmetic);
}

void explanation_write_text(FILE *out, const struct explanation *explanation)
{
    static const char *const headings[] = {"", "Step", "Exact", "Rounded", "Rel. error"};
    const struct page page = page_on(out);
    print_outcome(&page, explanation);
    if (explanation->count == 0)
        return;
    struct grid grid = {.alignment = "rlr"};
    for (size_t i = 0; i < sizeof headings / sizeof *headings; i++)
        grid_cell(&grid, TONE_HEADING, "%s", headings[i]);
    for (const struct explained_step *step = explanation->steps; step < explanation->steps + explanation->count;
         step++) {
        const enum tone tone = step == explanation->culprit ? TONE_BAD : step->feeds_result ? TONE_PLAIN : TONE_FAINT;
        const bool fits = strlen(step->text) <= STEP_TEXT_WIDTH;
        grid_end_row(&grid);
        grid_cell(&grid, tone, "%s#%td", step == explanation->culprit ? "-> " : "", step - explanation->steps + 1);
        grid_cell(&grid, tone, "%.*s%s", fits ? STEP_TEXT_WIDTH : STEP_TEXT_WIDTH - 3, step->text, fits ? "" : "...");
        grid_cell(&grid, tone, "%s", isnan(step->exact) ? "-" : shown(step->exact).text);
        grid_cell(&grid, tone, "%s", shown(step->value).text);
        grid_cell(&grid, tone, "%s",
                  !step->feeds_result  ? "not used"
                  : isnan(step->exact) ? "-"
                                       : digits_rounded(step->relative_error, 2).text);
    }
    fputc('\n', out);
    grid_print(&grid, &page, 2);
    if (!explanation->culprit)
        return;
    char *const label = string_printf("Cause: %s.", cause_names[explanation->cause]), *const words =
                                                                                          cause_in_words(explanation);
    fputc('\n', out);
    page_paragraph(&page, 0, TONE_BAD, label, words);
    free(label);
    free(words);
}

static json_t *step_json(const struct explained_step *step)
{
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:b}", "op", step->op, "text", json_text(step->text), "value",
                     json_double(step->value), "exact", json_figure(step->exact), "relative_error",
                     json_figure(isnan(step->exact) ? NAN : step->relative_error), "used", step->feeds_result);
}

json_t *explanation_json(const struct sweep *sweep, const struct explanation *explanation)
{
    json_t *const json = row_identity_json(sweep, explanation->spec), *const steps = json_array(),
                  *culprit = json_null();
    for (int k = 0; k < explanation->spec->input_count; k++)
        json_object_set_new(json, input_names[k], json_double(explanation->input[k]));
    for (size_t i = 0; i < explanation->count; i++)
        json_array_append_new(steps, step_json(&explanation->steps[i]));
    if (explanation->culprit) {
        culprit = step_json(explanation->culprit);
        json_object_set_new(culprit, "step", json_count((uint64_t)(explanation->culprit - explanation->steps)));
        json_object_set_new(culprit, "cause", json_string(cause_names[explanation->cause]));
    }
    json_object_set_new(json, "computed", json_double(explanation->computed));
    json_object_set_new(json, "correct",
                        truth_standing(explanation->truth) == VALUE_KNOWN ? json_double(explanation->classified.correct)
                                                                          : json_null());
    json_object_set_new(json, "ulp",
                        json_figure(explanation->classified.measured ? explanation->classified.ulps : NAN));
    json_object_set_new(json, "steps", steps);
    json_object_set_new(json, "culprit", culprit);
    return json;
}
