/* The variants of a function, ranked. */
#include "sweep/words/sheet.h"
#include "sweep/words/tables.h"

#include <ctype.h>
#include <stdlib.h>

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

static void ranking_cell(struct table *table, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    if (totals_faults(totals))
        table_cell(table, TONE_BAD, "%s (%s)", digits_ulp(totals_max_ulp(totals)).text,
                   digits_grouped(totals_faults(totals)).text);
    else
        error_cell(table, row);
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
    table_cell(sheet->table, TONE_HEADING, "%c%s, %s", toupper(*order), order + 1, words);
    table_end_row(sheet->table);
    free(words);
    for (size_t i = 0; i < count; i++)
        add_line(sheet, (struct selector){ranked_variants[i].row, true}, ranking_cell, "  ",
                 ranked_variants[i].row->spec->variant);
}

void add_variants(struct report *report, const struct sweep *sweep, const struct function *function)
{
    struct sheet sheet = {report_table(report, "lr", 1), sweep, function};
    for (int leading = 1; leading >= 0; leading--) {
        for (struct group group = {0}; next_group(sweep, function, &group);) {
            for (const struct row *row = group.rows; row < group.rows + group.count; row++) {
                if (row->spec->variant != function_variant(function, 0).name || (row == group.lead) != leading ||
                    !is_first_on_line(sweep, row))
                    continue;
                if (!sheet.table->count)
                    add_line(&sheet, (struct selector){row, false}, format_cell, "", "");
                add_ranking(&sheet, row);
            }
        }
    }
}
