/* A function with its activator, and floats as a tensor. */
#ifndef ACTPREC_TESTS_SUPPORT_SUBJECT_H
#define ACTPREC_TESTS_SUPPORT_SUBJECT_H

#include "support/check.h"

#include "numerics/catalog/function.h"
#include "tensor/activator.h"

struct subject {
    struct function function;
    struct piece_caches *caches;
    struct activator *activator;
};

static inline struct subject subject_new(const char *definition, const struct lanes *lanes)
{
    struct subject subject = {.caches = piece_caches_new()};
    struct error error;
    assert_true(function_define(definition, &subject.function, &error));
    subject.activator =
        activator_new(piece_caches_get(subject.caches, function_exact(&subject.function, ORDER_VALUE)), lanes);
    return subject;
}

static inline void subject_free(struct subject *subject)
{
    activator_free(subject->activator);
    piece_caches_free(subject->caches);
    function_free(&subject->function);
}

static inline struct tensor tensor_of(const float *x, size_t n)
{
    return (struct tensor){.count = n, .format = format_named("fp32"), .width = sizeof *x, .data = (const void *)x};
}

#endif
