/* FP8 checkpoints: a weight is its stored elements times another tensor, its scale. */
#include "arrays/reader.h"

#include "base/json.h"
#include "base/memory.h"

#include <stdlib.h>

enum { TILE = 128, MX_BLOCK = 32, UNREADABLE = -1 };

/* The ending of a tensor's name, and what takes its place in its scale's. */
static const struct naming {
    const char *tensor, *scale;
} namings[] = {{"_weight_qdata", "_weight_scale"}, {".weight", ".scale"}, {"", "_scale"}, {"", "_scale_inv"}};

/* NULL if the name has not that ending. The caller frees it. */
static char *with_ending_replaced(const char *name, const char *ending, const char *replacement)
{
    const size_t length = strlen(name), stem = length - strlen(ending);
    if (length < strlen(ending) || strcmp(name + stem, ending) != 0)
        return NULL;
    return string_printf("%.*s%s", (int)stem, name, replacement);
}

bool may_scale(const struct reader *reader, const char *name)
{
    bool may = false;
    for (size_t i = 0; i < COUNT_OF(namings); i++) {
        char *const scaled = with_ending_replaced(name, namings[i].scale, namings[i].tensor);
        may |= scaled && reader_chooses(reader, scaled);
        free(scaled);
    }
    return may;
}

static bool is_fp8(const struct tensor *tensor)
{
    return tensor->name && tensor->width == 1 && !tensor->powers_of_two && format_width(&tensor->format) == 8;
}

static uint64_t tiles_in(uint64_t length, uint64_t tile)
{
    return (length - 1) / tile + 1;
}

/* How many elements along an axis share a factor; 0 if the shapes do not fit. A scale with fewer axes than its tensor
 * has a factor for each index of the first ones, as a value for each row has. */
static uint64_t tile_along(const struct tensor *elements, const struct tensor *factors, size_t axis)
{
    const uint64_t length = elements->shape[axis], count = axis < factors->rank ? factors->shape[axis] : 1;
    if (count == 1 || count == length)
        return length / count;
    if (factors->rank != elements->rank || axis + 2 < elements->rank)
        return 0;
    if (count == tiles_in(length, TILE))
        return TILE;
    return axis + 1 == elements->rank && count == tiles_in(length, MX_BLOCK) ? MX_BLOCK : 0;
}

static void add_shape(struct text *text, const struct tensor *tensor)
{
    text_printf(text, "'%.200s' of shape [", tensor->name);
    for (size_t axis = 0; axis < tensor->rank; axis++)
        text_printf(text, "%s%llu", axis ? ", " : "", (unsigned long long)tensor->shape[axis]);
    text_add(text, "]");
}

static bool fail_to_fit(const struct tensor *elements, const struct tensor *factors, struct error *error)
{
    struct text text = {0};
    add_shape(&text, factors);
    text_add(&text, " cannot be the scale of ");
    add_shape(&text, elements);
    error_set(error, STATUS_BAD_INPUT,
              "%.1500s: a scale is one value, one for each row, or one for each 128x128 tile. Multiply them and save "
              "the product, or pick other tensors with --tensor",
              text_string(&text));
    text_free(&text);
    return false;
}

static bool attach_scale(struct tensor *tensor, const struct tensor *factors, struct error *error)
{
    struct tensor_scale scale = {.elements = *tensor, .factors = *factors};
    uint64_t tiles = 1;
    for (size_t axis = 0; tiles && axis < tensor->rank; axis++) {
        scale.tile[axis] = tile_along(tensor, factors, axis);
        tiles *= scale.tile[axis] ? tiles_in(tensor->shape[axis], scale.tile[axis]) : 0;
    }
    if (tiles != factors->count || factors->scale)
        return fail_to_fit(tensor, factors, error);
    scale.factors.powers_of_two |= factors->untyped && factors->width == 1;
    scale.elements.name = scale.factors.name = NULL;
    tensor->scale = allocate(1, sizeof scale);
    *tensor->scale = scale;
    tensor->format = format_named("fp32");
    tensor->doubles = true;
    tensor->width = sizeof(double);
    tensor->data = NULL;
    return true;
}

/* From a name to its place among the tensors, or to UNREADABLE. */
static json_t *index_names(const struct tensor_file *file)
{
    json_t *const places = json_object();
    for (size_t i = 0; i < file->skipped.count; i++)
        json_object_set_new_nocheck(places, file->skipped.items[i], json_integer(UNREADABLE));
    for (size_t i = 0; i < file->count; i++)
        if (file->tensors[i].name)
            json_object_set_new_nocheck(places, file->tensors[i].name, json_integer((json_int_t)i));
    return places;
}

/* `*scale` stays NULL if the tensor has none. */
static bool find_scale(const struct tensor_file *file, const json_t *places, const char *name,
                       const struct tensor **scale, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(namings); i++) {
        char *const wanted = with_ending_replaced(name, namings[i].tensor, namings[i].scale);
        const json_t *const place = wanted ? json_object_get(places, wanted) : NULL;
        if (place && *scale)
            ok = fail_input(error, "'%.200s' has two scales, '%.200s' and '%.200s', which is ambiguous; keep one", name,
                            (*scale)->name, wanted);
        else if (place && json_integer_value(place) == UNREADABLE)
            ok = fail_input(error, "'%.200s', the scale of an FP8 tensor, holds no floats; save their product", wanted);
        else if (place)
            *scale = &file->tensors[json_integer_value(place)];
        free(wanted);
    }
    return ok;
}

/* An FP8 weight that has no scale under a known name must not be read as it stands if its layer has one under another.
 */
static bool check_no_stray_scale(const struct reader *reader, const char *name, struct error *error)
{
    const struct tensor_file *const file = reader->file;
    const char *const dot = strrchr(name, '.');
    const size_t layer = dot ? (size_t)(dot + 1 - name) : 0;
    const size_t unread = file->skipped.count + reader->unchosen_names.count;
    for (size_t i = 0; strstr(name + layer, "weight") && i < file->count + unread; i++) {
        const size_t k = i - file->count;
        const char *const other = i < file->count           ? file->tensors[i].name
                                  : k < file->skipped.count ? file->skipped.items[k]
                                                            : reader->unchosen_names.items[k - file->skipped.count];
        const bool is_sibling = other && strncmp(other, name, layer) == 0 && !strchr(other + layer, '.');
        if (is_sibling && strcmp(other, name) != 0 && strstr(other + layer, "scale") && !strstr(other + layer, "input"))
            return fail_input(error,
                              "'%.200s' may be the scale of the FP8 tensor '%.200s', under a name that is not known; "
                              "if the weight is their product, name it '%.200s_scale'",
                              other, name, name);
    }
    return true;
}

/* Scales were read even if the choice leaves them out, in case a chosen tensor needs them. */
static void drop_scales(struct reader *reader, const bool *used)
{
    struct tensor_file *const file = reader->file;
    size_t kept = 0;
    for (size_t i = 0; i < file->count; i++) {
        const struct tensor *const tensor = &file->tensors[i];
        const bool chosen = !tensor->name || reader_chooses(reader, tensor->name);
        if (chosen && !used[i] && !tensor->powers_of_two) {
            file->tensors[kept++] = *tensor;
            continue;
        }
        if (chosen && !used[i])
            reader_skip(reader, tensor->name, "holds e8m0 scales, but of no FP8 tensor");
        else
            words_add(chosen ? &file->skipped : &reader->unchosen_names, tensor->name);
        free(tensor->name);
        free(tensor->scale);
    }
    file->count = kept;
}

static void note_scales(struct reader *reader, size_t scaled, const char *example, const char *unscaled)
{
    if (scaled == 1)
        reader_note(reader, "read the FP8 tensor '%.200s' times its scale", example);
    else if (scaled)
        reader_note(reader, "read %zu FP8 tensors, such as '%.200s', times their scales", scaled, example);
    const char *const slash = reader->path ? strrchr(reader->path, '/') : NULL;
    if (unscaled && reader->path && strstr(slash ? slash : reader->path, "-of-"))
        reader_note(reader,
                    "the FP8 tensor '%.200s' has no scale in this shard; to find one in another, name the index",
                    unscaled);
}

bool apply_scales(struct reader *reader, struct error *error)
{
    struct tensor_file *const file = reader->file;
    json_t *const places = index_names(file);
    bool *const used = allocate(file->count + 1, sizeof *used);
    const char *example = NULL, *unscaled = NULL;
    size_t scaled = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < file->count; i++) {
        struct tensor *const tensor = &file->tensors[i];
        const struct tensor *scale = NULL;
        if (!is_fp8(tensor) || used[i])
            continue;
        ok = find_scale(file, places, tensor->name, &scale, error) && (!scale || attach_scale(tensor, scale, error));
        if (!scale) {
            ok = ok && check_no_stray_scale(reader, tensor->name, error);
            unscaled = tensor->name;
            continue;
        }
        used[scale - file->tensors] = true;
        example = scaled++ ? example : tensor->name;
    }
    note_scales(reader, scaled, example, unscaled);
    drop_scales(reader, used);
    free(used);
    json_decref(places);
    return ok;
}
