#include "tensor/operands.h"

#include "base/memory.h"
#include "tensor/natural.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { NAMES_SHOWN = 4 };

static const struct role_options {
    const char *glob, *file;
} role_options[ROLES] = {
    [ROLE_UP] = {"--up-tensor", "--up-file"}, [ROLE_INCOMING] = {"--incoming-tensor", "--incoming-file"}};

static const struct partner_request *partner_for(const struct tensor_request *request, enum operand_role role)
{
    return role == ROLE_UP ? &request->quantity.up_tensors : &request->quantity.incoming_tensors;
}

static bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool open_partner(const struct tensor_request *request, size_t step, enum operand_role role,
                         struct step_files *files, struct error *error)
{
    const struct partner_request *const partner = partner_for(request, role);
    const struct role_options options = role_options[role];
    const char *path = request->paths->items[step];
    if (partner->files) {
        struct words *const paths = &files->paths[role];
        if (is_regular_file(partner->files))
            words_add(paths, partner->files);
        else
            *paths = words_split(partner->files, ',');
        if (paths->count != request->paths->count)
            return fail_input(error,
                              "%s '%.200s' needs as many files as there are steps, %zu, with commas between them",
                              options.file, partner->files, request->paths->count);
        path = paths->items[step];
    } else if (!is_regular_file(path)) {
        return fail_input(error, "%s '%.200s' reads %.200s again, which a pipe does not allow; save it as a file",
                          options.glob, partner->glob, files->files[ROLE_X].name);
    }
    const struct tensor_choice choice = {.glob = partner->glob, .stored = request->choice.stored};
    return tensor_file_open(path, choice, &files->files[role], error) ||
           fail_within(error, "%s", partner->glob ? options.glob : options.file);
}

static const char *name_of(const struct tensor *tensor, const struct tensor_file *file)
{
    return tensor->name ? tensor->name : file->name;
}

static int compare_names(const void *a, const void *b)
{
    const struct tensor *const left = *(const struct tensor *const *)a, *const right = *(const struct tensor *const *)b;
    const int order = left->name && right->name ? natural_compare(left->name, right->name) : 0;
    return order ? order : (left > right) - (left < right);
}

static const struct tensor **in_natural_order(const struct tensor_file *file)
{
    const struct tensor **const tensors = allocate(file->count, sizeof(const struct tensor *));
    for (size_t i = 0; i < file->count; i++)
        tensors[i] = &file->tensors[i];
    qsort(tensors, file->count, sizeof(const struct tensor *), compare_names);
    return tensors;
}

static char *list_names(const struct tensor_file *file)
{
    struct text text = {0};
    for (size_t i = 0; i < size_min(file->count, NAMES_SHOWN); i++)
        text_printf(&text, "%s%.100s", i ? ", " : "", name_of(&file->tensors[i], file));
    text_add(&text, file->count > NAMES_SHOWN ? ", ..." : "");
    return text_take(&text);
}

static bool fail_counts(const struct step_files *files, enum operand_role role, struct error *error)
{
    const struct tensor_file *const x = &files->files[ROLE_X], *const partner = &files->files[role];
    char *const x_names = list_names(x), *const partner_names = list_names(partner);
    error_set(
        error, STATUS_BAD_INPUT,
        "%.200s: the tensors do not pair: x has %zu (%s), and %s has %zu (%s). Pick as many of each with --tensor "
        "and %s",
        x->name, x->count, x_names, role == ROLE_UP ? "u" : "the incoming gradient", partner->count, partner_names,
        role_options[role].glob);
    free(x_names);
    free(partner_names);
    return false;
}

static bool pair_up(struct step_files *files, enum operand_role role, struct error *error)
{
    const struct tensor_file *const x = &files->files[ROLE_X];
    if (files->files[role].count != x->count)
        return fail_counts(files, role, error);
    const struct tensor **const xs = in_natural_order(x), **const partners = in_natural_order(&files->files[role]);
    files->partners[role] = allocate(x->count, sizeof(const struct tensor *));
    for (size_t i = 0; i < x->count; i++)
        files->partners[role][xs[i] - x->tensors] = partners[i];
    free(xs);
    free(partners);
    return true;
}

static bool same_shape(const struct tensor *a, const struct tensor *b)
{
    return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

static char *shape_text(const struct tensor *tensor)
{
    struct text text = {0};
    for (size_t axis = 0; axis < tensor->rank; axis++)
        text_printf(&text, "%s%llu", axis ? " x " : "", (unsigned long long)tensor->shape[axis]);
    text_add(&text, tensor->rank ? "" : "a scalar");
    return text_take(&text);
}

static bool check_partner(const struct step_files *files, const struct operands *operands, enum operand_role role,
                          struct error *error)
{
    const struct tensor_file *const file = &files->files[ROLE_X];
    const struct tensor *const partner = operands->of[role];
    if (same_shape(&operands->result, partner))
        return true;
    char *const wanted = shape_text(&operands->result), *const given = shape_text(partner);
    error_set(error, STATUS_BAD_INPUT, "%.200s: the tensors do not pair: %.200s needs %.200s, and %.200s is %.200s",
              file->name, name_of(&operands->result, file), wanted, name_of(partner, &files->files[role]), given);
    free(wanted);
    free(given);
    return false;
}

static bool check_shapes(const struct step_files *files, const struct quantity *quantity, size_t index,
                         struct error *error)
{
    const struct tensor_file *const file = &files->files[ROLE_X];
    const struct operands operands = step_files_operands(files, quantity, index);
    const char *const name = name_of(&operands.result, file);
    const unsigned long long given = tensor_row_length(operands.of[ROLE_X]),
                             length = tensor_row_length(&operands.result);
    if (quantity->halves && given % 2)
        return fail_input(error, "--up halves: the last axis of %.200s has length %llu, which is odd", name, given);
    if (quantity->rotated && length % HADAMARD_SIZE)
        return fail_input(error, "--hadamard: the last axis of %.200s has length %llu, which %d does not divide", name,
                          length, HADAMARD_SIZE);
    for (enum operand_role role = ROLE_UP; role < ROLES; role++)
        if (files->partners[role] && !check_partner(files, &operands, role, error))
            return false;
    return true;
}

bool step_files_open(const struct tensor_analysis *analysis, size_t step, struct step_files *files, struct error *error)
{
    const struct tensor_request *const request = &analysis->request;
    *files = (struct step_files){0};
    bool ok = tensor_file_open(request->paths->items[step], request->choice, &files->files[ROLE_X], error);
    for (enum operand_role role = ROLE_UP; ok && role < ROLES; role++)
        if (partner_given(partner_for(request, role)))
            ok = open_partner(request, step, role, files, error) && pair_up(files, role, error);
    for (size_t i = 0; ok && i < files->files[ROLE_X].count; i++)
        ok = check_shapes(files, &analysis->quantity, i, error);
    return ok;
}

void step_files_close(struct step_files *files)
{
    for (enum operand_role role = ROLE_X; role < ROLES; role++) {
        tensor_file_close(&files->files[role]);
        words_free(&files->paths[role]);
        free(files->partners[role]);
    }
}

struct operands step_files_operands(const struct step_files *files, const struct quantity *quantity, size_t index)
{
    const struct tensor *const x = &files->files[ROLE_X].tensors[index];
    struct operands operands = {.of = {x}, .result = *x};
    for (enum operand_role role = ROLE_UP; role < ROLES; role++)
        operands.of[role] = files->partners[role] ? files->partners[role][index] : NULL;
    if (quantity->halves && x->rank) {
        operands.of[ROLE_UP] = x;
        operands.result.count /= 2;
        operands.result.shape[x->rank - 1] /= 2;
    }
    return operands;
}
