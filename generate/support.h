// Errors and bytes, for all of this library.

#ifndef MIDGE_GENERATE_SUPPORT_H
#define MIDGE_GENERATE_SUPPORT_H

#include "midge/generate.h"

#define LM_TRY(call)                                                                               \
    do {                                                                                           \
        const midge_status tried = (call);                                                         \
        if (tried != MIDGE_OK)                                                                     \
            return tried;                                                                          \
    } while (0)

#define LM_COUNT(array) (sizeof(array) / sizeof *(array))
#define LM_MIN(a, b) ((a) < (b) ? (a) : (b))

// Fills in `error`, unless that is NULL. It replaces control characters, which a name from a file
// may have. An argument may point into the error's old message.
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((format(printf, 3, 4)))
#endif
void midge_lm_set_error(midge_error *error, midge_status status, const char *format, ...);

// These fill in the error, and have its status as their value.
#define LM_FAIL(error, status, ...)                                                                \
    (midge_lm_set_error(error, status, __VA_ARGS__), (midge_status)(status))
#define LM_DAMAGED(error, ...) LM_FAIL(error, MIDGE_ERROR_MODEL, __VA_ARGS__)
#define LM_UNSUPPORTED(error, ...) LM_FAIL(error, MIDGE_ERROR_UNSUPPORTED, __VA_ARGS__)
#define LM_BAD_ARGUMENT(error, ...) LM_FAIL(error, MIDGE_ERROR_ARGUMENT, __VA_ARGS__)
#define LM_NO_MEMORY(error) LM_FAIL(error, MIDGE_ERROR_MEMORY, "out of memory")

// Copies a struct that starts with its size over `copy`, which holds the defaults. `given` may be
// NULL. `least_size` is the struct's size in the first release that had it.
midge_status midge_lm_copy_sized(const char *name, const void *given, size_t least_size, void *copy,
                                 size_t size, midge_error *error);

// An unsigned little-endian number of up to 8 bytes.
static inline uint64_t midge_lm_load(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    while (size--)
        value = value << 8 | bytes[size];
    return value;
}

// Whether `size` bytes from `offset` lie within `total` bytes.
static inline bool midge_lm_fits(uint64_t offset, uint64_t size, uint64_t total) {
    return offset <= total && size <= total - offset;
}

#endif
