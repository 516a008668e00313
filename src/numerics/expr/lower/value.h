/* What a piece of code stands for while it is being read. Only numbers end up in the graph. */
#ifndef ACTPREC_NUMERICS_EXPR_LOWER_VALUE_H
#define ACTPREC_NUMERICS_EXPR_LOWER_VALUE_H

#include "numerics/expr/expr.h"
#include "numerics/syntax/tree.h"

enum value_kind {
    VALUE_FAILED, /* the error is set */
    /* Something that cannot be read, such as a kernel's address arithmetic or a parameter without a value. Whatever is
     * computed from it is opaque too, and it is an error only if the result comes to depend on it. */
    VALUE_OPAQUE,
    VALUE_NUMBER,
    VALUE_NONE,
    VALUE_STRING,
    VALUE_TUPLE,
    VALUE_TYPE,
    VALUE_LIBRARY,
    VALUE_BUILTIN, /* a library's function, which is looked up when it is called */
    VALUE_FUNCTION,
    VALUE_CLASS,
    VALUE_OBJECT,
    VALUE_AUTOGRAD, /* the `apply` or `forward` of a class that has a `backward` too */
};

/* As far as the text tells. In mixed arithmetic the later one wins. */
enum number_type {
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_UNTYPED,
    TYPE_OTHER,  /* another format, or that of another value */
    TYPE_OUTPUT, /* --fmt, to which the result is rounded anyway: such a value may only be stored */
    TYPE_INPUT,
    TYPE_HALF,
    TYPE_BFLOAT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
};

/* Where a name comes from. One name means different things in different libraries. */
enum library {
    LIBRARY_FORMULA = 1 << 0, /* a bare name in a formula */
    LIBRARY_PYTHON = 1 << 1,  /* a bare name in Python; math, functools */
    LIBRARY_TORCH = 1 << 2,
    LIBRARY_NN = 1 << 3,    /* torch.nn */
    LIBRARY_LAYER = 1 << 4, /* an instance of a class of torch.nn */
    LIBRARY_METHOD = 1 << 5,
    LIBRARY_NUMPY = 1 << 6, /* only for constants */
    LIBRARY_TRITON = 1 << 7,
    LIBRARY_LIBM = 1 << 8, /* goes with each of the next three */
    LIBRARY_C = 1 << 9,
    LIBRARY_CXX = 1 << 10,
    LIBRARY_CUDA = 1 << 11,
};

struct value {
    enum value_kind kind;
    const struct token *token; /* where it comes from; a builtin's name */
    node_id node;              /* a number; for a type, the value whose type it is, or NO_NODE */
    enum number_type type;
    size_t tensor;                   /* which tensor holds it, counting from 1; 0 for a plain constant */
    const char *text;                /* a string; a type's format; why it is opaque, to follow the token's text */
    size_t length;                   /* of a string */
    unsigned library;                /* of a library or a builtin */
    const struct syntax *definition; /* of a function, a class, or an object's class */
    struct record *record;           /* a tuple's items, an object's attributes, or arguments or types already bound */
    size_t array; /* which of the call's arrays an opaque address points into, counting from 1; or 0 */
};

struct variable {
    const char *name; /* NULL for an item or a positional argument */
    struct value value;
    const struct syntax *declaration; /* in C */
};

struct record {
    struct variable *items;
    size_t count;
    struct record *next; /* for freeing */
};

static inline bool type_is_real(enum number_type type)
{
    return type > TYPE_UNTYPED;
}

static inline struct value no_value(void)
{
    return (struct value){.kind = VALUE_FAILED};
}

static inline struct value none_value(const struct token *token)
{
    return (struct value){.kind = VALUE_NONE, .token = token};
}

static inline struct value opaque_value(const struct token *token, const char *why)
{
    return (struct value){.kind = VALUE_OPAQUE, .token = token, .text = why};
}

static inline struct value constant_value(const struct token *token, node_id node, enum number_type type)
{
    return (struct value){.kind = VALUE_NUMBER, .token = token, .node = node, .type = type};
}

static inline bool value_is_text(const struct value *value, const char *text)
{
    return value->kind == VALUE_STRING && value->length == strlen(text) && !memcmp(value->text, text, value->length);
}

#endif
