/* One row by band of input, for --by-range. */
#include "base/memory.h"
#include "sweep/words/phrases.h"
#include "sweep/words/tables.h"

static void count_cell(struct table *table, enum tone tone, uint64_t count, uint64_t all)
{
    table_cell(table, count ? tone : TONE_FAINT, "%s",
               !count         ? "."
               : count == all ? "all"
                              : digits_grouped(count).text);
}

void add_breakdown(struct report *report, const struct row *row)
{
    struct table *const table = report_table(report, "r", 2);
    table_headings(table, "From,To,Inputs,Max ULP,Mean ULP,Overflow,Zero,Spurious");
    const struct band *const bands = row->breakdown.items;
    for (size_t i = 0; i < row->breakdown.count; i++) {
        const struct totals *const totals = &bands[i].totals;
        table_end_row(table);
        table_cell(table, TONE_PLAIN, "%s", input_digits(row->spec, row_x(row->spec, bands[i].span.first)).text);
        table_cell(table, TONE_PLAIN, "%s", input_digits(row->spec, row_x(row->spec, bands[i].span.last)).text);
        table_cell(table, TONE_PLAIN, "%s", digits_grouped(totals->inputs).text);
        /* Below 1e-6 ULP the figures are not promised. */
        const double figures[] = {totals_max_ulp(totals), totals_mean_ulp(totals)};
        for (size_t k = 0; k < COUNT_OF(figures); k++)
            table_cell(table, figures[k] > 1 ? TONE_WARNING : TONE_PLAIN, "%s",
                       figures[k] > 0 && figures[k] < 1e-6 ? "< 1e-6" : digits_ulp(figures[k]).text);
        count_cell(table, TONE_WARNING, totals->classes[CLASS_OVERFLOW].count, totals->inputs);
        count_cell(table, TONE_PLAIN, totals->classes[CLASS_ZERO].count, totals->inputs);
        count_cell(table, TONE_BAD, totals_faults(totals), totals->inputs);
    }
}
