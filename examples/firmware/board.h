// Minimal support for an emulated board. Files and text go to the machine that runs the emulator,
// by semihosting. The start-up code calls main, and exits the emulator with main's result.

#ifndef MIDGE_EXAMPLES_FIRMWARE_BOARD_H
#define MIDGE_EXAMPLES_FIRMWARE_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void board_print(const char *text);

// Returns a handle, or -1.
intptr_t board_open(const char *path, bool for_writing);

// These return whether all the bytes were read or written.
bool board_read(intptr_t file, void *bytes, size_t count);
bool board_write(intptr_t file, const void *bytes, size_t count);

#endif
