#include "options/options.h"

#include "base/memory.h"
#include "base/names.h"
#include "numerics/syntax/excerpt.h"
#include "options/command.h"

#include <stdlib.h>

#define IN(command) (1U << COMMAND_##command)
#define PICTURES (IN(PLOT) | IN(REPORT))
#define SWEEPS (IN(SWEEP) | PICTURES | IN_SUITES)
#define ROWS (SWEEPS | IN(TABLE) | IN(EXPLAIN))
#define KERNELS (SWEEPS | IN(TABLE))
#define GATES (IN(SWEEP) | IN(MERGE))
#define RESULTS (GATES | IN(LIST) | IN(EXPLAIN) | IN(CHECK) | IN(TENSOR) | IN(COMPARE) | IN(DEPTH) | IN(MODEL))
#define EVERY (IN_SUITES - 1U)

const struct option_info option_table[OPTION_COUNT] = {
    [SETTING_FN] =
        {NULL, "NAME[:K=V],...", ROWS | IN(LIST) | IN(TENSOR) | IN(DEPTH) | IN(MODEL),
         "catalogue functions with their parameters; all is the first 20, and every is all those of one input"},
    [SETTING_DEF] = {NULL, "FORMULA", ROWS | IN(TENSOR) | IN(DEPTH), "a function of your own, as exact mathematics"},
    [SETTING_UP] = {NULL, "NUMBER|x", ROWS | IN(TENSOR) | IN(DEPTH),
                    "fix a gated unit's second input u, or tie it to x; for tensor, halves takes it from the second "
                    "half of the last axis"},
    [SETTING_FMT] = {NULL, "FORMAT,...", ROWS | IN(LIST) | IN(INPUTS) | IN(TENSOR) | IN(DEPTH) | IN(MODEL),
                     "the format that results are stored in, with modifiers such as :sat, :rtz and :ftz (a sweep's "
                     "default: e4m3,e5m2,fp16,bf16; a model's: fp16,e4m3)"},
    [SETTING_IN] = {NULL, "FORMAT", ROWS | IN(DEPTH), "the format of the inputs (default: --fmt without modifiers)"},
    [SETTING_ORDER] = {NULL, "ORDER,...", ROWS | IN(TENSOR),
                       "value, grad, grad2 or grad_up (a sweep's default: value,grad)"},
    [SETTING_COMPUTE] = {NULL, "ARITHMETIC,...", ROWS | IN(DEPTH),
                         "a format, fp64, native, eager or exact (default: native,fp32 for a sweep, native for one "
                         "row, fp32 for depth)"},
    [SETTING_IMPL] = {NULL, "VARIANT|FORMULA", ROWS | IN(LIST) | IN(DEPTH),
                      "the formula that is emulated; all ranks the variants (default: common)"},
    [SETTING_GRAD_IMPL] = {NULL, "VARIANT|FORMULA", ROWS | IN(LIST), "the gradient's formula; auto is autograd"},
    [SETTING_PARAM] = {NULL, "NAME=V,...", ROWS | IN(LIST) | IN(TENSOR) | IN(DEPTH),
                       "values for the other names in your own code"},
    [SETTING_APPROX] =
        {NULL, "exact|worst", ROWS | IN(DEPTH),
         "worst takes each approximate instruction to the worse end of its documented error (default: exact)"},
    [SETTING_INCOMING] = {NULL, "G", ROWS | IN(TENSOR),
                          "the incoming gradient, which multiplies a derivative (default: 1)"},
    [SETTING_RANGE] = {NULL, "LO:HI", KERNELS | IN(COMPARE), "only inputs with LO <= x <= HI"},
    [SETTING_DIST] = {NULL, "DISTRIBUTION", KERNELS,
                      "normal:MEAN,SD, laplace:MEAN,B, uniform:LO,HI, student:NU[,MEAN,SCALE] or lognormal:MU,SIGMA "
                      "(default: normal:0,1)"},
    [SETTING_RISK] = {NULL, "P", KERNELS | IN(DEPTH), "the overflow probability that counts as unsafe (default: 1e-6)"},
    [SETTING_ATOL] = {NULL, "E", IN(SWEEP) | IN_SUITES,
                      "excuse inputs within E of the exact result from --max-ulp and --fail-on"},
    [SETTING_SAMPLES] = {NULL, "N", SWEEPS | IN(DEPTH),
                         "how many pairs or triples to draw beyond 2^32 (default: 100000); for depth, the data's size"},
    [SETTING_SEED] = {NULL, "S", SWEEPS, "the seed for those samples (default: 0)"},
    [SETTING_ENGINE] = {NULL, "fast|mpfr", ROWS | IN(DEPTH), "mpfr is the slow, plain engine that checks the fast one"},
    [SETTING_THREADS] = {NULL, "N", ROWS | IN(CHECK) | IN(TENSOR) | IN(DEPTH) | IN(MODEL),
                         "how many threads (default: every core)"},
    [SETTING_SHARD] = {NULL, "I/N", IN(SWEEP), "sweep part I of N, as JSON for merge"},
    [OPTION_KERNEL] = {"kernel", "LIB:SYMBOL", KERNELS, "measure float f(float) from a shared library"},
    [OPTION_ARRAY_KERNEL] = {"array-kernel", "LIB:SYMBOL", KERNELS,
                             "measure void f(const float *in, float *out, size_t n)"},
    [OPTION_SOURCE] =
        {"source", "FILE:NAME", ROWS | IN(LIST) | IN(DEPTH),
         "take the function from a file: Python is read as a formula, and C, C++ and CUDA are compiled and measured"},
    [OPTION_EXEC] = {"exec", "COMMAND", KERNELS, "measure a command that reads and writes little-endian float32"},
    [OPTION_CALLER] =
        {"caller", "FD:NAME", KERNELS & ~(unsigned)IN_SUITES,
         "measure a function of the program that started actprec, over the socket FD; the Python package uses this"},
    [OPTION_OUTPUTS] = {"outputs", "FILE", KERNELS, "measure results made elsewhere, in the order of 'actprec inputs'"},
    [OPTION_KERNEL_TYPE] = {"kernel-type", "float|double|half|bits", KERNELS,
                            "the element type of --kernel and --array-kernel (default: float)"},
    [OPTION_CFLAGS] = {"cflags", "FLAGS", KERNELS, "more flags for the compiler of --source"},
    [OPTION_TIMEOUT] = {"timeout", "SECONDS", KERNELS, "how long a real kernel may stay silent (default: 60)"},
    [OPTION_DATA] = {"data", "FILE", KERNELS, "take the inputs from a tensor file, each element with equal weight"},
    [OPTION_TENSOR] = {"tensor", "GLOB", KERNELS | IN(TENSOR), "pick tensors by name"},
    [OPTION_STORED] = {"stored", "FORMAT", KERNELS | IN(TENSOR), "the format of raw, void or unsigned elements"},
    [OPTION_MAX_ULP] = {"max-ulp", "N", GATES | IN_SUITES,
                        "fail if the error exceeds N, or an input is spurious_nonfinite or undecided"},
    [OPTION_FAIL_ON] =
        {"fail-on", "CLASS[:P],...", GATES | IN(TENSOR) | IN(MODEL) | IN_SUITES,
         "fail if the class is not empty, or is more likely than P; or on misrounded, reversal or limit. For tensor: "
         "saturated, lost, nonfinite, broken or unheld. For model: reachable or unproved"},
    [OPTION_BASELINE] = {"baseline", "FILE", GATES | IN(CHECK), "fail if a row is worse than the one in FILE"},
    [OPTION_TOLERANCE] = {"tolerance", "ULP", GATES | IN(CHECK) | IN_SUITES,
                          "the rise in error that a baseline lets pass (default: 0.01)"},
    [OPTION_UPDATE] = {"update", NULL, GATES | IN(CHECK), "write the baseline instead of comparing with it"},
    [OPTION_JUNIT] = {"junit", "FILE", GATES | IN(CHECK) | IN(TENSOR) | IN(MODEL),
                      "write the gates' verdicts as JUnit XML"},
    [OPTION_SCALING] = {"scaling", "RECIPE,...", IN(TENSOR),
                        "none, static:S, tensor, delayed[:H], row, block:N, tile:N, mx, mx:ceil or nvfp4; :pow2 rounds "
                        "a scale down to a power of two (default: those that suit the format)"},
    [OPTION_SCALE_RULE] = {"scale-rule", "FORMULA", IN(TENSOR),
                           "the multiplier of tensor, row, block and tile, from amax and the format's largest value M"},
    [OPTION_HADAMARD] = {"hadamard", "16", IN(TENSOR), "rotate each run of 16 along the last axis first"},
    [OPTION_UP_TENSOR] = {"up-tensor", "GLOB", IN(TENSOR), "take a gated unit's u from these tensors"},
    [OPTION_UP_FILE] = {"up-file", "FILE", IN(TENSOR), "take u from this file"},
    [OPTION_INCOMING_TENSOR] = {"incoming-tensor", "GLOB", IN(TENSOR), "take the incoming gradient from these tensors"},
    [OPTION_INCOMING_FILE] = {"incoming-file", "FILE", IN(TENSOR), "take the incoming gradient from this file"},
    [OPTION_QUICK] = {"quick", NULL, IN(MODEL), "make one pass over the weights, for a looser bound and no search"},
    [OPTION_WITNESS] = {"witness", "FILE", IN(MODEL),
                        "write the inputs that reach each stage's largest value, as safetensors"},
    [OPTION_ALL] = {"all", NULL, GATES | IN(TENSOR) | IN(MODEL), "list everything, however long the report becomes"},
    [OPTION_MAX_RELATIVE_ERROR] = {"max-relative-error", "E", IN(TENSOR), "fail if the relative L2 error exceeds E"},
    [OPTION_AT] = {"at", "X", IN(EXPLAIN), "the input; X,U or X,U,V for a function of several"},
    [OPTION_EMIT] = {"emit", "c|torch", IN(LIST), "print the variant as code"},
    [OPTION_KIND] = {"kind", "KIND", IN(PLOT), "error (the default), function or saturation"},
    [OPTION_FIT] = {"fit", "PARAMETER", IN(COMPARE), "choose this parameter of A to make the difference least"},
    [OPTION_ABOVE] = {"above", NULL, IN(COMPARE), "with --fit: the least value at which A >= B everywhere"},
    [OPTION_LAYERS] = {"layers", "L", IN(DEPTH), "how many layers"},
    [OPTION_GAIN] = {"gain", "G", IN(DEPTH), "the weights' variance times fan-in (default: 2)"},
    [OPTION_BIAS] = {"bias", "B", IN(DEPTH), "the bias of every unit (default: 0)"},
    [OPTION_FAN_IN] = {"fan-in", "N", IN(DEPTH), "with --samples: also find the share of dead first-layer units"},
    [OPTION_PLOT] = {"plot", "FILE", IN(TENSOR) | IN(COMPARE) | IN(DEPTH) | IN(MODEL),
                     "also draw it: .png, .svg, .pdf or .gp"},
    [OPTION_BY_RANGE] = {"by-range", NULL, GATES, "break the figures down by band of input"},
    [OPTION_JSON] = {"json", NULL, RESULTS, "write JSON"},
    [OPTION_CSV] = {"csv", NULL, RESULTS | IN(TABLE), "write CSV"},
    [OPTION_VIEWS] = {"views", NULL, RESULTS,
                      "write JSON that also holds the text report, the gate's message and gnuplot scripts"},
    [OPTION_OUTPUT] = {"output", "FILE", EVERY, "write to FILE, whole or not at all"},
    [OPTION_HELP] = {"help", NULL, EVERY, "show the help"},
    [OPTION_VERSION] = {"version", NULL, EVERY, "show the version"},
};

const char *option_name(int option)
{
    return option < SETTING_COUNT ? setting_names[option] : option_table[option].name;
}

int option_find(const char *name)
{
    for (int option = 0; option < OPTION_COUNT; option++)
        if (names_equal(name, option_name(option)))
            return option;
    return -1;
}

bool arguments_set(struct arguments *arguments, int option, const char *value, struct error *error)
{
    char *const earlier = arguments->value[option];
    const char *const argument = option_table[option].argument;
    if (earlier && strcmp(earlier, value) == 0)
        return true;
    if (earlier && !(argument && strstr(argument, ",...")))
        return fail_input(error, "--%s is given twice, as '%.200s' and '%.200s'; keep one", option_name(option),
                          earlier, value);
    arguments->value[option] = earlier ? string_printf("%s,%s", earlier, value) : copy_string(value);
    free(earlier);
    return true;
}

void arguments_free(struct arguments *arguments)
{
    for (int option = 0; option < OPTION_COUNT; option++)
        free(arguments->value[option]);
    words_free(&arguments->operands);
    free(arguments->python_code);
    *arguments = (struct arguments){0};
}

char *arguments_command_line(const struct arguments *arguments)
{
    struct text line = {0};
    text_add(&line, "actprec");
    if (arguments->command != COMMAND_SWEEP)
        text_printf(&line, " %s", command_table[arguments->command]->name);
    for (size_t i = 0; i < arguments->operands.count; i++) {
        text_add(&line, " ");
        text_add_shell_word(&line, arguments->operands.items[i]);
    }
    for (int option = 0; option < OPTION_PLOT; option++) {
        if (!arguments->value[option] || option == SETTING_THREADS || option == OPTION_JUNIT)
            continue;
        text_printf(&line, " --%s", option_name(option));
        if (option_table[option].argument) {
            text_add(&line, " ");
            text_add_shell_word(&line, arguments->value[option]);
        }
    }
    return text_take(&line);
}

bool arguments_read_source(struct arguments *arguments, struct error *error)
{
    const char *const source = arguments->value[OPTION_SOURCE];
    if (!source)
        return true;
    if (!source_is_python(source))
        return option_table[OPTION_KERNEL].commands >> arguments->command & 1 ||
               fail_input(
                   error,
                   "--source '%.200s' would be compiled, and '%s' needs a formula; paste the function into --impl",
                   source, command_table[arguments->command]->name);
    if (arguments->value[SETTING_IMPL])
        return fail_input(error, "--source '%.200s' and --impl both give the formula; keep one", source);
    arguments->python_code = python_excerpt(source, error);
    return arguments->python_code || fail_within(error, "--source");
}

void arguments_settings(const struct arguments *arguments, const char *text[SETTING_COUNT])
{
    for (int i = 0; i < SETTING_COUNT; i++)
        text[i] = arguments->value[i];
    if (arguments->python_code)
        text[SETTING_IMPL] = arguments->python_code;
}

bool names_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}
