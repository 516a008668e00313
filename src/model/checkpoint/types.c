#include "model/checkpoint/types.h"

#include "base/memory.h"

/* clang-format off */
#define SUBLAYER(...) &(const struct sublayer_type){__VA_ARGS__}
#define ATTENTION(...) SUBLAYER(.kind = SUBLAYER_ATTENTION, __VA_ARGS__)
#define CROSS_ATTENTION(...) SUBLAYER(.kind = SUBLAYER_CROSS_ATTENTION, __VA_ARGS__)
#define FEED_FORWARD(...) SUBLAYER(.kind = SUBLAYER_FEED_FORWARD, __VA_ARGS__)

#define BIASED .input_biases = {NULL, true}, .out_bias = {NULL, true}
#define BIASED_IF(key, usual) .input_biases = {key, usual}, .out_bias = {key, usual}
#define LAYER_NORM(key, epsilon) .norm = {.centred = true, .epsilon_key = (key), .usual_epsilon = (epsilon)}
#define RMS_NORM(epsilon) .norm = {.epsilon_key = "rms_norm_eps", .usual_epsilon = (epsilon)}
#define ACTIVATION(key, usual) .activation_key = (key), .usual_activation = (usual)
#define LAYERS(start) .blocks = (start), .count_key = "num_hidden_layers", .heads_key = "num_attention_heads"
#define QKV .inputs = {"q_proj", "k_proj", "v_proj"}

#define PLAIN_HEADS {.output = "score"}, {.output = "classifier"}, {.output = "qa_outputs"}, {0}
#define POOLER(name) {.hidden = "pooler.dense", .squashed = true, .output = (name)}
#define SQUASHED_HEAD(name) {.hidden = name ".dense", .squashed = true, .output = name ".out_proj"}

static const struct head_type
    decoder_heads[] = {{.output = "lm_head", .of_tokens = true}, {.output = "multiple_choice_head.summary"},
                       SQUASHED_HEAD("classification_head"), PLAIN_HEADS},
    neox_heads[] = {{.output = "embed_out lm_head", .of_tokens = true}, PLAIN_HEADS},
    whisper_heads[] = {{.output = "proj_out", .of_tokens = true}, {0}},
    bert_heads[] = {{"cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm", "cls.predictions.decoder",
                     "cls.predictions.bias", .of_tokens = true},
                    POOLER("classifier cls.seq_relationship"), PLAIN_HEADS},
    roberta_heads[] = {{"lm_head.dense", "lm_head.layer_norm", "lm_head.decoder", "lm_head.bias", .of_tokens = true},
                       POOLER("classifier"), SQUASHED_HEAD("classifier"), PLAIN_HEADS},
    distilbert_heads[] = {{"vocab_transform", "vocab_layer_norm", "vocab_projector", .of_tokens = true},
                          {.hidden = "pre_classifier", .output = "classifier"}, PLAIN_HEADS},
    vit_heads[] = {POOLER(NULL), PLAIN_HEADS};

/* The decoders that follow Llama. */
#define DECODER(...) .loaded_prefix = "model.", .heads = decoder_heads, .width_key = "hidden_size", \
    .rotation = ROTATION_LAST, \
    .stacks = {{LAYERS("layers."), .embedding.tokens = "embed_tokens", .final_norm = "norm", .sublayers = {__VA_ARGS__}}}
#define SELF_ATTN .norm = "input_layernorm", .holder = "self_attn", .out = "o_proj"
#define LLAMA_ATTENTION SELF_ATTN, QKV, BIASED_IF("attention_bias", false)
#define HEAD_NORMS .q_norm = "q_norm", .k_norm = "k_norm"
#define MLP .norm = "post_attention_layernorm", .holder = "mlp", .units_key = "intermediate_size"
#define GATED .gated = true, .inputs = {"gate_proj", "up_proj"}, .out = "down_proj"
#define UNGATED .inputs = {"up_proj"}, .out = "down_proj"
#define SILU ACTIVATION("hidden_act", "silu")
#define RELU2 ACTIVATION("hidden_act", "relu2")
#define EXPERTS(key) .norm = "post_attention_layernorm", .gated = true, .units_key = (key)
#define EXPERTS_IN_ONE_TENSOR .holder = "mlp", .inputs = {"experts.gate_up_proj"}, .out = "experts.down_proj"

#define GEMMA(activation) ACTIVATION(activation, "gelu_pytorch_tanh"), .usually_tied = true, \
    .scaled_embedding.usual = true, .norm = {.one_plus = true, .epsilon_key = "rms_norm_eps", .usual_epsilon = 1e-6}
#define GEMMA2_SUBLAYERS(...) \
    ATTENTION(LLAMA_ATTENTION, .post_norm = "post_attention_layernorm", __VA_ARGS__), \
    FEED_FORWARD(.norm = "pre_feedforward_layernorm", .post_norm = "post_feedforward_layernorm", .holder = "mlp", \
                 .units_key = "intermediate_size", GATED)

#define NEOX_ATTENTION .norm = "input_layernorm", .inputs = {"query_key_value"}, .packing = PACKING_INTERLEAVED, .out = "dense"
#define NEOX_MLP FEED_FORWARD(MLP, .inputs = {"dense_h_to_4h"}, .out = "dense_4h_to_h", BIASED)

#define BERT(type_names, prefix, head_list) { \
    .names = (type_names), .loaded_prefix = (prefix), .heads = (head_list), .width_key = "hidden_size", \
    LAYER_NORM("layer_norm_eps", 1e-12), ACTIVATION("hidden_act", "gelu"), .usual_heads = 12, .usually_tied = true, \
    .required = {"add_cross_attention", false}, .otherwise = "either of two normalisations may feed a block", \
    .stacks = {{LAYERS("encoder.layer."), .normalises_after = true, \
        .embedding = {.tokens = "embeddings.word_embeddings", .norm = "embeddings.LayerNorm", \
                      .added = {"embeddings.token_type_embeddings", "embeddings.position_embeddings"}}, \
        .sublayers = {ATTENTION(.norm = "attention.output.LayerNorm", .holder = "attention", BIASED, \
                                .inputs = {"self.query", "self.key", "self.value"}, .out = "output.dense"), \
                      FEED_FORWARD(.norm = "output.LayerNorm", .inputs = {"intermediate.dense"}, .out = "output.dense", \
                                   .units_key = "intermediate_size", BIASED)}}}}

#define VIT_ATTENTION .norm = "layernorm_before", .holder = "attention", .input_biases = {"qkv_bias", true}, .out_bias.usual = true
#define VIT_MLP .norm = "layernorm_after", .units_key = "intermediate_size", BIASED
#define VIT(start, ...) { \
    .names = "vit", .loaded_prefix = "vit.", .heads = vit_heads, .width_key = "hidden_size", .usual_heads = 12, \
    LAYER_NORM("layer_norm_eps", 1e-12), ACTIVATION("hidden_act", "gelu"), \
    .renamings = {{"encoder.layer.", "layers."}, {"attention.query", "q_proj"}, {"attention.key", "k_proj"}, \
                  {"attention.value", "v_proj"}, {"attention.output.dense", "attention.o_proj"}, \
                  {"intermediate.dense", "mlp.fc1"}, {"output.dense", "mlp.fc2"}}, \
    .stacks = {{LAYERS(start), .final_norm = "layernorm", .sublayers = {__VA_ARGS__}, \
        .embedding = {.tokens = "embeddings.cls_token embeddings.mask_token", .added = {"embeddings.position_embeddings"}, \
                      .convolutions = {"embeddings.patch_embeddings.projection"}}}}}

#define T5_ATTENTION(number, name) .norm = "layer." #number ".layer_norm", .holder = "layer." #number "." name, \
    .inputs = {"q", "k", "v"}, .out = "o"
#define T5_SELF_ATTENTION ATTENTION(T5_ATTENTION(0, "SelfAttention"), .score_bias = "relative_attention_bias")
#define T5_DENSE(number) .norm = "layer." #number ".layer_norm", .holder = "layer." #number ".DenseReluDense", \
    .units_key = "d_ff", .out = "wo"
#define T5_FEED_FORWARD(number) FEED_FORWARD(T5_DENSE(number), .when = "-", .inputs = {"wi"}), \
    FEED_FORWARD(T5_DENSE(number), .when = "G", .gated = true, .inputs = {"wi_0", "wi_1"})
#define T5_STACK(name, key, ...) {.blocks = name ".block.", .count_key = (key), .heads_key = "num_heads", \
    .embedding.tokens = "shared " name ".embed_tokens", .final_norm = name ".final_layer_norm", .sublayers = {__VA_ARGS__}}
#define T5(activation) .heads = decoder_heads, .width_key = "d_model", ACTIVATION("dense_act_fn", activation), \
    .norm = {.epsilon_key = "layer_norm_epsilon", .usual_epsilon = 1e-6}, .t5_settings = true, .usually_tied = true, \
    .stacks = {T5_STACK("encoder", "num_layers", T5_SELF_ATTENTION, T5_FEED_FORWARD(1)), \
               T5_STACK("decoder", "num_decoder_layers", T5_SELF_ATTENTION, \
                        CROSS_ATTENTION(T5_ATTENTION(1, "EncDecAttention")), T5_FEED_FORWARD(2))}

#define WHISPER_ATTENTION(name) .norm = name "_layer_norm", .holder = (name), QKV, .out = "out_proj", BIASED, .unbiased_keys = true
#define FC(key) .norm = "final_layer_norm", .inputs = {"fc1"}, .out = "fc2", .units_key = (key)
#define WHISPER_STACK(name) .blocks = name ".layers.", .count_key = name "_layers", \
    .heads_key = name "_attention_heads", .final_norm = name ".layer_norm", .embedding.added = {name ".embed_positions"}

#define MIXER .norm = "norm", .holder = "mixer"
#define NEMOTRON_H_EXPERTS MIXER, .when = "E", .units_key = "moe_intermediate_size", .router = "gate", \
    .router_offsets = "gate.e_score_correction_bias", .shared_inputs = "shared_experts.up_proj", \
    .shared_out = "shared_experts.down_proj"

const struct model_type model_types[] = {
    {.names = "gpt2", .loaded_prefix = "transformer.", .heads = decoder_heads, .width_key = "n_embd", .usual_heads = 12,
     LAYER_NORM("layer_norm_epsilon", 1e-5), ACTIVATION("activation_function", "gelu_new"), .usually_tied = true,
     .stacks = {{.blocks = "h.", .count_key = "n_layer", .heads_key = "n_head", .final_norm = "ln_f",
         .embedding = {.tokens = "wte", .added = {"wpe"}},
         .sublayers = {ATTENTION(.norm = "ln_1", .holder = "attn", .inputs = {"c_attn"}, .packing = PACKING_STACKED,
                                 .out = "c_proj", .transposed = true, BIASED),
                       CROSS_ATTENTION(.when = "X", .norm = "ln_cross_attn", .holder = "crossattention"),
                       FEED_FORWARD(.norm = "ln_2", .holder = "mlp", .inputs = {"c_fc"}, .out = "c_proj",
                                    .units_key = "n_inner", .transposed = true, BIASED)}}}},
    {.names = "gpt_neox", .loaded_prefix = "gpt_neox.", .heads = neox_heads, .width_key = "hidden_size", .usual_heads = 64,
     LAYER_NORM("layer_norm_eps", 1e-5), ACTIVATION("hidden_act", "gelu"), .rotation = ROTATION_LAST,
     .parallel = {"use_parallel_residual", true}, .renamings = {{"embed_out", "lm_head"}},
     .stacks = {{LAYERS("layers."), .embedding.tokens = "embed_in", .final_norm = "final_layer_norm",
         .sublayers = {ATTENTION(NEOX_ATTENTION, .holder = "attention", BIASED_IF("attention_bias", true)), NEOX_MLP}}}},
    {.names = "opt", .loaded_prefix = "model.", .heads = decoder_heads, .width_key = "hidden_size", .usual_heads = 12,
     .norm = {.centred = true, .bare.key = "layer_norm_elementwise_affine", .usual_epsilon = 1e-5},
     ACTIVATION("activation_function", "relu"), .usually_tied = true,
     .required = {"do_layer_norm_before", true}, .otherwise = "a block's own normalisation comes after it",
     .stacks = {{LAYERS("decoder.layers."), .final_norm = "decoder.final_layer_norm",
         .embedding = {.tokens = "decoder.embed_tokens", .added = {"decoder.embed_positions"}},
         .sublayers = {ATTENTION(.norm = "self_attn_layer_norm", .holder = "self_attn", QKV, .out = "out_proj",
                                 BIASED_IF("enable_bias", true)),
                       FEED_FORWARD(FC("ffn_dim"), BIASED_IF("enable_bias", true))}}}},
    BERT("bert", "bert.", bert_heads),
    BERT("roberta xlm-roberta", "roberta.", roberta_heads),
    {.names = "distilbert", .loaded_prefix = "distilbert.", .heads = distilbert_heads, .width_key = "dim",
     LAYER_NORM(NULL, 1e-12), ACTIVATION("activation", "gelu"), .usual_heads = 12, .usually_tied = true,
     .stacks = {{.blocks = "transformer.layer.", .count_key = "n_layers", .heads_key = "n_heads", .normalises_after = true,
         .embedding = {.tokens = "embeddings.word_embeddings", .added = {"embeddings.position_embeddings"},
                       .norm = "embeddings.LayerNorm"},
         .sublayers = {ATTENTION(.norm = "sa_layer_norm", .holder = "attention", .inputs = {"q_lin", "k_lin", "v_lin"},
                                 .out = "out_lin", BIASED),
                       FEED_FORWARD(.norm = "output_layer_norm", .holder = "ffn", .inputs = {"lin1"}, .out = "lin2",
                                    .units_key = "hidden_dim", BIASED)}}}},
    VIT("encoder.layer.",
        ATTENTION(VIT_ATTENTION, .inputs = {"attention.query", "attention.key", "attention.value"}, .out = "output.dense"),
        FEED_FORWARD(VIT_MLP, .inputs = {"intermediate.dense"}, .out = "output.dense")),
    VIT("layers.",
        ATTENTION(VIT_ATTENTION, QKV, .out = "o_proj"),
        FEED_FORWARD(VIT_MLP, .holder = "mlp", .inputs = {"fc1"}, .out = "fc2")),
    {.names = "whisper", .loaded_prefix = "model.", .heads = whisper_heads, .width_key = "d_model", .usual_heads = 6,
     LAYER_NORM(NULL, 1e-5), ACTIVATION("activation_function", "gelu"), .usually_tied = true,
     .scaled_embedding.key = "scale_embedding",
     .stacks = {{WHISPER_STACK("encoder"), .embedding.convolutions = {"encoder.conv1", "encoder.conv2"},
                 .sublayers = {ATTENTION(WHISPER_ATTENTION("self_attn")), FEED_FORWARD(FC("encoder_ffn_dim"), BIASED)}},
                {WHISPER_STACK("decoder"), .embedding.tokens = "decoder.embed_tokens",
                 .sublayers = {ATTENTION(WHISPER_ATTENTION("self_attn")), CROSS_ATTENTION(WHISPER_ATTENTION("encoder_attn")),
                               FEED_FORWARD(FC("decoder_ffn_dim"), BIASED)}}}},
    {.names = "t5", T5("relu"), .usual_heads = 8, .may_scale_head = true},
    {.names = "mt5", T5("gated-gelu"), .usual_heads = 6},
    {.names = "llama", RMS_NORM(1e-6), SILU, .usual_heads = 32,
     DECODER(ATTENTION(LLAMA_ATTENTION), FEED_FORWARD(MLP, GATED, BIASED_IF("mlp_bias", false)))},
    {.names = "mistral", RMS_NORM(1e-6), SILU, .usual_heads = 32,
     DECODER(ATTENTION(SELF_ATTN, QKV), FEED_FORWARD(MLP, GATED))},
    {.names = "qwen2", RMS_NORM(1e-6), SILU, .usual_heads = 32,
     DECODER(ATTENTION(SELF_ATTN, QKV, .input_biases.usual = true), FEED_FORWARD(MLP, GATED))},
    {.names = "qwen3", RMS_NORM(1e-6), SILU, .usual_heads = 32,
     DECODER(ATTENTION(LLAMA_ATTENTION, HEAD_NORMS), FEED_FORWARD(MLP, GATED))},
    {.names = "phi3", RMS_NORM(1e-5), SILU, .usual_heads = 32,
     DECODER(ATTENTION(SELF_ATTN, .inputs = {"qkv_proj"}, .packing = PACKING_STACKED),
             FEED_FORWARD(MLP, .gated = true, .inputs = {"gate_up_proj"}, .packing = PACKING_STACKED, .out = "down_proj"))},
    {.names = "gemma", GEMMA("hidden_act"), .usual_heads = 16,
     DECODER(ATTENTION(LLAMA_ATTENTION), FEED_FORWARD(MLP, GATED))},
    {.names = "gemma2", GEMMA("hidden_activation"), .usual_heads = 8, DECODER(GEMMA2_SUBLAYERS(.q_norm = NULL))},
    {.names = "gemma3_text", GEMMA("hidden_activation"), .usual_heads = 8, DECODER(GEMMA2_SUBLAYERS(HEAD_NORMS))},
    {.names = "gemma3", GEMMA("hidden_activation"), .usual_heads = 8, DECODER(GEMMA2_SUBLAYERS(HEAD_NORMS)),
     .has_vision = true},
    {.names = "nemotron", RELU2, .usual_heads = 48,
     .norm = {.centred = true, .one_plus = true, .epsilon_key = "norm_eps", .usual_epsilon = 1e-5},
     DECODER(ATTENTION(LLAMA_ATTENTION), FEED_FORWARD(MLP, UNGATED, BIASED_IF("mlp_bias", false)))},
    {.names = "nemotron_h", .loaded_prefix = "model.", .heads = decoder_heads, .width_key = "hidden_size", .usual_heads = 32,
     .norm = {.epsilon_key = "layer_norm_epsilon", .usual_epsilon = 1e-5}, ACTIVATION("mlp_hidden_act", "relu2"),
     .stacks = {{LAYERS("layers."), .embedding.tokens = "embeddings", .final_norm = "norm_f",
         .sublayers = {SUBLAYER(.kind = SUBLAYER_MAMBA, .when = "M", MIXER),
                       ATTENTION(.when = "*", MIXER, QKV, .out = "o_proj"),
                       FEED_FORWARD(.when = "-", MIXER, UNGATED, .units_key = "intermediate_size", BIASED_IF("mlp_bias", false)),
                       FEED_FORWARD(NEMOTRON_H_EXPERTS, .inputs = {"experts.#.up_proj"}, .out = "experts.#.down_proj"),
                       FEED_FORWARD(NEMOTRON_H_EXPERTS, .inputs = {"experts.up_proj"}, .out = "experts.down_proj",
                                    .another_spelling = true)}}}},
    {.names = "arcee", RMS_NORM(1e-5), RELU2, .usual_heads = 32,
     DECODER(ATTENTION(LLAMA_ATTENTION), FEED_FORWARD(MLP, UNGATED, BIASED_IF("mlp_bias", false)))},
    {.names = "nanochat", .loaded_prefix = "model.", .heads = decoder_heads, .width_key = "hidden_size", .usual_heads = 6,
     .norm = {.bare.usual = true, .epsilon_key = "rms_norm_eps", .usual_epsilon = 1e-6}, RELU2,
     .rotation = ROTATION_BEFORE_NORM,
     .stacks = {{LAYERS("layers."), .embedding = {.tokens = "embed_tokens", .norm = "norm"}, .final_norm = "norm",
         .sublayers = {ATTENTION(LLAMA_ATTENTION, HEAD_NORMS), FEED_FORWARD(MLP, .inputs = {"fc1"}, .out = "fc2")}}}},
    {.names = "persimmon", .loaded_prefix = "model.", .heads = decoder_heads, .width_key = "hidden_size", .usual_heads = 64,
     LAYER_NORM("layer_norm_eps", 1e-5), RELU2, .rotation = ROTATION_LAST, .head_norms = {"qk_layernorm", true},
     .stacks = {{LAYERS("layers."), .embedding.tokens = "embed_tokens", .final_norm = "final_layernorm",
         .sublayers = {ATTENTION(NEOX_ATTENTION, .holder = "self_attn", BIASED, .q_norm = "q_layernorm", .k_norm = "k_layernorm"),
                       NEOX_MLP}}}},
    {.names = "mixtral", RMS_NORM(1e-5), SILU, .usual_heads = 32, .renamings = {{"block_sparse_moe", "mlp"}},
     DECODER(ATTENTION(SELF_ATTN, QKV),
             FEED_FORWARD(EXPERTS("intermediate_size"), .holder = "block_sparse_moe", .router = "gate",
                          .inputs = {"experts.#.w1", "experts.#.w3"}, .out = "experts.#.w2"),
             FEED_FORWARD(EXPERTS("intermediate_size"), EXPERTS_IN_ONE_TENSOR, .router = "gate", .packing = PACKING_STACKED,
                          .another_spelling = true))},
    {.names = "qwen3_moe", RMS_NORM(1e-6), SILU, .usual_heads = 32,
     DECODER(ATTENTION(LLAMA_ATTENTION, HEAD_NORMS), FEED_FORWARD(.when = "-", MLP, GATED),
             FEED_FORWARD(.when = "E", EXPERTS("moe_intermediate_size"), .holder = "mlp", .router = "gate",
                          .inputs = {"experts.#.gate_proj", "experts.#.up_proj"}, .out = "experts.#.down_proj"),
             FEED_FORWARD(.when = "E", EXPERTS("moe_intermediate_size"), EXPERTS_IN_ONE_TENSOR, .router = "gate",
                          .packing = PACKING_STACKED, .another_spelling = true))},
    {.names = "gpt_oss", RMS_NORM(1e-5), .usual_activation = "silu", .usual_heads = 64, .clamped_units = true,
     DECODER(ATTENTION(SELF_ATTN, QKV, BIASED_IF("attention_bias", true), .sinks = "sinks"),
             FEED_FORWARD(EXPERTS("intermediate_size"), EXPERTS_IN_ONE_TENSOR, .router = "router",
                          .packing = PACKING_INTERLEAVED, .transposed = true, BIASED))},
};
/* clang-format on */

const size_t model_type_count = COUNT_OF(model_types);
