#include "arrays/reader.h"

#include "base/memory.h"
#include "base/number.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdlib.h>

enum { LONGEST_NOTE = 512, CODES_AT_ONCE = 512 };

struct store *reader_store(struct reader *reader)
{
    struct tensor_file *const file = reader->file;
    file->stores = grow(file->stores, file->store_count, sizeof(struct store *));
    return file->stores[file->store_count++] = allocate(1, sizeof(struct store));
}

bool reader_chooses(const struct reader *reader, const char *name)
{
    const char *const glob = reader->choice.glob;
    return !glob || strcmp(glob, name) == 0 || fnmatch(glob, name, FNM_CASEFOLD) == 0;
}

bool reader_wants(struct reader *reader, const char *name)
{
    const bool wanted = reader_chooses(reader, name) || may_scale(reader, name);
    if (!wanted)
        words_add(&reader->unchosen_names, name);
    return wanted;
}

void reader_note(struct reader *reader, const char *pattern, ...)
{
    char note[LONGEST_NOTE];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(note, sizeof note, pattern, arguments);
    va_end(arguments);
    words_add(&reader->file->notes, note);
}

void reader_skip(struct reader *reader, const char *name, const char *pattern, ...)
{
    char reason[LONGEST_NOTE];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(reason, sizeof reason, pattern, arguments);
    va_end(arguments);
    reader_note(reader, "skipped '%.200s', which %s", name, reason);
    words_add(&reader->file->skipped, name);
}

void reader_add(struct reader *reader, const char *name, const struct tensor *tensor)
{
    struct tensor_file *const file = reader->file;
    if (tensor->count) {
        APPEND(file->tensors, file->count, *tensor);
        file->tensors[file->count - 1].name = name ? copy_string(name) : NULL;
    } else {
        reader_skip(reader, name ? name : "the array", "has no elements");
    }
}

static const char *likely_format(size_t width)
{
    if (width == 1)
        return "e4m3";
    return width == 2 ? "bf16" : "fp32";
}

bool reader_has_format_for(const struct reader *reader, size_t width)
{
    return reader->choice.stored && width == pattern_size(reader->choice.stored);
}

static bool check_spare_bits(const struct tensor *tensor, struct error *error)
{
    const int bits = format_width(&tensor->format);
    uint64_t codes[CODES_AT_ONCE];
    for (uint64_t first = 0; (size_t)bits < 8 * tensor->width && first < tensor->count; first += CODES_AT_ONCE) {
        const size_t n = size_min(CODES_AT_ONCE, tensor->count - first);
        tensor_read_codes(tensor, first, n, codes);
        for (size_t i = 0; i < n; i++)
            if (codes[i] >> bits)
                return fail_input(error,
                                  "element %s is 0x%llx, which is not one of the %d-bit patterns of %s; "
                                  "unpack packed elements first",
                                  digits_grouped(first + i).text, (unsigned long long)codes[i], bits,
                                  tensor->format.name);
    }
    return true;
}

bool reader_type_patterns(const struct reader *reader, struct tensor *tensor, struct error *error)
{
    const struct format *const stored = reader->choice.stored;
    if (!stored)
        return fail_input(error, "holds %zu-bit patterns, but does not say of which format; name it, as in --stored %s",
                          8 * tensor->width, likely_format(tensor->width));
    if (!reader_has_format_for(reader, tensor->width))
        return fail_input(error, "holds %zu-bit patterns, which cannot be those of %s (%d bits)", 8 * tensor->width,
                          stored->name, format_width(stored));
    tensor->format = format_unmodified(stored);
    tensor->untyped = true;
    return check_spare_bits(tensor, error);
}

bool tensor_check_size(struct tensor *tensor, uint64_t size, struct error *error)
{
    uint64_t wanted = tensor->width;
    bool huge = false, empty = false;
    for (size_t axis = 0; axis < tensor->rank; axis++) {
        huge |= __builtin_mul_overflow(wanted, tensor->shape[axis], &wanted);
        empty |= tensor->shape[axis] == 0;
    }
    if (huge && !empty)
        return fail_input(error, "the header claims a shape of over 2^64 bytes; the file is damaged");
    tensor->count = wanted / tensor->width;
    return wanted == size ||
           fail_input(error, "the shape needs %s bytes of data, but there are %s; the file is %s, so save it again",
                      digits_grouped(wanted).text, digits_grouped(size).text,
                      size < wanted ? "truncated" : "inconsistent");
}

bool fail_pickle(struct error *error)
{
    return fail_input(error, "is a Python pickle, which could run code and so is never loaded. Convert it in Python: "
                             "safetensors.torch.save_file(torch.load(PATH, weights_only=True), 'x.safetensors') for "
                             "a dict of tensors, or numpy.save('x.npy', numpy.asarray(x, dtype='float32'))");
}
