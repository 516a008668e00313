/* The activator agrees with the MPFR reference on elements in any order. */
#include "support/check.h"
#include "support/random_formula.h"
#include "support/subject.h"

#include "base/memory.h"
#include "numerics/catalog/function.h"
#include "numerics/exact/reference.h"
#include "numerics/format/values.h"
#include "tensor/activator.h"

enum { COUNT = 3000 };

/* Mostly ordinary magnitudes, crowded enough to share pieces; then repeats, zeros and any pattern at all. */
static uint32_t draw_code(const struct format *format, uint64_t *seed)
{
    const double ordinary = (double)random_below(seed, 1 << 28) * 0x1p-24 - 8;
    switch (random_below(seed, 40)) {
    case 0:
        return random_below(seed, UINT64_C(1) << format_width(format));
    case 1:
        return format_encode(format, copysign(0, ordinary));
    case 2:
        return format_encode(format, rint(ordinary));
    default:
        return format_encode(format, format_round(format, ordinary));
    }
}

static float largest_finite(const float *values, size_t n)
{
    float largest = 0;
    for (size_t i = 0; i < n; i++)
        largest = isfinite(values[i]) ? fmaxf(largest, fabsf(values[i])) : largest;
    return largest;
}

static void check_tensor(struct activator *activator, const struct formula *formula, const char *format_name)
{
    static unsigned char data[COUNT * sizeof(float)];
    static float results[COUNT];
    const struct format fp32 = format_named("fp32"), format = format_named(format_name);
    const struct tensor tensor = {.count = COUNT, .format = format, .width = format_width(&format) / 8, .data = data};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++)
        for (uint32_t byte = 0, code = draw_code(&format, &seed); byte < tensor.width; byte++)
            data[i * tensor.width + byte] = code >> 8 * byte;
    activator_run(activator, &tensor, 0, COUNT, results);
    struct piece_builder builder = {0};
    for (size_t i = 0; i < COUNT; i++) {
        double x[INPUT_COUNT] = {0};
        tensor_read(&tensor, i, 1, x);
        const double want =
            isfinite(x[0]) ? format_round(&fp32, reference_at(&builder.centre, formula, x, &fp32).value) : NAN;
        if (isfinite(want) ? results[i] != want : isfinite(results[i]))
            fail_msg("%s %a: got %a, want %a", format_name, x[0], results[i], want);
    }
    piece_builder_free(&builder);
    for (size_t first = 0, n = 1; activator_has_cells(activator, &tensor) && first + n <= COUNT; first += n++) {
        float x[COUNT];
        tensor_read_floats(&tensor, first, n, x);
        assert_identical(activator_largest(activator, (struct weighted_inputs){x, NULL}, n, 0),
                         largest_finite(results + first, n));
    }
}

TEST(values_are_correctly_rounded)
{
    static const char *const definitions[] = {"x*erfc(-x/sqrt(2))/2", "max(x,0)^2", "where(x>0.3,log(x),sqrt(x+1))",
                                              "-exp(-x*x)", "1/(x-1)"};
    static const char *const formats[] = {"fp32", "bf16", "fp16", "e4m3"};
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        struct function function = {0};
        struct error error;
        assert_true(function_define(definitions[i], &function, &error));
        struct piece_caches *const caches = piece_caches_new();
        struct piece_cache *const cache = piece_caches_get(caches, function_exact(&function, ORDER_VALUE));
        for (size_t set = 0; lanes_at(set); set++) {
            struct activator *const activator = activator_new(cache, lanes_at(set));
            for (size_t k = 0; k < (set ? 1 : COUNT_OF(formats)); k++)
                check_tensor(activator, piece_cache_formula(cache), formats[k]);
            activator_free(activator);
        }
        piece_caches_free(caches);
        function_free(&function);
    }
}

/* A wrong bound shows only near a tie, so this takes many elements, and the C library's doubles for a reference. */
TEST(cells_keep_their_bounds)
{
    static float x[CHUNK], results[CHUNK];
    const struct tensor tensor = tensor_of(x, CHUNK);
    for (size_t set = 0; lanes_at(set); set++) {
        struct subject subject = subject_new("exp(-x*x)", lanes_at(set));
        uint64_t seed = 5;
        for (int round = 0; round < 4 * effort(); round++) {
            for (size_t i = 0; i < CHUNK; i++)
                x[i] = (float)((double)random_below(&seed, 1 << 30) * 0x1p-30 * 21 - 10.5);
            activator_run(subject.activator, &tensor, 0, CHUNK, results);
            for (size_t i = 0; i < CHUNK; i++) {
                const double r = exp(-(double)x[i] * x[i]);
                if (results[i] != (float)(r * (1 - 1e-15)) && results[i] != (float)(r * (1 + 1e-15)))
                    fail_msg("at %a the figures differ: got %a, want %a", x[i], results[i], r);
            }
        }
        subject_free(&subject);
    }
}

/* The largest result is at an end of the elements' range, inside it, at zero alone, or beside a pole. */
TEST(no_largest_result_is_passed_over)
{
    static const char *const definitions[] = {
        "x*sigmoid(x)", "-x*x*x", "exp(-1e4*(x-1)^2)", "exp(-1e4*(x+1)^2)", "9*(x==0)+tanh(x)", "1/(x-1)", "sqrt(x)"};
    enum { RUN = 2 * FLOAT_RUN, RUNS = 200 };
    static float x[RUN * RUNS], weights[RUN * RUNS], results[RUN];
    const struct tensor tensor = tensor_of(x, COUNT_OF(x));
    uint64_t seed = 7;
    for (size_t i = 0; i < COUNT_OF(x); i++) {
        x[i] = (float)((double)random_below(&seed, 1 << 28) * 0x1p-26 - 2);
        weights[i] = (float)((double)random_below(&seed, 1 << 28) * 0x1p-28 - 0.9);
    }
    weights[RUN * 30 + 1] = NAN;
    weights[RUN * 31 + 1] = INFINITY;
    weights[RUN * 170 + 5] = -1000;
    x[RUN * 50 + 3] = NAN;
    x[RUN * 99 + 40] = 0;
    x[RUN * 120 + 1] = INFINITY;
    x[RUN * 150 + 63] = -7;
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        struct subject subject = subject_new(definitions[i], lanes_best());
        for (int pass = 0; pass < 3; pass++) { /* as for a second tensor, and then a gated unit */
            float largest = 0, found = 0;
            for (size_t first = 0; first < COUNT_OF(x); first += RUN) {
                activator_run(subject.activator, &tensor, first, RUN, results);
                const struct weighted_inputs inputs = {x + first, pass == 2 ? weights + first : NULL};
                for (size_t k = 0; k < RUN; k++)
                    results[k] *= weight_at(inputs, k);
                largest = fmaxf(largest, largest_finite(results, RUN));
                found = activator_largest(subject.activator, inputs, RUN, found);
                if (found != largest)
                    fail_msg("%s: the figures differ: got %a, want %a", definitions[i], found, largest);
            }
        }
        subject_free(&subject);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_correctly_rounded),
                                       cmocka_unit_test(cells_keep_their_bounds),
                                       cmocka_unit_test(no_largest_result_is_passed_over)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
