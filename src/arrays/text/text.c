/* Text files: their encoding, the titles before the data, and which reader takes the rest. */
#include "arrays/text/cells.h"

#include "base/memory.h"

#include <ctype.h>
#include <iconv.h>

enum { BYTES_SAMPLED = 4096, END_OF_FILE_MARK = 0x1a };

static bool is_utf16(struct bytes bytes)
{
    return bytes_start_with(bytes, "\xff\xfe") || bytes_start_with(bytes, "\xfe\xff");
}

/* Converts as much as fits the buffer, and moves `rest` on. Returns the bytes that it made, which are 0 at a fault. */
static size_t convert(iconv_t converter, struct bytes *rest, char buffer[BYTES_SAMPLED])
{
    char *in = (char *)rest->start, *out = buffer;
    size_t room = BYTES_SAMPLED;
    iconv(converter, &in, &rest->size, &out, &room);
    rest->start = (const unsigned char *)in;
    return BYTES_SAMPLED - room;
}

/* One-byte floats may happen to hold no control codes, but then they have no line ends and much that is not ASCII. */
static bool sample_is_text(struct bytes sample)
{
    size_t non_ascii = 0;
    bool has_lines = false;
    for (size_t i = 0; i < sample.size; i++) {
        const unsigned char byte = sample.start[i];
        if (byte < ' ' && !isspace(byte) && byte != END_OF_FILE_MARK)
            return false;
        non_ascii += byte > '~';
        has_lines |= byte == '\n' || byte == '\r';
    }
    return has_lines || non_ascii <= sample.size / 4 || bytes_start_with(sample, UTF8_BOM);
}

bool looks_like_text(struct bytes bytes)
{
    if (!is_utf16(bytes))
        return sample_is_text((struct bytes){bytes.start, size_min(bytes.size, BYTES_SAMPLED)});
    char buffer[BYTES_SAMPLED];
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return true; /* so that reading it says what is missing */
    const size_t size = convert(converter, &bytes, buffer);
    iconv_close(converter);
    return (size || !bytes.size) && sample_is_text((struct bytes){(const unsigned char *)buffer, size});
}

static bool decode_utf16(struct store *store, struct bytes rest, struct error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return fail_environment(error, "is in UTF-16, which this system's iconv cannot read; save it as UTF-8");
    bool ok = true;
    while (ok && rest.size) {
        char buffer[BYTES_SAMPLED];
        const size_t before = rest.size, size = convert(converter, &rest, buffer);
        ok = rest.size < before ? store_add(store, buffer, size, error)
                                : fail_input(error, "is damaged UTF-16; save it again, as UTF-8");
    }
    iconv_close(converter);
    return ok && store_seal(store, error);
}

static bool decode(struct reader *reader, struct bytes *bytes, struct error *error)
{
    if (is_utf16(*bytes)) {
        struct store *const store = reader_store(reader);
        if (!decode_utf16(store, *bytes, error))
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
        const struct lines first = lines;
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
        titles = (struct titles){titles.count + 1, {lines.line, titles.last[0]}, titles.count ? titles.first : first};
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
