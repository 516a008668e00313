/* On seeded random blocks, no sampled or optimised input passes a bound. The blocks are computed here from their raw
 * weights and the C library, and `make planted-faults` checks that bounds a tenth too small are noticed. */
#include "support/check.h"

#include "base/memory.h"
#include "model/bounds/blas.h"
#include "model/bounds/drift.h"
#include "model/bounds/stages.h"
#include "model/bounds/tighten.h"
#include "model/bounds/witness.h"
#include "numerics/catalog/function.h"
#include "numerics/format/format.h"
#include "support/networks.h"

#include <stdlib.h>

enum { WIDTH = 7, UNITS = 14, BLOCKS = 36, SAMPLES = 200, CLIMBING_STEPS = 150 };

static double relu(double x)
{
    return fmax(x, 0);
}

static double sqrelu(double x)
{
    return relu(x) * relu(x);
}

static double starrelu(double x)
{
    return 0.8944 * sqrelu(x) - 0.4472;
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double silu(double x)
{
    return x * sigmoid(x);
}

static double gelu(double x)
{
    return x * erfc(-x / sqrt(2)) / 2;
}

static double falling_leak(double x)
{
    return x > 0 ? x : -0.5 * x;
}

static double clipped(double x)
{
    return fmin(relu(x), 6);
}

static const struct named_function {
    const char *name;
    double (*f)(double);
    bool has_sector; /* 0 <= f(x)/x, and f(x)/x rises with x */
} functions[] = {
    {"relu", relu, true},  {"sqrelu", sqrelu, true},      {"silu", silu, true},
    {"gelu", gelu, true},  {"starrelu", starrelu, false}, {"sigmoid", sigmoid, false},
    {"tanh", tanh, false}, {"relu6", clipped, false},     {"leaky_relu:alpha=-0.5", falling_leak, false},
};

struct weights {
    double (*f)(double);
    bool gated, centred, biases, clamped;
    double gain[WIDTH], shift[WIDTH];
    double pre[UNITS][WIDTH], pre_bias[UNITS], up[UNITS][WIDTH], up_bias[UNITS], out[WIDTH][UNITS], out_bias[WIDTH];
};

/* The magnitude of each stage before the last, and then each channel with either sign. */
enum { FIGURES = STAGE_OUT + 2 * WIDTH };

static char subject[100];

static struct weights random_weights(double (*f)(double), int index)
{
    const enum texture texture = index % TEXTURE_COUNT;
    struct weights w = {.f = f, .gated = index / 3 % 2, .centred = index / 6 % 3 == 1, .biases = index / 6 % 3 > 0};
    w.clamped = w.gated && index % 5 == 0;
    const double scale = exp2(round(1.5 * random_normal())),
                 bias_scale = w.biases ? scale * exp2(round(1.5 * random_normal())) : 0;
    for (int i = 0; i < WIDTH; i++) {
        const double common = random_normal(), out_common = random_normal();
        w.gain[i] = (float)(1 + 0.5 * random_normal());
        w.shift[i] = w.centred ? (float)(0.3 * random_normal()) : 0;
        w.out_bias[i] = w.biases ? (float)random_normal() : 0;
        for (int j = 0; j < UNITS; j++) {
            const bool pruned = texture == TEXTURE_HEAVY && j == 0;
            w.pre[j][i] = pruned ? 0 : scale * random_weight(texture, common);
            w.up[j][i] = random_weight(texture, common);
            w.out[i][j] = random_weight(texture, out_common);
        }
    }
    for (int j = 0; j < UNITS; j++) {
        w.pre_bias[j] = bias_scale * random_weight(texture, 1);
        w.up_bias[j] = bias_scale * random_weight(texture, 1);
    }
    return w;
}

static double sum_of_products(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void compute_block(const struct weights *w, const struct format *format, const double *input, double epsilon,
                          double figures[FIGURES])
{
    double n[WIDTH], a[UNITS], u[UNITS], hidden[UNITS];
    memset(figures, 0, FIGURES * sizeof *figures);
    plain_norm(format, w->gain, w->shift, w->centred, epsilon, input, WIDTH, n);
    plain_layer(format, *w->pre, w->pre_bias, UNITS, WIDTH, n, a);
    plain_layer(format, *w->up, w->up_bias, UNITS, WIDTH, n, u);
    for (int j = 0; j < UNITS; j++) {
        const double activation = stored_in(format, w->f(a[j])),
                     factor = w->clamped ? fmin(fmax(u[j], -7), 7) + 1 : u[j];
        hidden[j] = w->gated ? stored_in(format, activation * stored_in(format, factor)) : activation;
        const double stages[STAGE_OUT] = {[STAGE_PRE] = a[j],
                                          [STAGE_UP] = w->gated * u[j],
                                          [STAGE_ACT] = activation,
                                          [STAGE_PRODUCT] = w->gated * hidden[j]};
        for (int stage = STAGE_PRE; stage < STAGE_OUT; stage++)
            figures[stage] = fmax(figures[stage], fabs(stages[stage]));
    }
    plain_layer(format, *w->out, w->out_bias, WIDTH, UNITS, hidden, figures + STAGE_OUT);
    for (int k = 0; k < WIDTH; k++)
        figures[STAGE_OUT + WIDTH + k] = -figures[STAGE_OUT + k];
}

/* Records the greatest of every figure, and returns one of them. */
static double visit(const struct weights *w, const double *input, double epsilon, int figure, double found[FIGURES])
{
    double figures[FIGURES];
    compute_block(w, NULL, input, epsilon, figures);
    for (int i = 0; i < FIGURES; i++)
        found[i] = fmax(found[i], figures[i]);
    return figures[figure];
}

struct climb {
    const struct weights *weights;
    int figure;
    double *found;
};

static double height_of(void *context, const double *input)
{
    const struct climb *const climb = context;
    return visit(climb->weights, input, 0, climb->figure, climb->found);
}

/* A large epsilon puts the samples inside the ball. */
static void search(const struct weights *w, double found[FIGURES])
{
    for (int i = 0; i < FIGURES; i++)
        found[i] = -INFINITY;
    for (int sample = 0; sample < SAMPLES; sample++) {
        double input[WIDTH];
        for (int i = 0; i < WIDTH; i++)
            input[i] = random_normal();
        visit(w, input, sample % 2 ? exp(3 * random_normal()) : 0, 0, found);
    }
    for (int figure = STAGE_PRE; figure < FIGURES; figure++)
        climb_randomly(height_of, &(struct climb){w, figure, found}, WIDTH, CLIMBING_STEPS);
}

static void load(const struct weights *w, struct normalisation *norm, struct feed_forward *block)
{
    const struct stored_norm stored = {.width = WIDTH,
                                       .gain = slice_of(w->gain, WIDTH, 1),
                                       .shift = slice_of(w->shift, WIDTH, 1),
                                       .centred = w->centred};
    const struct slice none = {0};
    const struct stored_expert expert = {
        {"pre", slice_of(*w->pre, UNITS, WIDTH), w->biases ? slice_of(w->pre_bias, UNITS, 1) : none},
        {w->gated ? "up" : NULL, slice_of(*w->up, UNITS, WIDTH), slice_of(w->up_bias, UNITS, 1)},
        {"out", slice_of(*w->out, WIDTH, UNITS), slice_of(w->out_bias, WIDTH, 1)},
        false};
    *norm = norm_read(&stored, 1, (struct storing){0x1p-8, 0x1p-126, 0x1p-8});
    block->clamped = w->clamped;
    block_read(block, norm, &expert, NULL);
}

static void check_bounds(const char *what, const double *found, const double *bounds, int count)
{
    for (int i = 0; i < count; i++)
        if (!(found[i] <= bounds[i]))
            fail_msg("%s: %s %d reaches %a, but the bound is %a", subject, what, i, found[i], bounds[i]);
}

/* Run in bf16, the block stays within its rounded bounds, and each output within its drift of the exact one. */
static void check_rounding(const struct weights *w, struct feed_forward *block, const double *exact)
{
    const struct format bf16 = format_named("bf16");
    struct stage_bound bounds[STAGE_OUT];
    bound_rounded_stages(block, exact, bounds);
    double *const drifts = output_drifts(block);
    for (int sample = 0; sample < SAMPLES; sample++) {
        double input[WIDTH], rounded[FIGURES], unrounded[FIGURES];
        for (int i = 0; i < WIDTH; i++)
            input[i] = random_normal();
        compute_block(w, &bf16, input, 0, rounded);
        compute_block(w, NULL, input, 0, unrounded);
        for (int stage = STAGE_PRE; stage < STAGE_OUT; stage++)
            check_bounds("rounded stage", &(double){rounded[stage] * (1 - 0x1p-8)}, &bounds[stage].rounded, 1);
        for (int k = 0; k < WIDTH; k++)
            check_bounds("drift", &(double){fabs(rounded[STAGE_OUT + k] - unrounded[STAGE_OUT + k])}, &drifts[k], 1);
    }
    free(drifts);
}

/* Each stage's own witness is the hardest input of all. It also shows that the bound is the maximum. */
static void check_stages(const struct weights *w, struct feed_forward *block, const struct formula *formula,
                         double *found)
{
    double bounds[STAGE_OUT] = {0};
    const struct matrix points = matrix_new(STAGE_COUNT, WIDTH);
    struct error error;
    assert_true(bound_stages(block, formula, bounds, points, &error));
    for (enum stage stage = STAGE_PRE; stage < STAGE_OUT; stage++) {
        if (!w->gated && (stage == STAGE_UP || stage == STAGE_PRODUCT))
            continue;
        float *const witness = norm_witness(block->norm, matrix_row(points, stage));
        double input[WIDTH];
        for (int i = 0; i < WIDTH; i++)
            input[i] = witness[i];
        const double reached = visit(w, input, 0, stage, found);
        check_bounds("stage", found, bounds, STAGE_OUT);
        if (!(bounds[stage] <= reached * (stage == STAGE_PRODUCT ? 1.01 : 1.0001)))
            fail_msg("%s: the witness of %s gives only %g of %g", subject, stage_names[stage], reached, bounds[stage]);
        assert_close(fabs(replay(block, stage, witness)), reached, stage == STAGE_PRODUCT ? 2e-3 : 1e-4);
        free(witness);
    }
    check_rounding(w, block, bounds);
    free(points.values);
}

static double pair_sum(double rows[UNITS][WIDTH], const double *weights, int power)
{
    double sum = 0;
    for (int i = 0; i < UNITS; i++) {
        for (int j = 0; j < UNITS; j++) {
            const double lengths =
                sqrt(sum_of_products(rows[i], rows[i], WIDTH) * sum_of_products(rows[j], rows[j], WIDTH));
            if (lengths > 0)
                sum += weights[i] * weights[j] * pow(fabs(sum_of_products(rows[i], rows[j], WIDTH)) / lengths, power);
        }
    }
    return sum;
}

/* The bound that follows from 0 <= f(a)/a <= L alone, for a block with no biases. */
static double sector_bound(const struct weights *w)
{
    double pre[UNITS][WIDTH], up[UNITS][WIDTH], largest = 0;
    for (int j = 0; j < UNITS; j++) {
        for (int i = 0; i < WIDTH; i++) {
            pre[j][i] = sqrt(WIDTH) * w->pre[j][i] * w->gain[i];
            up[j][i] = sqrt(WIDTH) * w->up[j][i] * w->gain[i];
        }
    }
    for (int k = 0; k < WIDTH; k++) {
        double weights[UNITS], linear[WIDTH] = {0};
        for (int j = 0; j < UNITS; j++) {
            const double radius = sqrt(sum_of_products(pre[j], pre[j], WIDTH));
            weights[j] =
                fabs(w->out[k][j]) * w->f(radius) * (w->gated ? sqrt(sum_of_products(up[j], up[j], WIDTH)) : 1);
            for (int i = 0; radius > 0 && i < WIDTH; i++)
                linear[i] += w->out[k][j] * w->f(radius) / radius * pre[j][i];
        }
        largest = fmax(largest,
                       w->gated ? pow(pair_sum(pre, weights, 2) * pair_sum(up, weights, 2), 0.25)
                                : (sqrt(sum_of_products(linear, linear, WIDTH)) + sqrt(pair_sum(pre, weights, 1))) / 2);
    }
    return largest;
}

static size_t settled_count;

/* Starting from bounds that say nothing leaves every output to the eigenvalues. */
static void check_tightening(const struct feed_forward *block, struct out_bound *bound, const double *found)
{
    static const double margins[] = {1.03, 1.5, 4};
    double highest = 0;
    for (int i = 0; i < 2 * WIDTH; i++)
        highest = fmax(highest, fabs(found[i]));
    for (size_t m = 0; m < COUNT_OF(margins); m++) {
        for (int i = 0; i < 2 * WIDTH; i++)
            bound->outputs[i] = 1e6 * highest + found[i];
        tighten(block, margins[m] * highest, bound);
        check_bounds("tightened output", found, bound->outputs, 2 * WIDTH);
        settled_count += out_bound_largest(block, bound) <= margins[m] * highest;
    }
}

static void check_outputs(const struct weights *w, const struct feed_forward *block,
                          const struct named_function *function, const double *found)
{
    struct out_bound bound = bound_by_units(block);
    check_bounds("summed output", found, bound.outputs, 2 * WIDTH);
    if (w->clamped) {
        out_bound_free(&bound);
        return;
    }
    bound_by_pairs(block, w->f == sqrelu || w->f == starrelu, &bound);
    check_bounds("paired output", found, bound.outputs, 2 * WIDTH);
    if (function->has_sector && !w->biases && !(out_bound_largest(block, &bound) <= 1.1 * sector_bound(w)))
        fail_msg("%s: %g is far above the sector bound, %g", subject, out_bound_largest(block, &bound),
                 sector_bound(w));
    check_tightening(block, &bound, found);
    out_bound_free(&bound);
}

TEST(no_input_passes_a_bound)
{
    const char *const effort = getenv("ACTPREC_EFFORT");
    const int blocks = BLOCKS * (effort ? (int)strtol(effort, NULL, 10) : 1);
    struct error error;
    assert_true(blas_load(&error));
    for (const struct named_function *each = functions; each < functions + COUNT_OF(functions); each++) {
        struct function function;
        assert_true(function_parse(each->name, &function, &error));
        const struct formula formula = function_exact(&function, ORDER_VALUE);
        struct feed_forward block = {.threads = 1};
        for (int index = 0; index < blocks; index++) {
            network_seed = 1000003 * (uint64_t)(each - functions) + (uint64_t)index;
            snprintf(subject, sizeof subject, "%s, block %d", each->name, index);
            const struct weights weights = random_weights(each->f, index);
            struct normalisation norm;
            load(&weights, &norm, &block);
            double found[FIGURES];
            search(&weights, found);
            check_stages(&weights, &block, &formula, found);
            check_outputs(&weights, &block, each, found + STAGE_OUT);
            norm_free(&norm);
        }
        block_free(&block);
        expr_free(formula.expr);
        function_free(&function);
    }
    /* Tightening that never succeeded would pass all the checks. */
    assert_true(settled_count > COUNT_OF(functions) * (size_t)blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_input_passes_a_bound)};
    return cmocka_run_group_tests_name("model bounds", tests, NULL, NULL);
}
