/* On seeded random attention sublayers, no optimised input passes a bound, exactly or in bf16. The sublayers are
 * computed here from their raw weights, and `make planted-faults` checks that bounds a tenth too small are noticed. */
#include "support/check.h"

#include "model/bounds/attention.h"
#include "model/bounds/blas.h"
#include "model/bounds/channels.h"
#include "support/networks.h"

#include <stdlib.h>

enum { WIDTH = 5, HEADS = 2, SIZE = 2, INNER = HEADS * SIZE, SUBLAYERS = 144, CLIMBING_STEPS = 400 };

/* An input is a token for the query, one for each head's key and value, and the angle of a rotation. */
enum { TOKENS = 1 + HEADS, DIMENSIONS = TOKENS * WIDTH + 1 };
enum { FIGURE_NORM, FIGURE_Q, FIGURE_K, FIGURE_V, FIGURE_SCORES, FIGURE_OUT, FIGURES = FIGURE_OUT + 2 * WIDTH };

struct sublayer_weights {
    bool centred, normed, quick;
    enum rotation rotation;
    size_t kv_heads;
    double gain[WIDTH], shift[WIDTH], head_gain[SIZE], head_shift[SIZE];
    double qkv[3][INNER][WIDTH], biases[3][INNER], out[WIDTH][INNER], out_bias[WIDTH], score_bias[HEADS];
};

static const double rotation_factor = 1.25;

static struct sublayer_weights random_sublayer(int index)
{
    const enum texture texture = index % TEXTURE_COUNT;
    struct sublayer_weights w = {.rotation = index / 3 % 3,
                                 .centred = index / 9 % 2,
                                 .normed = index / 18 % 2,
                                 .kv_heads = 1 + index / 36 % 2,
                                 .quick = index / 72 % 2};
    w.rotation = w.rotation == ROTATION_BEFORE_NORM && !w.normed ? ROTATION_NONE : w.rotation;
    for (int i = 0; i < WIDTH; i++) {
        const double common = random_normal();
        w.gain[i] = random_weight(TEXTURE_NORMAL, 0);
        w.shift[i] = w.centred * random_weight(TEXTURE_NORMAL, 0) / 4;
        w.out_bias[i] = random_weight(TEXTURE_NORMAL, 0);
        w.head_gain[i % SIZE] = random_weight(texture, 2);
        w.head_shift[i % SIZE] = w.centred * random_weight(texture, 1);
        w.score_bias[i % HEADS] = random_weight(TEXTURE_NORMAL, 0);
        for (int j = 0; j < 3 * INNER; j++) {
            w.qkv[j / INNER][j % INNER][i] = random_weight(texture, common);
            w.biases[j / INNER][j % INNER] = index % 2 * random_weight(texture, 1);
            w.out[i][j % INNER] = random_weight(texture, common);
        }
    }
    return w;
}

static void raise_to(double *figure, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *figure = fmax(*figure, fabs(values[i]));
}

static void rotate(const struct format *format, double angle, double *head)
{
    const double c = stored_in(format, rotation_factor * cos(angle)),
                 s = stored_in(format, rotation_factor * sin(angle)), x = head[0];
    head[0] = stored_in(format, stored_in(format, x * c) - stored_in(format, head[1] * s));
    head[1] = stored_in(format, stored_in(format, head[1] * c) + stored_in(format, x * s));
}

/* Takes a head of q or k from its matrix to the scores. */
static void prepare(const struct sublayer_weights *w, const struct format *format, double angle, double *head,
                    double *figure)
{
    raise_to(figure, head, SIZE);
    if (w->rotation == ROTATION_BEFORE_NORM)
        rotate(format, angle, head);
    raise_to(figure, head, SIZE);
    if (w->normed)
        plain_norm(format, w->head_gain, w->head_shift, w->centred, 0, (double[]){head[0], head[1]}, SIZE, head);
    raise_to(figure, head, SIZE);
    if (w->rotation == ROTATION_LAST)
        rotate(format, angle, head);
    raise_to(figure, head, SIZE);
}

/* A mixture is furthest out where each head looks at one token. */
static void compute(const struct sublayer_weights *w, const struct format *format, const double *input,
                    double figures[FIGURES])
{
    double projected[TOKENS][3][INNER], n[WIDTH], mixed[INNER];
    memset(figures, 0, FIGURES * sizeof *figures);
    for (size_t token = 0; token < TOKENS; token++) {
        plain_norm(format, w->gain, w->shift, w->centred, 0, input + token * WIDTH, WIDTH, n);
        raise_to(&figures[FIGURE_NORM], n, WIDTH);
        for (size_t part = 0; part < 3; part++)
            plain_layer(format, *w->qkv[part], w->biases[part], INNER, WIDTH, n, projected[token][part]);
    }
    for (size_t head = 0; head < HEADS; head++) {
        const size_t shared = head % w->kv_heads * SIZE;
        double *const q = projected[0][0] + head * SIZE, *const k = projected[1 + head][1] + shared;
        prepare(w, format, input[DIMENSIONS - 1], q, &figures[FIGURE_Q]);
        prepare(w, format, -input[DIMENSIONS - 1] / 2, k, &figures[FIGURE_K]);
        raise_to(&figures[FIGURE_SCORES], &(double){q[0] * k[0] + q[1] * k[1] + w->score_bias[head]}, 1);
        memcpy(mixed + head * SIZE, projected[1 + head][2] + shared, SIZE * sizeof *mixed);
    }
    raise_to(&figures[FIGURE_V], mixed, INNER);
    plain_layer(format, *w->out, w->out_bias, WIDTH, INNER, mixed, figures + FIGURE_OUT);
    for (int k = 0; k < WIDTH; k++)
        figures[FIGURE_OUT + WIDTH + k] = -figures[FIGURE_OUT + k];
}

static void find_bounds(const struct sublayer_weights *w, struct stage_bound bounds[FIGURES])
{
    const struct stored_norm stored = {"norm", WIDTH, slice_of(w->gain, WIDTH, 1), slice_of(w->shift, WIDTH, 1),
                                       .centred = w->centred};
    const struct stored_norm of_head = {w->normed ? "norm" : NULL, SIZE, slice_of(w->head_gain, SIZE, 1),
                                        slice_of(w->head_shift, SIZE, 1), .centred = w->centred};
    struct stored_attention weights = {.out = {"out", slice_of(*w->out, WIDTH, INNER), slice_of(w->out_bias, WIDTH, 1)},
                                       .q_norm = of_head,
                                       .k_norm = of_head,
                                       .heads = HEADS,
                                       .kv_heads = w->kv_heads,
                                       .head_size = SIZE,
                                       .score_bias = slice_of(w->score_bias, 1, HEADS)};
    struct stored_layer *const layers[] = {&weights.q, &weights.k, &weights.v};
    for (size_t part = 0; part < 3; part++) {
        const size_t rows = part ? w->kv_heads * SIZE : INNER;
        *layers[part] =
            (struct stored_layer){"layer", slice_of(*w->qkv[part], rows, WIDTH), slice_of(w->biases[part], rows, 1)};
    }
    struct normalisation norm = norm_read(&stored, 1, (struct storing){0x1p-8, 0x1p-126, 0x1p-8});
    const struct attention_bounds found = bound_attention(
        &(struct attention_request){&weights, &norm, &norm, w->rotation, rotation_factor, 1, w->quick, 1});
    bounds[FIGURE_NORM] = norm_bound(&norm, (double[WIDTH]){0});
    bounds[FIGURE_Q] = greater_bound(found.q.unnormed, greater_bound(found.q.projected.bound, found.q.final));
    bounds[FIGURE_K] = greater_bound(found.k.unnormed, greater_bound(found.k.projected.bound, found.k.final));
    bounds[FIGURE_V] = found.v.bound;
    bounds[FIGURE_SCORES] = found.scores;
    for (int k = 0; k < WIDTH; k++) {
        const struct channel channel = found.out[k];
        bounds[FIGURE_OUT + k] = (struct stage_bound){channel.values.hi, channel.values.hi + channel.drift};
        bounds[FIGURE_OUT + WIDTH + k] = (struct stage_bound){-channel.values.lo, channel.drift - channel.values.lo};
    }
    void *const owned[] = {found.q.projected.witness, found.k.projected.witness, found.v.witness, found.out};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        free(owned[i]);
    norm_free(&norm);
}

struct attention_climb {
    const struct sublayer_weights *weights;
    const struct stage_bound *bounds;
    int index, figure;
};

static double checked_height(void *context, const double *input)
{
    static struct format bf16;
    const struct attention_climb *const climb = context;
    double exact[FIGURES], rounded[FIGURES];
    bf16 = bf16.precision ? bf16 : format_named("bf16");
    compute(climb->weights, NULL, input, exact);
    compute(climb->weights, &bf16, input, rounded);
    for (int i = 0; i < FIGURES; i++)
        if (!(exact[i] <= climb->bounds[i].exact && rounded[i] <= climb->bounds[i].rounded))
            fail_msg("sublayer %d: figure %d reaches %g, and %g in bf16, but the bound is %g, and %g", climb->index, i,
                     exact[i], rounded[i], climb->bounds[i].exact, climb->bounds[i].rounded);
    return exact[climb->figure];
}

TEST(no_input_passes_a_bound)
{
    struct error error;
    assert_true(blas_load(&error));
    for (int index = 0; index < SUBLAYERS; index++) {
        network_seed = (uint64_t)index;
        const struct sublayer_weights weights = random_sublayer(index);
        struct stage_bound bounds[FIGURES];
        find_bounds(&weights, bounds);
        for (int figure = 0; figure < FIGURE_OUT + 2; figure++)
            climb_randomly(checked_height, &(struct attention_climb){&weights, bounds, index, figure}, DIMENSIONS,
                           CLIMBING_STEPS);
    }
}

/* A layer over intervals is extreme at a corner, so all the corners give its exact range. */
TEST(a_layer_over_intervals_reaches_its_bounds_at_corners)
{
    const struct sublayer_weights w = random_sublayer(1);
    const struct stored_layer layer = {"layer", slice_of(*w.out, WIDTH, INNER), slice_of(w.out_bias, WIDTH, 1)};
    const struct channel inputs[HEADS] = {{{-1, 3}, 0}, {{2, 2.5}, 0}};
    struct channel *const channels = layer_channels(&layer, inputs, HEADS, (struct storing){0});
    for (int k = 0; k < WIDTH; k++) {
        struct bounds found = {INFINITY, -INFINITY};
        for (int corner = 0; corner < 1 << INNER; corner++) {
            double input[INNER], output[WIDTH];
            for (int j = 0; j < INNER; j++)
                input[j] = corner >> j & 1 ? inputs[j / SIZE].values.hi : inputs[j / SIZE].values.lo;
            plain_layer(NULL, *w.out, w.out_bias, WIDTH, INNER, input, output);
            found = (struct bounds){fmin(found.lo, output[k]), fmax(found.hi, output[k])};
        }
        if (!(channels[k].values.lo <= found.lo && found.hi <= channels[k].values.hi))
            fail_msg("channel %d reaches %g, but the bound is %g", k, found.hi, channels[k].values.hi);
        assert_close(channels[k].values.hi - channels[k].values.lo, found.hi - found.lo, 1e-6);
    }
    free(channels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_input_passes_a_bound),
                                       cmocka_unit_test(a_layer_over_intervals_reaches_its_bounds_at_corners)};
    return cmocka_run_group_tests_name("attention bounds", tests, NULL, NULL);
}
