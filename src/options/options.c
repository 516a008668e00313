#include "options/options.h"

#include "base/names.h"

#define IN(command) (1U << COMMAND_##command)
#define SWEEPS (IN(SWEEP) | IN(PLOT) | IN(REPORT))
#define ROWS (SWEEPS | IN(TABLE) | IN(EXPLAIN) | IN(FIX))
#define KERNELS (SWEEPS | IN(TABLE))
#define GATES (IN(SWEEP) | IN(MERGE))
#define RESULTS                                                                                                        \
    (GATES | IN(FIX) | IN(LIST) | IN(EXPLAIN) | IN(CHECK) | IN(TENSOR) | IN(COMPARE) | IN(DEPTH) | IN(MODEL))
#define EVERY (IN(COUNT) - 1U)

const struct option_info option_table[OPTION_COUNT] = {
    [OPTION_FN] =
        {"fn", "NAME[:K=V],...", ROWS | IN(LIST) | IN(TENSOR) | IN(DEPTH) | IN(MODEL), GROUP_FUNCTION,
         IS_LIST | SELECTS_ROW | KEPT_IN_PARTS,
         .help = "catalogue functions with their parameters; all is the first 20, and every is all those of one input",
         .synonyms = "function func activation act op", .choices = "all every"},
    [OPTION_DEF] = {"def", "FORMULA", ROWS | IN(LIST) | IN(TENSOR) | IN(DEPTH), GROUP_FUNCTION,
                    SELECTS_ROW | KEPT_IN_PARTS, .help = "a function of your own, as exact mathematics",
                    .synonyms = "definition"},
    [OPTION_UP] = {"up", "NUMBER|x", ROWS | IN(TENSOR) | IN(DEPTH), GROUP_FUNCTION, SELECTS_ROW | KEPT_IN_PARTS,
                   .help =
                       "fix a gated unit's second input u, or tie it to x; for tensor, halves takes it from the second "
                       "half of the last axis"},
    [OPTION_FMT] = {"fmt", "FORMAT,...", ROWS | IN(LIST) | IN(INPUTS) | IN(TENSOR) | IN(DEPTH) | IN(MODEL),
                    GROUP_FUNCTION, IS_LIST | SELECTS_ROW | KEPT_IN_PARTS,
                    .help =
                        "the format that results are stored in, with modifiers such as :sat, :rtz and :ftz (a sweep's "
                        "default: e4m3,e5m2,fp16,bf16; a model's: fp16,e4m3)",
                    .synonyms = "dtype format formats type precision out-dtype", .choices = "fp8 all"},
    [OPTION_IN] = {"in", "FORMAT", ROWS | IN(DEPTH), GROUP_FUNCTION, SELECTS_ROW | KEPT_IN_PARTS,
                   .help = "the format of the inputs (default: --fmt without modifiers)",
                   .synonyms = "input input-format in-dtype"},
    [OPTION_ORDER] = {"order", "ORDER,...", ROWS | IN(TENSOR), GROUP_FUNCTION, IS_LIST | SELECTS_ROW | KEPT_IN_PARTS,
                      .help = "value, grad, grad2 or grad_up (a sweep's default: value,grad)",
                      .synonyms = "grad gradient backward derivative", .choices = "value grad grad2 grad_up"},
    [OPTION_COMPUTE] =
        {"compute", "ARITHMETIC,...", ROWS | IN(DEPTH), GROUP_CODE,
         IS_LIST | SELECTS_ROW | KEPT_IN_PARTS | DESCRIBES_EMULATION,
         .help = "a format, fp64, native, eager or exact (default: native,fp32 for a sweep, native for one row, "
                 "fp32 for depth and fix)",
         .synonyms = "arithmetic opmath", .choices = "native eager exact"},
    [OPTION_IMPL] = {"impl", "VARIANT|FORMULA", ROWS | IN(LIST) | IN(DEPTH), GROUP_CODE,
                     SELECTS_ROW | KEPT_IN_PARTS | DESCRIBES_EMULATION,
                     .help = "the formula that is emulated; all ranks the variants (default: common)",
                     .synonyms = "formula code expr variant implementation", .choices = "all"},
    [OPTION_GRAD_IMPL] = {"grad-impl", "VARIANT|FORMULA", ROWS | IN(LIST), GROUP_CODE,
                          SELECTS_ROW | KEPT_IN_PARTS | DESCRIBES_EMULATION,
                          .help = "the gradient's formula; auto is autograd", .choices = "auto"},
    [OPTION_APPROX] =
        {"approx", "exact|worst", ROWS | IN(DEPTH), GROUP_CODE, SELECTS_ROW | KEPT_IN_PARTS | DESCRIBES_EMULATION,
         .help = "worst takes each approximate instruction to the worse end of its documented error (default: exact)"},
    [OPTION_PARAM] = {"param", "NAME=V,...", ROWS | IN(LIST) | IN(TENSOR) | IN(DEPTH), GROUP_CODE,
                      IS_LIST | SELECTS_ROW | KEPT_IN_PARTS, .help = "values for the other names in your own code"},
    [OPTION_INCOMING] = {"incoming", "G", (ROWS & ~IN(FIX)) | IN(TENSOR), GROUP_FUNCTION, SELECTS_ROW | KEPT_IN_PARTS,
                         .help = "the incoming gradient, which multiplies a derivative (default: 1)"},
    [OPTION_RANGE] = {"range", "LO:HI", KERNELS | IN(FIX) | IN(COMPARE) | IN(MODEL), GROUP_INPUTS, KEPT_IN_PARTS,
                      .help = "only inputs with LO <= x <= HI; for a model, its pixels or audio"},
    [OPTION_DIST] = {"dist", "DISTRIBUTION", KERNELS | IN(FIX), GROUP_INPUTS, KEPT_IN_PARTS,
                     .help = "rank the faults by their chance under normal:MEAN,SD, laplace:MEAN,B, uniform:LO,HI, "
                             "student:NU[,MEAN,SCALE] or lognormal:MU,SIGMA (the tables use normal:0,1 without it)",
                     .synonyms = "distribution sigma std mean",
                     .choices = "normal: laplace: uniform: student: lognormal:"},
    [OPTION_RISK] = {"risk", "P", KERNELS | IN(DEPTH), GROUP_INPUTS, KEPT_IN_PARTS,
                     .help = "the overflow probability that counts as unsafe (default: 1e-6)"},
    [OPTION_SAMPLES] =
        {"samples", "N", SWEEPS | IN(DEPTH), GROUP_INPUTS, KEPT_IN_PARTS,
         .help = "how many pairs or triples to draw beyond 2^32 (default: 100000); for depth, the data's size"},
    [OPTION_SEED] = {"seed", "S", SWEEPS, GROUP_INPUTS, KEPT_IN_PARTS,
                     .help = "the seed for those samples (default: 0)"},
    [OPTION_DATA] = {"data", "FILE", KERNELS, GROUP_INPUTS, NAMES_INPUT_FILE,
                     .help = "take the inputs from a tensor file, each element with equal weight"},
    [OPTION_TENSOR] = {"tensor", "GLOB", KERNELS | IN(TENSOR), GROUP_INPUTS, 0, .help = "pick tensors by name"},
    [OPTION_STORED] = {"stored", "FORMAT", KERNELS | IN(TENSOR), GROUP_INPUTS, 0,
                       .help = "the format of raw, void or unsigned elements"},
    [OPTION_SOURCE] = {"source", "FILE:NAME", ROWS | IN(LIST) | IN(DEPTH), GROUP_CODE,
                       SUPPLIES_RESULTS | NAMES_CODE | NAMES_INPUT_FILE,
                       .help = "take the function from a file: Python is read as a formula, and C, C++ and CUDA are "
                               "compiled and measured"},
    [OPTION_GRAD_SOURCE] =
        {"grad-source", "FILE:NAME", ROWS | IN(LIST), GROUP_CODE, NAMES_CODE | NAMES_INPUT_FILE,
         .help = "take the gradient from a file; NAME may be a call, as in 'k.py:backward(g, x, out, n)'"},
    [OPTION_KERNEL] = {"kernel", "LIB:SYMBOL", KERNELS, GROUP_CODE, SUPPLIES_RESULTS | NAMES_CODE,
                       .help = "measure float f(float) from a shared library"},
    [OPTION_ARRAY_KERNEL] = {"array-kernel", "LIB:SYMBOL", KERNELS, GROUP_CODE, SUPPLIES_RESULTS | NAMES_CODE,
                             .help = "measure void f(const float *in, float *out, size_t n)"},
    [OPTION_EXEC] = {"exec", "COMMAND", KERNELS, GROUP_CODE, SUPPLIES_RESULTS,
                     .help = "measure a command that reads and writes little-endian float32"},
    [OPTION_CALLER] = {"caller", "FD:NAME", KERNELS, GROUP_HIDDEN, SUPPLIES_RESULTS | WHOLE_RUN,
                       .help = "measure a function of the Python package, over the socket FD"},
    [OPTION_OUTPUTS] = {"outputs", "FILE", KERNELS, GROUP_CODE, SUPPLIES_RESULTS | NAMES_INPUT_FILE,
                        .help = "measure results made elsewhere, in the order of 'actprec inputs'"},
    [OPTION_KERNEL_TYPE] = {"kernel-type", "float|double|half|bits", KERNELS, GROUP_CODE, DESCRIBES_KERNEL,
                            .help = "the element type of --kernel and --array-kernel (default: float)"},
    [OPTION_CFLAGS] = {"cflags", "FLAGS", KERNELS, GROUP_CODE, DESCRIBES_KERNEL,
                       .help = "more flags for the compiler of --source"},
    [OPTION_TIMEOUT] = {"timeout", "SECONDS", KERNELS, GROUP_CODE, 0,
                        .help = "how long a real kernel may stay silent (default: 60)"},
    [OPTION_SCALING] =
        {"scaling", "RECIPE,...", IN(TENSOR), GROUP_JOB, IS_LIST,
         .help = "none, static:S, tensor, delayed[:H], row, block:N, tile:N, mx, mx:ceil or nvfp4; :pow2 rounds "
                 "a scale down to a power of two (default: those that suit the format)",
         .synonyms = "recipe scale", .choices = "none static: tensor delayed row block: tile: mx nvfp4"},
    [OPTION_SCALE_RULE] =
        {"scale-rule", "FORMULA", IN(TENSOR), GROUP_JOB, 0,
         .help = "the multiplier of tensor, row, block and tile, from amax and the format's largest value M"},
    [OPTION_HADAMARD] = {"hadamard", "16", IN(TENSOR), GROUP_JOB, 0,
                         .help = "rotate each run of 16 along the last axis first"},
    [OPTION_UP_TENSOR] = {"up-tensor", "GLOB", IN(TENSOR), GROUP_INPUTS, 0,
                          .help = "take a gated unit's u from these tensors"},
    [OPTION_UP_FILE] = {"up-file", "FILE", IN(TENSOR), GROUP_INPUTS, NAMES_INPUT_FILE, .help = "take u from this file"},
    [OPTION_INCOMING_TENSOR] = {"incoming-tensor", "GLOB", IN(TENSOR), GROUP_INPUTS, 0,
                                .help = "take the incoming gradient from these tensors"},
    [OPTION_INCOMING_FILE] = {"incoming-file", "FILE", IN(TENSOR), GROUP_INPUTS, NAMES_INPUT_FILE,
                              .help = "take the incoming gradient from this file"},
    [OPTION_QUICK] = {"quick", NULL, IN(MODEL), GROUP_JOB, 0,
                      .help = "make one pass over the weights, for a looser bound and no search"},
    [OPTION_FIX] =
        {"fix", "DIR", IN(MODEL), GROUP_JOB, PRESENTS,
         .help = "write the same network to DIR, with powers of two moved so that it fits the format (default: fp16)"},
    [OPTION_AT] = {"at", "X", IN(EXPLAIN), GROUP_JOB, 0, .help = "the input; X,U or X,U,V for a function of several"},
    [OPTION_EMIT] = {"emit", "c|cuda|torch|triton", IN(LIST) | IN(FIX), GROUP_JOB, 0,
                     .help = "print the formulas as code"},
    [OPTION_FIT] = {"fit", "PARAMETER", IN(COMPARE), GROUP_JOB, 0,
                    .help = "choose this parameter of A to make the difference least"},
    [OPTION_ABOVE] = {"above", NULL, IN(COMPARE), GROUP_JOB, 0,
                      .help = "with --fit: the least value at which A >= B everywhere"},
    [OPTION_LAYERS] = {"layers", "L", IN(DEPTH), GROUP_JOB, 0, .help = "how many layers"},
    [OPTION_GAIN] = {"gain", "G", IN(DEPTH), GROUP_JOB, 0, .help = "the weights' variance times fan-in (default: 2)"},
    [OPTION_BIAS] = {"bias", "B", IN(DEPTH), GROUP_JOB, 0, .help = "the bias of every unit (default: 0)"},
    [OPTION_FAN_IN] = {"fan-in", "N", IN(DEPTH), GROUP_JOB, 0,
                       .help = "with --samples: also find the share of dead first-layer units"},
    [OPTION_MAX_ULP] = {"max-ulp", "N", GATES | IN(FIX), GROUP_GATE, SETS_GATE,
                        .help = "fail if the error exceeds N, an overflow gives a wrong finite value, or an input is "
                                "spurious_nonfinite or undecided; for fix, the budget (default: 1)",
                        .synonyms = "ulp ulps"},
    [OPTION_MAX_RELATIVE_ERROR] = {"max-relative-error", "E", IN(TENSOR), GROUP_GATE, SETS_GATE,
                                   .help = "fail if the relative L2 error exceeds E"},
    [OPTION_FAIL_ON] =
        {"fail-on", "CLASS[:P],...", GATES | IN(TENSOR) | IN(MODEL), GROUP_GATE, IS_LIST | SETS_GATE,
         .help =
             "fail if the class is not empty, or is more likely than P; or on misrounded, reversal or limit. For "
             "tensor: "
             "saturated, lost, nonfinite, broken, unheld or headroom:K. For model: reachable, unproved or headroom:K",
         .choices = "misrounded reversal limit saturated lost nonfinite broken unheld headroom: reachable unproved"},
    [OPTION_ATOL] = {"atol", "E", IN(SWEEP) | IN(FIX), GROUP_GATE, KEPT_IN_PARTS,
                     .help = "excuse inputs within E of the exact result from --max-ulp and --fail-on"},
    [OPTION_BASELINE] = {"baseline", "FILE", GATES | IN(CHECK), GROUP_GATE, SETS_GATE | WHOLE_RUN,
                         .help = "fail if a row is worse than the one in FILE"},
    [OPTION_TOLERANCE] = {"tolerance", "ULP", GATES | IN(CHECK), GROUP_GATE, SETS_GATE,
                          .help = "the rise in error that a baseline lets pass (default: 0.01)"},
    [OPTION_UPDATE] = {"update", NULL, GATES | IN(CHECK), GROUP_GATE, SETS_GATE | WHOLE_RUN,
                       .help = "write the baseline instead of comparing with it"},
    [OPTION_JUNIT] = {"junit", "FILE", GATES | IN(CHECK) | IN(TENSOR) | IN(MODEL), GROUP_GATE,
                      NAMES_OUTPUT_FILE | PRESENTS, .help = "write the gates' verdicts as JUnit XML"},
    [OPTION_ALL] = {"all", NULL, GATES | IN(REPORT) | IN(CHECK) | IN(TENSOR) | IN(MODEL), GROUP_OUTPUT, PRESENTS,
                    .help = "list everything, however long the report becomes"},
    [OPTION_BY_RANGE] = {"by-range", NULL, GATES, GROUP_OUTPUT, PRESENTS,
                         .help = "break the figures down by band of input"},
    [OPTION_JSON] = {"json", NULL, RESULTS, GROUP_OUTPUT, PRESENTS, .help = "write JSON"},
    [OPTION_CSV] = {"csv", NULL, RESULTS | IN(TABLE), GROUP_OUTPUT, PRESENTS, .help = "write CSV"},
    [OPTION_VIEWS] = {"views", NULL, RESULTS, GROUP_HIDDEN, PRESENTS,
                      .help = "write JSON that also holds the other forms, for the Python package"},
    [OPTION_OUTPUT] = {"output", "FILE", EVERY, GROUP_OUTPUT, NAMES_OUTPUT_FILE | PRESENTS,
                       .help = "write to FILE, whole or not at all; FILE.html gets a page", .synonyms = "out"},
    [OPTION_PLOT] = {"plot", "FILE", GATES | IN(TENSOR) | IN(COMPARE) | IN(DEPTH) | IN(MODEL), GROUP_OUTPUT,
                     NAMES_OUTPUT_FILE | PRESENTS, .help = "also draw it: .png, .svg, .pdf or .gp"},
    [OPTION_KIND] = {"kind", "error|function|saturation", GATES | IN(PLOT), GROUP_OUTPUT, WHOLE_RUN,
                     .help = "which picture to draw (default: error)"},
    [OPTION_WITNESS] = {"witness", "FILE", IN(MODEL), GROUP_OUTPUT, NAMES_OUTPUT_FILE | PRESENTS,
                        .help = "write the inputs that reach each stage's largest value, as safetensors"},
    [OPTION_THREADS] = {"threads", "N", ROWS | IN(CHECK) | IN(TENSOR) | IN(DEPTH) | IN(MODEL), GROUP_RUN, ONLY_SPEED,
                        .help = "how many threads (default: every core)", .synonyms = "jobs workers cores"},
    [OPTION_ENGINE] = {"engine", "fast|mpfr", ROWS | IN(DEPTH), GROUP_RUN, 0,
                       .help = "mpfr is the slow, plain engine that checks the fast one"},
    [OPTION_SHARD] = {"shard", "I/N", IN(SWEEP), GROUP_RUN, WHOLE_RUN, .help = "sweep part I of N, as JSON for merge"},
    [OPTION_HELP] = {"help", NULL, EVERY, GROUP_RUN, PRESENTS, .help = "show the help"},
    [OPTION_VERSION] = {"version", NULL, EVERY, GROUP_RUN, PRESENTS, .help = "show the version"},
};

enum option option_find(const char *name)
{
    enum option option = 0;
    while (option < OPTION_COUNT && !names_equal(name, option_table[option].name))
        option++;
    return option;
}

bool option_is_suite_key(enum command_id command, enum option option)
{
    const bool checkable = command == COMMAND_SWEEP || command == COMMAND_TENSOR || command == COMMAND_MODEL;
    return checkable && command_takes(command, option) && !option_has(option, PRESENTS | WHOLE_RUN);
}
