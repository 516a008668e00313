#include "reference/product.h"

#include "base/memory.h"
#include "format/values.h"
#include "reference/linear.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_PRECISION = 128,
    LAST_PRECISION = 1024,
    MOST_VALUES = 1 << 16,
    LARGEST_EXPONENT = 200,
    VANISHING_EXPONENT = -450, /* so the product is below 2^-250 */
    FAINT_BITS = 300,
    TAIL_BITS = 30,
};

struct product {
    struct formula others; /* the formula with the ranging input in place of g, so that at 1 it is f */
    const struct format *inputs;
    struct split f;
    double *g[SPLIT_PARTS]; /* by rank */
    double gathered[SPLIT_PARTS][LANE_ARRAY];
};

/* A tail too faint to hold stands as 2^-FAINT_BITS of the head, doubted by nearly all of itself. It then decides a
 * product alone, but not against another tail, since none is smaller. */
static bool split_enclosure(const struct domain *domain, struct enclosure value, struct split *split)
{
    const interval range = enclosure_range(domain, value);
    const unsigned signs = interval_signs(range);
    *split = (struct split){{0}};
    if (signs & MAY_BE_ZERO || interval_top(range) > LARGEST_EXPONENT)
        return signs == MAY_BE_ZERO;
    if (interval_top(range) < VANISHING_EXPONENT) {
        split->part[SPLIT_HEAD] = (signs == MAY_BE_POSITIVE ? 1 : -1) * power_of_two(VANISHING_EXPONENT);
        return true;
    }
    MPFR_DECL_INIT(nearby, GRID_BITS);
    mpfr_set(nearby, range->lo.value, MPFR_RNDN);
    const double head = split->part[SPLIT_HEAD] = mpfr_get_d(nearby, MPFR_RNDN);
    const interval tail = enclosure_range(domain, enclosure_subtract(domain, value, enclosure_of_double(domain, head)));
    if (interval_signs(tail) & MAY_BE_ZERO)
        return interval_signs(tail) == MAY_BE_ZERO;
    const double faintest = fabs(head) * power_of_two(-FAINT_BITS);
    const bool faint = interval_magnitude(tail) <= faintest;
    split->part[SPLIT_TAIL] = faint ? copysign(faintest, interval_signs(tail) == MAY_BE_POSITIVE ? 1 : -1)
                                    : mpfr_get_d(tail->lo.value, MPFR_RNDN);
    split->part[SPLIT_DOUBT] = fabs(split->part[SPLIT_TAIL]) * (faint ? 1 - 0x1p-20 : power_of_two(1 - TAIL_BITS));
    return faint || interval_is_narrow(domain->arena, tail, TAIL_BITS);
}

static bool split_at(struct evaluator *evaluator, const struct formula *formula, const struct place *place,
                     struct split *split)
{
    for (mpfr_prec_t precision = FIRST_PRECISION; precision <= LAST_PRECISION; precision *= 2) {
        evaluator_reset(evaluator, precision);
        const struct node_state *const state = evaluate(evaluator, formula, place);
        if (state->standing == VALUE_KNOWN && split_enclosure(&evaluator->domain, state->value, split))
            return true;
    }
    return false;
}

/* The one node of the ranging input alone through which the formula depends on it, or NO_NODE. */
static node_id find_factor(const struct formula *formula, enum input ranging)
{
    const struct node *const nodes = formula->expr->nodes;
    const unsigned alone = 1U << ranging;
    node_id factor = nodes[formula->root].depends == alone ? formula->root : NO_NODE;
    for (node_id id = 0; id <= formula->root; id++) {
        for (int i = 0; nodes[id].depends != alone && i < MAX_OPERANDS; i++) {
            const node_id operand = nodes[id].operand[i];
            if (operand == NO_NODE || nodes[operand].depends != alone)
                continue;
            if (factor != NO_NODE && factor != operand)
                return NO_NODE;
            factor = operand;
        }
    }
    return factor;
}

static struct formula without_factor(const struct formula *formula, node_id factor, enum input ranging)
{
    struct expr *const expr = expr_new(KEEP_REPEATS);
    const node_id input = expr_input(expr, ranging);
    node_id *const became = expr_rewrite_all(expr, formula->expr, expr_copy_node);
    expr_substitute(expr, became[factor], input);
    const struct formula result = {expr, factor == formula->root ? input : became[formula->root]};
    free(became);
    return result;
}

struct product *product_new(struct evaluator *evaluator, const struct formula *formula, enum input ranging,
                            const struct format *inputs)
{
    const struct formula g = {formula->expr, find_factor(formula, ranging)};
    const uint64_t count = format_value_count(inputs);
    if (g.root == NO_NODE || count > MOST_VALUES)
        return NULL;
    struct product *const product = allocate(1, sizeof *product);
    product->others = without_factor(formula, g.root, ranging);
    product->inputs = inputs;
    for (int k = 0; k < SPLIT_PARTS; k++)
        product->g[k] = allocate(count + LANE_ARRAY, sizeof(double));
    bool ok = is_proportional(&product->others, ranging);
    for (uint64_t rank = 0; ok && rank < count; rank++) {
        struct place place = {.range = NULL};
        struct split split = {{0}};
        place.value[ranging] = format_value(inputs, rank);
        ok = split_at(evaluator, &g, &place, &split);
        for (int k = 0; k < SPLIT_PARTS; k++)
            product->g[k][rank] = split.part[k];
    }
    if (ok)
        return product;
    product_free(product);
    return NULL;
}

void product_free(struct product *product)
{
    if (!product)
        return;
    for (int k = 0; k < SPLIT_PARTS; k++)
        free(product->g[k]);
    expr_free(product->others.expr);
    free(product);
}

bool product_fix(struct product *product, struct evaluator *evaluator, struct place place)
{
    place.value[place.ranging] = 1;
    return split_at(evaluator, &product->others, &place, &product->f);
}

double product_run(struct product *product, const struct lanes *lanes, const double *x, size_t n, double *value,
                   double *rest, double *margin)
{
    const uint64_t first = format_rank(product->inputs, x[0]);
    const bool consecutive = n > LANE_GROUP && format_rank(product->inputs, x[n - 1]) == first + n - 1;
    const double *g[SPLIT_PARTS];
    for (int k = 0; k < SPLIT_PARTS; k++) {
        g[k] = consecutive ? product->g[k] + first : product->gathered[k];
        for (size_t i = 0; !consecutive && i < n; i++)
            product->gathered[k][i] = product->g[k][format_rank(product->inputs, x[i])];
    }
    return lanes->multiply(&product->f, g, value, rest, margin, n);
}
