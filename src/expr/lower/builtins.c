/* The libraries' functions, wherever they differ from the operation of the same name in op_table. The first row that
 * fits the name and the library is taken. */
#include "expr/lower/library.h"

#include "base/memory.h"
#include "base/names.h"

#define ONE "input|x|a|features"
#define TWO ONE " other|y|b|exponent"
#define ONE_IN_PLACE ONE " inplace?"

enum {
    BARE = LIBRARY_FORMULA | LIBRARY_PYTHON | LIBRARY_C | LIBRARY_CXX | LIBRARY_CUDA,
    ARRAYS = LIBRARY_NUMPY | LIBRARY_JAX | LIBRARY_TF,
    /* Those that have activations by name; PyTorch's parameters, and JAX's where they differ, follow. */
    LIKE_TORCH = BARE | LIBRARY_TORCH | LIBRARY_LAYER,
    NEURAL = LIKE_TORCH | LIBRARY_NN | LIBRARY_JAX | LIBRARY_TF,
};

static const struct builtin builtins[] = {
    /* Types and tensors */
    {"float", LIBRARY_METHOD, ONE, .handler = handle_named_conversion, .c_type = TYPE_FLOAT},
    {"double", LIBRARY_METHOD, ONE, .handler = handle_named_conversion, .c_type = TYPE_DOUBLE},
    {"half", LIBRARY_METHOD, ONE, .handler = handle_named_conversion, .c_type = TYPE_HALF},
    {"bfloat16", LIBRARY_METHOD, ONE, .handler = handle_named_conversion, .c_type = TYPE_BFLOAT},
    {"bool", LIBRARY_METHOD, ONE, .handler = handle_named_conversion, .c_type = TYPE_BOOL},
    {"__half2float __bfloat162float", BARE, ONE, .handler = handle_named_conversion, .c_type = TYPE_FLOAT},
    {"__float2half __float2half_rn", BARE, ONE, .rule = "float", .handler = handle_named_conversion,
     .c_type = TYPE_HALF},
    {"__float2bfloat16 __float2bfloat16_rn", BARE, ONE, .rule = "float", .handler = handle_named_conversion,
     .c_type = TYPE_BFLOAT},
    {"to", LIBRARY_METHOD, ONE " dtype|other? device?", .handler = handle_to},
    {"type_as", LIBRARY_METHOD, ONE " other", .handler = handle_to},
    {"astype type cast", LIBRARY_METHOD | LIBRARY_TRITON | ARRAYS, ONE " dtype", .handler = handle_conversion},
    {"float", LIBRARY_FORMULA | LIBRARY_PYTHON, ONE, .handler = handle_float},
    {"tensor as_tensor scalar_tensor", LIBRARY_TORCH, "data dtype? device?", .handler = handle_tensor},
    {"contiguous", LIBRARY_METHOD, ONE, .handler = handle_identity},
    {"constexpr identity", LIBRARY_TRITON | LIBRARY_LAYER, ONE, .handler = handle_identity},
    {"clone copy", LIBRARY_TORCH | LIBRARY_NUMPY, ONE, .handler = handle_clone},
    {"detach stop_gradient", LIBRARY_TORCH | LIBRARY_LAX | LIBRARY_TF, ONE, .handler = handle_detach},
    {"zeros_like", ANY_LIBRARY, ONE, .rule = "0", .handler = handle_fill},
    {"ones_like", ANY_LIBRARY, ONE, .rule = "1", .handler = handle_fill},
    {"full_like", ANY_LIBRARY, ONE " fill_value", .handler = handle_fill},
    {"new_tensor", LIBRARY_METHOD, ONE " data", .handler = handle_fill},
    {"load", LIBRARY_TRITON, "pointer mask? other? boundary_check? padding_option? cache_modifier? eviction_policy?",
     .handler = handle_load},
    {"store", LIBRARY_TRITON, "pointer value mask? boundary_check? cache_modifier? eviction_policy?",
     .handler = handle_store},
    {"approx", BARE, ONE " rel? abs? ulp?", .handler = handle_approx},

    /* The larger of two: with a NaN, each library has its own answer. */
    {"max", LIBRARY_CUDA, TWO, .op = OP_FMAX},
    {"min", LIBRARY_CUDA, TWO, .op = OP_FMIN},
    {"max", LIBRARY_CXX | LIBRARY_PYTHON, TWO, .op = OP_MAX, .rule = "where(a<b,b,a)"},
    {"min", LIBRARY_CXX | LIBRARY_PYTHON, TWO, .op = OP_MIN, .rule = "where(b<a,b,a)"},
    {"max min", LIBRARY_C, TWO, .rule = "is no function of C; write fmaxf, fminf or a>b?a:b",
     .handler = handle_refusal},
    {"max min", ARRAYS | LIBRARY_TRITON, ONE " axis?", .rule = "reduces along an axis; write maximum or minimum",
     .handler = handle_refusal},
    {"max", LIBRARY_TORCH, TWO, .op = OP_MAX, .handler = handle_extremum},
    {"min", LIBRARY_TORCH, TWO, .op = OP_MIN, .handler = handle_extremum},
    {"maximum", LIBRARY_TRITON, TWO, .op = OP_FMAX},
    {"minimum", LIBRARY_TRITON, TWO, .op = OP_FMIN},
    {"clamp", LIBRARY_TRITON, ONE " min max", .op = OP_CLAMP, .rule = "fmin(fmax(a,b),c)"},
    {"clamp", LIBRARY_LAX, "min x max", .op = OP_CLAMP, .order = "bac"},
    {"clamp clip clip_by_value", ANY_LIBRARY, ONE " min|a_min? max|a_max?", .op = OP_CLAMP, .handler = handle_clamp},
    {"clamp_min", ANY_LIBRARY, ONE " min", .op = OP_MAX, .rule = "where(a<b,b,a)"},
    {"clamp_max", ANY_LIBRARY, ONE " max", .op = OP_MIN, .rule = "where(a>b,b,a)"},

    /* Choices and conditions */
    {"where", LIBRARY_METHOD, "input condition other", .op = OP_WHERE, .order = "bac"},
    {"where", ANY_LIBRARY, "condition input|x other|y", .op = OP_WHERE},
    {"select", LIBRARY_LAX, "pred on_true on_false", .op = OP_WHERE},
    {"masked_fill", LIBRARY_TORCH, "input mask value", .op = OP_WHERE, .order = "bca"},
    {"lt less", LIBRARY_TORCH | ARRAYS, TWO, .op = OP_LT},
    {"le less_equal", LIBRARY_TORCH | ARRAYS, TWO, .op = OP_LE},
    {"gt greater", LIBRARY_TORCH | ARRAYS, TWO, .op = OP_GT},
    {"ge greater_equal", LIBRARY_TORCH | ARRAYS, TWO, .op = OP_GE},
    {"eq", LIBRARY_TORCH, TWO, .op = OP_EQ},
    {"ne not_equal", LIBRARY_TORCH | ARRAYS, TWO, .op = OP_NE},
    {"logical_and", LIBRARY_TORCH | ARRAYS, TWO, .rule = "&&", .handler = handle_logic},
    {"logical_or", LIBRARY_TORCH | ARRAYS, TWO, .rule = "||", .handler = handle_logic},
    {"logical_not", LIBRARY_TORCH | ARRAYS, ONE, .op = OP_EQ, .rule = "a==0"},
    {"isnan", ANY_LIBRARY, ONE, .op = OP_NE, .rule = "a!=a"},
    {"isinf", ANY_LIBRARY, ONE, .op = OP_EQ, .rule = "abs(a)==inf"},
    {"isfinite", ANY_LIBRARY, ONE, .op = OP_LT, .rule = "abs(a)<inf"},

    /* Arithmetic */
    {"round", LIBRARY_LIBM | LIBRARY_LAX | LIBRARY_TRITON, ONE, .op = OP_ROUND_AWAY},
    {"ldexp", LIBRARY_LIBM, TWO, .op = OP_LDEXP, .rule = "ldexp(a,trunc(b))"},
    {"abs", LIBRARY_C, ONE, .rule = "takes an integer in C; write fabsf", .handler = handle_refusal},
    {"square", ANY_LIBRARY, ONE, .op = OP_MUL, .rule = "a^2"},
    {"reciprocal", ANY_LIBRARY, ONE, .op = OP_DIV, .rule = "1/a"},
    {"sign sgn", ANY_LIBRARY, ONE, .handler = handle_sign},
    {"arctan", LIBRARY_TORCH | ARRAYS, ONE, .op = OP_ATAN},
    {"true_divide", LIBRARY_TORCH | ARRAYS, TWO, .op = OP_DIV},
    {"sigmoid", LIBRARY_TRITON, ONE, .handler = handle_triton_sigmoid},
    {"__fadd_rn", BARE, TWO, .op = OP_ADD, .c_type = TYPE_FLOAT},
    {"__fsub_rn", BARE, TWO, .op = OP_SUB, .c_type = TYPE_FLOAT},
    {"__fmul_rn", BARE, TWO, .op = OP_MUL, .c_type = TYPE_FLOAT},
    {"__fdiv_rn div_rn", BARE | LIBRARY_TRITON, TWO, .op = OP_DIV, .c_type = TYPE_FLOAT},
    {"__fmaf_rn", BARE, TWO " z", .op = OP_FMA, .c_type = TYPE_FLOAT},
    {"__fsqrt_rn sqrt_rn", BARE | LIBRARY_TRITON, ONE, .op = OP_SQRT, .c_type = TYPE_FLOAT},
    {"__frcp_rn", BARE, ONE, .op = OP_DIV, .rule = "1/a", .c_type = TYPE_FLOAT},
    {"__saturatef", BARE, ONE, .op = OP_CLAMP, .rule = "fmin(fmax(a,0),1)", .c_type = TYPE_FLOAT},
    /* These have no documented bound here, so only a formula may take them for the exact functions. */
    {"__log2f", LIBRARY_FORMULA, ONE, .op = OP_LOG2},
    {"__exp2f", LIBRARY_FORMULA, ONE, .op = OP_EXP2},
    {"__powf", LIBRARY_FORMULA, TWO, .op = OP_POW},

    /* Activations */
    {"relu", LIKE_TORCH, ONE_IN_PLACE, .op = OP_RELU},
    {"threshold", LIBRARY_TORCH | LIBRARY_LAYER, ONE " threshold value inplace?", .op = OP_MAX,
     .rule = "where(a<=b,c,a)"},
    {"gelu", LIKE_TORCH | LIBRARY_TF, ONE " approximate?", .catalogue = "gelu", .handler = handle_gelu},
    {"gelu", LIBRARY_JAX, ONE " approximate?", .catalogue = "gelu_tanh", .handler = handle_gelu},
    {"softplus", LIKE_TORCH, ONE " beta? threshold?", .handler = handle_softplus},
    {"softplus", NEURAL, ONE, .catalogue = "softplus"},
    {"leaky_relu", LIBRARY_TF, ONE " alpha?", .rule = "0.2", .handler = handle_leaky_relu},
    {"leaky_relu leakyrelu", NEURAL, ONE " negative_slope|alpha? inplace?", .catalogue = "leaky_relu"},
    {"prelu", LIBRARY_TORCH, ONE " weight", .catalogue = "leaky_relu"},
    {"elu", NEURAL, ONE " alpha? inplace?", .catalogue = "elu"},
    {"celu", NEURAL, ONE " alpha? inplace?", .catalogue = "celu"},
    {"selu", NEURAL & ~BARE, ONE_IN_PLACE, .catalogue = "selu"},
    {"silu swish", NEURAL, ONE_IN_PLACE, .catalogue = "silu"},
    {"mish", NEURAL, ONE_IN_PLACE, .catalogue = "mish"},
    {"relu6", NEURAL, ONE_IN_PLACE, .catalogue = "relu6"},
    {"hardsigmoid hard_sigmoid", NEURAL, ONE_IN_PLACE, .catalogue = "hardsigmoid"},
    {"hardswish hard_swish hard_silu", NEURAL, ONE_IN_PLACE, .catalogue = "hardswish"},
    {"hardtanh hard_tanh", NEURAL, ONE " min_val|lo? max_val|hi? inplace?", .catalogue = "hardtanh"},
    {"hardshrink", NEURAL, ONE " lambd?", .catalogue = "hardshrink"},
    {"softshrink", NEURAL, ONE " lambd?", .catalogue = "softshrink"},
    {"logsigmoid log_sigmoid log_expit", NEURAL | LIBRARY_NUMPY, ONE, .catalogue = "logsigmoid"},
    {"squareplus", NEURAL, ONE " b?", .catalogue = "squareplus"},
    {"softsign soft_sign", NEURAL, ONE, .catalogue = "softsign"},
    {"tanhshrink", NEURAL, ONE, .catalogue = "tanhshrink"},
};

const struct builtin *builtin_row(const char *name, unsigned library)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (library & builtins[i].libraries && name_in_list(name, builtins[i].names))
            return &builtins[i];
    return NULL;
}
