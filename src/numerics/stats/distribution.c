#include "numerics/stats/distribution.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static const double least_freedom = 0.01, most_freedom = 1e6;

/* The standard forms are symmetric; these take z >= 0. */
typedef double standard_function(const struct distribution *distribution, double z);

static double normal_tail(const struct distribution *distribution, double z)
{
    (void)distribution;
    return erfc(z * M_SQRT1_2) / 2;
}

static double normal_density(const struct distribution *distribution, double z)
{
    (void)distribution;
    return exp(-z * z / 2) * (M_2_SQRTPI * M_SQRT1_2 / 2);
}

static double laplace_tail_or_density(const struct distribution *distribution, double z)
{
    (void)distribution;
    return exp(-z) / 2;
}

/* log(1 + z^2/freedom), where z^2 may overflow. */
static double student_log_spread(const struct distribution *distribution, double z)
{
    return z > 1e100 ? 2 * log(z) - log(distribution->freedom) : log1p(z * z / distribution->freedom);
}

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
    double c = 1, d = 1 / (1 - (a + b) * x / (a + 1)), value = d;
    for (int m = 1; m < 10000; m++) {
        const double n = a + 2 * m, before = value;
        const double terms[] = {m * (b - m) * x / ((n - 1) * n), -(a + m) * (a + b + m) * x / (n * (n + 1))};
        for (size_t i = 0; i < COUNT_OF(terms); i++) {
            d = 1 / (1 + terms[i] * d);
            c = 1 + terms[i] / c;
            value *= c * d;
        }
        if (fabs(value - before) <= 1e-15 * fabs(value))
            break;
    }
    return value;
}

/* I_x(freedom/2, 1/2) / 2 at x = 1/(1 + z^2/freedom) */
static double student_tail(const struct distribution *distribution, double z)
{
    const double a = distribution->freedom / 2, log_x = -student_log_spread(distribution, z);
    const double x = exp(log_x), complement = -expm1(log_x);
    const double front = exp(a * log_x - distribution->log_beta) * sqrt(complement);
    if (x < (a + 1) / (a + 2.5))
        return front * beta_fraction(a, 0.5, x) / (2 * a);
    return 0.5 - front * beta_fraction(0.5, a, complement);
}

static double student_density(const struct distribution *distribution, double z)
{
    return exp(-(distribution->freedom + 1) / 2 * student_log_spread(distribution, z) - distribution->log_beta) /
           sqrt(distribution->freedom);
}

static const struct family {
    const char *name, *usage, *size_name;
    standard_function *tail, *density;
} families[] = {
    [DIST_NORMAL] = {"normal", "normal:MEAN,SD", "sigma", normal_tail, normal_density},
    [DIST_LAPLACE] = {"laplace", "laplace:MEAN,B", "b", laplace_tail_or_density, laplace_tail_or_density},
    [DIST_UNIFORM] = {"uniform", "uniform:LO,HI", "half-width", NULL, NULL},
    [DIST_STUDENT] = {"student", "student:NU or student:NU,MEAN,SCALE", "scale", student_tail, student_density},
    [DIST_LOGNORMAL] = {"lognormal", "lognormal:MU,SIGMA", "sigma", normal_tail, normal_density},
    [DIST_DATA] = {"data", NULL, "scale", NULL, NULL},
};

static bool set_parameters(struct distribution *distribution, const struct words *numbers, struct error *error)
{
    const bool student = distribution->kind == DIST_STUDENT;
    double value[] = {0, 0, 1};
    bool ok = student ? numbers->count == 1 || numbers->count == 3 : numbers->count == 2;
    struct text name = {0};
    text_add(&name, families[distribution->kind].name);
    for (size_t i = 0; ok && i < numbers->count; i++) {
        ok = number_parse(numbers->items[i], &value[i + !student]) && isfinite(value[i + !student]);
        text_printf(&name, "%c%s", i ? ',' : ':', digits_exact(value[i + !student]).text);
    }
    snprintf(distribution->name, sizeof distribution->name, "%s", text_string(&name));
    text_free(&name);
    if (!ok)
        return fail_input(error, "write it as %s, with finite numbers", families[distribution->kind].usage);
    distribution->freedom = value[0];
    distribution->location = value[1];
    distribution->scale = value[2];
    if (distribution->kind == DIST_UNIFORM)
        return value[1] < value[2] || fail_input(error, "LO must be below HI");
    if (student && (value[0] < least_freedom || value[0] > most_freedom))
        return fail_input(error, "NU must be from %g to %.0f", least_freedom, most_freedom);
    int sign;
    if (student)
        distribution->log_beta = lgamma_r(value[0] / 2, &sign) + log(M_PI) / 2 - lgamma_r(value[0] / 2 + 0.5, &sign);
    return value[2] > 0 || fail_input(error, "the scale must be above 0");
}

bool distribution_parse(const char *text, struct distribution *distribution, struct error *error)
{
    const char *names[DIST_DATA];
    for (size_t i = 0; i < DIST_DATA; i++)
        names[i] = families[i].name;
    struct words parts = words_split(text, ':');
    struct words numbers = words_split(parts.count == 2 ? parts.items[1] : "", ',');
    size_t kind;
    bool ok = name_choose(parts.items[0], "distribution", names, DIST_DATA, &kind, error);
    if (ok) {
        *distribution = (struct distribution){.kind = (enum distribution_kind)kind};
        ok = set_parameters(distribution, &numbers, error) || fail_within(error, "'%.200s'", text);
    }
    words_free(&numbers);
    words_free(&parts);
    return ok;
}

struct distribution distribution_normal(double mean, double deviation)
{
    struct distribution normal = {.kind = DIST_NORMAL, .location = mean, .scale = deviation};
    snprintf(normal.name, sizeof normal.name, "normal:%s,%s", digits_exact(mean).text, digits_exact(deviation).text);
    return normal;
}

struct distribution distribution_of_data(const float *values, const uint64_t *before, size_t count)
{
    return (struct distribution){
        .kind = DIST_DATA, .name = "the data", .scale = 1, .values = values, .before = before, .count = count};
}

struct distribution distribution_widened(const struct distribution *distribution, double factor)
{
    struct distribution widened = *distribution;
    widened.scale = factor * distribution_size(distribution);
    if (distribution->kind == DIST_UNIFORM) {
        const double centre = distribution_centre(distribution), half_width = fmin(widened.scale, DBL_MAX / 4);
        widened.location = fmin(centre - half_width, nextafter(centre, -INFINITY));
        widened.scale = fmax(centre + half_width, nextafter(centre, INFINITY));
    } else {
        widened.scale = fmin(fmax(widened.scale, DBL_MIN), DBL_MAX);
    }
    return widened;
}

double distribution_centre(const struct distribution *distribution)
{
    if (distribution->kind == DIST_UNIFORM)
        return distribution->location / 2 + distribution->scale / 2;
    return distribution->kind == DIST_LOGNORMAL ? exp(distribution->location) : distribution->location;
}

bool distribution_has_light_tails(const struct distribution *distribution)
{
    const double nearly_normal_freedom = 30;
    return distribution->kind == DIST_STUDENT ? distribution->freedom >= nearly_normal_freedom
                                              : distribution->kind != DIST_LOGNORMAL && distribution->kind != DIST_DATA;
}

/* The mass from z = near to z = far, with 0 <= near. `width` is far - near, computed without cancellation. */
static double one_side(const struct distribution *distribution, double near, double far, double width)
{
    const struct family *const family = &families[distribution->kind];
    const double beyond_near = isinf(near) ? 0 : family->tail(distribution, near);
    if (beyond_near == 0 || isinf(far))
        return beyond_near;
    const double difference = beyond_near - family->tail(distribution, far);
    if (difference > 1e-4 * beyond_near)
        return difference;
    /* The tails cancel, so the density is nearly constant, and two Gauss points integrate it. */
    const double offset = 0.5 / sqrt(3);
    return width / 2 *
           (family->density(distribution, near + width * (0.5 - offset)) +
            family->density(distribution, near + width * (0.5 + offset)));
}

static uint64_t elements_below(const struct distribution *data, double limit)
{
    struct bisection search = {0, data->count};
    while (search.lo < search.hi)
        bisection_halve(&search, data->values[bisection_middle(search)] < limit);
    return data->before[search.lo];
}

static double data_mass(const struct distribution *data, double lo, double hi)
{
    const uint64_t zeros = lo <= 0 && hi > 0 ? elements_below(data, DBL_MIN) - elements_below(data, 0) : 0;
    return (double)(elements_below(data, hi) - elements_below(data, lo) - zeros) / (double)data->before[data->count];
}

double distribution_mass(const struct distribution *distribution, double lo, double hi)
{
    if (!distribution_reaches(distribution, lo, hi))
        return 0;
    if (distribution->kind == DIST_DATA)
        return data_mass(distribution, lo / distribution->scale, hi / distribution->scale);
    const double location = distribution->location, scale = distribution->scale;
    if (distribution->kind == DIST_UNIFORM)
        return (fmin(hi, scale) / 2 - fmax(lo, location) / 2) / (scale / 2 - location / 2);
    double width = hi - lo;
    if (distribution->kind == DIST_LOGNORMAL) {
        width = lo > 0 ? log1p(width / lo) : INFINITY;
        lo = lo > 0 ? log(lo) : -INFINITY;
        hi = log(hi);
    }
    const double a = (lo - location) / scale, b = (hi - location) / scale;
    if (a >= 0)
        return one_side(distribution, a, b, width / scale);
    if (b <= 0)
        return one_side(distribution, -b, -a, width / scale);
    return one_side(distribution, 0, -a, -a) + one_side(distribution, 0, b, b);
}

bool distribution_reaches(const struct distribution *distribution, double lo, double hi)
{
    if (distribution->kind == DIST_UNIFORM)
        return fmax(lo, distribution->location) < fmin(hi, distribution->scale);
    return lo < hi && (distribution->kind != DIST_LOGNORMAL || hi > 0);
}

double distribution_size(const struct distribution *distribution)
{
    if (distribution->kind == DIST_UNIFORM)
        return distribution->scale / 2 - distribution->location / 2;
    return distribution->scale;
}

const char *distribution_size_name(const struct distribution *distribution)
{
    return families[distribution->kind].size_name;
}
