#include "sweep/gate/text.h"

#include "report/style.h"
#include "sweep/gate/words.h"

#include <math.h>
#include <stdlib.h>

static void print_taken(const struct page *page, int indent, enum tone tone, const char *label, char *text)
{
    page_paragraph(page, indent, tone, label, text);
    free(text);
}

static void print_checks(const struct page *page, const struct gate *gate)
{
    struct grid grid = {.alignment = "llr"};
    static const char *const headings[] = {"", "check", "rows", "failed", "max ULP"};
    for (size_t i = 0; i < sizeof headings / sizeof *headings; i++)
        grid_cell(&grid, TONE_HEADING, "%s", headings[i]);
    grid_end_row(&grid);
    const struct verdict *verdict = gate->verdicts;
    for (size_t i = 0; i < gate->check_count; i++) {
        const struct check *const check = &gate->checks[i];
        const char *const *const given = check->sweep->request.text;
        size_t failed = 0;
        double max_ulp = NAN;
        for (size_t k = 0; k < check->sweep->row_count; k++, verdict++) {
            failed += verdict->failures.count > 0;
            max_ulp = fmax(max_ulp, verdict->max_ulp);
        }
        grid_cell(&grid, failed ? TONE_BAD : TONE_GOOD, failed ? "FAIL" : "ok");
        grid_cell(&grid, TONE_PLAIN, "%.60s",
                  check->name ? check->name : given[given[SETTING_FN] ? SETTING_FN : SETTING_DEF]);
        grid_cell(&grid, TONE_PLAIN, "%zu", check->sweep->row_count);
        grid_cell(&grid, TONE_PLAIN, "%zu", failed);
        grid_cell(&grid, TONE_PLAIN, "%s", digits_ulp(max_ulp).text);
        grid_end_row(&grid);
    }
    fputc('\n', page->out);
    grid_print(&grid, page, 2);
}

static void print_verdict(const struct page *page, const struct verdict *verdict)
{
    const bool failed = verdict->failures.count > 0;
    fputc('\n', page->out);
    print_taken(page, VERDICT_COLUMN, failed ? TONE_BAD : TONE_GOOD, failed ? "FAIL" : "Better",
                key_title(&verdict->key));
    if (failed)
        print_taken(page, VERDICT_COLUMN, TONE_PLAIN, "", verdict_account(verdict));
    for (size_t i = 0; i < verdict->improvements.count; i++)
        print_taken(page, VERDICT_COLUMN, TONE_GOOD, failed && i == 0 ? "Better" : "",
                    remark_sentence(verdict, &verdict->improvements.items[i]));
}

void gate_print(FILE *out, const struct gate *gate, enum gate_detail detail)
{
    const struct page page = page_on(out);
    char *const headline = gate_headline(gate);
    page_write(&page, gate->failed ? TONE_BAD : TONE_GOOD, headline);
    fputc('\n', out);
    free(headline);
    gate_print_verdicts(out, gate, detail);
}

void gate_print_verdicts(FILE *out, const struct gate *gate, enum gate_detail detail)
{
    const struct page page = page_on(out);
    if (gate->check_count && detail == GATE_WITH_CHECKS)
        print_checks(&page, gate);
    for (size_t i = 0; i < gate->verdict_count; i++)
        if (gate->verdicts[i].failures.count)
            print_verdict(&page, &gate->verdicts[i]);
    for (size_t i = 0; i < gate->verdict_count; i++)
        if (!gate->verdicts[i].failures.count && gate->verdicts[i].improvements.count)
            print_verdict(&page, &gate->verdicts[i]);
    for (size_t i = 0, printed = 0; i < gate->check_count; i++) {
        for (size_t k = 0; k < gate->checks[i].rules.waivers.count; k++) {
            const struct waiver *const waiver = &gate->checks[i].rules.waivers.items[k];
            fputs(printed++ ? "" : "\n", out);
            print_taken(&page, VERDICT_COLUMN, waiver->needed ? TONE_FAINT : TONE_WARNING,
                        waiver->needed ? "Waived" : "Unused", waiver_sentence(&gate->checks[i], waiver));
        }
    }
}
