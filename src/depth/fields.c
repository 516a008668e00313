/* A signal's way through the layers, as JSON. */
#include "sweep/fields.h"
#include "depth/report.h"

static json_t *layer_number_json(size_t layer)
{
    return layer ? json_count(layer) : json_null();
}

static json_t *layer_json(const struct depth_layer *layer, size_t number)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "layer", json_count(number), "sigma",
                     json_figure(layer->sigma), "mean_square", json_figure(layer->mean_square), "zero_probability",
                     json_figure(layer->zero_probability), "overflow_probability",
                     json_figure(layer->overflow_probability), "nonfinite_probability",
                     json_figure(layer->nonfinite_probability), "input_overflow_probability",
                     json_figure(layer->input_overflow_probability));
}

static json_t *row_at(const void *record, size_t index)
{
    const struct depth *const depth = record;
    const struct descent *const descent = &depth->descents[index];
    json_t *const row = row_identity_json(descent->spec), *const layers = json_array();
    json_object_del(row, "order");
    json_object_update_new(
        row, json_pack("{s:f, s:f, s:f, s:o, s:o, s:o, s:o, s:o}", "gain", depth->gain, "bias", depth->bias, "risk",
                       depth->sweep.risk, "first_unsafe_layer", layer_number_json(descent->first_unsafe),
                       "first_vanished_layer", layer_number_json(descent->first_vanished), "steady_gain",
                       json_figure(descent->steady_gain), "steady_slope", json_figure(descent->steady_slope),
                       "least_slope", json_figure(descent->least_slope)));
    if (depth->fan_in)
        json_object_update_new(row, json_pack("{s:o, s:o, s:f}", "fan_in", json_count(depth->fan_in), "samples",
                                              json_count(depth->samples), "dead_share", depth->dead_share));
    for (size_t i = 0; i < depth->layer_count; i++)
        json_array_append_new(layers, layer_json(&descent->layers[i], i + 1));
    json_object_set_new(row, "layers", layers);
    return row;
}

struct row_source depth_rows(const struct depth *depth)
{
    return (struct row_source){row_at, depth, depth->count};
}
