#include "sweep/fields.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

const char *row_impl_name(const struct row_spec *spec)
{
    return spec->implementation.name ? spec->implementation.name : arithmetic_name(&spec->arithmetic);
}

static const char *row_formula(const struct row_spec *spec)
{
    return spec->source ? spec->source->description : spec->implementation.text;
}

json_t *parameters_json(const struct function *function)
{
    json_t *const parameters = json_object();
    for (size_t i = 0; i < MAX_PARAMETERS && function->parameters[i]; i++)
        json_object_set_new(parameters, function->activation->parameters[i].name, json_text(function->parameters[i]));
    if (function->up)
        json_object_set_new(parameters, "up", json_text(function->up));
    if (function->incoming)
        json_object_set_new(parameters, "incoming", json_text(function->incoming));
    return parameters;
}

json_t *row_identity_json(const struct row_spec *spec)
{
    return json_pack("{s:o, s:o, s:s, s:s, s:s, s:s, s:s, s:o}", "function", json_text(spec->function->name),
                     "parameters", parameters_json(spec->function), "order", order_names[spec->order], "format",
                     spec->format.name, "input", spec->inputs->format.name, "compute",
                     arithmetic_name(&spec->arithmetic), "impl", row_impl_name(spec), "formula",
                     json_text(row_formula(spec)));
}

static json_t *span_json(const struct row *row, struct span span)
{
    return json_pack("[f, f]", row_x(row->spec, span.first), row_x(row->spec, span.last));
}

static json_t *doubles_json(const double *values, size_t count)
{
    json_t *const array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_double(values[i]));
    return array;
}

static json_t *peak_input_json(const struct row *row, const struct peak *peak)
{
    if (peak->error < 0 || isnan(peak->input[INPUT_X]))
        return json_null();
    return row->spec->input_count > 1 ? doubles_json(peak->input, (size_t)row->spec->input_count)
                                      : json_double(peak->input[0]);
}

static json_t *ulp_json(const struct row *row, const struct totals *totals)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "measured", json_count(totals->measured.count), "misrounded",
                     json_count(totals->misrounded), "max", json_figure(totals_max_ulp(totals)), "max_at",
                     peak_input_json(row, &totals->worst), "mean", json_figure(totals_mean_ulp(totals)),
                     "weighted_mean", json_figure(totals_weighted_ulp(totals)));
}

static json_t *share_json(struct share share)
{
    return json_pack("{s:o, s:f}", "count", json_count(share.count), "probability", share.probability);
}

static void add_overflow_figures(const struct row *row, json_t *json)
{
    json_t *const became = json_object();
    for (int b = 0; b < BECAME_COUNT; b++)
        json_object_set_new(became, became_names[b], json_count(row->tally.totals.became[b]));
    json_object_set_new(json, "thresholds",
                        row->spec->input_count > 1 ? json_null() : doubles_json(row->thresholds, row->threshold_count));
    json_object_set_new(json, "became", became);
    json_object_set_new(json, "probability_given_positive", json_figure(row->overflow_given_positive));
    json_object_set_new(json, "safe_scale", json_figure(row->safe_scale));
    if (row->spec->input_count == 2)
        json_object_set_new(json, "least_equal_magnitude", json_figure(row->least_equal_overflow));
}

static json_t *class_json(const struct row *row, enum input_class kind)
{
    const struct runs *const runs = &row->tally.runs[kind];
    json_t *const json = share_json(row->tally.totals.classes[kind]);
    json_t *const ranges = row->spec->input_count > 1 ? json_null() : json_array();
    for (size_t i = 0; i < size_min(runs->kept, SHOWN_RUNS); i++)
        json_array_append_new(ranges, span_json(row, runs->spans[i]));
    json_object_set_new(json, "runs", row->spec->input_count > 1 ? json_null() : json_count(runs->count));
    json_object_set_new(json, "ranges", ranges);
    if (kind == CLASS_OVERFLOW)
        add_overflow_figures(row, json);
    return json;
}

static json_t *specials_json(const struct row *row)
{
    json_t *const array = json_array();
    for (size_t i = 0; i < row->special_count; i++) {
        const struct special *const special = &row->special[i];
        json_array_append_new(array, json_pack("{s:o, s:o, s:o}", "x", json_double(special->x), "computed",
                                               special->has_y ? json_double(special->y) : json_null(), "limit",
                                               special->has_limit ? json_double(special->limit) : json_null()));
    }
    return array;
}

static json_t *bands_json(const struct row *row)
{
    const struct band *const bands = row->breakdown.items;
    json_t *const array = json_array();
    for (size_t i = 0; i < row->breakdown.count; i++) {
        const struct totals *const totals = &bands[i].totals;
        json_t *const classes = json_object();
        for (int c = 0; c < CLASS_COUNT; c++)
            json_object_set_new(classes, class_names[c], share_json(totals->classes[c]));
        json_array_append_new(array, json_pack("{s:o, s:o, s:o, s:o, s:o}", "range", span_json(row, bands[i].span),
                                               "inputs", json_count(totals->inputs), "ulp", ulp_json(row, totals),
                                               "classes", classes, "ulp.bias", json_figure(totals_bias(totals))));
    }

    return array;
}

static json_t *reversals_json(const struct row *row)
{
    const struct reversals *const reversals = &row->tally.totals.reversals;
    if (reversals->uncounted)
        return json_null();
    return json_pack("{s:o, s:o}", "count", json_count(reversals->count), "first",
                     reversals->count ? doubles_json(reversals->first, 2) : json_null());
}

static json_t *worst_json(const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    const bool any = totals->measured.count > 0;
    return json_pack("{s:o, s:o, s:o, s:o}", "computed", json_figure(any ? totals->worst.y : NAN), "correct",
                     json_figure(any ? row->correct_at_worst : NAN), "range_above_1_ulp",
                     totals->above[ABOVE_ONE].any ? span_json(row, totals->above[ABOVE_ONE].span) : json_null(),
                     "probability_above_1_ulp_at_most", json_figure(row->error_chance));
}

static json_t *window_json(const struct sweep *sweep, const struct row *row)
{
    const struct window *const window = &row->window;
    return json_pack("{s:s, s:f, s:o, s:o, s:b, s:o, s:o, s:o}", "size", distribution_size_name(&sweep->distribution),
                     "risk", sweep->risk, "lo", json_figure(window->lo), "hi", json_figure(window->hi),
                     "limited_by_inputs", window->inputs_limit, "underflow_again", json_figure(window->underflow_again),
                     "branch_1_percent_saturated", json_figure(row->saturation_size[0]), "branch_half_saturated",
                     json_figure(row->saturation_size[1]));
}

static json_t *advice_json(const struct row *row)
{
    const struct advice *const advice = &row->advice;
    if (!advice->variant)
        return json_null();
    return json_pack("{s:s, s:s, s:o, s:o, s:o}", "impl", advice->variant, "compute",
                     advice->in_fp32 ? "fp32" : arithmetic_name(&row->spec->arithmetic), "range",
                     span_json(row, advice->span), "max_ulp", json_figure(advice->max_ulp), "faults",
                     json_count(advice->faults));
}

/* The figures behind the summary and the findings. */
static void add_reported_figures(const struct sweep *sweep, const struct row *row, json_t *json)
{
    const struct totals *const totals = &row->tally.totals;
    json_object_set_new(json, "ulp.bias", json_figure(totals_bias(totals)));
    for (enum input_class kind = 0; kind < CLASS_COUNT; kind++) {
        char *const name = string_printf("classes.%s.onset", class_names[kind]);
        json_object_set_new(json, name, json_figure(row->onset[kind]));
        free(name);
        if (kind == CLASS_OVERFLOW)
            json_object_set_new(json, "classes.overflow.safe_spread", json_figure(row->safe_spread));
    }
    json_object_set_new(json, "max_abs_error_at", peak_input_json(row, &totals->worst_abs));
    json_object_set_new(json, "reversals", reversals_json(row));
    json_object_set_new(json, "faults", json_count(totals_faults(totals)));
    json_object_set_new(json, "worst", worst_json(row));
    json_object_set_new(json, "underflow_probability", json_figure(row->underflow));
    json_object_set_new(json, "input_overflow_probability", json_figure(row->inputs_beyond));
    json_object_set_new(json, "window", window_json(sweep, row));
    json_object_set_new(json, "advice", advice_json(row));
    json_object_set_new(json, "worst.abs_error", json_figure(row_error_at_worst(row)));
    json_object_set_new(json, "worst.unrounded", json_figure(row->other_function));
    const bool counted = !isnan(totals->wrong_overflows);
    json_object_set_new(json, "classes.overflow.wrong",
                        counted ? json_count((uint64_t)totals->wrong_overflows) : json_null());
    json_object_set_new(json, "classes.overflow.max_shortfall",
                        json_figure(counted ? fmax(totals->shortfall.error, 0) : NAN));
    json_object_set_new(json, "classes.overflow.max_shortfall_at", peak_input_json(row, &totals->shortfall));
    if (sweep->request.histogram)
        json_object_set_new(json, "nonfinite_elements", json_count(sweep->request.histogram->nonfinite));
}

json_t *row_json(const struct sweep *sweep, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    json_t *const json = row_identity_json(row->spec), *const classes = json_object();
    for (enum input_class kind = 0; kind < CLASS_COUNT; kind++)
        json_object_set_new(classes, class_names[kind], class_json(row, kind));
    json_object_set_new(json, "distribution", json_text(sweep_distribution_name(sweep)));
    if (sweep->request.text[OPTION_APPROX])
        json_object_set_new(json, "approx", json_text(sweep->request.text[OPTION_APPROX]));
    if (sweep->request.text[OPTION_PARAM])
        json_object_set_new(json, "param", json_text(sweep->request.text[OPTION_PARAM]));
    json_object_set_new(json, "range",
                        sweep->ranged ? doubles_json((const double[]){sweep->lo, sweep->hi}, 2) : json_null());
    json_object_set_new(json, "inputs", json_count(totals->inputs));
    json_object_set_new(json, "exhaustive", json_boolean(!row->spec->samples));
    json_object_set_new(json, "ulp", ulp_json(row, totals));
    json_object_set_new(json, "max_abs_error", json_figure(totals->measured.count ? totals->worst_abs.error : NAN));
    json_object_set_new(json, "classes", classes);
    json_object_set_new(json, "special", specials_json(row));
    if (row->spec->order == ORDER_GRAD && row->spec->input_count == 1)
        json_object_set_new(json, "kinks",
                            json_pack("{s:o, s:o}", "at", doubles_json(row->kinks, row->kink_count), "probability",
                                      json_figure(row->kink_probability)));
    add_reported_figures(sweep, row, json);
    if (sweep->breakdown != BREAKDOWN_NONE)
        json_object_set_new(json, "by_range", bands_json(row));
    return json;
}

static json_t *row_at(const void *record, size_t index)
{
    const struct sweep *const sweep = record;
    json_t *const json = json_pack("{s:n, s:n}", "check", "passed");
    json_object_update_new(json, row_json(sweep, &sweep->rows[index]));
    return json;
}

struct row_source sweep_rows(const struct sweep *sweep)
{
    return (struct row_source){row_at, sweep, sweep->row_count};
}
