/* Both engines run what program_compile gives them, so their agreement cannot show its faults. Here it meets an
 * emulation that shares none of its code. */
#include "numerics/emulation/program.h"
#include "numerics/expr/derive.h"
#include "numerics/format/values.h"
#include "support/check.h"
#include "support/naive.h"
#include "support/naive_emulation.h"
#include "support/random_formula.h"

#include "base/memory.h"

#include <stdlib.h>

enum { FORMULAS = 300, POINTS = 12 };

static struct format pick_format(uint64_t *seed, const char *names, bool modified)
{
    char *name = modified ? random_format(seed, names) : random_word(seed, names);
    const struct format format = format_named(name);
    free(name);
    return format;
}

static struct arithmetic pick_arithmetic(uint64_t *seed, const struct format *out)
{
    const struct arithmetic choices[] = {
        {.kind = ARITHMETIC_FORMAT, .format = *out},
        {.kind = ARITHMETIC_EAGER, .format = format_named("fp32")},
        {.kind = ARITHMETIC_FORMAT, .format = pick_format(seed, "fp32 fp32 fp64 tf32", false)},
        {.kind = ARITHMETIC_FORMAT, .format = pick_format(seed, "fp32 bf16 fp16 e5m2", true)},
    };
    return choices[random_below(seed, COUNT_OF(choices))];
}

static double pick_input(uint64_t *seed, const struct format *in, int point)
{
    static const double special[] = {0.0, -0.0, INFINITY, NAN};
    if (point < (int)COUNT_OF(special))
        return format_round(in, special[point]);
    if (point % 2)
        return format_value(in, random_below(seed, format_value_count(in)));
    return format_round(in, (double)random_below(seed, 1 << 20) / (1 << 16) - 8);
}

static void compare_with_naive(uint64_t *seed, const char *text, bool gradient)
{
    struct formula formula = formula_of(text);
    if (gradient)
        formula.root = expr_autograd(formula.expr, formula.root, INPUT_X);
    const struct format in = pick_format(seed, "fp32 bf16 fp16 e4m3", false),
                        out = pick_format(seed, "fp32 bf16 fp16 fp16 e5m2 e4m3 e4m3fnuz e2m3", true);
    const struct arithmetic arithmetic = pick_arithmetic(seed, &out);
    const struct naive_arithmetic naive = {in, out, arithmetic.format,
                                           arithmetic.kind == ARITHMETIC_EAGER ? out : arithmetic.format};
    struct piece_caches *caches = piece_caches_new();
    struct program program = program_compile(&formula, &arithmetic, &in, &out, caches);
    struct evaluator evaluator = {0};
    double *values = allocate(program.count, sizeof *values);
    for (int point = 0; point < POINTS; point++) {
        const double x = pick_input(seed, &in, point);
        const double got = program_run(&program, (const double[INPUT_COUNT]){x}, values, &evaluator),
                     want = naive_emulate(&formula, &naive, x);
        if (!identical(got, want))
            fail_msg("--def '%s' --order %s --in %s --fmt %s --compute %s at %a: got %a, want %a", text,
                     gradient ? "grad" : "value", in.name, out.name, arithmetic_name(&arithmetic), x, got, want);
    }
    free(values);
    evaluator_free(&evaluator);
    program_free(&program);
    piece_caches_free(caches);
    expr_free(formula.expr);
}

TEST(untyped_formulas_compile_to_what_they_say)
{
    uint64_t seed = 1;
    for (int i = 0; i < FORMULAS * effort(); i++) {
        char *text = random_formula(&seed, 3, 1);
        compare_with_naive(&seed, text, i % 3 == 0);
        free(text);
    }
}

TEST(typed_formulas_compile_to_what_they_say)
{
    uint64_t seed = 2;
    for (int i = 0; i < FORMULAS * effort(); i++) {
        char *text = random_typed_formula(&seed, 4, 1);
        compare_with_naive(&seed, text, i % 3 == 0);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(untyped_formulas_compile_to_what_they_say),
                                       cmocka_unit_test(typed_formulas_compile_to_what_they_say)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
