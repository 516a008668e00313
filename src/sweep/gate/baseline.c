#include "sweep/gate/baseline.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

size_t special_index(double x)
{
    return isnan(x) ? 2 : x < 0;
}

/* Six decimals, or twelve digits if that is fewer. Many errors are short binary fractions that would be ties here,
 * where the last bit of a sum could tip them; the nudge moves the ties to where errors seldom fall. */
static double rounded_error(double error)
{
    return error < 1e6 ? rint(error * 1e6 + 0.001) / 1e6 : strtod(digits_rounded(error, 12).text, NULL);
}

/* Rounding moves an error by up to 5.01e-7, or by 5e-12 of itself, and each of two sweeps may be 2e-7 off. */
double record_slack(double recorded)
{
    return 1e-6 + 1e-11 * recorded;
}

bool record_lay_out(struct baseline_row *record, struct error *error)
{
    const char *const range = record->key.field[KEY_RANGE];
    const struct format *const input = &record->input;
    double lo = -INFINITY, hi = INFINITY;
    if (!format_parse(record->key.field[KEY_INPUT], &record->input, error) ||
        (range && !range_parse(range, &lo, &hi, error)))
        return false;
    const uint64_t first = format_count_below(input, lo), end = format_count_below(input, nextafter(hi, INFINITY));
    if (first >= end)
        return fail_input(error, "its range holds no %s value", input->name);
    record->first = binade_number(input, format_value(input, first));
    record->last = binade_number(input, format_value(input, end - 1));
    return true;
}

static void add_binade(struct baseline_row *record, int number, const double figure[FIGURE_COUNT])
{
    struct binade_run next = {number, number, {0}};
    struct binade_run *const last = record->run_count ? &record->runs[record->run_count - 1] : NULL;
    bool same = last != NULL;
    for (enum figure f = 0; f < FIGURE_COUNT; f++) {
        next.figure[f] = figure_is_error(f) ? rounded_error(figure[f]) : figure[f];
        same = same && same_value(next.figure[f], last->figure[f]);
    }
    if (same)
        last->last = number;
    else
        APPEND(record->runs, record->run_count, next);
}

void record_fill(struct baseline_row *record, const struct row *row, struct waivers waivers)
{
    static const double no_inputs[FIGURE_COUNT] = {[FIGURE_MAX] = NAN, [FIGURE_MEAN] = NAN};
    const struct binades binades = binades_of(row, waivers);
    size_t next = 0;
    for (int number = record->first; number <= record->last; number++) {
        const bool found = next < binades.count && binades.items[next].number == number;
        add_binade(record, number,
                   row->spec->samples ? binades.items->figure
                   : found            ? binades.items[next].figure
                                      : no_inputs);
        next += found;
    }
    free(binades.items);
    for (size_t i = 0; i < row->special_count; i++)
        record->at_limit[special_index(row->special[i].x)] = special_is_limit(row, &row->special[i]);
}

const double *record_figures(const struct baseline_row *record, int binade)
{
    const struct binade_run *run = record->runs;
    while (run->last < binade)
        run++;
    return run->figure;
}

/* A record begins with its key, so this compares either. */
static int compare_keys(const void *a, const void *b)
{
    return key_compare(a, b);
}

bool baseline_sort(struct baseline *baseline, struct error *error)
{
    qsort(baseline->records, baseline->count, sizeof *baseline->records, compare_keys);
    for (size_t i = 1; i < baseline->count; i++) {
        if (key_compare(&baseline->records[i - 1].key, &baseline->records[i].key) != 0)
            continue;
        char *const title = key_title(&baseline->records[i].key);
        error_set(error, STATUS_BAD_INPUT, "two rows are both '%.400s', so a baseline cannot tell them apart", title);
        free(title);
        return false;
    }
    return true;
}

struct baseline_row *baseline_find(const struct baseline *baseline, const struct key *key)
{
    return bsearch(key, baseline->records, baseline->count, sizeof *baseline->records, compare_keys);
}

void baseline_free(struct baseline *baseline)
{
    for (size_t i = 0; i < baseline->count; i++) {
        key_free(&baseline->records[i].key);
        free(baseline->records[i].runs);
    }
    free(baseline->records);
    *baseline = (struct baseline){0};
}
