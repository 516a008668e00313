#include "kernels/wrapper_text.h"

#include "base/memory.h"
#include "base/text.h"
#include "numerics/syntax/call_form.h"
#include "numerics/syntax/token.h"

#include <string.h>

struct element {
    const char *type, *constant;
};

static const struct element of_float = {"float", "ACTPREC_FLOAT"}, of_double = {"double", "ACTPREC_DOUBLE"},
                            of_half = {"__half", "ACTPREC_HALF"}, of_float16 = {"_Float16", "ACTPREC_HALF"},
                            of_bfloat16 = {"__nv_bfloat16", "ACTPREC_BFLOAT16"},
                            of_bits16 = {"unsigned short", "ACTPREC_BITS16"},
                            of_bits8 = {"unsigned char", "ACTPREC_BITS8"};

static const struct {
    const struct element *in, *out;
} array_types[] = {
    {&of_float, &of_float},     {&of_half, &of_half},      {&of_bfloat16, &of_bfloat16}, {&of_double, &of_double},
    {&of_float16, &of_float16}, {&of_bits16, &of_bits16},  {&of_bits8, &of_bits8},       {&of_half, &of_float},
    {&of_float, &of_half},      {&of_bfloat16, &of_float}, {&of_float, &of_bfloat16},
};

/* Whether NAME is a call that has one of the words among its arguments. */
static bool call_names(const char *name, const char *words)
{
    const char *const arguments = strchr(name, '(');
    struct tokens tokens = tokens_split(arguments ? arguments : "", LEXIS_MIXED);
    const bool found = token_find(tokens.items, tokens.items + tokens.count, words) != NULL;
    tokens_free(&tokens);
    return found;
}

size_t wrapper_count(const char *name)
{
    return call_names(name, "out") ? COUNT_OF(array_types) : 1;
}

static void add_scalar_call(struct text *text, const char *call)
{
    text_printf(
        text,
        "static double actprec_one(float x, float u, float g, float y) {\n#line 1 \"" WRAPPER_LINE "\"\n"
        "ACTPREC_RETURN_NUMBER(%s);\n}\n"
        "static void actprec_call(float *x, float *u, float *g, float *y, double *out, size_t n,\n"
        "                         volatile size_t *actprec_at) {\n"
        "for (size_t actprec_i = 0; actprec_i < n; actprec_i++)\n"
        "out[*actprec_at = actprec_i] = actprec_one(x[actprec_i], u[actprec_i], g[actprec_i], y[actprec_i]);\n}\n",
        call);
}

/* The spare array has room for the largest batch, and for a kernel that rounds n up. */
static void add_array_call(struct text *text, const char *call, bool is_cxx, size_t choice)
{
    const char *const in = array_types[choice].in->type, *const out = array_types[choice].out->type;
    text_printf(text,
                "#line 1 \"" WRAPPER_LINE "\"\nstatic %s _[1 << 21];\n"
                "static void actprec_call(%s *x, %s *u, %s *g, %s *y, %s *out, size_t n) {\n",
                out, in, in, in, in, out);
    struct tokens tokens = tokens_split(call, LEXIS_MIXED);
    for (const struct token *token = tokens.items; token->kind != TOKEN_END; token++)
        if (token_is(token, "out") && token_is(token + 1, "(") && token_among(token + 2, CALL_FORM_INPUTS))
            text_printf(text,
                        "for (size_t actprec_i = 0; actprec_i < n; actprec_i++) out[actprec_i] = %s[actprec_i];\n",
                        token[2].text);
    tokens_free(&tokens);
    text_printf(text, "#define out(input) out\n#line 1 \"" WRAPPER_LINE "\"\n%s%s%s;\n}\n",
                is_cxx ? "actprec::for_each_thread(n, [&] { " : "", call, is_cxx ? "; })" : "");
}

static char *call_wrapper(const char *call, bool is_cxx, size_t choice)
{
    struct text text = {0};
    text_add(&text,
             "#include <actprec_abi.h>\n#undef x\n#undef u\n#undef g\n#undef y\n#undef n\n#undef out\n#undef _\n");
    const bool as_arrays = call_names(call, "out");
    if (as_arrays)
        add_array_call(&text, call, is_cxx, choice);
    else
        add_scalar_call(&text, call);
    const char *const in = array_types[choice].in->constant, *const none = "ACTPREC_NONE";
    text_printf(&text,
                "%s const struct actprec_wrapper actprec_wrapper = {{%s, %s, %s, %s, %s}, \"xugsyn%s\", "
                "(void (*)(void))actprec_call};\n",
                is_cxx ? "" : "ACTPREC_EXPORTED", in, call_names(call, "u") ? in : none,
                as_arrays ? array_types[choice].out->constant : of_double.constant, call_names(call, "g") ? in : none,
                call_names(call, "y") ? in : none, as_arrays ? "" : "p");
    return text_take(&text);
}

char *wrapper_text(const char *name, bool is_cxx, size_t choice)
{
    if (call_names(name, CALL_FORM_INPUTS))
        return call_wrapper(name, is_cxx, choice);
    const char *const start = "#include <actprec_abi.h>\n#line 1 \"" WRAPPER_LINE "\"\n";
    if (is_cxx)
        return string_printf("%sconst struct actprec_wrapper actprec_wrapper = actprec::wrap<%s>();\n", start, name);
    /* The declaration gives an inline function a definition that can be called. */
    return string_printf("%sextern __typeof__(%s) %s;\n#define ACTPREC_FUNCTION %s\n#include <actprec_c.h>\n", start,
                         name, name, name);
}

char *wrapper_remark(const char *name, size_t choice)
{
    if (wrapper_count(name) == 1)
        return NULL;
    return string_printf("the call was given arrays of %s, and its results were read as %s",
                         array_types[choice].in->type, array_types[choice].out->type);
}
