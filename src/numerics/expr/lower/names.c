/* What a name stands for: a variable, something of the module, an input or parameter, or something of a library. */
#include "numerics/expr/lower/library.h"

#include "base/memory.h"
#include "base/names.h"
#include "numerics/syntax/bindings.h"

#include <stdio.h>
#include <stdlib.h>

static const char from_elsewhere[] = "comes from a module that is not read; paste its definition, or " GIVE_IT_A_VALUE;

/* The given names are the first tensors. */
static struct value given_value(struct lowering *lowering, size_t index, const struct token *token)
{
    const struct binding *const given = &lowering->reading->names[index];
    struct value value = constant_value(token, given->node, TYPE_UNTYPED);
    value.tensor = lowering->expr->nodes[given->node].depends ? index + 1 : 0;
    return value;
}

bool find_given(struct lowering *lowering, const char *name, const struct token *token, struct value *value)
{
    for (size_t i = lowering->reading->name_count; i-- > 0;) {
        if (strcmp(lowering->reading->names[i].name, name) == 0) {
            *value = given_value(lowering, i, token);
            return true;
        }
    }
    return false;
}

bool take_input(struct lowering *lowering, enum input input, const struct token *name, struct value *value)
{
    if (!find_given(lowering, input_names[input], name, value))
        return false;
    snprintf(lowering->choices->input[input], sizeof lowering->choices->input[input], "%s", name->text);
    return true;
}

static struct value user_parameter_value(struct lowering *lowering, const struct token *name, size_t index)
{
    const char *const text = lowering->reading->parameters.values.items[index];
    if (word_among(text, "True true False false"))
        return constant_value(name, expr_fraction(lowering->expr, word_among(text, "True true"), 1), TYPE_BOOL);
    if (word_among(text, "None"))
        return none_value(name);
    const size_t first = lowering->expr->count;
    const node_id node = expr_parse(lowering->expr, text, NULL, 0, lowering->error);
    place_nodes(lowering, first, name);
    if (node != NO_NODE)
        return constant_value(name, node, TYPE_UNTYPED);
    if (!lowering->words)
        lowering->words = allocate(MAX_USER_PARAMETERS, sizeof *lowering->words);
    struct token *const word = &lowering->words[index];
    *word = (struct token){.kind = TOKEN_NAME, .text = text, .offset = name->offset, .length = strlen(text)};
    return (struct value){.kind = VALUE_STRING, .token = word, .text = text, .length = word->length};
}

bool find_user_parameter(struct lowering *lowering, const struct token *name, struct value *value)
{
    const struct user_parameters *const parameters = &lowering->reading->parameters;
    for (size_t i = 0; i < parameters->names.count; i++) {
        if (token_is(name, parameters->names.items[i])) {
            lowering->choices->parameters_used |= UINT64_C(1) << i;
            *value = user_parameter_value(lowering, name, i);
            return true;
        }
    }
    return false;
}

struct value value_of_import(struct lowering *lowering, const struct syntax *import)
{
    struct value value;
    if (!find_package(import->children[0]->token, &value))
        return opaque_value(import->token, from_elsewhere);
    for (size_t i = 1; i < import->count; i++)
        value = value_of_member(lowering, value, import->children[i]->token);
    return value;
}

/* Triton's users import one function from whichever module their version has. */
static struct value value_of_imports(struct lowering *lowering, const struct binders *binders, const struct token *name)
{
    struct value first = no_value();
    for (size_t i = 0; i < binders->count; i++) {
        const struct syntax *const statement = binders->items[i].statement;
        if (statement->kind == SYNTAX_UNREAD && binders->count == 1) {
            error_set(lowering->error, STATUS_BAD_INPUT, "%s", statement->refusal);
            return no_value();
        }
        const struct value value = statement->kind == SYNTAX_IMPORT ? value_of_import(lowering, statement) : no_value();
        first = i == 0 ? value : first;
        if (value.kind == VALUE_FAILED || !library_names_agree(first, value))
            return opaque_value(name, "is bound or changed more than once; keep one plain "
                                      "definition, or " GIVE_IT_A_VALUE);
    }
    return first;
}

/* The block's statements see nothing of the function that is being read. */
static struct value value_of_statement(struct lowering *lowering, const struct syntax *statement,
                                       const struct token *name)
{
    if (statement->kind != SYNTAX_ASSIGN)
        return (struct value){.kind = statement->kind == SYNTAX_CLASS ? VALUE_CLASS : VALUE_FUNCTION,
                              .token = statement->token,
                              .definition = statement};
    struct frame *const caller = lowering->frame, frame = frame_open(lowering, NULL);
    lowering->frame = &frame;
    const bool assigned = execute(lowering, statement) != FLOW_FAILED;
    lowering->frame = caller;
    const struct variable *const variable = record_find(frame.variables, name->text);
    if (!assigned)
        return no_value();
    return variable ? variable->value : opaque_value(name, "is changed in a way that is not read; " GIVE_IT_A_VALUE);
}

bool find_in_block(struct lowering *lowering, const struct syntax *block, const struct token *name, struct value *value)
{
    if (!lowering_spend(lowering, name, (size_t)(lowering->tree->tokens.count / 64))) {
        *value = no_value();
        return true;
    }
    const struct binders binders = binders_of(block, name->text);
    if (binders.count == 1 && binders.items->plain && binders.items->statement->kind != SYNTAX_IMPORT)
        *value = value_of_statement(lowering, binders.items->statement, name);
    else if (binders.count > 0)
        *value = value_of_imports(lowering, &binders, name);
    free(binders.items);
    return binders.count > 0;
}

/* After `from m import *`, a bare name may be m's. */
static bool find_starred(struct lowering *lowering, const struct token *name, struct value *value)
{
    const struct binders stars = binders_of(lowering->tree->root, "*");
    if (stars.count == 1)
        *value = value_of_member(lowering, value_of_import(lowering, stars.items->statement), name);
    if (stars.count > 1 || (stars.count == 1 && value->kind == VALUE_OPAQUE))
        *value = opaque_value(name, "may come from an 'import *'; import it by name, or " GIVE_IT_A_VALUE);
    free(stars.items);
    return stars.count > 0;
}

static bool find_global(struct lowering *lowering, const struct token *name, struct value *value)
{
    const struct variable *const known = record_find(lowering->globals, name->text);
    if (known) {
        *value = known->value;
        return true;
    }
    if (!lowering_in(lowering, DIALECT_PYTHON))
        return false;
    const size_t slot = lowering->globals->count;
    record_add(lowering->globals, name->text, opaque_value(name, "is defined through itself"));
    if (!find_in_block(lowering, lowering->tree->root, name, value)) {
        lowering->globals->count = slot;
        return false;
    }
    if (value->kind == VALUE_FAILED && !find_user_parameter(lowering, name, value) && lowering->frame->function)
        error_prefix(lowering->error, "in '%.40s'", name->text);
    lowering->globals->items[slot].value = value->kind == VALUE_FAILED ? opaque_value(name, "is not read") : *value;
    return true;
}

static bool find_bound(struct lowering *lowering, const struct token *name, struct value *value)
{
    const struct variable *const local = record_find(lowering->frame->variables, name->text);
    if (local)
        *value = local->value;
    return local || find_global(lowering, name, value);
}

/* Inside a function, only its parameter is the input. */
static bool find_free(struct lowering *lowering, const struct token *name, struct value *value)
{
    const bool is_x = token_is(name, "x");
    if ((is_x && (lowering->frame->function || lowering->frame->is_kernel)) ||
        !(find_given(lowering, name->text, name, value) || find_user_parameter(lowering, name, value)))
        return false;
    lowering->reads_x |= is_x;
    if (lowering_in(lowering, DIALECT_C) && value->kind == VALUE_NUMBER && value->type == TYPE_UNTYPED)
        *value = convert_implicitly(lowering, *value, TYPE_FLOAT);
    return true;
}

/* In a formula, letter case is ignored, unless it is all that tells two names apart. */
static bool find_in_other_case(struct lowering *lowering, const struct token *name, struct value *value)
{
    const struct record *const variables = lowering->frame->variables;
    for (size_t i = variables->count; i-- > 0;) {
        if (names_equal(variables->items[i].name, name->text)) {
            *value = variables->items[i].value;
            return true;
        }
    }
    for (size_t i = lowering->reading->name_count; i-- > 0;) {
        if (names_equal(lowering->reading->names[i].name, name->text)) {
            lowering->reads_x |= names_equal(name->text, "x");
            *value = given_value(lowering, i, name);
            return true;
        }
    }
    return false;
}

/* These are no slips of the finger, so a function with a similar name would be bad advice. */
static bool is_missing_function(const struct token *name)
{
    static const char missing[] =
        "log10 exp10 tan asin acos atan2 asinh acosh atanh arcsin arccos arcsinh arctanh sinc "
        "cbrt hypot fmod logb logit erfinv erfcx gamma lgamma tgamma frac lerp sum mean hexp hlog";
    char stem[16];
    snprintf(stem, sizeof stem, "%.*s", (int)name->length - (name->text[name->length - 1] == 'f'), name->text);
    return word_among(stem, missing);
}

struct value refuse_unknown(struct lowering *lowering, const struct token *name, bool called)
{
    if (called && is_missing_function(name))
        return refuse(lowering, name,
                      "'%s' is not among the operations ('actprec list' shows them). Write it in terms of those, or "
                      "run the code: " RUN_IT_INSTEAD,
                      name->text);
    struct suggestion suggestion = {.typed = name->text};
    for (enum op op = 0; called && op < OP_COUNT; op++)
        if (op_table[op].notation == NOTATION_FUNCTION && !token_is(name, op_table[op].name))
            suggestion_consider(&suggestion, op_table[op].name);
    for (size_t i = 0; !called && !lowering->frame->function && i < lowering->reading->name_count; i++)
        suggestion_consider(&suggestion, lowering->reading->names[i].name);
    for (size_t i = 0; !called && i < lowering->frame->variables->count; i++)
        suggestion_consider(&suggestion, lowering->frame->variables->items[i].name);
    const char *remedy = "Bind it first, as in 't=2*x; t+1', or " GIVE_IT_A_VALUE ".";
    if (called)
        remedy = "Paste its definition too, or write it out; 'actprec list' shows the functions. For other "
                 "code, " RUN_IT_INSTEAD ".";
    else if (is_builtin(lowering, name->text))
        remedy = "A function needs its brackets.";
    else if (name_in_list(name->text, "y u v"))
        remedy = "y is only in gradient formulas; u and v only where the definition has them.";
    struct error cause;
    fail_unknown(&cause, called ? "function" : "name", &suggestion, remedy);
    return refuse(lowering, name, "%s", cause.message);
}

/* A formula without x may call its input anything. */
static struct value unbound_in_formula(struct lowering *lowering, const struct token *name)
{
    const struct token *const alias = lowering->input_alias;
    if (alias && !token_is(alias, name->text) && !lowering->reads_x)
        return refuse(lowering, name,
                      "'%.100s' and '%.100s' are both unknown, and only one can be the input; call a second input u, "
                      "or " GIVE_IT_A_VALUE,
                      alias->text, name->text);
    struct value value;
    if (lowering->reads_x || name_in_list(name->text, "y u v") || is_builtin(lowering, name->text) ||
        !take_input(lowering, INPUT_X, name, &value))
        return refuse_unknown(lowering, alias ? alias : name, false);
    lowering->input_alias = alias ? alias : name;
    return value;
}

static struct value value_of_unbound(struct lowering *lowering, const struct token *name, enum name_use use)
{
    const bool formula = lowering_in(lowering, DIALECT_FORMULA), python = lowering_in(lowering, DIALECT_PYTHON);
    struct value value;
    if (use == USE_CALLED ? !is_builtin(lowering, name->text) && find_user_parameter(lowering, name, &value)
                          : find_free(lowering, name, &value))
        return value;
    if (use == USE_QUALIFIER && token_among(name, "self ctx"))
        return (struct value){.kind = VALUE_OBJECT, .token = name, .record = record_new(lowering)};
    if ((use == USE_QUALIFIER && find_module(name, &value)) || (python && find_starred(lowering, name, &value)))
        return value;
    if (use == USE_CALLED)
        return value_of_called_name(lowering, name);
    if (formula && find_in_other_case(lowering, name, &value))
        return value;
    if (find_constant(lowering, lowering->home, name, &value)) {
        lowering->euler = names_equal(name->text, "e") ? name : lowering->euler;
        return value;
    }
    if (token_is(name, "float") && !lowering->tree->looks_like_c)
        return type_value(name, TYPE_DOUBLE); /* Python's, as in x.astype(float) */
    if (find_format_type(name, &value))
        return value;
    if (python && is_builtin(lowering, name->text))
        return value_of_called_name(lowering, name);
    if (python || lowering->frame->is_kernel)
        return opaque_value(name, NULL);
    return formula ? unbound_in_formula(lowering, name) : refuse_unknown(lowering, name, false);
}

struct value value_of_name(struct lowering *lowering, const struct token *name, enum name_use use)
{
    struct value value;
    const bool bound = find_bound(lowering, name, &value);
    /* A formula keeps its functions apart from its variables. */
    if (!bound || (use == USE_CALLED && value.kind == VALUE_NUMBER && lowering_in(lowering, DIALECT_FORMULA)))
        return value_of_unbound(lowering, name, use);
    if (value.kind == VALUE_OPAQUE)
        find_user_parameter(lowering, name, &value);
    else if (value.kind == VALUE_NUMBER && (value.tensor || value.type != TYPE_UNTYPED))
        value.token = name;
    return value;
}
