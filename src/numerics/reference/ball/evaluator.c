#include "numerics/reference/ball/evaluator.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NODES = 8192, /* 13 MB of strips, and as many frames of recursion */
    MAX_MULTIPLIED = 64,
    CONSTANT_BITS = 80,
};

/* A node's value in each lane. Where it certainly has none, its head is NaN too. */
struct result {
    const struct ball_strip *balls;
    lane_set undefined;
};

struct ball_node {
    uint64_t made_in; /* the round of `fix`, or of `strip` if it varies; 0 for none */
    struct result result;
    struct ball_strip *own;
};

struct ball_evaluator {
    struct ball_strip zero, one, unknown;
    const struct formula *formula;
    const struct strip_loops *loops;
    struct ball_functions *functions;
    struct evaluator *exact;
    unsigned varying;
    double fixed[INPUT_COUNT];
    const double *const *input;
    const double *up_to; /* if not NULL, the input is any doubles, from those of `input` to these */
    size_t given, n;     /* lanes, and as many rounded up for the loops */
    uint64_t fix_round, strip_round;
    struct ball_node *nodes;
};

struct ball_evaluator *ball_evaluator_new(const struct piece_cache *cache, unsigned varying, const struct lanes *lanes,
                                          struct piece_builder *builder)
{
    struct ball_evaluator *const e = allocate_aligned(1, sizeof *e);
    e->formula = piece_cache_formula(cache);
    e->loops = strip_loops_for(lanes);
    e->functions = ball_functions_new(cache, e->loops, builder);
    e->exact = &builder->centre;
    e->varying = varying;
    e->fix_round = 1;
    e->nodes = allocate((size_t)e->formula->root + 1, sizeof *e->nodes);
    strip_fill(e->loops, &e->one, (struct ball){.head = 1});
    strip_fill(e->loops, &e->unknown, (struct ball){.head = NAN});
    return e;
}

void ball_evaluator_free(struct ball_evaluator *e)
{
    if (!e)
        return;
    for (node_id id = 0; id <= e->formula->root; id++)
        free(e->nodes[id].own);
    ball_functions_free(e->functions);
    free(e->nodes);
    free(e);
}

void ball_evaluator_fix(struct ball_evaluator *e, const double input[INPUT_COUNT])
{
    memcpy(e->fixed, input, sizeof e->fixed);
    e->fix_round++;
}

/* A rule asks for the operands that it needs, so a branch that no lane takes costs nothing. */
typedef struct result rule(struct ball_evaluator *e, const struct node *node, struct ball_strip *out);

static struct result result_of(struct ball_evaluator *e, node_id id);

static struct result input(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const double *const values = e->input[node->detail];
    memcpy(out->head, values, e->given * sizeof *values);
    for (size_t i = e->given; i < e->n; i++)
        out->head[i] = values[0];
    for (size_t i = 0; e->up_to && i < e->n; i++) {
        const double width = e->up_to[i < e->given ? i : 0] - out->head[i];
        out->lo[i] = -width * 0x1p-10; /* a tail leaves its ends out */
        out->hi[i] = width - out->lo[i];
    }
    const struct lane_signs infinite = e->loops->beyond(out, DBL_MAX, e->n);
    for (lane_set left = infinite.negative | infinite.positive; left;)
        out->head[take_lane(&left)] = NAN;
    if (e->up_to)
        e->loops->settle(out, e->n);
    return (struct result){out, 0};
}

static struct result negation(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct result a = result_of(e, node->operand[0]);
    e->loops->negate(a.balls, out, e->n);
    return (struct result){out, a.undefined};
}

static struct result sum(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct result a = result_of(e, node->operand[0]), b = result_of(e, node->operand[1]);
    e->loops->add(a.balls, b.balls, out, e->n);
    return (struct result){out, a.undefined | b.undefined};
}

static struct result difference(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct result a = result_of(e, node->operand[0]), b = result_of(e, node->operand[1]);
    e->loops->subtract(a.balls, b.balls, out, e->n);
    return (struct result){out, a.undefined | b.undefined};
}

static bool varies(const struct ball_evaluator *e, node_id id)
{
    return e->formula->expr->nodes[id].depends & e->varying;
}

/* Derivatives are full of such factors. */
static bool is_one(struct ball_evaluator *e, node_id id)
{
    const struct ball first = strip_lane(result_of(e, id).balls, 0);
    return !varies(e, id) && first.head == 1 && ball_is_exact(first);
}

static struct result product(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct result a = result_of(e, node->operand[0]), b = result_of(e, node->operand[1]);
    if (is_one(e, node->operand[0]))
        return b;
    if (is_one(e, node->operand[1]))
        return a;
    e->loops->multiply(a.balls, b.balls, out, e->n);
    return (struct result){out, a.undefined | b.undefined};
}

static struct result divided(struct ball_evaluator *e, struct result a, struct result b, struct ball_strip *out)
{
    const lane_set poles = e->loops->signs(b.balls, e->n).zero;
    e->loops->divide(a.balls, b.balls, out, e->n);
    return (struct result){out, a.undefined | b.undefined | poles};
}

static struct result quotient(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct result a = result_of(e, node->operand[0]);
    return is_one(e, node->operand[1]) ? a : divided(e, a, result_of(e, node->operand[1]), out);
}

/* b, in the lanes where a has a known value. */
static struct result guarded(struct ball_evaluator *e, struct result a, struct result b, struct ball_strip *out)
{
    const lane_set known = e->loops->known(a.balls, e->n);
    if (known == first_lanes(e->n))
        return b;
    e->loops->select(known, b.balls, &e->unknown, out, e->n);
    return (struct result){out, a.undefined | b.undefined};
}

static struct result whole_power(struct ball_evaluator *e, struct result base, int exponent, struct ball_strip *out)
{
    if (exponent == 0)
        return guarded(e, base, (struct result){&e->one, 0}, out);
    if (exponent < 0)
        return divided(e, (struct result){&e->one, 0}, whole_power(e, base, -exponent, out), out);
    if (exponent == 1)
        return base;
    const struct ball_strip *const half = whole_power(e, base, exponent / 2, out).balls;
    e->loops->multiply(half, half, out, e->n);
    if (exponent % 2)
        e->loops->multiply(base.balls, out, out, e->n);
    return (struct result){out, base.undefined};
}

static struct result power(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct result a = result_of(e, node->operand[0]), b = result_of(e, node->operand[1]);
    const struct ball exponent = strip_lane(b.balls, 0);
    if (!varies(e, node->operand[1]) && ball_is_exact(exponent) && fabs(exponent.head) <= (double)MAX_MULTIPLIED &&
        exponent.head == floor(exponent.head))
        return whole_power(e, a, (int)exponent.head, out);
    return (struct result){out, a.undefined | b.undefined | ball_power(e->functions, a.balls, b.balls, out, e->n)};
}

static struct result function(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct result a = result_of(e, node->operand[0]);
    return (struct result){out, a.undefined | ball_function(e->functions, node->op, a.balls, out, e->n)};
}

static double step_of(const struct expr *expr, const struct node *node, double value)
{
    if (node->op == OP_CAST)
        return format_round(&expr->casts[node->detail], value);
    return node->op == OP_FLOOR ? floor(value) : rint(value);
}

/* Beyond 2^50 the doubles that stand for a ball's ends could pass an integer or a half, unless it is exact. */
static struct result step(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct result a = result_of(e, node->operand[0]);
    struct strip_ends ends;
    e->loops->ends(a.balls, &ends, e->n);
    for (size_t i = 0; i < e->n; i++) {
        const double least = ends.least[i], value = step_of(e->formula->expr, node, least);
        const bool known =
            ball_is_exact(strip_lane(a.balls, i)) || ((node->op == OP_CAST || fabs(least) < 0x1p50) &&
                                                      value == step_of(e->formula->expr, node, ends.greatest[i]));
        strip_set(out, i, (struct ball){.head = known ? value : NAN});
    }
    e->loops->settle(out, e->n);
    return (struct result){out, a.undefined};
}

/* The lanes in which a condition certainly holds, and certainly does not. */
struct decision {
    lane_set yes, no, undefined;
};

static struct decision decide(struct ball_evaluator *e, struct result a, unsigned wanted)
{
    const struct lane_signs signs = e->loops->signs(a.balls, e->n);
    const lane_set yes = (wanted & MAY_BE_NEGATIVE ? signs.negative : 0) | (wanted & MAY_BE_ZERO ? signs.zero : 0) |
                         (wanted & MAY_BE_POSITIVE ? signs.positive : 0);
    return (struct decision){yes, (signs.negative | signs.zero | signs.positive) & ~yes, a.undefined};
}

static struct result choose(struct ball_evaluator *e, struct decision decision, struct result then,
                            struct result otherwise, struct ball_strip *out)
{
    const lane_set all = first_lanes(e->n), decided = decision.yes | decision.no;
    if (decision.yes == all || decision.no == all)
        return decision.yes ? then : otherwise;
    e->loops->select(decision.yes, then.balls, otherwise.balls, out, e->n);
    if (decided != all)
        e->loops->select(decided, out, &e->unknown, out, e->n);
    return (struct result){out,
                           decision.undefined | (decision.yes & then.undefined) | (decision.no & otherwise.undefined)};
}

static struct result comparison(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct decision holds = decide(e, difference(e, node, out), signs_that_satisfy(node->op));
    return choose(e, holds, (struct result){&e->one, 0}, (struct result){&e->zero, 0}, out);
}

static struct result extreme(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct decision first =
        decide(e, difference(e, node, out), node->op == OP_MAX ? MAY_BE_POSITIVE : MAY_BE_NEGATIVE);
    return choose(e, first, result_of(e, node->operand[0]), result_of(e, node->operand[1]), out);
}

static struct result result_if(struct ball_evaluator *e, lane_set needed, node_id id)
{
    return needed ? result_of(e, id) : (struct result){&e->unknown, 0};
}

static struct result where(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct decision holds = decide(e, result_of(e, node->operand[0]), MAY_BE_NEGATIVE | MAY_BE_POSITIVE);
    const struct result then = result_if(e, holds.yes, node->operand[1]);
    return choose(e, holds, then, result_if(e, holds.no, node->operand[2]), out);
}

static struct result guard(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    const struct result a = result_of(e, node->operand[0]);
    return guarded(e, a, result_of(e, node->operand[1]), out);
}

/* Lanes cannot tell whether a zero is one identically, so a pole of b counts only where a is not zero. */
static struct result chain(struct ball_evaluator *e, const struct node *node, struct ball_strip *out)
{
    struct result result = guard(e, node, out);
    if (result.undefined) {
        const struct decision moves = decide(e, result_of(e, node->operand[0]), MAY_BE_NEGATIVE | MAY_BE_POSITIVE);
        result.undefined &= moves.yes | moves.undefined;
    }
    return result;
}

/* The smooth functions share one rule, and constants come from MPFR. Any other operation leaves its lanes unknown. */
static rule *const rules[OP_COUNT] = {
    [OP_INPUT] = input,   [OP_NEG] = negation,  [OP_ADD] = sum,       [OP_SUB] = difference, [OP_MUL] = product,
    [OP_DIV] = quotient,  [OP_POW] = power,     [OP_FLOOR] = step,    [OP_RINT] = step,      [OP_CAST] = step,
    [OP_LT] = comparison, [OP_LE] = comparison, [OP_GT] = comparison, [OP_GE] = comparison,  [OP_EQ] = comparison,
    [OP_NE] = comparison, [OP_MIN] = extreme,   [OP_MAX] = extreme,   [OP_WHERE] = where,    [OP_GUARD] = guard,
    [OP_CHAIN] = chain,
};

/* Leaves the ball in the context in any case, since a loose one is better than none. */
static bool makes_tight_ball(const struct domain *domain, struct enclosure value, interval range, void *context)
{
    struct ball *const ball = context;
    *ball = ball_of_enclosure(domain, value);
    const bool remote = interval_top(range) < -PROXY_EXPONENT || interval_bottom(range) > PROXY_EXPONENT;
    return (ball->lo >= 0 || ball->hi <= 0) && (remote || interval_is_narrow(domain->arena, range, CONSTANT_BITS));
}

static struct result constant(struct ball_evaluator *e, node_id id, struct ball_strip *out)
{
    struct ball ball = {.head = NAN};
    const enum value_status status = reference_refine(e->exact, &(struct formula){e->formula->expr, id}, e->fixed,
                                                      &(struct goal){makes_tight_ball, &ball});
    strip_fill(e->loops, out, ball);
    return (struct result){out, status == VALUE_UNDEFINED ? first_lanes(STRIP) : 0};
}

static struct result result_of(struct ball_evaluator *e, node_id id)
{
    const struct node *const node = &e->formula->expr->nodes[id];
    struct ball_node *const own = &e->nodes[id];
    const uint64_t round = varies(e, id) ? e->strip_round : e->fix_round;
    if (own->made_in == round || (own->made_in && !node->depends))
        return own->result;
    if (!own->own)
        own->own = allocate_aligned(1, sizeof(struct ball_strip));
    rule *const apply = is_smooth_function(node->op) ? function : rules[node->op];
    own->made_in = round;
    if (!varies(e, id))
        return own->result = constant(e, id, own->own);
    return own->result = apply ? apply(e, node, own->own) : (struct result){&e->unknown, 0};
}

const struct ball_strip *ball_evaluator_strip(struct ball_evaluator *e, const double *const input[INPUT_COUNT],
                                              size_t n, lane_set *undefined)
{
    e->input = input;
    e->given = n;
    e->n = (n + LANE_GROUP - 1) / LANE_GROUP * LANE_GROUP;
    e->strip_round++;
    const struct result result = result_if(e, e->formula->root < MAX_NODES, e->formula->root);
    *undefined = result.undefined;
    return result.balls;
}

const struct ball_strip *ball_evaluator_between(struct ball_evaluator *e, const double *low, const double *high,
                                                size_t n)
{
    lane_set undefined;
    e->up_to = high;
    return ball_evaluator_strip(e, (const double *const[INPUT_COUNT]){low, low, low}, n, &undefined);
}

/* A wider tail would do for the counts, but would blur errors that a ball for each input tells apart. */
bool ball_evaluator_level(struct ball_evaluator *e, double low, double high, struct exact_result *result)
{
    const struct ball_strip *const ball = ball_evaluator_between(e, &low, &high, 1);
    double value[LANE_GROUP], rest[LANE_GROUP];
    const lane_set certain = e->loops->conclude(ball, power_of_two(-PIECE_BITS), value, rest, LANE_GROUP);
    *result = (struct exact_result){value[0], rest[0]};
    return certain & only_lane(0) && ball->hi[0] - ball->lo[0] < LEAST_KNOWN_ERROR;
}

/* A ball that holds a grid point still serves if the format at hand has no boundary there. Returns how many do not. */
static size_t settle_doubts(const struct ball_evaluator *e, const struct ball_strip *balls, lane_set doubtful,
                            const struct format *format, double accuracy, double *value, double *rest)
{
    struct strip_ends ends;
    e->loops->ends(balls, &ends, e->n);
    size_t unknown = 0;
    while (doubtful) {
        const size_t i = take_lane(&doubtful);
        if (balls->hi[i] - balls->lo[i] <= fabs(balls->head[i]) * accuracy &&
            reals_are_alike(format, ends.least[i], ends.greatest[i]))
            continue;
        value[i] = NAN;
        rest[i] = VALUE_UNKNOWN;
        unknown++;
    }
    return unknown;
}

size_t ball_evaluator_run(struct ball_evaluator *e, const double *const input[INPUT_COUNT], size_t n,
                          const struct format *format, double accuracy, double *value, double *rest)
{
    size_t unknown = 0;
    for (size_t done = 0; done < n; done += STRIP) {
        const size_t count = size_min(STRIP, n - done);
        const double *part[INPUT_COUNT];
        for (int k = 0; k < INPUT_COUNT; k++)
            part[k] = input[k] ? input[k] + done : NULL;
        lane_set undefined;
        const struct ball_strip *const balls = ball_evaluator_strip(e, part, count, &undefined);
        const lane_set certain = e->loops->conclude(balls, accuracy, value + done, rest + done, e->n);
        const lane_set doubtful = first_lanes(count) & ~certain & ~undefined;
        if (doubtful)
            unknown += settle_doubts(e, balls, doubtful, format, accuracy, value + done, rest + done);
        for (undefined &= first_lanes(count); undefined;) {
            const size_t i = done + take_lane(&undefined);
            value[i] = NAN;
            rest[i] = VALUE_UNDEFINED;
        }
    }
    return unknown;
}
