/* Times `actprec model` on generated weights, as ratios to the scalar SiLU loop in the same run, and weighs it. */
#include "arrays/safetensors.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "bench/loops.h"
#include "report/write/writers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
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

struct generated {
    const char *name;
    size_t rows, columns;
    double size;
};

/* Grouped-query attention with heads of 128 or 64, as in Llama and SmolLM2. Returns the number of weights. */
static double write_model(struct shape shape)
{
    enum { VOCABULARY = 64, OUTER = 3 };
    const size_t width = shape.width, head = width % 512 ? 64 : 128, keys = width < 4 * head ? width : width / 4;
    const double first = 30 / (double)width, attention = 4 / (double)width;
    const struct generated tensors[] = {
        {"embed_tokens", VOCABULARY, width, 1},
        {"norm", width, 1, 1},
        {"lm_head", VOCABULARY, width, first},
        {"input_layernorm", width, 1, 1},
        {"self_attn.q_proj", width, width, attention},
        {"self_attn.k_proj", keys, width, attention},
        {"self_attn.v_proj", keys, width, attention},
        {"self_attn.o_proj", width, width, 0.1 / (double)width},
        {"post_attention_layernorm", width, 1, 1},
        {"mlp.gate_proj", shape.units, width, first},
        {"mlp.up_proj", shape.units, width, first},
        {"mlp.down_proj", width, shape.units, 1 / (double)(shape.units * shape.blocks)}};
    const size_t in_block = COUNT_OF(tensors) - OUTER, count = OUTER + in_block * shape.blocks;
    json_t *const header = json_object();
    size_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        const struct generated *const tensor = &tensors[i < OUTER ? i : OUTER + (i - OUTER) % in_block];
        const struct phrase block = phrase_printf(i < OUTER ? "%.0s" : "%s%zu.", "layers.", (i - OUTER) / in_block);
        json_t *const axes = tensor->columns > 1
                                 ? json_pack("[o, o]", json_count(tensor->rows), json_count(tensor->columns))
                                 : json_pack("[o]", json_count(tensor->rows));
        const size_t end = offset + 2 * tensor->rows * tensor->columns;
        json_object_set_new(header, phrase_printf("%s%s.weight", block.text, tensor->name).text,
                            json_pack("{s:s, s:o, s:[o, o]}", "dtype", "BF16", "shape", axes, "data_offsets",
                                      json_count(offset), json_count(end)));
        offset = end;
    }
    FILE *const file = create("model.safetensors"), *const config = create("config.json");
    safetensors_write_header(file, header);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        const struct generated *const tensor = &tensors[i < OUTER ? i : OUTER + (i - OUTER) % in_block];
        write_weights(file, tensor->rows * tensor->columns, tensor->size, seed);
    }
    fprintf(config, "{\"model_type\": \"llama\", \"num_attention_heads\": %zu}\n", size_max(width / head, 1));
    fclose(config);
    fclose(file);
    json_decref(header);
    return (double)offset / 2;
}

/* The best of several runs. The gate shows that no verdict was open, so nothing was tightened. */
static struct cost measure(double weights, const char *options, int tries)
{
    char *const command = string_printf("exec %s model %s --fmt fp16 %s %s > /dev/null", program, folder, options,
                                        strstr(options, "--quick") ? "" : "--fail-on unproved");
    const double inputs = weights * loop_seconds;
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

static const char per_weight[] = "loop inputs a weight";

static void bench_small_blocks(void)
{
    const double few = write_model((struct shape){1024, 3584, 3});
    const struct cost full = measure(few, "--threads 1", TRIES), quick = measure(few, "--threads 1 --quick", TRIES);
    add_line("model: 3 gated blocks of 1024 by 3584, with attention", full.per_weight, per_weight, 3.3);
    add_line("the same on two threads", measure(few, "--threads 2", TRIES).wall / full.wall, "of the time", NAN);
    add_line("the same, --quick", quick.per_weight, per_weight, 1);
    const struct cost longer = measure(write_model((struct shape){1024, 3584, 12}), "--threads 1 --quick", TRIES);
    add_line("--quick, four times the blocks", longer.per_weight, per_weight, 1);
    add_line("its peak memory", longer.megabytes / quick.megabytes, "times that of 3 blocks", 1.1);
    const double many = measure(write_model((struct shape){16, 40, 900}), "--threads 1 --quick", TRIES).per_weight;
    const double more = measure(write_model((struct shape){16, 40, 9000}), "--threads 1 --quick", TRIES).per_weight;
    add_line("--quick, 9,000 tiny blocks", more / many, "times the cost a block of 900", 1.3);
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
    const struct cost cost = measure(write_model((struct shape){4096, 14336, 1}), "--threads 1", 1);
    add_line("a block of 4096 by 14336", cost.per_weight, per_weight, 10);
    add_line("its peak memory", cost.megabytes, "MB", 1500);
    fclose(create("model.safetensors")); /* it is large, so leave it empty */
    struct report report = {0};
    *report_table(&report, NULL, 0) = table;
    write_text(stdout, &report);
    report_free(&report);
    return !all_met;
}
