/* Small random layers in plain arithmetic, and a search for the inputs that take them furthest. */
#ifndef ACTPREC_TESTS_SUPPORT_NETWORKS_H
#define ACTPREC_TESTS_SUPPORT_NETWORKS_H

#include "model/checkpoint/network.h"
#include "numerics/format/format.h"

/* The tests' own seed. */
extern uint64_t network_seed;

double random_normal(void);

/* Bounds are sharpest, and so most easily caught out, where the rows point one way. */
enum texture { TEXTURE_ALIGNED, TEXTURE_NORMAL, TEXTURE_HEAVY, TEXTURE_COUNT };

/* A value that a float holds. */
double random_weight(enum texture texture, double common);

/* The tensor lasts until the next 64 have been made. */
struct slice slice_of(const double *values, size_t rows, size_t columns);

/* Rounds to the format, unless that is NULL. */
double stored_in(const struct format *format, double value);

/* With a format, these round their weights and each of their steps. */
void plain_norm(const struct format *format, const double *gain, const double *shift, bool centred, double epsilon,
                const double *input, size_t width, double *output);
void plain_layer(const struct format *format, const double *weights, const double *biases, size_t rows, size_t columns,
                 const double *input, double *output);

/* A random walk uphill from zero. */
void climb_randomly(double (*height)(void *context, const double *point), void *context, size_t dimensions, int steps);

#endif
