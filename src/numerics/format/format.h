/* A number format: its layout, its modifiers, and rounding to it. Every value of every format is exact in a float,
 * except in fp64, which serves only as a type and an arithmetic. */
#ifndef ACTPREC_NUMERICS_FORMAT_FORMAT_H
#define ACTPREC_NUMERICS_FORMAT_FORMAT_H

#include "base/error.h"

#include <float.h>
#include <stddef.h>

enum specials {
    SPECIALS_IEEE,     /* the top exponent holds the infinities and NaNs */
    SPECIALS_NAN_ONLY, /* only the all-ones magnitude is NaN */
    SPECIALS_FNUZ,     /* the code of -0 is the one NaN */
    SPECIALS_NONE,
};

enum rounding { ROUND_NEAREST_EVEN, ROUND_NEAREST_AWAY, ROUND_TO_ZERO, ROUND_UP, ROUND_DOWN };

struct format {
    char name[32]; /* canonical, with modifiers */
    int exp_bits, frac_bits, bias;
    enum specials specials;
    enum rounding rounding;
    bool saturate, flush;

    int precision, emin;
    double max, min_normal;
    double least; /* the least positive value */
};

struct format_list {
    struct format *items;
    size_t count;
};

/* A name or alias, with modifiers: "torch.bfloat16:rtz:ftz". */
bool format_parse(const char *text, struct format *format, struct error *error);
/* The same, or fp64. */
bool format_parse_type(const char *text, struct format *format, struct error *error);
/* Comma-separated, with the groups "fp8" and "all". The caller frees `items`, on failure too. */
bool format_list_parse(const char *text, struct format_list *list, struct error *error);
/* A sentence that a report owes to the way that such a list, which may be NULL, names a format; or NULL. */
const char *format_remark(const char *list);
/* For text that the program itself spells. */
struct format format_named(const char *text);
/* Walks the named formats; false past the last. `aliases` is space-separated. */
bool format_at(size_t index, struct format *format, const char **aliases);

static inline bool format_is_fp64(const struct format *format)
{
    return format->precision == DBL_MANT_DIG;
}

struct format format_unmodified(const struct format *format);
/* Same layout and behaviour, whatever the names. */
bool format_equal(const struct format *a, const struct format *b);
/* Whether rounding to `wide` leaves every value of `narrow` as it is, infinities and NaN included. */
bool format_holds(const struct format *wide, const struct format *narrow);
int format_width(const struct format *format);

/* The unit of the ULP error at a real value. */
double format_spacing(const struct format *format, double value);
bool format_overflows(const struct format *format, double value);
/* What a finite value of the given sign becomes when it overflows. */
double format_overflow_result(const struct format *format, bool negative);
/* What an infinity of the given sign becomes. */
double format_infinity_result(const struct format *format, bool negative);
double format_round(const struct format *format, double value);

#endif
