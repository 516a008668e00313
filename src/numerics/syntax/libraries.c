#include "numerics/syntax/libraries.h"

#include "base/memory.h"
#include "numerics/syntax/caret.h"

#define THROUGH_NUMPY(call) RUN_IN_PYTHON("numpy", "lambda x: numpy.array(" call ")")

static const struct {
    const char *modules, *title, *way_out;
    bool lends_constants; /* to PyTorch and Triton code, as in np.sqrt(2/np.pi) */
} foreign_libraries[] = {
    {"jax jnp lax flax nnx haiku", "JAX", RUN_IN_PYTHON("jax", "f"), false},
    {"tensorflow tf keras", "TensorFlow or Keras", THROUGH_NUMPY("f(x)"), false},
    {"mlx mx", "MLX", THROUGH_NUMPY("f(mx.array(x))"), false},
    {"numba nb", "Numba", RUN_IN_PYTHON("numpy", "f"), false},
    {"numpy np scipy", "NumPy", RUN_IN_PYTHON("numpy", "f"), true},
};

static const char shader_words[] =
    "highp mediump lowp vec2 vec3 vec4 f16vec4 float16_t min16float metal precise SV_DispatchThreadID";

const struct token *module_mention(const struct token *first, const struct token *end, const char *modules)
{
    for (const struct token *token = first; token < end; token++) {
        const bool imported = token > first && token_among(token - 1, "import from");
        const bool is_member = token > first && token_is(token - 1, ".");
        if (token->kind == TOKEN_NAME && (imported || (token_is(token + 1, ".") && !is_member)) &&
            token_among(token, modules))
            return token;
    }
    return NULL;
}

/* `fn NAME(` starts a function of Rust or WGSL, and a shader's type or qualifier stands before another word. */
static const struct token *foreign_language(const struct token *first, const struct token *end)
{
    for (const struct token *token = first; token < end; token++)
        if ((token_is(token, "fn") && token[1].kind == TOKEN_NAME && token_among(token + 2, "( <")) ||
            (token_among(token, shader_words) && !token[1].starts_line &&
             (token[1].kind == TOKEN_NAME || token_is(token + 1, "::"))))
            return token;
    return NULL;
}

static bool fail_foreign(const struct tree *tree, const struct token *token, const char *title, const char *way_out,
                         struct error *error)
{
    fail_at(error, tree->source, token->offset, "this is %s code, whose arithmetic is not imitated", title);
    const struct error cause = *error;
    return fail_input(error, "%s\n%s", cause.message, way_out);
}

bool check_libraries(const struct tree *tree, struct error *error)
{
    const struct token *const first = tree->tokens.items, *const end = first + tree->tokens.count - 1;
    const bool has_host = module_mention(first, end, PYTORCH_MODULES " " TRITON_MODULES) != NULL;
    for (size_t i = 0; i < COUNT_OF(foreign_libraries); i++) {
        const struct token *const mention = module_mention(first, end, foreign_libraries[i].modules);
        if (mention && !(has_host && foreign_libraries[i].lends_constants))
            return fail_foreign(tree, mention, foreign_libraries[i].title, foreign_libraries[i].way_out, error);
    }
    const struct token *const word = tree->dialect == DIALECT_PYTHON ? NULL : foreign_language(first, end);
    return !word || fail_foreign(tree, word, "Rust or shader", RUN_AS_COMMAND, error);
}
