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

// For a comment. Whatever could end it, or is not ASCII, becomes '_'.
void midge_print_remark(const midge_writer *out, const char *text);

// Lines for an array of uint32_t that holds `skipped` zeros, the bytes, and zeros up to a multiple
// of `multiple`. Compilers take words four times as fast as bytes.
void midge_print_words(const midge_writer *out, size_t skipped, const uint8_t *bytes, size_t count,
                       size_t multiple);

#endif
