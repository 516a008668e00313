#include "output/emit.h"

#include "base/memory.h"
#include "exact/reference.h"
#include "expr/print.h"
#include "format/values.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_INLINED = 48 };

/* How a language spells the operations that differ from the formula language's; $0, $1 and $2 are the operands. */
static const char *const spellings[][OP_COUNT] = {
    [LANGUAGE_C] = {[OP_POW] = "powf($0, $1)",
                    [OP_RSQRT] = "(float)(1.0 / sqrt($0))",
                    [OP_SIGMOID] = "(float)(1.0 / (1.0 + exp(-(double)($0))))",
                    [OP_RELU] = "actprec_max($0, 0.0f)",
                    [OP_ABS] = "fabsf($0)",
                    [OP_MIN] = "actprec_min($0, $1)",
                    [OP_MAX] = "actprec_max($0, $1)",
                    [OP_CLAMP] = "actprec_min(actprec_max($0, $1), $2)",
                    [OP_WHERE] = "($0 ? $1 : $2)"},
    [LANGUAGE_TORCH] = {[OP_POW] = "torch.pow($0, $1)",
                        [OP_RINT] = "torch.round($0)",
                        [OP_MIN] = "torch.minimum($0, $1)",
                        [OP_MAX] = "torch.maximum($0, $1)",
                        [OP_FMA] = "torch.addcmul($2, $0, $1)"},
};

static const char c_helpers[] =
    "\n/* Unlike fmaxf and fminf, these pass NaN on. */\n"
    "static inline float actprec_max(float a, float b) { return a > b || a != a ? a : b; }\n"
    "static inline float actprec_min(float a, float b) { return a < b || a != a ? a : b; }\n";

struct term {
    char *text;
    enum precedence binds;
    bool is_constant, is_condition;
};

struct writer {
    enum language language;
    const struct expr *expr;
    struct term *terms;
    struct text *out;
};

static struct term constant_term(enum language language, double value)
{
    const struct format fp32 = format_named("fp32");
    const bool c = language == LANGUAGE_C;
    value = format_round(&fp32, value);
    const struct digits digits = format_digits(&fp32, value);
    char *const text = isfinite(value)
                           ? string_printf("%s%s%s", digits.text, strpbrk(digits.text, ".e") ? "" : ".0", c ? "f" : "")
                       : c ? copy_string(isnan(value) ? "NAN"
                                         : value > 0  ? "INFINITY"
                                                      : "-INFINITY")
                           : string_printf("float(\"%s\")", digits.text);
    return (struct term){text, value < 0 ? BINDS_SIGN : BINDS_ATOM, true, false};
}

static const struct term *term_of(const struct writer *writer, node_id id)
{
    const struct format fp32 = format_named("fp32");
    if (!writer->terms[id].text)
        writer->terms[id] = constant_term(writer->language, reference_constant(writer->expr, id, &fp32));
    return &writer->terms[id];
}

enum need { NEED_NUMBER, NEED_TENSOR, NEED_CONDITION };

static void add_term(const struct writer *writer, struct text *text, node_id id, enum precedence least, enum need need)
{
    const struct term *const term = term_of(writer, id);
    const bool torch = writer->language == LANGUAGE_TORCH;
    const char *before = term->binds < least ? "(" : "", *after = term->binds < least ? ")" : "";
    if (torch && term->is_constant && need != NEED_NUMBER) {
        before = "torch.full_like(x, ";
        after = need == NEED_CONDITION ? ") != 0" : ")";
    } else if (term->is_condition != (need == NEED_CONDITION)) {
        before = term->is_condition && !torch ? "(float)(" : "(";
        after = !term->is_condition ? ") != 0" : torch ? ").float()" : ")";
    }
    text_printf(text, "%s%s%s", before, term->text, after);
}

static void add_operand(const struct writer *writer, struct text *text, const struct node *node, int k)
{
    const bool is_call = node->op == OP_POW || op_table[node->op].precedence == BINDS_ATOM;
    const bool takes_number = !is_call || node->op == OP_POW || node->op == OP_WHERE;
    add_term(writer, text, node->operand[k], is_call ? BINDS_COMPARISON : operand_precedence(node->op, k),
             node->op == OP_WHERE && k == 0 ? NEED_CONDITION
             : takes_number                 ? NEED_NUMBER
                                            : NEED_TENSOR);
}

static struct term operation_term(const struct writer *writer, const struct node *node)
{
    const struct op_info *const info = &op_table[node->op];
    const bool c = writer->language == LANGUAGE_C;
    const char *const special = spellings[writer->language][node->op];
    char *const pattern = special              ? copy_string(special)
                          : node->op == OP_NEG ? copy_string("-$0")
                          : info->precedence != BINDS_ATOM
                              ? string_printf("$0 %s $1", info->name)
                              : string_printf("%s%s%s(%.*s)", c ? "" : "torch.", info->name, c ? "f" : "",
                                              4 * info->arity - 2, "$0, $1, $2");
    struct text text = {0};
    for (const char *next = pattern; *next; next++)
        *next == '$' ? add_operand(writer, &text, node, *++next - '0') : text_add_bytes(&text, next, 1);
    free(pattern);
    return (struct term){text_take(&text), special ? BINDS_ATOM : info->precedence, false, op_is_comparison(node->op)};
}

static void name_term(const struct writer *writer, struct term *term, int number)
{
    const char *const type = writer->language == LANGUAGE_TORCH ? ""
                             : term->is_condition               ? "const int "
                                                                : "const float ";
    text_printf(writer->out, "    %st%d = %s%s\n", type, number, term->text, *type ? ";" : "");
    free(term->text);
    *term = (struct term){string_printf("t%d", number), BINDS_ATOM, false, term->is_condition};
}

/* In fp32, the saved output is the value itself. */
static node_id without_stores(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS])
{
    return from->nodes[id].op == OP_STORE ? operand[0] : expr_copy_node(to, from, id, operand);
}

static void add_body(struct text *out, enum language language, const struct formula *formula)
{
    struct expr *const expr = expr_new(SHARE_REPEATS);
    const node_id root = expr_rewrite(expr, formula->expr, formula->root, without_stores);
    const struct writer writer = {language, expr, allocate((size_t)root + 1, sizeof *writer.terms), out};
    uint32_t *const uses = expr_uses(expr, root);
    int named = 0;
    for (node_id id = 0; id <= root; id++) {
        const struct node *const node = &expr->nodes[id];
        struct term *const term = &writer.terms[id];
        if (node->op == OP_INPUT || node->op == OP_SEED) {
            const char *const one = language == LANGUAGE_C ? "1.0f" : "torch.ones_like(x)";
            *term = (struct term){copy_string(node->op == OP_SEED ? one : input_names[node->detail]), BINDS_ATOM, false,
                                  false};
        } else if (node->depends) {
            *term = operation_term(&writer, node);
            if (id != root && (uses[id] > 1 || strlen(term->text) > LONGEST_INLINED))
                name_term(&writer, term, ++named);
        }
    }
    text_add(out, "    return ");
    add_term(&writer, out, root, language == LANGUAGE_C ? BINDS_COMPARISON : BINDS_ATOM, NEED_TENSOR);
    text_add(out, language == LANGUAGE_C ? ";\n}\n" : ".to(dtype)\n");
    for (node_id id = 0; id <= root; id++)
        free(writer.terms[id].text);
    free(writer.terms);
    free(uses);
    expr_free(expr);
}

static void add_function(struct text *out, enum language language, const struct function *function, enum order order,
                         const struct formula *formula)
{
    const bool c = language == LANGUAGE_C;
    const int inputs = function_input_count(function);
    text_printf(out, "\n%s actprec_%s%s(", c ? "float" : "\ndef", function->name, order == ORDER_GRAD ? "_grad" : "");
    for (int k = 0; k < inputs; k++)
        text_printf(out, c ? "%sfloat %s" : "%s%s: torch.Tensor", k ? ", " : "", input_names[k]);
    text_add(out, c ? ")\n{\n" : ") -> torch.Tensor:\n    dtype = x.dtype\n");
    for (int k = 0; k < inputs; k++) {
        if (!c)
            text_printf(out, "    %s = %s.float()\n", input_names[k], input_names[k]);
        else if (!(formula->expr->nodes[formula->root].depends >> k & 1))
            text_printf(out, "    (void)%s;\n", input_names[k]);
    }
    add_body(out, language, formula);
}

bool emit_code(FILE *out, enum language language, const struct function_list *functions, const char *impl,
               const char *grad_impl, struct error *error)
{
    struct text code = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < 2 * functions->count; i++) {
        const enum order order = i % 2 ? ORDER_GRAD : ORDER_VALUE;
        struct implementation implementation;
        ok = function_implement(&functions->items[i / 2], order, impl, grad_impl, &implementation, error) &&
             (!implementation.formula.expr->cast_count ||
              fail_input(error, "--emit writes fp32 code, and cannot spell a cast; take it out of the formula"));
        if (ok)
            add_function(&code, language, &functions->items[i / 2], order, &implementation.formula);
        implementation_free(&implementation);
    }
    const bool needs_helpers = strstr(text_string(&code), "actprec_max(") || strstr(text_string(&code), "actprec_min(");
    if (ok && language == LANGUAGE_C)
        fprintf(out,
                "/* Compile with -ffp-contract=off and without -ffast-math to keep these operations. */\n#include "
                "<math.h>\n%s",
                needs_helpers ? c_helpers : "");
    else if (ok)
        fputs("import torch\n", out);
    fputs(ok ? text_string(&code) : "", out);
    text_free(&code);
    return ok;
}
