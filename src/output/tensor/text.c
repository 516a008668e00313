/* The answer, then each tensor's ranking, worst tensor first, then the recommendation. */
#include "output/tensor/report.h"

#include "base/memory.h"
#include "output/style.h"

#include <math.h>
#include <stdlib.h>

enum { FAILURES_SHOWN = 20, LABEL_WIDTH = 6 };

struct report {
    struct page page;
    const struct tensor_analysis *analysis;
    const struct tensor_rankings *rankings;
};

static struct digits digits_share(double share)
{
    if (isinf(share))
        return (struct digits){"not finite"};
    return share > 1 ? digits_rounded(share, 3) : digits_probability(share, false);
}

static void add_storage(struct text *text, const struct report *report, const struct assessment *assessment)
{
    const struct storage *const storage = &report->analysis->storages[assessment->storage];
    if (storage->recipe.kind == RECIPE_NONE)
        text_printf(text, "%s with no scaling", storage->format.name);
    else
        text_printf(text, "%s with %s scaling", storage->format.name, storage->recipe.name);
}

static void add_figures(struct text *text, const struct report *report, const struct assessment *assessment)
{
    text_printf(text, "%s%s error, %s of the non-zeros lost", report->analysis->result_count > 1 ? "at worst " : "",
                isinf(assessment->error) ? "unbounded" : digits_share(assessment->error).text,
                assessment->loss > 0 ? digits_share(assessment->loss).text : "none");
}

static void print_text(const struct report *report, struct text *text)
{
    page_paragraph(&report->page, 0, TONE_PLAIN, "", text_string(text));
    text_free(text);
}

static bool has_nonzeros(const struct tensor_analysis *analysis)
{
    for (size_t i = 0; i < analysis->result_count; i++)
        if (analysis->results[i]->nonzeros)
            return true;
    return false;
}

static void print_answer(const struct report *report)
{
    const struct tensor_analysis *const analysis = report->analysis;
    const struct assessment *const choice = report->rankings->choice;
    struct text text = {0};
    if (analysis->functions.count)
        text_printf(&text, "%s of ", analysis->functions.items->label);
    text_printf(&text, "%s tensor%s: ", digits_grouped(analysis->result_count).text,
                analysis->result_count > 1 ? "s" : "");
    if (!has_nonzeros(analysis)) {
        text_add(&text, "every element is zero or not finite.");
    } else {
        text_add(&text, choice->failures ? "not held by anything tried; the closest is " : "held by ");
        add_storage(&text, report, choice);
        text_add(&text, ".");
    }
    print_text(report, &text);
}

static void print_gate(const struct report *report, const struct tensor_verdict *verdict)
{
    const struct words failures = verdict->failures;
    page_write(&report->page, failures.count ? TONE_BAD : TONE_GOOD,
               failures.count ? "The gate failed.\n" : "The gate passed.\n");
    for (size_t i = 0; i < size_min(failures.count, FAILURES_SHOWN); i++)
        page_paragraph(&report->page, LABEL_WIDTH, TONE_BAD, "FAIL", failures.items[i]);
    if (failures.count > FAILURES_SHOWN)
        fprintf(report->page.out, "%*sand %zu more; --json marks every row\n", LABEL_WIDTH, "",
                failures.count - FAILURES_SHOWN);
}

static void add_headings(struct grid *grid, const char *list)
{
    struct words headings = words_split(list, ',');
    for (size_t i = 0; i < headings.count; i++)
        grid_cell(grid, TONE_FAINT, "%s", headings.items[i]);
    grid_end_row(grid);
    words_free(&headings);
}

static void print_ranking(const struct report *report, const struct ranking *ranking)
{
    struct grid grid = {.alignment = ranking->result ? "llrrrrl" : "llr"};
    add_headings(&grid, ranking->result ? "format,scaling,error,non-zeros lost,lost,saturated,held"
                                        : "format,scaling,worst error,most non-zeros lost,tensors held");
    for (const struct assessment *assessment = ranking->assessments; assessment < ranking->assessments + ranking->count;
         assessment++) {
        const struct storage *const storage = &report->analysis->storages[assessment->storage];
        const enum tone tone = assessment->failures ? TONE_BAD : TONE_GOOD;
        grid_cell(&grid, TONE_PLAIN, "%s", storage->format.name);
        grid_cell(&grid, TONE_PLAIN, "%s", storage->recipe.name);
        grid_cell(&grid, TONE_PLAIN, "%s", digits_share(assessment->error).text);
        grid_cell(&grid, assessment->loss > tolerable_loss ? TONE_WARNING : TONE_PLAIN, "%s",
                  digits_share(assessment->loss).text);
        if (ranking->result) {
            const struct cast_figures *const cast = &ranking->result->casts[assessment->storage];
            grid_cell(&grid, TONE_PLAIN, "%s", digits_grouped(cast->lost).text);
            grid_cell(&grid, TONE_PLAIN, "%s", digits_grouped(cast->saturated).text);
            grid_cell(&grid, tone, "%s", assessment->failures ? "no" : "yes");
        } else {
            const size_t count = report->analysis->result_count;
            grid_cell(&grid, tone, "%zu of %zu", count - assessment->failures, count);
        }
        grid_end_row(&grid);
    }
    grid_print(&grid, &report->page, 2);
}

static void print_heading(const struct report *report, const char *heading)
{
    fputc('\n', report->page.out);
    page_write(&report->page, TONE_HEADING, heading);
    fputc('\n', report->page.out);
}

static void print_tensor(const struct report *report, const struct ranking *ranking)
{
    const struct tensor_result *const result = ranking->result;
    print_heading(report, result->label);
    struct text text = {0};
    text_printf(&text, "%s in %s; largest magnitude %s; %s zero", result->shape, result->format.name,
                digits_rounded(result->amax, 5).text,
                result->true_zero ? digits_share((double)result->true_zero / (double)result->elements).text : "none");
    if (result->nonfinite)
        text_printf(&text, "; %s infinite or NaN, and left out", digits_grouped(result->nonfinite).text);
    page_paragraph(&report->page, 2, TONE_PLAIN, "", text_string(&text));
    text_free(&text);
    if (result->nonzeros)
        print_ranking(report, ranking);
}

static const char *wider_formats(const struct format *format)
{
    if (format->exp_bits < 4)
        return "fp8";
    return format->exp_bits == 4 ? "e5m2,bf16" : "bf16";
}

static void add_way_out(struct text *text, const struct report *report)
{
    const struct storage *const storage = &report->analysis->storages[report->rankings->choice->storage];
    if (!storage->recipe.block && format_width(&storage->format) <= 8)
        text_add(text, " Try a scale for each block (--scaling block:32,mx:ceil), or a wider format.");
    else if (storage->format.exp_bits < 8)
        text_printf(text,
                    " Try a format with more range (--fmt %s), unless the smallest values are of no use to the model.",
                    wider_formats(&storage->format));
}

static void print_recommendation(const struct report *report)
{
    const struct tensor_rankings *const rankings = report->rankings;
    struct text text = {0};
    text_printf(&text,
                "\nRecipes are ranked by the relative L2 error plus the share of non-zeros stored as zero, since a few "
                "outliers can dominate the norm. A tensor is held if at most %s of its non-zeros are lost and the "
                "error is no more than rounding can explain.",
                digits_share(tolerable_loss).text);
    print_text(report, &text);
    print_heading(report, "Recommendation");
    text_add(&text,
             rankings->choice->failures ? "Nothing tried holds all the data. The least harm is done by " : "Use ");
    add_storage(&text, report, rankings->choice);
    text_add(&text, ": ");
    add_figures(&text, report, rankings->choice);
    text_add(&text, ".");
    if (rankings->choice->failures)
        add_way_out(&text, report);
    if (rankings->simpler) {
        text_add(&text, " If you want one scale for each tensor, ");
        add_storage(&text, report, rankings->simpler);
        text_add(&text, " will do: ");
        add_figures(&text, report, rankings->simpler);
        text_add(&text, ".");
    }
    page_paragraph(&report->page, 2, TONE_PLAIN, "", text_string(&text));
    text_free(&text);
}

void tensor_text(FILE *out, const struct tensor_analysis *analysis, const struct tensor_rankings *rankings,
                 const struct tensor_verdict *verdict)
{
    const struct report report = {page_on(out), analysis, rankings};
    print_answer(&report);
    if (verdict->active)
        print_gate(&report, verdict);
    for (size_t i = 0; i < rankings->tensor_count; i++)
        print_tensor(&report, &rankings->tensors[i]);
    if (!has_nonzeros(analysis))
        return;
    if (rankings->tensor_count > 1) {
        print_heading(&report, "All the tensors (above, the worst come first)");
        print_ranking(&report, &rankings->overall);
    }
    print_recommendation(&report);
}
