/* Times `actprec model` on generated weights, as ratios to the scalar SiLU loop in the same run, and weighs it. */
#include "base/memory.h"
#include "base/parallel.h"
#include "bench/loops.h"
#include "report/write/writers.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIES = 3 };

struct shape {
    size_t width, units, blocks;
};

struct cost {
    double per_weight; /* processor time, in inputs of the loop */
    double wall, megabytes;
};

static const char *program, *folder;
static double loop_seconds;
static struct table table = {.alignment = "lrlrl"};
static bool all_met = true;

static FILE *create(const char *name)
{
    char *const path = string_printf("%s/%s", folder, name);
    FILE *const file = fopen(path, "wb");
    if (!file) {
        perror(path);
        exit(2);
    }
    free(path);
    return file;
}

/* Nearly normal, as bf16. At this size the units span tens, as trained ones do, and fp16 is safe without tightening. */
static void write_weights(FILE *file, size_t count, double size, unsigned short seed[3])
{
    for (size_t i = 0; i < count; i++) {
        const float weight = (float)(size * 2 * (erand48(seed) + erand48(seed) + erand48(seed) - 1.5));
        uint32_t bits;
        memcpy(&bits, &weight, sizeof bits);
        putc_unlocked((int)(bits >> 16 & 0xFF), file);
        putc_unlocked((int)(bits >> 24), file);
    }
}

static void write_model(struct shape shape)
{
    static const char *const names[] = {"post_attention_layernorm", "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"};
    const size_t rows[] = {shape.width, shape.units, shape.units, shape.width};
    const size_t columns[] = {1, shape.width, shape.width, shape.units};
    const double sizes[] = {1, 30 / (double)shape.width, 30 / (double)shape.width, 1 / (double)shape.units};
    struct text header = {0};
    for (size_t i = 0, offset = 0; i < 4 * shape.blocks; offset += 2 * rows[i % 4] * columns[i % 4], i++) {
        text_printf(&header, "%c\"layers.%zu.%s.weight\":{\"dtype\":\"BF16\",", i ? ',' : '{', i / 4, names[i % 4]);
        text_printf(&header, i % 4 ? "\"shape\":[%zu,%zu]," : "\"shape\":[%zu],", rows[i % 4], columns[i % 4]);
        text_printf(&header, "\"data_offsets\":[%zu,%zu]}", offset, offset + 2 * rows[i % 4] * columns[i % 4]);
    }
    text_add(&header, "}");
    FILE *const file = create("model.safetensors"), *const config = create("config.json");
    for (int byte = 0; byte < 8; byte++)
        putc((int)(header.length >> 8 * byte & 0xFF), file);
    fputs(text_string(&header), file);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < 4 * shape.blocks; i++)
        write_weights(file, rows[i % 4] * columns[i % 4], sizes[i % 4], seed);
    fputs("{\"model_type\": \"llama\"}\n", config);
    fclose(config);
    fclose(file);
    text_free(&header);
}

/* The best of several runs. The gate shows that no verdict was open, so nothing was tightened. */
static struct cost measure(struct shape shape, const char *options, int tries)
{
    char *const command =
        string_printf("exec %s model %s --fmt fp16 --fail-on unproved %s > /dev/null", program, folder, options);
    const double inputs = 3.0 * (double)(shape.width * shape.units * shape.blocks) * loop_seconds;
    struct cost best = {INFINITY, INFINITY, 0};
    for (int i = 0; i < tries; i++) {
        const double start = seconds_now();
        const pid_t child = fork();
        if (child == 0)
            _exit(execl("/bin/sh", "sh", "-c", command, (char *)NULL));
        int status;
        struct rusage used;
        if (child < 0 || wait4(child, &status, 0, &used) != child || status != 0) {
            fprintf(stderr, "failed: %s\n", command);
            exit(2);
        }
        const double seconds = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                               1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
        best = (struct cost){fmin(best.per_weight, seconds / inputs), fmin(best.wall, seconds_now() - start),
                             fmax(best.megabytes, (double)used.ru_maxrss * 1024 / 1e6)};
    }
    free(command);
    return best;
}

/* A NaN limit marks a figure with no target. */
static void add_line(const char *work, double figure, const char *unit, double limit)
{
    const bool met = !(figure > limit);
    table_cell(&table, TONE_PLAIN, "%s", work);
    table_cell(&table, TONE_PLAIN, "%s", digits_rounded(figure, 3).text);
    table_cell(&table, TONE_PLAIN, "%s", unit);
    if (!isnan(limit)) {
        table_cell(&table, TONE_PLAIN, "<= %.4g", limit);
        table_cell(&table, met ? TONE_GOOD : TONE_BAD, "%s", met ? "met" : "MISSED");
    }
    table_end_row(&table);
    all_met &= met;
}

static void bench_small_blocks(void)
{
    static const char per_weight[] = "loop inputs a weight";
    const struct shape few = {576, 1536, 4}, many = {576, 1536, 40}, wide = {1824, 4864, 4};
    write_model(few);
    const struct cost full = measure(few, "--threads 1", TRIES), quick = measure(few, "--threads 1 --quick", TRIES);
    add_line("model: 4 gated blocks of 576 by 1536", full.per_weight, per_weight, 10);
    add_line("the same on two threads", measure(few, "--threads 2", TRIES).wall / full.wall, "of the time", NAN);
    add_line("the same, --quick", quick.per_weight, per_weight, 1);
    write_model(wide);
    add_line("--quick, blocks of ten times the size", measure(wide, "--threads 1 --quick", TRIES).per_weight,
             per_weight, 1);
    write_model(many);
    const struct cost longer = measure(many, "--threads 1 --quick", TRIES);
    add_line("--quick, ten times the blocks", longer.per_weight, per_weight, 1);
    add_line("its peak memory", longer.megabytes / quick.megabytes, "times that of 4 blocks", 1.1);
}

int main(int argc, char *argv[])
{
    if (argc != 3) {
        fputs("usage: bench PROGRAM SCRATCH_FOLDER\n", stderr);
        return 2;
    }
    program = argv[1];
    folder = argv[2];
    mkdir(folder, 0777);
    loop_seconds = INFINITY;
    for (int i = 0; i < TRIES; i++)
        loop_seconds = fmin(loop_seconds, 1e-9 * time_loop(LOOP_SILU_SCALAR));
    printf("%s: %.1f ns an input\n", loop_names[LOOP_SILU_SCALAR], 1e9 * loop_seconds);
    fflush(stdout);

    bench_small_blocks();
    const struct shape large = {4096, 14336, 1};
    write_model(large);
    const struct cost cost = measure(large, "", 1);
    add_line("a gated block of 4096 by 14336", cost.per_weight, "loop inputs a weight", NAN);
    add_line("its peak memory", cost.megabytes, "MB", 2000);
    fclose(create("model.safetensors")); /* it is large, so leave it empty */
    struct report report = {0};
    *report_table(&report, NULL, 0) = table;
    write_text(stdout, &report);
    report_free(&report);
    return !all_met;
}
