/* A function's main figures. A line appears only if it says something of some format. */
#include "sweep/words/tables.h"

#include "sweep/findings.h"
#include "sweep/words/sheet.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

static bool overflows(const struct row *row)
{
    return row->tally.totals.classes[CLASS_OVERFLOW].count > 0;
}

static bool overflow_is_likely(const struct row *row)
{
    return overflows(row) && !(row->safe_spread > 1);
}

static bool has_window(const struct row *row)
{
    return isfinite(row->window.hi);
}

static bool underflows_again(const struct row *row)
{
    return !isnan(row->window.underflow_again);
}

static bool underflow_is_noticed(const struct row *row)
{
    return row->underflow >= 1e-3;
}

static bool has_saturation(const struct row *row)
{
    return !isnan(row->saturation_size[0]);
}

static bool has_misrounded(const struct row *row)
{
    return row->tally.totals.misrounded > 0;
}

/* Stochastic rounding errs by up to 1 ULP, and only its bias tells a fair one from another. */
static bool has_bias(const struct row *row)
{
    const double error = row->tally.totals.worst.error;
    return row_is_biased(row) || (error > 0.9 && error <= 1);
}

static bool has_kinks(const struct row *row)
{
    return row->kink_count > 0 || isnan(row->kink_probability);
}

static bool has_faults(const struct row *row)
{
    return totals_faults(&row->tally.totals) > 0;
}

/* For a row in which nothing overflows. */
static const char *no_overflow_words(const struct row *row)
{
    const bool every_input = !row->spec->samples && !row->spec->inputs->histogram &&
                             span_length(row->spec->span) == row->spec->inputs->count;
    return every_input ? "never" : "none seen";
}

static void inputs_cell(struct table *table, const struct row *row)
{
    table_cell(table, TONE_PLAIN, "%s%s", digits_grouped(row->tally.totals.inputs).text,
               row->spec->samples ? " drawn" : "");
}

static void onset_cell(struct table *table, const struct row *row)
{
    const double onset = row->spec->input_count == 1 ? row->onset[CLASS_OVERFLOW] : row->least_equal_overflow;
    if (!overflows(row))
        table_cell(table, TONE_PLAIN, "%s", no_overflow_words(row));
    else
        table_cell(table, TONE_PLAIN, "%s", isnan(onset) ? "-" : input_digits(row->spec, onset).text);
}

static void overflow_cell(struct table *table, const struct row *row)
{
    table_cell(table, row->safe_spread <= 1 ? TONE_BAD : TONE_PLAIN, "%s",
               overflows(row) ? class_probability(row, CLASS_OVERFLOW).text : no_overflow_words(row));
}

static void window_cell(struct table *table, const struct row *row)
{
    struct text window = {0};
    add_window(&window, &row->window);
    table_cell(table, TONE_PLAIN, "%s", text_string(&window));
    text_free(&window);
}

static void size_cell(struct table *table, double size)
{
    table_cell(table, TONE_PLAIN, "%s", isnan(size) ? "-" : digits_rounded(size, 3).text);
}

static void underflow_again_cell(struct table *table, const struct row *row)
{
    size_cell(table, row->window.underflow_again);
}

static void saturation_start_cell(struct table *table, const struct row *row)
{
    size_cell(table, row->saturation_size[0]);
}

static void saturation_half_cell(struct table *table, const struct row *row)
{
    size_cell(table, row->saturation_size[1]);
}

static void underflow_cell(struct table *table, const struct row *row)
{
    table_cell(table, row->underflow >= WINDOW_UNDERFLOW ? TONE_WARNING : TONE_PLAIN, "%s",
               digits_probability(row->underflow, row_class_is_possible(row, CLASS_UNDERFLOW_ZERO)).text);
}

static void misrounded_cell(struct table *table, const struct row *row)
{
    table_cell(table, TONE_PLAIN, "%s", digits_grouped(row->tally.totals.misrounded).text);
}

static void bias_cell(struct table *table, const struct row *row)
{
    const double bias = totals_bias(&row->tally.totals);
    table_cell(table, TONE_PLAIN, "%s", isnan(bias) ? "-" : digits_rounded(rint(bias * 1e4) / 1e4 + 0.0, 2).text);
}

static void zero_cell(struct table *table, const struct row *row)
{
    table_cell(table, TONE_PLAIN, "%s", class_probability(row, CLASS_ZERO).text);
}

static void kink_cell(struct table *table, const struct row *row)
{
    table_cell(table, TONE_PLAIN, "%s",
               isnan(row->kink_probability) ? "not known" : digits_probability(row->kink_probability, false).text);
}

static void typical_cell(struct table *table, const struct row *row)
{
    const double mean = totals_weighted_ulp(&row->tally.totals);
    table_cell(table, TONE_PLAIN, "%s", isnan(mean) ? "-" : digits_rounded(mean, 2).text);
}

static void faults_cell(struct table *table, const struct row *row)
{
    table_cell(table, has_faults(row) ? TONE_BAD : TONE_PLAIN, "%s",
               digits_grouped(totals_faults(&row->tally.totals)).text);
}

static void add_line_if(struct sheet *sheet, struct selector selector, bool (*holds)(const struct row *),
                        cell_writer *write, const char *label, const char *more)
{
    if (any_column(sheet, selector, holds))
        add_line(sheet, selector, write, label, more);
}

/* Correctly rounded results need only their largest error. */
static void add_arithmetic(struct sheet *sheet, const struct row *like, bool named)
{
    const struct selector selector = {like, true};
    char *const words = arithmetic_words(like->spec);
    add_line(sheet, selector, error_cell, named ? "  Max ULP, " : "  Max ULP", named ? words : "");
    add_line_if(sheet, selector, has_misrounded, typical_cell, "    weighted mean", "");
    add_line_if(sheet, selector, has_bias, bias_cell, "    bias", "");
    add_line_if(sheet, selector, has_misrounded, misrounded_cell, "    misrounded inputs", "");
    add_line_if(sheet, selector, has_faults, faults_cell, "    spurious inf, NaN, 0, sign", "");
    free(words);
}

static bool same_figures(const struct totals *a, const struct totals *b)
{
    return a->misrounded == b->misrounded && totals_faults(a) == totals_faults(b) && a->worst.error == b->worst.error &&
           (!a->misrounded || a->ulp_sum == b->ulp_sum);
}

static bool arithmetics_differ(const struct sheet *sheet, enum order order)
{
    bool differ = false;
    for (struct group group = {0}; next_group(sheet->sweep, sheet->function, &group);)
        for (size_t i = 0; group.lead->spec->order == order && i < group.count; i++)
            differ |= !same_figures(&group.rows[i].tally.totals, &group.lead->tally.totals);
    return differ;
}

static void add_limits(struct sheet *sheet, const struct row *lead)
{
    const struct selector selector = {lead, false};
    const char *const size = distribution_size_name(&sheet->sweep->distribution);
    if (lead->spec->input_count < 3)
        add_line(sheet, selector, onset_cell, "  Overflows from ",
                 lead->spec->input_count == 1 ? "x =" : "|x| = |u| =");
    if (lead->spec->input_count > 1 || any_column(sheet, selector, overflow_is_likely))
        add_line(sheet, selector, overflow_cell, "  Chance of overflow", "");
    add_line_if(sheet, selector, has_window, window_cell, "  Format works for ", size);
    add_line_if(sheet, selector, underflows_again, underflow_again_cell, "    but 1% underflows from", "");
    if (any_column(sheet, selector, has_saturation)) {
        table_cell(sheet->table, TONE_PLAIN, "  Quadratic branch saturates");
        table_end_row(sheet->table);
        add_line(sheet, selector, saturation_start_cell, "    1% at ", size);
        add_line(sheet, selector, saturation_half_cell, "    50% at ", size);
    }
    add_line(sheet, selector, zero_cell, "  Exactly zero", "");
    add_line_if(sheet, selector, underflow_is_noticed, underflow_cell, "    by underflow", "");
    add_line_if(sheet, selector, has_kinks, kink_cell, "  Input exactly on a kink", "");
}

static void add_order(struct sheet *sheet, const struct row *lead)
{
    const struct sweep *const sweep = sheet->sweep;
    const char *const words = order_words(lead->spec->order);
    table_cell(sheet->table, TONE_HEADING, "%c%s", toupper(*words), words + 1);
    table_end_row(sheet->table);
    add_limits(sheet, lead);
    if (lead->spec->variant)
        return;
    const bool differ = arithmetics_differ(sheet, lead->spec->order);
    add_arithmetic(sheet, lead, differ);
    for (const struct row *row = sweep->rows; differ && row < sweep->rows + sweep->row_count; row++)
        if (row->spec->function == lead->spec->function && row->spec->order == lead->spec->order &&
            !same_line(row, lead) && is_first_on_line(sweep, row))
            add_arithmetic(sheet, row, true);
}

void add_figures(struct report *report, const struct sweep *sweep, const struct function *function)
{
    struct sheet sheet = {report_table(report, "lr", 1), sweep, function};
    unsigned orders = 0;
    for (struct group group = {0}; next_group(sweep, function, &group); orders |= 1U << group.lead->spec->order) {
        if (!orders) {
            add_line(&sheet, (struct selector){group.lead, false}, format_cell, "", "");
            add_line(&sheet, (struct selector){group.lead, false}, inputs_cell, "Inputs", "");
        }
        if (!(orders >> group.lead->spec->order & 1))
            add_order(&sheet, group.lead);
    }
}
