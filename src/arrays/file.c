/* Tells what kind of file some bytes are, and hands them to its reader. */
#include "arrays/reader.h"

#include "arrays/mapped_file.h"
#include "base/memory.h"
#include "base/number.h"

#include <stdlib.h>

enum { NAMES_SHOWN = 5, SAFETENSORS_PREFIX = 8 };

/* Files that people bring by mistake, and that would otherwise pass for raw floats or a title. */
static const struct {
    const char *magic, *message;
} unsupported_kinds[] = {
    {"\x1f\x8b\x08", "is compressed with gzip; pipe it in: zcat FILE | actprec tensor - ..."},
    {"\x28\xb5\x2f\xfd", "is compressed with zstd; pipe it in: zstdcat FILE | actprec tensor - ..."},
    {"\x89HDF\r\n", "is an HDF5 file; save its arrays as .npy or .safetensors"},
    {"GGUF", "is a GGUF file; save its arrays as .npy or .safetensors"},
    {"version https://git-lfs", "is a Git LFS pointer, not the data; run git lfs pull"},
};

static bool is_pickle(struct bytes bytes)
{
    return bytes_start_with(bytes, "\x80\x02\x8a\x0a\x6c\xfc") /* torch.save, before it used zip */ ||
           (bytes.size > 3 && bytes.start[0] == 0x80 && bytes.start[1] >= 2 && bytes.start[1] <= 5 &&
            bytes.start[bytes.size - 1] == '.');
}

static bool is_json_object(struct bytes bytes)
{
    size_t i = 0;
    while (i < bytes.size && bytes.start[i] && strchr(" \t\r\n", bytes.start[i]))
        i++;
    return i < bytes.size && bytes.start[i] == '{';
}

static bool is_safetensors(struct bytes bytes)
{
    if (bytes.size < SAFETENSORS_PREFIX + 2 || !is_json_object(bytes_after(bytes, SAFETENSORS_PREFIX)))
        return false;
    return little_endian(bytes.start, SAFETENSORS_PREFIX) <= MAX_HEADER_BYTES ||
           (bytes_start_with(bytes_after(bytes, SAFETENSORS_PREFIX), "{\"") && !looks_like_text(bytes));
}

static bool read_raw(struct reader *reader, struct bytes bytes, struct error *error)
{
    static const char *const endings[] = {".npy", ".npz", ".safetensors"};
    const char *const ending = reader->path ? strrchr(reader->path, '.') : NULL;
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return fail_input(error, "does not start as a %s file does; it is truncated or damaged", ending);
    if (ending && strcasecmp(ending, ".onnx") == 0)
        return fail_input(error, "is an ONNX file; save its arrays as .npy or .safetensors");
    if (!reader->choice.stored)
        return fail_input(error, "is not .npy, .npz, .safetensors or text; if it holds raw little-endian floats, name "
                                 "their format, as in --stored fp32");
    struct tensor tensor = {.rank = 1, .width = pattern_size(reader->choice.stored), .data = bytes.start};
    if (bytes.size % tensor.width)
        return fail_input(error,
                          "%s bytes are not a whole number of %zu-byte %s elements; it is truncated, or of "
                          "another format",
                          digits_grouped(bytes.size).text, tensor.width, reader->choice.stored->name);
    tensor.count = tensor.shape[0] = bytes.size / tensor.width;
    if (!reader_type_patterns(reader, &tensor, error))
        return false;
    reader_add(reader, NULL, &tensor);
    return true;
}

static bool read_any(struct reader *reader, struct bytes bytes, struct error *error)
{
    if (bytes.size == 0)
        return fail_input(error, "is empty");
    if (bytes_start_with(bytes, NPY_MAGIC))
        return read_npy(reader, NULL, bytes, error);
    if (is_safetensors(bytes)) /* first, since the length of its header could spell another's magic */
        return read_safetensors(reader, bytes, error);
    if (bytes_start_with(bytes, "PK\3\4") || bytes_start_with(bytes, "PK\5\6"))
        return read_npz(reader, bytes, error);
    if (is_pickle(bytes))
        return fail_pickle(error);
    for (size_t i = 0; i < COUNT_OF(unsupported_kinds); i++)
        if (bytes_start_with(bytes, unsupported_kinds[i].magic))
            return fail_input(error, "%s", unsupported_kinds[i].message);
    if (!looks_like_text(bytes))
        return read_raw(reader, bytes, error);
    const struct bytes plain = bytes_after(bytes, bytes_start_with(bytes, UTF8_BOM) ? strlen(UTF8_BOM) : 0);
    return is_json_object(plain) ? read_shard_index(reader, plain, error) : read_text(reader, bytes, error);
}

static bool fail_without_tensors(const struct reader *reader, struct error *error)
{
    const struct words *const notes = &reader->file->notes, *const names = &reader->unchosen_names;
    if (notes->count || !names->count)
        return fail_input(error, "holds no floating-point numbers%s%s", notes->count ? ": " : "",
                          notes->count ? notes->items[0] : "");
    reader->file->unmatched = true;
    struct text list = {0};
    for (size_t i = 0; i < size_min(names->count, NAMES_SHOWN); i++)
        text_printf(&list, "%s%.200s", i ? ", " : "", names->items[i]);
    error_set(error, STATUS_BAD_INPUT, "--tensor '%.200s' matches none of its tensors: %s%s", reader->choice.glob,
              text_string(&list), names->count > NAMES_SHOWN ? ", ..." : "");
    text_free(&list);
    return false;
}

static bool read_chosen(struct reader reader, struct bytes bytes, struct error *error)
{
    const char *const glob = reader.choice.glob;
    bool ok = read_any(&reader, bytes, error) && apply_scales(&reader, error) &&
              (reader.file->count || fail_without_tensors(&reader, error));
    if (ok && glob && !reader.file->tensors[0].name && !reader_chooses(&reader, ""))
        ok = fail_input(error, "holds one tensor with no name, so --tensor '%.200s' picks nothing; leave it out", glob);
    words_free(&reader.unchosen_names);
    tensor_file_release_pages(reader.file);
    return ok;
}

bool tensor_file_open(const char *path, struct tensor_choice choice, struct tensor_file *file, struct error *error)
{
    const bool piped = strcmp(path, "-") == 0;
    *file = (struct tensor_file){.name = piped ? "standard input" : path};
    struct reader reader = {.file = file, .choice = choice, .path = piped ? NULL : path};
    struct store *const store = reader_store(&reader);
    return (store_open(store, path, error) && read_chosen(reader, store->bytes, error)) ||
           fail_within(error, "%.500s", file->name);
}

bool tensor_file_parse(struct bytes bytes, struct tensor_choice choice, struct tensor_file *file, struct error *error)
{
    *file = (struct tensor_file){.name = "memory"};
    return read_chosen((struct reader){.file = file, .choice = choice}, bytes, error);
}

void tensor_file_release_pages(const struct tensor_file *file)
{
    for (size_t i = 0; i < file->store_count; i++)
        store_release_pages(file->stores[i]);
}

bool tensor_file_check_unchanged(const struct tensor_file *file, struct error *error)
{
    for (size_t i = 0; i < file->store_count; i++)
        if (file->stores[i]->file && !mapped_file_check_unchanged(file->stores[i]->file, error))
            return false;
    return true;
}

void tensor_file_close(struct tensor_file *file)
{
    for (size_t i = 0; i < file->count; i++) {
        free(file->tensors[i].name);
        free(file->tensors[i].scale);
    }
    for (size_t i = 0; i < file->store_count; i++) {
        store_free(file->stores[i]);
        free(file->stores[i]);
    }
    free(file->tensors);
    free(file->stores);
    words_free(&file->notes);
    words_free(&file->skipped);
    *file = (struct tensor_file){0};
}
