/* The lines that a hurried reader stops at. */
#include "output/sweep/sentences.h"

#include "base/names.h"
#include "output/style.h"

#include <math.h>

/* Adds the row's format to a comma-separated list, once. */
static void list_format(struct text *list, struct text *seen, const struct row *row)
{
    if (name_in_list(row->spec->format.name, text_string(seen)))
        return;
    text_printf(seen, "%s ", row->spec->format.name);
    text_printf(list, "%s%s", list->length ? ", " : "", row->spec->format.name);
}

static void answer_overflow(struct text *text, const struct sweep *sweep, const struct function *function)
{
    struct text unsafe = {0}, seen = {0};
    const struct row *tightest = NULL;
    bool any = false, sampled = false, clipped = false;
    for (struct group group = {0}; next_group(sweep, function, &group);) {
        const struct share overflow = group.lead->tally.totals.classes[CLASS_OVERFLOW];
        any |= overflow.count > 0;
        sampled |= group.lead->spec->samples > 0;
        clipped |= !sweep->ranged && group.lead->inputs_beyond >= sweep->risk;
        if (overflow.probability >= sweep->risk)
            list_format(&unsafe, &seen, group.lead);
        if (group.lead->safe_scale > 0 && (!tightest || group.lead->safe_scale < tightest->safe_scale))
            tightest = group.lead;
    }
    const struct digits risk = digits_rounded(sweep->risk, 3);
    if (unsafe.length)
        text_printf(text, "Overflow is too likely (%s or more) in %s", risk.text, text_string(&unsafe));
    else if (any)
        text_printf(text, "Overflow is unlikely (below %s)%s", risk.text, sweep->ranged ? " in this range" : "");
    else
        text_printf(text, "No result overflows%s",
                    sampled         ? " among the samples"
                    : sweep->ranged ? " in this range"
                                    : "");
    if (tightest)
        text_printf(text, "; %s is safe up to %s %s", tightest->spec->format.name,
                    distribution_size_name(&sweep->distribution),
                    digits_rounded(tightest->safe_scale * distribution_size(&sweep->distribution), 3).text);
    text_add(text, clipped && !unsafe.length ? "; but at this scale the inputs themselves overflow." : ".");
    text_free(&unsafe);
    text_free(&seen);
}

static void answer_faults(struct text *text, const struct sweep *sweep, const struct function *function)
{
    struct text faulty = {0}, seen = {0};
    bool computed = false, others_at_fault = false;
    for (struct group group = {0}; next_group(sweep, function, &group);) {
        for (const struct row *row = group.rows; row < group.rows + group.count; row++) {
            computed |= row->spec->arithmetic.kind != ARITHMETIC_EXACT;
            if (row == group.lead && row_is_at_fault(row))
                list_format(&faulty, &seen, row);
            others_at_fault |= row_is_at_fault(row);
        }
    }
    const char *const who = sweep->request.source ? "kernel" : "formula";
    if (faulty.length)
        text_printf(text, " The %s loses results in %s.", who, text_string(&faulty));
    else if (others_at_fault)
        text_add(text, " The formula loses results in some kinds of arithmetic.");
    else if (computed)
        text_printf(text, " The %s is within 1 ULP.", who);
    text_free(&faulty);
    text_free(&seen);
}

void say_answer(struct text *text, const struct sweep *sweep, const struct function *function)
{
    answer_overflow(text, sweep, function);
    if (!sweep->all_variants)
        answer_faults(text, sweep, function);
    bool unknown = false;
    for (struct group group = {0}; next_group(sweep, function, &group);)
        unknown |= group.lead->tally.totals.classes[CLASS_UNDEFINED].count ||
                   group.lead->tally.totals.classes[CLASS_UNDECIDED].count;
    text_add(text, unknown ? " Inputs with no known exact result are left out." : "");
}
