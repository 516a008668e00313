#include "model/bounds/attention.h"

#include "base/memory.h"
#include "model/bounds/blas.h"
#include "model/bounds/drift.h"
#include "model/bounds/eigenvalue.h"

#include <stdlib.h>
#include <string.h>

/* A rotation stores its cosine, a product and a sum. A mixture stores its probabilities and their sum with the values.
 */
enum { ROTATION_ROUNDINGS = 3, MIXTURE_ROUNDINGS = 2, CHANNEL_PANEL = 64 };

/* Each stored probability can be too large by a subnormal's rounding. The allowance is for this many of them. */
static const double longest_sequence = 0x1p17;

/* A matrix for q, k or v. A head's values are A t + c. */
struct heads {
    size_t size;
    struct unit *units;
    struct matrix grams; /* A A^T for each head, one below the other; it has no values if the work is to be quick */
};

static struct matrix gram_of(const struct heads *heads, size_t head)
{
    return matrix_rows(heads->grams, (struct matrix_panel){head * heads->size, heads->size});
}

static void keep_gram(void *context, struct matrix_panel rows, struct matrix directions, const struct unit *units)
{
    const struct matrix gram = matrix_rows(((const struct heads *)context)->grams, rows);
    matrix_multiply(directions, transposed(directions), gram);
    for (size_t i = 0; i < rows.count; i++)
        for (size_t j = 0; j <= i; j++)
            matrix_row(gram, j)[i] = matrix_row(gram, i)[j] *= units[i].radius * units[j].radius;
}

static struct heads read_heads(const struct attention_request *request, const struct normalisation *norm,
                               const struct stored_layer *layer, bool with_grams)
{
    struct heads heads = {.size = request->weights->head_size};
    if (with_grams)
        heads.grams = matrix_new(layer->weight.rows, heads.size);
    heads.units = norm_fold_layer(norm, layer, heads.size, request->threads, with_grams ? keep_gram : NULL, &heads);
    return heads;
}

static void free_heads(struct heads heads)
{
    free(heads.units);
    free(heads.grams.values);
}

/* The lengths of a head's vectors of centres, radii, errors and drifts. */
static struct unit head_lengths(const struct heads *heads, size_t head)
{
    struct unit squares = {0};
    for (const struct unit *unit = heads->units + head * heads->size; unit < heads->units + (head + 1) * heads->size;
         unit++) {
        squares.centre += unit->centre * unit->centre;
        squares.radius += unit->radius * unit->radius;
        squares.error += unit->error * unit->error;
        squares.drift += unit->drift * unit->drift;
    }
    return (struct unit){sqrt(squares.centre), sqrt(squares.radius), sqrt(squares.error), sqrt(squares.drift), 0};
}

static struct matrix copy_of(struct matrix square)
{
    const struct matrix copy = matrix_new(square.rows, square.columns);
    memcpy(copy.values, square.values, square.rows * square.columns * sizeof *copy.values);
    return copy;
}

/* A head is no longer than its matrix's greatest singular value, plus its centre's length. */
static struct stage_bound projected_length(const struct heads *heads, size_t head)
{
    const struct unit lengths = head_lengths(heads, head);
    double singular = lengths.radius;
    if (heads->grams.values) {
        const struct matrix gram = copy_of(gram_of(heads, head));
        singular = lesser(singular, sqrt(rounded_up(eigenvalue_bound(1, gram, NAN), lengths.radius * lengths.radius)));
        free(gram.values);
    }
    const double length = singular + lengths.centre + lengths.error, exact = rounded_up(length, length);
    return (struct stage_bound){exact, exact + lengths.drift};
}

/* A rotation keeps the length of a pair of units. So it keeps a head's length, and raises a unit by at most the root
 * of 2. */
static struct stage_bound rotated(const struct attention_request *request, struct stage_bound bound, double growth)
{
    const struct storing storing = request->of_queries->storing;
    const double exact = bound.exact * growth * request->rotation_factor;
    /* The rounding is relative to the two products of a sum, which may cancel. */
    const double relative = M_SQRT2 * roundings(storing.unit, ROTATION_ROUNDINGS);
    return (struct stage_bound){rounded_up(exact, exact),
                                (bound.rounded + storing.floor) * growth * request->rotation_factor * (1 + relative)};
}

/* The side of the scores that q or k is. */
struct score_side {
    struct heads heads;
    struct normalisation own_norm; /* of no width if it has none */
    struct stage_bound *lengths;   /* of each head, as it enters the scores */
    const struct attention_request *request;
};

static void measure_head(void *context, struct matrix_panel head)
{
    const struct score_side *const side = context;
    const struct stage_bound length =
        side->own_norm.width ? norm_length(&side->own_norm) : projected_length(&side->heads, head.first);
    side->lengths[head.first] = side->request->rotation == ROTATION_LAST ? rotated(side->request, length, 1) : length;
}

static struct score_side bound_side(const struct attention_request *request, const struct normalisation *norm,
                                    const struct stored_layer *layer, const struct stored_norm *own_norm,
                                    struct query_bound *bound)
{
    const size_t count = layer->weight.rows / request->weights->head_size;
    struct score_side side = {read_heads(request, norm, layer, !request->quick && !own_norm->module),
                              .request = request, .lengths = allocate(count, sizeof(struct stage_bound))};
    bound->projected = norm_layer_peak(norm, layer, side.heads.units);
    bound->final = bound->projected.bound;
    if (request->rotation == ROTATION_BEFORE_NORM)
        bound->final = rotated(request, bound->final, M_SQRT2);
    if (own_norm->module) {
        double *const point = allocate(own_norm->width, sizeof *point);
        side.own_norm = norm_read(own_norm, 1, norm->storing);
        bound->unnormed = bound->final;
        bound->final = norm_bound(&side.own_norm, point);
        free(point);
    }
    if (request->rotation == ROTATION_LAST)
        bound->final = rotated(request, bound->final, M_SQRT2);
    for_each_panel(request->threads, count, 1, measure_head, &side);
    return side;
}

/* Replaces the matrix by a lower triangle L, such that L L^T exceeds it in every direction. */
static void factorise(struct matrix gram, double trace)
{
    for (size_t i = 0; i < gram.rows; i++) {
        double *const row = matrix_row(gram, i);
        row[i] += 4 * ROUNDING * trace; /* more than the errors of the matrix and of this method together */
        for (size_t j = 0; j <= i; j++) {
            const double rest = row[j] - dot(row, matrix_row(gram, j), j);
            row[j] = j == i ? sqrt(rest) : rest / matrix_row(gram, j)[j];
        }
        memset(row + i + 1, 0, (gram.columns - i - 1) * sizeof *row);
    }
}

/* The length of A^T c, for one side's matrix and the other's centres. */
static double against_centres(struct matrix gram, const struct unit *others, double mass)
{
    double square = 0;
    for (size_t i = 0; i < gram.rows; i++)
        for (size_t j = 0; j < gram.rows; j++)
            square += others[i].centre * matrix_row(gram, i)[j] * others[j].centre;
    return sqrt(greater(0, rounded_up(square, mass * mass)));
}

/* With nothing between the matrices and the product, a score is t^T Aq^T Ak t' and three terms with the centres. NaN
 * if a head is all zeros, or its figures overflow. */
static double bilinear_bound(const struct heads *q, size_t q_head, const struct heads *k, size_t k_head)
{
    const struct unit of_q = head_lengths(q, q_head), of_k = head_lengths(k, k_head);
    const struct unit *const q_units = q->units + q_head * q->size, *const k_units = k->units + k_head * k->size;
    const struct matrix lower = copy_of(gram_of(q, q_head)), half = matrix_new(q->size, q->size),
                        both = matrix_new(q->size, q->size);
    factorise(lower, of_q.radius * of_q.radius);
    matrix_multiply(gram_of(k, k_head), lower, half);
    matrix_multiply(transposed(lower), half, both);
    for (size_t i = 0; i < q->size; i++)
        for (size_t j = 0; j < i; j++)
            matrix_row(both, j)[i] = matrix_row(both, i)[j];
    const double radii = of_q.radius * of_k.radius;
    double centres = 0;
    for (size_t i = 0; i < q->size; i++)
        centres += q_units[i].centre * k_units[i].centre;
    const double bound = sqrt(rounded_up(eigenvalue_bound(1, both, NAN), 4 * radii * radii)) + fabs(centres) +
                         against_centres(gram_of(q, q_head), k_units, of_q.radius * of_k.centre) +
                         against_centres(gram_of(k, k_head), q_units, of_k.radius * of_q.centre);
    free(both.values);
    free(half.values);
    free(lower.values);
    const double q_size = of_q.centre + of_q.radius + of_q.error, k_size = of_k.centre + of_k.radius + of_k.error;
    return rounded_up(bound, q_size * k_size) + of_q.error * k_size + of_k.error * q_size;
}

struct scoring {
    const struct attention_request *request;
    const struct score_side *q, *k;
    struct matrix32 biases;
    struct stage_bound *bounds;
};

static void bound_head_scores(void *context, struct matrix_panel task)
{
    const struct scoring *const scoring = context;
    const struct attention_request *const request = scoring->request;
    const size_t head = task.first, k_head = head / (request->weights->heads / request->weights->kv_heads);
    const struct stage_bound q = scoring->q->lengths[head], k = scoring->k->lengths[k_head];
    double exact = q.exact * k.exact, bias = 0;
    if (request->rotation == ROTATION_NONE && scoring->q->heads.grams.values)
        exact = fmin(exact, bilinear_bound(&scoring->q->heads, head, &scoring->k->heads, k_head));
    for (size_t row = 0; row < scoring->biases.rows; row++)
        bias = greater(bias, fabsf(matrix32_row(scoring->biases, row)[head]));
    const double unit = request->of_queries->storing.unit,
                 sum_error = unit > 0 ? float_sum_error(request->weights->head_size) : 0;
    const double drift = q.rounded * k.rounded * (1 + sum_error) - q.exact * k.exact;
    const double bound = exact * request->score_factor + bias;
    scoring->bounds[head] =
        (struct stage_bound){rounded_up(bound, bound),
                             (rounded_up(bound, bound) + drift * request->score_factor) * (1 + roundings(unit, 2))};
}

static struct stage_bound bound_scores(const struct attention_request *request, const struct score_side *q,
                                       const struct score_side *k)
{
    const struct slice *const table = &request->weights->score_bias;
    const size_t heads = request->weights->heads;
    struct scoring scoring = {request, q, k, matrix32_new(table->tensor ? table->rows : 0, heads),
                              allocate(heads, sizeof(struct stage_bound))};
    if (table->tensor)
        slice_read(table, 0, table->rows, scoring.biases.values);
    for_each_panel(request->threads, heads, 1, bound_head_scores, &scoring);
    struct stage_bound bound = {0};
    for (size_t head = 0; head < heads; head++)
        bound = greater_bound(bound, scoring.bounds[head]);
    free(scoring.bounds);
    free(scoring.biases.values);
    return bound;
}

struct mixing {
    const struct attention_request *request;
    const struct heads *v;
    struct row_inputs inputs;
    double *biases;
    struct channel *out;
};

/* Each head may mix other tokens, so each reaches its own extreme. A sink lets it give less, down to nothing. */
static void add_head(const struct mixing *mixing, struct matrix32 weights, size_t head, struct matrix rooms[2],
                     struct bounds *sums)
{
    const struct stored_attention *const attention = mixing->request->weights;
    const size_t size = attention->head_size, v_head = head / (attention->heads / attention->kv_heads);
    const struct unit *const units = mixing->v->units + v_head * size;
    for (size_t k = 0; k < weights.rows; k++)
        for (size_t j = 0; j < size; j++)
            matrix_row(rooms[0], k)[j] = matrix32_row(weights, k)[head * size + j];
    if (mixing->v->grams.values)
        matrix_multiply(rooms[0], gram_of(mixing->v, v_head), rooms[1]);
    for (size_t k = 0; k < weights.rows; k++) {
        const double *const row = matrix_row(rooms[0], k);
        double centre = 0, by_units = 0, error = 0;
        for (size_t j = 0; j < size; j++) {
            centre += row[j] * units[j].centre;
            by_units += fabs(row[j]) * units[j].radius;
            error += fabs(row[j]) * (units[j].error + ROUNDING * fabs(units[j].centre));
        }
        double radius = by_units;
        if (mixing->v->grams.values)
            radius = lesser(radius,
                            sqrt(greater(0, rounded_up(dot(row, matrix_row(rooms[1], k), size), by_units * by_units))));
        radius = rounded_up(radius, radius) + error;
        sums[k].lo += attention->has_sinks ? lesser(centre - radius, 0) : centre - radius;
        sums[k].hi += attention->has_sinks ? greater(centre + radius, 0) : centre + radius;
    }
}

static void mix_channels(void *context, struct matrix_panel channels)
{
    const struct mixing *const mixing = context;
    const struct stored_attention *const attention = mixing->request->weights;
    const struct matrix32 weights = matrix32_new(channels.count, attention->out.weight.columns);
    struct matrix rooms[] = {matrix_new(channels.count, attention->head_size),
                             matrix_new(channels.count, attention->head_size)};
    struct bounds sums[CHANNEL_PANEL] = {0};
    slice_read(&attention->out.weight, channels.first, channels.count, weights.values);
    for (size_t head = 0; head < attention->heads; head++)
        add_head(mixing, weights, head, rooms, sums);
    for (size_t k = 0; k < channels.count; k++) {
        const double bias = mixing->biases[channels.first + k];
        /* Fused attention gives zeros to a position that may look at nothing. */
        const struct channel mixed = {{lesser(sums[k].lo, 0), greater(sums[k].hi, 0)},
                                      row_drift(&mixing->inputs, matrix32_row(weights, k), bias)};
        mixing->out[channels.first + k] = channel_sum(mixed, (struct channel){{bias, bias}, 0});
    }
    free(rooms[0].values);
    free(rooms[1].values);
    free(weights.values);
}

static void bound_out(const struct attention_request *request, const struct heads *v, struct attention_bounds *bounds)
{
    const struct stored_attention *const attention = request->weights;
    const struct storing storing = request->of_queries->storing;
    const size_t width = attention->out.weight.rows, size = attention->head_size, inner = attention->heads * size;
    const double excess = roundings(storing.unit, MIXTURE_ROUNDINGS) + longest_sequence * storing.unit * storing.floor;
    struct mixing mixing = {request, v, row_inputs_new(storing, inner), slice_vector(&attention->out.bias, width, 0),
                            allocate(width, sizeof(struct channel))};
    for (size_t j = 0; j < inner; j++) {
        const struct unit unit = v->units[j / size / (attention->heads / attention->kv_heads) * size + j % size];
        const double magnitude = bounds_magnitude(unit_extent(unit));
        row_inputs_set(&mixing.inputs, storing, j, magnitude,
                       unit.drift + excess * (magnitude + unit.drift + storing.floor));
    }
    for_each_panel(request->threads, width, CHANNEL_PANEL, mix_channels, &mixing);
    bounds->v.bound.rounded *= 1 + excess;
    bounds->out = mixing.out;
    bounds->largest_out = biased_channels_bound(mixing.out, mixing.biases, width);
    free(mixing.biases);
    free(mixing.inputs.weights);
}

struct attention_bounds bound_attention(const struct attention_request *request)
{
    const struct stored_attention *const weights = request->weights;
    struct attention_bounds bounds = {0};
    struct score_side sides[] = {bound_side(request, request->of_queries, &weights->q, &weights->q_norm, &bounds.q),
                                 bound_side(request, request->of_keys, &weights->k, &weights->k_norm, &bounds.k)};
    bounds.scores = bound_scores(request, &sides[0], &sides[1]);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        free_heads(sides[i].heads);
        norm_free(&sides[i].own_norm);
        free(sides[i].lengths);
    }
    const struct heads v = read_heads(request, request->of_keys, &weights->v, !request->quick);
    bounds.v = norm_layer_peak(request->of_keys, &weights->v, v.units);
    bound_out(request, &v, &bounds);
    free_heads(v);
    return bounds;
}
