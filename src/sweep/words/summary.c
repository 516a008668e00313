#include "sweep/words/summary.h"

#include "base/memory.h"
#include "sweep/groups.h"
#include "sweep/words/phrases.h"
#include "sweep/words/scales.h"
#include "sweep/words/tables.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_WORDS = 60, MOST_NAMED = 6, MOST_STARTS = 3, SHORT_FORMULA = 24 };

/* When there are too many words, sentences go in the reverse of this order. */
enum need { NEED_ALWAYS, NEED_REMARK, NEED_FAULT, NEED_CONTEXT };

struct sentence {
    struct text text;
    enum need need;
    struct told_finding *told; /* or NULL */
};

struct paragraph {
    struct telling *telling;
    const struct sweep *sweep;
    bool gate_failed;
    struct sentence *sentences;
    size_t count;
};

/* The text lasts until the next sentence begins. */
static struct text *begin(struct paragraph *paragraph, enum need need)
{
    APPEND(paragraph->sentences, paragraph->count, (struct sentence){.need = need});
    return &paragraph->sentences[paragraph->count - 1].text;
}

typedef bool finding_test(const struct row_finding *finding);

static bool is_near(const struct row_finding *finding)
{
    return finding->severity <= SEVERITY_ERROR;
}

static bool is_remote(const struct row_finding *finding)
{
    return finding->severity == SEVERITY_REMOTE;
}

static bool is_formula_fault(const struct row_finding *finding)
{
    return finding_traits[finding->kind].blame == BLAME_FORMULA && finding->severity <= SEVERITY_REMOTE;
}

static bool is_lead_fault(const struct row_finding *finding)
{
    return is_formula_fault(finding) && finding->leads;
}

static bool is_near_lead_fault(const struct row_finding *finding)
{
    return is_near(finding) && is_lead_fault(finding);
}

static bool is_near_limit(const struct row_finding *finding)
{
    return is_near(finding) && !is_formula_fault(finding);
}

static bool is_nonfinite(const struct row_finding *finding)
{
    return finding->kind == FINDING_NONFINITE && finding->severity != SEVERITY_NARROW_ARITHMETIC;
}

static bool is_overflow(const struct row_finding *finding)
{
    return finding->kind == FINDING_OVERFLOW;
}

static bool is_underflow(const struct row_finding *finding)
{
    return finding->kind == FINDING_UNDERFLOW;
}

static bool is_left_out(const struct row_finding *finding)
{
    return finding->kind == FINDING_UNDEFINED || finding->kind == FINDING_UNDECIDED;
}

static struct told_finding *worst_that(const struct paragraph *paragraph, finding_test *passes)
{
    for (size_t i = 0; i < paragraph->telling->count; i++)
        if (passes(paragraph->telling->items[i].worst))
            return &paragraph->telling->items[i];
    return NULL;
}

static void tell(struct paragraph *paragraph, struct told_finding *told, enum need need)
{
    if (!told || told->in_summary)
        return;
    char *const sentence = told_sentence(paragraph->sweep, told);
    if (paragraph->sweep->functions.count > 1)
        text_printf(begin(paragraph, need), "%.100s: %c%s", told_function(told)->label, tolower(*sentence),
                    sentence + 1);
    else
        text_add(begin(paragraph, need), sentence);
    free(sentence);
    paragraph->sentences[paragraph->count - 1].told = told;
    told->in_summary = true;
}

static struct phrase start_of(const struct told_finding *overflow)
{
    const struct row *const row = overflow->worst->row;
    if (row->spec->input_count == 1)
        return phrase_printf("from x = %s", input_digits(row->spec, row->onset[CLASS_OVERFLOW]).text);
    if (isnan(row->least_equal_overflow))
        return phrase_printf("on some inputs");
    return phrase_printf("from |x| = |u| = %s", input_digits(row->spec, row->least_equal_overflow).text);
}

/* "e4m3 from x = 22", "e5m2 and fp16 from x = 256": the overflows of `first`'s function and order that are not told. */
static struct words list_starts(const struct paragraph *paragraph, const struct told_finding *first)
{
    struct words starts = {0}, formats[MOST_STARTS] = {{0}}, list = {0};
    const struct told_finding *const end = paragraph->telling->items + paragraph->telling->count;
    for (const struct told_finding *told = first; told < end; told++) {
        const bool alike = told_function(told) == told_function(first) &&
                           told->worst->row->spec->order == first->worst->row->spec->order;
        if (!is_overflow(told->worst) || told->in_summary || !alike)
            continue;
        const size_t place = words_add_once(&starts, start_of(told).text);
        for (size_t i = 0; place < MOST_STARTS && i < told->row_count; i++)
            words_add_once(&formats[place], told->rows[i]->spec->format.name);
    }
    for (size_t i = 0; i < size_min(starts.count, MOST_STARTS); i++) {
        struct text text = {0};
        text_add_list(&text, &formats[i], "and");
        text_printf(&text, " %s", starts.items[i]);
        APPEND(list.items, list.count, text_take(&text));
        words_free(&formats[i]);
    }
    words_free(&starts);
    return list;
}

static const char every_input[] = "on every finite input";

static const char *scope_of(const struct sweep *sweep)
{
    if (sweep->request.histogram)
        return "on these elements";
    for (size_t i = 0; i < sweep->row_count; i++)
        if (sweep->specs[i].samples)
            return "on the samples";
    return sweep->ranged ? "in this range" : every_input;
}

/* The first input that overflows is always told, however remote it is. */
static void tell_overflow(struct paragraph *paragraph, struct told_finding *first)
{
    const bool alone = paragraph->sweep->functions.count == 1;
    if (first->worst->weighed && is_near(first->worst))
        tell(paragraph, first, NEED_ALWAYS);
    struct words starts = list_starts(paragraph, first);
    const size_t told = first->in_summary ? 0 : 1;
    if (told && starts.count) {
        const enum order order = first->worst->row->spec->order;
        text_printf(begin(paragraph, NEED_ALWAYS), "%s %s%s%.100s overflows %s.",
                    first->worst->weighed ? "Overflow is remote: the" : "The",
                    order == ORDER_VALUE ? "result" : order_words(order), alone ? "" : " of ",
                    alone ? "" : told_function(first)->label, starts.items[0]);
    }
    const bool follows = paragraph->count && (told || paragraph->sentences[paragraph->count - 1].told == first);
    if (alone && follows && starts.count > told) {
        struct text *const text = begin(paragraph, NEED_FAULT);
        for (size_t i = told; i < starts.count; i++)
            text_printf(text, "%s%s",
                        i == told               ? "It also overflows "
                        : i + 1 == starts.count ? ", and "
                                                : ", ",
                        starts.items[i]);
        text_add(text, ".");
    }
    words_free(&starts);
}

static void tell_unmeasured(struct paragraph *paragraph)
{
    struct words empty = {0};
    const struct subject all = subject_of(paragraph->sweep);
    for (struct group group = {0}; subject_next_group(&all, &group);) {
        const struct row_spec *const spec = group.lead->spec;
        if (!group.lead->tally.totals.measured.count)
            words_add_once(&empty, spec->order == ORDER_VALUE
                                       ? spec->format.name
                                       : phrase_printf("the %s %s", spec->format.name, order_words(spec->order)).text);
    }
    if (empty.count) {
        struct text *const text = begin(paragraph, NEED_REMARK);
        text_add(text, "No error was measured in ");
        text_add_list(text, &empty, "or");
        text_add(text, ": no input there has a finite result that fits.");
    }
    words_free(&empty);
}

/* Of all the rows if none is at fault, and otherwise of those that lead, if none of them is. */
static void tell_accuracy(struct paragraph *paragraph)
{
    const struct sweep *const sweep = paragraph->sweep;
    const bool leads_only = worst_that(paragraph, is_formula_fault) != NULL;
    const struct row_spec *praised = NULL;
    double max_ulp = 0;
    bool misrounded = false, partial = false;
    if (worst_that(paragraph, is_lead_fault) ||
        (leads_only && (sweep->all_variants || !has_fp32_lead(sweep, sweep->functions.items))))
        return;
    for (struct group group = {0}; next_group(sweep, sweep->functions.items, &group);) {
        for (size_t i = 0; i < (leads_only ? 1 : group.count); i++) {
            const struct row *const row = group_layer(&group, i);
            const struct totals *const totals = &row->tally.totals;
            if (!praised && totals->measured.count && row->spec->arithmetic.kind != ARITHMETIC_EXACT)
                praised = row->spec;
            max_ulp = fmax(max_ulp, totals_max_ulp(totals));
            misrounded |= totals->misrounded > 0;
            partial |= totals->measured.count < totals->inputs;
        }
    }
    if (!praised)
        return;
    struct text *const text = begin(paragraph, paragraph->count ? NEED_CONTEXT : NEED_ALWAYS);
    const struct phrase who = sweep->all_variants ? phrase_printf("every variant") : computed_by(praised);
    text_printf(text, "%s%c%s", leads_only ? "With fp32 arithmetic, " : "", leads_only ? *who.text : toupper(*who.text),
                who.text + 1);
    const char *const formula =
        sweep->all_variants || sweep->request.text[OPTION_IMPL] ? NULL : praised->implementation.text;
    if (formula && praised->function->activation && strlen(formula) <= SHORT_FORMULA)
        text_printf(text, ", %s,", formula);
    if (misrounded)
        text_printf(text, " is within %s ULP", digits_ulp(max_ulp).text);
    else
        text_add(text, " is correctly rounded");
    text_printf(text, " %s%s.", scope_of(sweep), partial ? " whose result fits" : "");
}

static void tell_best_variant(struct paragraph *paragraph)
{
    const struct row *const best =
        paragraph->sweep->all_variants ? best_variant(paragraph->sweep, paragraph->sweep->functions.items) : NULL;
    if (!best)
        return;
    char *const arithmetic = arithmetic_words(best->spec);
    text_printf(begin(paragraph, NEED_REMARK), "With %s, the best variant for the %s is %s.", arithmetic,
                order_words(best->spec->order), best->spec->variant);
    free(arithmetic);
}

static void tell_window(struct paragraph *paragraph)
{
    const struct told_finding *const limit = worst_that(paragraph, is_near_limit);
    struct text window = {0};
    add_window_sentence(&window, paragraph->sweep, limit ? limit->worst->row : NULL);
    if (window.length)
        text_printf(begin(paragraph, NEED_CONTEXT), "%s%s",
                    worst_that(paragraph, is_formula_fault) ? "Those faults aside, " : "", text_string(&window));
    text_free(&window);
}

static void tell_one_function(struct paragraph *paragraph)
{
    const bool weighed = sweep_is_weighed(paragraph->sweep);
    if (!paragraph->count && weighed && !paragraph->gate_failed && !paragraph->sweep->ranged &&
        worst_that(paragraph, is_remote))
        text_printf(begin(paragraph, NEED_ALWAYS), "No fault is likely%s.",
                    worst_that(paragraph, is_formula_fault) && !worst_that(paragraph, is_lead_fault)
                        ? " with fp32 arithmetic"
                        : "");
    struct told_finding *const nonfinite = worst_that(paragraph, is_nonfinite), *const overflow =
                                                                                    worst_that(paragraph, is_overflow);
    if (overflow)
        tell_overflow(paragraph, overflow);
    if (nonfinite && is_near(nonfinite->worst))
        tell(paragraph, nonfinite, NEED_REMARK);
    tell_unmeasured(paragraph);
    tell(paragraph, worst_that(paragraph, is_near_limit), NEED_FAULT);
    tell(paragraph, worst_that(paragraph, is_near_lead_fault), NEED_FAULT);
    tell_best_variant(paragraph);
    tell_accuracy(paragraph);
    tell(paragraph, nonfinite, NEED_FAULT);
    tell(paragraph, worst_that(paragraph, is_formula_fault), NEED_FAULT);
    if (!overflow && !worst_that(paragraph, is_near))
        text_printf(begin(paragraph, NEED_CONTEXT), "No exact result overflows%s.",
                    strcmp(scope_of(paragraph->sweep), every_input) ? " on these inputs" : "");
    tell(paragraph, worst_that(paragraph, is_left_out), NEED_REMARK);
    if (worst_that(paragraph, is_left_out))
        text_add(begin(paragraph, NEED_CONTEXT), "Inputs with no known exact result are in no other figure.");
    tell(paragraph, worst_that(paragraph, is_underflow), NEED_CONTEXT);
    if (weighed)
        tell_window(paragraph);
}

/* Counts the functions by the worst that happens in each. */
static void tell_many_functions(struct paragraph *paragraph)
{
    static const char *const predicates[] = {[SEVERITY_OTHER_FUNCTION] = "another function is computed",
                                             [SEVERITY_NONFINITE] = "infinities, NaN or overflow occur",
                                             [SEVERITY_ZEROS] = "at least 1% of the results wrongly become zero",
                                             [SEVERITY_ERROR] = "there are lesser errors"};
    const struct function_list *const functions = &paragraph->sweep->functions;
    bool *const counted = allocate(functions->count, sizeof *counted);
    struct words names[COUNT_OF(predicates)] = {{0}};
    for (const struct told_finding *told = paragraph->telling->items;
         told < paragraph->telling->items + paragraph->telling->count && is_near(told->worst); told++) {
        if (!counted[told_function(told) - functions->items])
            words_add(&names[told->worst->severity], told_function(told)->label);
        counted[told_function(told) - functions->items] = true;
    }
    if (!worst_that(paragraph, is_near) && !paragraph->gate_failed)
        text_printf(begin(paragraph, NEED_ALWAYS),
                    "None of the %zu functions has a %s with the arithmetic of the table.", functions->count,
                    sweep_is_weighed(paragraph->sweep) ? "likely fault" : "fault up to |x| = 65,536");
    if (worst_that(paragraph, is_overflow))
        tell_overflow(paragraph, worst_that(paragraph, is_overflow));
    for (size_t i = 0; i < COUNT_OF(predicates); i++) {
        struct text *const text = names[i].count ? begin(paragraph, NEED_FAULT) : NULL;
        if (text)
            text_printf(text, "In %zu of %zu functions, %s%s", names[i].count, functions->count, predicates[i],
                        names[i].count <= MOST_NAMED ? ": " : "");
        if (text && names[i].count <= MOST_NAMED)
            text_add_list(text, &names[i], "and");
        if (text)
            text_add(text, ".");
        words_free(&names[i]);
    }
    tell_unmeasured(paragraph);
    free(counted);
}

static size_t count_words(const struct paragraph *paragraph)
{
    size_t words = 0;
    for (size_t i = 0; i < paragraph->count; i++)
        for (const char *c = text_string(&paragraph->sentences[i].text); *c; c++)
            words += *c != ' ' && (c[1] == ' ' || !c[1]);
    return words;
}

static void shorten(struct paragraph *paragraph)
{
    for (enum need need = NEED_CONTEXT; need > NEED_ALWAYS; need--) {
        for (size_t i = paragraph->count; i-- > 1 && count_words(paragraph) > MOST_WORDS;) {
            struct sentence *const sentence = &paragraph->sentences[i];
            if (sentence->need != need)
                continue;
            text_free(&sentence->text);
            if (sentence->told)
                sentence->told->in_summary = false;
        }
    }
}

size_t summarise_sweep(struct telling *telling, struct report *report)
{
    const struct sweep *const sweep = telling->sweep;
    const bool has_distribution = sweep->request.text[OPTION_DIST] != NULL;
    struct paragraph paragraph = {telling, sweep, .gate_failed = report->gate.failed > 0};
    tell(&paragraph, worst_that(&paragraph, is_near), NEED_ALWAYS);
    if (!paragraph.count && !sweep_is_weighed(sweep))
        tell(&paragraph, worst_that(&paragraph, is_remote), NEED_ALWAYS);
    if (sweep->functions.count > 1)
        tell_many_functions(&paragraph);
    else
        tell_one_function(&paragraph);
    if (has_distribution &&
        (isfinite(sweep->rows->window.hi) || (telling->count && telling->items->worst->severity <= SEVERITY_REMOTE)))
        text_printf(begin(&paragraph, NEED_CONTEXT), "Chances assume %s%s.", sweep->distribution.name,
                    distribution_has_light_tails(&sweep->distribution)
                        ? ", whose tails are light; real activations often reach further"
                        : "");
    const size_t first_remark = paragraph.count;
    for (size_t i = 0; i < sweep->remarks.count; i++)
        text_add(begin(&paragraph, NEED_REMARK), sweep->remarks.items[i]);
    if (!has_distribution && !report->gate.count)
        shorten(&paragraph);
    size_t remarks = 0;
    for (size_t i = 0; i < paragraph.count; i++) {
        remarks += i >= first_remark && paragraph.sentences[i].text.length;
        report_say(report, "%s", text_string(&paragraph.sentences[i].text));
        text_free(&paragraph.sentences[i].text);
    }
    free(paragraph.sentences);
    return remarks;
}
