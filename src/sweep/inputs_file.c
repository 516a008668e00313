#include "sweep/inputs_file.h"

#include "base/memory.h"
#include "numerics/format/values.h"

#include <inttypes.h>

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

void inputs_file_write(FILE *out, const struct format *format, struct progress *progress)
{
    const uint64_t count = UINT64_C(1) << format_width(format);
    write_npy_header(out, count);
    progress_expect(progress, count);
    for (uint64_t first = 0; first < count && !ferror(out); first += CHUNK) {
        float x[CHUNK];
        const size_t n = size_min(CHUNK, count - first);
        for (size_t i = 0; i < n; i++)
            x[i] = (float)format_decode(format, (uint32_t)(first + i));
        fwrite(x, sizeof *x, n, out);
        progress_advance(progress, n);
    }
}
