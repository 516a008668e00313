#include "sweep/gate/rules.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"
#include "report/demands.h"

#include <math.h>
#include <stdlib.h>

const char *const flaw_names[FLAW_COUNT] = {"misrounded", "reversal", "limit"};

static bool read_ulps(const char *option, const char *text, double *ulps, struct error *error)
{
    return !text || (number_parse(text, ulps) && *ulps >= 0) ||
           fail_input(error, "--%s: '%.200s' is not a number of ULP, 0 or more", option, text);
}

bool rules_parse(const struct arguments *arguments, struct rules *rules, struct error *error)
{
    enum { CRITERIA = CLASS_COUNT + FLAW_COUNT };
    struct criterion criteria[CRITERIA];
    struct demand demands[CRITERIA];
    for (size_t i = 0; i < CRITERIA; i++)
        criteria[i] = i < CLASS_COUNT ? (struct criterion){class_names[i], MAY_TAKE_SHARE}
                                      : (struct criterion){flaw_names[i - CLASS_COUNT], TAKES_NO_NUMBER};
    *rules = (struct rules){.max_ulp = NAN, .tolerance = 0.01};
    if (!read_ulps("max-ulp", arguments->value[OPTION_MAX_ULP], &rules->max_ulp, error) ||
        !read_ulps("tolerance", arguments->value[OPTION_TOLERANCE], &rules->tolerance, error) ||
        !demands_parse(arguments->value[OPTION_FAIL_ON], criteria, CRITERIA, demands, error))
        return false;
    for (enum input_class kind = 0; kind < CLASS_COUNT; kind++) {
        if (demands[kind].bare)
            rules->bans[rules->ban_count++] = (struct ban){kind, NAN};
        if (!isnan(demands[kind].limit))
            rules->bans[rules->ban_count++] = (struct ban){kind, demands[kind].limit};
    }
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
        rules->forbids[flaw] = demands[CLASS_COUNT + flaw].bare;
    return true;
}

bool rules_have_budget(const struct rules *rules)
{
    return !isnan(rules->max_ulp) || rules->ban_count > 0 || rules->forbids[FLAW_MISROUNDED] ||
           rules->forbids[FLAW_REVERSAL] || rules->forbids[FLAW_LIMIT];
}

struct totals band_counted(const struct row *row, const struct band *band, struct waivers waivers)
{
    const double x = row_x(row->spec, band->span.first);
    bool waived = false, nonfinite_waived = false;
    for (size_t i = 0; i < waivers.count; i++) {
        const bool covered = waiver_covers(&waivers.items[i], x);
        waived |= covered;
        nonfinite_waived |= covered && waivers.items[i].nonfinite;
    }
    if (!waived)
        return band->totals;
    struct totals left = totals_empty();
    if (!nonfinite_waived) {
        const enum input_class kind = CLASS_SPURIOUS_NONFINITE;
        left.classes[kind] = left.unexcused[kind] = band->totals.classes[kind];
        left.extent[kind] = band->totals.extent[kind];
    }
    return left;
}
