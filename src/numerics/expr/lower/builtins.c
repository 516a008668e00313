/* The libraries' functions, wherever they differ from the operation of the same name in op_table. The first row that
 * fits the name and the library is taken. */
#include "numerics/expr/lower/library.h"

#include "base/memory.h"
#include "base/names.h"

#define ONE "input|x|a"
#define TWO ONE " other|y|b|exponent"
#define ONE_IN_PLACE ONE " inplace?"

enum {
    BARE = LIBRARY_FORMULA | LIBRARY_PYTHON | LIBRARY_C | LIBRARY_CXX | LIBRARY_CUDA,
    LIKE_TORCH = BARE | LIBRARY_TORCH | LIBRARY_LAYER,
};

static const struct builtin builtins[] = {
    /* Types and tensors */
    {"float", ONE, LIBRARY_METHOD, .handler = handle_named_conversion, .c_type = TYPE_FLOAT},
    {"double", ONE, LIBRARY_METHOD, .handler = handle_named_conversion, .c_type = TYPE_DOUBLE},
    {"half", ONE, LIBRARY_METHOD, .handler = handle_named_conversion, .c_type = TYPE_HALF},
    {"bfloat16", ONE, LIBRARY_METHOD, .handler = handle_named_conversion, .c_type = TYPE_BFLOAT},
    {"bool", ONE, LIBRARY_METHOD, .handler = handle_named_conversion, .c_type = TYPE_BOOL},
    {"__half2float __bfloat162float", ONE, BARE, .handler = handle_named_conversion, .c_type = TYPE_FLOAT},
    {"__float2half __float2half_rn", ONE, BARE, .rule = "float", .handler = handle_named_conversion,
     .c_type = TYPE_HALF},
    {"__float2bfloat16 __float2bfloat16_rn", ONE, BARE, .rule = "float", .handler = handle_named_conversion,
     .c_type = TYPE_BFLOAT},
    {"to", ONE " dtype|other? device?", LIBRARY_METHOD, .handler = handle_to},
    {"type_as", ONE " other", LIBRARY_METHOD, .handler = handle_to},
    {"astype type cast", ONE " dtype", LIBRARY_METHOD | LIBRARY_TRITON, .handler = handle_conversion},
    {"float", ONE, LIBRARY_FORMULA | LIBRARY_PYTHON, .handler = handle_float},
    {"tensor as_tensor scalar_tensor", "data dtype? device?", LIBRARY_TORCH, .handler = handle_tensor},
    {"contiguous", ONE, LIBRARY_METHOD, .handler = handle_identity},
    {"constexpr identity", ONE, LIBRARY_TRITON | LIBRARY_LAYER, .handler = handle_identity},
    {"clone", ONE, LIBRARY_TORCH, .handler = handle_clone},
    {"detach", ONE, LIBRARY_TORCH, .handler = handle_detach},
    {"zeros_like", ONE, ANY_LIBRARY, .rule = "0", .handler = handle_fill},
    {"ones_like", ONE, ANY_LIBRARY, .rule = "1", .handler = handle_fill},
    {"full_like", ONE " fill_value", ANY_LIBRARY, .handler = handle_fill},
    {"new_tensor", ONE " data", LIBRARY_METHOD, .handler = handle_fill},
    {"load", "pointer mask? other? boundary_check? padding_option? cache_modifier? eviction_policy?", LIBRARY_TRITON,
     .handler = handle_load},
    {"store", "pointer value mask? boundary_check? cache_modifier? eviction_policy?", LIBRARY_TRITON,
     .handler = handle_store},
    {"approx", ONE " rel? abs? ulp?", BARE, .handler = handle_approx},

    /* The larger of two: with a NaN, each library has its own answer. */
    {"max", TWO, LIBRARY_CUDA, .op = OP_FMAX},
    {"min", TWO, LIBRARY_CUDA, .op = OP_FMIN},
    {"max", TWO, LIBRARY_CXX | LIBRARY_PYTHON, .op = OP_MAX, .rule = "where(a<b,b,a)"},
    {"min", TWO, LIBRARY_CXX | LIBRARY_PYTHON, .op = OP_MIN, .rule = "where(b<a,b,a)"},
    {"max min", TWO, LIBRARY_C, .rule = "is no function of C; write fmaxf, fminf or a>b?a:b",
     .handler = handle_refusal},
    {"max min", ONE " axis?", LIBRARY_TRITON, .rule = "reduces along an axis; write maximum or minimum",
     .handler = handle_refusal},
    {"max", TWO, LIBRARY_TORCH, .op = OP_MAX, .handler = handle_extremum},
    {"min", TWO, LIBRARY_TORCH, .op = OP_MIN, .handler = handle_extremum},
    {"maximum", TWO " propagate_nan?", LIBRARY_TRITON, .op = OP_FMAX, .handler = handle_triton_extremum},
    {"minimum", TWO " propagate_nan?", LIBRARY_TRITON, .op = OP_FMIN, .handler = handle_triton_extremum},
    {"clamp", ONE " min max", LIBRARY_TRITON, .op = OP_CLAMP, .rule = "fmin(fmax(a,b),c)"},
    {"clamp clip", ONE " min? max?", ANY_LIBRARY, .op = OP_CLAMP, .handler = handle_clamp},
    {"clamp_min", ONE " min", ANY_LIBRARY, .op = OP_MAX, .rule = "where(a<b,b,a)"},
    {"clamp_max", ONE " max", ANY_LIBRARY, .op = OP_MIN, .rule = "where(a>b,b,a)"},

    /* Choices and conditions */
    {"where", "input condition other", LIBRARY_METHOD, .op = OP_WHERE, .order = "bac"},
    {"where", "condition input|x other|y", ANY_LIBRARY, .op = OP_WHERE},
    {"masked_fill", "input mask value", LIBRARY_TORCH, .op = OP_WHERE, .order = "bca"},
    {"lt less", TWO, LIBRARY_TORCH, .op = OP_LT},
    {"le less_equal", TWO, LIBRARY_TORCH, .op = OP_LE},
    {"gt greater", TWO, LIBRARY_TORCH, .op = OP_GT},
    {"ge greater_equal", TWO, LIBRARY_TORCH, .op = OP_GE},
    {"eq", TWO, LIBRARY_TORCH, .op = OP_EQ},
    {"ne not_equal", TWO, LIBRARY_TORCH, .op = OP_NE},
    {"logical_and", TWO, LIBRARY_TORCH, .rule = "&&", .handler = handle_operator},
    {"logical_or", TWO, LIBRARY_TORCH, .rule = "||", .handler = handle_operator},
    {"logical_not", ONE, LIBRARY_TORCH, .op = OP_EQ, .rule = "a==0"},
    {"isnan", ONE, ANY_LIBRARY, .op = OP_NE, .rule = "a!=a"},
    {"isinf", ONE, ANY_LIBRARY, .op = OP_EQ, .rule = "abs(a)==inf"},
    {"isfinite", ONE, ANY_LIBRARY, .op = OP_LT, .rule = "abs(a)<inf"},

    /* Arithmetic */
    {"round", ONE, LIBRARY_LIBM | LIBRARY_TRITON, .op = OP_ROUND_AWAY},
    {"ldexp", TWO, LIBRARY_LIBM, .op = OP_LDEXP, .rule = "ldexp(a,trunc(b))"},
    {"abs", ONE, LIBRARY_C, .rule = "takes an integer in C; write fabsf", .handler = handle_refusal},
    {"square", ONE, ANY_LIBRARY, .op = OP_MUL, .rule = "a^2"},
    {"reciprocal", ONE, LIBRARY_TORCH, .handler = handle_reciprocal},
    {"reciprocal", ONE, ANY_LIBRARY, .op = OP_DIV, .rule = "1/a"},
    {"sign sgn", ONE, ANY_LIBRARY, .handler = handle_sign},
    {"arctan", ONE, LIBRARY_TORCH, .op = OP_ATAN},
    {"true_divide", TWO, LIBRARY_TORCH, .op = OP_DIV},
    {"fdiv", TWO, LIBRARY_TRITON, .rule = "/", .handler = handle_operator},
    {"sigmoid", ONE, LIBRARY_TRITON, .handler = handle_triton_sigmoid},
    {"__fadd_rn", TWO, BARE, .op = OP_ADD, .c_type = TYPE_FLOAT},
    {"__fsub_rn", TWO, BARE, .op = OP_SUB, .c_type = TYPE_FLOAT},
    {"__fmul_rn", TWO, BARE, .op = OP_MUL, .c_type = TYPE_FLOAT},
    {"__fdiv_rn div_rn", TWO, BARE | LIBRARY_TRITON, .op = OP_DIV, .c_type = TYPE_FLOAT},
    {"__fmaf_rn", TWO " z", BARE, .op = OP_FMA, .c_type = TYPE_FLOAT},
    {"__fsqrt_rn sqrt_rn", ONE, BARE | LIBRARY_TRITON, .op = OP_SQRT, .c_type = TYPE_FLOAT},
    {"__frcp_rn", ONE, BARE, .op = OP_DIV, .rule = "1/a", .c_type = TYPE_FLOAT},
    {"__powf fast_powf", TWO, BARE, .op = OP_POW, .rule = "ex2_approx(b*lg2_approx(a))", .c_type = TYPE_FLOAT},
    {"__saturatef", ONE, BARE, .op = OP_CLAMP, .rule = "fmin(fmax(a,0),1)", .c_type = TYPE_FLOAT},
    /* These have no documented bound here, so only a formula may take them for the exact functions. */
    {"__log2f", ONE, LIBRARY_FORMULA, .op = OP_LOG2},
    {"__exp2f", ONE, LIBRARY_FORMULA, .op = OP_EXP2},

    /* Activations */
    {"relu", ONE_IN_PLACE, LIKE_TORCH, .op = OP_RELU},
    {"threshold", ONE " threshold value inplace?", LIBRARY_TORCH | LIBRARY_LAYER, .op = OP_MAX,
     .rule = "where(a<=b,c,a)"},
    {"gelu", ONE " approximate?", LIKE_TORCH, .handler = handle_gelu},
    {"softplus", ONE " beta? threshold?", LIKE_TORCH, .handler = handle_softplus},
    {"leaky_relu leakyrelu", ONE " negative_slope|alpha? inplace?", LIKE_TORCH, .catalogue = "leaky_relu"},
    {"prelu", ONE " weight", LIBRARY_TORCH, .catalogue = "leaky_relu"},
    {"elu", ONE " alpha? inplace?", LIKE_TORCH, .catalogue = "elu"},
    {"celu", ONE " alpha? inplace?", LIKE_TORCH, .catalogue = "celu"},
    {"selu", ONE_IN_PLACE, LIKE_TORCH & ~BARE, .catalogue = "selu"},
    {"silu swish", ONE_IN_PLACE, LIKE_TORCH, .catalogue = "silu"},
    {"mish", ONE_IN_PLACE, LIKE_TORCH, .catalogue = "mish"},
    {"relu6", ONE_IN_PLACE, LIKE_TORCH, .catalogue = "relu6"},
    {"hardsigmoid hard_sigmoid", ONE_IN_PLACE, LIKE_TORCH, .catalogue = "hardsigmoid"},
    {"hardswish hard_swish", ONE_IN_PLACE, LIKE_TORCH, .catalogue = "hardswish"},
    {"hardtanh hard_tanh", ONE " min_val|lo? max_val|hi? inplace?", LIKE_TORCH, .catalogue = "hardtanh"},
    {"hardshrink", ONE " lambd?", LIKE_TORCH, .catalogue = "hardshrink"},
    {"softshrink", ONE " lambd?", LIKE_TORCH, .catalogue = "softshrink"},
    {"logsigmoid log_sigmoid", ONE, LIKE_TORCH, .catalogue = "logsigmoid"},
    {"squareplus", ONE " b?", LIKE_TORCH, .catalogue = "squareplus"},
    {"softsign", ONE, LIKE_TORCH, .catalogue = "softsign"},
    {"tanhshrink", ONE, LIKE_TORCH, .catalogue = "tanhshrink"},
};

const struct builtin *builtin_row(const char *name, unsigned library)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (library & builtins[i].libraries && name_in_list(name, builtins[i].names))
            return &builtins[i];
    return NULL;
}
