/* Errors as values: a function that can fail takes a struct error last and returns false or NULL. */
#ifndef ACTPREC_BASE_ERROR_H
#define ACTPREC_BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))

/* The values are the program's exit statuses. */
enum status { STATUS_DONE = 0, STATUS_GATE_FAILED = 1, STATUS_BAD_INPUT = 2, STATUS_ENVIRONMENT = 3 };

struct error {
    enum status status;
    char message[2048];
};

void error_set(struct error *error, enum status status, const char *pattern, ...) PRINTF_LIKE(3, 4);
/* Puts "CONTEXT: " before the message. */
void error_prefix(struct error *error, const char *pattern, ...) PRINTF_LIKE(2, 3);

/* Macros, so that `return fail_input(...)` is visibly false to compilers and analysers. */
static inline bool failed(void)
{
    return false;
}
#define fail_input(error, ...) (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), failed())
#define fail_environment(error, ...) (error_set(error, STATUS_ENVIRONMENT, __VA_ARGS__), failed())
#define fail_within(error, ...) (error_prefix(error, __VA_ARGS__), failed())

#endif
