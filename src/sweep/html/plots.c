/* The page's plots. Each panel is an image of its own, so that a phone can stack what a desktop shows side by side. */
#include "base/memory.h"
#include "sweep/html/parts.h"

#include <stdlib.h>

enum { IMAGE_WIDTH = 460, CURVES_HEIGHT = 170, MAP_HEIGHT = 320 };

static void add_base64(struct text *page, const unsigned char *bytes, size_t length)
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
        text_add_bytes(page, word, 4);
    }
}

/* A map's thousands of cells are smaller as PNG. */
static bool add_image(struct text *page, struct panel **panel, const char *heading, bool is_map, struct error *error)
{
    char nothing[] = "";
    const struct chart chart = {.title = nothing,
                                .command = nothing,
                                .note = nothing,
                                .columns = 1,
                                .width = IMAGE_WIDTH,
                                .panel_height = is_map ? MAP_HEIGHT : CURVES_HEIGHT,
                                .panels = panel,
                                .panel_count = 1};
    struct text picture = {0};
    const bool ok = chart_render(&chart, is_map ? MEDIUM_PNG : MEDIUM_SVG, &picture, error);
    text_printf(page, "<img alt=\"%s: ", heading);
    html_add_text(page, (*panel)->title);
    text_printf(page, "\" src=\"data:image/%s;base64,", is_map ? "png" : "svg+xml");
    add_base64(page, (const unsigned char *)text_string(&picture), picture.length);
    text_add(page, "\">\n");
    text_free(&picture);
    return ok;
}

/* Frees the chart. The page stops growing once it is `limit` long. */
static bool add_chart(struct text *page, struct chart *chart, bool is_map, size_t limit, struct error *error)
{
    html_add_element(page, "h3", chart->title);
    html_add_element(page, "p class=\"note\"", chart->note);
    text_add(page, "\n<div class=\"plots\">\n");
    size_t drawn = 0;
    bool ok = true;
    for (; ok && drawn < chart->panel_count && page->length < limit; drawn++)
        ok = add_image(page, &chart->panels[drawn], chart->title, is_map, error);
    text_add(page, "</div>\n");
    if (drawn < chart->panel_count)
        text_printf(
            page,
            "<p class=\"note\">%zu of these plots are left out to keep the page small; <code>actprec plot</code> "
            "draws them.</p>\n",
            chart->panel_count - drawn);
    chart_free(chart);
    return ok;
}

bool html_add_plots(struct text *page, const struct subject *subject, const struct sweep_plots *plots, size_t budget,
                    struct error *error)
{
    const size_t limit = page->length + budget;
    bool sampled = false;
    for (struct group group = {0}; subject_next_group(subject, &group);) {
        sampled |= group.lead->spec->samples > 0;
    }
    if (sampled)
        text_add(page,
                 "<p class=\"note\">Formats whose inputs are too many to try are sampled, and have no plots.</p>\n");
    struct chart windows = chart_new("The input scales at which each format works", NULL);
    plot_saturation(&windows, subject, &plots->saturations[subject->functions - subject->sweep->functions.items]);
    struct chart errors = chart_new("Error in units in the last place (ULP)", NULL);
    plot_error(&errors, subject, plots->bins);
    const bool ok =
        (!windows.panel_count || add_chart(page, &windows, false, limit, error)) &&
        (!errors.panel_count || add_chart(page, &errors, function_input_count(subject->functions) > 1, limit, error));
    chart_free(&windows);
    chart_free(&errors);
    return ok;
}
