#include "output/sweep/tables.h"

#include "analysis/sweep/findings.h"
#include "base/memory.h"
#include "output/sweep/phrases.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

struct sheet {
    struct grid grid;
    const struct sweep *sweep;
    const struct function *function;
};

/* Which row of each format a line shows: that with the order of `like`, and if `exactly`, its arithmetic and variant.
 */
struct selector {
    const struct row *like;
    bool exactly;
};

typedef void cell_writer(struct grid *grid, const struct row *row);

static bool same_arithmetic(const struct row *a, const struct row *b)
{
    char *const first = arithmetic_words(a->spec), *const second = arithmetic_words(b->spec);
    const bool same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

static bool same_line(const struct row *a, const struct row *b)
{
    return a->spec->function == b->spec->function && a->spec->order == b->spec->order && same_arithmetic(a, b) &&
           a->spec->variant == b->spec->variant;
}

/* The next format's row on a line. `*row` is NULL where that format has none. */
static bool next_column(const struct sheet *sheet, struct selector selector, struct group *group,
                        const struct row **row)
{
    do {
        if (!next_group(sheet->sweep, sheet->function, group))
            return false;
    } while (group->lead->spec->order != selector.like->spec->order);
    *row = selector.exactly ? NULL : group->lead;
    for (size_t i = 0; selector.exactly && i < group->count; i++)
        *row = same_line(&group->rows[i], selector.like) ? &group->rows[i] : *row;
    return true;
}

static bool any_column(const struct sheet *sheet, struct selector selector, bool (*holds)(const struct row *))
{
    const struct row *row;
    for (struct group group = {0}; next_column(sheet, selector, &group, &row);)
        if (row && holds(row))
            return true;
    return false;
}

static void add_line(struct sheet *sheet, struct selector selector, cell_writer *write, const char *label,
                     const char *more)
{
    const struct row *row;
    grid_cell(&sheet->grid, TONE_PLAIN, "%s%s", label, more);
    for (struct group group = {0}; next_column(sheet, selector, &group, &row);)
        row ? write(&sheet->grid, row) : grid_cell(&sheet->grid, TONE_PLAIN, "-");
    grid_end_row(&sheet->grid);
}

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

static void format_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, TONE_HEADING, "%s", row->spec->format.name);
}

static void inputs_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, TONE_PLAIN, "%s%s", digits_grouped(row->tally.totals.inputs).text,
              row->spec->samples ? " drawn" : "");
}

static void onset_cell(struct grid *grid, const struct row *row)
{
    const double onset = row->spec->input_count == 1 ? row->onset[CLASS_OVERFLOW] : row->least_equal_overflow;
    if (!overflows(row))
        grid_cell(grid, TONE_PLAIN, "%s", no_overflow_words(row));
    else
        grid_cell(grid, TONE_PLAIN, "%s", isnan(onset) ? "-" : input_digits(row->spec, onset).text);
}

static void overflow_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, row->safe_spread <= 1 ? TONE_BAD : TONE_PLAIN, "%s",
              overflows(row) ? class_probability(row, CLASS_OVERFLOW).text : no_overflow_words(row));
}

static void window_cell(struct grid *grid, const struct row *row)
{
    struct text window = {0};
    add_window(&window, &row->window);
    grid_cell(grid, TONE_PLAIN, "%s", text_string(&window));
    text_free(&window);
}

static void size_cell(struct grid *grid, double size)
{
    grid_cell(grid, TONE_PLAIN, "%s", isnan(size) ? "-" : digits_rounded(size, 3).text);
}

static void underflow_again_cell(struct grid *grid, const struct row *row)
{
    size_cell(grid, row->window.underflow_again);
}

static void saturation_start_cell(struct grid *grid, const struct row *row)
{
    size_cell(grid, row->saturation_size[0]);
}

static void saturation_half_cell(struct grid *grid, const struct row *row)
{
    size_cell(grid, row->saturation_size[1]);
}

static void underflow_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, row->underflow >= WINDOW_UNDERFLOW ? TONE_WARNING : TONE_PLAIN, "%s",
              digits_probability(row->underflow, row_class_is_possible(row, CLASS_UNDERFLOW_ZERO)).text);
}

static void misrounded_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, TONE_PLAIN, "%s", digits_grouped(row->tally.totals.misrounded).text);
}

static void bias_cell(struct grid *grid, const struct row *row)
{
    const double bias = totals_bias(&row->tally.totals);
    grid_cell(grid, TONE_PLAIN, "%s", isnan(bias) ? "-" : digits_rounded(rint(bias * 1e4) / 1e4 + 0.0, 2).text);
}

static void zero_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, TONE_PLAIN, "%s", class_probability(row, CLASS_ZERO).text);
}

static void kink_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, TONE_PLAIN, "%s",
              isnan(row->kink_probability) ? "not known" : digits_probability(row->kink_probability, false).text);
}

static void error_cell(struct grid *grid, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    grid_cell(grid, totals->worst.error > 1 ? TONE_WARNING : TONE_PLAIN, "%s", digits_ulp(totals_max_ulp(totals)).text);
}

static void typical_cell(struct grid *grid, const struct row *row)
{
    const double mean = totals_weighted_ulp(&row->tally.totals);
    grid_cell(grid, TONE_PLAIN, "%s", isnan(mean) ? "-" : digits_rounded(mean, 2).text);
}

static void faults_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, has_faults(row) ? TONE_BAD : TONE_PLAIN, "%s",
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

static bool is_first_on_line(const struct sweep *sweep, const struct row *row)
{
    for (const struct row *earlier = row; earlier > sweep->rows && earlier[-1].spec->function == row->spec->function;
         earlier--)
        if (same_line(earlier - 1, row))
            return false;
    return true;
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
        grid_cell(&sheet->grid, TONE_PLAIN, "  Quadratic branch saturates");
        grid_end_row(&sheet->grid);
        add_line(sheet, selector, saturation_start_cell, "    1% at ", size);
        add_line(sheet, selector, saturation_half_cell, "    50% at ", size);
    }
    add_line(sheet, selector, zero_cell, "  Exactly zero", "");
    add_line_if(sheet, selector, underflow_is_noticed, underflow_cell, "    lost to underflow", "");
    add_line_if(sheet, selector, has_kinks, kink_cell, "  Input exactly on a kink", "");
}

static void add_order(struct sheet *sheet, const struct row *lead)
{
    const struct sweep *const sweep = sheet->sweep;
    const char *const words = order_words(lead->spec->order);
    grid_cell(&sheet->grid, TONE_HEADING, "%c%s", toupper(*words), words + 1);
    grid_end_row(&sheet->grid);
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

void print_figures(const struct page *page, const struct sweep *sweep, const struct function *function)
{
    struct sheet sheet = {{.alignment = "lr"}, sweep, function};
    unsigned orders = 0;
    for (struct group group = {0}; next_group(sweep, function, &group); orders |= 1U << group.lead->spec->order) {
        if (!orders) {
            add_line(&sheet, (struct selector){group.lead, false}, format_cell, "", "");
            add_line(&sheet, (struct selector){group.lead, false}, inputs_cell, "Inputs", "");
        }
        if (!(orders >> group.lead->spec->order & 1))
            add_order(&sheet, group.lead);
    }
    grid_print(&sheet.grid, page, 1);
}

struct ranked_variant {
    const struct row *row;
    double nonfinite, faults, error; /* over all formats; a smaller one ranks higher, in this order */
};

static int compare_ranked_variants(const void *first, const void *second)
{
    const struct ranked_variant *const a = first, *const b = second;
    const double gap = a->nonfinite != b->nonfinite ? a->nonfinite - b->nonfinite
                       : a->faults != b->faults     ? a->faults - b->faults
                       : a->error != b->error       ? a->error - b->error
                                                    : (double)(a->row - b->row);
    return (gap > 0) - (gap < 0);
}

static void ranking_cell(struct grid *grid, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    if (has_faults(row))
        grid_cell(grid, TONE_BAD, "%s (%s)", digits_ulp(totals_max_ulp(totals)).text,
                  digits_grouped(totals_faults(totals)).text);
    else
        error_cell(grid, row);
}

/* The variants of one arithmetic are consecutive rows. */
static size_t rank_variants(const struct sheet *sheet, const struct row *first,
                            struct ranked_variant ranked_variants[MAX_VARIANTS])
{
    const size_t count = function_variant_count(first->spec->function);
    for (size_t i = 0; i < count; i++) {
        ranked_variants[i] = (struct ranked_variant){.row = first + i};
        const struct row *row;
        for (struct group group = {0}; next_column(sheet, (struct selector){first + i, true}, &group, &row);) {
            ranked_variants[i].nonfinite += row ? (double)row->tally.totals.classes[CLASS_SPURIOUS_NONFINITE].count : 0;
            ranked_variants[i].faults += row ? (double)totals_faults(&row->tally.totals) : 0;
            ranked_variants[i].error += row ? row->tally.totals.worst.error : 0;
        }
    }
    qsort(ranked_variants, count, sizeof *ranked_variants, compare_ranked_variants);
    return count;
}

const struct row *best_variant(const struct sweep *sweep, const struct function *function)
{
    struct group group = {0};
    struct ranked_variant ranked_variants[MAX_VARIANTS];
    if (!next_group(sweep, function, &group) || !group.lead->spec->variant || !group.lead->tally.totals.measured.count)
        return NULL;
    return rank_variants(&(struct sheet){.sweep = sweep, .function = function}, group.lead, ranked_variants) > 1
               ? ranked_variants->row
               : NULL;
}

static void add_ranking(struct sheet *sheet, const struct row *first)
{
    struct ranked_variant ranked_variants[MAX_VARIANTS];
    const size_t count = rank_variants(sheet, first, ranked_variants);
    char *const words = arithmetic_words(first->spec);
    const char *const order = order_words(first->spec->order);
    grid_cell(&sheet->grid, TONE_HEADING, "%c%s, %s", toupper(*order), order + 1, words);
    grid_end_row(&sheet->grid);
    free(words);
    for (size_t i = 0; i < count; i++)
        add_line(sheet, (struct selector){ranked_variants[i].row, true}, ranking_cell, "  ",
                 ranked_variants[i].row->spec->variant);
}

void print_ranking(const struct page *page, const struct sweep *sweep, const struct function *function)
{
    struct sheet sheet = {{.alignment = "lr"}, sweep, function};
    for (int leading = 1; leading >= 0; leading--) {
        for (struct group group = {0}; next_group(sweep, function, &group);) {
            for (const struct row *row = group.rows; row < group.rows + group.count; row++) {
                if (row->spec->variant != function_variant(function, 0).name || (row == group.lead) != leading ||
                    !is_first_on_line(sweep, row))
                    continue;
                if (!sheet.grid.count)
                    add_line(&sheet, (struct selector){row, false}, format_cell, "", "");
                add_ranking(&sheet, row);
            }
        }
    }
    grid_print(&sheet.grid, page, 1);
}

static void count_cell(struct grid *grid, enum tone tone, uint64_t count, uint64_t all)
{
    grid_cell(grid, count ? tone : TONE_FAINT, "%s", !count ? "." : count == all ? "all" : digits_grouped(count).text);
}

void print_breakdown(const struct page *page, const struct row *row)
{
    static const char *const headings[] = {"From",     "To",       "Inputs", "Max ULP",
                                           "Mean ULP", "Overflow", "Zero",   "Spurious"};
    struct grid grid = {.alignment = "r"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_cell(&grid, TONE_HEADING, "%s", headings[i]);
    const struct band *const bands = row->breakdown.items;
    for (size_t i = 0; i < row->breakdown.count; i++) {
        const struct totals *const totals = &bands[i].totals;
        grid_end_row(&grid);
        grid_cell(&grid, TONE_PLAIN, "%s", input_digits(row->spec, row_x(row->spec, bands[i].span.first)).text);
        grid_cell(&grid, TONE_PLAIN, "%s", input_digits(row->spec, row_x(row->spec, bands[i].span.last)).text);
        grid_cell(&grid, TONE_PLAIN, "%s", digits_grouped(totals->inputs).text);
        /* Below 1e-6 ULP the figures are not promised. */
        const double figures[] = {totals_max_ulp(totals), totals_mean_ulp(totals)};
        for (size_t k = 0; k < COUNT_OF(figures); k++)
            grid_cell(&grid, figures[k] > 1 ? TONE_WARNING : TONE_PLAIN, "%s",
                      figures[k] > 0 && figures[k] < 1e-6 ? "< 1e-6" : digits_ulp(figures[k]).text);
        count_cell(&grid, TONE_WARNING, totals->classes[CLASS_OVERFLOW].count, totals->inputs);
        count_cell(&grid, TONE_PLAIN, totals->classes[CLASS_ZERO].count, totals->inputs);
        count_cell(&grid, TONE_BAD, totals_faults(totals), totals->inputs);
    }

    grid_print(&grid, page, 2);
}
