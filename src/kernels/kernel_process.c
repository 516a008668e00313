#include "kernels/kernel_process.h"

#include "arrays/store.h"
#include "base/number.h"
#include "base/platform.h"
#include "base/text.h"
#include "kernels/child.h"
#include "kernels/ragged.h"
#include "kernels/socket.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 7 };

/* On x86-64 and 64-bit Arm, pointers and integers of any width travel in the same registers, and a half travels in the
 * low bits of a float's. So a few types of call serve every signature. */
union function {
    void *address;
    void (*any)(void);
    float (*of_float)(float);
    double (*of_double)(double);
    uint32_t (*of_bits)(uint32_t);
    void (*of_words)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);
};

struct kernel {
    union function function;
    const char *roles; /* as in struct actprec_wrapper; NULL for a scalar function */
    struct shared_memory *shared;
};

static void *open_library(const char *name, struct error *error)
{
    char *const path = string_printf("%s%s", !strchr(name, '/') && access(name, F_OK) == 0 ? "./" : "", name);
    void *const library = platform_open_library(path);
    free(path);
    if (!library)
        error_set(error, STATUS_BAD_INPUT, "cannot load '%.300s' as a shared library: %s%s", name, dlerror(),
                  strstr(name, ".c") ? ". For a source file, use --source" : "");
    return library;
}

/* NULL on failure. */
static void *find_symbol(const struct kernel_symbol *symbol, struct error *error)
{
    void *const library = open_library(symbol->library, error);
    if (!library)
        return NULL;
    void *const address = dlsym(library, symbol->name);
    /* dlsym also searches what the library depends on, and would quietly give us another's function to measure. */
    const char *const owner = address ? platform_foreign_owner(library, address) : NULL;
    if (!address)
        error_set(error, STATUS_BAD_INPUT,
                  "%.300s exports no symbol '%.300s'; 'nm -D' lists those that it does. A kernel must not be "
                  "static, and in C++ it needs extern \"C\"",
                  symbol->library, symbol->name);
    else if (owner)
        error_set(error, STATUS_BAD_INPUT,
                  "%.300s does not define '%.300s', which is in %s; name that library to measure it", symbol->library,
                  symbol->name, owner);
    else if (symbol->kind != KERNEL_WRAPPED && platform_is_variable(address))
        error_set(error, STATUS_BAD_INPUT, "'%.300s' in %.300s is a variable; name a function", symbol->name,
                  symbol->library);
    else
        return address;
    return NULL;
}

static bool load(const struct kernel_symbol *symbol, struct kernel *kernel, struct shared_memory *shared)
{
    void *const address = find_symbol(symbol, &shared->load_error);
    if (!address)
        return false;
    if (symbol->kind == KERNEL_WRAPPED) {
        const struct actprec_wrapper *const wrapper = address;
        *kernel = (struct kernel){{.any = wrapper->function}, wrapper->roles, shared};
        shared->signature.types = wrapper->types;
    } else {
        *kernel = (struct kernel){{address}, symbol->kind == KERNEL_ARRAY ? "xyn" : NULL, shared};
        shared->signature.types = (struct actprec_types){.x = symbol->type, .y = symbol->type};
    }
    shared->signature.takes_arrays = kernel->roles && !strchr(kernel->roles, 'p');
    return true;
}

static void call_with_arrays(void *context, void *const inputs[KERNEL_INPUTS], void *y, size_t n)
{
    static const char roles[] = "xugsynp";
    const struct kernel *const kernel = context;
    const uintptr_t words[] = {(uintptr_t)inputs[KERNEL_X],
                               (uintptr_t)inputs[KERNEL_U],
                               (uintptr_t)inputs[KERNEL_G],
                               (uintptr_t)inputs[KERNEL_STORED],
                               (uintptr_t)y,
                               n,
                               (uintptr_t)&kernel->shared->position};
    uintptr_t given[MOST_ARGUMENTS] = {0};
    for (size_t k = 0; kernel->roles[k]; k++)
        given[k] = words[strchr(roles, kernel->roles[k]) - roles];
    if (!strchr(kernel->roles, 'x'))
        memcpy(y, inputs[KERNEL_X], n * kernel->shared->sizes[KERNEL_X]);
    kernel->function.of_words(given[0], given[1], given[2], given[3], given[4], given[5], given[6]);
}

static void run_arrays(struct kernel *kernel, struct shared_memory *shared)
{
    struct ragged_arrays arrays = {.y = shared->y, .y_size = shared->y_size, .n = shared->n};
    void *inputs[KERNEL_INPUTS];
    for (enum kernel_input k = 0; k < KERNEL_INPUTS; k++) {
        arrays.inputs[k] = inputs[k] = shared->inputs[k];
        arrays.sizes[k] = shared->sizes[k];
    }
    if (shared->ragged)
        shared->overran = ragged_run(call_with_arrays, kernel, arrays);
    else
        call_with_arrays(kernel, inputs, shared->y, shared->n);
}

static uint64_t call_on_bits(union function function, enum actprec_element type, uint64_t bits)
{
    if (type == ACTPREC_DOUBLE)
        return bits_of(function.of_double(double_of(bits)));
    if (type != ACTPREC_HALF)
        return function.of_bits((uint32_t)bits);
    union {
        uint32_t bits;
        float value;
    } carrier = {(uint32_t)bits};
    carrier.value = function.of_float(carrier.value);
    return carrier.bits;
}

static void call_on_each(union function function, enum actprec_element type, struct shared_memory *shared)
{
    const size_t n = shared->n, x_size = shared->sizes[KERNEL_X], y_size = shared->y_size;
    void *const x = shared->inputs[KERNEL_X], *const y = shared->y;
    if (type == ACTPREC_FLOAT) {
        for (size_t i = 0; i < n; i++) {
            shared->position = i;
            ((float *)y)[i] = function.of_float(((const float *)x)[i]);
        }
        return;
    }
    for (size_t i = 0; i < n; i++) {
        shared->position = i;
        const uint64_t bits = call_on_bits(function, type, little_endian((unsigned char *)x + i * x_size, x_size));
        memcpy((char *)y + i * y_size, &bits, y_size);
    }
}

static bool reply_and_await_batch(void)
{
    char token = 0;
    fflush(stdout);
    return socket_send_all(CHILD_CHANNEL, &token, 1) && socket_receive_all(CHILD_CHANNEL, &token, 1);
}

int kernel_process_main(void *context)
{
    const struct kernel_process_setup *const setup = context;
    struct kernel kernel;
    fcntl(CHILD_CHANNEL, F_SETFD, FD_CLOEXEC);
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that what a kernel prints before it crashes is seen */
    const bool loaded = load(setup->symbol, &kernel, setup->shared);
    setup->shared->loaded = loaded;
    while (reply_and_await_batch() && loaded) {
        if (kernel.roles)
            run_arrays(&kernel, setup->shared);
        else
            call_on_each(kernel.function, setup->symbol->type, setup->shared);
    }
    return 0;
}
