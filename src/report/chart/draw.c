/* From a chart to the bytes of a picture, and to a file. */
#include "base/memory.h"
#include "base/names.h"
#include "base/outfile.h"
#include "report/chart/gnuplot.h"
#include "report/chart/script.h"

#include <string.h>

bool chart_medium(const char *path, enum medium *medium, struct error *error)
{
    static const char *const endings[] = {
        [MEDIUM_PNG] = ".png", [MEDIUM_SVG] = ".svg", [MEDIUM_PDF] = ".pdf", [MEDIUM_SCRIPT] = ".gp"};
    const char *const ending = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (names_equal(ending, endings[i])) {
            *medium = (enum medium)i;
            return true;
        }
    *medium = MEDIUM_TERMINAL;
    if (!path || strcmp(path, "-") == 0 || strncmp(path, "/dev/", 5) == 0)
        return true;
    return fail_input(error, "cannot tell what to draw from the name '%.200s'; end it in .png, .svg, .pdf or .gp",
                      path);
}

bool chart_ready(enum medium medium, struct error *error)
{
    struct text answer = {0};
    const bool ok = medium == MEDIUM_SCRIPT || gnuplot_run("set print '-'\nprint GPVAL_VERSION\n", &answer, error);
    text_free(&answer);
    return ok;
}

static void write_trimmed(const char *lines, FILE *out)
{
    while (*lines) {
        const char *const end = lines + strcspn(lines, "\n");
        int length = (int)(end - lines);
        while (length && lines[length - 1] == ' ')
            length--;
        fprintf(out, "%.*s\n", length, lines);
        lines = *end ? end + 1 : end;
    }
}

bool chart_render(const struct chart *chart, enum medium medium, struct text *picture, struct error *error)
{
    if (chart->panel_count > MAX_PANELS)
        return fail_input(error, "the picture would have %zu panels, and %d is the most; draw fewer at a time",
                          chart->panel_count, MAX_PANELS);
    struct text script = {0};
    chart_script(chart, medium, medium == MEDIUM_SCRIPT ? picture : &script);
    const bool ok = medium == MEDIUM_SCRIPT || gnuplot_run(text_string(&script), picture, error);
    text_free(&script);
    return ok;
}

bool chart_draw(const struct chart *chart, enum medium medium, FILE *out, struct error *error)
{
    struct text picture = {0};
    const bool ok = chart_render(chart, medium, &picture, error);
    if (ok && medium == MEDIUM_TERMINAL)
        write_trimmed(text_string(&picture), out);
    else if (ok)
        fwrite(text_string(&picture), 1, picture.length, out);
    text_free(&picture);
    return ok;
}
