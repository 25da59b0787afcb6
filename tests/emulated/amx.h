// Runs AMX's instructions on an x86-64 Linux machine that lacks them. Each one raises SIGILL, and
// the handler decodes it and does what Intel's manual specifies. So the tests run the machine code
// that the compiler made for the library.

#ifndef MIDGE_TESTS_EMULATED_AMX_H
#define MIDGE_TESTS_EMULATED_AMX_H

#include <stdbool.h>

void start_emulating_amx(void);

unsigned long emulated_tile_products(void); // By all threads so far.
bool are_emulated_tiles_released(void);     // In all threads.

#endif
