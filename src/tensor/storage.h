/* The ways to store a tensor that --fmt, --scaling and --scale-rule ask for. */
#ifndef ACTPREC_TENSOR_STORAGE_H
#define ACTPREC_TENSOR_STORAGE_H

#include "tensor/recipe.h"

/* The most that a held tensor may have of each figure. */
struct held_limits {
    double relative_error, lost_share, lost_mass, bias;
    double gaussian_error; /* the relative error of a plain Gaussian, from which they follow */
};

struct storage {
    struct format format; /* of the elements; its name includes :sr */
    bool stochastic;
    int random_bits; /* 0 for as many as it takes to round fairly */
    struct recipe recipe;
    bool by_formula; /* --scale-rule gives its multipliers */
    struct held_limits limits;
};

struct storage_list {
    struct storage *items;
    size_t count;
};

/* The options' texts may be NULL. */
struct storage_request {
    const char *formats, *recipes, *scale_rule;
    bool several_steps;
};

/* Leaves the limits at zero. The caller frees `items`, on failure too. */
bool storage_list_parse(const struct storage_request *request, struct storage_list *list, struct error *error);

/* Whether a scaled value can overflow. */
bool storage_overflows(const struct storage *storage, double scaled);
/* The chance that it is stored as zero. */
double storage_zero_chance(const struct storage *storage, double scaled);

#endif
