/* A report for a terminal: wrapped paragraphs and aligned tables, cut to a screen. */
#include "base/memory.h"
#include "report/write/writers.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAGE_WIDTH = 100, SCREEN_LINES = 60, TABLE_MARGIN = 2, TABLE_GAP = 2, NOTES_SHOWN = 10 };

struct page {
    FILE *out;
    bool colour;
    int first_rank, last_rank; /* of the parts that it shows */
};

static struct page page_on(FILE *out, int last_rank)
{
    const char *const refusal = getenv("NO_COLOR"), *const terminal = getenv("TERM");
    const bool colour = isatty(fileno(out)) && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
    return (struct page){out, colour, RANK_ASKED_FOR, last_rank};
}

static void page_write(const struct page *page, enum tone tone, const char *text)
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

/* `label` in a column of `indent`, then `text` wrapped beside it. A command is broken only as a shell allows. */
static void page_paragraph(const struct page *page, int indent, enum tone tone, const char *label, const char *text)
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

/* Spaces are written only before text, so that no line ends in them. */
static void print_columns(const struct page *page, const struct table *table, const size_t *width, size_t first,
                          size_t end)
{
    size_t owed = TABLE_MARGIN;
    for (size_t i = 0; i < table->count; i++) {
        const struct table_cell *const cell = &table->cells[i];
        if (cell->rank > page->last_rank)
            continue;
        if (cell->column < table->keys || (cell->column >= first && cell->column < end)) {
            const size_t spare = width[cell->column] - strlen(cell->text);
            const bool right = table->alignment[size_min(cell->column, strlen(table->alignment) - 1)] == 'r';
            owed += right ? spare : 0;
            if (*cell->text) {
                fprintf(page->out, "%*s", (int)owed, "");
                page_write(page, cell->tone, cell->text);
                owed = 0;
            }
            owed += (right ? 0 : spare) + TABLE_GAP;
        }
        if (i + 1 == table->count || cell[1].row != cell->row) {
            fputc('\n', page->out);
            owed = TABLE_MARGIN;
        }
    }
}

static void print_table(const struct page *page, const struct table *table)
{
    size_t columns = 0, key_width = TABLE_MARGIN;
    size_t *const width = allocate(table->count + table->keys, sizeof *width);
    for (const struct table_cell *cell = table->cells; cell < table->cells + table->count; cell++) {
        if (cell->rank <= page->last_rank)
            width[cell->column] = size_max(width[cell->column], strlen(cell->text));
        columns = size_max(columns, cell->column + 1);
    }
    for (size_t k = 0; k < table->keys; k++)
        key_width += width[k] + TABLE_GAP;
    for (size_t first = table->keys, end; first < columns; first = end) {
        size_t used = key_width + width[first];
        for (end = first + 1; end < columns && (!table->keys || used + TABLE_GAP + width[end] <= PAGE_WIDTH); end++)
            used += TABLE_GAP + width[end];
        fputs(first > table->keys ? "\n" : "", page->out);
        print_columns(page, table, width, first, end);
    }
    free(width);
    const size_t hidden = table_rows_above(table, page->last_rank);
    if (hidden)
        fprintf(page->out, "  and %s more; --all lists every one\n", digits_grouped(hidden).text);
}

/* A table stays under the words that introduce it, and paragraphs of one line stay together. */
static bool stand_apart(const struct part *above, const struct part *below)
{
    if (below->kind == PART_HEADING || below->kind == PART_CODE || above->kind == PART_TABLE ||
        above->kind == PART_CODE)
        return true;
    return above->kind == PART_PARAGRAPH && *above->text && above->text[strlen(above->text) - 1] == '\n';
}

static void print_parts(const struct page *page, const struct report *report, size_t count, bool under_text)
{
    const struct part *above = NULL;
    int section_rank = RANK_ESSENTIAL;
    size_t hidden = 0;
    for (size_t i = 0; i < count; i++) {
        const struct part *const part = report->parts[i];
        section_rank = part->kind == PART_HEADING ? part->rank : section_rank;
        if (part->kind == PART_CHART || section_rank < page->first_rank || part->rank < page->first_rank)
            continue;
        if (section_rank > page->last_rank || part->rank > page->last_rank) {
            hidden += part->kind == PART_HEADING || section_rank <= page->last_rank;
            continue;
        }
        if (above ? stand_apart(above, part) : under_text)
            fputc('\n', page->out);
        if (part->kind == PART_TABLE)
            print_table(page, &part->table);
        else if (part->kind == PART_CODE)
            fputs(part->text, page->out);
        else
            page_paragraph(page, part->indent, part->tone, part->label, part->text);
        above = part;
    }
    if (hidden)
        fprintf(page->out, "--all shows %s more item%s.\n", digits_grouped(hidden).text, plural(hidden));
}

static void print_report(const struct page *page, const struct report *report)
{
    if (report->summary.length)
        page_paragraph(page, LABEL_COLUMN, TONE_HEADING, "In short", text_string(&report->summary));
    print_parts(page, report, report->part_count, report->summary.length > 0);
}

static bool fits_screen(const struct report *report, int last_rank)
{
    struct text_stream memory;
    print_report(&(struct page){text_stream_open(&memory), false, RANK_ESSENTIAL, last_rank}, report);
    char *const text = text_stream_close(&memory);
    size_t lines = 0;
    for (const char *c = text; *c; c++)
        lines += *c == '\n';
    free(text);
    return lines <= SCREEN_LINES;
}

void write_text(FILE *out, const struct report *report)
{
    struct page page = page_on(out, report->lists_all ? RANK_ALL : RANK_LAST_ON_SCREEN);
    while (!report->lists_all && page.last_rank > RANK_ESSENTIAL && !fits_screen(report, page.last_rank))
        page.last_rank--;
    print_report(&page, report);
}

void write_gate_log(FILE *out, const struct report *report)
{
    const struct page page = page_on(out, report->lists_all ? RANK_ALL : RANK_LAST_ON_SCREEN);
    char *const headline = gate_headline(&report->gate);
    page_write(&page, report->gate.failed ? TONE_BAD : TONE_GOOD, headline);
    fputc('\n', out);
    free(headline);
    print_parts(&page, report, report->gate.part_count, true);
}

void write_notes(FILE *out, const struct words *notes)
{
    for (size_t i = 0; i < size_min(notes->count, NOTES_SHOWN); i++) {
        fputs("actprec: ", out);
        for (const char *c = notes->items[i]; *c; c++)
            fputc(iscntrl((unsigned char)*c) ? '?' : *c, out);
        fputc('\n', out);
    }
    if (notes->count > NOTES_SHOWN)
        fprintf(out, "actprec: and %zu more like these\n", notes->count - NOTES_SHOWN);
}

char *written_by(void (*write)(FILE *, const struct report *), const struct report *report)
{
    struct text_stream memory;
    write(text_stream_open(&memory), report);
    return text_stream_close(&memory);
}
