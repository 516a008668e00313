/* Times the real program, and prints each cost as a ratio to a plain loop measured in the same run. */
#include "base/memory.h"
#include "base/parallel.h"
#include "bench/loops.h"
#include "catalog/function.h"
#include "output/style.h"
#include "vector/lanes.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Other users of the machine only ever add time, so whatever takes seconds is timed by its best of a few runs. */
enum { TRIES = 3, TENSOR_ELEMENTS = 1 << 25 };

static const double fp32_inputs = 4278190080.0, fp16_inputs = 63488, narrow_inputs = 254 + 248 + 63488 + 65280;
static const double brief_seconds = 8;

struct cost {
    double processor, wall, megabytes;
};

static const char *program;
static double loop_cost[LOOP_COUNT], most_megabytes;
static struct grid table = {.alignment = "lrrlrl"};
static bool all_met = true;

/* The processor time includes that of a kernel's processes. */
static struct cost run_once(const char *options)
{
    char *command = string_printf("exec %s %s --json > /dev/null", program, options);
    const double start = seconds_now();
    const pid_t child = fork();
    if (child == 0)
        _exit(execl("/bin/sh", "sh", "-c", command, (char *)NULL));
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
        fprintf(stderr, "failed: %s\n", command);
        exit(2);
    }
    free(command);
    return (struct cost){(double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                             1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec),
                         seconds_now() - start, (double)usage.ru_maxrss * 1024 / 1e6};
}

static struct cost run(const char *options, int tries)
{
    struct cost best = run_once(options);
    for (int i = 1; i < tries && best.wall < brief_seconds; i++) {
        const struct cost again = run_once(options);
        best = (struct cost){fmin(best.processor, again.processor), fmin(best.wall, again.wall),
                             fmax(best.megabytes, again.megabytes)};
    }
    return best;
}

static struct cost sweep(const char *what, const char *options, int tries)
{
    char *all = string_printf("%s %s%s", what, options, strstr(options, "--threads") ? "" : " --threads 1");
    const struct cost cost = run(all, tries);
    most_megabytes = fmax(most_megabytes, cost.megabytes);
    free(all);
    return cost;
}

static void add_line(const char *work, double nanoseconds, const char *result, const char *against, const char *target,
                     bool met)
{
    grid_end_row(&table);
    grid_cell(&table, TONE_PLAIN, "%s", work);
    grid_cell(&table, TONE_PLAIN, "%s", isnan(nanoseconds) ? "" : digits_rounded(nanoseconds, 3).text);
    grid_cell(&table, TONE_PLAIN, "%s", result);
    grid_cell(&table, TONE_PLAIN, "%s", against);
    grid_cell(&table, TONE_PLAIN, "%s", target);
    grid_cell(&table, met ? TONE_GOOD : TONE_BAD, "%s", met ? "met" : "MISSED");
    all_met &= met;
}

static void add_ratio(const char *work, struct cost cost, double inputs, enum loop loop, double target)
{
    const double nanoseconds = 1e9 * cost.processor / inputs, ratio = loop_cost[loop] / nanoseconds;
    add_line(work, nanoseconds, digits_rounded(ratio, 3).text, loop_names[loop], digits_rounded(target, 4).text,
             ratio >= target);
}

static void bench_catalogue(void)
{
    struct function_list all;
    struct error error;
    function_list_parse("all", &all, &error);
    struct cost slowest = {0};
    char slowest_name[64] = "";
    for (size_t i = 0; i < 2 * all.count; i++) {
        const char *name = all.items[i / 2].name, *order = order_names[i % 2];
        char *what = string_printf("--fn %s --order %s", name, order), *work = string_printf("fp32: %s value", name);
        const bool headline = i % 2 == 0 && (strcmp(name, "silu") == 0 || strcmp(name, "gelu") == 0);
        const struct cost cost = sweep(what, "--fmt fp32", headline ? TRIES : 1);
        if (headline)
            add_ratio(work, cost, fp32_inputs, *name == 's' ? LOOP_SILU_MPFR : LOOP_GELU_MPFR, 1000);
        if (cost.processor > slowest.processor) {
            slowest = cost;
            snprintf(slowest_name, sizeof slowest_name, "fp32: slowest of 40 (%s %s)", name, order);
        }
        free(what);
        free(work);
    }
    add_ratio(slowest_name, slowest, fp32_inputs, LOOP_SILU_SCALAR, 5);
    add_ratio("--fn all, the four narrow formats", sweep("--fn all", "", TRIES),
              4.0 * (double)all.count * narrow_inputs, LOOP_SILU_MPFR, 1);
    function_list_free(&all);
}

static void bench_tensor(const char *path)
{
    FILE *file = fopen(path, "wbe");
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; file && i < TENSOR_ELEMENTS; i++) {
        const float normal = (float)(sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed)));
        fwrite(&normal, sizeof normal, 1, file);
    }
    if (file)
        fclose(file);
    char *options = string_printf("tensor %s --stored fp32 --fn gelu --fmt e4m3 --scaling tensor --threads 1", path);
    add_ratio("tensor: gelu, tensor scaling", run(options, TRIES), TENSOR_ELEMENTS, LOOP_SILU_SCALAR, 1);
    free(options);
    remove(path);
}

int main(int argc, char *argv[])
{
    static const char *const headings[] = {"Work, on one core", "ns/input", "Ratio", "to", "Target"};
    if (argc != 3) {
        fputs("usage: bench PROGRAM SCRATCH_FILE\n", stderr);
        return 2;
    }
    program = argv[1];
    printf("Vector loops: %s\n", lanes_best()->name);
    for (enum loop loop = 0; loop < LOOP_COUNT; loop++) {
        loop_cost[loop] = INFINITY;
        for (int i = 0; i < TRIES; i++)
            loop_cost[loop] = fmin(loop_cost[loop], time_loop(loop));
        printf("%s: %.1f ns an input\n", loop_names[loop], loop_cost[loop]);
        fflush(stdout);
    }
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_cell(&table, TONE_HEADING, "%s", headings[i]);

    bench_catalogue();
    const char *own = "--def 'x*tanh(exp(x))'";
    add_ratio("fp32: x*tanh(exp(x)) value", sweep(own, "--fmt fp32 --order value", TRIES), fp32_inputs,
              LOOP_SILU_SCALAR, 5);
    add_ratio("fp32: x*tanh(exp(x)) autograd", sweep(own, "--fmt fp32 --order grad", TRIES), fp32_inputs,
              LOOP_SILU_SCALAR, 5);
    add_ratio("fp32: x/(1-exp(-x)) autograd", sweep("--def 'x/(1-exp(-x))'", "--fmt fp32 --order grad", TRIES),
              fp32_inputs, LOOP_SILU_SCALAR, 5);
    add_ratio("fp32: the C library's tanhf", sweep("--fn tanh", "--fmt fp32 --kernel libm.so.6:tanhf", TRIES),
              fp32_inputs, LOOP_TANH_SCALAR, 1.5);
    add_ratio("fp16 pairs: swiglu", sweep("--fn swiglu", "--fmt fp16 --order value --compute fp32", TRIES),
              fp16_inputs * fp16_inputs, LOOP_SILU_SCALAR, 5);
    bench_tensor(argv[2]);

    const char *both = "--fn silu,gelu --order value";
    const double gain =
        sweep(both, "--fmt fp32 --threads 1", TRIES).wall / sweep(both, "--fmt fp32 --threads 2", TRIES).wall;
    add_line("two threads", NAN, digits_rounded(gain, 3).text, "one thread", "1.7", gain >= 1.7);
    add_line("peak memory of these sweeps", NAN, digits_rounded(most_megabytes, 2).text, "MB", "< 100",
             most_megabytes < 100);
    putchar('\n');
    const struct page page = page_on(stdout);
    grid_print(&table, &page, 1);
    return !all_met;
}
