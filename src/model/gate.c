#include "model/gate.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"

static const char *const class_names[] = {"unproved", "reachable"};
static const enum safety class_verdicts[] = {SAFETY_OPEN, SAFETY_REACHABLE};

bool model_gate_parse(const char *fail_on, struct model_gate *gate, struct error *error)
{
    *gate = (struct model_gate){fail_on != NULL, SAFETY_COUNT};
    struct words classes = fail_on ? words_split(fail_on, ',') : (struct words){0};
    bool ok = true;
    for (size_t i = 0, which; ok && i < classes.count; i++) {
        ok = name_choose(classes.items[i], "class", class_names, COUNT_OF(class_names), &which, error);
        if (ok && class_verdicts[which] < gate->fails_from)
            gate->fails_from = class_verdicts[which];
    }
    words_free(&classes);
    return ok || fail_within(error, "--fail-on");
}

bool model_gate_fails(struct model_gate gate, const struct model_row *row)
{
    return gate.active && row->safety >= gate.fails_from;
}

size_t model_gate_failures(struct model_gate gate, const struct model_report *report)
{
    size_t count = 0;
    for (size_t i = 0; i < report->row_count; i++)
        count += model_gate_fails(gate, &report->rows[i]);
    return count;
}
