/* The option --param, which gives values to names in a user's code. */
#ifndef ACTPREC_NUMERICS_SYNTAX_USER_PARAMETERS_H
#define ACTPREC_NUMERICS_SYNTAX_USER_PARAMETERS_H

#include "base/text.h"

enum { MAX_USER_PARAMETERS = 64 };

/* A value is a constant formula, or a word such as True or tanh. */
struct user_parameters {
    struct words names, values;
};

/* "alpha=0.2,approximate=tanh". Free the result on failure too. */
bool user_parameters_parse(const char *text, struct user_parameters *parameters, struct error *error);
void user_parameters_free(struct user_parameters *parameters);
bool is_identifier(const char *text);

#endif
