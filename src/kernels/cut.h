/* Edits preprocessed C, C++ or CUDA so that a host compiler takes it. Text is only ever replaced by spaces, so the
 * compiler's messages still name the right lines. */
#ifndef ACTPREC_KERNELS_CUT_H
#define ACTPREC_KERNELS_CUT_H

/* kernel<<<grid, block>>>(...) is not C++. Without the launch's sizes, it is a call by one thread. */
void blank_launches(char *code);

/* Blanks the top-level declarations whose names the wrapper does not reach. System headers and the files in
 * `own_folder`, which holds the wrapper, stay whole. */
void blank_unreached(char *code, const char *own_folder);

#endif
