/* A candidate is believed between the samples that it passes until a cover uses it. It is then checked on every input,
 * and the cover is sought again. */
#include "fix/search/cover.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>

enum {
    MOST_SPANS = 2 + 2 * MOST_REGIMES,
    MOST_RIVALS = 24,    /* a candidate that so many others make needless is dropped for good */
    REGIME_COST = 3,     /* a comparison, a choice, and one more for the reader */
    HIDDEN_NAN_COST = 4, /* for a formula that turns a NaN into a number */
    SHORTEST_RUN = 8,
    TRUSTING_TRIES = 6, /* after so many covers that did not hold, the samples are not trusted */
    WORK_OF_A_TRY = 24,
};

struct entry {
    struct candidate *candidate;
    struct sample_set passes, fails;
    struct span *failures; /* in order */
    size_t failure_count;
    bool hides_nan;
};

/* Places on one side of zero each. */
struct spans {
    struct span items[MOST_SPANS];
    size_t count;
};

struct covering {
    struct pool *pool;
    grade tolerated;
    int most_regimes;
    struct entry *entries; /* cheapest first */
    size_t count;
    size_t *active, active_count;
    struct cover partial, best;
    int least_cost; /* that of the last cover that was hoped for: no later one is cheaper */
    uint64_t last_work;
};

double regime_key(const struct pool *pool, const struct regime *regime, double x)
{
    if (regime->side == SIDE_AROUND)
        return fabs(format_round(&pool->steps->constants, x - regime->candidate->origin.centre));
    const double key = regime->side == SIDE_INNER || regime->side == SIDE_OUTER ? fabs(x) : x;
    return regime->side == SIDE_OUTER || regime->side == SIDE_ABOVE ? -key : key;
}

node_id regime_subject(struct pool *pool, const struct regime *regime)
{
    struct terms *const terms = pool->steps->terms;
    term_id term = TERM_X;
    if (regime->side == SIDE_AROUND)
        term = term_sum(terms, 1, TERM_X, -regime->candidate->origin.centre, TERM_ONE);
    if (regime->side < SIDE_BELOW)
        term = term_apply(terms, OP_ABS, (term_id[MAX_OPERANDS]){term});
    return steps_of_term(pool->steps, term, 0);
}

int cover_regime_of(const struct pool *pool, const struct cover *cover, int first, int end, size_t place)
{
    while (first < end && cover->regimes[first].side != SIDE_REST &&
           !(regime_key(pool, &cover->regimes[first], pool->target->x[place]) < cover->regimes[first].bound))
        first++;
    return first;
}

static bool passes_nan_on(const struct expr *graph, node_id id)
{
    const struct node *const node = &graph->nodes[id];
    if (node->op == OP_INPUT || op_is_comparison(node->op))
        return node->op == OP_INPUT;
    if (node->op == OP_WHERE || node->op == OP_COPYSIGN)
        return passes_nan_on(graph, node->operand[node->op == OP_WHERE ? 2 : 0]);
    for (int i = 0; i < MAX_OPERANDS && node->operand[i] != NO_NODE; i++)
        if (passes_nan_on(graph, node->operand[i]))
            return true;
    return false;
}

/* A short run is left out, since it is luck in the midst of failures; but a constant or a polynomial may be meant for
 * just that run. */
static struct sample_set passed_samples(const struct covering *covering, const struct candidate *candidate)
{
    const size_t count = covering->pool->target->sample_count;
    const size_t shortest = candidate->origin.is_fitted || candidate->cost == 0 ? 1 : SHORTEST_RUN;
    struct sample_set set = {{0}};
    for (size_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && candidate->grades[end] <= covering->tolerated)
            end++;
        for (size_t i = first; end - first >= shortest && i < end; i++)
            set_add(&set, i);
    }
    return set;
}

static void list_failures(const struct covering *covering, struct entry *entry)
{
    const struct target *const target = covering->pool->target;
    const grade *const checked = entry->candidate->checked, *const grades =
                                                                checked ? checked : entry->candidate->grades;
    free(entry->failures);
    entry->failures = NULL;
    entry->failure_count = 0;
    entry->passes = passed_samples(covering, entry->candidate);
    entry->fails = (struct sample_set){{0}};
    for (size_t i = 0; i < target->sample_count; i++)
        if (grades[checked ? target->samples[i] : i] > covering->tolerated)
            set_add(&entry->fails, i);
    for (size_t i = 0; i < (checked ? target->count : target->sample_count); i++) {
        const size_t place = checked ? i : target->samples[i];
        if (grades[i] > covering->tolerated && i && grades[i - 1] > covering->tolerated)
            entry->failures[entry->failure_count - 1].last = place;
        else if (grades[i] > covering->tolerated)
            APPEND(entry->failures, entry->failure_count, (struct span){place, place});
    }
}

static int price(const struct candidate *candidate)
{
    return candidate->cost + candidate->oddity;
}

static int cheaper_first(const void *a, const void *b)
{
    const struct candidate *const p = *(struct candidate *const *)a, *const q = *(struct candidate *const *)b;
    if (price(p) != price(q))
        return price(p) - price(q);
    if (p->passed != q->passed)
        return q->passed - p->passed;
    return p->depth != q->depth ? p->depth - q->depth : (p->number > q->number) - (p->number < q->number);
}

/* A fitted polynomial may serve a range that lies between two samples, so the sample cannot speak against it. */
static bool makes_needless(const struct entry *rival, const struct entry *entry)
{
    for (size_t i = 0; i < SAMPLE_WORDS; i++)
        if (entry->passes.words[i] & ~rival->passes.words[i])
            return false;
    return !entry->candidate->origin.is_fitted || rival->candidate->origin.is_fitted;
}

static void enter_candidates(struct covering *covering)
{
    const struct pool *const pool = covering->pool;
    struct candidate **const sorted = allocate(pool->count, sizeof(struct candidate *));
    memcpy(sorted, pool->items, pool->count * sizeof(struct candidate *));
    qsort(sorted, pool->count, sizeof(struct candidate *), cheaper_first);
    for (size_t i = 0; i < pool->count; i++) {
        struct entry entry = {.candidate = sorted[i], .passes = passed_samples(covering, sorted[i])};
        size_t rivals = 0;
        for (size_t k = 0; k < covering->count && rivals < MOST_RIVALS; k++)
            rivals += makes_needless(&covering->entries[k], &entry);
        if (rivals == MOST_RIVALS && !sorted[i]->is_sure)
            continue;
        list_failures(covering, &entry);
        entry.hides_nan = !passes_nan_on(pool->steps->graph, sorted[i]->root);
        APPEND(covering->entries, covering->count, entry);
    }
    free(sorted);
    covering->pool->work += pool->count * (MOST_SAMPLES + covering->count / 4);
    covering->active = allocate(covering->count + 1, sizeof *covering->active);
}

static void choose_active(struct covering *covering, bool only_checked)
{
    covering->active_count = 0;
    for (size_t i = 0; i < covering->count; i++) {
        const struct entry *const entry = &covering->entries[i];
        bool is_needless = only_checked;
        for (size_t k = 0; k < covering->active_count && !is_needless; k++)
            is_needless = makes_needless(&covering->entries[covering->active[k]], entry);
        if (!is_needless || entry->candidate->is_sure)
            covering->active[covering->active_count++] = i;
    }
}

/* How many runs of failures end before this place. */
static size_t runs_before(const struct entry *entry, size_t place)
{
    size_t low = 0;
    for (size_t high = entry->failure_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (entry->failures[middle].last < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first and last failure in each span, which is where a key is least. */
static size_t outer_failures(const struct entry *entry, const struct spans *left, size_t places[2 * MOST_SPANS])
{
    size_t count = 0;
    for (const struct span *span = left->items; span < left->items + left->count; span++) {
        const size_t first = runs_before(entry, span->first);
        if (first == entry->failure_count || entry->failures[first].first > span->last)
            continue;
        size_t last = runs_before(entry, span->last);
        last -= last == entry->failure_count || entry->failures[last].first > span->last;
        places[count++] = size_max(entry->failures[first].first, span->first);
        places[count++] = size_min(entry->failures[last].last, span->last);
    }
    return count;
}

static struct spans cut_at(const struct spans *spans, size_t place)
{
    struct spans cut = {.count = 0};
    for (const struct span *span = spans->items; span < spans->items + spans->count; span++) {
        if (span->first < place)
            cut.items[cut.count++] = (struct span){span->first, size_min(span->last, place - 1)};
        if (span->last >= place)
            cut.items[cut.count++] = (struct span){size_max(span->first, place), span->last};
    }
    return cut;
}

/* What a regime leaves of spans on which its key is monotonic. False if it takes nothing. */
static bool take(const struct pool *pool, const struct regime *regime, const struct spans *left, struct spans *rest)
{
    const double *const x = pool->target->x;
    bool takes_any = false;
    rest->count = 0;
    for (const struct span *span = left->items; span < left->items + left->count; span++) {
        const bool takes_first = regime_key(pool, regime, x[span->first]) < regime->bound,
                   takes_last = regime_key(pool, regime, x[span->last]) < regime->bound;
        struct span ends = *span;
        while (takes_first != takes_last && ends.last - ends.first > 1) {
            const size_t middle = (ends.first + ends.last) / 2;
            if ((regime_key(pool, regime, x[middle]) < regime->bound) == takes_first)
                ends.first = middle;
            else
                ends.last = middle;
        }
        takes_any |= takes_first || takes_last;
        if (!takes_first || !takes_last)
            rest->items[rest->count++] =
                (struct span){takes_first ? ends.last : span->first, takes_last ? ends.first : span->last};
    }
    return takes_any;
}

static void extend(struct covering *covering, const struct spans *left, enum side first_side);

static void try_regime(struct covering *covering, struct regime regime, const struct spans *left)
{
    struct steps *const steps = covering->pool->steps;
    struct cover *const partial = &covering->partial;
    struct spans rest;
    if (!take(covering->pool, &regime, left, &rest))
        return;
    const node_id subject = regime_subject(covering->pool, &regime);
    const int cost =
        steps_hold(steps, regime.candidate->root) + steps_hold(steps, subject) + regime.candidate->oddity + REGIME_COST;
    partial->regimes[partial->count++] = regime;
    partial->cost += cost;
    if (partial->cost < covering->best.cost && covering->best.cost > covering->least_cost)
        extend(covering, &rest, regime.side);
    partial->cost -= cost;
    partial->count--;
    steps_release(steps, subject);
    steps_release(steps, regime.candidate->root);
}

/* An entry, as the next regime. */
struct offer {
    const struct entry *entry;
    int cost;
    double bound[SIDE_REST];
};

static double least_key(const struct pool *pool, const struct regime *regime, const size_t *places, size_t count)
{
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double key = regime_key(pool, regime, pool->target->x[places[i]]);
        least = key < least ? key : least;
    }
    return least;
}

static struct spans spans_for(const struct pool *pool, const struct regime *regime, const struct spans *left)
{
    return regime->side == SIDE_AROUND ? cut_at(left, target_place(pool->target, regime->candidate->origin.centre))
                                       : *left;
}

/* Completes the cover if the entry serves all that is left. Otherwise returns whether it is worth offering. */
static bool weigh(struct covering *covering, const struct entry *entry, const struct spans *left, struct offer *offer)
{
    struct pool *const pool = covering->pool;
    const struct cover *const partial = &covering->partial;
    size_t places[2 * MOST_SPANS];
    const size_t failures = outer_failures(entry, left, places);
    pool->work += WORK_OF_A_TRY;
    if (failures && partial->count == covering->most_regimes - 1)
        return false;
    *offer = (struct offer){entry, steps_cost(pool->steps, entry->candidate->root) + entry->candidate->oddity, {0}};
    const int total = partial->cost + offer->cost + (failures ? REGIME_COST : entry->hides_nan * HIDDEN_NAN_COST);
    if (total >= covering->best.cost)
        return false;
    if (!failures) {
        covering->best = *partial;
        covering->best.regimes[covering->best.count++] = (struct regime){entry->candidate, SIDE_REST, INFINITY};
        covering->best.cost = total;
        return false;
    }
    for (enum side side = SIDE_INNER; side < SIDE_REST; side++)
        offer->bound[side] = least_key(pool, &(struct regime){.side = side}, places, failures);
    if (entry->candidate->origin.is_fitted) {
        const struct regime around = {entry->candidate, SIDE_AROUND, 0};
        const struct spans halves = spans_for(pool, &around, left);
        offer->bound[SIDE_AROUND] = least_key(pool, &around, places, outer_failures(entry, &halves, places));
    }
    return true;
}

static int lower_offer_first(const void *a, const void *b)
{
    const struct offer *const p = a, *const q = b;
    return p->cost != q->cost ? p->cost - q->cost : (p->entry > q->entry) - (p->entry < q->entry);
}

static struct sample_set samples_in(const struct target *target, const struct spans *spans)
{
    struct sample_set set = {{0}};
    for (const struct span *span = spans->items; span < spans->items + spans->count; span++)
        for (size_t i = target->samples_before[span->first]; i < target->samples_before[span->last + 1]; i++)
            set_add(&set, i);
    return set;
}

static bool sets_meet(const struct sample_set *a, const struct sample_set *b)
{
    uint64_t common = 0;
    for (size_t i = 0; i < SAMPLE_WORDS; i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

/* The sides come in their own order, which loses little and saves trying each order. On a side, an offer must reach
 * further than every cheaper one. */
static void extend(struct covering *covering, const struct spans *left, enum side first_side)
{
    struct offer *const offers = allocate(covering->active_count + 1, sizeof *offers);
    size_t count = 0;
    const bool is_last = covering->partial.count == covering->most_regimes - 1;
    const struct sample_set must_pass = is_last ? samples_in(covering->pool->target, left) : (struct sample_set){{0}};
    for (size_t i = 0; i < covering->active_count; i++) {
        const struct entry *const entry = &covering->entries[covering->active[i]];
        if (!sets_meet(&must_pass, &entry->fails))
            count += weigh(covering, entry, left, &offers[count]);
    }
    covering->pool->work += covering->active_count + (size_t)WORK_OF_A_TRY * MOST_SPANS;
    qsort(offers, count, sizeof *offers, lower_offer_first);
    for (enum side side = SIDE_REST; side-- > first_side;) {
        double reach = -INFINITY, centre = NAN;
        for (size_t i = 0; i < count && covering->pool->work < covering->last_work; i++) {
            const struct regime regime = {offers[i].entry->candidate, side, offers[i].bound[side]};
            const bool is_elsewhere = side == SIDE_AROUND && regime.candidate->origin.centre != centre;
            bool is_bettered = !(regime.bound > reach || is_elsewhere) || (side <= SIDE_INNER && regime.bound == 0);
            for (size_t k = i + 1; k < count && offers[k].cost == offers[i].cost && side != SIDE_AROUND; k++)
                is_bettered |= offers[k].bound[side] > regime.bound;
            if (is_bettered || covering->partial.cost + offers[i].cost + REGIME_COST >= covering->best.cost)
                continue;
            reach = regime.bound;
            centre = regime.candidate->origin.centre;
            const struct spans spans = spans_for(covering->pool, &regime, left);
            try_regime(covering, regime, &spans);
        }
    }
    free(offers);
}

static struct cover cheapest(struct covering *covering, bool only_checked, struct cover to_beat)
{
    const struct target *const target = covering->pool->target;
    const struct spans all = cut_at(&(struct spans){{{0, target->count - 1}}, 1}, target_place(target, 0));
    choose_active(covering, only_checked);
    covering->pool->work += covering->count * covering->active_count / 2;
    covering->best = to_beat;
    extend(covering, &all, SIDE_AROUND);
    return covering->best;
}

static void check_entry(struct covering *covering, struct entry *entry)
{
    pool_check(covering->pool, entry->candidate);
    list_failures(covering, entry);
    if (pool_is_full(covering->pool))
        covering->last_work = covering->pool->work;
}

/* Returns how many it had to check. */
static int check_cover(struct covering *covering, const struct cover *cover)
{
    int count = 0;
    for (struct entry *entry = covering->entries; entry < covering->entries + covering->count; entry++) {
        for (int k = 0; k < cover->count; k++) {
            if (cover->regimes[k].candidate == entry->candidate && !entry->candidate->is_sure) {
                check_entry(covering, entry);
                count++;
            }
        }
    }
    return count;
}

/* A first look at each candidate in the running is cheaper than finding a cover for each that is then found out. */
static void look_at_active(struct covering *covering)
{
    for (int pass = 0; pass < 2; pass++) {
        choose_active(covering, false);
        for (size_t i = 0; i < covering->active_count && covering->pool->work < covering->last_work; i++)
            if (!covering->entries[covering->active[i]].candidate->checked)
                check_entry(covering, &covering->entries[covering->active[i]]);
    }
}

struct cover cover_find(struct pool *pool, grade tolerated, int most_regimes, uint64_t effort)
{
    struct covering covering = {.pool = pool, .tolerated = tolerated, .most_regimes = most_regimes};
    enter_candidates(&covering);
    covering.last_work = pool->work + effort;
    struct cover sure = {.cost = INT_MAX}, hoped;
    int tries = 0;
    do {
        if (++tries > TRUSTING_TRIES)
            look_at_active(&covering);
        hoped = cheapest(&covering, false, sure);
        covering.least_cost = hoped.count ? hoped.cost : 0;
        if (!check_cover(&covering, &hoped))
            sure = hoped;
    } while (hoped.cost < sure.cost && pool->work < covering.last_work);
    if (pool->work >= covering.last_work) {
        covering.last_work = pool->work + effort / 4;
        sure = cheapest(&covering, true, sure);
    }
    for (size_t i = 0; i < covering.count; i++)
        free(covering.entries[i].failures);
    free(covering.entries);
    free(covering.active);
    return sure;
}
