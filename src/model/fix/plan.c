/* A normalisation ignores its input's scale, so the whole residual stream can be scaled, with epsilon by the square.
 * Within a sublayer, a factor moves freely from the gain to the first matrices, from q to k, and from v or `up` to the
 * last matrix. */
#include "model/fix/plan.h"

#include "base/memory.h"
#include "model/activation.h"
#include "model/fix/balance.h"
#include "model/fix/reach.h"

#include <stdlib.h>

enum { LEAST_STREAM_POWER = -40 };

static const struct exponent none = {{0}}, stream = {.of[STREAM_POWER] = 1};
static const struct exponent of_gain = {{1, 0, 0}}, of_first = {{0, 1, 0}}, of_second = {{0, 0, 1}};

/* Real values lie this far below a bound: for a linear stage, and for a product or a square. */
static const double linear_slack = 0x1p-7, quadratic_slack = 0x1p-15;

struct planner {
    const struct checkpoint *checkpoint;
    const struct model_result *model;
    struct balance *balances;
    size_t count;
};

static struct balance *new_balance(struct planner *planner)
{
    APPEND(planner->balances, planner->count, (struct balance){.format = planner->model->formats.items});
    return &planner->balances[planner->count - 1];
}

static struct exponent minus(struct exponent a, struct exponent b)
{
    return exponent_sum(a, -1, b);
}

static void add_bound(const struct planner *planner, struct balance *balance, struct exponent exponent,
                      struct stage_bound bound, size_t additions, double slack)
{
    /* A rounded bound is infinite only because of a square in fp32, which a stream that fits 2^50 is far from. */
    const double needed = bound_in(planner->model, bound, additions, balance->format);
    const double safe = safe_limit(balance->format) * bound.exact * 0x1p-50;
    balance_add_stage(balance, exponent, isinf(needed) && isfinite(bound.exact) ? safe : needed, slack * bound.exact);
}

static void add_stage(const struct planner *planner, struct balance *balance, size_t block, enum stage stage,
                      struct exponent exponent)
{
    const struct stage_result *const result = planner->model->blocks[block].stages[stage];
    const bool quadratic = stage == STAGE_PRODUCT || (stage == STAGE_ACT && planner->model->quadratic);
    if (result)
        add_bound(planner, balance, exponent, result->bound, result->additions,
                  quadratic ? quadratic_slack : linear_slack);
}

static void add_norm(struct balance *balance, const struct stored_norm *norm, struct exponent exponent)
{
    balance_add_weights(balance, exponent, &norm->gain, norm->one_plus);
    balance_add_weights(balance, exponent, &norm->shift, false);
}

static void add_layer(struct balance *balance, const struct stored_layer *layer, struct exponent input,
                      struct exponent output)
{
    balance_add_weights(balance, minus(output, input), &layer->weight, false);
    balance_add_weights(balance, output, &layer->bias, false);
}

/* What enters a normalisation of its own is scaled as the stream is, since they share an epsilon. */
static void add_side(const struct planner *planner, struct balance *balance, const struct stage_result *result,
                     const struct stored_layer *layer, const struct stored_norm *own_norm, struct exponent input,
                     struct exponent final)
{
    add_layer(balance, layer, input, own_norm->module ? stream : final);
    add_norm(balance, own_norm, final);
    add_bound(planner, balance, stream, result->unnormed, 0, linear_slack);
    add_bound(planner, balance, final, result->final, 0, linear_slack);
}

static void add_attention(const struct planner *planner, struct balance *balance, const struct sublayer *sublayer,
                          struct exponent input)
{
    const struct stored_attention *const attention = &sublayer->attention;
    const struct sublayer_stages stages = stages_of(sublayer->type->kind);
    struct stage_result *const *const results = planner->model->blocks[sublayer->block].stages;
    const struct exponent source = sublayer->type->kind == SUBLAYER_CROSS_ATTENTION ? none : input;
    const struct exponent q = attention->q_norm.module && !attention->q_norm.gain.tensor ? none : of_first;
    add_side(planner, balance, results[stages.q], &attention->q, &attention->q_norm, input, q);
    add_side(planner, balance, results[stages.k], &attention->k, &attention->k_norm, source, minus(none, q));
    add_layer(balance, &attention->v, source, of_second);
    add_stage(planner, balance, sublayer->block, stages.v, of_second);
    add_layer(balance, &attention->out, of_second, stream);
}

static void add_feed_forward(const struct planner *planner, struct balance *balance, const struct sublayer *sublayer,
                             struct exponent input)
{
    const struct model_config *const config = &planner->checkpoint->config;
    const int degree = activation_degree(config);
    const struct exponent pre = degree ? of_first : none, act = exponent_sum(none, degree, pre);
    const struct exponent up = sublayer->type->gated && !config->type->clamped_units ? of_second : none,
                          hidden = exponent_sum(act, 1, up);
    add_layer(balance, &sublayer->router, input, none);
    for (const struct stored_expert *expert = sublayer->experts; expert < sublayer->experts + sublayer->expert_count;
         expert++) {
        add_layer(balance, &expert->pre, input, pre);
        add_layer(balance, &expert->up, input, up);
        add_layer(balance, &expert->out, hidden, stream);
        tensor_file_release_pages(&planner->checkpoint->file);
    }
    add_stage(planner, balance, sublayer->block, STAGE_PRE, pre);
    add_stage(planner, balance, sublayer->block, STAGE_ACT, act);
    add_stage(planner, balance, sublayer->block, STAGE_UP, up);
    add_stage(planner, balance, sublayer->block, STAGE_PRODUCT, hidden);
}

static void add_sublayer(struct planner *planner, const struct stack *stack, const struct sublayer *sublayer)
{
    struct balance *const balance = new_balance(planner);
    const struct sublayer_stages stages = stages_of(sublayer->type->kind);
    const struct exponent free_input = sublayer->norm.gain.tensor ? of_gain : none;
    const struct exponent input = stack->type->normalises_after ? stream : free_input;
    add_norm(balance, &sublayer->norm, input);
    add_stage(planner, balance, sublayer->block, stages.norm, input);
    if (sublayer->type->kind == SUBLAYER_FEED_FORWARD)
        add_feed_forward(planner, balance, sublayer, input);
    else
        add_attention(planner, balance, sublayer, input);
    add_stage(planner, balance, sublayer->block, stages.out, stream);
    if (sublayer->post_norm.module) {
        add_norm(balance, &sublayer->post_norm, stream);
        add_stage(planner, balance, sublayer->block, stages.post_norm, stream);
    }
    add_stage(planner, balance, sublayer->block, STAGE_RESIDUAL, stream);
    tensor_file_release_pages(&planner->checkpoint->file);
}

static void add_embedding(struct planner *planner, const struct stack *stack)
{
    const struct stored_embedding *const embedding = &stack->embedding;
    struct balance *const balance = new_balance(planner);
    for (size_t i = 0; i < MAX_TOKEN_TABLES; i++)
        balance_add_weights(balance, stream, &embedding->tokens[i], false);
    for (size_t i = 0; i < COUNT_OF(embedding->added); i++)
        balance_add_weights(balance, stream, &embedding->added[i], false);
    /* The models with two convolutions have streams that cannot be scaled. */
    add_layer(balance, &embedding->convolutions[0], none, stream);
    add_layer(balance, &embedding->image_projector, none, stream);
    add_stage(planner, balance, stack->sublayers[0].block, STAGE_EMBEDDING, stream);
}

static const struct stored_head *tied_head(const struct network *network)
{
    return network->head_count && network->heads[0].tied ? network->heads : NULL;
}

/* A tied head's weights follow the embedding's, so the normalisation before it has to undo the stream's scale. */
static struct balance heads_balance(const struct planner *planner, bool unties)
{
    const struct network *const network = &planner->checkpoint->network;
    const struct stored_head *const tied = unties ? NULL : tied_head(network);
    const struct exponent for_tokens = tied ? minus(none, stream) : of_first;
    const size_t last = network->block_count - 1;
    struct exponent final = none;
    if (final_norm_is_inner(planner->checkpoint))
        final = network->heads[0].type->of_tokens ? for_tokens : of_gain;
    struct balance balance = {.format = planner->model->formats.items};
    add_norm(&balance, &network->stacks[network->stack_count - 1].final_norm, final);
    add_stage(planner, &balance, last, STAGE_FINAL_NORM, final);
    for (size_t number = 0; number < network->head_count; number++) {
        const struct stored_head *const head = &network->heads[number];
        if (head->norm.module) {
            add_norm(&balance, &head->norm, for_tokens);
            add_stage(planner, &balance, last, STAGE_HEAD_NORM, for_tokens);
        }
        if (head->norm.module || !head->hidden.module)
            balance_add_weights(&balance, minus(none, head->norm.module ? for_tokens : final), &head->output.weight,
                                false);
    }
    return balance;
}

static double total_excess(const struct planner *planner, int stream_power)
{
    double excess = 0;
    for (size_t i = 0; i < planner->count; i++)
        excess += balance_choose(&planner->balances[i], stream_power).excess;
    return excess;
}

static int choose_stream_power(const struct planner *planner)
{
    if (why_stream_is_fixed(planner->checkpoint))
        return 0;
    int power = 0;
    for (size_t i = 0; i < planner->count; i++) {
        const int limit = balance_stream_limit(&planner->balances[i]);
        power = limit < power ? limit : power;
    }
    /* A large weight in a last matrix may ask for more. */
    for (double excess = total_excess(planner, power), next;
         excess > 0 && power > LEAST_STREAM_POWER && (next = total_excess(planner, power - 1)) < excess; excess = next)
        power--;
    return power;
}

static void add_part(struct tensor_scaling *scaling, const struct moved_slice *moved, double factor)
{
    bool known = factor == 1;
    for (size_t i = 0; i < scaling->count; i++)
        known |= scaling->parts[i].slice.first == moved->slice.first;
    if (!known)
        scaling->parts[scaling->count++] = (struct scaled_part){moved->slice, factor};
    scaling->one_plus = moved->one_plus;
}

static void apply(const struct checkpoint *checkpoint, const struct balance *balance, struct fix_plan *plan,
                  bool of_heads)
{
    const struct exponent powers = balance_choose(balance, plan->stream_power).powers;
    for (const struct moved_slice *moved = balance->slices; moved < balance->slices + balance->slice_count; moved++) {
        const bool is_untied = of_heads && plan->untied && moved->slice.tensor == plan->untied->output.weight.tensor;
        /* T5 scales its head's input only while the head is tied, so an untied one takes that factor over. */
        const double taken_over =
            is_untied && checkpoint->config.scaled_head ? 1 / sqrt((double)checkpoint->config.width) : 1;
        const double factor = ldexp(taken_over, exponent_value(moved->exponent, powers));
        if (is_untied && plan->untied->borrowed)
            plan->new_head = (struct tensor_scaling){{{moved->slice, factor}}, 1, false};
        else
            add_part(&plan->scalings[moved->slice.tensor - checkpoint->file.tensors], moved, factor);
    }
}

/* Staying tied keeps the checkpoint's size, so it is given up only where it cannot work. */
static void plan_heads(const struct planner *planner, struct fix_plan *plan)
{
    const struct stored_head *const tied = tied_head(&planner->checkpoint->network);
    struct balance balance = heads_balance(planner, false);
    if (tied && !tied->hidden.module) {
        struct balance apart = heads_balance(planner, true);
        const bool cannot_undo = plan->stream_power != 0 && !final_norm_is_inner(planner->checkpoint);
        const bool unties = cannot_undo || balance_choose(&apart, plan->stream_power).excess <
                                               balance_choose(&balance, plan->stream_power).excess;
        balance_free(unties ? &balance : &apart);
        balance = unties ? apart : balance;
        plan->untied = unties ? tied : NULL;
    }
    apply(planner->checkpoint, &balance, plan, true);
    balance_free(&balance);
}

struct fix_plan fix_plan_for(const struct checkpoint *checkpoint, const struct model_result *model)
{
    const struct network *const network = &checkpoint->network;
    struct planner planner = {.checkpoint = checkpoint, .model = model};
    for (const struct stack *stack = network->stacks; stack < network->stacks + network->stack_count; stack++) {
        add_embedding(&planner, stack);
        for (size_t i = 0; i < stack->sublayer_count; i++)
            if (!stack->sublayers[i].unbounded)
                add_sublayer(&planner, stack, &stack->sublayers[i]);
    }
    struct fix_plan plan = {choose_stream_power(&planner),
                            .scalings = allocate(checkpoint->file.count, sizeof *plan.scalings)};
    for (size_t i = 0; i < planner.count; i++) {
        apply(checkpoint, &planner.balances[i], &plan, false);
        balance_free(&planner.balances[i]);
    }
    free(planner.balances);
    plan_heads(&planner, &plan);
    return plan;
}

void fix_plan_free(struct fix_plan *plan)
{
    free(plan->scalings);
}
