/* Calls of a library's function: finding it, matching the arguments, and giving them its types. */
#include "numerics/expr/lower/library.h"

#include "base/memory.h"
#include "base/names.h"
#include "numerics/expr/derive.h"

#include <ctype.h>
#include <stdio.h>

enum { LONGEST_NAME = 40 };

/* A function, with what its name adds. */
struct callee {
    struct builtin builtin;
    const struct intrinsic *intrinsic;
    char name[LONGEST_NAME];
    struct text signature; /* of a catalogue function that has no row */
    bool in_place;         /* PyTorch's mul_ */
    bool takes_floats;     /* C's expf */
};

static const char *const plain_signatures[MAX_OPERANDS + 1] = {NULL, "input|x", "input|x other|y|exponent",
                                                               "input|x other|y z"};

static bool find_operation(const char *name, unsigned library, struct builtin *builtin)
{
    const struct builtin *const row = builtin_row(name, library);
    if (row) {
        *builtin = *row;
        return true;
    }
    for (enum op op = 0; op < OP_COUNT; op++) {
        if ((op_table[op].notation == NOTATION_FUNCTION && names_equal(name, op_table[op].name)) ||
            name_in_list(name, op_table[op].aliases)) {
            *builtin = (struct builtin){.signature = plain_signatures[op_table[op].arity], .op = op};
            return true;
        }
    }
    return false;
}

static bool find_intrinsic(unsigned library, struct callee *callee)
{
    char in_triton[sizeof "tl." + LONGEST_NAME];
    snprintf(in_triton, sizeof in_triton, "tl.%s", callee->name);
    callee->intrinsic = intrinsic_find(library & LIBRARY_TRITON ? in_triton : callee->name);
    if (!callee->intrinsic)
        callee->intrinsic = intrinsic_find(callee->name);
    if (callee->intrinsic)
        callee->builtin = (struct builtin){.signature = plain_signatures[callee->intrinsic->arity]};
    return callee->intrinsic != NULL;
}

static bool find_by_ending(unsigned library, struct callee *callee)
{
    char stem[LONGEST_NAME];
    const size_t length = strlen(callee->name);
    snprintf(stem, sizeof stem, "%.*s", (int)length - 1, callee->name);
    if (callee->name[length - 1] == '_' && library & LIBRARY_TORCH)
        return callee->in_place = find_operation(stem, library, &callee->builtin);
    if (tolower((unsigned char)callee->name[length - 1]) == 'f' && library & (LIBRARY_FORMULA | LIBRARY_LIBM))
        return callee->takes_floats = find_operation(stem, LIBRARY_LIBM, &callee->builtin) && !callee->builtin.handler;
    return false;
}

static bool find_in_catalogue(const struct lowering *lowering, unsigned library, struct callee *callee)
{
    text_add(&callee->signature, "input|x");
    if ((library & ~(unsigned)LIBRARY_CUDA) != (lowering->home & ~(unsigned)LIBRARY_CUDA) ||
        !lowering->reading->hooks || !lowering->reading->hooks->parameters_of(callee->name, &callee->signature))
        return false;
    callee->builtin = (struct builtin){.signature = text_string(&callee->signature), .catalogue = callee->name};
    return true;
}

static bool find_format(unsigned library, struct callee *callee)
{
    struct format format;
    struct error unknown;
    callee->builtin = (struct builtin){.signature = plain_signatures[1], .handler = handle_format};
    return library & (LIBRARY_FORMULA | LIBRARY_METHOD) && format_parse_type(callee->name, &format, &unknown);
}

static bool has_capitals(const char *name)
{
    return strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != NULL;
}

/* Only a formula ignores letter case: C's MAX is someone's macro. Free the signature on failure too. */
static bool find_callee(const struct lowering *lowering, const char *name, unsigned library, struct callee *callee)
{
    *callee = (struct callee){0};
    if (strlen(name) >= LONGEST_NAME || (has_capitals(name) && !(library & (LIBRARY_FORMULA | LIBRARY_LAYER))))
        return false;
    snprintf(callee->name, sizeof callee->name, "%s", name);
    return find_intrinsic(library, callee) || find_by_ending(library, callee) ||
           find_operation(name, library, &callee->builtin) || find_in_catalogue(lowering, library, callee) ||
           find_format(library, callee);
}

bool is_builtin(const struct lowering *lowering, const char *name)
{
    struct callee callee;
    const bool found = find_callee(lowering, name, lowering->home, &callee);
    text_free(&callee.signature);
    return found;
}

/* `parameter` is one word of a signature. */
static bool has_keyword(const char *parameter, const char *keyword)
{
    for (const char *word = parameter;; word += strcspn(word, "|?") + 1) {
        const size_t length = strcspn(word, "|?");
        if (length == strlen(keyword) && memcmp(word, keyword, length) == 0)
            return true;
        if (word[length] != '|')
            return false;
    }
}

static bool place_argument(struct lowering *lowering, const struct words *parameters, const struct variable *argument,
                           size_t position, struct call *call)
{
    if (argument->name) {
        position = 0;
        while (position < parameters->count && !has_keyword(parameters->items[position], argument->name))
            position++;
    }
    if (argument->name && position == parameters->count)
        return fail_at(lowering->error, lowering->tree->source, call->name->offset,
                       "'%s' takes no keyword '%.100s' here; write the formula out", call->name->text, argument->name);
    if (position >= parameters->count || call->arguments[position].kind != VALUE_FAILED)
        return fail_at(lowering->error, lowering->tree->source, call->name->offset, "too many arguments for '%s'",
                       call->name->text);
    call->arguments[position] = argument->value;
    return true;
}

static bool match_arguments(struct lowering *lowering, const struct words *parameters, const struct record *arguments,
                            struct call *call)
{
    size_t position = 0, required = 0;
    for (size_t i = 0; i < arguments->count; i++) {
        if (!place_argument(lowering, parameters, &arguments->items[i], position, call))
            return false;
        position += !arguments->items[i].name;
    }
    bool complete = true;
    for (size_t i = 0; i < parameters->count; i++) {
        const bool optional = strchr(parameters->items[i], '?');
        required += !optional;
        complete &= optional || call->arguments[i].kind != VALUE_FAILED;
        if (call->arguments[i].kind == VALUE_FAILED)
            call->arguments[i] = none_value(call->name);
    }
    call->count = (int)parameters->count;
    return complete ||
           fail_at(lowering->error, lowering->tree->source, call->name->offset, "'%s' takes %zu argument%s, not %zu",
                   call->name->text, required, required == 1 ? "" : "s", arguments->count);
}

static bool is_in_libm(enum op op)
{
    return op != OP_WHERE && op != OP_SIGMOID && op != OP_RELU && op != OP_CLAMP && op != OP_MIN && op != OP_MAX &&
           !op_is_comparison(op) && op != OP_MUL;
}

/* C's exp takes a double. C++ has one for floats too, and takes an integer for a double. */
static enum number_type type_of_overload(const struct call *call, enum op op)
{
    bool wide = call->library & LIBRARY_C;
    for (int i = 0; i < call->count; i++) {
        const bool may_be_integer = i == 1 && (op == OP_LDEXP || (call->library & LIBRARY_CUDA && op == OP_POW));
        const enum number_type type = call->arguments[i].type;
        wide |= type == TYPE_DOUBLE || (type <= TYPE_INTEGER && !may_be_integer);
    }
    return wide ? TYPE_DOUBLE : TYPE_FLOAT;
}

/* Outside a whole function, an untyped argument is left to --compute. */
static void convert_arguments(struct lowering *lowering, const struct callee *callee, struct call *call)
{
    const struct builtin *const builtin = &callee->builtin;
    const bool c = lowering_in(lowering, DIALECT_C), only_floats = callee->intrinsic && callee->name[0] == '_';
    enum number_type type = callee->takes_floats || only_floats ? TYPE_FLOAT : builtin->c_type;
    if (!type_is_real(type) && c && !callee->intrinsic && !builtin->catalogue && is_in_libm(builtin->op))
        type = type_of_overload(call, builtin->op);
    for (int i = 0; type_is_real(type) && i < call->count; i++) {
        struct value *const argument = &call->arguments[i];
        if (argument->kind == VALUE_NUMBER && (c || type_is_real(argument->type)))
            *argument = convert_implicitly(lowering, *argument, type);
    }
}

struct value apply_rule(struct lowering *lowering, const struct token *token, enum op op, const char *rule,
                        struct value *operands, int count)
{
    struct value padded[MAX_OPERANDS] = {operands[0], operands[0], operands[0]};
    memcpy(padded, operands, (size_t)count * sizeof *operands);
    const struct value result = unify(lowering, token, op, padded, count);
    if (result.kind != VALUE_NUMBER)
        return result;
    const struct binding names[] = {{"a", padded[0].node}, {"b", padded[1].node}, {"c", padded[2].node}};
    return with_node(lowering, result, expr_parse(lowering->expr, rule, names, (size_t)count, lowering->error));
}

struct value apply_intrinsic(struct lowering *lowering, const struct token *token, const struct intrinsic *intrinsic,
                             struct value *operands)
{
    const struct value result = unify(lowering, token, intrinsic->op, operands, intrinsic->arity);
    if (result.kind != VALUE_NUMBER)
        return result;
    if (!result.tensor && intrinsic->arity == op_table[intrinsic->op].arity)
        return apply_op(lowering, token, intrinsic->op, operands); /* the compiler folds constants */
    const node_id second = intrinsic->arity > 1 ? operands[1].node : NO_NODE;
    return with_node(lowering, result, expr_intrinsic(lowering->expr, intrinsic, operands[0].node, second));
}

struct value apply_catalogue(struct lowering *lowering, const struct call *call, const char *function, int count)
{
    struct value input = call->arguments[0];
    const struct value result = unify(lowering, call->name, OP_SIGMOID, &input, 1);
    if (result.kind != VALUE_NUMBER)
        return result;
    node_id parameters[MAX_CALL_PARAMETERS];
    for (int i = 0; i < MAX_CALL_PARAMETERS; i++) {
        parameters[i] = NO_NODE;
        if (i >= count || call->arguments[i + 1].kind == VALUE_NONE)
            continue;
        const struct value parameter = require_number(lowering, call->arguments[i + 1]);
        if (parameter.kind == VALUE_FAILED)
            return parameter;
        if (value_varies(lowering, parameter))
            return refuse(lowering, parameter.token, "the parameters of '%s' must be constants; write the formula out",
                          call->name->text);
        parameters[i] = parameter.node;
    }
    if (!lowering->reading->hooks)
        return refuse_unknown(lowering, call->name, true);
    if (!lowering_spend(lowering, call->name, 100))
        return no_value();
    return with_node(lowering, result,
                     lowering->reading->hooks->call(lowering->expr, function, input.node, parameters));
}

/* Refuses a call that its library would not compute as the operation of that name, or that C and C++ compute apart. */
static bool check_meaning(struct lowering *lowering, const struct callee *callee, const struct call *call)
{
    const struct builtin *const builtin = &callee->builtin;
    const enum op op = callee->intrinsic ? callee->intrinsic->op : builtin->op;
    const bool is_inexact = op_is(op, FAMILY_TRANSCENDENTAL) || op == OP_SQRT || op == OP_POW;
    bool on_tensor = false;
    enum number_type widest = TYPE_BOOL;
    for (int i = 0; i < call->count; i++) {
        on_tensor |= call->arguments[i].tensor != 0;
        if (call->arguments[i].type > widest)
            widest = call->arguments[i].type;
    }
    const char *const name = call->name->text;
    if (on_tensor && call->library == LIBRARY_NUMPY)
        refuse(lowering, call->name,
               "NumPy is read only for constants; write torch.%s, or run the code with the Python package", name);
    else if (call->library & LIBRARY_TRITON && (is_inexact || builtin->handler == handle_triton_sigmoid) &&
             (widest == TYPE_HALF || widest == TYPE_BFLOAT))
        refuse(lowering, call->name, "Triton does not compile '%s' of a 16-bit value; convert it with .to(tl.float32)",
               name);
    else if (call->library & LIBRARY_C && on_tensor && widest == TYPE_FLOAT && is_inexact && is_in_libm(op) &&
             !callee->takes_floats && !callee->intrinsic && !type_is_real(builtin->c_type))
        refuse(lowering, call->name,
               "'%s' of a float is ambiguous: C computes it in double, and C++, CUDA and shaders in float. "
               "Write %sf(a) or %s((double)a), or compile the file with --source FILE:NAME",
               name, name, name);
    else
        return true;
    return false;
}

static struct value apply_callee(struct lowering *lowering, const struct callee *callee, struct call *call)
{
    const struct builtin *const builtin = &callee->builtin;
    if (!check_meaning(lowering, callee, call))
        return no_value();
    if (builtin->handler)
        return builtin->handler(lowering, call);
    convert_arguments(lowering, callee, call);
    if (callee->intrinsic)
        return apply_intrinsic(lowering, call->name, callee->intrinsic, call->arguments);
    if (builtin->catalogue)
        return apply_catalogue(lowering, call, builtin->catalogue, call->count - 1);
    if (builtin->rule)
        return apply_rule(lowering, call->name, builtin->op, builtin->rule, call->arguments, call->count);
    struct value operands[MAX_OPERANDS];
    for (int i = 0; i < op_table[builtin->op].arity; i++)
        operands[i] = call->arguments[builtin->order ? builtin->order[i] - 'a' : i];
    return apply_op(lowering, call->name, builtin->op, operands);
}

static struct value call_found(struct lowering *lowering, const struct callee *callee, struct call *call,
                               const struct record *arguments)
{
    struct words parameters = words_split(callee->builtin.signature, ' ');
    const bool matched = match_arguments(lowering, &parameters, arguments, call);
    const bool has_flag = has_keyword(parameters.items[parameters.count - 1], "inplace");
    words_free(&parameters);
    if (!matched)
        return no_value();
    bool in_place = callee->in_place;
    if (has_flag) {
        const struct value flag = call->arguments[--call->count];
        /* A flag that is not known may be either, and is harmless unless the input is read again. */
        const enum decision decision = flag.kind == VALUE_OPAQUE ? DECISION_TRUE : decide(lowering, flag);
        if (decision == DECISION_FAILED)
            return no_value();
        if (flag.kind == VALUE_NUMBER && flag.type != TYPE_BOOL && flag.token->kind == TOKEN_NUMBER)
            return refuse(lowering, flag.token, "too many arguments for '%s'", call->name->text);
        in_place |= decision != DECISION_FALSE;
    }
    const struct value target = call->arguments[0];
    const size_t first = lowering->expr->count;
    const struct value result = apply_callee(lowering, callee, call);
    place_nodes(lowering, first, call->name);
    return in_place ? overwrite(lowering, target, result) : result;
}

/* PyTorch's NAME_backward(g, a, ...) is autograd's rule for NAME(a, ...); for sigmoid and tanh, a is the result. */
static bool call_backward_kernel(struct lowering *lowering, struct value callee, const struct record *arguments,
                                 struct value *result)
{
    const char *const ending = strstr(callee.token->text, "_backward");
    struct callee found = {0};
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%.*s", ending ? (int)(ending - callee.token->text) : 0, callee.token->text);
    const bool known = ending && strcmp(ending, "_backward") == 0 && arguments->count >= 2 && !arguments->items->name &&
                       word_among(name, "sigmoid tanh gelu silu mish softplus log_sigmoid hardswish hardsigmoid") &&
                       callee.library & (LIBRARY_FORMULA | LIBRARY_TORCH) &&
                       find_callee(lowering, name, callee.library, &found);
    if (known) {
        struct call call = {.name = callee.token, .library = callee.library, .builtin = &found.builtin};
        const struct record rest = {arguments->items + 1, arguments->count - 1, NULL};
        struct value operands[] = {arguments->items->value, call_found(lowering, &found, &call, &rest)};
        *result = unify(lowering, callee.token, OP_MUL, operands, 2);
        if (result->kind == VALUE_NUMBER)
            result->node =
                expr_kernel_backward(lowering->expr, operands[1].node, call.arguments[0].node, operands[0].node);
    }
    text_free(&found.signature);
    return known;
}

struct value call_builtin(struct lowering *lowering, struct value callee, const struct record *arguments)
{
    struct value result;
    if (!lowering->tree->looks_like_c && call_variadic(lowering, callee, arguments, &result))
        return result;
    struct record *const all = record_new(lowering);
    const bool input_first = callee.library == LIBRARY_LAYER;
    record_extend(all, input_first ? arguments : callee.record);
    record_extend(all, input_first ? callee.record : arguments);
    if (call_backward_kernel(lowering, callee, all, &result))
        return result;
    struct callee found;
    if (find_callee(lowering, callee.token->text, callee.library, &found)) {
        struct call call = {.name = callee.token, .library = callee.library, .builtin = &found.builtin};
        result = call_found(lowering, &found, &call, all);
    } else if (holds_tensor(all) || !(lowering_in(lowering, DIALECT_PYTHON) || lowering->frame->is_kernel)) {
        result = refuse_unknown(lowering, callee.token, true);
    } else {
        result = opaque_value(callee.token, NULL);
        result.library = callee.library;
        if (all->count && token_among(callee.token, "make_block_ptr advance multiple_of max_contiguous broadcast_to"))
            result.array = all->items->value.array;
    }
    text_free(&found.signature);
    return result;
}
