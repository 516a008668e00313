#include "sweep/gate/rules.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

const char *const flaw_names[FLAW_COUNT] = {"misrounded", "reversal", "limit"};

static bool read_ulps(const char *option, const char *text, double *ulps, struct error *error)
{
    return !text || (number_parse(text, ulps) && *ulps >= 0) ||
           fail_input(error, "--%s: '%.200s' is not a number of ULP, 0 or more", option, text);
}

static bool read_ban(const char *text, struct rules *rules, struct error *error)
{
    struct words parts = words_split(text, ':');
    size_t kind;
    double probability = NAN;
    const char *names[COUNT_OF(class_names) + COUNT_OF(flaw_names)];
    memcpy(names, class_names, sizeof class_names);
    memcpy(names + CLASS_COUNT, flaw_names, sizeof flaw_names);
    bool ok = name_choose(parts.items[0], "class", names, COUNT_OF(names), &kind, error);
    if (ok && kind >= CLASS_COUNT && parts.count > 1)
        ok = fail_input(error, "'%.200s': %s takes no probability", text, names[kind]);
    /* No probability exceeds 1, so that limit would be a gate that cannot fail. */
    if (ok && parts.count > 1 &&
        !(parts.count == 2 && number_parse(parts.items[1], &probability) && probability >= 0 && probability < 1))
        ok = fail_input(error, "'%.200s' is not CLASS:P with 0 <= P < 1, such as overflow:1e-6", text);
    if (ok && kind >= CLASS_COUNT)
        rules->forbids[kind - CLASS_COUNT] = true;
    else if (ok)
        APPEND(rules->bans, rules->ban_count, (struct ban){(enum input_class)kind, probability});
    words_free(&parts);
    return ok || fail_within(error, "--fail-on");
}

bool rules_parse(const char *max_ulp, const char *fail_on, const char *tolerance, struct rules *rules,
                 struct error *error)
{
    *rules = (struct rules){.max_ulp = NAN, .tolerance = 0.01};
    struct words bans = fail_on ? words_split(fail_on, ',') : (struct words){0};
    bool ok = read_ulps("max-ulp", max_ulp, &rules->max_ulp, error) &&
              read_ulps("tolerance", tolerance, &rules->tolerance, error);
    for (size_t i = 0; ok && i < bans.count; i++)
        ok = read_ban(bans.items[i], rules, error);
    words_free(&bans);
    return ok;
}

void rules_free(struct rules *rules)
{
    free(rules->bans);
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
