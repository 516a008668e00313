/* Whose code a text is. A library is imitated only while the tests compare the imitation with the real thing; any
 * other is refused, with the lines that run it instead. */
#ifndef ACTPREC_NUMERICS_SYNTAX_LIBRARIES_H
#define ACTPREC_NUMERICS_SYNTAX_LIBRARIES_H

#include "base/error.h"
#include "numerics/syntax/tree.h"

/* Whether the code imports one of the space-separated modules, or takes something from it. NULL if not. */
const struct token *module_mention(const struct token *first, const struct token *end, const char *modules);

#define PYTORCH_MODULES "torch F nn"
#define TRITON_MODULES "triton tl libdevice"

bool check_libraries(const struct tree *tree, struct error *error);

/* The ways out, each to end a message with. */
#define RUN_IN_PYTHON(framework, callable)                                                                             \
    "Run the real thing, as a function f, through the Python package:\n"                                               \
    "    import actprec\n"                                                                                             \
    "    print(actprec.sweep(\"gelu\", \"fp16\", " callable ", framework=\"" framework "\"))"
#define RUN_AS_COMMAND                                                                                                 \
    "Build a program that reads little-endian float32 from standard input and writes f of each, and measure that:\n"   \
    "    actprec --fn gelu --fmt fp16 --exec ./program"

#endif
