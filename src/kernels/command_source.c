/* A command that reads inputs and writes results. A thread of its own feeds it all of a row's inputs, however far
 * behind the results are, so the command may buffer as much as it likes. The sweep's threads take turns to read. */
#include "base/memory.h"
#include "base/number.h"
#include "base/platform.h"
#include "base/text.h"
#include "kernels/batch.h"
#include "kernels/child.h"
#include "kernels/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20, NO_SHELL = 127 };

static const double exit_grace_seconds = 1;

/* One run of the command. */
struct command_stream {
    const struct batches *batches;
    struct process_group group;
    struct child child;
    int inputs, results; /* our ends of the pipes; the feeder closes the first */
    pthread_t feeder;
    bool feeding;
    atomic_bool stopping;
    atomic_size_t bytes_fed;
    size_t bytes_read;
    size_t turn; /* the batch that is read next */
    bool broken;
};

struct command_source {
    struct source source;
    char *command;
    double timeout;
    pthread_mutex_t lock;
    pthread_cond_t next_turn;
    struct command_stream stream;
};

static bool feed_bytes(struct command_stream *stream, const char *bytes, size_t size)
{
    struct watchdog watchdog = {.limit = INFINITY};
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(stream->inputs, bytes + done, size - done);
        if (atomic_load(&stream->stopping) || (written < 0 && errno != EAGAIN))
            return false;
        if (written < 0) {
            watchdog_poll(&watchdog, stream->inputs, POLLOUT, 0);
            continue;
        }
        done += (size_t)written;
        atomic_fetch_add(&stream->bytes_fed, (size_t)written);
    }
    return true;
}

static void *feed(void *context)
{
    struct command_stream *const stream = context;
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);
    float *const x = allocate(MAX_BATCH, sizeof *x);
    for (size_t batch = 0; batch < stream->batches->count; batch++)
        if (!feed_bytes(stream, (const char *)x, stream->batches->fill(stream->batches->context, batch, x) * sizeof *x))
            break;
    free(x);
    close(stream->inputs);
    return NULL;
}

static int run_shell(void *command)
{
    execl("/bin/sh", "sh", "-c", (const char *)command, (char *)NULL);
    return NO_SHELL;
}

static bool open_pipe(int *read_end, int *write_end, struct error *error)
{
    int ends[2];
    if (!platform_pipe(ends))
        return fail_environment(error, "cannot make a pipe for --exec: %s", strerror(errno));
    platform_enlarge_pipe(ends[0], PIPE_BYTES);
    *read_end = ends[0];
    *write_end = ends[1];
    return true;
}

static bool begin(struct source *source, const struct batches *batches, size_t threads, struct error *error)
{
    (void)threads;
    struct command_source *const self = (struct command_source *)source;
    struct command_stream *const stream = &self->stream;
    *stream = (struct command_stream){.batches = batches, .inputs = -1, .results = -1};
    struct child_descriptors descriptors = {-1, -1, -1};
    const bool started = process_group_start(&stream->group, error) &&
                         open_pipe(&descriptors.input, &stream->inputs, error) &&
                         open_pipe(&stream->results, &descriptors.output, error) &&
                         child_start(&stream->group, descriptors, run_shell, self->command, &stream->child, error);
    close_if_open(descriptors.input);
    close_if_open(descriptors.output);
    if (!started)
        return false;
    fcntl(stream->inputs, F_SETFL, O_NONBLOCK);
    stream->feeding = pthread_create(&stream->feeder, NULL, feed, stream) == 0;
    return stream->feeding || fail_environment(error, "cannot start a thread for --exec");
}

static bool fail_short(struct command_source *self, enum readiness state, const float *x, size_t n, size_t at,
                       struct error *error)
{
    struct command_stream *const stream = &self->stream;
    struct text what = {0};
    if (child_wait(&stream->child, state == TIMED_OUT ? 0 : exit_grace_seconds))
        text_add(&what, child_exit_description(&stream->child).text);
    else if (state == TIMED_OUT)
        text_printf(&what, "was silent for %s s (see --timeout)", digits_rounded(self->timeout, 6).text);
    else
        text_add(&what, "closed its output");
    const size_t count = stream->bytes_read / sizeof *x;
    text_printf(&what, " after %s result%s, which is too few: there is none", digits_grouped(count).text,
                count == 1 ? "" : "s");
    fail_in_batch(error, self->source.description, text_string(&what), (struct batch){x, n, 1}, at);
    text_free(&what);
    return false;
}

static bool read_batch(struct command_source *self, const float *x, float *y, size_t n, struct error *error)
{
    struct command_stream *const stream = &self->stream;
    struct watchdog watchdog = {.limit = self->timeout};
    for (size_t done = 0, size = n * sizeof *y; done < size;) {
        const enum readiness state = watchdog_poll(&watchdog, stream->results, POLLIN, atomic_load(&stream->bytes_fed));
        if (state == NOT_YET)
            continue;
        /* NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the lock is this batch's turn at the pipe */
        const ssize_t got = state == READY ? read(stream->results, (char *)y + done, size - done) : 0;
        if (got <= 0)
            return fail_short(self, state, x, n, done / sizeof *y, error);
        done += (size_t)got;
        stream->bytes_read += (size_t)got;
    }
    return true;
}

static bool fetch(struct source *source, size_t thread, size_t batch, const float *x, float *y, size_t n,
                  struct error *error)
{
    (void)thread;
    struct command_source *const self = (struct command_source *)source;
    struct command_stream *const stream = &self->stream;
    pthread_mutex_lock(&self->lock);
    while (stream->turn != batch)
        pthread_cond_wait(&self->next_turn, &self->lock);
    const bool ok = stream->broken ? fail_environment(error, "%.500s has failed", source->description)
                                   : read_batch(self, x, y, n, error);
    stream->broken = !ok;
    stream->turn++;
    pthread_cond_broadcast(&self->next_turn);
    pthread_mutex_unlock(&self->lock);
    return ok;
}

/* Results count only if the command then says no more, and succeeds. */
static bool check_ending(struct command_source *self, struct error *error)
{
    struct command_stream *const stream = &self->stream;
    const char *const who = self->source.description;
    const struct digits count = digits_grouped(stream->bytes_read / sizeof(float));
    struct watchdog watchdog = {.limit = self->timeout};
    enum readiness state;
    /* Something that the command left running may hold the pipe open, so its own end is enough. */
    for (bool ended = false; (state = watchdog_poll(&watchdog, stream->results, POLLIN, 0)) == NOT_YET && !ended;)
        ended = child_wait(&stream->child, 0);
    char extra;
    if (state == READY && read(stream->results, &extra, 1) == 1)
        return fail_environment(error,
                                "%.500s wrote more than the %s results that were asked for. It must write one float32 "
                                "for each input, and any message to standard error",
                                who, count.text);
    if (!child_wait(&stream->child, state == READY ? self->timeout : 0))
        return fail_environment(error, "%.500s wrote all %s results, but did not exit within %s s (see --timeout)", who,
                                count.text, digits_rounded(self->timeout, 6).text);
    return stream->child.status == 0 || fail_environment(error, "%.500s %s after all %s results", who,
                                                         child_exit_description(&stream->child).text, count.text);
}

static bool end(struct source *source, bool complete, struct error *error)
{
    struct command_source *const self = (struct command_source *)source;
    struct command_stream *const stream = &self->stream;
    const bool ok = !complete || check_ending(self, error);
    atomic_store(&stream->stopping, true);
    process_group_end(&stream->group);
    child_kill(&stream->child);
    if (stream->feeding)
        pthread_join(stream->feeder, NULL);
    else
        close_if_open(stream->inputs);
    close_if_open(stream->results);
    return ok;
}

static void destroy(struct source *source)
{
    struct command_source *const self = (struct command_source *)source;
    free(self->command);
    free(source->description);
    free(self);
}

struct source *command_source(const char *command, double timeout, struct error *error)
{
    if (!command[strspn(command, " \t\n")]) {
        error_set(error, STATUS_BAD_INPUT, "--exec: the command is empty; give one that reads and writes float32");
        return NULL;
    }
    struct command_source *const self = allocate(1, sizeof *self);
    *self = (struct command_source){.source = {.description = source_description("--exec", command),
                                               .begin = begin,
                                               .fetch = fetch,
                                               .end = end,
                                               .destroy = destroy},
                                    .command = copy_string(command),
                                    .timeout = timeout,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .next_turn = PTHREAD_COND_INITIALIZER};
    return &self->source;
}
