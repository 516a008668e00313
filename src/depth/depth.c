#include "depth/depth.h"

#include "base/memory.h"
#include "depth/dead_units.h"

#include <math.h>
#include <stdlib.h>

/* The search for a steady gain tries sigma = 2^k for |k| <= OCTAVES. */
enum { OCTAVES = 10, MOST_REFINEMENTS = 40 };

static const double default_gain = 2, largest_number = 1e100, most_count = 1e15;
static const double rare = 1e-6, steady_enough = 1e-9, slope_step = 1.05;

static bool read_count(const char *option, const char *text, double most, uint64_t *count, struct error *error)
{
    return !text || (count_parse(text, count) && *count >= 1 && (double)*count <= most) ||
           fail_input(error, "--%s: '%.200s' is not a whole number from 1 to %s", option, text,
                      digits_rounded(most, 6).text);
}

static bool read_network(const struct depth_request *request, struct depth *depth, struct error *error)
{
    uint64_t layers = 0;
    if (!read_count("layers", request->layers, MAX_LAYERS, &layers, error) ||
        !read_count("fan-in", request->fan_in, most_count, &depth->fan_in, error) ||
        !read_count("samples", request->samples, most_count, &depth->samples, error))
        return false;
    depth->layer_count = layers;
    if (request->gain &&
        !(number_parse(request->gain, &depth->gain) && depth->gain > 0 && depth->gain <= largest_number))
        return fail_input(error, "--gain: '%.200s' is not a number above 0 and at most 1e100, such as 2",
                          request->gain);
    if (request->bias && !(number_parse(request->bias, &depth->bias) && fabs(depth->bias) <= largest_number))
        return fail_input(error, "--bias: '%.200s' is not a number from -1e100 to 1e100", request->bias);
    if (!request->fan_in != !request->samples)
        return fail_input(error, "the share of dead units needs both --fan-in and --samples; add --%s",
                          request->fan_in ? "samples" : "fan-in");
    return request->layers || fail_input(error, "say how many layers with --layers, such as --layers 12");
}

static bool prepare_rows(struct request request, struct sweep *sweep, struct error *error)
{
    const char *const compute = request.text[OPTION_COMPUTE];
    if (compute && strchr(compute, ','))
        return fail_input(error, "--compute '%.200s': depth takes one arithmetic", compute);
    request.text[OPTION_COMPUTE] = compute ? compute : "fp32";
    request.text[OPTION_ORDER] = "value";
    request.text[OPTION_SAMPLES] = NULL;
    if (!sweep_prepare(&request, sweep, error))
        return false;
    for (const struct row_spec *spec = sweep->specs; spec < sweep->specs + sweep->row_count; spec++)
        if (spec->input_count > 1)
            return fail_input(error, "%.200s has several inputs, and depth takes one%s", spec->function->name,
                              spec->input_count == 2 ? "; fix u with --up NUMBER or --up x" : "");
    return true;
}

static void note_first(size_t *first, size_t layer, bool happens)
{
    if (*first == 0 && happens)
        *first = layer;
}

static void follow(const struct depth *depth, struct profile *profile, struct descent *descent)
{
    const double risk = depth->sweep.risk;
    descent->layers = allocate(depth->layer_count, sizeof *descent->layers);
    for (size_t i = 0; i < depth->layer_count; i++) {
        struct depth_layer *const layer = &descent->layers[i];
        const double sigma = sqrt(depth->gain * (i > 0 ? layer[-1].mean_square : 1));
        if (isnan(sigma))
            *layer = (struct depth_layer){NAN, NAN, NAN, NAN, NAN, NAN};
        else
            *layer = i > 0 && sigma == layer[-1].sigma ? layer[-1] : profile_weigh(profile, depth->bias, sigma);
        note_first(&descent->first_unsafe, i + 1, layer->overflow_probability > risk);
        note_first(&descent->first_input_overflow, i + 1, layer->input_overflow_probability > risk);
        note_first(&descent->first_nonfinite, i + 1, layer->nonfinite_probability > risk);
        note_first(&descent->first_clipped, i + 1,
                   descent->first_unsafe || descent->first_input_overflow || descent->first_nonfinite);
        note_first(&descent->first_vanished, i + 1, sqrt(layer->mean_square) < descent->spec->format.least);
        progress_advance(depth->sweep.request.progress, descent->spec->inputs->count / depth->layer_count);
    }
}

static double slope_between(const struct depth_layer *a, const struct depth_layer *b)
{
    return log(b->mean_square / a->mean_square) / (2 * log(b->sigma / a->sigma));
}

static bool is_held_well(const struct depth_layer *layer, const struct format *format)
{
    return layer->overflow_probability + layer->input_overflow_probability + layer->nonfinite_probability <= rare &&
           sqrt(layer->mean_square) >= format->min_normal;
}

/* The sigma between two layers' at which the mean square is 1. In logarithms the curve is nearly straight. */
static double steady_sigma(struct profile *profile, double bias, struct depth_layer low, struct depth_layer high)
{
    for (int i = 0; i < MOST_REFINEMENTS; i++) {
        const double guess = low.sigma * pow(low.mean_square, -0.5 / slope_between(&low, &high));
        const bool usable = i % 4 != 3 && guess >= low.sigma && guess <= high.sigma;
        const struct depth_layer layer = profile_weigh(profile, bias, usable ? guess : sqrt(low.sigma * high.sigma));
        if (fabs(layer.mean_square - 1) <= steady_enough)
            return layer.sigma;
        if (layer.mean_square < 1)
            low = layer;
        else
            high = layer;
    }
    return sqrt(low.sigma * high.sigma);
}

static void find_steady_gain(double bias, struct profile *profile, struct descent *descent)
{
    const struct format *const format = &descent->spec->format;
    double sigma = NAN;
    descent->least_slope = descent->steady_slope = NAN;
    struct depth_layer low = profile_weigh(profile, bias, ldexp(1, -OCTAVES));
    for (int k = 1 - OCTAVES; k <= OCTAVES; k++) {
        const struct depth_layer high = profile_weigh(profile, bias, ldexp(1, k));
        if (is_held_well(&low, format) && is_held_well(&high, format))
            descent->least_slope = fmin(descent->least_slope, slope_between(&low, &high));
        /* A bounded function such as tanh may round to 1 far out; that is no crossing. */
        if (isnan(sigma) && low.mean_square < 1 && high.mean_square > 1 + steady_enough)
            sigma = steady_sigma(profile, bias, low, high);
        low = high;
    }
    descent->steady_gain = sigma * sigma;
    if (isnan(sigma))
        return;
    low = profile_weigh(profile, bias, sigma / slope_step);
    const struct depth_layer high = profile_weigh(profile, bias, sigma * slope_step);
    descent->steady_slope = slope_between(&low, &high);
}

bool depth_run(const struct depth_request *request, struct depth *depth, struct error *error)
{
    *depth = (struct depth){.gain = default_gain, .dead_share = NAN};
    if (!prepare_rows(request->sweep, &depth->sweep, error) || !read_network(request, depth, error))
        return false;
    if (depth->fan_in)
        depth->dead_share = dead_unit_share(depth->gain, depth->bias, (double)depth->fan_in, (double)depth->samples);
    /* Half of a row's progress is its profile, and half its layers. */
    for (size_t i = 0; i < depth->sweep.row_count; i++)
        progress_expect(request->sweep.progress, 2 * depth->sweep.specs[i].inputs->count);
    for (size_t i = 0; i < depth->sweep.row_count; i++) {
        struct descent descent = {.spec = &depth->sweep.specs[i]};
        struct profile *const profile = profile_new(&depth->sweep, descent.spec);
        follow(depth, profile, &descent);
        find_steady_gain(depth->bias, profile, &descent);
        profile_free(profile);
        APPEND(depth->descents, depth->count, descent);
    }
    return true;
}

void depth_free(struct depth *depth)
{
    for (size_t i = 0; i < depth->count; i++)
        free(depth->descents[i].layers);
    free(depth->descents);
    sweep_free(&depth->sweep);
    *depth = (struct depth){0};
}
