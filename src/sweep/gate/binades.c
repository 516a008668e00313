#include "sweep/gate/binades.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>

const char *const figure_names[FIGURE_COUNT] = {"max",        "mean",      "spurious_nonfinite", "spurious_zero",
                                                "wrong_sign", "undecided", "nonfinite_overflow", "wrong_overflow",
                                                "waived"};

enum input_class figure_class(enum figure figure)
{
    static const enum input_class classes[FIGURE_COUNT] = {[FIGURE_SPURIOUS_NONFINITE] = CLASS_SPURIOUS_NONFINITE,
                                                           [FIGURE_SPURIOUS_ZERO] = CLASS_SPURIOUS_ZERO,
                                                           [FIGURE_WRONG_SIGN] = CLASS_WRONG_SIGN,
                                                           [FIGURE_UNDECIDED] = CLASS_UNDECIDED,
                                                           [FIGURE_NONFINITE_OVERFLOW] = CLASS_OVERFLOW,
                                                           [FIGURE_WRONG_OVERFLOW] = CLASS_OVERFLOW};
    return classes[figure];
}

int binade_number(const struct format *format, double x)
{
    const int field = fabs(x) < format->min_normal ? 0 : exponent_of(x) - format->emin + 1;
    return signbit(x) ? -1 - field : field;
}

struct digits binade_label(const struct format *format, int number)
{
    const int field = number < 0 ? -1 - number : number;
    struct digits label = {{number < 0 ? '-' : '+', '0'}};
    if (field > 0)
        snprintf(label.text + 1, sizeof label.text - 1, "2^%d", field - 1 + format->emin);
    return label;
}

static void fill_figures(struct binade *binade)
{
    const struct totals *const totals = &binade->counted;
    binade->figure[FIGURE_MAX] = totals_max_ulp(totals);
    binade->figure[FIGURE_MEAN] = totals_mean_ulp(totals);
    for (enum figure figure = FIGURE_SPURIOUS_NONFINITE; figure <= FIGURE_UNDECIDED; figure++)
        binade->figure[figure] = (double)totals->classes[figure_class(figure)].count;
    binade->figure[FIGURE_WRONG_OVERFLOW] = totals->wrong_overflows;
    binade->figure[FIGURE_NONFINITE_OVERFLOW] = (double)(totals->became[BECAME_INF] + totals->became[BECAME_NAN]);
}

struct binades binades_of(const struct row *row, struct waivers waivers)
{
    struct binades binades = {0};
    for (size_t i = 0; i < row->bands.count; i++) {
        const struct band *const band = &row->bands.items[i];
        const int number = binade_number(&row->spec->inputs->format, row_x(row->spec, band->span.first));
        if (binades.count == 0 || binades.items[binades.count - 1].number != number)
            APPEND(binades.items, binades.count, (struct binade){number, band->span, totals_empty(), {0}});
        struct binade *const binade = &binades.items[binades.count - 1];
        const struct totals counted = band_counted(row, band, waivers);
        binade->span.last = band->span.last;
        totals_merge(&binade->counted, &counted);
        binade->figure[FIGURE_WAIVED] += (double)(band->totals.inputs - counted.inputs);
        fill_figures(binade);
    }
    return binades;
}
