/* A function under study: a catalogue row with its parameters, or a user's definition. It yields the formulas for
 * each order, both the exact ones and those that are emulated. */
#ifndef ACTPREC_NUMERICS_CATALOG_FUNCTION_H
#define ACTPREC_NUMERICS_CATALOG_FUNCTION_H

#include "numerics/catalog/catalog.h"
#include "numerics/expr/expr.h"
#include "numerics/syntax/user_parameters.h"

enum order { ORDER_VALUE, ORDER_GRAD, ORDER_GRAD2, ORDER_GRAD_UP, ORDER_COUNT };

extern const char *const order_names[ORDER_COUNT];

struct function {
    const struct activation *activation; /* supplies the formulas; NULL for a user's definition */
    bool gated;                          /* the activation is multiplied by u */
    char *name;                          /* canonical; for a user's function, its definition */
    char *label;                         /* the name with the parameters that were given: what --fn takes */
    char *definition;
    char *parameters[MAX_PARAMETERS]; /* constant formulas, in the activation's order */
    char *up;                         /* NULL, or what u stands for: "x" or a constant formula */
    char *incoming;                   /* NULL, or the incoming gradient as a constant formula */
    const char *remark;               /* what a report owes to the name that was typed; static, or NULL */
    bool gradient_is_in_u;            /* the code that is given for a gradient computes grad_up */
    int named_inputs;                 /* how many of x, u and v its formulas may use */
    struct user_parameters user_parameters;
};

struct function_list {
    struct function *items;
    size_t count;
};

/* "softplus:beta=2". Free the function on failure too. */
bool function_parse(const char *text, struct function *function, struct error *error);
bool function_define(const char *definition, struct function *function, struct error *error);
/* Fixes u at a number, or ties it to "x". */
bool function_set_up(struct function *function, const char *up, struct error *error);
bool function_set_incoming(struct function *function, const char *incoming, struct error *error);
void function_free(struct function *function);

/* Comma-separated, with "all" for the catalogue's first functions and "every" for all those of one input. Free the
 * list on failure too. */
bool function_list_parse(const char *text, struct function_list *list, struct error *error);
/* The texts of the options of these names; NULL where one is not given. */
struct function_choice {
    const char *fn, *def, *up, *param;
    const char *impl; /* is its own definition, if there is no other */
};

bool function_list_select(const struct function_choice *choice, struct function_list *list, struct error *error);
void function_list_free(struct function_list *list);

/* Whether it is known to be monotonic far from zero, so that one far point gives its limit. */
static inline bool function_is_tame(const struct function *function)
{
    return function->activation && !function->activation->oscillates;
}

/* How many inputs vary. */
int function_input_count(const struct function *function);
size_t function_variant_count(const struct function *function);
struct variant function_variant(const struct function *function, size_t index);
/* A constant formula, such as 2^-10. */
bool constant_value_of(const char *text, double *value, struct error *error);
/* The value of a parameter, near enough for printing. */
double function_parameter_value(const struct function *function, size_t index);

/* The mathematics, ready for the exact layer. The caller frees its expr. */
struct formula function_exact(const struct function *function, enum order order);

/* A formula whose emulation gives the correctly rounded value. The caller frees its expr. */
struct formula function_correctly_rounded(const struct function *function);

/* What is emulated. */
struct implementation {
    const char *name; /* a variant's name, "custom" or "auto" */
    char *text;
    struct formula formula;
    bool is_triton, has_own_backward;
};

/* `impl` and `grad_impl` are as the options take them, or NULL. Free the result on failure too. */
bool function_implement(const struct function *function, enum order order, const char *impl, const char *grad_impl,
                        struct implementation *implementation, struct error *error);
void implementation_free(struct implementation *implementation);

/* Refuses a name of --param that none of the code uses, and notes each input that the code calls by another name.
 * `impl` and `grad_impl` are as function_implement has accepted them. */
bool function_review_code(const struct function *function, const char *impl, const char *grad_impl, struct words *notes,
                          struct error *error);

#endif
