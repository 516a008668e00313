#include "sweep/gate/gate.h"

#include "base/claims.h"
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

bool gate_add_check(struct sweep_gate *gate, const struct arguments *arguments, struct check check, struct error *error)
{
    const struct waivers waivers = check.rules.waivers;
    if (!rules_parse(arguments, &check.rules, error))
        return false;
    check.rules.waivers = waivers;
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
static bool lay_out_records(const struct sweep_gate *gate, struct baseline *baseline, struct error *error)
{
    for (size_t i = 0; i < gate->verdict_count; i++) {
        APPEND(baseline->records, baseline->count, (struct baseline_row){.key = key_copy(&gate->verdicts[i].key)});
        if (!record_lay_out(&baseline->records[i], error))
            return false;
    }
    return baseline_sort(baseline, error) ||
           fail_within(error, "leave a repeat out, or give each check a \"name\" of its own");
}

/* A baseline that a merge conflict or a full disk has damaged still begins as one. */
static bool begins_as_baseline(const char *path)
{
    char head[256] = "";
    FILE *const file = fopen(path, "rbe");
    if (file) {
        head[fread(head, 1, sizeof head - 1, file)] = '\0';
        fclose(file);
    }
    return head[strspn(head, " \t\r\n")] == '{' && strstr(head, "\"schema\"") && strstr(head, "\"rows\"");
}

static void list_dropped_rows(struct sweep_gate *gate, json_t *old)
{
    struct baseline before;
    struct error ignored;
    const bool readable = baseline_parse(old, &before, &ignored);
    for (size_t i = 0; readable && i < before.count; i++)
        if (!baseline_find(&gate->baseline, &before.records[i].key))
            APPEND(gate->dropped.items, gate->dropped.count, key_title(&before.records[i].key));
    baseline_free(&before);
}

/* Only a baseline is replaced. A damaged one may be, since that is its remedy; a newer one may not. */
static bool may_replace(struct sweep_gate *gate, struct error *error)
{
    const char *const path = gate->baseline_path;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    json_t *const old = json_read_file(path, error);
    const json_t *const rows = json_object_get(old, "rows");
    const bool is_baseline = old ? json_object_get(old, "schema") && json_object_get(json_array_get(rows, 0), "binades")
                                 : begins_as_baseline(path);
    bool ok = true;
    if (json_number_value(json_object_get(old, "schema")) > (double)BASELINE_SCHEMA)
        ok = schema_check(old, BASELINE_SCHEMA, error);
    else if (!is_baseline)
        ok = fail_input(error, "it is %snot a baseline; name another file, or remove this one yourself",
                        json_object_get(old, "checks") ? "a suite, " : "");
    if (ok && old)
        list_dropped_rows(gate, old);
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

static bool check_baseline_name(const struct arguments *arguments, const char *path, struct error *error)
{
    if (!*path || names_standard_output(path))
        return fail_input(error, "--baseline: '%s' is not the name of a file", path);
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (option_has(option, NAMES_OUTPUT_FILE) && paths_are_one_file(path, arguments->value[option]))
            return fail_input(error, "the baseline and --%s are both %.200s; give each a file of its own",
                              option_table[option].name, path);
    return true;
}

bool gate_use_baseline(struct sweep_gate *gate, const struct arguments *arguments, const char *path,
                       struct error *error)
{
    const bool update = arguments->value[OPTION_UPDATE] != NULL;
    if (!path)
        return !(update || arguments->value[OPTION_TOLERANCE]) ||
               fail_input(error,
                          "--%s needs a baseline; name its file with --baseline, or with \"baseline\" in a suite",
                          update ? "update" : "tolerance");
    gate->use = update ? BASELINE_UPDATE : BASELINE_COMPARE;
    gate->baseline_path = path;
    if (!check_baseline_name(arguments, path, error) || !lay_out_records(gate, &gate->baseline, error))
        return false;
    if (update)
        return may_replace(gate, error) && outfile_open(&gate->new_baseline, path, error);
    baseline_free(&gate->baseline);
    return read_baseline(path, &gate->baseline, error);
}

static void fail_unmatched(struct verdict *verdict, enum topic topic)
{
    APPEND(verdict->failures.items, verdict->failures.count,
           (struct remark){RULE_BASELINE, topic, .before = NAN, .after = NAN});
}

static void judge_row(struct sweep_gate *gate, struct verdict *verdict)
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

void gate_judge_next(struct sweep_gate *gate)
{
    const struct check *const check = &gate->checks[gate->checks_judged++];
    for (size_t i = 0; i < check->sweep->row_count; i++) {
        struct verdict *const verdict = &gate->verdicts[gate->rows_judged++];
        verdict->check = check;
        judge_row(gate, verdict);
        struct error reason;
        if (!verdict->failures.count && !check_judged(verdict, &reason)) {
            char *const title = key_title(&verdict->key);
            APPEND(gate->unjudged.items, gate->unjudged.count, string_printf("%.400s: %s", title, reason.message));
            free(title);
        }
    }
}

bool gate_finish(struct sweep_gate *gate, bool failed_elsewhere, struct error *error)
{
    for (size_t i = 0; i < gate->baseline.count; i++) {
        if (gate->baseline.records[i].was_run)
            continue;
        APPEND(gate->verdicts, gate->verdict_count,
               (struct verdict){key_copy(&gate->baseline.records[i].key), .max_ulp = NAN});
        fail_unmatched(&gate->verdicts[gate->verdict_count - 1], TOPIC_LOST_ROW);
    }

    bool any_failed = failed_elsewhere;
    for (size_t i = 0; i < gate->verdict_count; i++)
        any_failed |= gate->verdicts[i].failures.count > 0;
    if (gate->unjudged.count && !any_failed)
        return fail_input(error, "%s", gate->unjudged.items[0]);
    if (gate->use != BASELINE_UPDATE)
        return true;
    baseline_write(gate->new_baseline.stream, &gate->baseline);
    return outfile_commit(&gate->new_baseline, error);
}

void sweep_gate_free(struct sweep_gate *gate)
{
    outfile_discard(&gate->new_baseline);
    words_free(&gate->dropped);
    words_free(&gate->unjudged);
    for (size_t i = 0; i < gate->verdict_count; i++) {
        key_free(&gate->verdicts[i].key);
        free(gate->verdicts[i].failures.items);
        free(gate->verdicts[i].improvements.items);
    }
    free(gate->checks);
    free(gate->verdicts);
    baseline_free(&gate->baseline);
}
