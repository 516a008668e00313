/* What every entry point of the library does on the way in and out. */
#ifndef ACTPREC_API_CALL_H
#define ACTPREC_API_CALL_H

#include "actprec/actprec.h"
#include "sweep/sweep.h"

#include <fenv.h>
#include <locale.h>

/* The state of a thread that our figures depend on, or that we change. A caller built with -ffast-math flushes
 * subnormals, and one in a German locale reads "0.5" as 0. */
struct thread_state {
    fenv_t floating_point;
    locale_t locale;
    mpfr_exp_t emin, emax;
    mpfr_flags_t flags;
};

struct thread_state thread_state_get(void);
void thread_state_set(const struct thread_state *state);

struct library_call {
    struct thread_state caller;
    locale_t plain_locale;
    struct error error;
};

void call_begin(struct library_call *call);
/* Restores the caller's state, and keeps the message of a failure for actprec_error. */
enum actprec_status call_end(struct library_call *call, bool ok);

/* Fills in the settings that name the function, its order and its format. */
bool request_read(const struct actprec_request *given, struct request *request, struct error *error);

#endif
