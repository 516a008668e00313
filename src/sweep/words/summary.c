#include "sweep/words/summary.h"

#include "base/memory.h"
#include "report/style.h"
#include "sweep/words/tables.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

enum { MOST_NAMED = 12 };

/* A paragraph about one function, as it is written. */
struct paragraph {
    struct text text;
    struct sweep_report *report;
    const struct sweep *sweep;
    const struct function *function;
};

PRINTF_LIKE(2, 3) static void add_sentence(struct text *text, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    text_add(text, text->length ? " " : "");
    text_vprintf(text, pattern, arguments);
    va_end(arguments);
}

typedef bool finding_test(const struct row_finding *finding);

static bool is_likely(const struct row_finding *finding)
{
    return finding->severity < SEVERITY_REMOTE;
}

static bool is_formula_fault(const struct row_finding *finding)
{
    return finding_traits[finding->kind].blame == BLAME_FORMULA && finding->severity <= SEVERITY_REMOTE;
}

static bool is_likely_formula_fault(const struct row_finding *finding)
{
    return is_likely(finding) && is_formula_fault(finding);
}

static bool is_likely_lead_fault(const struct row_finding *finding)
{
    return is_likely_formula_fault(finding) && finding->leads;
}

static bool is_likely_error(const struct row_finding *finding)
{
    return is_likely(finding) && finding->kind == FINDING_ERROR;
}

static bool is_likely_limit(const struct row_finding *finding)
{
    return is_likely(finding) && !is_formula_fault(finding);
}

static bool is_nonfinite(const struct row_finding *finding)
{
    return finding->kind == FINDING_NONFINITE;
}

static bool is_overflow(const struct row_finding *finding)
{
    return finding->kind == FINDING_OVERFLOW;
}

static bool is_left_out(const struct row_finding *finding)
{
    return finding->kind == FINDING_UNDEFINED || finding->kind == FINDING_UNDECIDED;
}

static struct told_finding *worst_that(const struct paragraph *paragraph, finding_test *passes)
{
    for (size_t i = 0; i < paragraph->report->count; i++) {
        struct told_finding *const told = &paragraph->report->items[i];
        if (told_function(told) == paragraph->function && passes(told->worst))
            return told;
    }
    return NULL;
}

/* The other formats in which the same kind of thing is as likely. */
static void add_other_formats(struct paragraph *paragraph, const struct told_finding *told)
{
    struct words own = {0}, others = {0};
    for (size_t i = 0; i < told->row_count; i++)
        words_add_once(&own, told->rows[i]->spec->format.name);
    for (const struct told_finding *other = told + 1; other < paragraph->report->items + paragraph->report->count;
         other++)
        for (size_t i = 0; i < other->row_count; i++)
            if (told_function(other) == paragraph->function && other->worst->kind == told->worst->kind &&
                is_likely(other->worst) && other->worst->severity == told->worst->severity &&
                !words_hold(&own, other->rows[i]->spec->format.name))
                words_add_once(&others, other->rows[i]->spec->format.name);
    if (others.count) {
        add_sentence(&paragraph->text, "This happens in ");
        text_add_list(&paragraph->text, &others, "and");
        text_add(&paragraph->text, " too.");
    }
    words_free(&own);
    words_free(&others);
}

static void tell(struct paragraph *paragraph, struct told_finding *told)
{
    if (!told || told->in_summary)
        return;
    char *const sentence = told_sentence(paragraph->sweep, told);
    add_sentence(&paragraph->text, "%s", sentence);
    free(sentence);
    add_other_formats(paragraph, told);
    told->in_summary = true;
}

/* What was measured of a function, over the rows in which something is computed. */
struct measured {
    size_t rows;
    struct words empty; /* the formats and orders with no measured input */
    uint64_t misrounded;
    double max_ulp;
    bool sampled;
};

static struct measured measured_of(const struct paragraph *paragraph)
{
    struct measured measured = {.max_ulp = NAN};
    for (struct group group = {0}; next_group(paragraph->sweep, paragraph->function, &group);) {
        for (const struct row *row = group.rows; row < group.rows + group.count; row++) {
            const struct totals *const totals = &row->tally.totals;
            measured.rows += totals->measured.count && row->spec->arithmetic.kind != ARITHMETIC_EXACT;
            measured.misrounded += totals->misrounded;
            measured.max_ulp = fmax(measured.max_ulp, totals_max_ulp(totals));
            measured.sampled |= row->spec->samples > 0;
        }
        if (!group.lead->tally.totals.measured.count) {
            const bool value = group.lead->spec->order == ORDER_VALUE;
            APPEND(measured.empty.items, measured.empty.count,
                   string_printf("%s%s%s%s", value ? "" : "the ", group.lead->spec->format.name, value ? "" : " ",
                                 value ? "" : order_words(group.lead->spec->order)));
        }
    }
    return measured;
}

static void tell_accuracy(struct paragraph *paragraph, const struct measured *measured)
{
    const char *const who = computed_by(paragraph->sweep);
    const char *const where = measured->sampled ? " on the samples" : "";
    if (!measured->rows || worst_that(paragraph, is_formula_fault))
        return;
    if (measured->misrounded)
        add_sentence(&paragraph->text, "The %s is within %s ULP%s.", who, digits_ulp(measured->max_ulp).text, where);
    else
        add_sentence(&paragraph->text, "The %s is correctly rounded%s.", who, where);
}

static void tell_formula(struct paragraph *paragraph, const struct measured *measured)
{
    struct told_finding *const likely = worst_that(paragraph, is_likely_formula_fault);
    tell(paragraph, likely);
    /* A rare wrong sign or lost result may be the least of it, as when the code computes another function. */
    struct told_finding *const error = worst_that(paragraph, is_likely_error);
    if (error && likely->worst->severity == SEVERITY_ERROR && error->worst->leads &&
        error->worst->chance >= WINDOW_UNDERFLOW)
        tell(paragraph, error);
    if (paragraph->sweep->all_variants) {
        const struct row *const best = best_variant(paragraph->sweep, paragraph->function);
        if (best) {
            char *const arithmetic = arithmetic_words(best->spec);
            add_sentence(&paragraph->text, "With %s, the best variant for the %s is %s.", arithmetic,
                         order_words(best->spec->order), best->spec->variant);
            free(arithmetic);
        }
    } else if (likely && !worst_that(paragraph, is_likely_lead_fault) &&
               has_fp32_lead(paragraph->sweep, paragraph->function)) {
        add_sentence(&paragraph->text, "With fp32 arithmetic, no fault of the formula is likely.");
    }
    tell(paragraph, worst_that(paragraph, is_nonfinite));
    if (!likely)
        tell(paragraph, worst_that(paragraph, is_formula_fault));
    tell_accuracy(paragraph, measured);
}

static void tell_overflow(struct paragraph *paragraph)
{
    struct told_finding *const told = worst_that(paragraph, is_overflow);
    const struct sweep *const sweep = paragraph->sweep;
    if (!told) {
        if (!worst_that(paragraph, is_likely))
            add_sentence(&paragraph->text, "No result overflows%s.",
                         sweep->ranged || sweep->request.histogram || sweep->specs->samples ? " on these inputs" : "");
        return;
    }
    const struct row *const row = told->worst->row;
    if (is_likely(told->worst) || sweep->ranged || row->spec->input_count > 1) {
        tell(paragraph, told);
        return;
    }
    char *const scope = told_scope(sweep, told);
    add_sentence(&paragraph->text, "Overflow is remote: in %s it starts at x = %s.", scope,
                 input_digits(row->spec, row->onset[CLASS_OVERFLOW]).text);
    free(scope);
    told->in_summary = true;
}

/* The row whose window closes first, among those of the format that is most likely to fail, or else among all. */
static const struct row *tightest_row(const struct paragraph *paragraph)
{
    const struct told_finding *const limit = worst_that(paragraph, is_likely_limit);
    const struct row *tightest = NULL;
    for (struct group group = {0}; next_group(paragraph->sweep, paragraph->function, &group);)
        if ((!limit || strcmp(group.lead->spec->format.name, limit->worst->row->spec->format.name) == 0) &&
            isfinite(group.lead->window.hi) && (!tightest || group.lead->window.hi < tightest->window.hi))
            tightest = group.lead;
    return tightest;
}

/* The part of the row's window in which its format holds the other orders too. */
static struct window common_window(const struct paragraph *paragraph, const struct row *tightest)
{
    struct window window = tightest->window;
    for (struct group group = {0}; next_group(paragraph->sweep, paragraph->function, &group);) {
        if (strcmp(group.lead->spec->format.name, tightest->spec->format.name) == 0) {
            window.lo = fmax(window.lo, group.lead->window.lo);
            window.underflow_again = fmin(window.underflow_again, group.lead->window.underflow_again);
        }
    }
    return window;
}

static void tell_window(struct paragraph *paragraph)
{
    const struct row *const row = tightest_row(paragraph);
    if (!row)
        return;
    const struct window window = common_window(paragraph, row);
    const char *const format = row->spec->format.name, *const size =
                                                           distribution_size_name(&paragraph->sweep->distribution);
    const char *const what = window.inputs_limit ? "overflow of the inputs" : "overflow";
    const struct digits lo = digits_rounded(window.lo, 3), hi = digits_rounded(window.hi, 3),
                        risk = digits_rounded(paragraph->sweep->risk, 3);
    struct text *const text = &paragraph->text;
    if (worst_that(paragraph, is_formula_fault))
        add_sentence(text, "The %s aside,", computed_by(paragraph->sweep));
    if (window.hi == 0)
        add_sentence(text, "%s overflows too often at any %s", format, size);
    else if (window.lo >= window.hi)
        add_sentence(text, "%s suits no %s: over 1%% underflows all the way to %s %s, where %s reaches %s", format,
                     size, size, hi.text, what, risk.text);
    else if (isnan(window.lo))
        add_sentence(text, "%s keeps %s below %s up to %s %s", format, what, risk.text, size, hi.text);
    else if (window.lo > 0)
        add_sentence(text, "%s works from %s %s (1%% underflow) to %s (%s %s)", format, size, lo.text, hi.text,
                     risk.text, what);
    else
        add_sentence(text, "%s works up to %s %s (%s %s)", format, size, hi.text, risk.text, what);
    if (window.underflow_again < window.hi && window.lo < window.hi)
        text_printf(text, ", though from %s %s over 1%% of the results underflow%s", size,
                    digits_rounded(window.underflow_again, 3).text, window.lo > 0 ? " again" : "");
    text_add(text, ".");
}

char *summarise_function(struct sweep_report *report, const struct function *function)
{
    struct paragraph paragraph = {.report = report, .sweep = report->sweep, .function = function};
    struct measured measured = measured_of(&paragraph);
    tell(&paragraph, worst_that(&paragraph, is_likely));
    if (measured.empty.count) {
        add_sentence(&paragraph.text, "No error was measured in ");
        text_add_list(&paragraph.text, &measured.empty, "or");
        text_add(&paragraph.text, ": no input there has a finite result that fits.");
    }
    const struct told_finding *const overflow = worst_that(&paragraph, is_overflow);
    if (overflow && is_likely(overflow->worst))
        tell_overflow(&paragraph);
    tell(&paragraph, worst_that(&paragraph, is_likely_limit));
    if (!paragraph.text.length && !report->sweep->ranged && !report->sweep->request.histogram &&
        (overflow || worst_that(&paragraph, is_formula_fault)))
        add_sentence(&paragraph.text, "No fault is likely.");
    tell_formula(&paragraph, &measured);
    tell_overflow(&paragraph);
    if (worst_that(&paragraph, is_left_out)) {
        tell(&paragraph, worst_that(&paragraph, is_left_out));
        add_sentence(&paragraph.text, "Inputs with no known exact result are in no other figure.");
    }
    tell_window(&paragraph);
    words_free(&measured.empty);
    return text_take(&paragraph.text);
}

static void add_functions(struct text *text, const char *opening, struct words *names)
{
    if (names->count) {
        add_sentence(text, "%s ", opening);
        if (names->count > MOST_NAMED)
            text_printf(text, "%zu functions", names->count);
        else
            text_add_list(text, names, "and");
        text_add(text, ".");
    }
    words_free(names);
}

/* The worst finding of all, and then each function under the worst that is likely in it. */
static void add_overview(struct text *text, const struct sweep_report *report)
{
    static const char *const openings[] = {[SEVERITY_NONFINITE] = "Infinities, NaN or overflow are likely in",
                                           [SEVERITY_LOST] = "At least 1% of the results are lost to zero in",
                                           [SEVERITY_ERROR] = "Lesser faults are likely in",
                                           [SEVERITY_REMOTE] = "Only remote faults occur in",
                                           [SEVERITY_NOTE] = "No fault was found in"};
    const struct function_list *const functions = &report->sweep->functions;
    if (report->count && report->items->worst->severity <= SEVERITY_REMOTE) {
        char *const sentence = told_sentence(report->sweep, report->items);
        add_sentence(text, "Of %zu functions, %s fares worst. %s", functions->count,
                     told_function(report->items)->label, sentence);
        free(sentence);
    }
    struct row_finding *const worst = allocate(functions->count, sizeof *worst);
    for (size_t i = 0; i < functions->count; i++)
        worst[i].severity = SEVERITY_NOTE;
    for (size_t i = report->count; i-- > 0;)
        worst[told_function(&report->items[i]) - functions->items] = *report->items[i].worst;
    for (enum severity severity = SEVERITY_NONFINITE; severity <= SEVERITY_NOTE; severity++) {
        struct words names = {0};
        for (size_t i = 0; i < functions->count; i++)
            if (worst[i].severity == severity)
                words_add(&names, functions->items[i].label);
        add_functions(text, openings[severity], &names);
    }
    struct words narrow = {0};
    for (size_t i = 0; i < functions->count; i++)
        if (is_likely(&worst[i]) && !worst[i].leads && !report->sweep->all_variants &&
            has_fp32_lead(report->sweep, &functions->items[i]))
            words_add(&narrow, functions->items[i].label);
    add_functions(text, "Computing in fp32 does better for", &narrow);
    free(worst);
}

static bool rests_on_chances(const struct sweep_report *report)
{
    const struct sweep *const sweep = report->sweep;
    return !sweep->request.histogram &&
           (isfinite(sweep->rows->window.hi) || (report->count && report->items->worst->severity <= SEVERITY_REMOTE));
}

char *summarise_sweep(const struct sweep_report *report, const char *preface)
{
    const struct sweep *const sweep = report->sweep;
    struct text text = {0};
    text_add(&text, preface ? preface : "");
    if (sweep->functions.count > 1)
        add_overview(&text, report);
    else
        add_sentence(&text, "%s", report->paragraphs[0]);
    if (rests_on_chances(report))
        add_sentence(&text, "Chances assume %s%s.", sweep->distribution.name,
                     distribution_has_light_tails(&sweep->distribution)
                         ? ", whose tails are light; real activations often reach further"
                         : "");
    for (size_t i = 0; i < sweep->remarks.count; i++)
        add_sentence(&text, "%s", sweep->remarks.items[i]);
    return text_take(&text);
}
