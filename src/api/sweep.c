/* The sweep of a caller's function. */
#include "api/call.h"
#include "base/memory.h"
#include "kernels/batch.h"
#include "kernels/ragged.h"

#include <math.h>
#include <stdlib.h>

struct pointer_source {
    struct source source;
    actprec_kernel *scalar; /* or else */
    actprec_array_kernel *array;
    void *context;
    const struct thread_state *caller;
    const struct batches *batches;
};

static bool begin(struct source *source, const struct batches *batches, size_t threads, struct error *error)
{
    (void)threads;
    (void)error;
    ((struct pointer_source *)source)->batches = batches;
    return true;
}

static void call_array(void *context, void *const inputs[KERNEL_INPUTS], void *y, size_t n)
{
    const struct pointer_source *const self = context;
    self->array(inputs[KERNEL_X], y, n, self->context);
}

/* The kernel runs as it would if the caller had called it, and nothing that it changes reaches us. Returns what
 * ragged_run does. */
static size_t call_kernel(struct pointer_source *self, struct batch batch, bool ragged, float *y)
{
    const struct thread_state ours = thread_state_get();
    size_t overran = 0;
    if (self->array)
        mark_unwritten(y, batch.n);
    thread_state_set(self->caller);
    for (size_t i = 0; self->scalar && i < batch.n; i++)
        y[i] = self->scalar(batch.x[i]);
    if (ragged)
        overran =
            ragged_run(call_array, self, (struct ragged_arrays){{batch.x}, {sizeof *batch.x}, y, sizeof *y, batch.n});
    else if (self->array)
        self->array(batch.x, y, batch.n, self->context);
    thread_state_set(&ours);
    return overran;
}

static bool fetch(struct source *source, size_t thread, size_t batch, const float *x, float *y, size_t n,
                  struct error *error)
{
    (void)thread;
    (void)batch;
    struct pointer_source *const self = (struct pointer_source *)source;
    const struct batch whole = {x, n, 1};
    if (n > 0 && self->scalar)
        call_kernel(self, whole, false, y);
    if (n == 0 || self->scalar)
        return true;
    /* The short calls come first: a kernel that writes past n is safe only in theirs. */
    const struct batch ragged = ragged_inputs(self->batches, whole);
    float *const results = allocate(ragged.n, sizeof *results);
    const size_t overran = call_kernel(self, ragged, true, results);
    bool ok = !overran || fail_overrun(source->description, overran, error);
    if (ok) {
        call_kernel(self, whole, false, y);
        ok = check_written(source->description, x, y, n, error) &&
             check_written(source->description, ragged.x, results, ragged.n, error);
    }
    if (ok)
        ragged_keep_worst(self->batches, ragged, results, y, n);
    free(results);
    free((float *)ragged.x);
    return ok;
}

static struct actprec_class class_of(const struct row *row, enum input_class kind)
{
    const struct share share = row->tally.totals.classes[kind];
    const struct span extent = row->tally.totals.extent[kind];
    return (struct actprec_class){share.count, share.probability, share.count ? row_x(row->spec, extent.first) : NAN,
                                  share.count ? row_x(row->spec, extent.last) : NAN};
}

static struct actprec_result *result_of(const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    struct actprec_result *const result = allocate(1, sizeof *result);
    *result = (struct actprec_result){
        .inputs = totals->inputs,
        .measured = totals->measured.count,
        .misrounded = totals->misrounded,
        .max_ulp = totals_max_ulp(totals),
        .max_ulp_at = totals->measured.count ? totals->worst.input[0] : NAN,
        .mean_ulp = totals_mean_ulp(totals),
        .weighted_mean_ulp = totals_weighted_ulp(totals),
        .max_abs_error = totals->measured.count ? totals->worst_abs.error : NAN,
        .overflow = class_of(row, CLASS_OVERFLOW),
        .spurious_nonfinite = class_of(row, CLASS_SPURIOUS_NONFINITE),
        .zero = class_of(row, CLASS_ZERO),
        .true_zero = class_of(row, CLASS_TRUE_ZERO),
        .underflow_zero = class_of(row, CLASS_UNDERFLOW_ZERO),
        .spurious_zero = class_of(row, CLASS_SPURIOUS_ZERO),
        .subnormal = class_of(row, CLASS_SUBNORMAL),
        .wrong_sign = class_of(row, CLASS_WRONG_SIGN),
        .undefined = class_of(row, CLASS_UNDEFINED),
        .undecided = class_of(row, CLASS_UNDECIDED),
        .max_shortfall = fmax(totals->shortfall.error, 0),
    };
    return result;
}

static bool measure(const struct actprec_request *given, struct source *source, struct actprec_result **result,
                    struct error *error)
{
    struct request request;
    if (!request_read(given, &request, error))
        return false;
    const struct digits threads = digits_exact((double)size_min(size_max(given->threads, 1), MAX_THREADS));
    request.text[OPTION_IN] = given->in;
    request.text[OPTION_RANGE] = given->range;
    request.text[OPTION_DIST] = given->dist;
    request.text[OPTION_THREADS] = threads.text;
    request.source = source;
    struct sweep sweep;
    const bool ok = sweep_prepare(&request, &sweep, error) && sweep_run(&sweep, error);
    if (ok)
        *result = result_of(sweep.rows);
    sweep_free(&sweep);
    return ok;
}

static enum actprec_status sweep_pointer(const struct actprec_request *request, struct pointer_source pointer,
                                         struct actprec_result **result)
{
    struct library_call call;
    call_begin(&call);
    pointer.source = (struct source){.description = "the kernel", .begin = begin, .fetch = fetch};
    pointer.caller = &call.caller;
    if (result)
        *result = NULL;
    return call_end(&call, result && (pointer.scalar || pointer.array)
                               ? measure(request, &pointer.source, result, &call.error)
                               : fail_input(&call.error, "the kernel or the place for the result is NULL"));
}

enum actprec_status actprec_sweep(const struct actprec_request *request, actprec_kernel *kernel,
                                  struct actprec_result **result)
{
    return sweep_pointer(request, (struct pointer_source){.scalar = kernel}, result);
}

enum actprec_status actprec_sweep_array(const struct actprec_request *request, actprec_array_kernel *kernel,
                                        void *context, struct actprec_result **result)
{
    return sweep_pointer(request, (struct pointer_source){.array = kernel, .context = context}, result);
}

bool actprec_result_within(const struct actprec_result *result, double max_ulp)
{
    return result && !result->spurious_nonfinite.count && !result->undecided.count && result->measured &&
           islessequal(result->max_ulp, max_ulp) && islessequal(result->max_shortfall, max_ulp);
}

void actprec_result_free(struct actprec_result *result)
{
    free(result);
}
