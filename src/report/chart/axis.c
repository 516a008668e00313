#include "report/chart/axis.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

struct axis_extent {
    double lo, hi, least; /* least is the smallest magnitude above zero */
};

static void extend(struct axis_extent *extent, enum scale_kind kind, double value)
{
    if (!isfinite(value) || (kind == SCALE_LOG && value <= 0))
        return;
    value = fmax(fmin(value, 1e300), -1e300);
    extent->lo = fmin(extent->lo, value);
    extent->hi = fmax(extent->hi, value);
    if (value != 0)
        extent->least = fmin(extent->least, fmax(fabs(value), 1e-300));
}

static struct axis_extent panel_extent(const struct panel *panel, enum rule_direction along, enum scale_kind kind)
{
    struct axis_extent extent = {INFINITY, -INFINITY, INFINITY};
    for (size_t i = 0; i < panel->series_count; i++)
        for (size_t j = 0; j < panel->series[i]->count; j++) {
            const struct point point = panel->series[i]->points[j];
            extend(&extent, kind, along == RULE_AT_X ? point.x : point.y);
        }
    for (size_t i = 0; along == RULE_AT_X && i < panel->band_count; i++) {
        extend(&extent, kind, panel->bands[i].lo);
        extend(&extent, kind, panel->bands[i].hi);
    }
    for (size_t i = 0; i < panel->rule_count; i++)
        if (panel->rules[i].direction == along)
            extend(&extent, kind, panel->rules[i].at);
    return extent;
}

struct scale panel_scale(const struct panel *panel, enum rule_direction along)
{
    struct scale scale = along == RULE_AT_X ? panel->x.scale : panel->y.scale;
    const struct axis_extent extent = panel_extent(panel, along, scale.kind);
    if (!(scale.linear_below > 0))
        scale.linear_below = isfinite(extent.least) ? extent.least : 1;
    if (scale.lo < scale.hi)
        return scale;
    scale.lo = extent.lo <= extent.hi ? extent.lo : 1;
    scale.hi = extent.lo <= extent.hi ? extent.hi : 1;
    if (scale.kind == SCALE_LOG) {
        scale.lo = fmax(scale.lo, 1e-300);
        scale.hi = fmax(scale.hi, 1e-300);
    }
    const double margin = along == RULE_AT_Y ? 0.04 : 0;
    return scale_padded(scale, scale.lo == 0 ? 0 : margin, margin);
}

struct ruler {
    const struct scale *scale;
    enum rule_direction along;
    double room;
    struct ticks ticks;
};

static struct tick tick_at(const struct scale *scale, double value)
{
    struct tick tick = {.place = scale_place(scale, value)};
    const int exponent = value == 0 ? 0 : (int)floor(log10(fabs(value)) + 1e-12);
    if (exponent >= -2 && exponent <= (scale->kind == SCALE_LINEAR ? 5 : 3)) {
        tick.width = snprintf(tick.plain, sizeof tick.plain, "%.12g", value + 0.0);
        memcpy(tick.typeset, tick.plain, sizeof tick.typeset);
        return tick;
    }
    char mantissa[20];
    snprintf(mantissa, sizeof mantissa, "%.11g", value / pow(10, exponent));
    const int width = snprintf(tick.plain, sizeof tick.plain, "%se%d", mantissa, exponent);
    const bool power = strcmp(mantissa + (value < 0), "1") == 0;
    if (power)
        snprintf(tick.typeset, sizeof tick.typeset, "%s10^{%d}", value < 0 ? "-" : "", exponent);
    else
        snprintf(tick.typeset, sizeof tick.typeset, "%s\u00D710^{%d}", mantissa, exponent);
    tick.width = width + (power ? -0.5 : 1.5);
    return tick;
}

/* False if the value is on the axis but its label has no room. */
static bool try_tick(struct ruler *ruler, double value)
{
    const struct tick tick = tick_at(ruler->scale, value);
    if (!(tick.place > -1e-9 && tick.place < 1 + 1e-9))
        return true;
    for (size_t i = 0; i < ruler->ticks.count; i++) {
        const struct tick *const other = &ruler->ticks.items[i];
        const double needed = ruler->along == RULE_AT_X ? (tick.width + other->width) / 2 + 1.2 : 1.25;
        if (tick.place == other->place)
            return true;
        if (fabs(tick.place - other->place) * ruler->room < needed)
            return false;
    }
    if (ruler->ticks.count == MAX_TICKS)
        return false;
    ruler->ticks.items[ruler->ticks.count++] = tick;
    return true;
}

static void linear_ticks(struct ruler *ruler, bool whole)
{
    static const double leads[] = {1, 2, 5};
    const struct scale *const scale = ruler->scale;
    const double wanted = fmin(fmax(ruler->room / (ruler->along == RULE_AT_X ? 6 : 1.8), 3), 12);
    const double finest = fmax((scale->hi - scale->lo) / wanted, fmax(fabs(scale->lo) * 1e-10, whole ? 1 : 1e-300));
    for (int attempt = 0; attempt < 12; attempt++) {
        const int decade = attempt / 3;
        const double step = leads[attempt % 3] * pow(10, floor(log10(finest)) + decade);
        const double first = floor(scale->lo / step);
        bool fits = step >= finest;
        ruler->ticks.count = 0;
        for (int i = 0; fits && i < 16; i++)
            fits = try_tick(ruler, (first + i) * step);
        if (fits)
            return;
    }
}

/* Every `step`th power of ten with an exponent from `first` to `last` in magnitude. False if one had no room. */
static bool try_powers(struct ruler *ruler, int step, int first, int last)
{
    const bool signs = ruler->scale->kind == SCALE_SIGNED_LOG;
    bool all = true;
    for (int size = (first + step - 1) / step * step; size <= last; size += step)
        for (int side = 0; side < 4; side++) {
            const double magnitude = pow(10, side & 1 ? -size : size);
            if (signs ? magnitude >= ruler->scale->linear_below : side < 2)
                all &= try_tick(ruler, side < 2 ? magnitude : -magnitude);
        }
    return all;
}

static void log_ticks(struct ruler *ruler)
{
    static const int steps[] = {1, 2, 3, 4, 5, 6, 10, 20, 30, 50, 100, 200};
    const struct scale *const scale = ruler->scale;
    const bool squeezed = scale->squeeze > 1;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        ruler->ticks.count = 0;
        if (try_powers(ruler, steps[i], 0, squeezed ? FOCUS_DECADES : 308))
            break;
    }
    if (scale->kind == SCALE_SIGNED_LOG) {
        /* Zero matters more than the powers beside it. */
        const struct ticks powers = ruler->ticks;
        ruler->ticks.count = 0;
        try_tick(ruler, 0);
        for (size_t i = 0; i < powers.count; i++)
            try_tick(ruler, scale_value(scale, powers.items[i].place));
    }
    if (squeezed) {
        try_powers(ruler, 30, 30, 308);
        try_powers(ruler, 15, 15, 308);
    }
}

static int by_place(const void *a, const void *b)
{
    const double left = ((const struct tick *)a)->place, right = ((const struct tick *)b)->place;
    return (left > right) - (left < right);
}

struct ticks axis_ticks(const struct scale *scale, bool whole, enum rule_direction along, double room)
{
    struct ruler ruler = {.scale = scale, .along = along, .room = room};
    if (scale->kind != SCALE_LINEAR)
        log_ticks(&ruler);
    if (ruler.ticks.count < 2)
        linear_ticks(&ruler, whole);
    qsort(ruler.ticks.items, ruler.ticks.count, sizeof ruler.ticks.items[0], by_place);
    return ruler.ticks;
}
