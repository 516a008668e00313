#include "sweep/engine/spec.h"

#include "base/memory.h"

#include <math.h>

struct row_spec row_within(const struct row_spec *spec, struct span span)
{
    struct row_spec part = *spec;
    part.span = span;
    return part;
}

struct span row_extent(const struct row_spec *spec)
{
    return spec->samples ? (struct span){0, spec->samples - 1} : spec->span;
}

double row_x(const struct row_spec *spec, uint64_t position)
{
    return inputs_value(spec->inputs, position);
}

bool row_can_be_repaired(const struct row_spec *spec)
{
    return spec->input_count == 1 && (spec->order == ORDER_VALUE || spec->order == ORDER_GRAD) &&
           format_width(&spec->format) <= 16 && format_width(&spec->inputs->format) <= 16;
}

size_t row_special_inputs(const struct row_spec *spec, double x[SPECIAL_INPUTS])
{
    const enum specials specials = spec->inputs->format.specials;
    size_t count = 0;
    if (spec->input_count > 1 || specials == SPECIALS_NONE)
        return count;
    if (specials == SPECIALS_IEEE) {
        x[count++] = INFINITY;
        x[count++] = -INFINITY;
    }
    x[count++] = NAN;
    return count;
}

void detail_add_cut(struct row_detail *detail, uint64_t position)
{
    size_t place = detail->cut_count;
    APPEND(detail->cuts, detail->cut_count, position);
    for (; place > 0 && detail->cuts[place - 1] > position; place--)
        detail->cuts[place] = detail->cuts[place - 1];
    detail->cuts[place] = position;
    detail->bands = true;
}

void detail_cut_around(struct row_detail *detail, const struct inputs *inputs, double lo, double hi)
{
    detail_add_cut(detail, inputs_below(inputs, lo));
    detail_add_cut(detail, inputs_below(inputs, nextafter(hi, INFINITY)));
}

void detail_add_map(struct row_detail *detail, const struct row_spec *spec)
{
    detail->map = true;
    struct span part;
    for (size_t i = 1; map_part(spec->span, i, &part); i++)
        detail_add_cut(detail, part.first);
}

bool map_part(struct span whole, size_t index, struct span *part)
{
    const uint64_t length = span_length(whole), parts = length < MAP_CELLS ? length : MAP_CELLS;
    *part = (struct span){whole.first + length * index / parts, whole.first + length * (index + 1) / parts - 1};
    return index < parts;
}
