#include "report/style.h"

#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

enum { GRID_MARGIN = 2, GRID_GAP = 2 };

struct page page_on(FILE *out)
{
    const char *const refusal = getenv("NO_COLOR"), *const terminal = getenv("TERM");
    return (struct page){out,
                         isatty(fileno(out)) && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0)};
}

void page_write(const struct page *page, enum tone tone, const char *text)
{
    static const char *const codes[] = {
        [TONE_HEADING] = "1", [TONE_BAD] = "1;31", [TONE_WARNING] = "33", [TONE_GOOD] = "32", [TONE_FAINT] = "2"};
    if (page->colour && tone != TONE_PLAIN)
        fprintf(page->out, "\033[%sm%s\033[0m", codes[tone], text);
    else
        fputs(text, page->out);
}

static bool is_relation(const char *word)
{
    const size_t length = strspn(word, "<>=");
    return length > 0 && word[length] == ' ';
}

/* The length of the next piece that must stay on one line: a word, a chain such as "0 < x <= 1", or in a command, a
 * quoted argument or an option with its value. */
static size_t unbroken_length(const char *text, bool command)
{
    bool quoted = false;
    size_t word = 0, i = 0;
    for (; text[i] && (quoted || text[i] != '\n'); i++) {
        quoted ^= command && text[i] == '\'' && (quoted || i == 0 || text[i - 1] != '\\');
        if (text[i] != ' ' || quoted)
            continue;
        const bool joined = command ? strncmp(text + word, "--", 2) == 0 && strncmp(text + i + 1, "--", 2) != 0
                                    : is_relation(text + word) || is_relation(text + i + 1);
        if (!joined)
            break;
        word = i + 1;
    }
    return i;
}

void page_paragraph(const struct page *page, int indent, enum tone tone, const char *label, const char *text)
{
    page_write(page, tone, label);
    int column = (int)strlen(label);
    for (bool command = false, fresh = true; *text;) {
        if (fresh)
            command = strncmp(text, "$ ", 2) == 0;
        const int length = (int)unbroken_length(text, command);
        if (!fresh && column + 1 + length > PAGE_WIDTH - 2 * command) {
            fprintf(page->out, "%s\n%*s", command ? " \\" : "", indent + 4 * command, "");
            column = indent + 4 * command;
        } else {
            column += fprintf(page->out, "%*s", fresh && column < indent ? indent - column : column > 0, "");
        }
        column += fprintf(page->out, "%.*s", length, text);
        text += length + (int)strspn(text + length, " ");
        fresh = *text == '\n';
        if (fresh && *++text) {
            fputc('\n', page->out);
            column = 0;
        }
    }
    fputc('\n', page->out);
}

void grid_cell(struct grid *grid, enum tone tone, const char *pattern, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    APPEND(grid->cells, grid->count, (struct grid_cell){copy_string(text), tone, grid->row, grid->column});
    grid->column++;
}

void grid_end_row(struct grid *grid)
{
    grid->row++;
    grid->column = 0;
}

static void print_columns(const struct grid *grid, const struct page *page, const size_t *width, size_t keys,
                          size_t first, size_t end)
{
    size_t owed = GRID_MARGIN; /* spaces are written only before text, so no line ends in them */
    for (size_t i = 0; i < grid->count; i++) {
        const struct grid_cell *const cell = &grid->cells[i];
        if (cell->column < keys || (cell->column >= first && cell->column < end)) {
            const size_t spare = width[cell->column] - strlen(cell->text);
            const bool right = grid->alignment[size_min(cell->column, strlen(grid->alignment) - 1)] == 'r';
            owed += right ? spare : 0;
            if (*cell->text) {
                fprintf(page->out, "%*s", (int)owed, "");
                page_write(page, cell->tone, cell->text);
                owed = 0;
            }
            owed += (right ? 0 : spare) + GRID_GAP;
        }
        if (i + 1 == grid->count || cell[1].row != cell->row) {
            fputc('\n', page->out);
            owed = GRID_MARGIN;
        }
    }
}

void grid_print(struct grid *grid, const struct page *page, size_t keys)
{
    size_t columns = 0;
    size_t *const width = allocate(grid->count + keys, sizeof *width);
    for (size_t i = 0; i < grid->count; i++) {
        const size_t column = grid->cells[i].column;
        width[column] = size_max(width[column], strlen(grid->cells[i].text));
        columns = size_max(columns, column + 1);
    }
    size_t key_width = GRID_MARGIN;
    for (size_t k = 0; k < keys; k++)
        key_width += width[k] + GRID_GAP;
    for (size_t first = keys, end; first < columns; first = end) {
        size_t used = key_width + width[first];
        for (end = first + 1; end < columns && used + GRID_GAP + width[end] <= PAGE_WIDTH; end++)
            used += GRID_GAP + width[end];
        fputs(first > keys ? "\n" : "", page->out);
        print_columns(grid, page, width, keys, first, end);
    }
    for (size_t i = 0; i < grid->count; i++)
        free(grid->cells[i].text);
    free(grid->cells);
    free(width);
    *grid = (struct grid){.alignment = grid->alignment};
}

struct digits digits_probability(double probability, bool possible)
{
    if (probability < 1e-300)
        return possible ? (struct digits){"< 1e-300"} : (struct digits){"0"};
    if (probability < 1e-4)
        return digits_rounded(probability, 2);
    if (probability > 0.9995 && probability < 1 - 1e-12)
        return (struct digits){"> 99.9%"};
    struct digits digits = digits_rounded(100 * probability, probability < 0.1 ? 2 : 3);
    digits.text[strlen(digits.text) + 1] = '\0';
    digits.text[strlen(digits.text)] = '%';
    return digits;
}

struct digits digits_ulp(double ulps)
{
    if (isnan(ulps))
        return (struct digits){"-"};
    return digits_rounded(ulps > 0.5 && ulps < 0.501 ? 0.501 : ulps, 3);
}

struct digits digits_power_of_two(double power)
{
    struct digits digits = {"any"};
    if (isfinite(power))
        snprintf(digits.text, sizeof digits.text, "2^%d", ilogb(power));
    return digits;
}

void notes_print(FILE *out, const char *subject, const struct words *notes)
{
    enum { NOTES_SHOWN = 10 };
    for (size_t i = 0; i < size_min(notes->count, NOTES_SHOWN); i++) {
        char *const line = string_printf("%s%s%s", subject ? subject : "", subject ? ": " : "", notes->items[i]);
        for (char *c = line; *c; c++)
            *c = (char)(iscntrl((unsigned char)*c) ? '?' : *c);
        fprintf(out, "actprec: %s\n", line);
        free(line);
    }
    if (notes->count > NOTES_SHOWN)
        fprintf(out, "actprec: and %zu more like these\n", notes->count - NOTES_SHOWN);
}
