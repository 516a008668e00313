/* Reads a sweep's options, and lays out its rows. */
#include "sweep/sweep.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"
#include "sweep/remarks.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_SAMPLES = 100000, MAX_ROWS = 100000 };

static const double most_exhaustive = 0x1p32;

/* The lists that the rows are the product of. */
struct axes {
    struct format_list formats;
    struct format in;
    enum order orders[ORDER_COUNT];
    size_t order_count;
    struct words computes;
    uint64_t samples;
    bool worst_case; /* --approx worst */
};

static bool risk_parse(const char *text, double *risk, struct error *error)
{
    *risk = 1e-6;
    return !text || (number_parse(text, risk) && *risk > 0 && *risk < 1) ||
           fail_input(error, "--risk: '%.200s' is not a probability above 0 and below 1, such as 1e-6", text);
}

static bool read_shard(const char *text, struct sweep *sweep, struct error *error)
{
    if (sweep->request.histogram)
        return fail_input(error, "--shard '%.200s' divides a format, not --data; leave one out", text);
    struct words parts = words_split(text, '/');
    const bool ok = parts.count == 2 && count_parse(parts.items[0], &sweep->run.shard) &&
                    count_parse(parts.items[1], &sweep->run.shard_count) && sweep->run.shard >= 1 &&
                    sweep->run.shard <= sweep->run.shard_count && sweep->run.shard_count <= MAX_SHARDS;
    words_free(&parts);
    return ok || fail_input(error, "--shard: '%.200s' is not I/N with 1 <= I <= N <= %d", text, MAX_SHARDS);
}

static bool read_numbers(struct sweep *sweep, struct axes *axes, struct error *error)
{
    static const char *const engines[] = {"fast", "mpfr"};
    const char *const *const text = sweep->request.text;
    size_t engine = ENGINE_FAST;
    if (text[OPTION_ENGINE] && !name_choose(text[OPTION_ENGINE], "engine", engines, COUNT_OF(engines), &engine, error))
        return fail_within(error, "--engine");
    sweep->run.engine = (enum engine)engine;
    if (sweep->ranged && !range_parse(text[OPTION_RANGE], &sweep->lo, &sweep->hi, error))
        return fail_within(error, "--range");
    if (text[OPTION_DIST] && sweep->request.histogram)
        return fail_input(error, "--dist '%.200s' and --data both say how inputs are weighed; keep one",
                          text[OPTION_DIST]);
    if (text[OPTION_DIST] && !distribution_parse(text[OPTION_DIST], &sweep->distribution, error))
        return fail_within(error, "--dist");
    if (text[OPTION_ATOL] &&
        (!number_parse(text[OPTION_ATOL], &sweep->run.atol) || sweep->run.atol < 0 || isinf(sweep->run.atol)))
        return fail_input(error, "--atol: '%.200s' is not a finite number of 0 or more", text[OPTION_ATOL]);
    if (text[OPTION_SAMPLES] && (!count_parse(text[OPTION_SAMPLES], &axes->samples) || axes->samples < 1 ||
                                 (double)axes->samples > most_exhaustive))
        return fail_input(error, "--samples: '%.200s' is not a whole number from 1 to 2^32", text[OPTION_SAMPLES]);
    if (text[OPTION_SEED] && !count_parse(text[OPTION_SEED], &sweep->run.seed))
        return fail_input(error, "--seed: '%.200s' is not a whole number", text[OPTION_SEED]);
    return risk_parse(text[OPTION_RISK], &sweep->risk, error) &&
           threads_parse(text[OPTION_THREADS], &sweep->run.threads, error) &&
           (!text[OPTION_SHARD] || read_shard(text[OPTION_SHARD], sweep, error));
}

static bool read_orders(const char *text, struct axes *axes, struct error *error)
{
    struct words words = words_split(text, ',');
    bool ok = true, seen[ORDER_COUNT] = {false};
    for (size_t i = 0, order; ok && i < words.count; i++) {
        ok = name_choose(words.items[i], "order", order_names, ORDER_COUNT, &order, error);
        if (ok && !seen[order]) {
            axes->orders[axes->order_count++] = (enum order)order;
            seen[order] = true;
        }
    }
    words_free(&words);
    return ok || fail_within(error, "--order");
}

static bool is_triton(const struct function *function, const char *impl)
{
    struct implementation value;
    struct error reported_later;
    const bool found =
        function_implement(function, ORDER_VALUE, impl, NULL, &value, &reported_later) && value.is_triton;
    implementation_free(&value);
    return found;
}

/* The orders for which there is code. Triton has no autograd. */
static const char *default_orders(const struct request *request, const struct function *function)
{
    const char *const *const text = request->text;
    const bool has_gradient = request->gradient_source || text[OPTION_GRAD_SOURCE];
    if (has_gradient)
        return !request->one_row && (request->source || text[OPTION_IMPL]) ? "value,grad" : "grad";
    if (request->one_row || request->source)
        return "value";
    return !text[OPTION_GRAD_IMPL] && is_triton(function, text[OPTION_IMPL]) ? "value" : "value,grad";
}

static bool asks_for(const struct axes *axes, enum order order)
{
    for (size_t i = 0; i < axes->order_count; i++)
        if (axes->orders[i] == order)
            return true;
    return false;
}

static bool check_orders(const struct request *request, const struct axes *axes, struct error *error)
{
    const char *const given = request->text[OPTION_ORDER];
    const size_t derivatives = axes->order_count - asks_for(axes, ORDER_VALUE);
    if (request->source && !request->gradient_source && axes->order_count > 1)
        return fail_input(
            error, "--order '%.200s': a real kernel computes one order; --grad-source takes its backward pass", given);
    if (request->text[OPTION_GRAD_SOURCE] && derivatives == 0)
        return fail_input(error, "--order '%.200s' leaves --grad-source unmeasured; add grad", given);
    const bool serves_one =
        request->gradient_source || (request->text[OPTION_GRAD_SOURCE] && asks_for(axes, ORDER_GRAD_UP));
    return !serves_one || derivatives <= 1 ||
           fail_input(error,
                      "--order '%.200s': --grad-source gives one derivative; measure each in a command of its own",
                      given);
}

static bool read_axes(const struct request *request, const struct function *function, struct axes *axes,
                      struct error *error)
{
    const char *const *const text = request->text;
    if (!text[OPTION_FMT] && request->one_row)
        return fail_input(error, "name one format with --fmt, such as --fmt bf16");
    if (!format_list_parse(text[OPTION_FMT] ? text[OPTION_FMT] : "e4m3,e5m2,fp16,bf16", &axes->formats, error))
        return fail_within(error, "--fmt");
    if (text[OPTION_IN] && !format_parse(text[OPTION_IN], &axes->in, error))
        return fail_within(error, "--in");
    if (axes->in.flush)
        return fail_input(error, "--in: '%.200s': inputs are not rounded; flush them with --compute", text[OPTION_IN]);
    static const char *const approximations[] = {"exact", "worst"};
    size_t approx = 0;
    if (text[OPTION_APPROX] &&
        !name_choose(text[OPTION_APPROX], "choice", approximations, COUNT_OF(approximations), &approx, error))
        return fail_within(error, "--approx");
    axes->worst_case = approx == 1;
    for (enum option i = 0; request->source && i < OPTION_COUNT; i++)
        if (text[i] && option_has(i, DESCRIBES_EMULATION))
            return fail_input(error, "--%s '%.200s' describes an emulation, which %s replaces; leave it out",
                              option_table[i].name, text[i], request->source->description);
    const bool single = request->one_row || request->source;
    axes->computes = words_split(text[OPTION_COMPUTE] ? text[OPTION_COMPUTE] : single ? "native" : "native,fp32", ',');
    return read_orders(text[OPTION_ORDER] ? text[OPTION_ORDER] : default_orders(request, function), axes, error) &&
           check_orders(request, axes, error);
}

static bool read_arithmetic(const char *word, bool worst_case, struct row_spec *spec, struct error *error)
{
    static const char *const words[] = {"native", "eager", "exact"};
    spec->arithmetic = (struct arithmetic){.kind = ARITHMETIC_FORMAT, .format = spec->format, .worst_case = worst_case};
    if (names_equal(word, "eager"))
        spec->arithmetic =
            (struct arithmetic){.kind = ARITHMETIC_EAGER, .format = format_named("fp32"), .worst_case = worst_case};
    else if (names_equal(word, "exact"))
        spec->arithmetic.kind = ARITHMETIC_EXACT;
    else if (!names_equal(word, "native") && !format_parse_type(word, &spec->arithmetic.format, error)) {
        struct suggestion suggestion = {.typed = word};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            suggestion_consider(&suggestion, words[i]);
        if (suggestion.nearest)
            fail_unknown(error, "arithmetic", &suggestion, "Choose from: native, eager, exact, or a format");
        return fail_within(error, "--compute");
    }
    spec->native = spec->arithmetic.kind == ARITHMETIC_FORMAT && format_equal(&spec->arithmetic.format, &spec->format);
    return true;
}

static const struct inputs *inputs_for(struct sweep *sweep, const struct format *given)
{
    const struct format format = format_unmodified(given);
    for (size_t i = 0; i < sweep->inputs_count; i++)
        if (strcmp(sweep->inputs[i]->format.name, format.name) == 0)
            return sweep->inputs[i];
    sweep->inputs = grow(sweep->inputs, sweep->inputs_count, sizeof(struct inputs *));
    return sweep->inputs[sweep->inputs_count++] = inputs_new(&format, &sweep->distribution, sweep->request.histogram);
}

/* Adds a row for the variant or formula that --impl names, or one for each variant. */
static bool add_implementations(struct sweep *sweep, struct row_spec spec, struct error *error)
{
    const char *const *const text = sweep->request.text;
    const bool emulated = spec.arithmetic.kind <= ARITHMETIC_EAGER;
    const size_t count = sweep->all_variants && emulated ? function_variant_count(spec.function) : 1;
    for (size_t i = 0; i < count; i++) {
        const char *const impl = sweep->all_variants ? function_variant(spec.function, i).name : text[OPTION_IMPL];
        spec.variant = sweep->all_variants && emulated ? impl : NULL;
        APPEND(sweep->specs, sweep->row_count, spec);
        struct implementation *const added = &sweep->specs[sweep->row_count - 1].implementation;
        /* A malformed formula is an error even where no row would use it. */
        const enum order checked = text[OPTION_GRAD_IMPL] ? ORDER_GRAD : spec.order;
        if (!function_implement(spec.function, checked, impl, text[OPTION_GRAD_IMPL], added, error))
            return false;
        if (!emulated || checked != spec.order)
            implementation_free(added);
        if (emulated && checked != spec.order &&
            !function_implement(spec.function, spec.order, impl, text[OPTION_GRAD_IMPL], added, error))
            return false;
        if (emulated && !program_check(&added->formula, &spec.arithmetic, error))
            return false;
    }
    return sweep->row_count <= MAX_ROWS || fail_input(error, "the lists ask for more than %d rows", MAX_ROWS);
}

/* A backward kernel's y is what the value's code gives in the first arithmetic, or else the correctly rounded value. */
static bool add_external_row(struct sweep *sweep, struct row_spec spec, struct error *error)
{
    const struct request *const request = &sweep->request;
    struct implementation value = {0};
    const bool emulates_value =
        request->text[OPTION_IMPL] && !sweep->all_variants && spec.arithmetic.kind != ARITHMETIC_EXACT;
    spec.stored.arithmetic = spec.arithmetic;
    spec.arithmetic.kind = ARITHMETIC_EXTERNAL;
    spec.native = false;
    bool ok = true;
    if (spec.source->takes_stored && request->source && request->source != spec.source)
        spec.stored.source = request->source;
    else if (spec.source->takes_stored && emulates_value)
        ok = function_implement(spec.function, ORDER_VALUE, request->text[OPTION_IMPL], NULL, &value, error);
    else if (spec.source->takes_stored)
        value.formula = function_correctly_rounded(spec.function);
    spec.stored.formula = value.formula;
    free(value.text);
    APPEND(sweep->specs, sweep->row_count, spec);
    return ok;
}

static bool add_arithmetics(struct sweep *sweep, const struct axes *axes, struct row_spec spec, struct error *error)
{
    const size_t first = sweep->row_count;
    for (size_t i = 0; i < axes->computes.count; i++) {
        if (!read_arithmetic(axes->computes.items[i], axes->worst_case, &spec, error))
            return false;
        if (spec.source)
            return add_external_row(sweep, spec, error);
        bool repeated = false;
        for (size_t k = first; k < sweep->row_count; k++)
            repeated |= sweep->specs[k].arithmetic.kind == spec.arithmetic.kind &&
                        format_equal(&sweep->specs[k].arithmetic.format, &spec.arithmetic.format);
        if (!repeated && !add_implementations(sweep, spec, error))
            return false;
    }
    return true;
}

static bool choose_inputs(struct sweep *sweep, const struct axes *axes, struct row_spec *spec, struct error *error)
{
    const struct request *const request = &sweep->request;
    spec->inputs = inputs_for(sweep, request->text[OPTION_IN] ? &axes->in : &spec->format);
    const struct format *const in = &spec->inputs->format;
    if (!inputs_within(spec->inputs, sweep->lo, sweep->hi, &spec->span)) {
        if (request->histogram)
            return fail_input(error, "%s has no finite element%s", request->data_name,
                              sweep->ranged ? " within --range" : "");
        return fail_input(error, "--range: '%.200s' holds no %s value; they run from -%s to %s. Widen the range",
                          request->text[OPTION_RANGE], in->name, format_digits(in, in->max).text,
                          format_digits(in, in->max).text);
    }
    if (spec->input_count > 1 && request->histogram)
        return fail_input(error, "%.200s has several inputs, and --data gives one%s", spec->function->name,
                          spec->input_count == 2
                              ? "; fix u with --up NUMBER or --up x, or pair two tensors with 'actprec tensor'"
                              : "");
    if ((double)span_length(spec->span) * pow((double)spec->inputs->count, spec->input_count - 1) > most_exhaustive) {
        spec->samples = axes->samples;
        if (inputs_mass(spec->inputs, spec->span) == 0)
            return fail_input(error, "--range: '%.200s' has no probability under %s, so no sample can be drawn",
                              request->text[OPTION_RANGE], sweep->distribution.name);
    }
    return true;
}

static bool check_source(struct source *source, const struct row_spec *spec, struct error *error)
{
    const struct format *const in = &spec->inputs->format;
    if (!source)
        return true;
    if (!source_check_inputs(source, spec->function->name, spec->input_count, error))
        return false;
    if (spec->input_count > 1 && !spec->samples && spec->inputs->count > MAX_BATCH)
        return fail_input(
            error,
            "one x has too many values of u in %s for a real kernel; widen --range to draw samples, or fix u with --up",
            in->name);
    return !source->accepts || source->accepts(source, in, &spec->format, error);
}

static bool add_rows(struct sweep *sweep, const struct axes *axes, const struct function *function, struct error *error)
{
    const struct request *const request = &sweep->request;
    for (size_t f = 0; f < axes->formats.count; f++) {
        struct row_spec spec = {
            .function = function, .format = axes->formats.items[f], .input_count = function_input_count(function)};
        if (!choose_inputs(sweep, axes, &spec, error) || !check_source(request->source, &spec, error) ||
            !check_source(request->gradient_source, &spec, error))
            return false;
        for (size_t k = 0; k < axes->order_count; k++) {
            spec.order = axes->orders[k];
            if (spec.order == ORDER_GRAD_UP && function->named_inputs < 2)
                return fail_input(error, "--order: grad_up is the derivative in u, which %.200s does not have",
                                  function->name);
            spec.source =
                spec.order != ORDER_VALUE && request->gradient_source ? request->gradient_source : request->source;
            spec.reference = piece_caches_get(sweep->run.caches, function_exact(function, spec.order));
            if (!add_arithmetics(sweep, axes, spec, error))
                return false;
        }
    }
    return true;
}

static bool set_incoming(const char *text, const struct axes *axes, struct function *function, struct error *error)
{
    if (text && axes->order_count == 1 && axes->orders[0] == ORDER_VALUE)
        return fail_input(error, "--incoming '%.200s' multiplies a derivative; add --order grad", text);
    return !text || function_set_incoming(function, text, error);
}

bool sweep_prepare(const struct request *request, struct sweep *sweep, struct error *error)
{
    *sweep = (struct sweep){
        .request = *request,
        .distribution = request->distribution ? *request->distribution : distribution_normal(0, 1),
        .ranged = request->text[OPTION_RANGE] != NULL,
        .all_variants = request->text[OPTION_IMPL] && names_equal(request->text[OPTION_IMPL], "all"),
        .lo = -INFINITY,
        .hi = INFINITY,
        .run = {.lanes = lanes_best(), .progress = request->progress, .caches = piece_caches_new(), .atol = -1}};
    const char *const *const text = request->text;
    struct axes axes = {.samples = DEFAULT_SAMPLES};
    bool ok = function_list_select(&(struct function_choice){text[OPTION_FN], text[OPTION_DEF], text[OPTION_UP],
                                                             text[OPTION_PARAM], text[OPTION_IMPL]},
                                   &sweep->functions, error) &&
              read_numbers(sweep, &axes, error) && read_axes(request, sweep->functions.items, &axes, error);
    for (size_t i = 0; ok && i < sweep->functions.count; i++) {
        struct function *const function = &sweep->functions.items[i];
        function->gradient_is_in_u = !asks_for(&axes, ORDER_GRAD) && !asks_for(&axes, ORDER_GRAD2);
        ok = set_incoming(text[OPTION_INCOMING], &axes, function, error) && add_rows(sweep, &axes, function, error);
    }
    ok = ok && sweep_remark(sweep, axes.worst_case, error);
    free(axes.formats.items);
    words_free(&axes.computes);
    sweep->details = allocate(sweep->row_count + 1, sizeof *sweep->details);
    sweep->rows = allocate(sweep->row_count + 1, sizeof *sweep->rows);
    for (size_t i = 0; i < sweep->row_count; i++)
        sweep->rows[i].spec = &sweep->specs[i];
    if (ok && request->one_row && sweep->row_count > 1)
        return fail_input(error,
                          "this takes one row, and the options make %zu; give --fn, --fmt, --order, --compute "
                          "and --impl one value each",
                          sweep->row_count);
    return ok;
}

void sweep_free(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->row_count; i++) {
        implementation_free(&sweep->specs[i].implementation);
        expr_free(sweep->specs[i].stored.formula.expr);
        free(sweep->details[i].cuts);
        row_free(&sweep->rows[i]);
    }
    for (size_t i = 0; i < sweep->inputs_count; i++)
        inputs_free(sweep->inputs[i]);
    words_free(&sweep->remarks);
    free(sweep->specs);
    free(sweep->details);
    free(sweep->rows);
    free(sweep->inputs);
    piece_caches_free(sweep->run.caches);
    function_list_free(&sweep->functions);
    *sweep = (struct sweep){0};
}

const char *sweep_distribution_name(const struct sweep *sweep)
{
    return sweep->request.histogram ? sweep->request.data_name : sweep->distribution.name;
}
