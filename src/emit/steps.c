#include "emit/steps.h"

#include "base/memory.h"
#include "numerics/expr/print.h"
#include "numerics/format/values.h"

#include <stdlib.h>

enum { LONGEST_INLINED = 48 };

#define PASSING_NAN "propagate_nan=tl.PropagateNan.ALL"

/* How a language spells the operations that differ from the formula language's. $0, $1 and $2 are the operands. In
 * C, @ is the suffix of a function for the step's type, and # is a cast to that type. */
static const char *const spellings[][OP_COUNT] = {
    [LANGUAGE_C] = {[OP_POW] = "pow@($0, $1)",
                    [OP_RSQRT] = "#(1.0 / sqrt($0))",
                    [OP_SIGMOID] = "#(1.0 / (1.0 + exp(-(double)($0))))",
                    [OP_RELU] = "actprec_max@($0, 0)",
                    [OP_ABS] = "fabs@($0)",
                    [OP_ROUND_AWAY] = "round@($0)",
                    [OP_MIN] = "actprec_min@($0, $1)",
                    [OP_MAX] = "actprec_max@($0, $1)",
                    [OP_CLAMP] = "actprec_min@(actprec_max@($0, $1), $2)",
                    [OP_LDEXP] = "#(($0) * exp2($1))",
                    [OP_WHERE] = "($0 ? $1 : $2)"},
    [LANGUAGE_TORCH] = {[OP_POW] = "torch.pow($0, $1)",
                        [OP_RINT] = "torch.round($0)",
                        [OP_ROUND_AWAY] = "(torch.trunc($0) + torch.trunc(2 * torch.frac($0).nan_to_num()))",
                        [OP_MIN] = "torch.minimum($0, $1)",
                        [OP_MAX] = "torch.maximum($0, $1)",
                        [OP_FMA] = "torch.addcmul($2, $0, $1)"},
    /* CUDA spells the rest as C does. */
    [LANGUAGE_CUDA] = {[OP_RSQRT] = "rsqrt@($0)", [OP_SIGMOID] = "(1 / (1 + exp@(-($0))))"},
    /* Triton's own /, sqrt and exp are approximate. */
    [LANGUAGE_TRITON] = {[OP_POW] = "libdevice.pow($0, $1)",
                         [OP_DIV] = "tl.div_rn($0, $1)",
                         [OP_SQRT] = "tl.sqrt_rn($0)",
                         [OP_SIGMOID] = "tl.div_rn(1.0, 1.0 + libdevice.exp(-($0)))",
                         [OP_RELU] = ("tl.maximum($0, 0.0, " PASSING_NAN ")"),
                         [OP_ABS] = "tl.abs($0)",
                         [OP_ROUND_AWAY] = "libdevice.round($0)",
                         [OP_MIN] = ("tl.minimum($0, $1, " PASSING_NAN ")"),
                         [OP_MAX] = ("tl.maximum($0, $1, " PASSING_NAN ")"),
                         [OP_FMIN] = "tl.minimum($0, $1)",
                         [OP_FMAX] = "tl.maximum($0, $1)",
                         [OP_CLAMP] = ("tl.minimum(tl.maximum($0, $1, " PASSING_NAN "), $2, " PASSING_NAN ")"),
                         [OP_LDEXP] = "(($0) * libdevice.exp2($1))",
                         [OP_FMA] = "tl.fma($0, $1, $2)",
                         [OP_WHERE] = "tl.where($0, $1, $2)"},
};

#define EXTREME(name, type, wins)                                                                                      \
    {                                                                                                                  \
        "actprec_" name "(", "Unlike f" name ", this passes NaN on.",                                                  \
            type " actprec_" name "(" type " a, " type " b) { return a " wins " b || a != a ? a : b; }"                \
    }

static const struct {
    const char *call, *comment, *definition;
} c_helpers[] = {
    EXTREME("maxf", "float", ">"),
    EXTREME("minf", "float", "<"),
    EXTREME("max", "double", ">"),
    EXTREME("min", "double", "<"),
    {"actprec_round(", "To nearest even, in a format whose normal numbers run from 2^emin to `max`.",
     "float actprec_round(double a, int precision, int emin, double max, double overflow)\n{\n"
     "    if (isfinite(a) && a != 0) {\n"
     "        const int last_bit = (ilogb(a) > emin ? ilogb(a) : emin) - precision + 1;\n"
     "        a = ldexp(rint(ldexp(a, -last_bit)), last_bit);\n"
     "    }\n"
     "    return (float)(fabs(a) > max ? copysign(overflow, a) : a);\n}"},
};

/* Triton's FP8 types are left out: they saturate, and depend on the GPU. */
static const struct {
    const char *format, *torch, *triton;
} python_types[] = {
    {"dtype", "dtype", "dtype"},
    {"fp16", "torch.float16", "tl.float16"},
    {"bf16", "torch.bfloat16", "tl.bfloat16"},
    {"e5m2", "torch.float8_e5m2", NULL},
    {"e4m3", "torch.float8_e4m3fn", NULL},
    {"e4m3fnuz", "torch.float8_e4m3fnuz", NULL},
    {"e5m2fnuz", "torch.float8_e5m2fnuz", NULL},
};

enum kind { KIND_FLOAT, KIND_DOUBLE, KIND_CONDITION };

struct code_term {
    char *text;
    enum precedence binds;
    enum kind kind;
    bool is_constant; /* in Python, a number and not a tensor */
};

struct code_writer {
    enum language language;
    struct code_term *terms; /* for each step */
};

void add_c_helpers(struct text *out, enum language language, const char *code)
{
    for (size_t i = 0; i < COUNT_OF(c_helpers); i++)
        if (strstr(code, c_helpers[i].call))
            text_printf(out, "\n// %s\n%sstatic inline %s\n", c_helpers[i].comment,
                        language == LANGUAGE_CUDA ? "__device__ " : "", c_helpers[i].definition);
}

static enum kind kind_of(const struct format *format)
{
    return format_is_fp64(format) ? KIND_DOUBLE : KIND_FLOAT;
}

static char *literal(enum language language, enum kind kind, double value)
{
    const struct format fp32 = format_named("fp32");
    if (kind == KIND_FLOAT)
        value = format_round(&fp32, value);
    const struct digits digits = kind == KIND_FLOAT ? format_digits(&fp32, value) : digits_exact(value);
    if (isfinite(value))
        return string_printf("%s%s%s", digits.text, strpbrk(digits.text, ".e") ? "" : ".0",
                             is_c_family(language) && kind == KIND_FLOAT ? "f" : "");
    if (!is_c_family(language))
        return string_printf("float(\"%s\")", digits.text);
    return string_printf("%s%s", value < 0 ? "-" : "", isnan(value) ? "NAN" : "INFINITY");
}

static struct code_term constant_term(enum language language, enum kind kind, double value)
{
    return (struct code_term){literal(language, kind, value), signbit(value) ? BINDS_SIGN : BINDS_ATOM, kind, true};
}

/* What a place in an expression needs of the term that fills it. */
struct need {
    enum precedence binds;
    enum kind kind;
    bool tensor;
};

static void add_bracketed(struct text *text, const struct code_term *term, enum precedence least)
{
    text_printf(text, term->binds < least ? "(%s)" : "%s", term->text);
}

static void add_term(struct text *text, enum language language, const struct code_term *term, struct need need)
{
    const bool is_double = need.kind == KIND_DOUBLE, is_scalar = !is_c_family(language) && term->is_constant;
    const char *const type = is_double ? "double" : "float", *const triton_type =
                                                                 is_double ? "tl.float64" : "tl.float32";
    if (is_scalar && (need.tensor || need.kind == KIND_CONDITION)) {
        if (language == LANGUAGE_TORCH)
            text_printf(text, "torch.full_like(x, %s%s)", term->text, is_double ? ", dtype=torch.double" : "");
        else
            text_printf(text, "(tl.zeros_like(x)%s + %s)", is_double ? ".to(tl.float64)" : "", term->text);
        text_add(text, need.kind == KIND_CONDITION ? " != 0" : "");
    } else if (term->kind == need.kind || is_scalar) {
        add_bracketed(text, term, need.binds);
    } else if (need.kind == KIND_CONDITION) {
        text_printf(text, "(%s) != 0", term->text);
    } else if (is_c_family(language)) {
        text_printf(text, "(%s)", type);
        add_bracketed(text, term, BINDS_ATOM);
    } else {
        add_bracketed(text, term, BINDS_ATOM);
        text_printf(text, language == LANGUAGE_TORCH ? ".%s()" : ".to(%s)",
                    language == LANGUAGE_TORCH ? type : triton_type);
    }
}

/* NULL where the language follows the formula's own notation. */
static const char *spelling_of(enum language language, const struct step *step)
{
    const char *const own = spellings[language][step->op];
    if (language == LANGUAGE_TRITON && format_is_fp64(&step->format) && (step->op == OP_DIV || step->op == OP_SQRT))
        return NULL;
    return own || language != LANGUAGE_CUDA ? own : spellings[LANGUAGE_C][step->op];
}

/* PyTorch computes c / t as c * (1 / t), and Python would compute with two numbers in doubles. */
static bool needs_tensor(enum language language, const struct step *step,
                         const struct code_term *const operand[MAX_OPERANDS], int k)
{
    if (step->op == OP_WHERE)
        return format_is_fp64(&step->format);
    if (language == LANGUAGE_TRITON && !format_is_fp64(&step->format))
        return k == 0 && (!operand[1] || operand[1]->is_constant);
    if (op_table[step->op].notation != NOTATION_OPERATOR)
        return true;
    return k == 0 && (!operand[1] || operand[1]->is_constant || step->op == OP_DIV);
}

static struct need need_of(enum language language, const struct step *step,
                           const struct code_term *const operand[MAX_OPERANDS], int k)
{
    const bool is_call = spelling_of(language, step) || op_table[step->op].precedence == BINDS_ATOM;
    return (struct need){is_call ? BINDS_COMPARISON : operand_precedence(step->op, k),
                         step->op == OP_WHERE && k == 0 ? KIND_CONDITION : kind_of(&step->format),
                         needs_tensor(language, step, operand, k)};
}

static char *pattern_for(enum language language, const struct step *step)
{
    const struct op_info *const info = &op_table[step->op];
    static const char *const arguments[MAX_OPERANDS] = {"$0", "$0, $1", "$0, $1, $2"};
    if (spelling_of(language, step))
        return copy_string(spelling_of(language, step));
    if (info->notation == NOTATION_OPERATOR)
        return string_printf(info->arity == 1 ? "%s$0" : "$0 %s $1", info->name);
    if (is_c_family(language))
        return string_printf("%s@(%s)", info->name, arguments[info->arity - 1]);
    return string_printf("%s.%s(%s)", language == LANGUAGE_TORCH ? "torch" : "libdevice", info->name,
                         arguments[info->arity - 1]);
}

static struct code_term operation_term(const struct code_writer *writer, const struct step *step)
{
    const enum kind kind = kind_of(&step->format);
    struct code_term constant = constant_term(writer->language, kind, step->constant);
    const struct code_term *operand[MAX_OPERANDS] = {NULL};
    for (int k = 0; k < MAX_OPERANDS && step->operand[k] != NO_STEP; k++)
        operand[k] = &writer->terms[step->operand[k]];
    if (step->op == OP_POW && !operand[1]) {
        operand[1] = operand[0];
        operand[!step->constant_base] = &constant;
    }
    char *const pattern = pattern_for(writer->language, step);
    struct text text = {0};
    for (const char *next = pattern; *next; next++) {
        const int k = *next == '$' ? *++next - '0' : -1;
        if (k >= 0 && operand[k])
            add_term(&text, writer->language, operand[k], need_of(writer->language, step, operand, k));
        else if (*next != '@' && *next != '#')
            text_add_bytes(&text, next, 1);
        else if (kind == KIND_FLOAT)
            text_add(&text, *next == '@' ? "f" : "(float)");
    }
    free(pattern);
    free(constant.text);
    return (struct code_term){text_take(&text),
                              spelling_of(writer->language, step) ? BINDS_ATOM : op_table[step->op].precedence,
                              op_is_comparison(step->op) ? KIND_CONDITION : kind, false};
}

static bool add_c_rounding(struct text *text, const struct code_term *term, const struct format *format)
{
    char *const overflow = literal(LANGUAGE_C, KIND_DOUBLE, format_infinity_result(format, false));
    text_printf(text, "actprec_round(%s, %d, %d, %s, %s)", term->text, format->precision, format->emin,
                digits_exact(format->max).text, overflow);
    free(overflow);
    return format->rounding == ROUND_NEAREST_EVEN && !format->flush;
}

static bool add_python_rounding(struct text *text, enum language language, const struct code_term *term,
                                const struct format *format)
{
    for (size_t i = 0; i < COUNT_OF(python_types); i++) {
        const char *const type = language == LANGUAGE_TORCH ? python_types[i].torch : python_types[i].triton;
        if (type && strcmp(format->name, python_types[i].format) == 0) {
            add_term(text, language, term, (struct need){BINDS_ATOM, KIND_FLOAT, true});
            text_printf(text, ".to(%s)%s", type, language == LANGUAGE_TORCH ? ".float()" : ".to(tl.float32)");
            return true;
        }
    }
    return false;
}

static bool rounding_term(enum language language, const struct code_term *term, const struct format *format,
                          struct code_term *result, struct error *error)
{
    const struct format fp32 = format_named("fp32");
    struct text text = {0};
    bool ok = true;
    if (format_holds(format, &fp32))
        add_term(&text, language, term, (struct need){BINDS_ATOM, kind_of(format), true});
    else
        ok = is_c_family(language) ? add_c_rounding(&text, term, format)
                                   : add_python_rounding(&text, language, term, format);
    *result = (struct code_term){text_take(&text), BINDS_ATOM, kind_of(format), false};
    return ok ||
           fail_input(error, "--emit cannot spell a rounding to %s in %s; take it out of the formula", format->name,
                      is_c_family(language)        ? "C"
                      : language == LANGUAGE_TORCH ? "PyTorch"
                                                   : "Triton");
}

/* A step in a narrow format is computed in fp32 and then rounded, as hardware does it. */
static bool make_term(const struct code_writer *writer, const struct step *step, struct code_term *term,
                      struct error *error)
{
    const struct format fp32 = format_named("fp32");
    if (step->op == OP_CAST)
        return rounding_term(writer->language, &writer->terms[step->operand[0]], &step->format, term, error);
    if (step->op == OP_INPUT)
        *term = (struct code_term){copy_string(input_names[(int)step->constant]), BINDS_ATOM, KIND_FLOAT, false};
    else if (step->op == OP_NUMBER)
        *term = constant_term(writer->language, kind_of(&step->format), step->constant);
    else
        *term = operation_term(writer, step);
    if (step->operand[0] == NO_STEP || format_holds(&step->format, &fp32) || op_is(step->op, FAMILY_SELECTION) ||
        op_is_comparison(step->op))
        return true;
    const struct code_term unrounded = *term;
    const bool ok = rounding_term(writer->language, &unrounded, &step->format, term, error);
    free(unrounded.text);
    return ok;
}

static void name_term(struct text *out, enum language language, struct code_term *term, int number)
{
    static const char *const types[] = {[KIND_FLOAT] = "float", [KIND_DOUBLE] = "double", [KIND_CONDITION] = "int"};
    if (is_c_family(language))
        text_printf(out, "    const %s t%d = %s;\n", types[term->kind], number, term->text);
    else
        text_printf(out, "    t%d = %s\n", number, term->text);
    free(term->text);
    *term = (struct code_term){string_printf("t%d", number), BINDS_ATOM, term->kind, false};
}

/* The caller frees it. */
static unsigned *count_uses(const struct program *program)
{
    unsigned *const uses = allocate(program->count, sizeof *uses);
    for (const struct step *step = program->steps; step < program->steps + program->count; step++)
        for (int k = 0; k < MAX_OPERANDS && step->operand[k] != NO_STEP; k++)
            uses[step->operand[k]]++;
    return uses;
}

bool add_statements(struct text *out, enum language language, const struct program *program, struct error *error)
{
    const struct code_writer writer = {language, allocate(program->count, sizeof *writer.terms)};
    unsigned *const uses = count_uses(program);
    int named = 0;
    bool ok = true;
    for (int32_t i = 0; ok && i <= program->result; i++) {
        struct code_term *const term = &writer.terms[i];
        ok = make_term(&writer, &program->steps[i], term, error);
        const bool is_computed = program->steps[i].operand[0] != NO_STEP;
        if (ok && is_computed && i != program->result && (uses[i] > 1 || strlen(term->text) > LONGEST_INLINED))
            name_term(out, language, term, ++named);
    }
    if (ok) {
        text_add(out, "    return ");
        add_term(out, language, &writer.terms[program->result], (struct need){BINDS_COMPARISON, KIND_FLOAT, true});
        text_add(out, is_c_family(language) ? ";\n" : "\n");
    }
    for (size_t i = 0; i < program->count; i++)
        free(writer.terms[i].text);
    free(writer.terms);
    free(uses);
    return ok;
}
