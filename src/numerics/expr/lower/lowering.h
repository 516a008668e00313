/* Lowering walks a syntax tree once, as its language would run it, but with nodes of the graph in place of numbers.
 * Calls are inlined, a constant condition picks its branch, and any other takes both and joins them with `where`.
 * Every function here hands a failed value on unchanged. */
#ifndef ACTPREC_NUMERICS_EXPR_LOWER_LOWERING_H
#define ACTPREC_NUMERICS_EXPR_LOWER_LOWERING_H

#include "numerics/expr/lower/value.h"
#include "numerics/expr/parse.h"

#define GIVE_IT_A_VALUE "give it a value with --param NAME=VALUE"

/* A `return` that is taken where its condition holds and no earlier one was. */
struct exit {
    node_id condition;
    struct value value;
};

/* One call of a function, or the statements outside any. */
struct frame {
    const struct syntax *function;
    struct record *variables;
    struct exit *exits;
    size_t exit_count;
    node_id path; /* the condition under which the current statement runs, or NO_NODE */
    const struct token *last_assigned;
    int depth;          /* how many calls lead to it */
    unsigned framework; /* the library whose tensors the code works on, or 0 */
    bool on_scalars;    /* it has branched on its input, which no array allows */
    bool is_kernel;     /* of Triton: its inputs are loaded */
};

/* An argument of a call that names `out`. */
struct array {
    struct value content; /* what a load gives */
    bool is_result;
};

struct lowering {
    struct expr *expr;
    const struct tree *tree;
    const struct reading *reading;
    struct reading_choices *choices;
    struct error *error;

    unsigned home; /* the library of bare names */
    struct frame *frame;
    struct record *globals, *records;
    struct token *words; /* the values of --param that are words */
    bool *overwritten;   /* for each tensor, whether an operation in place has changed it */
    size_t tensor_count, work;
    int depth, open_branches;

    const struct token *input_alias; /* in a formula: the unbound name that stands for x */
    const struct token *euler;       /* a bare e that was taken for the constant */
    bool reads_x;
    const struct token *element_index;         /* the i of x[i] */
    const struct token *pointers[INPUT_COUNT]; /* those that a kernel has loaded from */
    size_t load_count;
    struct value stored;
    struct array *arrays;
    size_t array_count;
    bool names_pytorch;
};

static inline bool in_triton(const struct lowering *lowering)
{
    return lowering->frame->framework == LIBRARY_TRITON;
}

/* lowering.c: errors, limits and records */
#define refuse(lowering, token, ...)                                                                                   \
    (fail_at((lowering)->error, (lowering)->tree->source, (token)->offset, __VA_ARGS__), no_value())
bool is_overwritten(const struct lowering *lowering, struct value value);
/* The value if it is a number that may be read; else an error. */
struct value require_number(struct lowering *lowering, struct value value);
bool lowering_in(const struct lowering *lowering, enum dialect dialect);
/* Counts work against the limit, which calls could otherwise multiply without end. */
bool lowering_spend(struct lowering *lowering, const struct token *token, size_t work);
/* Goes a level deeper; the caller lowers `depth` again if it succeeds. */
bool lowering_descend(struct lowering *lowering, const struct token *token);
/* Records that the nodes from `first` on were made for this token. */
void place_nodes(struct lowering *lowering, size_t first, const struct token *token);
size_t tensor_new(struct lowering *lowering);
struct record *record_new(struct lowering *lowering);
void record_add(struct record *record, const char *name, struct value value);
/* `from` may be NULL. */
void record_extend(struct record *record, const struct record *from);
struct variable *record_find(const struct record *record, const char *name);
void record_set(struct record *record, const char *name, struct value value);
struct frame frame_open(struct lowering *lowering, const struct syntax *function);
void lowering_free(struct lowering *lowering);

/* names.c */
enum name_use { USE_VALUE, USE_CALLED, USE_QUALIFIER };
struct value value_of_name(struct lowering *lowering, const struct token *name, enum name_use use);
struct value value_of_import(struct lowering *lowering, const struct syntax *import);
/* Each is false if there is no such name. */
bool find_given(struct lowering *lowering, const char *name, const struct token *token, struct value *value);
bool find_user_parameter(struct lowering *lowering, const struct token *name, struct value *value);
bool find_in_block(struct lowering *lowering, const struct syntax *block, const struct token *name,
                   struct value *value);
/* Records that the code calls an input by this name. */
bool take_input(struct lowering *lowering, enum input input, const struct token *name, struct value *value);
struct value refuse_unknown(struct lowering *lowering, const struct token *name, bool called);

/* members.c */
bool is_static_method(const struct syntax *function);
struct value value_of_member(struct lowering *lowering, struct value owner, const struct token *name);

/* evaluate.c */
struct value evaluate_expression(struct lowering *lowering, const struct syntax *node);
/* Applies a chain's children from `first` up to `end` to the value of those before them. */
struct value apply_links(struct lowering *lowering, struct value value, const struct syntax *chain, size_t first,
                         size_t end);
/* The first `count` children of a chain. */
struct value evaluate_chain(struct lowering *lowering, const struct syntax *node, size_t count);
bool is_element_index(struct lowering *lowering, const struct syntax *link);

/* operators.c */
enum decision { DECISION_FAILED, DECISION_FALSE, DECISION_TRUE, DECISION_VARIES };
enum decision decide(struct lowering *lowering, struct value condition);
struct value apply_unary(struct lowering *lowering, const struct token *token, struct value operand);
/* `symbol` is the token's own text, or the operator within "+=" and its like. */
struct value apply_binary(struct lowering *lowering, const struct token *token, const char *symbol, struct value left,
                          struct value right);

/* arithmetic.c */
bool value_varies(const struct lowering *lowering, struct value value);
bool is_exact_constant(const struct lowering *lowering, struct value value);
/* Checks the operands and converts them as the language does. The result lacks only its node. */
struct value unify(struct lowering *lowering, const struct token *token, enum op op, struct value *operands, int count);
struct value with_node(struct lowering *lowering, struct value result, node_id node);
struct value apply_op(struct lowering *lowering, const struct token *token, enum op op, struct value *operands);
/* What an operation in place leaves in its target, whose other names may no longer be read. */
struct value overwrite(struct lowering *lowering, struct value target, struct value result);

/* conversion.c */
struct value type_value(const struct token *token, enum number_type type);
/* A format by any of its names. False if there is none. */
bool find_format_type(const struct token *name, struct value *type);
struct value type_of(const struct lowering *lowering, struct value number);
struct value value_of_c_type(struct lowering *lowering, const struct token *name);
struct value convert(struct lowering *lowering, struct value value, struct value type);
/* As C converts without being asked. A constant may be left as typed, to be rounded where it meets an input. */
struct value convert_implicitly(struct lowering *lowering, struct value value, enum number_type type);
/* What a variable, parameter or result of that type of C holds. */
struct value convert_to_declared(struct lowering *lowering, struct value value, const struct token *type);
/* Such as 3 and 0.5, which a float holds. */
bool is_short_literal(const struct lowering *lowering, struct value value);
/* Rounds a constant, unless the code is read as mathematics. */
struct value round_to_float(struct lowering *lowering, struct value value);

/* execute.c */
enum flow { FLOW_FAILED, FLOW_ONWARD, FLOW_RETURNED };
enum flow execute(struct lowering *lowering, const struct syntax *statement);
enum flow leave_with(struct lowering *lowering, struct value value);
/* branch.c */
enum flow execute_if(struct lowering *lowering, const struct syntax *statement);
/* Joins the exits of a frame that has returned. */
struct value frame_result(struct lowering *lowering);

/* invoke.c */
enum role {
    ROLE_HELPER,
    ROLE_ENTRY,       /* the function that is measured: its parameters are the inputs */
    ROLE_CALLED,      /* the same, with arguments that the user wrote */
    ROLE_CONSTRUCTOR, /* the __init__ of its class */
};
struct value call_value(struct lowering *lowering, struct value callee, const struct record *arguments, enum role role);
struct value instantiate(struct lowering *lowering, struct value class, const struct record *arguments, enum role role);
/* Runs the statements in the current frame. For the entry, what is stored or last assigned is a result too. */
struct value run_body(struct lowering *lowering, const struct syntax *body, enum role role);
/* Whether a call that is not understood could change or use a tensor through these. */
bool holds_tensor(const struct record *arguments);

/* Also hands over the parameters as they were bound. */
struct value invoke(struct lowering *lowering, struct value function, const struct record *arguments, enum role role,
                    struct record *parameters);
/* The token of the method's name, or NULL. */
const struct token *defines_method(const struct syntax *class, const char *name);

/* autograd_function.c */
struct value call_autograd_function(struct lowering *lowering, struct value class, const struct record *arguments,
                                    enum role role);

/* named_call.c: a last line such as `backward(g, x, out, n)`, which says what each argument is. */
bool is_named_call(const struct syntax *expression);
struct value evaluate_named_call(struct lowering *lowering, const struct syntax *chain);

/* triton.c */
/* NULL if the value is no address in one. */
struct array *array_behind(const struct lowering *lowering, struct value address);
/* What is computed from these, of which one is opaque. */
struct value opaque_among(const struct value *operands, int count);
/* Triton keeps a real number that is assigned or passed at run time as an fp32 tensor. */
struct value as_triton_variable(const struct lowering *lowering, struct value value);
/* Converts the operands as Triton does, and returns their common type. */
enum number_type unify_in_triton(struct lowering *lowering, enum op op, struct value *operands, int count,
                                 enum number_type type);
struct value divide_in_triton(struct lowering *lowering, const struct token *token, struct value left,
                              struct value right);

/* program.c */
node_id lower_program(struct lowering *lowering);

#endif
