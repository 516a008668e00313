#include "model/fix/reach.h"

#include "model/activation.h"

/* A head's normalisation shares the stream's epsilon, and its input cannot be scaled. An epsilon as small as BERT's is
 * lost in fp32 beside any variance above 1e-4, so making it smaller changes nothing. */
static const double negligible_epsilon = 1e-11;

const char *why_stream_is_fixed(const struct checkpoint *checkpoint)
{
    const struct model_config *const config = &checkpoint->config;
    const struct network *const network = &checkpoint->network;
    if (!config->type->norm.epsilon_key)
        return "its normalisations' epsilon is not in its config";
    if (config->bare_norms)
        return "it normalises its embedding with no gain";
    for (size_t i = 0; i < network->stacks[0].sublayer_count; i++)
        if (network->stacks[0].sublayers[i].unbounded)
            return "some of its layers are not understood";
    for (size_t i = 0; i < network->head_count; i++)
        if (network->heads[i].norm.module && config->epsilon > negligible_epsilon)
            return "its head's normalisation shares the stream's epsilon";
    return NULL;
}

bool final_norm_is_inner(const struct checkpoint *checkpoint)
{
    const struct network *const network = &checkpoint->network;
    bool inner = network->head_count && config_has_head(&checkpoint->config) && !checkpoint->config.bare_norms;
    for (size_t i = 0; i < network->head_count; i++)
        inner &= network->heads[i].hidden.module == NULL;
    return inner;
}

bool scale_reaches(const struct checkpoint *checkpoint, enum stage stage)
{
    const struct model_config *const config = &checkpoint->config;
    const bool stream_moves = why_stream_is_fixed(checkpoint) == NULL;
    switch (stage) {
    case STAGE_EMBEDDING:
    case STAGE_ATTENTION_OUT:
    case STAGE_ATTENTION_POST_NORM:
    case STAGE_CROSS_OUT:
    case STAGE_OUT:
    case STAGE_POST_NORM:
    case STAGE_RESIDUAL:
        return stream_moves;
    case STAGE_ATTENTION_NORM:
    case STAGE_CROSS_NORM:
    case STAGE_NORM:
        return config->type->stacks[0].normalises_after ? stream_moves : !config->bare_norms;
    case STAGE_PRE:
    case STAGE_ACT:
        return activation_degree(config) > 0;
    case STAGE_UP:
    case STAGE_PRODUCT:
        return !config->type->clamped_units;
    case STAGE_Q:
    case STAGE_K:
        return config->type->rotation != ROTATION_BEFORE_NORM;
    case STAGE_WEIGHTS:
    case STAGE_V:
    case STAGE_CROSS_Q:
    case STAGE_CROSS_K:
    case STAGE_CROSS_V:
    case STAGE_HEAD_NORM:
        return true;
    case STAGE_FINAL_NORM:
        return final_norm_is_inner(checkpoint);
    default:
        return false;
    }
}
