/* A command line, one word a line, as far as the rows and rules that it describes. No file is opened. */
#include "base/memory.h"
#include "cli/command_line.h"
#include "sweep/gate/rules.h"
#include "sweep/sweep.h"
#include "tensor/gate.h"
#include "tensor/recipe.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void read_values(const struct arguments *arguments)
{
    char *const *value = arguments->value;
    struct request request = {0};
    arguments_lend(arguments, request.text);
    struct error error;
    struct sweep sweep;
    sweep_prepare(&request, &sweep, &error);
    sweep_free(&sweep);
    struct rules rules = {0};
    rules_parse(arguments, &rules, &error);
    struct tensor_gate gate;
    tensor_gate_parse(arguments, &gate, &error);
    struct recipe recipe;
    if (value[OPTION_SCALING])
        recipe_parse(value[OPTION_SCALING], &recipe, &error);
    free(arguments_command_line(arguments));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *line = copy_bytes((const char *)bytes, size);
    struct words words = words_split(line, '\n');
    struct arguments arguments;
    struct error error;
    if (arguments_parse((int)words.count, words.items, &arguments, &error))
        read_values(&arguments);
    arguments_free(&arguments);
    words_free(&words);
    free(line);
    return 0;
}
