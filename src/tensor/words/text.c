/* The summary, then a line for each tensor, worst first, then the recipes side by side, and what to do. */
#include "base/memory.h"
#include "tensor/words/phrases.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LINES = 60, MOST_ROWS = 20, FEWEST_RECIPE_ROWS = 12 };

struct writer {
    struct page page;
    const struct tensor_report *report;
    const struct summary *summary;
    const struct words *failures;
    size_t rows, formats; /* the most that a table lists, and the formats that have one */
};

static void print_gate(const struct writer *writer)
{
    const struct words *const failures = writer->failures;
    const size_t shown = size_min(failures->count, writer->rows);
    page_write(&writer->page, failures->count ? TONE_BAD : TONE_GOOD,
               failures->count ? "The gate failed.\n" : "The gate passed.\n");
    for (size_t i = 0; i < shown; i++)
        page_paragraph(&writer->page, LABEL_COLUMN, TONE_BAD, "FAIL", failures->items[i]);
    if (failures->count > shown)
        fprintf(writer->page.out, "%*sand %zu more; --all lists them\n", LABEL_COLUMN, "", failures->count - shown);
    fputc('\n', writer->page.out);
}

static void add_headings(struct grid *grid, const char *list)
{
    struct words headings = words_split(list, ',');
    for (size_t i = 0; i < headings.count; i++)
        grid_cell(grid, TONE_FAINT, "%s", headings.items[i]);
    words_free(&headings);
}

static void add_share(struct grid *grid, struct extreme share, bool alarming)
{
    grid_cell(grid, alarming ? TONE_WARNING : TONE_PLAIN, "%s", digits_share(share.value).text);
}

/* A table of many columns stays in one piece, however long the names are. */
static void print_grid(const struct writer *writer, struct grid *grid)
{
    grid_print(grid, &writer->page, grid->cells[grid->count - 1].column);
}

static bool has_steps(const struct tensor_report *report)
{
    const struct tensor_result *const first = report->rankings.trend.first;
    return first && first->name;
}

static void add_trend(struct grid *grid, const struct ranked_layer *ranked)
{
    const struct layer *const layer = ranked->layer;
    const double step = layer->first->casts[ranked->shown.storage].first_saturated_step;
    grid_cell(grid, TONE_PLAIN, "%s -> %s", digits_magnitude(layer->first->amax).text,
              digits_magnitude(layer->last->amax).text);
    grid_cell(grid, TONE_PLAIN, "%s", isnan(step) ? "never" : phrase_printf("step %s", digits_exact(step).text).text);
}

static void add_layer(struct grid *grid, const struct tensor_report *report, const struct ranked_layer *ranked)
{
    const struct layer *const layer = ranked->layer;
    const struct recipe *const best = &report->analysis.storages.items[ranked->best.storage].recipe;
    const double headroom = layer->peak->casts[ranked->shown.storage].headroom;
    grid_cell(grid, TONE_PLAIN, "%s", phrase_tensor(layer->first).text);
    grid_cell(grid, layer->nonfinite ? TONE_BAD : TONE_PLAIN, "%s",
              layer->nonfinite ? "inf/NaN" : digits_magnitude(layer->peak->amax).text);
    grid_cell(grid, ranked->overflows ? TONE_BAD : TONE_PLAIN, "%s",
              digits_magnitude(layer->nonfinite ? NAN : headroom).text);
    add_share(grid, ranked->shown.saturated_share, ranked->overflows);
    add_share(grid, ranked->shown.lost_share, ranked->shown.lost_share.value > NOTABLE_LOSS);
    if (has_steps(report))
        add_trend(grid, ranked);
    if (ranked->best.held)
        grid_cell(grid, TONE_GOOD, "%s", best->kind == RECIPE_NONE ? "no scaling" : best->name);
    else
        grid_cell(grid, TONE_BAD, "not held");
    grid_end_row(grid);
}

static void print_layers(const struct writer *writer, const struct format_ranking *ranking)
{
    const struct tensor_report *const report = writer->report;
    const size_t layers = report->rankings.layer_count, shown = size_min(layers, writer->rows);
    char *const caption = string_printf("Magnitudes %s; shares of the non-zeros, under %s.", phrase_stage(report).text,
                                        phrase_recipe(report, ranking->shown->storage).text);
    page_paragraph(&writer->page, LABEL_COLUMN, TONE_HEADING, ranking->format->name, caption);
    free(caption);
    struct grid grid = {.alignment = has_steps(report) ? "lrrrrrrl" : "lrrrrl"};
    add_headings(&grid, "tensor,largest,headroom,saturated,lost");
    add_headings(&grid, has_steps(report) ? "first -> last,saturates,best recipe" : "best recipe");
    grid_end_row(&grid);
    for (size_t i = 0; i < shown; i++)
        add_layer(&grid, report, &ranking->layers[i]);
    print_grid(writer, &grid);
    if (shown < layers)
        fprintf(writer->page.out, "  and %s more, none of them worse; --all lists every one\n",
                digits_grouped(layers - shown).text);
    fputc('\n', writer->page.out);
}

static void add_recipe(struct grid *grid, const struct tensor_report *report, const struct assessment *recipe)
{
    const struct storage *const storage = &report->analysis.storages.items[recipe->storage];
    const struct held_limits *const limits = &storage->limits;
    const size_t layers = report->rankings.layer_count;
    grid_cell(grid, TONE_PLAIN, "%s", storage->format.name);
    grid_cell(grid, TONE_PLAIN, "%s", storage->recipe.name);
    add_share(grid, recipe->relative_error, recipe->relative_error.value > limits->relative_error);
    add_share(grid, recipe->bias, fabs(recipe->bias.value) > limits->bias);
    add_share(grid, recipe->saturated_share, false);
    add_share(grid, recipe->lost_share, recipe->lost_share.value > NOTABLE_LOSS);
    add_share(grid, recipe->lost_mass, recipe->lost_mass.value > limits->lost_mass);
    const enum tone tone = recipe->held == layers ? TONE_GOOD : TONE_BAD;
    if (layers == 1)
        grid_cell(grid, tone, "%s", recipe->held ? "yes" : "no");
    else
        grid_cell(grid, tone, "%zu of %zu", recipe->held, layers);
    grid_end_row(grid);
}

/* Where there is no room for all, each format keeps its recommended recipe. */
static void print_recipes(const struct writer *writer)
{
    const struct tensor_report *const report = writer->report;
    const struct format_ranking *const formats = report->rankings.formats, *const end =
                                                                               formats + report->rankings.format_count;
    const size_t room = size_max(writer->rows, size_min(FEWEST_RECIPE_ROWS, writer->rows * 4));
    size_t total = 0, shown = 0;
    for (const struct format_ranking *ranking = formats; ranking < end; ranking++)
        total += ranking->recipe_count;
    page_paragraph(&writer->page, LABEL_COLUMN, TONE_HEADING, "Recipes",
                   report->analysis.result_count > 1
                       ? "Each figure at its worst. Held: not much worse than a plain Gaussian in that format."
                       : "Held: not much worse than a plain Gaussian in that format.");
    struct grid grid = {.alignment = "llr"};
    add_headings(&grid, "format,scaling,error,bias,saturated,lost,lost mass,held");
    grid_end_row(&grid);
    for (const struct format_ranking *ranking = formats; ranking < end; ranking++) {
        for (size_t i = 0; i < ranking->recipe_count && shown < room; i++) {
            if (total <= room || &ranking->recipes[i] == ranking->chosen) {
                add_recipe(&grid, report, &ranking->recipes[i]);
                shown++;
            }
        }
    }
    print_grid(writer, &grid);
    if (shown < total)
        fprintf(writer->page.out, "  and %zu more; --all lists every one\n", total - shown);
    fputc('\n', writer->page.out);
}

static void print_advice(const struct writer *writer)
{
    const char *label = "What to do";
    for (size_t i = 0; i < writer->summary->count; i++) {
        if (strcmp(writer->summary->findings[i].kind, "advice") == 0) {
            page_paragraph(&writer->page, LABEL_COLUMN, TONE_HEADING, label, writer->summary->findings[i].text);
            label = "";
        }
    }
}

static void print_report(const struct writer *writer)
{
    const struct tensor_rankings *const rankings = &writer->report->rankings;
    summary_print(&writer->page, text_string(&writer->summary->text));
    if (writer->report->verdict.active)
        print_gate(writer);
    for (size_t i = 0; writer->rows && i < size_min(rankings->format_count, writer->formats); i++)
        print_layers(writer, &rankings->formats[i]);
    if (writer->rows && rankings->has_nonzeros)
        print_recipes(writer);
    print_advice(writer);
}

static size_t lines_of(struct writer writer)
{
    char *text = NULL;
    size_t size = 0, lines = 0;
    writer.page.out = open_memstream(&text, &size);
    if (!writer.page.out)
        return SIZE_MAX;
    print_report(&writer);
    fclose(writer.page.out);
    for (size_t i = 0; i < size; i++)
        lines += text[i] == '\n';
    free(text);
    return lines;
}

/* Shortens the tables until the report fits; then does without some of them. */
static void fit_page(struct writer *writer)
{
    enum { FEWEST_ROWS = 3 };
    writer->rows = MOST_ROWS;
    writer->formats = FORMATS_IN_DETAIL;
    while (writer->rows && lines_of(*writer) > MOST_LINES) {
        if (writer->rows == FEWEST_ROWS && writer->formats > 1)
            writer->formats--;
        else
            writer->rows--;
    }
}

void tensor_text(FILE *out, const struct tensor_report *report, bool all)
{
    struct summary summary = tensor_summary(report);
    struct words failures = tensor_failures(report);
    struct writer writer = {page_on(out), report, &summary, &failures, UINT32_MAX, UINT32_MAX};
    if (!all)
        fit_page(&writer);
    print_report(&writer);
    words_free(&failures);
    summary_free(&summary);
}
