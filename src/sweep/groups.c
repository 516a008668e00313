#include "sweep/groups.h"

bool has_fp32_arithmetic(const struct row_spec *spec)
{
    return strcmp(arithmetic_name(&spec->arithmetic), "fp32") == 0;
}

struct subject subject_of(const struct sweep *sweep)
{
    return (struct subject){sweep, sweep->functions.items, sweep->functions.count};
}

bool next_group(const struct sweep *sweep, const struct function *function, struct group *group)
{
    const struct row *first = group->rows ? group->rows + group->count : sweep->rows;
    const struct row *const end = sweep->rows + sweep->row_count;
    while (first < end && first->spec->function != function)
        first++;
    *group = (struct group){first, 0, first};
    for (const struct row *row = first;
         row < end && row->spec->function == function && row->spec->order == first->spec->order &&
         strcmp(row->spec->format.name, first->spec->format.name) == 0;
         row++) {
        group->count++;
        if (has_fp32_arithmetic(row->spec) && !has_fp32_arithmetic(group->lead->spec))
            group->lead = row;
    }
    return group->count > 0;
}

bool subject_next_group(const struct subject *subject, struct group *group)
{
    const struct function *function = group->rows ? group->rows->spec->function : subject->functions;
    for (; function < subject->functions + subject->count; function++, *group = (struct group){0})
        if (next_group(subject->sweep, function, group))
            return true;
    return false;
}

const struct row *group_layer(const struct group *group, size_t index)
{
    return &group->rows[((size_t)(group->lead - group->rows) + index) % group->count];
}

bool has_fp32_lead(const struct sweep *sweep, const struct function *function)
{
    for (struct group group = {0}; next_group(sweep, function, &group);)
        if (!has_fp32_arithmetic(group.lead->spec))
            return false;
    return true;
}
