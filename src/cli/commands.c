#include "cli/commands.h"

#include "output/csv.h"

const struct command command_table[COMMAND_COUNT] = {
    [COMMAND_SWEEP] = {"sweep", NULL, "run a function over every input of a format (the default command)",
                       "actprec --fmt bf16 --fn sqrelu", command_sweep},
    [COMMAND_TABLE] = {"table", NULL, "print x, the computed and correct results, and the error for each input",
                       "actprec table --fn gelu --fmt e4m3 --range -4:-2", command_table_of_inputs},
    [COMMAND_LIST] = {"list", NULL, "show the functions and formats, or print a variant as code",
                      "actprec list --fn gelu --impl stable --emit c", command_list},
    [COMMAND_EXPLAIN] = {"explain", NULL, "follow one input through each operation, and mark where the result is lost",
                         "actprec explain --fn gelu --fmt bf16 --compute fp32 --at -6", command_explain},
    [COMMAND_INPUTS] = {"inputs", NULL, "write every bit pattern of a format as a float32 .npy file, for --outputs",
                        "actprec inputs --fmt bf16 -o x.npy", command_inputs},
    [COMMAND_PLOT] = {"plot", NULL, "draw a sweep with gnuplot, to a .png, .svg, .pdf or .gp file or the terminal",
                      "actprec plot --fn sqrelu --kind saturation -o sqrelu.png", command_plot},
    [COMMAND_REPORT] = {"report", NULL, "write a sweep as one self-contained HTML page",
                        "actprec report --fn sqrelu,gelu --fmt fp8 -o report.html", command_report},
    [COMMAND_CHECK] = {"check", "[SUITE]", "run the gates of a suite (default: actprec.json)",
                       "actprec check --junit actprec.xml", command_check},
    [COMMAND_MERGE] = {"merge", "FILE...", "join the parts that --shard wrote into the rows of the whole sweep",
                       "actprec merge 1.json 2.json --max-ulp 2", command_merge},
    [COMMAND_TENSOR] = {"tensor", "FILE...", "store real activations under FP8 and FP4 scaling recipes",
                        "actprec tensor activations.npy --fn sqrelu --fmt e4m3", command_tensor},
    [COMMAND_COMPARE] = {"compare", "A B", "find the largest difference between two functions, as mathematics",
                         "actprec compare squareplus softplus --fit b", command_compare},
    [COMMAND_DEPTH] = {"depth", NULL, "follow a signal through wide layers at initialisation",
                       "actprec depth --fn sqrelu --fmt fp16 --layers 6 --gain 2", command_depth},
};

bool wants_data(const struct invocation *invocation)
{
    return invocation->arguments->value[OPTION_JSON] || invocation->arguments->value[OPTION_CSV];
}

void write_data(const struct invocation *invocation, json_t *rows, const char *unfold)
{
    if (!invocation->arguments->value[OPTION_CSV]) {
        json_write_results(invocation->out, rows);
        return;
    }
    csv_write(invocation->out, rows, unfold);
    json_decref(rows);
}
