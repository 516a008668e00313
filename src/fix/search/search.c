#include "fix/search/search.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "fix/algebra/convert.h"
#include "fix/algebra/rewrite.h"
#include "fix/search/guesses.h"
#include "numerics/exact/lower.h"
#include "numerics/expr/parse.h"
#include "numerics/expr/real.h"

#include <stdlib.h>

/* Work is counted in values computed, of which one core does about 300 million a second. */
static const uint64_t work_of_a_round = 60000000, work_of_a_cover = 250000000, work_of_a_term = 12;
enum { MOST_ROUNDS = 3, MOST_HINTS = 12, MOST_GAPS = 3 };

/* Turns go to the short formulas that hold at the neediest input, to those that are accurate on many inputs, and to
 * those that hold everywhere. The figures are how many operations it is worth to pass, or to hold, on every sample. */
static const struct {
    double passed, held;
    bool at_neediest;
} tastes[] = {{0, 0, true}, {25, 0, false}, {8, 0, true}, {5, 60, false}};

/* Low is good. They are kept apart from the candidates, so that finding the lowest is quick. */
struct scores {
    float by_taste[COUNT_OF(tastes)];
};

struct search {
    struct terms terms;
    struct rulebook *rulebook;
    struct steps steps;
    struct pool pool;
    int parity;
    struct scores *scores; /* by candidate */
    size_t scored;
    unsigned turn;
    int visits[MOST_SAMPLES]; /* how many of the candidates that were rewritten hold there */
    struct progress *progress;
};

/* Takes the formula, which is from exact_formula. */
static term_id term_taken(struct terms *terms, struct formula exact)
{
    const term_id term = term_of_formula(terms, &exact, (const term_id[INPUT_COUNT]){TERM_X});
    expr_free(exact.expr);
    return term;
}

static term_id term_of_code(struct terms *terms, const struct formula *code)
{
    struct expr *const real = expr_new(KEEP_REPEATS);
    const term_id term =
        term_taken(terms, exact_formula(real, expr_rewrite(real, code->expr, code->root, expr_real_node)));
    expr_free(real);
    return term;
}

static term_id term_of_text(struct terms *terms, const char *text)
{
    struct expr *const expr = expr_new(KEEP_REPEATS);
    struct error ignored;
    const node_id root = expr_parse(expr, text, &(struct binding){"x", expr_input(expr, INPUT_X)}, 1, &ignored);
    const term_id term = root == NO_NODE ? TERM_INVALID : term_of_code(terms, &(struct formula){expr, root});
    expr_free(expr);
    return term;
}

bool search_accepts(const struct row_spec *spec, struct error *error)
{
    struct terms terms = terms_new();
    struct steps steps = steps_new(&terms, &spec->arithmetic.format);
    const term_id term = term_taken(&terms, function_exact(spec->function, spec->order));
    const bool fits = term != TERM_INVALID && steps_cost(&steps, steps_of_term(&steps, term, 0)) < MOST_OPERATIONS;
    steps_free(&steps);
    terms_free(&terms);
    return fits || fail_input(error,
                              "the %s is too large to repair: the limit is %d operations, with %d terms in one sum or "
                              "product and no power above 16. Repair its parts one at a time",
                              spec->order == ORDER_VALUE ? "formula" : "formula's derivative", MOST_OPERATIONS - 1,
                              MAX_ITEMS - 1);
}

static void add_seed(struct search *search, term_id term, struct origin origin)
{
    pool_add(&search->pool, rewrite_tidily(search->rulebook, term), 0, origin);
}

/* The first is the exact formula itself. Code, the user's or the catalogue's, may be another function in part. */
static void add_seeds(struct search *search, const struct hints *hints)
{
    const struct row_spec *const spec = search->pool.target->spec;
    struct terms *const terms = &search->terms;
    const term_id exact = term_taken(terms, function_exact(spec->function, spec->order));
    pool_add(&search->pool, exact, 0, (struct origin){0});
    if (!search->pool.count)
        return;
    const struct origin equal = {search->pool.items[0], .is_identity = true}, alike = {.parent = equal.parent};
    add_seed(search, exact, equal);
    add_seed(search, term_of_code(terms, &spec->implementation.formula), alike);
    if (spec->order == ORDER_GRAD) {
        const term_id value =
            rewrite_tidily(search->rulebook, term_taken(terms, function_exact(spec->function, ORDER_VALUE)));
        add_seed(search, term_derivative(terms, value), equal);
        for (size_t i = 0; i < hints->whole.count + hints->partial.count; i++) {
            const bool is_whole = i < hints->whole.count;
            const char *const text = is_whole ? hints->whole.items[i] : hints->partial.items[i - hints->whole.count];
            add_seed(search, term_derivative(terms, rewrite_tidily(search->rulebook, term_of_text(terms, text))),
                     (struct origin){equal.parent, is_whole, .why = "is the derivative of a repaired formula"});
        }
    }
    guess_ends(&search->pool, equal.parent);
}

static void add_mirror_images(struct search *search, const struct candidate *candidate)
{
    for (int sign = -1; search->parity && sign <= 1; sign += 2)
        pool_add(&search->pool,
                 rewrite_tidily(search->rulebook, guess_mirrored(&search->pool, candidate->term, search->parity, sign)),
                 0, (struct origin){.parent = candidate});
}

static void expand(struct search *search, const struct candidate *candidate)
{
    struct pool *const pool = &search->pool;
    const uint64_t terms_before = search->terms.work;
    for (size_t i = 0; i < pool->target->sample_count; i++)
        search->visits[i] += set_has(&candidate->holds, i);
    pool_add_in_each_order(pool, candidate->term, (struct origin){candidate, .is_identity = true});
    add_mirror_images(search, candidate);
    size_t count;
    struct rewritten *const list = rewrite_once(search->rulebook, candidate->term, &count);
    for (size_t i = 0; i < count; i++) {
        const struct candidate *const added =
            pool_add(pool, list[i].term, 0, (struct origin){candidate, list[i].is_identity, .why = list[i].why});
        if (added && added->leads)
            add_mirror_images(search, added);
    }
    free(list);
    pool->work += work_of_a_term * (search->terms.work - terms_before) + pool->count;
}

/* The input that is worst served, unless it has had many turns already. */
static size_t neediest_sample(const struct search *search)
{
    size_t neediest = 0;
    double most = -1;
    for (size_t i = 0; i < search->pool.target->sample_count; i++) {
        const int best = search->pool.best[i];
        const double need = (best >= MOST_OPERATIONS ? 4 * MOST_OPERATIONS : best + 1) / (search->visits[i] + 8.0);
        if (need > most) {
            most = need;
            neediest = i;
        }
    }
    return neediest;
}

static struct scores scores_of(const struct candidate *candidate, size_t samples)
{
    struct scores scores;
    for (size_t i = 0; i < COUNT_OF(tastes); i++) {
        const double reach =
            (tastes[i].passed * candidate->passed + tastes[i].held * candidate->held) / (double)samples;
        scores.by_taste[i] = candidate->is_expanded
                                 ? INFINITY
                                 : (float)(candidate->cost + 0.5 * candidate->depth - 4 * candidate->leads - reach);
    }
    return scores;
}

static struct candidate *next_to_expand(struct search *search)
{
    const struct pool *const pool = &search->pool;
    while (search->scored < pool->count) {
        const struct scores scores = scores_of(pool->items[search->scored], pool->target->sample_count);
        APPEND(search->scores, search->scored, scores);
    }
    const size_t taste = search->turn++ % COUNT_OF(tastes), sample = neediest_sample(search);
    struct candidate *next = NULL;
    float least = INFINITY;
    for (size_t i = 0; i < pool->count; i++) {
        float score = search->scores[i].by_taste[taste];
        if (score < least && tastes[taste].at_neediest)
            score +=
                set_has(&pool->items[i]->holds, sample) ? 2.0F * (float)(pool->items[i]->grades[sample] > 0) : 1000;
        if (score < least) {
            least = score;
            next = pool->items[i];
        }
    }
    if (next) {
        next->is_expanded = true;
        search->scores[next->number] = scores_of(next, 1);
    }
    return next;
}

static void run_round(struct search *search)
{
    const uint64_t last = search->pool.work + work_of_a_round;
    progress_expect(search->progress, work_of_a_round);
    for (struct candidate *next;
         search->pool.work < last && !pool_is_full(&search->pool) && (next = next_to_expand(search));) {
        const uint64_t before = search->pool.work;
        expand(search, next);
        progress_advance(search->progress, (search->pool.work < last ? search->pool.work : last) - before);
    }
}

/* Replaces `miss` if there is now a cover that is nearer to the budget. */
static void find_nearest_miss(struct search *search, struct cover *miss, grade *tolerated)
{
    static const grade ladder[] = {1, 2, 4, 8, GRADE_FAR_OFF};
    for (size_t i = 0; i < COUNT_OF(ladder) && (!miss->count || ladder[i] < *tolerated); i++) {
        const struct cover cover = cover_find(&search->pool, ladder[i], USUAL_REGIMES, work_of_a_cover / 2);
        if (cover.count) {
            *miss = cover;
            *tolerated = ladder[i];
        }
    }
}

/* Fits polynomials to the ranges on which a cover misses the budget. Misses within a factor of 2 in x are one range. */
static void fill_gaps(struct search *search, const struct cover *cover)
{
    const struct target *const target = search->pool.target;
    struct bounds gaps[MOST_GAPS];
    size_t count = 0;
    for (size_t i = 0; cover->count && i < target->count; i++) {
        const double x = target->x[i];
        if (!cover->regimes[cover_regime_of(&search->pool, cover, 0, cover->count, i)].candidate->checked[i])
            continue;
        if (count && x - gaps[count - 1].hi < fabs(x) / 2)
            gaps[count - 1].hi = x;
        else if (count < MOST_GAPS)
            gaps[count++] = (struct bounds){x, x};
    }
    for (size_t i = 0; i < count; i++)
        guess_polynomials(&search->pool, search->pool.items[0], gaps[i].lo, gaps[i].hi);
}

static void add_hint(struct search *search, const struct candidate *candidate, struct hints *hints)
{
    const struct format fp64 = format_named("fp64");
    struct steps exact = steps_new(&search->terms, &fp64);
    char *const text = steps_spell(&exact, steps_of_term(&exact, candidate->term, 0));
    words_add_once((size_t)candidate->held == search->pool.target->sample_count ? &hints->whole : &hints->partial,
                   text);
    free(text);
    steps_free(&exact);
}

/* The cover's own formulas, and the last that were the best somewhere and hold everywhere. */
static void leave_hints(struct search *search, const struct cover *cover, struct hints *hints)
{
    for (int k = 0; k < cover->count; k++)
        if (!cover->regimes[k].candidate->origin.is_fitted)
            add_hint(search, cover->regimes[k].candidate, hints);
    for (size_t i = search->pool.count; i-- > 0 && hints->whole.count < MOST_HINTS;)
        if (search->pool.items[i]->leads && (size_t)search->pool.items[i]->held == search->pool.target->sample_count)
            add_hint(search, search->pool.items[i], hints);
}

struct repair search_for_repair(const struct target *target, struct hints *hints, struct progress *progress)
{
    struct search search = {.terms = terms_new(), .parity = guess_parity(target), .progress = progress};
    search.rulebook = rulebook_new(&search.terms);
    search.steps = steps_new(&search.terms, &target->spec->arithmetic.format);
    search.pool = pool_new(target, &search.steps);
    add_seeds(&search, hints);
    struct cover cover = {0}, miss = {0};
    grade tolerated = 0;
    for (int round = 0; round < MOST_ROUNDS && !cover.count && search.pool.count; round++) {
        run_round(&search);
        if (round == 0)
            guess_at_roots(&search.pool, search.pool.items[0]);
        cover = cover_find(&search.pool, 0, USUAL_REGIMES, work_of_a_cover);
        if (!cover.count) {
            find_nearest_miss(&search, &miss, &tolerated);
            fill_gaps(&search, &miss);
            cover = cover_find(&search.pool, 0, MOST_REGIMES, 2 * work_of_a_cover);
        }
    }
    if (target->spec->order == ORDER_VALUE)
        leave_hints(&search, cover.count ? &cover : &miss, hints);
    const struct repair repair = repair_assemble(&search.pool, cover.count ? cover : miss, cover.count ? 0 : tolerated);
    free(search.scores);
    pool_free(&search.pool);
    steps_free(&search.steps);
    rulebook_free(search.rulebook);
    terms_free(&search.terms);
    return repair;
}
