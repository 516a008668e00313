#include "report/demands.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

/* `number` is what follows the colon, or NULL. */
static bool read_demand(const char *number, const struct criterion *criterion, struct demand *demand,
                        struct error *error)
{
    double limit = NAN;
    const bool is_number = number && number_parse(number, &limit);
    if (criterion->number == NEEDS_FLOOR) {
        demand->limit = fmax(demand->limit, limit);
        return (is_number && limit > 0 && isfinite(limit)) ||
               fail_input(error, "%s needs a finite number above 0, such as %s:2", criterion->name, criterion->name);
    }
    demand->bare |= !number;
    demand->limit = fmin(demand->limit, limit);
    if (number && criterion->number == TAKES_NO_NUMBER)
        return fail_input(error, "%s takes no probability or share", criterion->name);
    /* No share exceeds 1, so that limit would be a gate that cannot fail. */
    return !number || (is_number && limit >= 0 && limit < 1) ||
           fail_input(error, "write CLASS:P with 0 <= P < 1, such as %s:1e-6", criterion->name);
}

bool demands_parse(const char *text, const struct criterion *criteria, size_t count, struct demand *demands,
                   struct error *error)
{
    const char **const names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = criteria[i].name;
        demands[i] = (struct demand){false, NAN};
    }
    struct words items = text ? words_split(text, ',') : (struct words){0};
    bool ok = true;
    for (size_t i = 0, which; ok && i < items.count; i++) {
        struct words halves = words_split(items.items[i], ':');
        const char *const colon = strchr(items.items[i], ':');
        ok = name_choose(halves.items[0], "class", names, count, &which, error) &&
             (read_demand(colon ? colon + 1 : NULL, &criteria[which], &demands[which], error) ||
              fail_within(error, "'%.200s'", items.items[i]));
        words_free(&halves);
    }
    words_free(&items);
    free(names);
    return ok || fail_within(error, "--fail-on");
}
