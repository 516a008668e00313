/* What rows are matched by. The formula and the kernel are no part of it: they are what changes. */
#ifndef ACTPREC_SWEEP_GATE_KEY_H
#define ACTPREC_SWEEP_GATE_KEY_H

#include "base/json.h"
#include "sweep/sweep.h"

/* Keys sort by these, in this order. */
enum key_field {
    KEY_CHECK,
    KEY_FUNCTION,
    KEY_UP,
    KEY_FORMAT,
    KEY_INPUT,
    KEY_ORDER,
    KEY_COMPUTE,
    KEY_VARIANT,
    KEY_RANGE,
    KEY_INCOMING,
    KEY_FIELD_COUNT
};

extern const char *const key_field_names[KEY_FIELD_COUNT];

struct key {
    char *field[KEY_FIELD_COUNT]; /* canonical text, or NULL where it does not apply */
};

/* `check` may be NULL. */
struct key key_of(const char *check, const struct sweep *sweep, const struct row_spec *spec);
void key_free(struct key *key);
int key_compare(const struct key *a, const struct key *b);
/* "ffn: gelu bf16 value, compute fp32". The caller frees it. */
char *key_title(const struct key *key);
json_t *key_json(const struct key *key);

#endif
