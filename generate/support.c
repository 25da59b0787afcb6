#define __USE_MINGW_ANSI_STDIO 1 // NOLINT: MinGW needs this for %zu.

#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void midge_lm_set_error(midge_error *error, midge_status status, const char *format, ...) {
    if (!error)
        return;
    midge_error made = {.status = status, .node = -1};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    for (unsigned char *at = (unsigned char *)made.message; *at; at++) {
        if (at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0) // U+0080 to U+009F in UTF-8.
            at[0] = at[1] = '?';
        else if (*at < ' ' || *at == 0x7F)
            *at = '?';
    }
    *error = made;
}

midge_status midge_lm_copy_sized(const char *name, const void *given, size_t least_size, void *copy,
                                 size_t size, midge_error *error) {
    if (!given)
        return MIDGE_OK;
    const size_t given_size = *(const size_t *)given;
    if (given_size < least_size || given_size > 4096)
        return LM_BAD_ARGUMENT(error, "a %s has the size %zu: set it to sizeof(%s)", name,
                               given_size, name);
    for (size_t i = size; i < given_size; i++) {
        if (((const uint8_t *)given)[i])
            return LM_BAD_ARGUMENT(
                error, "a %s sets a field that Midge " MIDGE_VERSION " does not have", name);
    }
    memcpy(copy, given, LM_MIN(given_size, size));
    *(size_t *)copy = size;
    return MIDGE_OK;
}
