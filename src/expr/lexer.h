/* The former home of syntax/caret.h. */
#include "syntax/caret.h"
