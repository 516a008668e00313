/* A tensor analysis as JSON. */
#include "base/memory.h"
#include "tensor/words/report.h"

#include <math.h>

/* A whole number is written as one; an expected count may be a fraction. */
static json_t *json_number_of(double count)
{
    return count == floor(count) && fabs(count) < 0x1p53 ? json_integer((json_int_t)count) : json_figure(count);
}

static json_t *json_window(struct bounds window)
{
    return window.lo <= window.hi ? json_pack("[o, o]", json_double(window.lo), json_double(window.hi)) : json_null();
}

static json_t *row_at(const void *record, size_t number)
{
    const struct tensor_analysis *const analysis = record;
    const size_t index = number % analysis->storages.count;
    const struct tensor_result *const result = analysis->results[number / analysis->storages.count];
    const struct storage *const storage = &analysis->storages.items[index];
    const struct cast_figures *const cast = &result->casts[index];
    const struct function *const function = analysis->quantity.functions.items;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"file", json_text(result->file)},
        {"tensor", json_text(result->name)},
        {"function", json_text(function ? function->label : NULL)},
        {"format", json_text(storage->format.name)},
        {"scaling", json_text(storage->recipe.name)},
        {"elements", json_count(result->elements)},
        {"nonfinite", json_count(result->nonfinite)},
        {"amax", json_figure(result->nonfinite < result->elements ? result->amax : NAN)},
        {"saturated", json_number_of(cast->saturated)},
        {"true_zero", result->traits.only_large ? json_null() : json_count(result->true_zero)},
        {"lost", json_number_of(cast->lost)},
        {"relative_error", cast->broken > 0 ? json_double(cast->relative_error) : json_figure(cast->relative_error)},
        {"passed", json_null()},
        {"order", json_text(function ? order_names[analysis->quantity.order] : NULL)},
        {"scale_rule", json_text(storage->by_formula ? analysis->request.storages.scale_rule : NULL)},
        {"rotated", json_boolean(analysis->quantity.rotated)},

        {"format_max", json_double(storage->format.max)},
        {"headroom", json_figure(cast->headroom)},
        {"overflows_unscaled", json_boolean(cast->overflows_unscaled)},
        {"saturated_share", json_figure(cast->saturated_share)},
        {"lost_share", json_figure(cast->lost_share)},
        {"lost_mass", json_figure(cast->lost_mass)},
        {"bias", json_figure(cast->bias)},
        {"broken", json_number_of(cast->broken)},
        {"scale_window", json_window(cast->window)},
        {"least_scale", json_figure(cast->window.lo)},
        {"greatest_scale", json_figure(cast->window.hi)},
        {"first_saturated_step", json_number_of(cast->first_saturated_step)},
        {"estimated", json_boolean(result->estimated)},
        {"held", json_boolean(cast->held)},
    };
    json_t *const row = json_object();
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        json_object_set_new(row, fields[i].key, fields[i].value);
    if (analysis->recorded) {
        json_object_set_new(row, "role", json_text(recorded_role_names[result->traits.role]));
        json_object_set_new(row, "excuse", json_text(excuse_names[cast->outcome.excuse]));
    }
    return row;
}

static json_t *formats_of(const struct tensor_study *study)
{
    json_t *const formats = json_array();
    for (size_t i = 0; i < study->rankings.format_count; i++) {
        const struct format_ranking *const ranking = &study->rankings.formats[i];
        const struct storage *const chosen = &study->analysis.storages.items[ranking->chosen->storage];
        const struct held_limits limits = chosen->limits;
        json_array_append_new(
            formats, json_pack("{s:s, s:o, s:s, s:o, s:o, s:{s:f, s:f, s:f, s:f}}", "format", chosen->format.name,
                               "overflowing", json_count(ranking->overflowing), "recommended", chosen->recipe.name,
                               "held", json_count(ranking->chosen->held), "scale_window", json_window(ranking->window),
                               "held_limits", "relative_error", limits.relative_error, "bias", limits.bias,
                               "lost_share", limits.lost_share, "lost_mass", limits.lost_mass));
    }
    return formats;
}

static json_t *steps_of(const struct tensor_analysis *analysis)
{
    json_t *const steps = json_array();
    for (size_t r = 0; r < analysis->result_count; r++) {
        const struct tensor_result *const result = analysis->results[r];
        if (r == 0 || result->file_number != analysis->results[r - 1]->file_number)
            json_array_append_new(
                steps, json_pack("{s:o, s:o}", "file", json_text(result->file), "step", json_number_of(result->step)));
    }
    return steps;
}

void tensor_add_rows(const struct tensor_study *study, struct report *report)
{
    const struct tensor_analysis *const analysis = &study->analysis;
    report_rows(report, (struct row_source){row_at, analysis, analysis->result_count * analysis->storages.count});
    report_extra(report, "formats", formats_of(study));
    report_extra(report, "steps", steps_of(analysis));
}
