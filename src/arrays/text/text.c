/* Text files: their encoding, the titles before the data, and which reader takes the rest. */
#include "arrays/text/cells.h"

#include "base/memory.h"

#include <ctype.h>

enum { BYTES_SAMPLED = 4096, END_OF_FILE_MARK = 0x1a };

enum encoding { ENCODING_BYTES, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG };

static enum encoding encoding_of(struct bytes bytes)
{
    if (bytes_start_with(bytes, "\xff\xfe"))
        return ENCODING_UTF16_LITTLE;
    return bytes_start_with(bytes, "\xfe\xff") ? ENCODING_UTF16_BIG : ENCODING_BYTES;
}

static unsigned unit_at(struct bytes bytes, enum encoding encoding, size_t index)
{
    if (encoding == ENCODING_BYTES)
        return bytes.start[index];
    const unsigned char *const pair = bytes.start + 2 * index;
    return encoding == ENCODING_UTF16_BIG ? pair[0] * 256U + pair[1] : pair[1] * 256U + pair[0];
}

/* One-byte floats may happen to hold no control codes, but then they have no line ends and much that is not ASCII. */
bool looks_like_text(struct bytes bytes)
{
    const enum encoding encoding = encoding_of(bytes);
    const size_t count = size_min(encoding == ENCODING_BYTES ? bytes.size : bytes.size / 2, BYTES_SAMPLED);
    size_t non_ascii = 0;
    bool has_lines = false;
    for (size_t i = 0; i < count; i++) {
        const unsigned unit = unit_at(bytes, encoding, i);
        if (unit < ' ' && !isspace((int)unit) && unit != END_OF_FILE_MARK)
            return false;
        non_ascii += unit > '~';
        has_lines |= unit == '\n' || unit == '\r';
    }
    return has_lines || non_ascii <= count / 4 || bytes_start_with(bytes, UTF8_BOM) ||
           (encoding != ENCODING_BYTES && non_ascii == 1);
}

static size_t utf8_size(unsigned unit)
{
    if (unit < 0x80)
        return 1;
    return unit < 0x800 ? 2 : 3;
}

static bool add_as_utf8(struct store *store, unsigned unit, struct error *error)
{
    const size_t size = utf8_size(unit);
    static const unsigned leads[] = {0, 0xc0, 0xe0};
    unsigned char bytes[3];
    for (size_t i = size; i-- > 0; unit >>= 6)
        bytes[i] = (unsigned char)(i ? 0x80 | (unit & 0x3f) : leads[size - 1] | unit);
    return store_add(store, bytes, size, error);
}

static bool decode(struct reader *reader, struct bytes *bytes, struct error *error)
{
    const enum encoding encoding = encoding_of(*bytes);
    if (encoding != ENCODING_BYTES) {
        struct store *const store = reader_store(reader);
        for (size_t i = 0; i < bytes->size / 2; i++)
            if (!add_as_utf8(store, unit_at(*bytes, encoding, i), error))
                return false;
        if (!store_seal(store, error))
            return false;
        *bytes = store->bytes;
    }
    while (bytes_start_with(*bytes, UTF8_BOM))
        *bytes = bytes_after(*bytes, strlen(UTF8_BOM));
    return true;
}

static bool read_sheet(struct reader *reader, struct lines lines, struct number_rows *sheet, struct error *error)
{
    struct titles titles = {0};
    size_t last_title = 0;
    for (; lines_next(&lines); last_title = lines.number) {
        const bool printed = opens_printed_array(lines.line);
        if (!printed && opens_labelled_list(lines))
            return fail_input(error,
                              "line %zu ('%s') is ambiguous: remove its label if it is data, or start it with # if it "
                              "is a title",
                              lines.number, slice_quote(lines.line).text);
        if (printed || opens_delimited(lines, &titles)) {
            if (titles.count)
                reader_note(reader, "skipped the titles and headers up to line %zu ('%s')", last_title,
                            slice_quote(slice_trim(titles.last[0])).text);
            return printed ? read_printed_array(lines, sheet, error)
                           : read_delimited(reader, &titles, lines, sheet, error);
        }
        while (is_empty_quotes(lines.line)) /* opens_delimited has seen that a title follows */
            lines_next(&lines);
        titles = (struct titles){titles.count + 1, {lines.line, titles.last[0]}};
    }
    if (!titles.count)
        return fail_input(error, "holds no numbers");
    fail_cell(slice_trim(titles.last[0]), last_title, error);
    return fail_within(error, "holds no rows of numbers");
}

bool read_text(struct reader *reader, struct bytes bytes, struct error *error)
{
    if (!decode(reader, &bytes, error))
        return false;
    const char *const text = (const char *)bytes.start;
    struct number_rows sheet = {.store = reader_store(reader)};
    if (!read_sheet(reader, (struct lines){.rest = {text, text + bytes.size}}, &sheet, error) ||
        !store_seal(sheet.store, error))
        return false;
    reader_add(reader, NULL,
               &(struct tensor){.count = sheet.rows * sheet.columns,
                                .rank = sheet.columns == 1 ? 1 : 2,
                                .shape = {sheet.rows, sheet.columns},
                                .format = format_named("fp32"),
                                .doubles = true,
                                .width = sizeof(double),
                                .data = sheet.store->bytes.start});
    return true;
}
