#include "support/random_formula.h"

#include "base/memory.h"
#include "support/check.h"

#include <stdlib.h>

char *random_word(uint64_t *seed, const char *list)
{
    struct words words = words_split(list, ' ');
    char *word = copy_string(words.items[random_below(seed, words.count)]);
    words_free(&words);
    return word;
}

/* In a pattern, @ is a sub-formula with an input in it, and # is a constant. */
static const char patterns[] =
    "(@+@) (@-@) (@*@) (@/@) (@+#) (#-@) (#*@) (@/#) (#/@) (-@) (@)^2 (@)^3 (@)^-1 (@)^-2 abs(@)^0.3 (@)^1.5 2^(@) "
    "exp(@) exp(-@) exp2(@) expm1(@) log(@) log2(@) log1p(@) sqrt(@) rsqrt(@) tanh(@) sinh(@) cosh(@) erf(@) erfc(@) "
    "sigmoid(@) relu(@) abs(@) min(@,#) max(@,@) clamp(@,-1,2.5) fma(@,@,#) where(@>#,@,@) (@*(@<=#)) (@+(@!=#)) "
    "(@+floor(@)) (@-rint(@)) (@+bf16(@)) (@*e4m3(@)) pow(abs(@),@) sin(@) cos(@) atan(@) (@+ceil(@)) (@-trunc(@)) "
    "(@+roundf(@)) "
    "fmin(@,@) fmax(@,#) copysign(@,@) ldexp(@,3) ldexp(@,floor(tanh(@)*4))";

static const char typed_patterns[] =
    "(@).float() (@).half() (@).bfloat16() (@).double() (@).to(x.dtype) (@).type_as(@) (@).to(torch.float8_e5m2) "
    "(@*(float)#) (@+(double)#) (@)^((float)3) F.silu(@) F.softplus(@) F.gelu(@) F.relu6(@) __expf(@) "
    "where((@>#)&(@<#),@,-inf) (@*(!(@>#))) min(@,inf)";

static const char *const input_lists[] = {"x", "x u", "x u v"};

static void add_formula(struct text *text, uint64_t *seed, int depth, const char *branches, const char *leaves)
{
    char *pattern = random_word(seed, depth == 0 || random_below(seed, 8) == 0 ? leaves : branches);
    for (const char *c = pattern; *c; c++) {
        char *constant = *c == '#' ? random_word(seed, "1 2 3 0.5 0.1 1.702 6 pi sqrt(2) 1e-3 300 (1/3) (-1.5)") : NULL;
        if (*c == '@')
            add_formula(text, seed, depth - 1, branches, leaves);
        else
            constant ? text_add(text, constant) : text_add_bytes(text, c, 1);
        free(constant);
    }
    free(pattern);
}

char *random_formula(uint64_t *seed, int depth, int inputs)
{
    struct text text = {0};
    add_formula(&text, seed, depth, patterns, input_lists[inputs - 1]);
    return text_take(&text);
}

char *random_typed_formula(uint64_t *seed, int depth, int inputs)
{
    char *branches = string_printf("%s %s %s", patterns, typed_patterns, typed_patterns);
    struct text text = {0};
    add_formula(&text, seed, depth, branches, input_lists[inputs - 1]);
    free(branches);
    return text_take(&text);
}

char *random_cancelling_formula(uint64_t *seed, int depth)
{
    struct text text = {0};
    add_formula(
        &text, seed, depth,
        "(@+@) (@-@) (@-@) (@*@) (@/@) (@/@) (1+@) (1-@) (@-1) (@-x) (@/x) (#*@) (-@) log(@) log1p(@) sqrt(@) "
        "(@)^2 (@)^-1 (@)^1.5 tanh(@) exp(@) 2^(@)",
        "x x (1/x) exp(x) exp(x) exp(-x) exp(2*x) exp(x-3) expm1(x) sigmoid(x) sigmoid(-x) sinh(x) cosh(x) tanh(x) "
        "erf(x) log(1+exp(x)) sqrt(x*x+4) (1+exp(x)) (1+abs(x))");
    return text_take(&text);
}

char *random_format(uint64_t *seed, const char *names)
{
    char *name = random_word(seed, names), *mode = random_word(seed, "rne rne rne rne rna rtz up down");
    const bool saturate = random_below(seed, 5) == 0, flush = random_below(seed, 5) == 0;
    char *format = string_printf("%s:%s%s%s", name, mode, saturate ? ":sat" : "", flush ? ":ftz" : "");
    free(name);
    free(mode);
    return format;
}

int effort(void)
{
    const char *given = getenv("ACTPREC_EFFORT");
    return given ? (int)strtol(given, NULL, 10) : 1;
}
