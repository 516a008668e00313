/* Steps as the text of a formula, with a name for each longer part that is used twice. */
#include "base/memory.h"
#include "base/number.h"
#include "fix/algebra/schedule.h"
#include "numerics/expr/print.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_REPEATED = 6 };

struct spelling {
    char *text;
    enum precedence binds;
};

/* The fewest that the arithmetic reads as this value; but 0.125 stays 0.125. */
static struct digits shortest_digits(const struct format *constants, double value)
{
    const struct digits exact = digits_exact(value);
    for (int significant = 1; strlen(exact.text) > LONGEST_REPEATED && significant < DBL_DIG; significant++)
        if (format_round(constants, strtod(digits_rounded(value, significant).text, NULL)) == value)
            return digits_rounded(value, significant);
    return exact;
}

static struct spelling spell_step(const struct steps *steps, node_id id, const struct spelling *spelt)
{
    const struct node *const node = &steps->graph->nodes[id];
    const struct op_info *const info = &op_table[node->op];
    if (node->op == OP_NUMBER) {
        const double value = steps_value(steps, id);
        return (struct spelling){copy_string(shortest_digits(&steps->constants, value).text),
                                 value < 0 ? BINDS_SIGN : BINDS_ATOM};
    }
    struct text text = {0};
    const bool is_operator = info->notation == NOTATION_OPERATOR, is_loose = info->precedence < BINDS_PRODUCT;
    if (!is_operator || info->arity == 1)
        text_add(&text, node->op == OP_INPUT ? "x" : info->name);
    for (int i = 0; i < info->arity; i++) {
        const struct spelling operand = spelt[node->operand[i]];
        if (!is_operator)
            text_add(&text, i ? ", " : "(");
        else if (i)
            text_printf(&text, is_loose ? " %s " : "%s", info->name);
        const bool bracketed = operand.binds < operand_precedence(node->op, i) ||
                               (is_operator && !op_is_comparison(node->op) && i && *operand.text == '-');
        text_printf(&text, bracketed ? "(%s)" : "%s", operand.text);
    }
    text_add(&text, is_operator || !info->arity ? "" : ")");
    return (struct spelling){text_take(&text), info->precedence};
}

char *steps_spell(const struct steps *steps, node_id root)
{
    uint32_t *const uses = expr_uses(steps->graph, root);
    struct spelling *const spelt = allocate((size_t)root + 1, sizeof *spelt);
    struct text text = {0};
    int named = 0;
    for (node_id id = 0; id <= root; id++) {
        if (!uses[id])
            continue;
        spelt[id] = spell_step(steps, id, spelt);
        const enum op op = steps->graph->nodes[id].op;
        const bool is_long = op != OP_NUMBER && strlen(spelt[id].text) > LONGEST_REPEATED;
        if (uses[id] > 1 && (is_long || op_is(op, FAMILY_TRANSCENDENTAL))) {
            text_printf(&text, "t%d = %s; ", ++named, spelt[id].text);
            free(spelt[id].text);
            spelt[id] = (struct spelling){string_printf("t%d", named), BINDS_ATOM};
        }
    }
    text_add(&text, spelt[root].text);
    for (node_id id = 0; id <= root; id++)
        free(spelt[id].text);
    free(spelt);
    free(uses);
    return text_take(&text);
}
