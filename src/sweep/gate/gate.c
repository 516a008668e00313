#include "sweep/gate/gate.h"

#include "base/memory.h"
#include "base/strict_json.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool cut_around(struct sweep *sweep, const struct waiver *waiver, struct error *error)
{
    bool holds_input = false;
    for (size_t i = 0; i < sweep->row_count; i++) {
        const struct row_spec *const spec = &sweep->specs[i];
        const struct format *const input = &spec->inputs->format;
        if (spec->samples)
            return fail_input(error, "a sampled row cannot be split at a waiver; narrow it with \"range\" instead");
        holds_input |=
            format_count_below(input, waiver->lo) < format_count_below(input, nextafter(waiver->hi, INFINITY));
        detail_cut_around(&sweep->details[i], spec->inputs, waiver->lo, waiver->hi);
    }
    return holds_input || isinf(waiver->lo) || isinf(waiver->hi) ||
           fail_input(error, "the range '%s:%s' holds no input; widen it, or remove the waiver",
                      digits_exact(waiver->lo).text, digits_exact(waiver->hi).text);
}

bool gate_add_check(struct gate *gate, struct check check, struct error *error)
{
    APPEND(gate->checks, gate->check_count, check);
    check.sweep->run.reversals = check.rules.forbids[FLAW_REVERSAL];
    for (size_t i = 0; i < check.sweep->row_count; i++) {
        const struct row *const row = &check.sweep->rows[i];
        if (check.rules.forbids[FLAW_REVERSAL] && row->spec->input_count > 1)
            return fail_input(error,
                              "--fail-on reversal needs a function of one input; fix u with --up NUMBER or --up x");
        check.sweep->details[i].bands = true;
        APPEND(gate->verdicts, gate->verdict_count,
               (struct verdict){key_of(check.name, check.sweep, row->spec), .row = row});
    }
    for (size_t i = 0; i < check.rules.waivers.count; i++)
        if (!cut_around(check.sweep, &check.rules.waivers.items[i], error))
            return fail_within(error, "waiver %zu", i + 1);
    return true;
}

static struct key key_copy(const struct key *key)
{
    struct key copy;
    for (int i = 0; i < KEY_FIELD_COUNT; i++)
        copy.field[i] = key->field[i] ? copy_string(key->field[i]) : NULL;
    return copy;
}

/* A record without figures for each row. */
static bool lay_out_records(const struct gate *gate, struct baseline *baseline, struct error *error)
{
    for (size_t i = 0; i < gate->verdict_count; i++) {
        APPEND(baseline->records, baseline->count, (struct baseline_row){.key = key_copy(&gate->verdicts[i].key)});
        if (!record_lay_out(&baseline->records[i], error))
            return false;
    }
    return baseline_sort(baseline, error) ||
           fail_within(error, "leave a repeat out, or give each check a \"name\" of its own");
}

/* A damaged baseline may be replaced, since that is its remedy; a newer one may not, nor a suite. */
static bool may_replace(const char *path, struct error *error)
{
    struct stat status;
    json_t *const old = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? json_read_file(path, error) : NULL;
    const bool is_newer = json_number_value(json_object_get(old, "schema")) > (double)BASELINE_SCHEMA;
    const bool ok = json_object_get(old, "checks") ? fail_input(error, "it is a suite, not a baseline")
                                                   : !is_newer || schema_check(old, BASELINE_SCHEMA, error);
    json_decref(old);
    return ok || fail_within(error, "--update will not replace %s", path);
}

static bool read_baseline(const char *path, struct baseline *baseline, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_input(error, "there is no baseline %s; write it with --update, and commit it", path);
    json_t *const json = json_read_file(path, error);
    if (!json)
        return fail_within(error, "the baseline is unreadable (restore it, or rewrite it with --update)");
    const bool ok = baseline_parse(json, baseline, error);
    json_decref(json);
    return ok || fail_within(error, "baseline %s", path);
}

bool gate_use_baseline(struct gate *gate, const char *path, enum baseline_use use, struct error *error)
{
    gate->use = use;
    gate->baseline_path = path;
    if (!lay_out_records(gate, &gate->baseline, error))
        return false;
    if (use == BASELINE_UPDATE)
        return may_replace(path, error);
    baseline_free(&gate->baseline);
    return read_baseline(path, &gate->baseline, error);
}

static void fail_unmatched(struct verdict *verdict, enum topic topic)
{
    APPEND(verdict->failures.items, verdict->failures.count,
           (struct remark){RULE_BASELINE, topic, .before = NAN, .after = NAN});
}

static void judge_row(struct gate *gate, struct verdict *verdict)
{
    judge_budgets(verdict);
    if (gate->use == BASELINE_NONE)
        return;
    struct baseline_row *const record = baseline_find(&gate->baseline, &verdict->key);
    if (!record) {
        fail_unmatched(verdict, TOPIC_NEW_ROW);
        return;
    }
    /* A row passes against its own new record, which is compared all the same for what it says of the waivers. */
    if (gate->use == BASELINE_UPDATE)
        record_fill(record, verdict->row, verdict->check->rules.waivers);
    judge_against(verdict, record);
    record->was_run = true;
}

bool gate_judge_next(struct gate *gate, struct error *error)
{
    const struct check *const check = &gate->checks[gate->checks_judged++];
    for (size_t i = 0; i < check->sweep->row_count; i++) {
        struct verdict *const verdict = &gate->verdicts[gate->rows_judged++];
        verdict->check = check;
        judge_row(gate, verdict);
        if (!check_judged(verdict, error)) {
            char *const title = key_title(&verdict->key);
            error_prefix(error, "%.400s", title);
            free(title);
            return false;
        }
    }
    return true;
}

void gate_finish(struct gate *gate)
{
    for (size_t i = 0; i < gate->baseline.count; i++) {
        if (gate->baseline.records[i].was_run)
            continue;
        APPEND(gate->verdicts, gate->verdict_count,
               (struct verdict){key_copy(&gate->baseline.records[i].key), .max_ulp = NAN});
        fail_unmatched(&gate->verdicts[gate->verdict_count - 1], TOPIC_LOST_ROW);
    }

    for (size_t i = 0; i < gate->verdict_count; i++) {
        gate->failed += gate->verdicts[i].failures.count > 0;
        gate->improved += gate->verdicts[i].improvements.count > 0 && gate->verdicts[i].failures.count == 0;
    }
}

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i < gate->check_count; i++) {
        rules_free(&gate->checks[i].rules);
        free(gate->checks[i].kernel_options);
    }
    for (size_t i = 0; i < gate->verdict_count; i++) {
        key_free(&gate->verdicts[i].key);
        free(gate->verdicts[i].failures.items);
        free(gate->verdicts[i].improvements.items);
    }
    free(gate->checks);
    free(gate->verdicts);
    baseline_free(&gate->baseline);
}
