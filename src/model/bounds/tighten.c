#include "model/bounds/tighten.h"

#include "base/memory.h"
#include "model/bounds/eigenvalue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_AT_ONCE = 512, MIN_TRIALS = 8 };

/* In multiplications, for one block and limit. */
static const double most_work = 0x1p41;
/* Aiming this far below the limit leaves room for the rounding of the last steps. */
static const double aim = 1 - 0x1p-12;

/* The form is a weighted sum of squares of terms. An ungated unit's one term is its s. A gated unit has two, since
 * max(a u, 0) <= (a + u)^2/4 and max(-a u, 0) <= (a - u)^2/4, once a and u are scaled to at most 1. */
struct form_term {
    size_t unit;
    double of_pre, of_up, offset; /* of_pre s + of_up s' + offset */
    double scale;                 /* of its weight */
};

struct form {
    const struct feed_forward *block;
    const struct majorant *majorant;
    struct form_term *terms;
    size_t count;
};

/* What an output's bound needs beside the eigenvalue. */
struct form_totals {
    double base, weight, offsets; /* the last is the root of the sum of weight times offset^2 */
};

static struct form_term gated_term(const struct feed_forward *block, size_t unit, double sign)
{
    const struct unit pre = block->pre.units[unit], up = block->up.units[unit];
    const double pre_scale = fabs(pre.centre) + pre.radius, up_scale = fabs(up.centre) + up.radius;
    if (pre_scale == 0 || up_scale == 0)
        return (struct form_term){.unit = unit};
    return (struct form_term){unit, pre.radius / pre_scale, sign * up.radius / up_scale,
                              fabs(pre.centre / pre_scale + sign * up.centre / up_scale) + ROUNDING,
                              pre_scale * up_scale / 4};
}

static struct form form_new(const struct feed_forward *block, const struct majorant *majorant)
{
    const size_t units = block->units, count = block->gated ? 2 * units : units;
    const struct form form = {block, majorant, allocate(count, sizeof(struct form_term)), count};
    for (size_t j = 0; j < units; j++) {
        form.terms[j] = block->gated ? gated_term(block, j, 1) : (struct form_term){.unit = j, .of_pre = 1, .scale = 1};
        if (block->gated)
            form.terms[units + j] = gated_term(block, j, -1);
    }
    return form;
}

static struct form_totals weigh_terms(const struct form *form, size_t output, double *weights)
{
    const struct feed_forward *const block = form->block;
    const struct matrix_panel units = {0, block->units};
    weigh_units(block, form->majorant->bend, output, units, weights);
    if (block->gated)
        weigh_units(block, form->majorant->opposed, output, units, weights + block->units);
    struct form_totals totals = {.base = form->majorant->base[output]};
    for (size_t m = 0; m < form->count; m++) {
        weights[m] *= form->terms[m].scale;
        totals.weight += weights[m];
        totals.offsets += weights[m] * form->terms[m].offset * form->terms[m].offset;
    }
    totals.offsets = sqrt(totals.offsets);
    return totals;
}

/* For a wedge by Cauchy-Schwarz, and for squares by Minkowski's inequality. */
static double bound_from(const struct form *form, struct form_totals totals, double eigenvalue)
{
    const double root = sqrt(eigenvalue) + totals.offsets;
    const double rest = form->majorant->shape == SHAPE_WEDGE ? root * sqrt(totals.weight) : root * root;
    return rounded_up(totals.base + rest, fabs(totals.base) + rest);
}

/* The eigenvalue at which that bound is the limit; 0 if there is none. */
static double eigenvalue_allowed(const struct form *form, struct form_totals totals, double limit)
{
    const double rest = greater(0, limit - totals.base);
    const double root = form->majorant->shape == SHAPE_WEDGE ? rest / sqrt(totals.weight) : sqrt(rest) - totals.offsets;
    return root > 0 && isfinite(root * root) ? root * root : 0;
}

static void fill_row(const struct form *form, struct form_term term, double factor, double *row)
{
    const struct feed_forward *const block = form->block;
    memset(row, 0, block->width * sizeof *row);
    add_multiple32(row, factor * term.of_pre, matrix32_row(block->pre.directions, term.unit), block->width);
    if (block->gated)
        add_multiple32(row, factor * term.of_up, matrix32_row(block->up.directions, term.unit), block->width);
}

/* A bound on the form without its offsets, refined until it is known which side of 1 that is on. */
static double form_eigenvalue(const struct form *form, const double *weights)
{
    const struct feed_forward *const block = form->block;
    const struct matrix sum = matrix_new(block->width, block->width), rows = matrix_new(ROWS_AT_ONCE, block->width);
    double mass = 0;
    for (size_t m = 0, filled = 0; m < form->count; m++) {
        if (weights[m] > 0)
            fill_row(form, form->terms[m], sqrt(weights[m]), matrix_row(rows, filled++));
        mass += 4 * weights[m]; /* no term is longer than 2 */
        if (filled == ROWS_AT_ONCE || (filled && m + 1 == form->count)) {
            add_outer_products(block->threads, matrix_rows(rows, (struct matrix_panel){0, filled}), sum);
            filled = 0;
        }
    }
    const double rounding = ROUNDING * (mass + 1), eigenvalue = eigenvalue_bound(block->threads, sum, 1 - rounding);
    free(rows.values);
    free(sum.values);
    return eigenvalue + rounding;
}

/* One eigenvalue serves several outputs if each term gets the greatest of their weights, each in units of the
 * eigenvalue that its output can afford. Returns whether all of them are now below the limit. */
static bool tighten_together(const struct form *form, const size_t *outputs, size_t count, double limit, double *bounds)
{
    double *const weights = allocate(form->count, sizeof *weights), *const most = allocate(form->count, sizeof *most);
    struct form_totals *const totals = allocate(count, sizeof *totals);
    bool possible = true;
    for (size_t i = 0; possible && i < count; i++) {
        totals[i] = weigh_terms(form, outputs[i], weights);
        const double allowed = eigenvalue_allowed(form, totals[i], aim * limit);
        possible = allowed > 0;
        for (size_t m = 0; possible && m < form->count; m++)
            most[m] = greater(most[m], weights[m] / allowed);
    }
    const double share = possible ? form_eigenvalue(form, most) : INFINITY;
    bool settled = possible;
    for (size_t i = 0; possible && i < count; i++) {
        const double candidate = bound_from(form, totals[i], share * eigenvalue_allowed(form, totals[i], aim * limit));
        if (candidate < bounds[outputs[i]])
            bounds[outputs[i]] = candidate;
        settled = settled && bounds[outputs[i]] <= limit;
    }
    free(totals);
    free(most);
    free(weights);
    return settled;
}

static size_t trials_allowed(const struct form *form)
{
    const double width = (double)form->block->width, work = width * width * ((double)form->count + 4 * width) / 2;
    return size_max(MIN_TRIALS, (size_t)(most_work / work));
}

/* The worst outputs come first, so that a hopeless block costs little. Groups grow while they succeed. */
void tighten(const struct feed_forward *block, double limit, struct out_bound *bound)
{
    const struct form form = form_new(block, &bound->majorant);
    size_t *const order = descending_order(bound->outputs, output_count(block));
    size_t unsettled = 0, done = 0;
    while (unsettled < output_count(block) && bound->outputs[order[unsettled]] > limit)
        unsettled++;
    for (size_t group = 1, trials = trials_allowed(&form); done < unsettled && group > 0 && trials > 0; trials--) {
        group = size_min(group, unsettled - done);
        const bool settled = tighten_together(&form, order + done, group, limit, bound->outputs);
        done += settled ? group : 0;
        group = settled ? group + (group + 1) / 2 : group / 2;
    }
    free(order);
    free(form.terms);
}
