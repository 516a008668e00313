/* The libraries' modules and constants. */
#include "numerics/expr/lower/library.h"

#include "base/memory.h"
#include "base/names.h"

enum {
    DEVICE_LIBRARY = LIBRARY_LIBM | LIBRARY_CUDA,
    C_LIBRARIES = LIBRARY_FORMULA | LIBRARY_LIBM,
    FRAMEWORKS = LIBRARY_TORCH | LIBRARY_NUMPY | LIBRARY_TRITON,
};

static const struct {
    const char *packages, *nicknames;
    unsigned library;
} roots[] = {
    {"torch", "F f functional special", LIBRARY_TORCH},
    {"", "nn", LIBRARY_NN},
    {"numpy", "np", LIBRARY_NUMPY},
    {"triton", "tl", LIBRARY_TRITON},
    {"math functools", "", LIBRARY_PYTHON},
    {"", "std", LIBRARY_LIBM | LIBRARY_CXX},
    {"", "libdevice cuda c10", DEVICE_LIBRARY},
};

static const struct {
    const char *names;
    unsigned parents, library; /* 0 for the parent's own */
} submodules[] = {
    {"nn", LIBRARY_TORCH, LIBRARY_NN},
    {"functional", LIBRARY_NN, LIBRARY_TORCH},
    {"libdevice", LIBRARY_TRITON, DEVICE_LIBRARY},
    {"ops aten", LIBRARY_TORCH, 0},
    {"special math", FRAMEWORKS, 0},
    {"language extra cuda hip PropagateNan", LIBRARY_TRITON, 0},
    {"cuda compat std", LIBRARY_CUDA, 0},
};

static const struct {
    const char *names, *formula;
    unsigned libraries;
    enum number_type type; /* in C */
} constants[] = {
    {"pi", NULL, ANY_LIBRARY & ~LIBRARY_C & ~LIBRARY_CXX & ~DEVICE_LIBRARY, TYPE_DOUBLE},
    {"inf", NULL, ANY_LIBRARY & ~LIBRARY_C & ~LIBRARY_CXX & ~DEVICE_LIBRARY, TYPE_FLOAT},
    {"e", "exp(1)", LIBRARY_FORMULA | LIBRARY_PYTHON | FRAMEWORKS, TYPE_DOUBLE},
    {"tau", "2*pi", LIBRARY_PYTHON, TYPE_DOUBLE},
    {"True true", "1", ANY_LIBRARY, TYPE_BOOL},
    {"False false", "0", ANY_LIBRARY, TYPE_BOOL},
    {"ALL", "1", LIBRARY_TRITON, TYPE_BOOL},
    {"NONE", "0", LIBRARY_TRITON, TYPE_BOOL},
    {"INFINITY HUGE_VALF CUDART_INF_F", "inf", C_LIBRARIES, TYPE_FLOAT},
    {"HUGE_VAL", "inf", C_LIBRARIES, TYPE_DOUBLE},
    {"FLT_MAX", "0x1.fffffep127", C_LIBRARIES, TYPE_FLOAT},
    {"FLT_MIN", "0x1p-126", C_LIBRARIES, TYPE_FLOAT},
    {"FLT_EPSILON", "0x1p-23", C_LIBRARIES, TYPE_FLOAT},
    {"CUDART_PI_F", "pi", C_LIBRARIES, TYPE_FLOAT},
    {"M_E", "exp(1)", C_LIBRARIES, TYPE_DOUBLE},
    {"M_PI", "pi", C_LIBRARIES, TYPE_DOUBLE},
    {"M_PI_2", "pi/2", C_LIBRARIES, TYPE_DOUBLE},
    {"M_PI_4", "pi/4", C_LIBRARIES, TYPE_DOUBLE},
    {"M_1_PI", "1/pi", C_LIBRARIES, TYPE_DOUBLE},
    {"M_2_PI", "2/pi", C_LIBRARIES, TYPE_DOUBLE},
    {"M_2_SQRTPI", "2/sqrt(pi)", C_LIBRARIES, TYPE_DOUBLE},
    {"M_SQRT2", "sqrt(2)", C_LIBRARIES, TYPE_DOUBLE},
    {"M_SQRT1_2", "sqrt(0.5)", C_LIBRARIES, TYPE_DOUBLE},
    {"M_LN2", "log(2)", C_LIBRARIES, TYPE_DOUBLE},
    {"M_LN10", "log(10)", C_LIBRARIES, TYPE_DOUBLE},
    {"M_LOG2E", "1/log(2)", C_LIBRARIES, TYPE_DOUBLE},
};

static struct value library_value(const struct token *name, unsigned library)
{
    return (struct value){.kind = VALUE_LIBRARY, .token = name, .library = library};
}

static bool find_root(const struct token *name, bool by_nickname, struct value *value)
{
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (token_among(name, by_nickname ? roots[i].nicknames : roots[i].packages)) {
            *value = library_value(name, roots[i].library);
            return true;
        }
    }
    return false;
}

bool find_package(const struct token *name, struct value *value)
{
    return find_root(name, false, value);
}

bool find_module(const struct token *name, struct value *value)
{
    return find_package(name, value) || find_root(name, true, value);
}

static node_id constant_node(struct lowering *lowering, size_t row)
{
    if (constants[row].formula)
        return expr_parse(lowering->expr, constants[row].formula, NULL, 0, lowering->error);
    return expr_op0(lowering->expr, word_among("pi", constants[row].names) ? OP_PI : OP_INF);
}

bool find_constant(struct lowering *lowering, unsigned library, const struct token *name, struct value *value)
{
    if (token_is(name, "None")) {
        *value = none_value(name);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (!(library & constants[i].libraries) ||
            !(library & LIBRARY_FORMULA ? name_in_list : word_among)(name->text, constants[i].names))
            continue;
        const bool typed = lowering_in(lowering, DIALECT_C) || constants[i].type == TYPE_BOOL;
        const size_t first = lowering->expr->count;
        *value = constant_value(name, constant_node(lowering, i), typed ? constants[i].type : TYPE_UNTYPED);
        place_nodes(lowering, first, name);
        return true;
    }
    return false;
}

static struct value builtin_value(const struct token *name, unsigned library)
{
    return (struct value){.kind = VALUE_BUILTIN, .token = name, .library = library};
}

struct value value_in_library(struct lowering *lowering, unsigned library, const struct token *name)
{
    for (size_t i = 0; i < COUNT_OF(submodules); i++)
        if (library & submodules[i].parents && token_among(name, submodules[i].names))
            return library_value(name, submodules[i].library ? submodules[i].library : library);
    struct value value;
    if (find_constant(lowering, library, name, &value))
        return value;
    if (library & FRAMEWORKS && token_among(name, "bool int1"))
        return type_value(name, TYPE_BOOL);
    return library & (LIBRARY_TORCH | LIBRARY_TRITON) && find_format_type(name, &value) ? value
                                                                                        : builtin_value(name, library);
}

struct value value_of_called_name(struct lowering *lowering, const struct token *name)
{
    const bool c = lowering_in(lowering, DIALECT_C);
    if (token_among(name, c ? "T scalar_t float double half __half __nv_bfloat16" : "T scalar_t double"))
        return value_of_c_type(lowering, name);
    /* In Triton, Python's own max and min become tl.maximum and tl.minimum. */
    const bool triton = lowering_in(lowering, DIALECT_PYTHON) && in_triton(lowering);
    return builtin_value(name, lowering->home | (triton ? LIBRARY_CUDA : 0));
}

bool library_names_agree(struct value a, struct value b)
{
    const unsigned of_triton = LIBRARY_TRITON | DEVICE_LIBRARY;
    if (a.kind != b.kind || !token_is(a.token, b.token->text))
        return a.kind == VALUE_LIBRARY && b.kind == VALUE_LIBRARY && a.library == b.library;
    /* tl.math and libdevice differ in these; the rest moved from the one to the other. */
    return a.library == b.library || (a.kind == VALUE_BUILTIN && a.library & of_triton && b.library & of_triton &&
                                      !token_among(a.token, "exp exp2 sigmoid max min"));
}
