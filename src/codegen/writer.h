// Printing C into the file that is open.

#ifndef MIDGE_CODEGEN_WRITER_H
#define MIDGE_CODEGEN_WRITER_H

#include <string.h>

#include "codegen/codegen.h"
#include "codegen/image.h"

enum { MIDGE_MAX_NAME = 48 };

typedef struct midge_writer {
    const midge_firmware *firmware;
    const midge_target *target;
    const char *name;
    char capitals[MIDGE_MAX_NAME + 1]; // The name, for macros.
    midge_folder *folder;
    midge_error *error;
    FILE *file;
} midge_writer;

static inline bool midge_starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

// In `format`, '@' stands for the model's name and '$' for that in capitals.
MIDGE_PRINTF(2, 3) void midge_print(const midge_writer *out, const char *format, ...);

// Prints text from the model inside a // comment. Characters that are not printable ASCII, or that
// could change where the comment ends, become '_'.
void midge_print_remark(const midge_writer *out, const char *text);

// Prints the initialiser of a uint32_t array: `skipped` zero bytes, then `bytes`, then zeros up to
// a multiple of `multiple` bytes. Compilers parse words four times as fast as single bytes.
void midge_print_words(const midge_writer *out, size_t skipped, const uint8_t *bytes, size_t count,
                       size_t multiple);

#endif
