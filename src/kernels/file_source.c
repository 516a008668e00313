/* Results that were made elsewhere: element i of a tensor file is the result for the input with bit pattern i. */
#include "base/memory.h"
#include "kernels/batch.h"
#include "kernels/sources.h"
#include "numerics/format/values.h"

#include <stdlib.h>

struct file_source {
    struct source source;
    const char *path, *glob;
    bool has_stored;
    struct format stored; /* of raw, void and unsigned elements */
    struct tensor_file file;
    struct format in;         /* that the file is open for */
    const struct format *out; /* of the current row */
};

static bool same_layout(const struct format *a, const struct format *b)
{
    const struct format plain_a = format_unmodified(a), plain_b = format_unmodified(b);
    return format_equal(&plain_a, &plain_b);
}

static bool open_file(struct file_source *self, struct error *error)
{
    struct tensor_file *const file = &self->file;
    tensor_file_close(file);
    if (!tensor_file_open(self->path, (struct tensor_choice){self->glob, &self->stored}, file, error))
        return false;
    if (file->count > 1)
        return fail_input(error, "%.500s holds %zu tensors; pick one, as in --tensor '%.200s'", file->name, file->count,
                          file->tensors[0].name ? file->tensors[0].name : "NAME");
    const uint64_t wanted = UINT64_C(1) << format_width(&self->in);
    return file->tensors->count == wanted ||
           fail_input(error,
                      "%.500s holds %llu results, but %s has %llu bit patterns and needs one for each. Compute them "
                      "from 'actprec inputs --fmt %s -o x.npy', or name the inputs' format with --in",
                      file->name, (unsigned long long)file->tensors->count, self->in.name, (unsigned long long)wanted,
                      self->in.name);
}

static bool accept_first_row(struct file_source *self, const struct format *in, const struct format *out,
                             struct error *error)
{
    self->in = *in;
    if (!self->has_stored)
        self->stored = *out;
    return open_file(self, error);
}

/* Formats of one width have as many bit patterns, so the count alone would let bf16 results pass for fp16's too. */
static bool accept_later_row(struct file_source *self, const struct format *in, const struct format *out,
                             struct error *error)
{
    if (!same_layout(in, &self->in))
        return fail_input(error, "%.500s cannot hold the results for both %s and %s inputs; name one with --fmt",
                          self->file.name, self->in.name, in->name);
    if (self->has_stored || same_layout(out, &self->stored))
        return true;
    const struct format elements = self->file.tensors->format;
    self->stored = *out;
    return open_file(self, error) &&
           (same_layout(&elements, &self->file.tensors->format) ||
            fail_input(error, "%.500s cannot hold bit patterns of both %s and %s; say which with --stored",
                       self->file.name, elements.name, out->name));
}

static bool accepts(struct source *source, const struct format *in, const struct format *out, struct error *error)
{
    struct file_source *const self = (struct file_source *)source;
    return (self->file.count ? accept_later_row : accept_first_row)(self, in, out, error) ||
           fail_within(error, "--outputs");
}

static bool begin(struct source *source, const struct batches *batches, size_t threads, struct error *error)
{
    (void)threads;
    (void)error;
    ((struct file_source *)source)->out = batches->out;
    return true;
}

static bool fetch(struct source *source, size_t thread, size_t batch, const float *x, float *y, size_t n,
                  struct error *error)
{
    (void)thread;
    (void)batch;
    (void)error;
    const struct file_source *const self = (const struct file_source *)source;
    for (size_t i = 0; i < n; i++) {
        double result;
        tensor_read(self->file.tensors, format_encode(&self->in, x[i]), 1, &result);
        /* A double that went through a float on its way to the format would be rounded twice. */
        y[i] = (float)(self->file.tensors->doubles ? format_round(self->out, result) : result);
    }
    return true;
}

static bool end(struct source *source, bool complete, struct error *error)
{
    return !complete || tensor_file_check_unchanged(&((struct file_source *)source)->file, error);
}

static void destroy(struct source *source)
{
    tensor_file_close(&((struct file_source *)source)->file);
    free(source->description);
    free(source);
}

struct source *file_source(const char *path, struct tensor_choice choice)
{
    struct file_source *const self = allocate(1, sizeof *self);
    self->source = (struct source){.description = source_description("--outputs", path),
                                   .accepts = accepts,
                                   .begin = begin,
                                   .fetch = fetch,
                                   .end = end,
                                   .destroy = destroy};
    self->path = path;
    self->glob = choice.glob;
    self->has_stored = choice.stored != NULL;
    if (choice.stored)
        self->stored = *choice.stored;
    return &self->source;
}
