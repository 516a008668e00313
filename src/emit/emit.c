#include "emit/emit.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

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
    for (int k = 0; k < routines->input_count; k++) {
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

static bool add_c_function(struct text *out, const struct routines *routines, const char *suffix,
                           const struct program *program, struct error *error)
{
    char *const parameters = for_each_input(routines, "float $");
    text_printf(out, "\nfloat actprec_%s%s(%s)\n{\n", routines->function->name, suffix, parameters);
    free(parameters);
    for (int k = 0; k < routines->input_count; k++)
        if (!reads_input(program, k))
            text_printf(out, "    (void)%s;\n", input_names[k]);
    const bool ok = add_statements(out, LANGUAGE_C, program, error);
    text_add(out, "}\n");
    return ok;
}

static bool add_c(struct text *out, const struct routines *routines, struct error *error)
{
    bool ok = add_c_function(out, routines, "", &routines->value, error);
    for (int k = 0; ok && k < routines->input_count; k++)
        ok = add_c_function(out, routines, gradient_suffix(k), &routines->gradient[k], error);
    return ok;
}

static void add_python_head(struct text *out, const struct routines *routines, const char *prefix, const char *suffix)
{
    char *const parameters = for_each_input(routines, "$: torch.Tensor");
    text_printf(out, "\n\ndef %s%s%s(%s) -> torch.Tensor:\n", prefix, routines->function->name, suffix, parameters);
    free(parameters);
}

/* A private function whose result is in fp32. */
static bool add_torch_steps(struct text *out, const struct routines *routines, const char *suffix,
                            const struct program *program, struct error *error)
{
    struct text body = {0};
    const bool ok = add_statements(&body, LANGUAGE_TORCH, program, error);
    char *const inputs = for_each_input(routines, "$"), *const floats = for_each_input(routines, "$.float()");
    add_python_head(out, routines, "_", suffix);
    text_printf(out, "%s    %s = %s\n%s", strstr(text_string(&body), ".to(dtype)") ? "    dtype = x.dtype\n" : "",
                inputs, floats, text_string(&body));
    free(inputs);
    free(floats);
    text_free(&body);
    return ok;
}

/* Autograd must not see the steps: it would send zeros into the branches not taken, where they meet infinities. */
static void add_autograd_function(struct text *out, const struct routines *routines, const char *inputs)
{
    const char *const name = routines->function->name;
    text_printf(out,
                "\n\nclass _%s_function(torch.autograd.Function):\n"
                "    @staticmethod\n"
                "    def forward(ctx, %s):\n"
                "        ctx.save_for_backward(%s)\n"
                "        return _%s(%s).to(x.dtype)\n\n"
                "    @staticmethod\n"
                "    @torch.autograd.function.once_differentiable\n"
                "    def backward(ctx, g):\n"
                "        [%s] = ctx.saved_tensors\n"
                "        return ",
                name, inputs, inputs, name, inputs, inputs);
    for (int k = 0; k < routines->input_count; k++)
        text_printf(out, "%s(g.float() * _%s%s(%s)).to(%s.dtype)", k ? ", " : "", name, gradient_suffix(k), inputs,
                    input_names[k]);
    text_add(out, "\n");
}

static bool add_torch(struct text *out, const struct routines *routines, struct error *error)
{
    const char *const name = routines->function->name;
    bool ok = add_torch_steps(out, routines, "", &routines->value, error);
    for (int k = 0; ok && k < routines->input_count; k++)
        ok = add_torch_steps(out, routines, gradient_suffix(k), &routines->gradient[k], error);
    char *const inputs = for_each_input(routines, "$");
    add_autograd_function(out, routines, inputs);
    add_python_head(out, routines, "actprec_", "");
    text_printf(out, "    return _%s_function.apply(%s)\n", name, inputs);
    add_python_head(out, routines, "actprec_", "_grad");
    text_printf(out, "    return _%s_grad(%s).to(x.dtype)\n", name, inputs);
    free(inputs);
    return ok;
}

bool emit_code(FILE *out, enum language language, const struct routines *routines, size_t count, struct error *error)
{
    struct text head = {0}, code = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = (language == LANGUAGE_C ? add_c : add_torch)(&code, &routines[i], error);
    if (language == LANGUAGE_C) {
        text_add(&head, "/* Compile with -ffp-contract=off and without -ffast-math to keep these operations. */\n"
                        "#include <math.h>\n");
        add_c_helpers(&head, text_string(&code));
    } else {
        text_add(&head, "import torch\n");
    }
    if (ok)
        fprintf(out, "%s%s", text_string(&head), text_string(&code));
    text_free(&head);
    text_free(&code);
    return ok;
}
