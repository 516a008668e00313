/* Results from the program that started actprec, as the Python package gives them for a callable. For each batch we
 * send the line "ORDER INPUT_FORMAT FORMAT N ARITY", then N inputs of ARITY float32 each, and receive N float32. */
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "kernels/socket.h"
#include "kernels/sources.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

struct caller_source {
    struct source source;
    int socket;
    char *order;
    const struct batches *batches;
    pthread_mutex_t lock;
};

static bool begin(struct source *source, const struct batches *batches, size_t threads, struct error *error)
{
    (void)threads;
    (void)error;
    ((struct caller_source *)source)->batches = batches;
    return true;
}

static bool fetch(struct source *source, size_t thread, size_t batch, const float *x, float *y, size_t n,
                  struct error *error)
{
    (void)thread;
    (void)batch;
    struct caller_source *const self = (struct caller_source *)source;
    if (n == 0)
        return true;
    const size_t arity = source_arity(source);
    char *const line =
        string_printf("%s %s %s %zu %zu\n", self->order, self->batches->in->name, self->batches->out->name, n, arity);
    pthread_mutex_lock(&self->lock);
    const bool ok = socket_send_all(self->socket, line, strlen(line)) &&
                    socket_send_all(self->socket, x, n * arity * sizeof *x) &&
                    socket_receive_all(self->socket, y, n * sizeof *y);
    pthread_mutex_unlock(&self->lock);
    free(line);
    return ok || fail_environment(error, "%.500s gave no results: its caller closed the socket", source->description);
}

static void destroy(struct source *source)
{
    free(((struct caller_source *)source)->order);
    free(source->description);
    free(source);
}

static bool parse_socket(const char *text, size_t length, int *socket)
{
    char *const digits = copy_bytes(text, length);
    uint64_t number;
    struct stat status;
    const bool ok = count_parse(digits, &number) && number <= INT_MAX && fstat((int)number, &status) == 0 &&
                    S_ISSOCK(status.st_mode);
    free(digits);
    *socket = ok ? (int)number : -1;
    return ok;
}

struct source *caller_source(const char *name, const char *order, struct error *error)
{
    const char *const colon = strchr(name, ':');
    int socket;
    if (!colon || !parse_socket(name, (size_t)(colon - name), &socket)) {
        error_set(error, STATUS_BAD_INPUT, "--caller: '%.200s' is not FD:NAME, with FD an open socket", name);
        return NULL;
    }
    struct caller_source *const self = allocate(1, sizeof *self);
    *self = (struct caller_source){.source = {.description = copy_string(colon + 1),
                                              .begin = begin,
                                              .fetch = fetch,
                                              .destroy = destroy,
                                              .takes_either = true},
                                   .socket = socket,
                                   .order = copy_string(order),
                                   .lock = PTHREAD_MUTEX_INITIALIZER};
    return &self->source;
}
