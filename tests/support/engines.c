#include "support/engines.h"

#include "base/memory.h"
#include "support/check.h"
#include "sweep/conclude.h"
#include "sweep/fields.h"

#include <stdlib.h>

struct result {
    double x, y;
    struct classification classified;
};

struct results {
    const struct format *format;
    struct result *items;
    size_t count;
};

static char command[4096];

static bool collect(void *context, const struct block *block)
{
    struct results *results = context;
    for (size_t i = 0; i < block->n; i++)
        APPEND(results->items, results->count,
               (struct result){block->x[i], block->y[i], classify_lane(results->format, block, i)});
    return true;
}

static bool near(double a, double b, double tolerance)
{
    return identical(a, b) || fabs(a - b) <= tolerance * fabs(b) + 5e-7;
}

/* Returns false if only the fast engine decided some input, which it may for a user's formula. */
static bool compare_inputs(struct sweep *sweep, const struct row_spec *spec)
{
    struct results by[2] = {{.format = &spec->format}, {.format = &spec->format}};
    struct error error;
    for (enum engine engine = ENGINE_FAST; engine <= ENGINE_MPFR; engine++) {
        sweep->run.engine = engine;
        assert_true(row_visit(spec, &sweep->run, collect, &by[engine], &error));
    }
    bool decided = true;
    for (size_t i = 0; i < by[0].count; i++) {
        const struct result *fast = &by[ENGINE_FAST].items[i], *plain = &by[ENGINE_MPFR].items[i];
        if (!spec->function->activation && plain->classified.classes == 1U << CLASS_UNDECIDED &&
            fast->classified.classes != plain->classified.classes)
            decided = false;
        else if (!identical(fast->y, plain->y) || !same_value(fast->classified.correct, plain->classified.correct) ||
                 fast->classified.classes != plain->classified.classes ||
                 !near(fast->classified.ulps, plain->classified.ulps, 5e-7))
            fail_msg("%s\nat %a: y %a and %a, correct %a and %a, classes %x and %x, %.9g and %.9g ULP", command,
                     fast->x, fast->y, plain->y, fast->classified.correct, plain->classified.correct,
                     fast->classified.classes, plain->classified.classes, fast->classified.ulps,
                     plain->classified.ulps);
    }
    free(by[0].items);
    free(by[1].items);
    return decided;
}

static struct row run_with(const struct sweep *sweep, const struct row_spec *spec, enum engine engine,
                           const struct lanes *lanes)
{
    const struct row_detail totals_only = {0};
    struct run_options options = sweep->run;
    options.engine = engine;
    options.lanes = lanes;
    struct segments segments = {0};
    struct error error;
    assert_true(row_run(spec, &totals_only, &options, &segments, &error));
    return row_fold(spec, &totals_only, &segments);
}

static void expect(bool holds, const char *condition)
{
    if (!holds)
        fail_msg("%s\nthe figures differ: not %s", command, condition);
}

#define EXPECT(condition) expect(condition, #condition)

/* An error of 5e-7 ULP is as large as that share of the spacing at y. */
static bool near_absolutely(const struct format *format, const struct peak *a, const struct peak *b)
{
    return fabs(a->error - b->error) <= 5e-7 * (fabs(b->error) + format_spacing(format, fmax(fabs(a->y), fabs(b->y))));
}

static void compare_totals(const struct format *format, const struct totals *a, const struct totals *b)
{
    EXPECT(a->inputs == b->inputs && a->measured.count == b->measured.count);
    EXPECT(a->misrounded == b->misrounded);
    EXPECT(a->wrong_overflows == b->wrong_overflows);
    EXPECT(fmax(a->shortfall.error, 0) == fmax(b->shortfall.error, 0));
    EXPECT(memcmp(a->became, b->became, sizeof a->became) == 0);
    for (int c = 0; c < CLASS_COUNT; c++)
        EXPECT(a->classes[c].count == b->classes[c].count && a->unexcused[c].count == b->unexcused[c].count);
    EXPECT(near(a->worst.error, b->worst.error, 5e-7));
    EXPECT(near(a->worst_unexcused.error, b->worst_unexcused.error, 5e-7));
    EXPECT(near_absolutely(format, &a->worst_abs, &b->worst_abs));
    EXPECT(near(totals_mean_ulp(a), totals_mean_ulp(b), 5e-7));
    EXPECT(!a->measured.count || fabs(totals_bias(a) - totals_bias(b)) <= 5e-7 * (1 + totals_mean_ulp(b)));
    if (a->reversals.uncounted || b->reversals.uncounted)
        return;
    EXPECT(a->reversals.count == b->reversals.count);
    EXPECT(a->reversals.first[0] == b->reversals.first[0] && a->reversals.first[1] == b->reversals.first[1]);
}

static void compare_figures(const struct row *fast, const struct row *plain)
{
    const struct tally *a = &fast->tally, *b = &plain->tally;
    compare_totals(&fast->spec->format, &a->totals, &b->totals);
    EXPECT(near(totals_weighted_ulp(&a->totals), totals_weighted_ulp(&b->totals), 5e-4));
    EXPECT(near(a->totals.nonfinite.error, b->totals.nonfinite.error, 0x1p-32) || fast->spec->input_count == 1);
    for (int c = 0; c < CLASS_COUNT; c++) {
        EXPECT(fabs(a->totals.classes[c].probability - b->totals.classes[c].probability) <=
               1e-7 * b->totals.classes[c].probability + 1e-300);
        EXPECT(a->runs[c].count == b->runs[c].count);
        for (size_t i = 0; i < a->runs[c].kept; i++)
            EXPECT(memcmp(&a->runs[c].spans[i], &b->runs[c].spans[i], sizeof(struct span)) == 0);
    }
    if (a->totals.worst_abs.error == b->totals.worst_abs.error && fast->spec->input_count > 1)
        EXPECT(a->totals.worst_abs.y == b->totals.worst_abs.y);
    EXPECT(fast->overflows.count == plain->overflows.count);
    for (size_t i = 0; i < fast->overflows.count; i++)
        EXPECT(memcmp(&fast->overflows.items[i], &plain->overflows.items[i], sizeof(struct strip)) == 0);
}

/* The fast engine's row, which every instruction set must give. */
static struct row run_fast(const struct sweep *sweep, const struct row_spec *spec)
{
    struct row best = run_with(sweep, spec, ENGINE_FAST, lanes_at(0));
    json_t *json = row_json(sweep, &best);
    for (size_t k = 1; lanes_at(k); k++) {
        struct row other = run_with(sweep, spec, ENGINE_FAST, lanes_at(k));
        json_t *other_json = row_json(sweep, &other);
        if (!json_equal(json, other_json))
            fail_msg("%s\n%s differs from %s", command, lanes_at(k)->name, lanes_at(0)->name);
        json_decref(other_json);
        row_free(&other);
    }
    json_decref(json);
    return best;
}

static void compare_row(struct sweep *sweep, const struct row_spec *spec)
{
    const bool decided = spec->input_count > 1 || compare_inputs(sweep, spec);
    struct row plain = run_with(sweep, spec, ENGINE_MPFR, lanes_at(0)), fast = run_fast(sweep, spec);
    if (decided && (spec->function->activation || !plain.tally.totals.classes[CLASS_UNDECIDED].count))
        compare_figures(&fast, &plain);
    row_free(&fast);
    row_free(&plain);
}

void prepare_sweep(struct request request, struct sweep *sweep)
{
    struct error error;
    request.text[OPTION_THREADS] = "1";
    if (!sweep_prepare(&request, sweep, &error))
        fail_msg("%s", error.message);
}

static void restrict_row(const struct sweep *sweep, struct row_spec *spec, struct span span)
{
    spec->span = span;
    struct text text = {0};
    for (int i = 0; i < OPTION_COUNT; i++)
        if (sweep->request.text[i])
            text_printf(&text, " --%s '%s'", option_table[i].name, sweep->request.text[i]);
    snprintf(command, sizeof command, "actprec%s --range %a:%a (%s %s)", text_string(&text), row_x(spec, span.first),
             row_x(spec, span.last), spec->function->activation ? spec->function->name : "", order_names[spec->order]);
    text_free(&text);
}

void compare_around(struct sweep *sweep, uint64_t centre, uint64_t reach)
{
    for (struct row_spec *spec = sweep->specs; spec < sweep->specs + sweep->row_count; spec++) {
        restrict_row(
            sweep, spec,
            (struct span){centre > reach ? centre - reach : 0, size_min(centre + reach, spec->inputs->count - 1)});
        compare_row(sweep, spec);
    }
}

struct visit {
    const struct row_spec *spec;
    double atol;
    bool weighs;
    struct totals totals;
    struct evaluation last; /* y is NaN unless it was measured */
};

/* Neighbours whose r doubles cannot tell apart leave the count unknown. */
static void visit_neighbours(struct visit *visit, struct evaluation next)
{
    struct reversals *reversals = &visit->totals.reversals;
    const double rise = next.r - visit->last.r, step = next.y - visit->last.y;
    if (fabs(step) > 0 && fabs(rise) <= 0x1p-36 * fabs(next.r) + 0x1p-185)
        reversals->uncounted = true;
    if (step * rise < 0 && reversals->count++ == 0)
        memcpy(reversals->first, (double[]){visit->last.x, next.x}, sizeof reversals->first);
    visit->last = next;
}

static void visit_peak(struct peak *peak, double error, struct evaluation at)
{
    if (error > peak->error)
        *peak = (struct peak){error, {at.x}, at.y};
}

static bool visit_block(void *context, const struct block *block)
{
    struct visit *visit = context;
    struct totals *totals = &visit->totals;
    for (size_t i = 0; i < block->n; i++) {
        const struct classification one = classify_lane(&visit->spec->format, block, i);
        const struct evaluation at = {block->x[i], one.measured ? block->y[i] : NAN, block->r[i]};
        const uint64_t position = visit->spec->span.first + totals->inputs++;
        const bool excused = is_excused(&one, visit->atol);
        totals->misrounded += one.misrounded;
        if (one.classes >> CLASS_OVERFLOW & 1 && isfinite(block->y[i])) {
            const double largest = visit->spec->format.max,
                         gap = fabs(block->y[i] - (signbit(one.correct) ? -largest : largest));
            totals->wrong_overflows += gap > format_spacing(&visit->spec->format, largest);
            totals->shortfall.error =
                fmax(totals->shortfall.error, gap / format_spacing(&visit->spec->format, largest));
        }
        totals->became[one.became] += one.classes >> CLASS_OVERFLOW & 1;
        for (int c = 0; one.classes >> c; c++) {
            totals->classes[c].count += one.classes >> c & 1;
            totals->unexcused[c].count += !excused && one.classes >> c & 1;
        }
        visit_neighbours(visit, at);
        if (!one.measured)
            continue;
        const double weight = visit->weighs ? inputs_mass(visit->spec->inputs, (struct span){position, position}) : 0;
        totals->measured = (struct share){totals->measured.count + 1, totals->measured.probability + weight};
        totals->ulp_sum += one.ulps;
        totals->bias_sum += one.bias;
        totals->weighted_sum += weight * one.ulps;
        visit_peak(&totals->worst, one.ulps, at);
        visit_peak(&totals->worst_abs, one.abs_error, at);
        visit_peak(&totals->worst_unexcused, excused ? -1 : one.ulps, at);
    }
    return true;
}

void compare_with_visit(struct sweep *sweep, double lo, double hi, enum engine engine)
{
    for (struct row_spec *spec = sweep->specs; spec < sweep->specs + sweep->row_count; spec++) {
        struct span span;
        struct error error;
        assert_true(inputs_within(spec->inputs, lo, hi, &span));
        restrict_row(sweep, spec, span);
        struct visit visit = {spec, sweep->run.atol, engine == ENGINE_MPFR, totals_empty(), {.y = NAN}};
        sweep->run.engine = engine;
        assert_true(row_visit(spec, &sweep->run, visit_block, &visit, &error));
        struct row row = run_fast(sweep, spec);
        if (!visit.totals.classes[CLASS_UNDECIDED].count) {
            compare_totals(&spec->format, &row.tally.totals, &visit.totals);
            EXPECT(!visit.weighs ||
                   near(totals_weighted_ulp(&row.tally.totals), totals_weighted_ulp(&visit.totals), 5e-4));
        }
        row_free(&row);
    }
}

uint64_t position_of(const struct sweep *sweep, double x)
{
    return size_min(inputs_below(sweep->specs->inputs, x), sweep->specs->inputs->count - 1);
}
