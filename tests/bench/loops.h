/* What one would write instead of using actprec: a loop that measures an fp32 formula against MPFR or doubles. */
#ifndef ACTPREC_TESTS_BENCH_LOOPS_H
#define ACTPREC_TESTS_BENCH_LOOPS_H

enum loop { LOOP_SILU_MPFR, LOOP_GELU_MPFR, LOOP_SILU_SCALAR, LOOP_TANH_SCALAR, LOOP_COUNT };

extern const char *const loop_names[LOOP_COUNT];

/* Nanoseconds of processor time for each input, over an even sample of fp32. */
double time_loop(enum loop loop);

#endif
