#include "arrays/text/cells.h"

#include "base/memory.h"
#include "base/number.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 1200 /* any double, written out in full */ };

#define NO_BREAK_SPACE "\xc2\xa0"
#define MINUS_SIGN "\xe2\x88\x92"

bool slice_starts_with(struct slice slice, const char *prefix)
{
    return slice_length(slice) >= strlen(prefix) && strncasecmp(slice.start, prefix, strlen(prefix)) == 0;
}

bool slice_ends_with(struct slice slice, const char *ending)
{
    return slice_length(slice) >= strlen(ending) &&
           slice_starts_with((struct slice){slice.end - strlen(ending), slice.end}, ending);
}

bool slice_contains(struct slice slice, const char *text)
{
    return slice.start != slice.end && memmem(slice.start, slice_length(slice), text, strlen(text));
}

struct quote slice_quote(struct slice slice)
{
    enum { LONGEST = 60, CONTINUATION_MASK = 0xc0, CONTINUATION = 0x80 };
    struct quote quote = {""};
    size_t length = size_min(slice_length(slice), LONGEST);
    while (length && length < slice_length(slice) && (slice.start[length] & CONTINUATION_MASK) == CONTINUATION)
        length--; /* so as not to cut a UTF-8 character */
    for (size_t i = 0; i < length; i++)
        quote.text[i] = (char)(iscntrl((unsigned char)slice.start[i]) ? ' ' : slice.start[i]);
    return quote;
}

struct slice slice_trim(struct slice slice)
{
    while (slice.start < slice.end) {
        const unsigned char first = (unsigned char)slice.start[0], last = (unsigned char)slice.end[-1];
        if (isspace(first))
            slice.start++;
        else if (isspace(last))
            slice.end--;
        else if (!isascii(first) && slice_starts_with(slice, NO_BREAK_SPACE))
            slice.start += strlen(NO_BREAK_SPACE);
        else if (!isascii(last) && slice_ends_with(slice, NO_BREAK_SPACE))
            slice.end -= strlen(NO_BREAK_SPACE);
        else
            break;
    }
    return slice;
}

bool is_missing_value(struct slice cell)
{
    static const char *const words[] = {"#N/A",   "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?",
                                        "#NULL!", "N/A",     "NA",    "<NA>",    "None",  "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (slice_length(cell) == strlen(words[i]) && slice_starts_with(cell, words[i]))
            return true;
    return false;
}

static struct slice without_comment(struct slice line)
{
    const char *const hash = memchr(line.start, '#', slice_length(line));
    if (!hash || (hash > line.start && !isspace((unsigned char)hash[-1])))
        return line;
    struct slice word = {hash, hash};
    while (word.end < line.end && !strchr(" \t,;|", *word.end))
        word.end++;
    return is_missing_value(word) ? line : (struct slice){line.start, hash};
}

static bool consists_of(struct slice slice, const char *characters)
{
    while (slice.start < slice.end && *slice.start && strchr(characters, *slice.start))
        slice.start++;
    return slice.start == slice.end;
}

bool is_plain_integer(struct slice cell)
{
    return cell.start != cell.end && consists_of(cell, "0123456789");
}

bool is_empty_quotes(struct slice line)
{
    return slice_length(line) == 2 && consists_of(line, "\"");
}

/* SKIPPED_KINDS for a line that is to be read. `line` is `whole` without its comment. */
static enum skipped_kind kind_of(struct slice line, struct slice whole)
{
    const struct slice text = slice_trim(line);
    if (slice_starts_with(text, "```") || (consists_of(text, " \t|+:=-") && slice_contains(text, "--")))
        return SKIPPED_RULE;
    if (!consists_of(text, " \t,;|\"\x1a") || is_empty_quotes(text))
        return SKIPPED_KINDS;
    return line.end == whole.end ? SKIPPED_EMPTY : SKIPPED_COMMENT;
}

bool lines_next(struct lines *lines)
{
    struct slice *const rest = &lines->rest;
    lines->before.rest = *rest;
    lines->before.number = lines->number;
    memcpy(lines->before.skipped, lines->skipped, sizeof lines->skipped);
    while (rest->start < rest->end) {
        struct slice whole = {rest->start, rest->start};
        while (whole.end < rest->end && *whole.end != '\n' && *whole.end != '\r')
            whole.end++;
        lines->line =
            *whole.start == '#' && lines->is_row && lines->is_row(lines->table, whole) ? whole : without_comment(whole);
        lines->number++;
        rest->start = whole.end + (whole.end < rest->end);
        if (rest->start < rest->end && *whole.end == '\r' && *rest->start == '\n')
            rest->start++;
        const enum skipped_kind kind = kind_of(lines->line, whole);
        if (kind == SKIPPED_KINDS)
            return true;
        if (lines->skipped[kind].count++ == 0)
            lines->skipped[kind].first = lines->number;
    }
    return false;
}

void lines_repeat(struct lines *lines)
{
    lines->rest = lines->before.rest;
    lines->number = lines->before.number;
    memcpy(lines->skipped, lines->before.skipped, sizeof lines->skipped);
    lines_next(lines);
}

bool cell_next(struct slice *line, char separator, struct slice *cell)
{
    if (line->start && separator == ' ')
        *line = slice_trim(*line);
    if (!line->start || (separator == ' ' && line->start == line->end))
        return false;
    const char *end = line->start;
    for (bool quoted = false; end < line->end; end++) {
        quoted ^= *end == '"';
        if (!quoted && (*end == separator || (separator == ' ' && *end == '\t')))
            break;
    }
    *cell = slice_trim((struct slice){line->start, end});
    if (slice_length(*cell) >= 2 && (*cell->start == '"' || *cell->start == '\'') && cell->end[-1] == *cell->start)
        *cell = slice_trim((struct slice){cell->start + 1, cell->end - 1});
    *line = end < line->end ? (struct slice){end + 1, line->end} : (struct slice){0};
    return true;
}

static enum decimal_mark mark_of_comma(const char *text, const char *comma)
{
    const char *const digits = text + strspn(text, "+-");
    const bool grouped = *digits != '0' && comma > digits && comma - digits <= 3 && strlen(comma + 1) == 3 &&
                         strspn(comma + 1, "0123456789") == 3;
    return grouped ? MARK_COMMA_OR_THOUSANDS : MARK_COMMA;
}

bool cell_number(struct slice cell, double *value, enum decimal_mark *mark)
{
    char text[LONGEST_NUMBER + 1];
    size_t length = 0;
    if (cell.start == cell.end || slice_length(cell) > LONGEST_NUMBER)
        return false;
    while (cell.start < cell.end) {
        const bool typeset = !isascii(*cell.start) && slice_starts_with(cell, MINUS_SIGN);
        text[length++] = *(typeset ? "-" : cell.start);
        cell.start += typeset ? strlen(MINUS_SIGN) : 1;
    }
    text[length] = '\0';
    *mark = strchr(text, '.') ? MARK_POINT : MARK_NONE;
    char *const comma = strchr(text, ',');
    if (comma && isdigit((unsigned char)comma[1])) {
        *mark = mark_of_comma(text, comma);
        *comma = '.';
    }
    char *end;
    *value = strtod(text, &end);
    return end == text + length;
}

static bool starts_number(struct slice cell, const char *at, bool whole_ones_too)
{
    at += at < cell.end && (*at == '-' || *at == '+');
    const char *end = at;
    size_t digits = 0, points = 0;
    for (; end < cell.end && (isdigit((unsigned char)*end) || *end == '.' || *end == ','); end++) {
        digits += isdigit((unsigned char)*end) != 0;
        points += *end == '.';
    }
    const struct slice rest = {end, cell.end};
    if (!digits)
        return whole_ones_too &&
               (slice_starts_with(rest, "nan") || slice_starts_with(rest, "inf)") || slice_starts_with(rest, "inf,"));
    const bool is_name =
        points == 1 && end[-1] == '.' && end < cell.end && isalpha((unsigned char)*end) && tolower(*end) != 'e';
    const bool has_exponent = slice_starts_with(rest, "e-") || slice_starts_with(rest, "e+");
    return points == 1 ? !is_name : !points && (has_exponent || whole_ones_too);
}

bool wraps_number(struct slice cell, const char *openers)
{
    static const char full_width_digit[] = "\xef\xbc";
    if (slice_ends_with(cell, ",]"))
        return false; /* R labels a row so */
    if (starts_number(cell, cell.start, slice_ends_with(cell, "%")))
        return true;
    for (const char *c = cell.start; c + 1 < cell.end && !isspace((unsigned char)*c); c++) {
        if (*c && strchr(openers, *c) && starts_number(cell, c + 1, *c == '(' || c == cell.start))
            return true;
        if (c + 2 < cell.end && memcmp(c, full_width_digit, 2) == 0 && (unsigned char)c[2] >= 0x90 &&
            (unsigned char)c[2] <= 0x99)
            return true;
    }
    return false;
}

bool fail_cell(struct slice cell, size_t line, struct error *error)
{
    if (cell.start == cell.end)
        return fail_input(error, "line %zu has an empty cell; write nan for a missing value, or add a header", line);
    if (slice_starts_with(cell, ".."))
        return fail_input(error,
                          "line %zu: '...' stands for elements that were not printed; save the array with "
                          "numpy.save instead",
                          line);
    return fail_input(error, "line %zu: '%s' is not a number; %s", line, slice_quote(cell).text,
                      is_missing_value(cell) ? "write nan for a missing value (in R, save with na = \"nan\")"
                                             : "correct it, or start the line with '# ' to skip it");
}

bool sheet_add(struct number_rows *sheet, double value, struct error *error)
{
    sheet->in_row++;
    return store_add(sheet->store, &value, sizeof value, error);
}

bool sheet_end_row(struct number_rows *sheet, size_t line, struct error *error)
{
    const uint64_t length = sheet->in_row;
    sheet->in_row = 0;
    if (sheet->rows++ == 0) {
        sheet->columns = length;
        sheet->first_line = line;
    }
    return length == sheet->columns ||
           fail_input(error,
                      "line %zu has a row of %s, but line %zu one of %s, so the layout is ambiguous; make the "
                      "rows equally long, or put one number on each line (with a decimal point, not a comma)",
                      line, digits_grouped(length).text, sheet->first_line, digits_grouped(sheet->columns).text);
}
