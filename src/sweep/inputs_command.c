/* actprec inputs: the file that a kernel is run on elsewhere, for --outputs. */
#include "base/memory.h"
#include "numerics/format/format.h"
#include "numerics/format/values.h"
#include "options/command.h"

#include <inttypes.h>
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

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "floats are written as they lie in memory");

enum { NPY_PREAMBLE = 10, NPY_HEADER = 128, CHUNK = 4096 };

static void write_npy_header(FILE *out, uint64_t count)
{
    const unsigned char preamble[NPY_PREAMBLE] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER - NPY_PREAMBLE, 0};
    fwrite(preamble, 1, sizeof preamble, out);
    char fields[NPY_HEADER - NPY_PREAMBLE];
    snprintf(fields, sizeof fields, "{'descr': '<f4', 'fortran_order': False, 'shape': (%" PRIu64 ",), }", count);
    fprintf(out, "%-*s\n", (int)sizeof fields - 1, fields);
}

static bool write_npy(FILE *out, const void *memory, struct error *error)
{
    (void)error;
    const struct inputs_record *const record = memory;
    const struct format *const format = &record->format;
    const uint64_t count = UINT64_C(1) << format_width(format);
    write_npy_header(out, count);
    progress_expect(record->progress, count);
    for (uint64_t first = 0; first < count && !ferror(out); first += CHUNK) {
        float x[CHUNK];
        const size_t n = size_min(CHUNK, count - first);
        for (size_t i = 0; i < n; i++)
            x[i] = (float)format_decode(format, (uint32_t)(first + i));
        fwrite(x, sizeof *x, n, out);
        progress_advance(record->progress, n);
    }
    return true;
}

static bool run(struct job *job, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    struct inputs_record *const record = job->record;
    record->progress = job->progress;
    job->report.stream = write_npy;
    if (job->form == FORM_HTML)
        return fail_input(error, "-o: the inputs are an array for a kernel, not a page; end the name in .npy");
    return read_format(arguments->value[OPTION_FMT], &record->format, error);
}

const struct command inputs_command = {
    .id = COMMAND_INPUTS,
    .name = "inputs",
    .summary = "write every bit pattern of a format as a float32 .npy file, for --outputs",
    .examples = "actprec inputs --fmt bf16 -o x.npy",
    .record_size = sizeof(struct inputs_record),
    .run = run,
    .not_for_terminals = "the inputs are binary; name a file for them with -o, such as -o x.npy",
};
