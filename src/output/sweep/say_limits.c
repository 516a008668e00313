/* Findings that hold whatever the formula. */
#include "output/sweep/sentences.h"

#include "output/style.h"

#include <math.h>

static void add_became(struct text *text, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    bool first = true;
    for (int b = 0; b < BECAME_COUNT; b++) {
        if (!totals->became[b])
            continue;
        text_add(text, first ? "" : " or ");
        first = false;
        if (b == BECAME_MAX)
            text_printf(text, "the largest value, %s", format_digits(&row->spec->format, row->spec->format.max).text);
        else
            text_add(text, b == BECAME_INF ? "infinity" : b == BECAME_NAN ? "NaN" : "a value that is too small");
    }
}

static void add_overflow_inputs(struct text *text, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    if (row->spec->input_count > 1) {
        text_printf(text, "%s of %s %s give ", digits_grouped(totals->classes[CLASS_OVERFLOW].count).text,
                    digits_grouped(totals->inputs).text,
                    row->spec->samples            ? "samples"
                    : row->spec->input_count == 2 ? "pairs"
                                                  : "triples");
        add_became(text, row);
        if (!isnan(row->least_equal_overflow))
            text_printf(text, ", from |x| = |u| = %s", input_digits(row->spec, row->least_equal_overflow).text);
        return;
    }
    add_class_inputs(text, row, CLASS_OVERFLOW, OPEN_ENDS);
    text_add(text, " gives ");
    add_became(text, row);
    const size_t count = row->threshold_count <= 2 ? row->threshold_count : 0;
    for (size_t i = 0; i < count; i++)
        text_printf(text, "%s%s%s",
                    i           ? " and "
                    : count > 1 ? " (exact thresholds "
                                : " (exact threshold ",
                    digits_rounded(row->thresholds[i], 6).text, i + 1 == count ? ")" : "");
}

static void add_shares_lost(struct text *text, const struct sweep *sweep, const struct row *row)
{
    const struct overflow_growth *const growth = &row->growth;
    text_add(text, growth->of_quadratic_branch ? "\nShare of the quadratic branch lost: "
                                               : "\nShare of inputs that overflow: ");
    for (int i = 0; i < OVERFLOW_SHARES; i++) {
        const double size = growth->size[i], share = growth->share[i];
        const double shown = share >= 0.1 && share < 0.99 ? rint(100 * share) / 100 : share;
        text_printf(text, "%s at %s%s%s%s", digits_probability(shown, true).text,
                    i ? "" : distribution_size_name(&sweep->distribution), i ? "" : " ",
                    digits_rounded(size, size < 1e6 ? 6 : 3).text, i + 1 < OVERFLOW_SHARES ? ", " : ".");
    }
}

void say_overflow(struct text *text, const struct sweep *sweep, const struct row *row)
{
    const struct share overflow = row->tally.totals.classes[CLASS_OVERFLOW];
    if (!overflow.count)
        return;
    add_overflow_inputs(text, row);
    text_add(text, ".");
    if (overflow.probability >= sweep->risk || isnan(row->safe_scale))
        text_printf(text, " Under %s that is %s of the inputs.", sweep_distribution_name(sweep),
                    class_probability(row, CLASS_OVERFLOW).text);
    if (row->safe_scale > 0) {
        if (sweep->risk == 1e-6)
            text_add(text, " One input in a million overflows");
        else
            text_printf(text, " %s of the inputs overflow", digits_probability(sweep->risk, true).text);
        text_printf(text, " at %s %s%s.", distribution_size_name(&sweep->distribution),
                    digits_rounded(row->safe_scale * distribution_size(&sweep->distribution), 3).text,
                    sweep->distribution.location == 0 || sweep->distribution.kind == DIST_LOGNORMAL ||
                            (sweep->distribution.kind == DIST_UNIFORM &&
                             sweep->distribution.location == -sweep->distribution.scale)
                        ? ""
                        : ", the mean scaled alike");
    }
    if (row->spec->order != sweep->rows->spec->order)
        return;
    if (row->safe_scale > 0)
        add_shares_lost(text, sweep, row);
    const struct format plain = format_unmodified(&row->spec->format);
    if (format_width(&plain) == 8 && !row->spec->format.saturate)
        text_printf(text, "\nA saturating cast gives %s instead; the usual pipeline is --fmt %s:sat --in bf16.",
                    format_digits(&plain, plain.max).text, plain.name);
}

void say_clipped_inputs(struct text *text, const struct sweep *sweep, const struct row *row)
{
    const struct format *const in = &row->spec->inputs->format;
    const double beyond = row->inputs_beyond;
    if (beyond >= sweep->risk && !sweep->ranged && row->spec->order == sweep->rows->spec->order)
        text_printf(text,
                    "Under %s, %s of the inputs are themselves beyond %s, and count as its outermost values. A wider "
                    "--in takes them as they are.",
                    sweep->distribution.name, digits_probability(beyond, true).text, in->name);
}

/* A part of the zeros: in points of the percentage before it, unless it is too small for that. */
static void add_part(struct text *text, const struct row *row, enum input_class kind, const char *what)
{
    const double probability = row->tally.totals.classes[kind].probability;
    if (probability >= 1e-4)
        text_printf(text, "%s points are %s", digits_rounded(100 * probability, probability < 0.1 ? 2 : 3).text, what);
    else
        text_printf(text, "%s is %s", class_probability(row, kind).text, what);
}

void say_zeros(struct text *text, const struct sweep *sweep, const struct row *row)
{
    const struct share *const classes = row->tally.totals.classes;
    const bool underflow = classes[CLASS_UNDERFLOW_ZERO].count > 0, spurious = classes[CLASS_SPURIOUS_ZERO].count > 0;
    /* The table has every share; a sentence is for one that will be noticed, or for a lone format. */
    const double noticed = row->spec->order == sweep->rows->spec->order ? classes[CLASS_ZERO].probability
                                                                        : classes[CLASS_UNDERFLOW_ZERO].probability;
    const bool lone = sweep->rows[sweep->row_count - 1].spec->inputs == sweep->rows->spec->inputs &&
                      row->spec->order == sweep->rows->spec->order;
    if (!classes[CLASS_ZERO].count || (noticed < 1e-3 && !lone))
        return;
    text_printf(text, "%s under %s", class_probability(row, CLASS_ZERO).text, sweep_distribution_name(sweep));
    if (underflow) {
        text_add(text, ", of which ");
        add_part(text, row, CLASS_UNDERFLOW_ZERO, "underflow");
        if (row->spec->input_count == 1) {
            text_add(text, " (");
            add_class_inputs(text, row, CLASS_UNDERFLOW_ZERO, OPEN_ENDS);
            text_add(text, ")");
        }
    }
    if (spurious) {
        text_add(text, underflow ? " and " : ", of which ");
        add_part(text, row, CLASS_SPURIOUS_ZERO, sweep->request.source ? "the kernel's fault" : "the formula's fault");
    }
    text_add(text, underflow || spurious ? "." : ", all of them true zeros.");
}

void say_kinks(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    for (size_t i = 0; i < row->kink_count; i++)
        text_printf(text, "%s%s", i ? " and " : "It jumps at x = ", input_digits(row->spec, row->kinks[i]).text);
    if (row->kink_count)
        text_add(text,
                 ". Frameworks differ on its value there; the table says how often an input rounds to exactly that.");
}

void say_unknowns(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    for (enum input_class kind = CLASS_UNDEFINED; kind <= CLASS_UNDECIDED; kind++) {
        const uint64_t count = row->tally.totals.classes[kind].count;
        if (!count)
            continue;
        text_printf(text, "%s%s for ", text->length ? "\n" : "",
                    kind == CLASS_UNDEFINED ? "The definition has no real value"
                                            : "The exact result could not be decided");
        add_class_inputs(text, row, kind, OPEN_ENDS);
        text_printf(text, ". No other figure includes %s input%s.", count == 1 ? "that" : "those",
                    count == 1 ? "" : "s");
        if (kind == CLASS_UNDECIDED)
            text_add(text, " Simplify the definition, or narrow --range.");
    }
}
