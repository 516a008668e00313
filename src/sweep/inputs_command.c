/* actprec inputs: the file that a kernel is run on elsewhere, for --outputs. */
#include "options/command.h"
#include "sweep/inputs_file.h"

#include <stdlib.h>

struct inputs_record {
    struct format format;
    struct progress *progress;
};

static bool read_format(const char *text, struct format *format, struct error *error)
{
    if (!text)
        return fail_input(error, "name the format of the inputs with --fmt, such as --fmt bf16");
    struct format_list list = {0};
    const bool ok = format_list_parse(text, &list, error) &&
                    (list.count == 1 || fail_input(error, "'%.200s' is several formats; a file holds one", text));
    if (ok)
        *format = list.items[0];
    free(list.items);
    return ok || fail_within(error, "--fmt");
}

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    struct inputs_record *const record = outcome->record;
    record->progress = progress;
    return read_format(arguments->value[SETTING_FMT], &record->format, error);
}

static bool write_npy(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    const struct inputs_record *const record = outcome->record;
    inputs_file_write(out, &record->format, record->progress);
    return true;
}

const struct command inputs_command = {
    .name = "inputs",
    .summary = "write every bit pattern of a format as a float32 .npy file, for --outputs",
    .example = "actprec inputs --fmt bf16 -o x.npy",
    .record_size = sizeof(struct inputs_record),
    .run = run,
    .write = write_npy,
    .streams = true,
    .not_for_terminals = "the inputs are binary; name a file for them with -o, such as -o x.npy",
};
