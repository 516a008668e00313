#include "model/fix/balance.h"

#include "base/memory.h"
#include "model/verdicts.h"
#include "model/weights.h"

#include <stdlib.h>
#include <string.h>

/* No free power goes further from 0 than FARTHEST, so no sum of them leaves the table. */
enum { FARTHEST = 40, TABLE_REACH = 5 * FARTHEST, TABLE_SIZE = 2 * TABLE_REACH + 1 };

/* Costs are squared relative errors, in units of the format's own. A binade of excess outweighs them all, and moving by
 * a binade is worth it if it saves a twentieth of a rounding. */
static const double excess_cost = 0x1p40, moving_cost = 0.0025;

/* The bounds of the new checkpoint are proved afresh, and come out a little differently. */
static const double margin = 0.97;

struct balance_term {
    struct exponent exponent;
    double excess[TABLE_SIZE], loss[TABLE_SIZE]; /* at each value of the exponent */
};

static struct balance_term *term_for(struct balance *balance, struct exponent exponent)
{
    for (size_t i = 0; i < balance->term_count; i++)
        if (memcmp(&balance->terms[i].exponent, &exponent, sizeof exponent) == 0)
            return &balance->terms[i];
    APPEND(balance->terms, balance->term_count, (struct balance_term){.exponent = exponent});
    return &balance->terms[balance->term_count - 1];
}

/* `coarseness` is the size below which values are stored as badly as one of that size. */
static void add_costs(struct balance *balance, struct exponent exponent, double largest, double typical,
                      double coarseness)
{
    struct balance_term *const term = term_for(balance, exponent);
    const double worst_loss = ldexp(1, balance->format->precision);
    for (int power = -TABLE_REACH; power <= TABLE_REACH; power++) {
        const double over = ldexp(largest, power) / (safe_limit(balance->format) * (power ? margin : 1));
        const double loss = typical > 0 ? fmin(coarseness / ldexp(typical, power), worst_loss) : 0;
        term->excess[power + TABLE_REACH] = fmax(term->excess[power + TABLE_REACH], over > 1 ? 1 + log2(over) : 0);
        term->loss[power + TABLE_REACH] = fmax(term->loss[power + TABLE_REACH], loss * loss);
    }
}

void balance_add_stage(struct balance *balance, struct exponent exponent, double bound, double typical)
{
    if (isfinite(bound))
        add_costs(balance, exponent, bound, typical, balance->format->min_normal);
}

void balance_add_weights(struct balance *balance, struct exponent exponent, const struct slice *slice, bool one_plus)
{
    if (!slice->tensor)
        return;
    const struct weight_sizes sizes = sizes_of_slice(slice, one_plus);
    /* Half the spacing of the values below 1 is what a small gain is stored with. */
    add_costs(balance, exponent, fabs(sizes.largest), sqrt(sizes.squares / sizes.count),
              one_plus ? 0.5 : balance->format->min_normal);
    APPEND(balance->slices, balance->slice_count, (struct moved_slice){*slice, exponent, one_plus});
}

static double cost_of(const struct balance *balance, struct exponent powers, double *excess)
{
    double cost = moving_cost * (abs(powers.of[0]) + abs(powers.of[1]) + abs(powers.of[2]));
    *excess = 0;
    for (const struct balance_term *term = balance->terms; term < balance->terms + balance->term_count; term++) {
        const int place = exponent_value(term->exponent, powers) + TABLE_REACH;
        *excess += term->excess[place];
        cost += term->loss[place];
    }
    return cost + excess_cost * *excess;
}

static int reach_of(const struct balance *balance, size_t power)
{
    for (size_t i = 0; i < balance->term_count; i++)
        if (balance->terms[i].exponent.of[power])
            return FARTHEST;
    return 0;
}

struct balance_choice balance_choose(const struct balance *balance, int stream_power)
{
    struct balance_choice best = {.powers.of[STREAM_POWER] = stream_power};
    double least = cost_of(balance, best.powers, &best.excess);
    const struct balance_choice unmoved = best;
    if (stream_power == 0 && best.excess == 0)
        return best;
    const int reach[FREE_POWERS] = {reach_of(balance, 0), reach_of(balance, 1), reach_of(balance, 2)};
    for (int a = -reach[0]; a <= reach[0]; a++) {
        for (int b = -reach[1]; b <= reach[1]; b++) {
            for (int c = -reach[2]; c <= reach[2]; c++) {
                struct balance_choice choice = {.powers = {{a, b, c, stream_power}}};
                const double cost = cost_of(balance, choice.powers, &choice.excess);
                best = cost < least ? choice : best;
                least = fmin(cost, least);
            }
        }
    }
    return stream_power == 0 && best.excess == unmoved.excess ? unmoved : best;
}

int balance_stream_limit(const struct balance *balance)
{
    static const struct exponent stream_alone = {.of[STREAM_POWER] = 1};
    int power = 0;
    for (const struct balance_term *term = balance->terms; term < balance->terms + balance->term_count; term++)
        while (memcmp(&term->exponent, &stream_alone, sizeof stream_alone) == 0 && power > -FARTHEST &&
               term->excess[power + TABLE_REACH] > 0)
            power--;
    return power;
}

void balance_free(struct balance *balance)
{
    free(balance->terms);
    free(balance->slices);
}
