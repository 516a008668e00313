/* The operations of a formula, and their traits. Each layer keeps its own table of what it does with them, and
 * tests/expr/test_operations.c checks that none lacks an entry. The order of the enum means nothing. */
#ifndef ACTPREC_NUMERICS_EXPR_OP_H
#define ACTPREC_NUMERICS_EXPR_OP_H

#include <stdbool.h>

enum op {
    OP_INPUT,
    OP_NUMBER,
    OP_PI,
    OP_INF,
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_POW,
    OP_NEG,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_EQ,
    OP_NE,
    OP_EXP,
    OP_EXP2,
    OP_EXPM1,
    OP_LOG,
    OP_LOG2,
    OP_LOG1P,
    OP_SQRT,
    OP_RSQRT,
    OP_TANH,
    OP_SINH,
    OP_COSH,
    OP_SIN,
    OP_COS,
    OP_ATAN,
    OP_ERF,
    OP_ERFC,
    OP_SIGMOID,
    OP_RELU,
    OP_ABS,
    OP_FLOOR,
    OP_CEIL,
    OP_TRUNC,
    OP_RINT,
    OP_ROUND_AWAY,
    OP_MIN,
    OP_MAX,
    OP_FMIN,
    OP_FMAX,
    OP_CLAMP,
    OP_COPYSIGN,
    OP_LDEXP, /* a * 2^b */
    OP_FMA,
    OP_WHERE,
    OP_CAST,
    OP_STORE,            /* a cast to the row's own format: the saved output `y` */
    OP_SEED,             /* autograd's incoming gradient: 1, but not a constant, so that steps on it are rounded */
    OP_CHAIN,            /* b; but zero, even at a pole of b, where a is identically zero */
    OP_GUARD,            /* b, wherever a has a value */
    OP_CONVERT,          /* a, in a given type */
    OP_CONVERT_TO_INPUT, /* a, in the type of the inputs */
    OP_CONVERT_LIKE,     /* a, in the type of b; untyped if b is */
    OP_WIDEN,            /* a, in fp32 unless it is in fp64 */
    OP_CALL,             /* a framework's function of b: its value is a, in the type of b, and its derivative is c */
    OP_BACKWARD,         /* a, in the type of b: what such a function passes back to b when it receives c */
    OP_DEFINED_AS,       /* a when emulated, and b as mathematics */
    OP_GRADIENT_IF,      /* a, but no gradient passes where b is 0 */
    OP_OWN_GRADIENT,     /* a, which also passes c back to b; see expr_own_gradient */
    OP_CORRECT,          /* c, a formula in the inputs a and b, correctly rounded to the row's own format */
    OP_APPROX,           /* a, to within a tolerance that may depend on b */
    OP_COUNT
};

enum precedence { BINDS_COMPARISON = 1, BINDS_SUM, BINDS_PRODUCT, BINDS_SIGN, BINDS_POWER, BINDS_ATOM };

/* How a user writes it. */
enum notation {
    NOTATION_NONE,     /* not by its name: a leaf, a cast, or a node that only the program makes */
    NOTATION_OPERATOR, /* by its symbol; the aliases are functions */
    NOTATION_FUNCTION,
};

enum op_family {
    FAMILY_LEAF = 1,
    FAMILY_ARITHMETIC,     /* + - * / fma sqrt ldexp, which IEEE 754 rounds correctly */
    FAMILY_POWER,          /* transcendental in one operand when the other is constant */
    FAMILY_TRANSCENDENTAL, /* of one operand, and emulated from polynomial pieces; rsqrt is among them */
    FAMILY_COMPARISON,     /* 1 or 0 */
    FAMILY_SELECTION,      /* an operand, perhaps with another sign, or zero: nothing is rounded */
    FAMILY_TO_INTEGER,
    FAMILY_ROUNDING, /* the identity, as mathematics */
    FAMILY_TYPING,   /* its first operand, perhaps in another type; the others are not computed for it */
    FAMILY_APPROXIMATION,
    FAMILY_SYMBOLIC, /* only in exact derivatives, and never emulated */
};

struct op_info {
    const char *name; /* the symbol or function name */
    int arity;
    enum op_family family;
    enum notation notation;
    enum precedence precedence;
    const char *aliases; /* space-separated */
    bool drops_nan;      /* its result with one NaN operand still depends on the others */
};

extern const struct op_info op_table[OP_COUNT];

static inline bool op_is(enum op op, enum op_family family)
{
    return op_table[op].family == family;
}

static inline bool op_is_comparison(enum op op)
{
    return op_is(op, FAMILY_COMPARISON);
}

/* How many of its first operands an emulation computes for it. */
static inline int op_emulated_operands(enum op op)
{
    if (op == OP_CORRECT)
        return 2;
    return op_is(op, FAMILY_TYPING) ? 1 : op_table[op].arity;
}

/* What a gradient's formula calls y. */
static inline bool op_is_stored_value(enum op op)
{
    return op == OP_STORE || op == OP_CORRECT;
}

/* A framework's function or its gradient: one operation, though its first operand spells out the inside. */
static inline bool op_is_framework(enum op op)
{
    return op == OP_CALL || op == OP_BACKWARD;
}

#endif
