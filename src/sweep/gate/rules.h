/* What one check demands of its rows, and the inputs that it waives. */
#ifndef ACTPREC_SWEEP_GATE_RULES_H
#define ACTPREC_SWEEP_GATE_RULES_H

#include "options/arguments.h"
#include "sweep/row.h"

struct waiver {
    double lo, hi;
    char *reason;
    bool nonfinite; /* it covers spurious infinities and NaNs too */
    /* Found by judging, over all the rows of the check. */
    uint64_t inputs;
    bool needed;
};

struct waivers {
    struct waiver *items;
    size_t count;
};

/* One item of --fail-on. */
struct ban {
    enum input_class kind;
    double probability; /* NaN if the class must be empty */
};

/* The items of --fail-on that are no class. */
enum flaw { FLAW_MISROUNDED, FLAW_REVERSAL, FLAW_LIMIT, FLAW_COUNT };

extern const char *const flaw_names[FLAW_COUNT];

struct rules {
    double max_ulp; /* NaN for none */
    struct ban bans[2 * CLASS_COUNT];
    size_t ban_count;
    bool forbids[FLAW_COUNT];
    double tolerance;
    struct waivers waivers; /* borrowed */
};

bool rules_parse(const struct arguments *arguments, struct rules *rules, struct error *error);
bool rules_have_budget(const struct rules *rules);

static inline bool waiver_covers(const struct waiver *waiver, double x)
{
    return waiver->lo <= x && x <= waiver->hi;
}

/* What the gates see of a band, in a row that was cut around each waiver. A waived band has no `inputs`. */
struct totals band_counted(const struct row *row, const struct band *band, struct waivers waivers);

#endif
