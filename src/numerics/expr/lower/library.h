/* What the libraries of Python, C and CUDA offer: modules, constants and functions, each a row of a table. */
#ifndef ACTPREC_NUMERICS_EXPR_LOWER_LIBRARY_H
#define ACTPREC_NUMERICS_EXPR_LOWER_LIBRARY_H

#include "numerics/expr/approx.h"
#include "numerics/expr/lower/lowering.h"

enum { MAX_ARGUMENTS = 8, ANY_LIBRARY = (LIBRARY_CUDA << 1) - 1 };

struct call {
    const struct token *name;
    unsigned library;
    const struct builtin *builtin;
    struct value arguments[MAX_ARGUMENTS]; /* in the order of the signature; None where one was left out */
    int count;
};

typedef struct value builtin_handler(struct lowering *lowering, struct call *call);

/* The first of `handler`, `catalogue` and `rule` that is set says what it does; otherwise it is the operation `op`. */
struct builtin {
    const char *names;
    /* Each parameter is its keywords joined by '|', with '?' if it may be left out. "inplace" is last, and is obeyed.
     */
    const char *signature;
    unsigned libraries;
    enum op op;
    const char *order;     /* the arguments that become the operands, as in "bac", if they come in another order */
    const char *rule;      /* a formula in a, b and c; or, for a handler, its own datum */
    const char *catalogue; /* a framework's function: the catalogue's name, whose parameters follow the input */
    builtin_handler *handler;
    enum number_type c_type; /* if it is a real type: that of the arguments */
};

/* modules.c */
/* By the name that it is imported by, and by the names that it has without an import. */
bool find_package(const struct token *name, struct value *value);
bool find_module(const struct token *name, struct value *value);
bool find_constant(struct lowering *lowering, unsigned library, const struct token *name, struct value *value);
struct value value_in_library(struct lowering *lowering, unsigned library, const struct token *name);
struct value value_of_called_name(struct lowering *lowering, const struct token *name);
/* Whether two imports bring the same thing. */
bool library_names_agree(struct value a, struct value b);

/* builtins.c: the rows. NULL if there is none. */
const struct builtin *builtin_row(const char *name, unsigned library);

/* call.c */
bool is_builtin(const struct lowering *lowering, const char *name);
struct value call_builtin(struct lowering *lowering, struct value callee, const struct record *arguments);
struct value apply_intrinsic(struct lowering *lowering, const struct token *token, const struct intrinsic *intrinsic,
                             struct value *operands);
/* `op` is the operation that the rule is most like, for the types. */
struct value apply_rule(struct lowering *lowering, const struct token *token, enum op op, const char *rule,
                        struct value *operands, int count);
/* The first `count` arguments after the input are the parameters. */
struct value apply_catalogue(struct lowering *lowering, const struct call *call, const char *function, int count);

/* variadic.c. False if the callee is not one of them. */
bool call_variadic(struct lowering *lowering, struct value callee, const struct record *arguments,
                   struct value *result);

/* handlers.c */
builtin_handler handle_approx, handle_clamp, handle_clone, handle_conversion, handle_detach, handle_extremum,
    handle_triton_extremum, handle_fill, handle_float, handle_format, handle_gelu, handle_identity, handle_reciprocal,
    handle_operator, handle_named_conversion, handle_refusal, handle_sign, handle_softplus, handle_tensor, handle_to;

/* triton.c */
builtin_handler handle_load, handle_store, handle_triton_sigmoid;

#endif
