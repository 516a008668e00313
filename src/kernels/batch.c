#include "kernels/batch.h"

#include "base/number.h"
#include "base/text.h"

/* A signalling NaN with an arbitrary payload: no arithmetic yields it, and no input is it. */
static const uint32_t unwritten = 0x7FA5C3D1;

void mark_unwritten(float *y, size_t n)
{
    for (size_t i = 0; i < n; i++)
        memcpy(&y[i], &unwritten, sizeof unwritten);
}

bool fail_unwritten(struct error *error)
{
    const struct error cause = *error;
    return fail_environment(error,
                            "%.1500s. Check its signature, which should take the inputs first, and whether it needs an "
                            "initialisation or leaves out the last elements",
                            cause.message);
}

bool check_written(const char *who, const float *x, const float *y, size_t n, struct error *error)
{
    for (size_t i = 0; i < n; i++) {
        uint32_t bits;
        memcpy(&bits, &y[i], sizeof bits);
        if (bits == unwritten)
            return fail_in_batch(error, who, "wrote no result", (struct batch){x, n, 1}, i) || fail_unwritten(error);
    }
    return true;
}

bool fail_in_batch(struct error *error, const char *who, const char *what, struct batch batch, size_t at)
{
    struct text place = {0};
    if (at < batch.n || batch.n == 1) {
        const float *const input = batch.x + (at < batch.n ? at : 0) * batch.arity;
        text_printf(&place, " at x = %s", digits_exact(input[0]).text);
        if (batch.arity > 1)
            text_printf(&place, " and u = %s", digits_exact(input[1]).text);
        text_add(&place, batch.n > 1 ? "," : "");
    }
    if (batch.n > 1)
        text_printf(&place, " in the block of %s inputs from %s to %s", digits_grouped(batch.n).text,
                    digits_exact(batch.x[0]).text, digits_exact(batch.x[(batch.n - 1) * batch.arity]).text);
    error_set(error, STATUS_ENVIRONMENT, "%.500s %s%s", who, what, text_string(&place));
    text_free(&place);
    return false;
}

char *source_description(const char *option, const char *value)
{
    struct text description = {0};
    text_printf(&description, "%s ", option);
    text_add_shell_word(&description, value);
    return text_take(&description);
}
