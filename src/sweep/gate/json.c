#include "sweep/gate/json.h"

#include "sweep/fields.h"
#include "sweep/gate/words.h"

#include <stdlib.h>

json_t *gate_rows_json(const struct gate *gate)
{
    json_t *const rows = json_array();
    for (size_t i = 0; i < gate->verdict_count && gate->verdicts[i].row; i++) {
        const struct verdict *const verdict = &gate->verdicts[i];
        json_t *const row =
            json_pack("{s:o, s:b}", "check", json_text(verdict->check->name), "passed", verdict->failures.count == 0);
        json_object_update_new(row, row_json(verdict->check->sweep, verdict->row));
        json_array_append_new(rows, json_compacted(row)); /* a suite may have thousands */
    }
    return rows;
}

static const char *figure_name(const struct remark *remark)
{
    static const char *const names[] = {
        [TOPIC_COUNT] = "count",         [TOPIC_PROBABILITY] = "probability", [TOPIC_MISROUNDED] = "misrounded",
        [TOPIC_REVERSALS] = "reversals", [TOPIC_SPECIAL] = "special",         [TOPIC_NEW_ROW] = "new_row",
        [TOPIC_LOST_ROW] = "lost_row"};
    return remark->topic == TOPIC_ERROR ? figure_names[remark->figure] : names[remark->topic];
}

static json_t *witness_json(const struct row *row, const struct witness *witness)
{
    static const char *const names[INPUT_COUNT] = {"x", "u", "v"};
    if (!row || !witness->found)
        return json_null();
    json_t *const json = json_object();
    for (int k = 0; k < row->spec->input_count && k < INPUT_COUNT; k++)
        json_object_set_new(json, names[k], json_double(witness->input[k]));
    json_object_update_new(json, json_pack("{s:o, s:o, s:o}", "computed", json_double(witness->y), "correct",
                                           json_double(witness->correct), "ulp", json_figure(witness->ulps)));
    return json;
}

static json_t *remark_json(const struct verdict *verdict, const struct remark *remark)
{
    const struct row *const row = verdict->row;
    const bool has_class = remark->topic == TOPIC_COUNT || remark->topic == TOPIC_PROBABILITY;
    const bool has_range = row && remark->topic != TOPIC_SPECIAL && remark->topic != TOPIC_NEW_ROW;
    return json_pack("{s:o, s:s, s:s, s:s?, s:o, s:o, s:o, s:o, s:o, s:o}", "row", key_json(&verdict->key), "rule",
                     rule_names[remark->rule], "figure", figure_name(remark), "class",
                     has_class ? class_names[remark->kind] : NULL, remark->rule == RULE_BASELINE ? "before" : "limit",
                     json_figure(remark->before), "value", json_figure(remark->after), "range",
                     has_range && !row->spec->samples ? json_pack("[f, f]", row_x(row->spec, remark->span.first),
                                                                  row_x(row->spec, remark->span.last))
                                                      : json_null(),
                     "at", witness_json(row, &remark->witness), "message", json_taken(remark_sentence(verdict, remark)),
                     "command", json_taken(remark_command(verdict, remark)));
}

static json_t *waiver_json(const struct check *check, const struct waiver *waiver)
{
    return json_pack("{s:o, s:[o, o], s:o, s:b, s:o, s:b}", "check", json_text(check->name), "range",
                     json_double(waiver->lo), json_double(waiver->hi), "reason", json_text(waiver->reason), "nonfinite",
                     waiver->nonfinite, "inputs", json_count(waiver->inputs), "needed", waiver->needed);
}

json_t *gate_json(const struct gate *gate)
{
    json_t *const failures = json_array(), *const improvements = json_array(), *const waivers = json_array();
    for (size_t i = 0; i < gate->verdict_count; i++) {
        const struct verdict *const verdict = &gate->verdicts[i];
        for (size_t k = 0; k < verdict->failures.count; k++)
            json_array_append_new(failures, remark_json(verdict, &verdict->failures.items[k]));
        for (size_t k = 0; k < verdict->improvements.count; k++)
            json_array_append_new(improvements, remark_json(verdict, &verdict->improvements.items[k]));
    }
    for (size_t i = 0; i < gate->check_count; i++)
        for (size_t k = 0; k < gate->checks[i].rules.waivers.count; k++)
            json_array_append_new(waivers, waiver_json(&gate->checks[i], &gate->checks[i].rules.waivers.items[k]));
    return json_pack("{s:b, s:o, s:o, s:o}", "passed", gate->failed == 0, "failures", failures, "improvements",
                     improvements, "waivers", waivers);
}
