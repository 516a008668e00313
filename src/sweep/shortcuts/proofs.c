#include "sweep/shortcuts/proofs.h"

#include "numerics/exact/reference.h"
#include "numerics/vector/bits.h"

#include <math.h>

enum { ENCLOSURE_PRECISION = 128 };

/* Of a head: nearer than any head comes to a grid point that it misses. */
static const double negligible_tail = 0x1p-54;
/* In ULP. */
static const double accurate_enough = 0x1p-22, negligible_error = 0x1p-26;

static int sign_of(double value)
{
    return (value > 0) - (value < 0);
}

static bool is_within_limits(const struct format *out, struct bounds r)
{
    return !format_overflows(out, r.lo) && !format_overflows(out, r.hi);
}

/* Whether all these reals have one sign and spacing, and one side of the least value. */
static bool has_one_scale(const struct format *out, struct bounds r)
{
    return sign_of(r.lo) == sign_of(r.hi) && format_spacing(out, r.lo) == format_spacing(out, r.hi) &&
           (fabs(r.lo) < out->least) == (fabs(r.hi) < out->least);
}

/* Whether all these reals are on one side of y, and either all or none of them round to it. */
static bool stand_alike(const struct format *out, struct bounds r, double y)
{
    return sign_of(r.lo - y) == sign_of(r.hi - y) && (format_round(out, r.lo) == y) == (format_round(out, r.hi) == y);
}

/* What r is measured from: y itself if that varies, or else a constant head, beside which r may lie very close. */
static struct straight_line base_for(const struct piece *piece, struct shape y)
{
    if (!y.constant)
        return (struct straight_line){0, y.slope};
    const bool on_grid =
        piece->head_terms == 1 && piece->denominator == 1 && fits_in_bits(piece->numerator[0], GRID_BITS);
    return (struct straight_line){on_grid ? piece->numerator[0] : 0, 0};
}

static bool errors_are_simple(const struct piece *local, double spacing)
{
    return local->bound <= accurate_enough * spacing &&
           (local_is_monotonic(local) || 2 * local_steepness(local) <= negligible_error * spacing);
}

static bool is_flat_constant(const struct piece *local, double base, double y, const struct format *out)
{
    const struct bounds r = local_bounds(local, base);
    if (!is_within_limits(out, r))
        return reals_are_alike(out, r.lo, r.hi);
    return !isfinite(y) ||
           (has_one_scale(out, r) && stand_alike(out, r, y) && errors_are_simple(local, format_spacing(out, r.lo)));
}

/* y moves by whole spacings, so what holds of the distance from its first value holds of them all. */
static bool is_flat_multiple(const struct piece *local, double slope, const struct format *out)
{
    const double y = slope * local->lo, spacing = format_spacing(out, y);
    const struct bounds first = local_bounds(local, y), last = local_bounds(local, slope * local->hi);
    const struct bounds r = {fmin(first.lo, last.lo), fmax(first.hi, last.hi)};
    const bool moves_with_y = 2 * local_steepness(local) * local->inverse_step < fabs(slope);
    return is_within_limits(out, r) && has_one_scale(out, r) && format_spacing(out, r.lo) == spacing &&
           stand_alike(out, first, y) && errors_are_simple(local, spacing) && moves_with_y;
}

bool prove_flat(const struct piece *piece, struct shape y, const struct format *out, double lo, double hi,
                struct flat_run *run)
{
    if (!y.constant && y.slope == 0)
        return false;
    const struct straight_line base = base_for(piece, y);
    *run = (struct flat_run){y.constant ? y.value - base.constant : 0, piece_localize(piece, base, lo, hi)};
    return y.constant ? is_flat_constant(&run->local, base.constant, y.value, out)
                      : is_flat_multiple(&run->local, y.slope, out);
}

/* y's shape is guessed from the piece, and then shown to be that of the correct result. */
bool prove_flat_when_correct(const struct piece *piece, const struct format *in, const struct format *out, double lo,
                             double hi, struct flat_run *run)
{
    const double slope = piece->head_terms == 2 && piece->denominator == 1 ? piece->numerator[1] : 0;
    if (is_power_of_two(slope) && out->precision >= in->precision &&
        fabs(slope) * fmin(fabs(lo), fabs(hi)) >= out->min_normal &&
        prove_flat(piece, (struct shape){.slope = slope}, out, lo, hi, run))
        return format_round(out, local_bounds(&run->local, slope * lo).lo) == slope * lo;
    struct shape y = {.constant = true};
    const struct straight_line base = base_for(piece, y);
    const struct piece local = piece_localize(piece, base, lo, hi);
    y.value = format_round(out, local_bounds(&local, base.constant).lo);
    return prove_flat(piece, y, out, lo, hi, run);
}

bool estimator_for(const struct piece *piece, const struct format *out, double lo, double hi, size_t n,
                   struct estimator *estimator, struct bounds *r)
{
    const struct straight_line base = base_for(piece, (struct shape){.constant = true});
    struct piece local = piece_localize(piece, base, lo, hi);
    *r = local_bounds(&local, base.constant);
    if (!rounds_to_nearest(out->rounding) || !is_within_limits(out, *r) || !has_one_scale(out, *r) || r->lo == 0 ||
        (out->flush && fabs(r->lo) < out->min_normal))
        return false;
    const double spacing = format_spacing(out, r->lo);
    local = piece_localize(piece, (struct straight_line){0, 0}, lo, hi);
    local_shorten(&local, negligible_error * spacing);
    if (local.terms > ESTIMATOR_TERMS || local.bound > accurate_enough * spacing)
        return false;

    const double half = (double)(n - 1) / 2;
    *estimator = (struct estimator){.terms = local.terms,
                                    .middle = half,
                                    .scale = sign_of(r->lo) / spacing,
                                    .doubt = local.bound / spacing + 0x1p-52};
    double unit = estimator->scale;
    for (int k = 0; k < local.terms; k++, unit /= half)
        estimator->coefficient[k] = local.coefficient[k] * unit;
    return true;
}

/* For the ends of a range of one sign. */
static bool is_well_inside(const struct format *out, double a, double b)
{
    return fmin(fabs(a), fabs(b)) >= 2 * out->min_normal && 2 * fmax(fabs(a), fabs(b)) <= out->max;
}

static double head_size(const struct piece *piece, double x)
{
    double size = fabs(piece->numerator[piece->head_terms - 1] / piece->denominator);
    for (int k = 1; k < piece->head_terms; k++)
        size *= fabs(x);
    return size;
}

/* Whether r is one term c*x^k in the format's normal range, but for a negligible tail of known sign. */
static bool is_monomial(const struct piece *piece, const struct format *out, double lo, double hi)
{
    if (piece->kind != PIECE_HEADED || piece->head_terms == 0)
        return false;
    for (int k = 0; k < piece->head_terms - 1; k++)
        if (piece->numerator[k] != 0)
            return false;
    const double least = fmin(head_size(piece, lo), head_size(piece, hi));
    return is_well_inside(out, head_size(piece, lo), head_size(piece, hi)) &&
           (piece->bound == 0 || (piece->sign && piece->tail_size <= negligible_tail * least));
}

double degree_of_pieces(const struct piece *near, const struct piece *far, const struct format *out, double lo,
                        double hi)
{
    const int degree = near->head_terms - 1;
    const bool same = is_monomial(near, out, lo, hi) && is_monomial(far, out, 2 * lo, 2 * hi) &&
                      near->head_terms == far->head_terms && near->numerator[degree] == far->numerator[degree] &&
                      near->denominator == far->denominator && near->sign == far->sign;
    return same ? (double)degree : (double)NAN;
}

double degree_of_formula(struct evaluator *evaluator, const struct formula *formula, const struct format *out,
                         double lo, double hi)
{
    evaluator_reset(evaluator, ENCLOSURE_PRECISION);
    const struct place place = {.ranging = INPUT_X, .range = interval_between(&evaluator->arena, lo, hi)};
    const struct node_state *const state = evaluate(evaluator, formula, &place);
    if (state->status != VALUE_KNOWN || state->value.tail)
        return NAN;
    int degree = 0, terms = 0;
    for (int k = 0; k < HEAD_TERMS; k++) {
        terms += state->value.head[k] != NULL;
        degree = state->value.head[k] ? k : degree;
    }
    const interval r = enclosure_range(&evaluator->domain, state->value);
    return terms == 1 && is_well_inside(out, interval_proxy_lo(r), interval_proxy_hi(r)) ? (double)degree : (double)NAN;
}
