/* Arrays in brackets, as NumPy, PyTorch and JSON print them. The innermost lists are the rows.
 *
 *     text  = {list | NAME "(" list ["," KEYWORDS] ")"}
 *     list  = "[" {list} "]" | "[" {number} "]"          with commas or white space between items */
#include "arrays/text/cells.h"

#include <ctype.h>

struct printed {
    struct number_rows *sheet;
    size_t depth, row_depth; /* in brackets; that of the numbers, once there is one */
    size_t parentheses;      /* open around the list */
    bool after_comma;
};

/* Where the list starts in "[1 2]" or "x = array([1, 2])"; NULL if the text is of neither kind. */
static const char *list_start(struct slice text)
{
    const char *const bracket = memchr(text.start, '[', slice_length(text));
    if (!bracket)
        return NULL;
    const struct slice before = slice_trim((struct slice){text.start, bracket});
    return before.start == before.end || slice_ends_with(before, "array(") || slice_ends_with(before, "tensor(")
               ? bracket
               : NULL;
}

static struct slice word_at(struct slice text)
{
    const char *end = text.start;
    while (end < text.end && !isspace((unsigned char)*end) && *end != ',' && *end != '[' && *end != ']')
        end++;
    return (struct slice){text.start, end};
}

/* The first item of the list that starts here, however deep it lies. */
static struct slice first_item(struct slice list)
{
    while (list.start < list.end && (*list.start == '[' || isspace((unsigned char)*list.start)))
        list.start++;
    return word_at(list);
}

static bool is_number(struct slice word)
{
    double value;
    enum decimal_mark mark;
    return cell_number(word, &value, &mark);
}

bool opens_printed_array(struct slice line)
{
    line.start = list_start(line);
    if (!line.start)
        return false;
    const struct slice item = first_item(line);
    const bool labels_matrix_row = slice_starts_with((struct slice){item.end, line.end}, ",] "); /* as R prints it */
    return item.start == line.end || (is_number(item) && !labels_matrix_row);
}

static bool has_list_of_decimals(struct slice line)
{
    line.start = memchr(line.start, '[', slice_length(line));
    const char *const closing = line.start ? memchr(line.start, ']', slice_length(line)) : NULL;
    return line.start && is_number(first_item(line)) &&
           slice_contains((struct slice){line.start, closing ? closing : line.end}, ".");
}

bool opens_labelled_list(struct lines lines)
{
    return has_list_of_decimals(lines.line) && lines_next(&lines) &&
           (opens_printed_array(lines.line) || has_list_of_decimals(lines.line));
}

static bool read_number(struct printed *printed, struct slice word, size_t line, struct error *error)
{
    double value;
    enum decimal_mark mark;
    if (!cell_number(word, &value, &mark))
        return fail_cell(word, line, error);
    if (!printed->row_depth)
        printed->row_depth = printed->depth;
    if (printed->depth != printed->row_depth)
        return fail_input(error, "line %zu: numbers lie at different depths of brackets, so the layout is ambiguous",
                          line);
    return sheet_add(printed->sheet, value, error);
}

/* Reads one bracket, comma or number of a list. */
static bool read_inside(struct printed *printed, struct slice *text, size_t line, struct error *error)
{
    const char first = *text->start;
    const struct slice word = word_at(*text);
    if (first == ',' && printed->after_comma)
        return fail_cell(word, line, error);
    printed->after_comma = first == ',';
    text->start = word.end + (word.start == word.end);
    if (first == '[')
        printed->depth++;
    if (first == ']')
        return printed->depth-- != printed->row_depth || sheet_end_row(printed->sheet, line, error);
    return word.start == word.end || read_number(printed, word, line, error);
}

/* Passes what surrounds the lists, such as "tensor(" and ", dtype=torch.float16)". */
static bool read_outside(struct printed *printed, struct slice *text, size_t line, struct error *error)
{
    if (printed->parentheses || *text->start == ',') {
        printed->parentheses += *text->start == '(';
        printed->parentheses -= *text->start++ == ')';
        return true;
    }
    const char *const bracket = list_start(*text);
    if (!bracket)
        return fail_cell(*text, line, error);
    printed->parentheses = bracket != text->start;
    printed->depth = 1;
    text->start = bracket + 1;
    return true;
}

bool read_printed_array(struct lines lines, struct number_rows *sheet, struct error *error)
{
    struct printed printed = {.sheet = sheet};
    do {
        for (struct slice text = slice_trim(lines.line); text.start < text.end; text = slice_trim(text))
            if (!(printed.depth ? read_inside : read_outside)(&printed, &text, lines.number, error))
                return false;
    } while (lines_next(&lines));
    return (!printed.depth && !printed.parentheses) ||
           fail_input(error, "ends at line %zu with a bracket still open; it is truncated", lines.number);
}
