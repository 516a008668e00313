/* What each operator means in each language. */
#include "numerics/expr/lower/library.h"

#include <math.h>

enum decision decide(struct lowering *lowering, struct value condition)
{
    if (condition.kind == VALUE_NONE || condition.kind == VALUE_STRING)
        return condition.length > 0 ? DECISION_TRUE : DECISION_FALSE;
    if (require_number(lowering, condition).kind == VALUE_FAILED)
        return DECISION_FAILED;
    if (!is_exact_constant(lowering, condition) || !lowering->reading->hooks)
        return DECISION_VARIES;
    if (!lowering_spend(lowering, condition.token, lowering->expr->count / 16))
        return DECISION_FAILED;
    const double value = lowering->reading->hooks->value_of(lowering->expr, condition.node);
    if (isnan(value))
        return DECISION_VARIES;
    return value != 0 ? DECISION_TRUE : DECISION_FALSE;
}

static struct value truth_value(struct lowering *lowering, const struct token *token, bool exact)
{
    return constant_value(token, expr_fraction(lowering->expr, exact, 1), TYPE_BOOL);
}

static struct value refuse_bits(struct lowering *lowering, const struct token *token, const char *symbol)
{
    return refuse(lowering, token, "the bit operation '%s' is not read; & | ~ join only conditions, and %s", symbol,
                  RUN_IT_INSTEAD);
}

struct value apply_unary(struct lowering *lowering, const struct token *token, struct value operand)
{
    if (token_is(token, "not") && (operand.kind == VALUE_NONE || operand.kind == VALUE_STRING))
        return truth_value(lowering, token, operand.length == 0);
    if (token_is(token, "-"))
        return apply_op(lowering, token, OP_NEG, &operand);
    if (operand.kind == VALUE_OPAQUE)
        return operand;
    operand = require_number(lowering, operand);
    if (operand.kind == VALUE_FAILED || token_is(token, "+"))
        return operand;
    /* Only a tensor's ~ is `not`: C's and Python's own give -1 or -2. */
    if (token_is(token, "~") && (operand.type != TYPE_BOOL || !operand.tensor || lowering->tree->looks_like_c))
        return refuse_bits(lowering, token, "~");
    const struct value zero = constant_value(token, expr_fraction(lowering->expr, 0, 1), TYPE_INTEGER);
    return apply_op(lowering, token, OP_EQ, (struct value[]){operand, zero});
}

static struct value join_conditions(struct lowering *lowering, const struct token *token, const char *symbol,
                                    struct value left, struct value right)
{
    if (!word_among(symbol, "&& ||") && (left.type != TYPE_BOOL || right.type != TYPE_BOOL)) {
        if (word_among(symbol, "& |"))
            return refuse_bits(lowering, token, symbol);
        return refuse(lowering, token, "Python's '%s' gives one of its operands; put comparisons on both sides",
                      symbol);
    }
    const size_t first = lowering->expr->count;
    const node_id node = (word_among(symbol, "&& & and") ? expr_and : expr_or)(lowering->expr, left.node, right.node);
    place_nodes(lowering, first, token);
    struct value result = constant_value(token, node, TYPE_BOOL);
    result.tensor = left.tensor || right.tensor ? tensor_new(lowering) : 0;
    return result;
}

/* Python floors the exact quotient, not a rounded one: in fp16, -6e-8 // 4 is -1. A quotient of two floats, rounded
 * to a double, is an integer only if it was one or is too large for that to show. */
static struct value floor_divide(struct lowering *lowering, const struct token *token, struct value left,
                                 struct value right)
{
    struct value quotient = apply_op(lowering, token, OP_DIV, (struct value[]){left, right});
    if (quotient.kind != VALUE_NUMBER || !value_varies(lowering, quotient))
        return apply_op(lowering, token, OP_FLOOR, &quotient);
    struct value wide[] = {left, right};
    for (size_t i = 0; i < 2; i++) {
        if (quotient.type != TYPE_DOUBLE)
            wide[i] = round_to_float(lowering, wide[i]);
        wide[i] = convert(lowering, wide[i], type_value(token, TYPE_DOUBLE));
    }
    struct value exact = apply_op(lowering, token, OP_DIV, wide);
    return convert(lowering, apply_op(lowering, token, OP_FLOOR, &exact), type_of(lowering, quotient));
}

/* Tensor.__rtruediv__ is a reciprocal and a product, each of them stored. */
static struct value divide_number_in_pytorch(struct lowering *lowering, const struct token *token, struct value number,
                                             struct value tensor)
{
    mpq_t exact;
    mpq_init(exact);
    const bool is_one = expr_literal(lowering->expr, number.node, exact) && mpq_cmp_si(exact, 1, 1) == 0;
    mpq_clear(exact);
    const struct value one = is_one ? number : constant_value(token, expr_fraction(lowering->expr, 1, 1), TYPE_INTEGER);
    const struct value reciprocal = apply_op(lowering, token, OP_DIV, (struct value[]){one, tensor});
    if (reciprocal.kind == VALUE_NUMBER && lowering->expr->nodes[reciprocal.node].op == OP_DIV)
        lowering->expr->nodes[reciprocal.node].detail = RECIPROCAL;
    return is_one ? reciprocal : apply_op(lowering, token, OP_MUL, (struct value[]){reciprocal, number});
}

static bool is_word_or_none(struct value value)
{
    return value.kind == VALUE_NONE || value.kind == VALUE_STRING;
}

static bool same_word(struct value a, struct value b)
{
    return a.kind == b.kind && a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

/* Such as `limit is None` and `approximate == "tanh"`. */
static struct value compare_words(struct lowering *lowering, const struct token *token, struct value left,
                                  struct value right)
{
    bool found = same_word(left, right);
    for (size_t i = 0; right.kind == VALUE_TUPLE && token_is(token, "in") && i < right.record->count; i++) {
        if (!is_word_or_none(right.record->items[i].value))
            return require_number(lowering, right);
        found |= same_word(left, right.record->items[i].value);
    }
    const bool negated = token_is(token, "!=") || (token_is(token, "is") && token_is(token + 1, "not"));
    return truth_value(lowering, token, found != negated);
}

static enum op op_of_symbol(const char *symbol)
{
    for (enum op op = 0; op < OP_COUNT; op++)
        if (op_table[op].notation == NOTATION_OPERATOR && op_table[op].arity == 2 && !strcmp(op_table[op].name, symbol))
            return op;
    return strcmp(symbol, "**") == 0 ? OP_POW : OP_COUNT;
}

static struct value apply_to_numbers(struct lowering *lowering, const struct token *token, const char *symbol,
                                     struct value left, struct value right)
{
    const bool triton = in_triton(lowering);
    if (word_among(symbol, "&& || & | and or"))
        return join_conditions(lowering, token, symbol, left, right);
    if (word_among(symbol, "<< >>") || (word_among(symbol, "^") && !lowering_in(lowering, DIALECT_FORMULA)))
        return *symbol == '^' ? refuse(lowering, token,
                                       "here '^' is the bit operation xor, which is not read; for a "
                                       "power write pow(a, b). For bits, " RUN_IT_INSTEAD)
                              : refuse_bits(lowering, token, symbol);
    if (word_among(symbol, "//") && !triton)
        return floor_divide(lowering, token, left, right);
    const enum op op = op_of_symbol(symbol);
    if (op == OP_COUNT || (op == OP_POW && lowering_in(lowering, DIALECT_C)))
        return refuse(lowering, token, "the operator '%s' is not read here; write it out, or run the code: %s", symbol,
                      RUN_IT_INSTEAD);
    if (op == OP_DIV && triton)
        return divide_in_triton(lowering, token, left, right);
    if (op == OP_DIV && lowering->names_pytorch && !left.tensor && right.tensor)
        return divide_number_in_pytorch(lowering, token, left, right);
    return apply_op(lowering, token, op, (struct value[]){left, right});
}

struct value apply_binary(struct lowering *lowering, const struct token *token, const char *symbol, struct value left,
                          struct value right)
{
    if (left.kind == VALUE_FAILED || right.kind == VALUE_FAILED)
        return no_value();
    if (left.kind == VALUE_OPAQUE || right.kind == VALUE_OPAQUE)
        return opaque_among((const struct value[]){left, right}, 2);
    if (word_among(symbol, "in") ? is_word_or_none(left) && right.kind == VALUE_TUPLE
                                 : word_among(symbol, "== != is") && (is_word_or_none(left) || is_word_or_none(right)))
        return compare_words(lowering, token, left, right);
    if (left.kind == VALUE_TYPE && right.kind == VALUE_TYPE)
        return opaque_value(token, "between types is not read, since --in may vary; keep only the branch that applies");
    if (require_number(lowering, left).kind == VALUE_FAILED || require_number(lowering, right).kind == VALUE_FAILED)
        return no_value();
    return apply_to_numbers(lowering, token, symbol, left, right);
}
