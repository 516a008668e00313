/* What one row of a sweep asks: a function's order, in a format and an arithmetic, over some inputs. */
#ifndef ACTPREC_SWEEP_ENGINE_SPEC_H
#define ACTPREC_SWEEP_ENGINE_SPEC_H

#include "kernels/source.h"
#include "numerics/catalog/function.h"
#include "numerics/emulation/program.h"
#include "sweep/engine/inputs.h"

enum { SPECIAL_INPUTS = 3, MAP_CELLS = 128 };

/* Where a backward kernel's y comes from: the value's own kernel, or else a formula. */
struct stored_value {
    struct source *source;
    struct formula formula;
    struct arithmetic arithmetic;
};

struct row_spec {
    const struct function *function;
    enum order order;
    struct format format;
    struct arithmetic arithmetic;
    bool native;                          /* the arithmetic is the format's own */
    const char *variant;                  /* under --impl all, the variant that this row is for; else NULL */
    struct implementation implementation; /* empty for exact and external rows */
    struct source *source;                /* of an external row */
    struct stored_value stored;           /* if that source takes y */
    const struct inputs *inputs;
    struct span span; /* the positions that x takes */
    int input_count;
    uint64_t samples; /* 0 if exhaustive */
    struct piece_cache *reference;
};

/* The same question about fewer inputs. It borrows the spec's formulas. */
struct row_spec row_within(const struct row_spec *spec, struct span span);
/* What the segments cover: the positions of x, or the sample numbers. */
struct span row_extent(const struct row_spec *spec);
double row_x(const struct row_spec *spec, uint64_t position);
/* Whether `actprec fix` takes such a row: few enough inputs to try each of many formulas on them all. */
bool row_can_be_repaired(const struct row_spec *spec);
/* Lists the infinities and NaN of the input format, and returns how many there are. */
size_t row_special_inputs(const struct row_spec *spec, double x[SPECIAL_INPUTS]);

/* How finely a row's figures are kept, beside its totals. A zeroed one asks for the totals alone. */
struct row_detail {
    bool bands;     /* by binade of x, */
    uint64_t *cuts; /* and divided again at these positions, which are in order */
    size_t cut_count;
    bool map; /* for several inputs: by cell of a grid over x and the last input */
};

void detail_add_cut(struct row_detail *detail, uint64_t position);
/* Makes bands begin at lo and end at hi. */
void detail_cut_around(struct row_detail *detail, const struct inputs *inputs, double lo, double hi);
void detail_add_map(struct row_detail *detail, const struct row_spec *spec);

/* Part `index` of a span that is divided into as many as MAP_CELLS parts; false past the last. */
bool map_part(struct span whole, size_t index, struct span *part);

#endif
