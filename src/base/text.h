// Text that ends with a zero byte.

#ifndef MIDGE_BASE_TEXT_H
#define MIDGE_BASE_TEXT_H

#include <stdbool.h>

// The core uses this in place of strcmp, which takes over 700 bytes in newlib for a Cortex-M4.
bool midge_same_text(const char *a, const char *b);

#endif
