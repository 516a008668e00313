/* Finds what a whole text computes: a formula's last value, or the function that nothing else calls. */
#include "numerics/expr/lower/lowering.h"
#include "numerics/syntax/libraries.h"

static unsigned home_library(const struct tree *tree)
{
    const struct token *const first = tree->root->first, *const end = tree->root->end;
    if (tree->dialect == DIALECT_FORMULA)
        return LIBRARY_FORMULA | (tree->looks_like_c ? LIBRARY_LIBM : 0);
    if (tree->dialect == DIALECT_PYTHON)
        return LIBRARY_PYTHON;
    for (const struct token *token = first; token < end; token++)
        if (token_among(
                token, "__device__ __global__ __forceinline__ __half __nv_bfloat16 __expf __logf __tanhf __fdividef") ||
            (token->kind == TOKEN_NAME && strstr(token->text, "_DEVICE")))
            return LIBRARY_LIBM | LIBRARY_CUDA;
    for (const struct token *token = first; token < end; token++)
        if (token_among(token, ":: template static_cast constexpr auto operator noexcept \"C\"") ||
            (token_is(token, "const") && token[1].kind == TOKEN_NAME && token_is(token + 2, "&")))
            return LIBRARY_LIBM | LIBRARY_CXX;
    return LIBRARY_LIBM | LIBRARY_C;
}

/* The name that a statement at the top level defines as something to call, or NULL. */
static const struct token *defined_name(const struct syntax *statement)
{
    if (statement->kind == SYNTAX_FUNCTION || statement->kind == SYNTAX_CLASS)
        return statement->token;
    if (statement->kind == SYNTAX_ASSIGN && statement->children[1]->kind == SYNTAX_FUNCTION)
        return statement->first;
    const struct token *const keyword =
        statement->kind == SYNTAX_UNREAD ? token_find(statement->first, statement->end, "def class") : NULL;
    return keyword && keyword[1].kind == TOKEN_NAME ? keyword + 1 : NULL;
}

static bool is_used_elsewhere(const struct syntax *root, const struct syntax *statement, const struct token *name)
{
    for (const struct token *token = root->first; token < root->end; token++)
        if ((token < statement->first || token >= statement->end) && token_is(token, name->text) &&
            (token == root->first || !token_among(token - 1, ". :: def class")))
            return true;
    return false;
}

static struct value entry_function(struct lowering *lowering)
{
    const struct syntax *const root = lowering->tree->root;
    const struct token *entry = NULL;
    for (size_t i = 0; i < root->count; i++) {
        const struct token *const name = defined_name(root->children[i]);
        if (!name || is_used_elsewhere(root, root->children[i], name))
            continue;
        if (entry)
            return refuse(lowering, name,
                          "both '%.100s' and '%.100s' could be meant; paste only one of them with what it calls, or "
                          "use --source FILE:NAME",
                          entry->text, name->text);
        entry = name;
    }
    if (!entry)
        return refuse(lowering, root->token, "no function is left to measure; end with a line that names it");
    return value_of_name(lowering, entry, USE_CALLED);
}

/* The module's statements are read when a name needs them. A last line may name the function, or call it. */
static struct value lower_python(struct lowering *lowering)
{
    const struct syntax *const root = lowering->tree->root, *const last = root->count ? last_child(root) : root;
    if (last->kind == SYNTAX_UNREAD && !defined_name(last) && !token_is(last->token, "if"))
        return execute(lowering, last) == FLOW_FAILED ? no_value() : none_value(last->token);
    const bool named = (last->kind == SYNTAX_EXPRESSION || last->kind == SYNTAX_RETURN) && last->count > 0;
    if (named && is_named_call(last->children[0]))
        return evaluate_named_call(lowering, last->children[0]);
    const struct value value = named ? evaluate_expression(lowering, last->children[0]) : entry_function(lowering);
    return value.kind == VALUE_NUMBER ? value : call_value(lowering, value, NULL, ROLE_ENTRY);
}

static struct value lower_c(struct lowering *lowering)
{
    const struct syntax *const root = lowering->tree->root;
    lowering->frame->variables = lowering->globals;
    for (size_t i = 0; i < root->count; i++) {
        const struct syntax *const statement = root->children[i];
        if (statement->kind != SYNTAX_FUNCTION && (statement->kind != SYNTAX_BLOCK || token_is(statement->token, "{")))
            return refuse(lowering, statement->first, "beside a whole function, only constants and functions are read");
        if (execute(lowering, statement) == FLOW_FAILED)
            return no_value();
    }
    return call_value(lowering, entry_function(lowering), NULL, ROLE_ENTRY);
}

/* What was probably meant otherwise: an unknown name alone is a mistyped variant, and `e` may be someone's input. */
static struct value lower_formula(struct lowering *lowering)
{
    const struct value value = run_body(lowering, lowering->tree->root, ROLE_ENTRY);
    struct value x;
    if (value.kind == VALUE_FAILED || !find_given(lowering, "x", value.token, &x))
        return value;
    if (lowering->input_alias && (lowering->reads_x || value.node == x.node))
        return refuse_unknown(lowering, lowering->input_alias, false);
    if (lowering->euler && !*lowering->choices->input[INPUT_X] && !lowering->reads_x)
        return refuse(lowering, lowering->euler, "'e' is Euler's number, which leaves no input; call the input x");
    return value;
}

node_id lower_program(struct lowering *lowering)
{
    static struct value (*const dialects[])(struct lowering *) = {
        [DIALECT_FORMULA] = lower_formula, [DIALECT_PYTHON] = lower_python, [DIALECT_C] = lower_c};
    for (size_t i = 0; i < lowering->reading->name_count; i++)
        tensor_new(lowering);
    lowering->home = home_library(lowering->tree);
    lowering->globals = record_new(lowering);
    struct frame frame = frame_open(lowering, NULL);
    lowering->frame = &frame;
    const struct syntax *const root = lowering->tree->root;
    lowering->names_pytorch = module_mention(root->first, root->end, PYTORCH_MODULES) != NULL;
    lowering->choices->is_triton = in_triton(lowering);
    struct value value = require_number(lowering, dialects[lowering->tree->dialect](lowering));
    if (value.kind == VALUE_NUMBER && lowering_in(lowering, DIALECT_C) && type_is_real(value.type) &&
        is_exact_constant(lowering, value))
        value = convert(lowering, value, type_value(value.token, value.type));
    lowering->frame = NULL;
    return value.kind == VALUE_NUMBER ? value.node : NO_NODE;
}
