/* actprec inputs: the value of every bit pattern of a format, as a float32 .npy file. */
#include "base/memory.h"
#include "cli/commands.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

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

bool command_inputs(struct invocation *invocation, struct error *error)
{
    struct format format;
    if (!read_format(invocation->arguments->value[SETTING_FMT], &format, error))
        return false;
    if (isatty(fileno(invocation->out)))
        return fail_input(error, "the inputs are binary; name a file for them with -o, such as -o x.npy");
    const uint64_t count = UINT64_C(1) << format_width(&format);
    write_npy_header(invocation->out, count);
    progress_expect(invocation->progress, count);
    for (uint64_t first = 0; first < count && !ferror(invocation->out); first += CHUNK) {
        float x[CHUNK];
        const size_t n = size_min(CHUNK, count - first);
        for (size_t i = 0; i < n; i++)
            x[i] = (float)format_decode(&format, (uint32_t)(first + i));
        fwrite(x, sizeof *x, n, invocation->out);
        progress_advance(invocation->progress, n);
    }
    return true;
}
