#include "output/sweep/findings.h"

#include "base/memory.h"
#include "output/sweep/sentences.h"

#include <math.h>
#include <stdlib.h>

typedef void sayer(struct text *text, const struct sweep *sweep, const struct row *row);

static char *scope_of(const struct row *row, bool with_arithmetic)
{
    struct text scope = {0};
    text_add(&scope, row->spec->format.name);
    if (row->spec->order != ORDER_VALUE)
        text_printf(&scope, " %s", order_words(row->spec->order));
    if (with_arithmetic) {
        char *const arithmetic = arithmetic_words(row->spec);
        text_printf(&scope, ", %s", arithmetic);
        free(arithmetic);
    }
    return text_take(&scope);
}

/* A finding that reads like an earlier one widens that one's scope. */
static void consider(struct findings *findings, const struct sweep *sweep, const struct row *row, sayer *say,
                     struct finding finding)
{
    struct text text = {0};
    say(&text, sweep, row);
    if (!text.length)
        return;
    finding.text = text_take(&text);
    finding.scope = scope_of(row, say == say_faults);
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *const earlier = &findings->items[i];
        if (say != say_faults && strcmp(earlier->text, finding.text) == 0) {
            char *const both = string_printf("%s, %s", earlier->scope, finding.scope);
            free(earlier->scope);
            earlier->scope = both;
            free(finding.scope);
            free(finding.text);
            return;
        }
    }
    APPEND(findings->items, findings->count, finding);
}

/* The kind of fault counts first, then how likely it is or how large. */
static struct finding fault_finding(const struct row *row, bool leads)
{
    static const struct {
        enum input_class kind;
        const char *label;
    } kinds[] = {{CLASS_SPURIOUS_NONFINITE, "Inf/NaN"}, {CLASS_WRONG_SIGN, "Sign"}, {CLASS_SPURIOUS_ZERO, "Lost"}};
    const struct totals *const totals = &row->tally.totals;
    const bool at_fault = row_is_at_fault(row);
    struct finding finding = {.severity = leads && at_fault ? SEVERITY_FAULT : SEVERITY_NOTE,
                              .blame = BLAME_FORMULA,
                              .label = at_fault ? "Error" : "Rounding",
                              .rank = at_fault - 1 / (1 + totals->worst.error)};
    const size_t count = COUNT_OF(kinds);
    for (size_t i = count; i-- > 0;) {
        if (totals->classes[kinds[i].kind].count) {
            finding.label = kinds[i].label;
            finding.rank = (double)(count - i) + totals->classes[kinds[i].kind].probability;
        }
    }
    return finding;
}

static void add_group(struct findings *findings, const struct sweep *sweep, const struct group *group)
{
    const struct row *const lead = group->lead;
    const struct share *const classes = lead->tally.totals.classes;
    const double nearness =
        lead->safe_scale >= 0 ? -log2(lead->safe_scale + 0x1p-1000) : classes[CLASS_OVERFLOW].probability;
    consider(findings, sweep, lead, say_unknowns,
             (struct finding){SEVERITY_LIMIT, BLAME_FORMAT, "No value", .rank = 4000});
    consider(findings, sweep, lead, say_overflow,
             (struct finding){SEVERITY_LIMIT, BLAME_FORMAT, "Overflow", .rank = 2000 + nearness});
    consider(findings, sweep, lead, say_clipped_inputs,
             (struct finding){SEVERITY_LIMIT, BLAME_FORMAT, "Inputs", .rank = 0});
    consider(findings, sweep, lead, say_zeros,
             (struct finding){SEVERITY_NOTE, BLAME_FORMAT, "Zeros", .rank = classes[CLASS_UNDERFLOW_ZERO].probability});
    consider(findings, sweep, lead, say_kinks, (struct finding){SEVERITY_NOTE, BLAME_FORMAT, "Kink", .rank = -1});
    /* Variants are ranked in a table instead. */
    for (size_t i = 0; !sweep->all_variants && i < group->count; i++)
        consider(findings, sweep, &group->rows[i], say_faults, fault_finding(&group->rows[i], &group->rows[i] == lead));
    if (!sweep->ranged && !sweep->all_variants)
        consider(findings, sweep, lead, say_specials,
                 (struct finding){SEVERITY_NOTE, BLAME_FORMULA, "Infinity", .rank = 0});
}

static bool comes_before(const struct finding *a, const struct finding *b)
{
    return a->blame != b->blame         ? a->blame < b->blame
           : a->severity != b->severity ? a->severity < b->severity
                                        : a->rank > b->rank;
}

struct findings findings_for(const struct sweep *sweep, const struct function *function)
{
    struct findings findings = {0};
    for (struct group group = {0}; next_group(sweep, function, &group);)
        add_group(&findings, sweep, &group);
    /* Insertion sort, because equals must keep the order of their rows. */
    for (size_t i = 1; i < findings.count; i++) {
        const struct finding finding = findings.items[i];
        size_t place = i;
        for (; place > 0 && comes_before(&finding, &findings.items[place - 1]); place--)
            findings.items[place] = findings.items[place - 1];
        findings.items[place] = finding;
    }
    return findings;
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].scope);
        free(findings->items[i].text);
    }
    free(findings->items);
    *findings = (struct findings){0};
}
