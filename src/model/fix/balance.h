/* Chooses the powers of two within one sublayer. A few of them are free, and every tensor and stage there is scaled by
 * a sum of those and of the residual stream's. */
#ifndef ACTPREC_MODEL_FIX_BALANCE_H
#define ACTPREC_MODEL_FIX_BALANCE_H

#include "model/checkpoint/slice.h"
#include "numerics/format/format.h"

enum { FREE_POWERS = 3, POWERS = FREE_POWERS + 1, STREAM_POWER = FREE_POWERS };

/* How many times each power counts; or, as a choice, the powers themselves. */
struct exponent {
    int of[POWERS];
};

static inline struct exponent exponent_sum(struct exponent a, int times, struct exponent b)
{
    for (size_t i = 0; i < POWERS; i++)
        a.of[i] += times * b.of[i];
    return a;
}

static inline int exponent_value(struct exponent exponent, struct exponent choice)
{
    int value = 0;
    for (size_t i = 0; i < POWERS; i++)
        value += exponent.of[i] * choice.of[i];
    return value;
}

struct moved_slice {
    struct slice slice;
    struct exponent exponent;
    bool one_plus;
};

struct balance_term;

/* Start it as {.format = ...}. */
struct balance {
    const struct format *format;
    struct balance_term *terms;
    size_t term_count;
    struct moved_slice *slices;
    size_t slice_count;
};

/* `typical` is the size at which its values should stay clear of the subnormals. An infinite bound is ignored. */
void balance_add_stage(struct balance *balance, struct exponent exponent, double bound, double typical);

/* Takes a slice that the model lacks too. With `one_plus`, it is 1 + the stored value that is scaled. */
void balance_add_weights(struct balance *balance, struct exponent exponent, const struct slice *slice, bool one_plus);

struct balance_choice {
    struct exponent powers;
    double excess; /* by how many binades, in all, values still exceed the format */
};

/* The choice with the least excess, and then with the least loss to the subnormals. Nothing moves if nothing has to. */
struct balance_choice balance_choose(const struct balance *balance, int stream_power);

/* The greatest power of the stream, up to 0, that suits whatever depends on it alone. */
int balance_stream_limit(const struct balance *balance);

void balance_free(struct balance *balance);

#endif
