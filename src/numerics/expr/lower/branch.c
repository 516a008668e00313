/* `if` and `else`. When the condition depends on the input, both branches are read and `where` joins what they leave.
 */
#include "numerics/expr/lower/lowering.h"

/* Nothing here is a choice between tensors, so the types stay as they are. */
static struct value either(struct lowering *lowering, node_id condition, struct value then, struct value otherwise)
{
    const struct value plain_condition = constant_value(then.token, condition, TYPE_BOOL);
    struct value value = apply_op(lowering, then.token, OP_WHERE, (struct value[]){plain_condition, then, otherwise});
    if (value.kind == VALUE_NUMBER && !value.tensor)
        value.tensor = tensor_new(lowering);
    return value;
}

static bool same_values(struct value a, struct value b)
{
    return a.kind == b.kind && a.node == b.node && a.type == b.type && a.record == b.record &&
           (a.kind == VALUE_NUMBER || a.token == b.token);
}

static struct value joined(struct lowering *lowering, const struct token *token, node_id condition, struct value then,
                           struct value otherwise)
{
    if (same_values(then, otherwise) || then.kind == VALUE_OPAQUE || otherwise.kind == VALUE_OPAQUE)
        return then.kind == VALUE_OPAQUE ? then : otherwise;
    const bool numbers = then.kind == VALUE_NUMBER && otherwise.kind == VALUE_NUMBER;
    const bool typed =
        lowering_in(lowering, DIALECT_PYTHON) && (type_is_real(then.type) || type_is_real(otherwise.type));
    if (!numbers || (typed && then.tensor && otherwise.tensor && then.type != otherwise.type))
        return opaque_value(token,
                            "gives a variable two types, and that is used afterwards; convert it in both branches");
    if (is_overwritten(lowering, then) || is_overwritten(lowering, otherwise))
        return opaque_value(token, "follows a change in place to a tensor that is used afterwards; write 't = t * a'");
    return either(lowering, condition, then, otherwise);
}

struct branch {
    enum flow flow;
    struct record *entered, *left; /* the variables before and after */
};

/* A branch that is not taken does not run, so it must give no gradient; through `where` alone it would give 0 times
 * its infinities. */
static struct branch run_branch(struct lowering *lowering, const struct syntax *statement, node_id condition)
{
    struct frame *const frame = lowering->frame;
    struct record *const outer = frame->variables;
    const node_id outer_path = frame->path;
    struct branch branch = {.entered = record_new(lowering), .left = record_new(lowering)};
    record_extend(branch.entered, outer);
    for (size_t i = 0; i < outer->count; i++) {
        struct value *const value = &branch.entered->items[i].value;
        if (value->kind == VALUE_NUMBER && value_varies(lowering, *value))
            value->node = expr_op2(lowering->expr, OP_GRADIENT_IF, value->node, condition);
    }
    record_extend(branch.left, branch.entered);
    frame->variables = branch.left;
    frame->path = outer_path == NO_NODE ? condition : expr_and(lowering->expr, outer_path, condition);
    lowering->open_branches++;
    branch.flow = statement ? execute(lowering, statement) : FLOW_ONWARD;
    lowering->open_branches--;
    branch.left = frame->variables;
    frame->variables = outer;
    frame->path = outer_path;
    return branch;
}

/* In a formula, a name that a branch did not assign may still be the input or a parameter. */
static struct value value_after(struct lowering *lowering, const struct branch *branch, const char *name,
                                const struct token *token)
{
    const struct variable *const variable = record_find(branch->left, name);
    if (variable)
        return variable->value;
    const bool is_alias = lowering->input_alias && token_is(lowering->input_alias, name);
    struct value value;
    if (lowering->frame->function || !find_given(lowering, is_alias ? "x" : name, token, &value))
        return opaque_value(token, "sets a variable in one branch only, and that is used afterwards; set it in both");
    lowering->reads_x |= strcmp(name, "x") == 0;
    return value;
}

static void join_variables(struct lowering *lowering, const struct token *token, node_id condition,
                           const struct branch branches[2])
{
    struct record *const variables = lowering->frame->variables;
    const size_t outer_count = variables->count;
    for (size_t i = 0; i < outer_count; i++) {
        const struct value then = branches[0].left->items[i].value, otherwise = branches[1].left->items[i].value;
        if (!same_values(then, branches[0].entered->items[i].value) ||
            !same_values(otherwise, branches[1].entered->items[i].value))
            variables->items[i].value = joined(lowering, token, condition, then, otherwise);
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = outer_count; i < branches[side].left->count; i++) {
            const char *const name = branches[side].left->items[i].name;
            if (!record_find(variables, name))
                record_add(variables, name,
                           joined(lowering, token, condition, value_after(lowering, &branches[0], name, token),
                                  value_after(lowering, &branches[1], name, token)));
        }
    }
}

static enum flow execute_both(struct lowering *lowering, const struct syntax *statement, node_id condition)
{
    const size_t count = lowering->frame->variables->count;
    if (!lowering_spend(lowering, statement->token, 4 * count))
        return FLOW_FAILED;
    lowering->frame->on_scalars = true;
    struct branch branches[2] = {run_branch(lowering, statement->children[1], condition)};
    if (branches[0].flow == FLOW_FAILED)
        return FLOW_FAILED;
    branches[1] =
        run_branch(lowering, statement->count > 2 ? statement->children[2] : NULL, expr_not(lowering->expr, condition));
    if (branches[1].flow == FLOW_FAILED || (branches[0].flow == FLOW_RETURNED && branches[1].flow == FLOW_RETURNED))
        return branches[1].flow;
    if (branches[0].flow == FLOW_ONWARD && branches[1].flow == FLOW_ONWARD)
        join_variables(lowering, statement->token, condition, branches);
    else
        lowering->frame->variables = branches[branches[0].flow == FLOW_RETURNED].left;
    return FLOW_ONWARD;
}

/* `if start >= n: return` only keeps a kernel within its array. */
static bool is_bounds_check(const struct lowering *lowering, const struct syntax *statement)
{
    const struct syntax *const body = statement->children[1];
    return statement->count == 2 && body->kind == SYNTAX_BLOCK && body->count == 1 &&
           body->children[0]->kind == SYNTAX_RETURN && body->children[0]->count == 0 && lowering->load_count == 0;
}

/* A kernel may choose between ways of addressing by a flag that has no value. What either way sets is opaque. */
static enum flow execute_unknown(struct lowering *lowering, const struct syntax *statement, struct value condition)
{
    struct record *const variables = lowering->frame->variables;
    const size_t exit_count = lowering->frame->exit_count;
    for (size_t side = 1; side < statement->count; side++) {
        const struct branch branch =
            run_branch(lowering, statement->children[side], expr_fraction(lowering->expr, 1, 1));
        if (branch.flow != FLOW_ONWARD || lowering->frame->exit_count != exit_count ||
            !lowering_spend(lowering, statement->token, 4 * variables->count)) {
            require_number(lowering, condition);
            return FLOW_FAILED;
        }
        for (size_t i = 0; i < branch.left->count; i++)
            if (i >= branch.entered->count || !same_values(branch.left->items[i].value, branch.entered->items[i].value))
                record_set(variables, branch.left->items[i].name, condition);
    }
    return FLOW_ONWARD;
}

enum flow execute_if(struct lowering *lowering, const struct syntax *statement)
{
    const struct value condition = evaluate_expression(lowering, statement->children[0]);
    if (condition.kind == VALUE_OPAQUE && lowering->frame->is_kernel)
        return is_bounds_check(lowering, statement) ? FLOW_ONWARD : execute_unknown(lowering, statement, condition);
    const enum decision decision = decide(lowering, condition);
    if (decision == DECISION_FAILED)
        return FLOW_FAILED;
    if (decision == DECISION_VARIES)
        return execute_both(lowering, statement, condition.node);
    const size_t taken = decision == DECISION_TRUE ? 1 : 2;
    return taken < statement->count ? execute(lowering, statement->children[taken]) : FLOW_ONWARD;
}

struct value frame_result(struct lowering *lowering)
{
    const struct frame *const frame = lowering->frame;
    struct value result = frame->exits[frame->exit_count - 1].value;
    for (size_t i = frame->exit_count - 1; i-- > 0;)
        result = either(lowering, frame->exits[i].condition, frame->exits[i].value, result);
    return result;
}
