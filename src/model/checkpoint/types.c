#include "model/checkpoint/types.h"

#include "base/memory.h"

#define LAYERS(start)                                                                                                  \
    {                                                                                                                  \
        {                                                                                                              \
            start, "", "num_hidden_layers"                                                                             \
        }                                                                                                              \
    }
#define KEYS(epsilon, activation)                                                                                      \
    {                                                                                                                  \
        "hidden_size", "intermediate_size", epsilon, activation, NULL                                                  \
    }
#define LLAMA_MODULES(norm_name)                                                                                       \
    {                                                                                                                  \
        .norm = (norm_name), .holder = "mlp", .pre = "mlp.gate_proj", .up = "mlp.up_proj", .out = "mlp.down_proj"      \
    }
#define T5(type_name, activation)                                                                                      \
    {                                                                                                                  \
        .names = (type_name),                                                                                          \
        .stacks = {{"encoder.block.", ".layer.1", "num_layers"},                                                       \
                   {"decoder.block.", ".layer.2", "num_decoder_layers"}},                                              \
        .modules = {.norm = "layer_norm",                                                                              \
                    .holder = "DenseReluDense",                                                                        \
                    .pre = "DenseReluDense.wi_0",                                                                      \
                    .up = "DenseReluDense.wi_1",                                                                       \
                    .out = "DenseReluDense.wo",                                                                        \
                    .ungated_pre = "DenseReluDense.wi"},                                                               \
        .keys = {"d_model", "d_ff", "layer_norm_epsilon", "dense_act_fn", "feed_forward_proj"},                        \
        .usual_activation = (activation), .usual_epsilon = 1e-6                                                        \
    }
#define VIT(start, ...)                                                                                                \
    {                                                                                                                  \
        .names = "vit", .stacks = LAYERS(start), .modules = {.norm = "layernorm_after", __VA_ARGS__},                  \
        .keys = KEYS("layer_norm_eps", "hidden_act"), .usual_activation = "gelu", .usual_epsilon = 1e-12,              \
        .centred = true, .biases = {                                                                                   \
            .usual = true                                                                                              \
        }                                                                                                              \
    }

const struct model_type model_types[] = {
    {.names = "gpt2",
     .stacks = {{"h.", "", "n_layer"}},
     .modules = {.norm = "ln_2", .holder = "mlp", .pre = "mlp.c_fc", .out = "mlp.c_proj", .transposed = true},
     .keys = {"n_embd", "n_inner", "layer_norm_epsilon", "activation_function", NULL},
     .usual_activation = "gelu_new",
     .usual_epsilon = 1e-5,
     .centred = true,
     .biases = {.usual = true}},
    {.names = "gpt_neox",
     .stacks = LAYERS("layers."),
     .modules =
         {.norm = "post_attention_layernorm", .holder = "mlp", .pre = "mlp.dense_h_to_4h", .out = "mlp.dense_4h_to_h"},
     .keys = KEYS("layer_norm_eps", "hidden_act"),
     .usual_activation = "gelu",
     .usual_epsilon = 1e-5,
     .centred = true,
     .biases = {.usual = true}},
    {.names = "opt",
     .stacks = LAYERS("decoder.layers."),
     .modules = {.norm = "final_layer_norm", .pre = "fc1", .out = "fc2"},
     .keys = {"hidden_size", "ffn_dim", NULL, "activation_function", NULL},
     .usual_activation = "relu",
     .usual_epsilon = 1e-5,
     .centred = true,
     .biases = {"enable_bias", true},
     .affine_key = "layer_norm_elementwise_affine",
     .required = {"do_layer_norm_before", true},
     .otherwise = "the block's own normalisation comes after it"},
    {.names = "bert roberta",
     .stacks = LAYERS("encoder.layer."),
     .modules = {.norm = "attention.output.LayerNorm", .pre = "intermediate.dense", .out = "output.dense"},
     .keys = KEYS("layer_norm_eps", "hidden_act"),
     .usual_activation = "gelu",
     .usual_epsilon = 1e-12,
     .centred = true,
     .biases = {.usual = true},
     .required = {"add_cross_attention", false},
     .otherwise = "either of two normalisations may feed the block"},
    VIT("encoder.layer.", .pre = "intermediate.dense", .out = "output.dense"),
    VIT("layers.", .holder = "mlp", .pre = "mlp.fc1", .out = "mlp.fc2"),
    T5("t5", "relu"),
    T5("mt5", "gated-gelu"),
    {.names = "llama",
     .stacks = LAYERS("layers."),
     .modules = LLAMA_MODULES("post_attention_layernorm"),
     .keys = KEYS("rms_norm_eps", "hidden_act"),
     .usual_activation = "silu",
     .usual_epsilon = 1e-6,
     .biases = {"mlp_bias", false}},
    {.names = "mistral qwen2 qwen3",
     .stacks = LAYERS("layers."),
     .modules = LLAMA_MODULES("post_attention_layernorm"),
     .keys = KEYS("rms_norm_eps", "hidden_act"),
     .usual_activation = "silu",
     .usual_epsilon = 1e-6},
    {.names = "phi3",
     .stacks = LAYERS("layers."),
     .modules = {.norm = "post_attention_layernorm",
                 .holder = "mlp",
                 .pre = "mlp.gate_up_proj",
                 .up = "mlp.gate_up_proj",
                 .out = "mlp.down_proj",
                 .fused = true},
     .keys = KEYS("rms_norm_eps", "hidden_act"),
     .usual_activation = "silu",
     .usual_epsilon = 1e-5},
    {.names = "gemma",
     .stacks = LAYERS("layers."),
     .modules = LLAMA_MODULES("post_attention_layernorm"),
     .keys = KEYS("rms_norm_eps", "hidden_act"),
     .usual_activation = "gelu_pytorch_tanh",
     .usual_epsilon = 1e-6,
     .one_plus = true},
    {.names = "gemma2 gemma3_text",
     .stacks = LAYERS("layers."),
     .modules = LLAMA_MODULES("pre_feedforward_layernorm"),
     .keys = KEYS("rms_norm_eps", "hidden_activation"),
     .usual_activation = "gelu_pytorch_tanh",
     .usual_epsilon = 1e-6,
     .one_plus = true},
    {.names = "nemotron",
     .stacks = LAYERS("layers."),
     .modules = {.norm = "post_attention_layernorm", .holder = "mlp", .pre = "mlp.up_proj", .out = "mlp.down_proj"},
     .keys = KEYS("norm_eps", "hidden_act"),
     .usual_activation = "relu2",
     .usual_epsilon = 1e-5,
     .centred = true,
     .one_plus = true,
     .biases = {"mlp_bias", false}},
};

const size_t model_type_count = COUNT_OF(model_types);
