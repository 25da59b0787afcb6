// Filling a midge_error, without stdio. Defining MIDGE_NO_MESSAGES leaves all text out of the
// build.

#ifndef MIDGE_BASE_ERROR_H
#define MIDGE_BASE_ERROR_H

#include "base/common.h"
#include "base/stack.h"
#include "midge/midge.h"

// Returns from the calling function if `call` fails.
#define MIDGE_TRY(call)                                                                            \
    do {                                                                                           \
        const midge_status tried = (call);                                                         \
        if (tried != MIDGE_OK)                                                                     \
            return tried;                                                                          \
    } while (0)

// Starts an error with an empty message.
void midge_error_start(midge_error *error, midge_status status);

// Adds text at one end of the message. The format knows %s, %.*s, and %d and %u with the sizes l,
// ll and z. %p writes the result of midge_as_text. Control characters become '?', and a message
// that overflows ends in "...".
MIDGE_PRINTF(3, 4)
int midge_error_write(midge_error *error, bool in_front, const char *format, ...);

// The argument for %p, which writes a shape as "[1, 28, 28]". The caller needs no stack for the
// text.
static inline const void *midge_as_text(const midge_shape *shape) {
    return shape;
}

#ifdef MIDGE_NO_MESSAGES
// sizeof keeps the arguments checked and "used" without evaluating them.
#define MIDGE_ERROR_TEXT(...) ((void)sizeof(midge_error_write(__VA_ARGS__)))
#else
#define MIDGE_ERROR_TEXT(...) ((void)midge_error_write(__VA_ARGS__))
#endif

#define midge_error_append(error, ...) MIDGE_ERROR_TEXT(error, false, __VA_ARGS__)
#define midge_error_prepend(error, ...) MIDGE_ERROR_TEXT(error, true, __VA_ARGS__)

// Fills `error` and evaluates to `status`.
#define midge_fail(error, status, ...)                                                             \
    (midge_error_start(error, status), midge_error_append(error, __VA_ARGS__), status)

// Writes `value` in decimal, without a terminator, and returns the end. Needs 20 characters.
char *midge_write_decimal(char *text, int64_t value);

#endif
