#include "emit/emit.h"
#include "base/memory.h"
#include "base/names.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* What the code's author must know to keep these operations, and what the code needs. */
static const struct {
    const char *name, *comment, *advice, *imports;
} languages[] = {
    [LANGUAGE_C] = {"c", "// ", "Compile with -ffp-contract=off and without -ffast-math to keep these operations.",
                    "#include <math.h>\n"},
    [LANGUAGE_CUDA] = {"cuda", "// ", "Compile with -fmad=false and without --use_fast_math to keep these operations.",
                       "#include <math.h>\n"},
    [LANGUAGE_TORCH] = {"torch", "# ", "", "import torch\n"},
    [LANGUAGE_TRITON] = {"triton", "# ",
                         "Launch with enable_fp_fusion=False and enable_reflect_ftz=False to keep these operations.",
                         "import triton\nimport triton.language as tl\nfrom triton.language.extra import libdevice\n"},
};

bool language_parse(const char *text, enum language *language, struct error *error)
{
    const char *names[COUNT_OF(languages)];
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        names[i] = languages[i].name;
    size_t index = 0;
    const bool ok = name_choose(text, "language", names, COUNT_OF(names), &index, error);
    *language = (enum language)index;
    return ok || fail_within(error, "--emit");
}

/* Stands for the inputs' format where only the running code knows it. It is neither wider nor narrower than fp16 and
 * bf16, so no conversion to or from it is left out. */
static struct format caller_format(void)
{
    struct format format = format_named("ieee_e6m9");
    snprintf(format.name, sizeof format.name, "dtype");
    return format;
}

struct program routine_compile(const struct formula *formula, enum language language,
                               const struct arithmetic *arithmetic, const struct format *stored,
                               struct piece_caches *caches)
{
    const struct format fp32 = format_named("fp32"), in = is_c_family(language) ? fp32 : caller_format();
    const struct arithmetic plain = {.kind = arithmetic->kind, .format = arithmetic->format};
    return program_compile_outcome(formula, &plain, &in, plain.kind == ARITHMETIC_EAGER ? stored : &fp32, caches, 0);
}

void routines_free(struct routines *routines)
{
    program_free(&routines->value);
    for (int k = 0; k < INPUT_COUNT; k++)
        program_free(&routines->gradient[k]);
}

static const char *name_of(const struct routines *routines)
{
    return routines->function->activation ? routines->function->name : "f";
}

static const char *gradient_suffix(int input)
{
    static const char *const suffixes[INPUT_COUNT] = {"_grad", "_grad_up", "_grad_v"};
    assert(input < INPUT_COUNT);
    return suffixes[input];
}

/* `pattern` for each input, with its name for each $, and commas between. The caller frees it. */
static char *for_each_input(const struct routines *routines, const char *pattern)
{
    struct text text = {0};
    for (int k = 0; k < function_input_count(routines->function); k++) {
        text_add(&text, k ? ", " : "");
        for (const char *next = pattern; *next; next++)
            text_add_bytes(&text, *next == '$' ? input_names[k] : next, 1);
    }
    return text_take(&text);
}

static bool reads_input(const struct program *program, int input)
{
    for (size_t i = 0; i < program->count; i++)
        if (program->steps[i].op == OP_INPUT && program->steps[i].constant == input)
            return true;
    return false;
}

static bool add_c_function(struct text *out, enum language language, const struct routines *routines,
                           const char *suffix, const struct program *program, struct error *error)
{
    char *const parameters = for_each_input(routines, "float $");
    text_printf(out, "\n%sfloat actprec_%s%s(%s)\n{\n", language == LANGUAGE_CUDA ? "__device__ inline " : "",
                name_of(routines), suffix, parameters);
    free(parameters);
    for (int k = 0; k < INPUT_COUNT && k < function_input_count(routines->function); k++)
        if (!reads_input(program, k))
            text_printf(out, "    (void)%s;\n", input_names[k]);
    const bool ok = add_statements(out, language, program, error);
    text_add(out, "}\n");
    return ok;
}

static void add_python_head(struct text *out, const struct routines *routines, const char *prefix, const char *suffix)
{
    char *const parameters = for_each_input(routines, "$: torch.Tensor");
    text_printf(out, "\n\ndef %s%s%s(%s) -> torch.Tensor:\n", prefix, name_of(routines), suffix, parameters);
    free(parameters);
}

/* Its result is in fp32. In PyTorch it is private, and Triton's is for a kernel to call. */
static bool add_python_function(struct text *out, enum language language, const struct routines *routines,
                                const char *suffix, const struct program *program, struct error *error)
{
    struct text body = {0};
    const bool ok = add_statements(&body, language, program, error);
    char *const inputs = for_each_input(routines, "$"), *const floats = for_each_input(
                                                            routines, language == LANGUAGE_TORCH ? "$.float()"
                                                                                                 : "$.to(tl.float32)");
    if (language == LANGUAGE_TORCH)
        add_python_head(out, routines, "_", suffix);
    else
        text_printf(out, "\n\n@triton.jit\ndef actprec_%s%s(%s):\n", name_of(routines), suffix, inputs);
    if (strstr(text_string(&body), ".to(dtype)"))
        text_printf(out, "    dtype%s = x.dtype\n", language == LANGUAGE_TRITON ? ": tl.constexpr" : "");
    text_printf(out, "    %s = %s\n%s", inputs, floats, text_string(&body));
    free(inputs);
    free(floats);
    text_free(&body);
    return ok;
}

/* Autograd must not see the steps: it would send zeros into the branches not taken, where they meet infinities. */
static void add_autograd_function(struct text *out, const struct routines *routines, const char *inputs)
{
    const char *const name = name_of(routines);
    text_printf(out,
                "\n\nclass _%s_function(torch.autograd.Function):\n"
                "    @staticmethod\n"
                "    def forward(ctx, %s):\n"
                "        ctx.save_for_backward(%s)\n"
                "        return _%s(%s).to(x.dtype)\n",
                name, inputs, inputs, name, inputs);
    if (!routines->gradient->count)
        return;
    text_printf(out,
                "\n    @staticmethod\n"
                "    @torch.autograd.function.once_differentiable\n"
                "    def backward(ctx, g):\n"
                "        [%s] = ctx.saved_tensors\n"
                "        return ",
                inputs);
    for (int k = 0; k < INPUT_COUNT && routines->gradient[k].count; k++)
        text_printf(out, "%s(g.float() * _%s%s(%s)).to(%s.dtype)", k ? ", " : "", name, gradient_suffix(k), inputs,
                    input_names[k]);
    text_add(out, "\n");
}

static void add_torch_entries(struct text *out, const struct routines *routines)
{
    char *const inputs = for_each_input(routines, "$");
    if (routines->value.count) {
        add_autograd_function(out, routines, inputs);
        add_python_head(out, routines, "actprec_", "");
        text_printf(out, "    return _%s_function.apply(%s)\n", name_of(routines), inputs);
    }
    if (routines->gradient->count) {
        add_python_head(out, routines, "actprec_", "_grad");
        text_printf(out, "    return _%s_grad(%s).to(x.dtype)\n", name_of(routines), inputs);
    }
    free(inputs);
}

static bool add_routines(struct text *out, enum language language, const struct routines *routines, struct error *error)
{
    for (int k = -1; k < INPUT_COUNT; k++) {
        const struct program *const program = k < 0 ? &routines->value : &routines->gradient[k];
        if (program->count && !(is_c_family(language) ? add_c_function : add_python_function)(
                                  out, language, routines, k < 0 ? "" : gradient_suffix(k), program, error))
            return false;
    }
    if (language == LANGUAGE_TORCH)
        add_torch_entries(out, routines);
    return true;
}

static void add_comment(struct text *out, enum language language, const char *words)
{
    enum { WIDTH = 110 };
    for (size_t length; (length = strlen(words)); words += length + (words[length] == ' ')) {
        while (length > WIDTH && memrchr(words, ' ', length))
            length = (size_t)((const char *)memrchr(words, ' ', length) - words);
        text_printf(out, "%s%.*s\n", languages[language].comment, (int)length, words);
    }
}

char *emit_code(enum language language, const struct routines *routines, size_t count, const char *preface,
                struct error *error)
{
    struct text whole = {0}, code = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_routines(&code, language, &routines[i], error);
    add_comment(&whole, language, preface);
    add_comment(&whole, language, languages[language].advice);
    text_add(&whole, languages[language].imports);
    if (is_c_family(language))
        add_c_helpers(&whole, language, text_string(&code));
    text_add(&whole, text_string(&code));
    text_free(&code);
    if (!ok)
        text_free(&whole);
    return ok ? text_take(&whole) : NULL;
}
