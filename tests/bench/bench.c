/* Times the real program, and prints each cost as a ratio to a plain loop measured in the same run. */
#include "base/memory.h"
#include "bench/loops.h"
#include "bench/timing.h"
#include "numerics/catalog/function.h"
#include "numerics/vector/lanes.h"
#include "report/write/writers.h"

#include <math.h>
#include <stdlib.h>

enum { TENSOR_ELEMENTS = 1 << 25, SUITE_CHECKS = 3000 };

#define FP32_INPUTS 4278190080.0
#define FP16_INPUTS 63488.0
#define BF16_INPUTS 65280.0
#define NARROW_INPUTS (254 + 248 + FP16_INPUTS + BF16_INPUTS)
#define FP32_BELOW_2_TO_20 (2 * 147 * 0x1p23)

/* Lambert's continued fraction for tanh, cut off after nine terms and multiplied out: ten coefficients. */
#define RATIONAL_TANH                                                                                                  \
    "c=clamp(x,-7,7); s=c*c; p=(((1e-6*s+9.9e-4)*s+0.135135)*s+4.729725)*s+34.459425; "                                \
    "q=(((4.5e-5*s+0.01386)*s+0.945945)*s+16.2162)*s+34.459425; c*p/q"
#define MISH_AS_RATIO "--def 's=1+exp(x); x*(s*s-1)/(s*s+1)'"

/* One command. A slow one takes a shard, whose segments are spread evenly over the inputs. */
static const struct sweep_row {
    const char *work, *options;
    double inputs;
    enum loop loop;
    double target;
} sweep_rows[] = {
    {"fp32: silu value", "--fn silu --fmt fp32 --order value", FP32_INPUTS, LOOP_SILU_MPFR, 1000},
    {"fp32: gelu value", "--fn gelu --fmt fp32 --order value", FP32_INPUTS, LOOP_GELU_MPFR, 1000},
    {"fp32: sqrelu value", "--fn sqrelu --fmt fp32 --order value", FP32_INPUTS, LOOP_SILU_SCALAR, 200},
    {"fp32 into e4m3: gelu", "--fn gelu --in fp32 --fmt e4m3 --compute fp32", 2 * FP32_INPUTS, LOOP_SILU_SCALAR, 50},
    {"fp32: rational tanh", "--fn tanh --fmt fp32 --order value --impl '" RATIONAL_TANH "'", FP32_INPUTS,
     LOOP_SILU_SCALAR, 20},
    {"fp32: x*tanh(exp(x)) value", "--def 'x*tanh(exp(x))' --fmt fp32 --order value", FP32_INPUTS, LOOP_SILU_SCALAR, 5},
    {"fp32: x*tanh(exp(x)) autograd", "--def 'x*tanh(exp(x))' --fmt fp32 --order grad", FP32_INPUTS, LOOP_SILU_SCALAR,
     5},
    {"fp32: x/(1-exp(-x)) autograd", "--def 'x/(1-exp(-x))' --fmt fp32 --order grad", FP32_INPUTS, LOOP_SILU_SCALAR, 5},
    {"fp32: mish as a ratio, value", MISH_AS_RATIO " --fmt fp32 --order value --shard 1/5", FP32_INPUTS / 5,
     LOOP_SILU_SCALAR, 1},
    {"fp32: mish as a ratio, autograd", MISH_AS_RATIO " --fmt fp32 --order grad --shard 1/5", FP32_INPUTS / 5,
     LOOP_SILU_SCALAR, 1},
    {"fp32: a typed silu", "--fn silu --fmt fp32 --order value --impl 'x*sigmoid(x.bfloat16()).float()'", FP32_INPUTS,
     LOOP_SILU_SCALAR, 5},
    {"fp32: snake below 2^20", "--fn snake --fmt fp32 --range -0x1p20:0x1p20 --shard 1/5", 2 * FP32_BELOW_2_TO_20 / 5,
     LOOP_SILU_SCALAR, 5},
    {"fp32: the C library's tanhf", "--fn tanh --fmt fp32 --kernel libm.so.6:tanhf --shard 1/3", FP32_INPUTS / 3,
     LOOP_TANH_SCALAR, 1.5},
    {"fp32: a trivial array kernel",
     "--fn sqrelu --fmt fp32 --range 0x1p-40:0x1p40 --source tests/bench/kernels/sqrelu.c:sqrelu", 80 * 0x1p23,
     LOOP_SILU_SCALAR, 15},
    {"fp32: gelu in fp64, 1 to 1.5", "--fn gelu --fmt fp32 --compute fp64 --range 1:1.5", 2 * 0x1p22, LOOP_SILU_SCALAR,
     0.5},
    {"narrow formats: --fn all", "--fn all", 20 * 4 * NARROW_INPUTS, LOOP_SILU_MPFR, 8},
    {"bf16: log(1-sigmoid(x))", "--def 'log(1-sigmoid(x))' --fmt bf16", 4 * BF16_INPUTS, LOOP_SILU_MPFR, 0.3},
    {"fp16 pairs: swiglu", "--fn swiglu --fmt fp16 --order value --compute fp32", FP16_INPUTS *FP16_INPUTS,
     LOOP_SILU_SCALAR, 15},
    {"bf16 pairs: x*erf(x*u+u)", "--def 'x*erf(x*u+u)' --fmt bf16 --order value --compute fp32 --shard 1/17",
     BF16_INPUTS *BF16_INPUTS / 17, LOOP_SILU_SCALAR, 1},
    {"bf16 pairs: the same with its gradient, 0.25 to 4",
     "--def 'x*erf(x*u+u)' --fmt bf16 --compute fp32 --range 0.25:4", 2 * 513 * BF16_INPUTS, LOOP_SILU_SCALAR, 2},
};

static const char *program, *scratch_file, *wanted;
static double most_megabytes;
static struct table table = {.alignment = "lrrlrl"};
static bool all_met = true;

static bool is_wanted(const char *work)
{
    return strstr(work, wanted) != NULL;
}

static double loop_cost(enum loop loop)
{
    static double costs[LOOP_COUNT];
    if (costs[loop] == 0) {
        costs[loop] = INFINITY;
        for (int i = 0; i < TRIES; i++)
            costs[loop] = fmin(costs[loop], time_loop(loop));
        printf("%s: %.1f ns an input\n", loop_names[loop], costs[loop]);
        fflush(stdout);
    }
    return costs[loop];
}

/* Takes over the options. */
static struct cost run(char *options, int threads, int tries)
{
    char *command = string_printf("exec %s %s --threads %d --json > /dev/null", program, options, threads);
    const struct cost cost = time_command(command, threads == 1, tries);
    free(command);
    free(options);
    return cost;
}

static struct cost sweep(char *options, int threads, int tries)
{
    const struct cost cost = run(options, threads, tries);
    most_megabytes = fmax(most_megabytes, cost.megabytes);
    return cost;
}

static void add_line(const char *work, double nanoseconds, double result, const char *against, const char *target,
                     bool met)
{
    table_end_row(&table);
    table_cell(&table, TONE_PLAIN, "%s", work);
    table_cell(&table, TONE_PLAIN, "%s", isnan(nanoseconds) ? "" : digits_rounded(nanoseconds, 3).text);
    table_cell(&table, TONE_PLAIN, "%s", digits_rounded(result, result < 1000 ? 3 : 4).text);
    table_cell(&table, TONE_PLAIN, "%s", against);
    table_cell(&table, TONE_PLAIN, "%s", target);
    table_cell(&table, met ? TONE_GOOD : TONE_BAD, "%s", met ? "met" : "MISSED");
    all_met &= met;
}

static void add_ratio(const char *work, double seconds, double inputs, enum loop loop, double target)
{
    const double nanoseconds = 1e9 * seconds / inputs, ratio = loop_cost(loop) / nanoseconds;
    add_line(work, nanoseconds, ratio, loop_names[loop], digits_rounded(target, 4).text, ratio >= target);
}

/* Sweeps each function's value and gradient, and returns the time of them all. */
static double bench_slowest(const char *work, const char *names, int shards, double target)
{
    struct function_list list;
    struct error error;
    function_list_parse(names, &list, &error);
    double total = 0, slowest = 0;
    char line[96] = "";
    for (size_t i = 0; i < 2 * list.count; i++) {
        const char *name = list.items[i / 2].name, *order = order_names[i % 2];
        const double seconds =
            sweep(string_printf("--fn %s --order %s --fmt fp32 --shard 1/%d", name, order, shards), 1, TRIES).processor;
        total += seconds;
        if (seconds > slowest)
            snprintf(line, sizeof line, "%s (%s %s)", work, name, order);
        slowest = fmax(slowest, seconds);
    }
    add_ratio(line, slowest, FP32_INPUTS / shards, LOOP_SILU_SCALAR, target);
    function_list_free(&list);
    return total;
}

static void bench_catalogue(void)
{
    const char *together = "fp32: the 40 of --fn all together", *slowest = "fp32: slowest of the 40",
               *more = "fp32: slowest further function";
    if (is_wanted(together) || is_wanted(slowest))
        add_ratio(together, bench_slowest(slowest, "all", 1, 25), 40 * FP32_INPUTS, LOOP_SILU_SCALAR, 70);
    if (is_wanted(more))
        bench_slowest(more, "celu,hardtanh,hardshrink,softshrink,tanhshrink,softcap,laplace,xielu", 3, 5);
}

static FILE *create_scratch_file(void)
{
    FILE *file = fopen(scratch_file, "wb");
    if (!file) {
        perror(scratch_file);
        exit(2);
    }
    return file;
}

static void bench_tensor(void)
{
    const char *work = "tensor: gelu, tensor scaling", *options = "--stored fp32 --fmt e4m3 --scaling tensor";
    if (!is_wanted(work))
        return;
    FILE *file = create_scratch_file();
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < TENSOR_ELEMENTS; i++) {
        const float normal = (float)(sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed)));
        fwrite(&normal, sizeof normal, 1, file);
    }
    fclose(file);
    const double alone = run(string_printf("tensor %s --fn gelu %s", scratch_file, options), 1, TRIES).processor;
    const double gated =
        run(string_printf("tensor %s --fn geglu --up-file %s %s", scratch_file, scratch_file, options), 1, TRIES)
            .processor;
    add_ratio(work, alone, TENSOR_ELEMENTS, LOOP_SILU_SCALAR, 5);
    add_line("tensor: geglu, with a second tensor", 1e9 * gated / TENSOR_ELEMENTS, alone / gated, "the row above",
             "0.5", gated <= 2 * alone);
    remove(scratch_file);
}

static int lower_first(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void bench_fix(void)
{
    static const char *const formulas[] = {
        "log(1+exp(x))",     "log(cosh(x))",        "x*tanh(log(1+exp(x)))",   "x-tanh(x)",
        "(x+sqrt(x*x+4))/2", "x*exp(x)/(1+exp(x))", "0.5*x*(1+erf(x/sqrt(2)))"};
    const char *work = "fix: the median of 7 formulas, value and gradient";
    if (!is_wanted(work))
        return;
    double seconds[COUNT_OF(formulas)], megabytes = 0;
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        const struct cost cost = run(string_printf("fix --def '%s' --fmt bf16 2> /dev/null", formulas[i]), 1, TRIES);
        seconds[i] = cost.processor;
        megabytes = fmax(megabytes, cost.megabytes);
    }
    qsort(seconds, COUNT_OF(seconds), sizeof *seconds, lower_first);
    const double median = seconds[COUNT_OF(seconds) / 2];
    add_line(work, NAN, median, "seconds", "< 2", median < 2);
    add_line("fix: peak memory", NAN, megabytes, "MB", "< 300", megabytes < 300);
}

static void bench_threads(void)
{
    const char *work = "two threads", *options = "--fn silu,gelu --order value --fmt fp32";
    if (!is_wanted(work))
        return;
    const double gain = sweep(copy_string(options), 1, TRIES).wall / sweep(copy_string(options), 2, TRIES).wall;
    add_line(work, NAN, gain, "one thread", "1.7", gain >= 1.7);
}

static void bench_suite(void)
{
    const char *work = "peak memory of a suite of 3,000 checks";
    if (!is_wanted(work))
        return;
    FILE *file = create_scratch_file();
    for (int i = 0; i < SUITE_CHECKS; i++)
        fprintf(file, "%s{\"name\": \"check %d\", \"fn\": \"relu\", \"fmt\": \"fp16\", \"max-ulp\": 1}\n",
                i ? "," : "{\"checks\": [", i);
    fputs("]}\n", file);
    fclose(file);
    const double megabytes = run(string_printf("check %s", scratch_file), 1, 1).megabytes;
    add_line(work, NAN, megabytes, "MB", "< 200", megabytes < 200);
    remove(scratch_file);
}

int main(int argc, char *argv[])
{
    static const char *const headings[] = {"Work, on one core", "ns/input", "Ratio", "to", "Target"};
    if (argc != 4) {
        fputs("usage: bench PROGRAM SCRATCH_FILE WORD\nRuns the rows whose name has the word in it; '' runs all.\n",
              stderr);
        return 2;
    }
    program = argv[1];
    scratch_file = argv[2];
    wanted = argv[3];
    printf("Vector loops: %s\n", lanes_best()->name);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_cell(&table, TONE_HEADING, "%s", headings[i]);
    const size_t heading_cells = table.count;

    for (const struct sweep_row *row = sweep_rows; row < sweep_rows + COUNT_OF(sweep_rows); row++)
        if (is_wanted(row->work))
            add_ratio(row->work, sweep(copy_string(row->options), 1, TRIES).processor, row->inputs, row->loop,
                      row->target);
    bench_catalogue();
    bench_tensor();
    bench_fix();
    bench_threads();
    if (most_megabytes > 0)
        add_line("peak memory of these sweeps", NAN, most_megabytes, "MB", "< 100", most_megabytes < 100);
    bench_suite();
    if (table.count == heading_cells) {
        fprintf(stderr, "No row has '%s' in its name.\n", wanted);
        return 2;
    }
    putchar('\n');
    struct report report = {0};
    *report_table(&report, NULL, 0) = table;
    write_text(stdout, &report);
    report_free(&report);
    return !all_met;
}
