/* A baseline: the figures of rows as they once were, and the file that keeps them. docs/reference.md has the layout. */
#ifndef ACTPREC_SWEEP_GATE_BASELINE_H
#define ACTPREC_SWEEP_GATE_BASELINE_H

#include "base/json.h"
#include "sweep/gate/binades.h"
#include "sweep/gate/key.h"

enum { BASELINE_SCHEMA = 1 };

/* Neighbouring binades, each of which has these figures. */
struct binade_run {
    int first, last;
    double figure[FIGURE_COUNT];
};

struct baseline_row {
    struct key key;
    struct format input;
    int first, last;         /* the binades of the key's range, */
    struct binade_run *runs; /* which these cover in order */
    size_t run_count;
    bool was_run;
    bool at_limit[SPECIAL_INPUTS]; /* by special_index */
};

struct baseline {
    struct baseline_row *records; /* sorted by key */
    size_t count;
    bool lacks_wrong_overflows;
};

/* 0 for +inf, 1 for -inf, 2 for NaN. */
size_t special_index(double x);
/* How far an error may lie from its record without having changed. */
double record_slack(double recorded);

/* Sets `input`, `first` and `last` from the key. The record has no figures until it is filled. */
bool record_lay_out(struct baseline_row *record, struct error *error);
void record_fill(struct baseline_row *record, const struct row *row, struct waivers waivers);
/* For a binade of the record's range. */
const double *record_figures(const struct baseline_row *record, int binade);

/* Refuses two records that match. */
bool baseline_sort(struct baseline *baseline, struct error *error);
/* NULL if there is none. */
struct baseline_row *baseline_find(const struct baseline *baseline, const struct key *key);
void baseline_free(struct baseline *baseline);

/* Free the baseline on failure too. */
bool baseline_parse(json_t *json, struct baseline *baseline, struct error *error);
void baseline_write(FILE *out, const struct baseline *baseline);

#endif
