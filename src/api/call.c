#include "api/call.h"

#include "base/version.h"

_Static_assert((int)ACTPREC_BAD_INPUT == STATUS_BAD_INPUT && (int)ACTPREC_FAILED == STATUS_ENVIRONMENT,
               "the library's statuses are the program's");

static _Thread_local struct error last_error;

const char *actprec_version(void)
{
    return ACTPREC_RELEASE;
}

const char *actprec_error(void)
{
    return last_error.message;
}

struct thread_state thread_state_get(void)
{
    struct thread_state state = {
        .locale = uselocale(NULL), .emin = mpfr_get_emin(), .emax = mpfr_get_emax(), .flags = mpfr_flags_save()};
    fegetenv(&state.floating_point);
    return state;
}

void thread_state_set(const struct thread_state *state)
{
    uselocale(state->locale);
    mpfr_set_emin(state->emin);
    mpfr_set_emax(state->emax);
    mpfr_flags_restore(state->flags, MPFR_FLAGS_ALL);
    fesetenv(&state->floating_point);
}

void call_begin(struct library_call *call)
{
    call->caller = thread_state_get();
    call->plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
    uselocale(call->plain_locale);
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    fesetenv(FE_DFL_ENV);
}

enum actprec_status call_end(struct library_call *call, bool ok)
{
    /* MPFR caches constants for each thread, and a caller's thread would leak them. */
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    thread_state_set(&call->caller);
    if (call->plain_locale)
        freelocale(call->plain_locale);
    if (ok)
        return ACTPREC_OK;
    last_error = call->error;
    return (enum actprec_status)call->error.status;
}

bool request_read(const struct actprec_request *given, struct request *request, struct error *error)
{
    if (!given || given->size < sizeof *given)
        return fail_input(error, "the request is not initialised; start it from ACTPREC_REQUEST_INIT");
    /* A caller built against a later header is served, unless it sets a member that we would ignore. */
    for (size_t i = sizeof *given; i < given->size; i++)
        if (((const unsigned char *)given)[i])
            return fail_input(error, "the request needs a later libactprec than " ACTPREC_RELEASE);
    *request = (struct request){.text = {[OPTION_FN] = given->fn,
                                         [OPTION_DEF] = given->def,
                                         [OPTION_UP] = given->up,
                                         [OPTION_ORDER] = given->order,
                                         [OPTION_FMT] = given->fmt},
                                .one_row = true};
    return true;
}
