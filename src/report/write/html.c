/* A report as one page that needs no other file. */
#include "base/memory.h"
#include "base/version.h"
#include "report/write/writers.h"
#include "report/write/xml_text.h"

#include <stdlib.h>

enum { IMAGE_WIDTH = 460, WIDE_IMAGE_WIDTH = 940, CURVES_HEIGHT = 170, MAP_HEIGHT = 320, PICTURE_BYTES = 9000000 };

static const char style[] =
    "body{font:16px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:1040px;margin:0 "
    "auto;padding:16px;overflow-wrap:anywhere}\n"
    "h1{font-size:1.7em;line-height:1.2;margin:.6em 0 .3em}\n"
    "h2{font-size:1.3em;margin:1.6em 0 .4em;padding-top:.6em;border-top:1px solid #ddd}\n"
    "h3{font-size:1.05em;margin:1.4em 0 .2em}p{margin:.3em 0}\n"
    "code,pre{font:.85em ui-monospace,monospace;background:#f3f3f3;padding:.15em "
    ".35em;border-radius:3px}pre{overflow-x:auto}\n"
    ".note{color:#595959;font-size:.9em}\n"
    ".plain,.heading,.faint{--edge:#bbb;--fill:#eee}.bad{--edge:#d55e00;--fill:#f6c3a3}\n"
    ".warning{--edge:#e69f00;--fill:#fdeebf}.good{--edge:#0072b2;--fill:#e8f2f9}\n"
    ".labelled{border-left:4px solid var(--edge);padding:.1em 0 .1em .8em;margin:.7em 0;font-size:.95em}\n"
    ".labelled b{background:var(--fill);border-radius:3px;padding:.05em .45em;margin-right:.4em}\n"
    ".scroll{overflow-x:auto;margin:.6em 0}\n"
    "table{border-collapse:collapse;font-size:.88em;font-variant-numeric:tabular-nums}\n"
    "td{padding:.3em .8em;white-space:pre;border-top:1px solid #e4e4e4}td.right{text-align:right}\n"
    "td.bad,td.warning,td.good{background:var(--fill)}td.heading{font-weight:bold}td.faint{color:#777}\n"
    ".plots{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(440px,100%),1fr));gap:4px "
    "16px;align-items:end}\n"
    ".plots img{width:100%;height:auto;break-inside:avoid}\n";

static const char *const tone_classes[] = {
    [TONE_PLAIN] = "plain",     [TONE_HEADING] = "heading", [TONE_BAD] = "bad",
    [TONE_WARNING] = "warning", [TONE_GOOD] = "good",       [TONE_FAINT] = "faint"};

static void write_lines(FILE *out, const char *label, const char *text)
{
    struct words lines = words_split(text, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const bool labelled = i == 0 && *label, command = strncmp(lines.items[i], "$ ", 2) == 0;
        if (!labelled && !*lines.items[i])
            continue;
        fputs("<p>", out);
        if (labelled)
            xml_write_between(out, "<b>", label, "</b>");
        xml_write_between(out, command ? "<code>" : "", lines.items[i] + (command ? 2 : 0),
                          command ? "</code></p>\n" : "</p>\n");
    }
    words_free(&lines);
}

static void write_table(FILE *out, const struct table *table, int last_rank)
{
    fputs("<div class=\"scroll\"><table>\n", out);
    for (size_t i = 0; i < table->count; i++) {
        const struct table_cell *const cell = &table->cells[i];
        if (cell->rank > last_rank)
            continue;
        const bool right = table->alignment[size_min(cell->column, strlen(table->alignment) - 1)] == 'r';
        fprintf(out, "%s<td class=\"%s%s\">", cell->column ? "" : "<tr>", tone_classes[cell->tone],
                right ? " right" : "");
        xml_write_between(out, "", cell->text,
                          i + 1 == table->count || cell[1].row != cell->row ? "</td></tr>\n" : "</td>");
    }
    fputs("</table></div>\n", out);
    const size_t hidden = table_rows_above(table, last_rank);
    if (hidden)
        fprintf(out, "<p class=\"note\">And %s more; --all lists every one.</p>\n", digits_grouped(hidden).text);
}

static void write_base64(FILE *out, const unsigned char *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < length; i += 3) {
        const size_t count = size_min(length - i, 3);
        uint32_t bits = 0;
        for (size_t k = 0; k < count; k++)
            bits |= (uint32_t)bytes[i + k] << (16 - 8 * k);
        char word[] = "====";
        for (size_t k = 0; k <= count; k++)
            word[k] = digits[bits >> (18 - 6 * k) & 63];
        fputs(word, out);
    }
}

/* A map's thousands of cells are smaller as PNG. */
static bool write_image(FILE *out, const struct chart *chart, const char *description, struct error *error)
{
    struct text picture = {0};
    const bool ok = chart_render(chart, chart->has_maps ? MEDIUM_PNG : MEDIUM_SVG, &picture, error);
    xml_write_between(out, "<img alt=\"", description, "\" src=\"data:image/");
    fputs(chart->has_maps ? "png;base64," : "svg+xml;base64,", out);
    write_base64(out, (const unsigned char *)text_string(&picture), picture.length);
    fputs("\">\n", out);
    text_free(&picture);
    return ok;
}

/* Each panel is an image of its own, so that a phone can stack what a desktop shows side by side. Charts differ, so
 * each may take more than an even share of the room that is left. */
static bool write_chart(FILE *out, const struct chart *chart, size_t charts_left, struct error *error)
{
    const size_t used = (size_t)ftell(out), room = PICTURE_BYTES - size_min(used, PICTURE_BYTES);
    const size_t limit = used + size_min(room, 3 * room / charts_left);
    char nothing[] = "";
    if (!chart->panel_count)
        return true;
    xml_write_between(out, "<h3>", chart->title, "</h3>\n");
    xml_write_between(out, "<p class=\"note\">", chart->note, "</p>\n<div class=\"plots\">\n");
    size_t drawn = 0;
    bool ok = true;
    for (; ok && drawn < chart->panel_count && (size_t)ftell(out) < limit; drawn++) {
        const bool alone = chart->panel_count == 1;
        const struct chart one = {.title = nothing,
                                  .note = nothing,
                                  .columns = 1,
                                  .has_maps = chart->has_maps,
                                  .width = alone ? WIDE_IMAGE_WIDTH : IMAGE_WIDTH,
                                  .panel_height = chart->has_maps || alone ? MAP_HEIGHT : CURVES_HEIGHT,
                                  .panels = &chart->panels[drawn],
                                  .panel_count = 1};
        ok = write_image(out, &one, *one.panels[0]->title ? one.panels[0]->title : chart->title, error);
    }
    fputs("</div>\n", out);
    if (drawn < chart->panel_count)
        fprintf(out,
                "<p class=\"note\">%zu of these plots are left out to keep the page small; --plot draws them.</p>\n",
                chart->panel_count - drawn);
    return ok;
}

static void write_part(FILE *out, const struct part *part, int last_rank)
{
    if (part->kind == PART_TABLE) {
        write_table(out, &part->table, last_rank);
    } else if (part->kind == PART_CODE) {
        xml_write_between(out, "<pre>", part->text, "</pre>\n");
    } else if (part->kind == PART_HEADING) {
        if (*part->label)
            xml_write_between(out, "<h2>", part->label, "</h2>\n");
        write_lines(out, "", part->text);
    } else if (part->kind == PART_PARAGRAPH) {
        fprintf(out, "<div class=\"%s%s\">", part->indent ? "labelled " : "", tone_classes[part->tone]);
        write_lines(out, part->label + strspn(part->label, " "), part->text);
        fputs("</div>\n", out);
    }
}

static bool write_body(FILE *out, const struct report *report, enum page_content content, struct error *error)
{
    const int last_rank = report->lists_all ? RANK_ALL : RANK_LAST_ON_PAGE;
    size_t charts = 0, hidden = 0;
    for (size_t i = 0; i < report->part_count; i++)
        charts += report->parts[i]->kind == PART_CHART;
    const size_t pictures = charts || content == WITHOUT_PICTURES ? 0 : report->picture_count;
    int section_rank = RANK_ESSENTIAL;
    bool ok = true;
    for (size_t i = 0; ok && i < report->part_count; i++) {
        const struct part *const part = report->parts[i];
        section_rank = part->kind == PART_HEADING ? part->rank : section_rank;
        if (section_rank > last_rank || part->rank > last_rank)
            hidden += part->kind == PART_HEADING || section_rank <= last_rank;
        else if (part->kind == PART_CHART && content == WITH_PICTURES)
            ok = write_chart(out, &part->chart, charts--, error);
        else
            write_part(out, part, last_rank);
    }
    if (hidden)
        fprintf(out, "<p class=\"note\">--all shows %s more item%s.</p>\n", digits_grouped(hidden).text,
                plural(hidden));
    for (size_t i = 0; ok && i < pictures; i++)
        ok = write_chart(out, &report->pictures[i].chart, pictures - i, error);
    return ok;
}

bool write_html(FILE *out, const struct report *report, enum page_content content, struct error *error)
{
    const char *const title = report->title ? report->title : "actprec";
    struct text_stream memory;
    FILE *const page = text_stream_open(&memory);
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n",
          page);
    xml_write_between(page, "<title>", title, "</title>\n");
    fprintf(page, "<style>\n%s</style>\n</head>\n<body>\n", style);
    xml_write_between(page, "<h1>", title, "</h1>\n");
    if (content == WITH_PICTURES)
        xml_write_between(page, "<p class=\"note\">Made by actprec " ACTPREC_RELEASE " with <code>", report->command,
                          "</code></p>\n");
    if (report->summary.length)
        xml_write_between(page, "<h2>In short</h2>\n<p>", text_string(&report->summary), "</p>\n");
    const bool ok = write_body(page, report, content, error);
    fputs("</body>\n</html>\n", page);
    char *const text = text_stream_close(&memory);
    if (ok)
        fputs(text, out);
    free(text);
    return ok;
}
