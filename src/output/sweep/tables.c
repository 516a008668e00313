#include "output/sweep/tables.h"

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
struct line {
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
           a->spec->implementation.name == b->spec->implementation.name;
}

/* The next format's row on a line. `*row` is NULL where that format has none. */
static bool next_column(const struct sheet *sheet, struct line line, struct group *group, const struct row **row)
{
    do {
        if (!next_group(sheet->sweep, sheet->function, group))
            return false;
    } while (group->lead->spec->order != line.like->spec->order);
    *row = line.exactly ? NULL : group->lead;
    for (size_t i = 0; line.exactly && i < group->count; i++)
        *row = same_line(&group->rows[i], line.like) ? &group->rows[i] : *row;
    return true;
}

static bool any_column(const struct sheet *sheet, struct line line, bool (*holds)(const struct row *))
{
    const struct row *row;
    for (struct group group = {0}; next_column(sheet, line, &group, &row);)
        if (row && holds(row))
            return true;
    return false;
}

static void add_line(struct sheet *sheet, struct line line, cell_writer *write, const char *label, const char *more)
{
    const struct row *row;
    grid_cell(&sheet->grid, TONE_PLAIN, "%s%s", label, more);
    for (struct group group = {0}; next_column(sheet, line, &group, &row);)
        row ? write(&sheet->grid, row) : grid_cell(&sheet->grid, TONE_PLAIN, "-");
    grid_end_row(&sheet->grid);
}

static bool overflows(const struct row *row)
{
    return row->tally.totals.classes[CLASS_OVERFLOW].count > 0;
}

static bool has_safe_scale(const struct row *row)
{
    return !isnan(row->safe_scale);
}

static bool has_kinks(const struct row *row)
{
    return row->kink_count > 0;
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

/* The overflowing input nearest zero. */
static void onset_cell(struct grid *grid, const struct row *row)
{
    const struct runs *const runs = &row->tally.runs[CLASS_OVERFLOW];
    double onset = row->least_equal_overflow;
    for (size_t i = 0; i < 2 * runs->kept; i++) {
        const double x = row_x(row->spec, i % 2 ? runs->spans[i / 2].last : runs->spans[i / 2].first);
        onset = fabs(onset) < fabs(x) ? onset : x;
    }
    grid_cell(grid, TONE_PLAIN, "%s",
              !overflows(row) ? no_overflow_words(row)
              : isnan(onset)  ? "-"
                              : input_digits(row->spec, onset).text);
}

static void overflow_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, row->safe_scale <= 1 ? TONE_BAD : TONE_PLAIN, "%s",
              overflows(row) ? class_probability(row, CLASS_OVERFLOW).text : no_overflow_words(row));
}

static void safe_cell(struct grid *grid, const struct row *row)
{
    const double size = row->safe_scale * distribution_size(&row->spec->inputs->distribution);
    grid_cell(grid, TONE_PLAIN, "%s",
              !isnan(size)                           ? digits_rounded(size, 3).text
              : overflows(row) || row->spec->samples ? "-"
                                                     : "any");
}

static void zero_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, TONE_PLAIN, "%s", class_probability(row, CLASS_ZERO).text);
}

static void kink_cell(struct grid *grid, const struct row *row)
{
    grid_cell(grid, TONE_PLAIN, "%s", digits_probability(row->kink_probability, false).text);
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

static void add_arithmetic(struct sheet *sheet, const struct row *like)
{
    const struct line line = {like, true};
    char *const words = arithmetic_words(like->spec);
    add_line(sheet, line, error_cell, "  Max ULP, ", words);
    add_line(sheet, line, typical_cell, "    weighted mean", "");
    if (any_column(sheet, line, has_faults))
        add_line(sheet, line, faults_cell, "    spurious inf, NaN, 0 or sign", "");
    free(words);
}

static bool is_first_on_line(const struct sweep *sweep, const struct row *row)
{
    for (const struct row *earlier = row; earlier > sweep->rows && earlier[-1].spec->function == row->spec->function;
         earlier--)
        if (same_line(earlier - 1, row))
            return false;
    return true;
}

static void add_order(struct sheet *sheet, const struct row *lead)
{
    const struct sweep *const sweep = sheet->sweep;
    const struct line line = {lead, false};
    const char *const words = order_words(lead->spec->order);
    grid_cell(&sheet->grid, TONE_HEADING, "%c%s", toupper(*words), words + 1);
    grid_end_row(&sheet->grid);
    if (lead->spec->input_count < 3 && any_column(sheet, line, overflows))
        add_line(sheet, line, onset_cell, "  Overflows from ", lead->spec->input_count == 1 ? "x =" : "|x| = |u| =");
    add_line(sheet, line, overflow_cell, "  Chance of overflow", "");
    if (any_column(sheet, line, has_safe_scale))
        add_line(sheet, line, safe_cell, "  Safe up to ", distribution_size_name(&sweep->distribution));
    add_line(sheet, line, zero_cell, "  Exactly zero", "");
    if (any_column(sheet, line, has_kinks))
        add_line(sheet, line, kink_cell, "  Input exactly on a kink", "");
    if (sweep->all_variants && lead->spec->implementation.name)
        return;
    add_arithmetic(sheet, lead);
    for (const struct row *row = sweep->rows; row < sweep->rows + sweep->row_count; row++)
        if (row->spec->function == lead->spec->function && row->spec->order == lead->spec->order &&
            !same_line(row, lead) && is_first_on_line(sweep, row))
            add_arithmetic(sheet, row);
}

void print_summary(const struct page *page, const struct sweep *sweep, const struct function *function)
{
    struct sheet sheet = {{.alignment = "lr"}, sweep, function};
    unsigned orders = 0;
    for (struct group group = {0}; next_group(sweep, function, &group); orders |= 1U << group.lead->spec->order) {
        if (!orders) {
            add_line(&sheet, (struct line){group.lead, false}, format_cell, "", "");
            add_line(&sheet, (struct line){group.lead, false}, inputs_cell, "Inputs", "");
        }
        if (!(orders >> group.lead->spec->order & 1))
            add_order(&sheet, group.lead);
    }
    grid_print(&sheet.grid, page, 1);
}

struct entrant {
    const struct row *row;
    double nonfinite, faults, error; /* over all formats; a smaller one ranks higher, in this order */
};

static int compare_entrants(const void *first, const void *second)
{
    const struct entrant *const a = first, *const b = second;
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
static void add_contest(struct sheet *sheet, const struct row *first)
{
    const size_t count = function_variant_count(first->spec->function);
    struct entrant entrants[MAX_VARIANTS];
    for (size_t i = 0; i < count; i++) {
        entrants[i] = (struct entrant){.row = first + i};
        const struct row *row;
        for (struct group group = {0}; next_column(sheet, (struct line){first + i, true}, &group, &row);) {
            entrants[i].nonfinite += row ? (double)row->tally.totals.classes[CLASS_SPURIOUS_NONFINITE].count : 0;
            entrants[i].faults += row ? (double)totals_faults(&row->tally.totals) : 0;
            entrants[i].error += row ? row->tally.totals.worst.error : 0;
        }
    }
    qsort(entrants, count, sizeof *entrants, compare_entrants);
    char *const words = arithmetic_words(first->spec);
    const char *const order = order_words(first->spec->order);
    grid_cell(&sheet->grid, TONE_HEADING, "%c%s, %s", toupper(*order), order + 1, words);
    grid_end_row(&sheet->grid);
    free(words);
    for (size_t i = 0; i < count; i++)
        add_line(sheet, (struct line){entrants[i].row, true}, ranking_cell, "  ",
                 entrants[i].row->spec->implementation.name);
}

void print_ranking(const struct page *page, const struct sweep *sweep, const struct function *function)
{
    struct sheet sheet = {{.alignment = "lr"}, sweep, function};
    for (int leading = 1; leading >= 0; leading--) {
        for (struct group group = {0}; next_group(sweep, function, &group);) {
            for (const struct row *row = group.rows; row < group.rows + group.count; row++) {
                if (row->spec->implementation.name != function_variant(function, 0).name ||
                    (row == group.lead) != leading || !is_first_on_line(sweep, row))
                    continue;
                if (!sheet.grid.count)
                    add_line(&sheet, (struct line){row, false}, format_cell, "", "");
                add_contest(&sheet, row);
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
