#include "report/gate.h"

#include "base/memory.h"
#include "report/report.h"

#include <stdlib.h>

enum { VERDICT_COLUMN = 8 };

void gate_add_case(struct gate *gate, struct gate_case added)
{
    APPEND(gate->cases, gate->count, added);
    gate->failed += added.failures.count > 0;
    gate->improved += added.improvements.count && !added.failures.count;
}

void breaches_add(struct breaches *breaches, struct breach added)
{
    APPEND(breaches->items, breaches->count, added);
}

void gate_take(struct gate *gate, const char *check, struct gate *more)
{
    for (size_t i = 0; i < more->count; i++) {
        struct gate_case moved = more->cases[i];
        if (check) {
            moved.check = copy_string(check);
            moved.group = copy_string(check);
            moved.title = string_printf("%s: %s", check, moved.title);
            free(more->cases[i].group);
            free(more->cases[i].title);
        }
        if (check && moved.key)
            json_object_set_new(moved.key, "check", json_text(check));
        gate_add_case(gate, moved);
    }
    more->count = 0;
    for (size_t i = 0; i < more->warnings.count; i++)
        words_add_once(&gate->warnings, more->warnings.items[i]);
}

static void breaches_free(struct breaches breaches)
{
    for (size_t i = 0; i < breaches.count; i++) {
        json_decref(breaches.items[i].range);
        json_decref(breaches.items[i].at);
        free(breaches.items[i].message);
        free(breaches.items[i].example);
        free(breaches.items[i].command);
    }
    free(breaches.items);
}

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i < gate->count; i++) {
        struct gate_case *const item = &gate->cases[i];
        free(item->check);
        free(item->group);
        free(item->title);
        json_decref(item->key);
        breaches_free(item->failures);
        breaches_free(item->improvements);
        words_free(&item->notes);
    }
    free(gate->cases);
    text_free(&gate->news);
    words_free(&gate->waived);
    words_free(&gate->warnings);
    json_decref(gate->waivers);
}

char *gate_headline(const struct gate *gate)
{
    struct text text = {0};
    if (gate->failed)
        text_printf(&text, "Gate failed: %s of ", digits_grouped(gate->failed).text);
    else
        text_add(&text, "Gate passed: ");
    text_printf(&text, "%s row%s.%s", digits_grouped(gate->count).text, plural(gate->count), text_string(&gate->news));
    if (gate->improved)
        text_printf(&text, " %s improved%s.", digits_grouped(gate->improved).text,
                    gate->failed ? "" : "; lock that in with --update");
    return text_take(&text);
}

char *case_account(const struct gate_case *item)
{
    struct text text = {0};
    const struct breach *const end = item->failures.items + item->failures.count;
    for (const struct breach *failure = item->failures.items; failure < end; failure++) {
        text_printf(&text, "%s\n", failure->message);
        if (!failure->example || (failure + 1 < end && json_equal(failure->at, failure[1].at)))
            continue;
        text_printf(&text, "%s\n", failure->example);
        if (failure->command)
            text_printf(&text, "$ %s\n", failure->command);
    }
    return text_take(&text);
}

static void add_breaches_json(json_t *array, json_t *key, struct breaches breaches)
{
    for (size_t i = 0; i < breaches.count; i++) {
        const struct breach *const breach = &breaches.items[i];
        json_array_append_new(
            array, json_pack("{s:O, s:s, s:s, s:s?, s:o, s:o, s:O?, s:O?, s:o, s:o}", "row", key, "rule", breach->rule,
                             "figure", breach->figure, "class", breach->criterion,
                             strcmp(breach->rule, "baseline") == 0 ? "before" : "limit", json_figure(breach->limit),
                             "value", json_figure(breach->value), "range", breach->range, "at", breach->at, "message",
                             json_text(breach->message), "command", json_text(breach->command)));
    }
}

json_t *gate_json(const struct gate *gate)
{
    json_t *const failures = json_array(), *const improvements = json_array();
    for (size_t i = 0; i < gate->count; i++) {
        add_breaches_json(failures, gate->cases[i].key, gate->cases[i].failures);
        add_breaches_json(improvements, gate->cases[i].key, gate->cases[i].improvements);
    }
    return json_pack("{s:b, s:o, s:o, s:o}", "passed", gate->failed == 0, "failures", failures, "improvements",
                     improvements, "waivers", gate->waivers ? json_incref(gate->waivers) : json_array());
}

static void describe_case(struct report *report, const struct gate_case *item, int rank)
{
    struct text text = {0};
    char *const account = case_account(item);
    text_printf(&text, "%s\n%s", item->title, account);
    for (size_t i = 0; i < item->improvements.count; i++)
        text_printf(&text, "%s%s\n", *account ? "Better: " : "", item->improvements.items[i].message);
    struct part *const part = report_paragraph(report, *account ? TONE_BAD : TONE_GOOD, *account ? "FAIL" : "Better",
                                               "%s", text_string(&text));
    part->indent = VERDICT_COLUMN;
    part->rank = rank;
    text_free(&text);
    free(account);
}

static void describe_each(struct report *report, enum tone tone, const char *label, const struct words *sentences)
{
    for (size_t i = 0; i < sentences->count; i++) {
        struct part *const part = report_paragraph(report, tone, label, "%s", sentences->items[i]);
        part->indent = VERDICT_COLUMN;
        part->rank = RANK_ASKED_FOR;
    }
}

void report_verdict(struct report *report)
{
    struct gate *const gate = &report->gate;
    char *const headline = gate_headline(gate);
    report_say(report, "%s", headline);
    free(headline);
    int rank = 0;
    for (const struct gate_case *item = gate->cases; item < gate->cases + gate->count; item++) {
        if (item->failures.count && rank == 0)
            report_say(report, "%s%s: %s", gate->failed > 1 ? "The first is " : "", item->title,
                       item->failures.items->message);
        if (item->failures.count)
            describe_case(report, item, rank++);
    }
    for (const struct gate_case *item = gate->cases; item < gate->cases + gate->count; item++)
        if (!item->failures.count && item->improvements.count)
            describe_case(report, item, rank++);
    describe_each(report, TONE_FAINT, "Waived", &gate->waived);
    describe_each(report, TONE_WARNING, "Note", &gate->warnings);
    gate->part_count = report->part_count;
}
