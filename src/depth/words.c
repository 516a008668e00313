/* For each function and format: what becomes of the signal, which gain would hold it, and then the layers. */
#include "base/memory.h"
#include "depth/report.h"
#include "report/report.h"
#include "sweep/fields.h"

#include <math.h>

enum { SHOWN_LAYERS = 32 };

/* A slope within `neutral` of 1 neither restores nor amplifies. A signal holds if it ends within `level` of 1. */
static const double neutral = 0.02, level = 2;

static void add_paragraph(struct report *report, enum tone tone, const char *label, struct text *text)
{
    report_paragraph(report, tone, label, "%s", text_string(text));
    text_free(text);
}

static struct digits figure(double value, int significant)
{
    return isnan(value) ? (struct digits){"-"} : digits_rounded(value, significant);
}

static struct digits chance(double probability)
{
    return isnan(probability) ? (struct digits){"-"} : digits_probability(probability, true);
}

static void describe_clipping(const struct depth *depth, const struct descent *descent, struct text *text)
{
    const size_t first = descent->first_clipped;
    const struct depth_layer *const layer = &descent->layers[first - 1];
    const struct row_spec *const spec = descent->spec;
    if (first == descent->first_unsafe)
        text_printf(text, "Overflows at layer %zu: the result is beyond %s with probability %s", first,
                    spec->format.name, chance(layer->overflow_probability).text);
    else if (first == descent->first_input_overflow)
        text_printf(text, "The inputs overflow at layer %zu: they are beyond %s with probability %s", first,
                    spec->inputs->format.name, chance(layer->input_overflow_probability).text);
    else
        text_printf(text, "Fails at layer %zu: the formula gives no finite result with probability %s", first,
                    chance(layer->nonfinite_probability).text);
    text_printf(text, ", above the risk of %s.", figure(depth->sweep.risk, 3).text);
    if (first < depth->layer_count)
        text_add(text, " Later layers follow only what stays finite; a real network would not.");
}

static void describe_trend(const struct depth *depth, const struct descent *descent, struct text *text)
{
    const size_t count = depth->layer_count;
    const double last = descent->layers[count - 1].mean_square;
    const double factor = last / (count > 1 ? descent->layers[count - 2].mean_square : 1);
    const bool settled = fabs(factor - 1) < 1e-3;
    const char *const verb = last >= 1 / level && last <= level ? "Holds"
                             : settled                          ? "Settles"
                             : last < 1                         ? "Fades"
                                                                : "Grows";
    text_printf(text, "%s: the mean square goes from 1 to %s in %zu layer%s", verb, figure(last, 4).text, count,
                count == 1 ? "" : "s");
    if (!settled && count > 1)
        text_printf(text, ", and the last multiplies it by %s", figure(factor, 3).text);
    text_add(text, ". No layer overflows.");
}

static bool clips_first(const struct descent *descent)
{
    return descent->first_clipped && (!descent->first_vanished || descent->first_clipped <= descent->first_vanished);
}

static void describe_signal(const struct depth *depth, const struct descent *descent, struct text *text)
{
    const struct format *const format = &descent->spec->format;
    if (clips_first(descent))
        describe_clipping(depth, descent, text);
    else if (descent->first_vanished)
        text_printf(text, "Vanishes at layer %zu: the root mean square is below %s, the least positive %s value.",
                    descent->first_vanished, figure(format->least, 3).text, format->name);
    else
        describe_trend(depth, descent, text);
}

/* Overflow is worse than vanishing, and an earlier layer than a later one. Smaller is worse. */
static size_t rank_of(const struct descent *descent)
{
    if (clips_first(descent))
        return descent->first_clipped;
    return descent->first_vanished ? MAX_LAYERS + descent->first_vanished : SIZE_MAX;
}

static void summarise(struct report *report, const struct depth *depth)
{
    size_t worst = 0, failing = 0;
    for (size_t i = 0; i < depth->count; i++) {
        const struct descent *const descent = &depth->descents[i];
        const char *const other_kind = descent->first_vanished ? "vanishes" : "signal";
        struct text signal = {0};
        describe_signal(depth, descent, &signal);
        finding_add_row(report_find(report, clips_first(descent) ? "overflow" : other_kind, "%s in %s. %s",
                                    descent->spec->function->label, descent->spec->format.name, text_string(&signal)),
                        i);
        text_free(&signal);
        failing += rank_of(descent) < SIZE_MAX;
        worst = rank_of(descent) < rank_of(&depth->descents[worst]) ? i : worst;
    }
    if (depth->count > 1)
        text_printf(&report->summary, "The signal overflows or vanishes in %zu of %zu rows. The %s is ", failing,
                    depth->count, failing ? "worst" : "first");
    if (report->finding_count)
        text_printf(&report->summary, "%s Each layer's inputs are taken to be normal, with light tails.",
                    report->findings[worst].text);
}

static void add_signal(struct report *report, const struct depth *depth, const struct descent *descent)
{
    struct text text = {0};
    describe_signal(depth, descent, &text);
    add_paragraph(report, rank_of(descent) < SIZE_MAX ? TONE_BAD : TONE_HEADING, "Signal", &text);
}

static void add_gain(struct report *report, const struct descent *descent)
{
    const double slope = descent->steady_slope;
    const bool never_stable = descent->least_slope > 1 + neutral;
    struct text text = {0};
    if (never_stable)
        text_add(&text, "No gain is stable at the scales that the format holds. ");
    if (isnan(descent->steady_gain))
        text_add(&text, "No gain from 1e-6 to 1e6 keeps the mean square at 1.");
    else
        text_printf(&text, "A gain of %s keeps the mean square at 1", figure(descent->steady_gain, 4).text);
    if (slope > 1 + neutral)
        text_printf(&text, ", but each layer multiplies a small departure by %s.", figure(slope, 3).text);
    else if (slope < 1 - neutral)
        text_printf(&text, ", and each layer shrinks a small departure to %s of itself.", figure(slope, 3).text);
    else if (!isnan(descent->steady_gain))
        text_add(&text, ", and a small departure stays about as it is.");
    add_paragraph(report, never_stable ? TONE_WARNING : TONE_HEADING, "Gain", &text);
}

/* A long table keeps its start, its end, the layers at which something happens, and some evenly between. */
static bool is_shown(const struct depth *depth, const struct descent *descent, size_t number)
{
    const size_t stride = (depth->layer_count + SHOWN_LAYERS - 1) / SHOWN_LAYERS;
    return number % stride == 0 || number <= 3 || number == depth->layer_count || number == descent->first_clipped ||
           number == descent->first_unsafe || number == descent->first_vanished;
}

static void add_layers(struct report *report, const struct depth *depth, const struct descent *descent)
{
    const size_t clipped = descent->first_clipped;
    struct table *const table = report_table(report, "r", 1);
    table_headings(table, "layer,input sigma,mean square,zeros,overflow,input overflow");
    size_t shown = 0;
    for (size_t number = 1; number <= depth->layer_count; number++) {
        const struct depth_layer *const layer = &descent->layers[number - 1];
        if (!is_shown(depth, descent, number))
            continue;
        const enum tone tone = number == clipped || number == descent->first_vanished ? TONE_BAD
                               : clipped && number > clipped                          ? TONE_FAINT
                                                                                      : TONE_PLAIN;
        const struct digits cells[] = {digits_grouped(number),
                                       figure(layer->sigma, 4),
                                       figure(layer->mean_square, 4),
                                       chance(layer->zero_probability),
                                       chance(layer->overflow_probability),
                                       chance(layer->input_overflow_probability)};
        table_end_row(table);
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            table_cell(table, tone, "%s", cells[i].text);
        shown++;
    }
    if (shown < depth->layer_count)
        report_paragraph(report, TONE_FAINT, NULL, "Some layers are left out; --csv and --json have them all.");
}

static void add_heading(struct report *report, const struct depth *depth, const struct row_spec *spec)
{
    struct text text = {0};
    text_printf(&text, "%s%s%s in %s (arithmetic %s, formula %s), gain %s, bias %s", spec->function->label,
                spec->function->up ? " with u = " : "", spec->function->up ? spec->function->up : "", spec->format.name,
                arithmetic_name(&spec->arithmetic), row_impl_name(spec), figure(depth->gain, 9).text,
                figure(depth->bias, 9).text);
    report_heading(report, NULL, "%s", text_string(&text));
    text_free(&text);
}

void depth_report(struct report *report, const struct depth *depth)
{
    report->title = string_printf("A signal through %zu layers", depth->layer_count);
    summarise(report, depth);
    for (const struct descent *descent = depth->descents; descent < depth->descents + depth->count; descent++) {
        add_heading(report, depth, descent->spec);
        if (depth->count > 1)
            add_signal(report, depth, descent);
        add_gain(report, descent);
        if (depth->fan_in)
            report_paragraph(report, TONE_HEADING, "Dead",
                             "%s of first-layer units, with fan-in %s, get no positive input from any of %s samples.",
                             digits_probability(depth->dead_share, true).text, digits_grouped(depth->fan_in).text,
                             digits_grouped(depth->samples).text);
        add_layers(report, depth, descent);
    }
    report_heading(report, "Model",
                   "Wide layers at initialisation, without normalisation or residual paths. Weights have variance "
                   "gain/fan-in, so each layer's inputs are normal. Training changes all of this.");
}
