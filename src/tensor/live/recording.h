/* What a watch of a live model knows beyond the values. */
#ifndef ACTPREC_TENSOR_LIVE_RECORDING_H
#define ACTPREC_TENSOR_LIVE_RECORDING_H

#include "report/chart/scale.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum recorded_role {
    RECORDED_OUTPUT,    /* of a module */
    RECORDED_INPUT,     /* of a linear or convolution layer */
    RECORDED_OPERATION, /* a result inside a module's forward */
    RECORDED_GIVEN,     /* a weight or other operand from outside */
    RECORDED_GRADIENT,
    RECORDED_ROLES
};

/* Why a row counts towards no verdict in a format. */
enum excuse {
    EXCUSE_NONE,
    EXCUSE_NOT_CAST,    /* an FP8 recipe casts only the inputs of linear layers */
    EXCUSE_NORM_SQUARE, /* frameworks hold it in fp32 */
    EXCUSE_ABSORBED,    /* the activation's result is right all the same */
    EXCUSE_WIDE,        /* a model that runs in 16 bits holds it in fp32 */
    EXCUSES
};

extern const char *const recorded_role_names[RECORDED_ROLES], *const excuse_names[EXCUSES];

struct row_traits {
    enum recorded_role role;
    bool wide, norm_square, absorbed, quadratic, exact_infinities;
    bool only_large;     /* the other elements were not counted, so it has no figure about them */
    struct point *trend; /* the largest magnitude against the step */
    size_t trend_count;
};

/* What happens to a row under one storage. */
struct row_outcome {
    enum excuse excuse;
    bool overflows; /* it saturates, or is not finite */
    bool inherits;  /* when it first did, so had something that it was computed from */
    double moment;  /* of that first time, in the order of computing; NaN if the file does not say */
};

struct recording {
    uint64_t passes, steps; /* 0 if they were not counted */
    bool mixed;             /* the model ran in 16 bits, or under autocast */
    bool fused_attention;
    char *include; /* the globs that chose its rows; NULL for all */
    size_t rows_of[RECORDED_ROLES];
};

#endif
