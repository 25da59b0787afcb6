#include "base/error.h"

#include <stdarg.h>
#include <string.h>

#include "base/shape.h"

// Inserts text at a cursor in a message of fixed size, dropping what falls off the end.
typedef struct {
    char *message;
    size_t capacity; // Not counting the terminator.
    size_t length;
    size_t cursor;
    bool overflowed;
} message_writer;

static void put(message_writer *out, char character) {
    if (out->length == out->capacity)
        out->overflowed = true;
    else
        out->length++;
    if (out->cursor < out->length) {
        char *at = out->message + out->cursor++;
        memmove(at + 1, at, out->length - out->cursor);
        *at = character;
    }
}

// Replaces control characters with '?'. Names come from model files, and must not be able to send
// escape sequences to a terminal.
static void put_text(message_writer *out, const char *text, size_t limit) {
    const unsigned char *bytes = (const unsigned char *)text;
    for (size_t i = 0; i < limit && bytes[i]; i++) {
        const bool c0_control = bytes[i] < 0x20 || bytes[i] == 0x7F;
        const bool c1_control = bytes[i] == 0xC2 && i + 1 < limit && (bytes[i + 1] & 0xE0) == 0x80;
        put(out, (char)(c0_control || c1_control ? '?' : text[i]));
        i += c1_control;
    }
}

static char *write_unsigned(char *text, uint64_t value) {
    char *end = text + 1;
    for (uint64_t rest = value / 10; rest; rest /= 10)
        end++;
    for (char *digit = end; digit != text; value /= 10)
        *--digit = (char)('0' + value % 10);
    return end;
}

char *midge_write_decimal(char *text, int64_t value) {
    if (value >= 0)
        return write_unsigned(text, (uint64_t)value);
    *text = '-';
    return write_unsigned(text + 1, 0 - (uint64_t)value);
}

static MIDGE_OWN_FRAME void put_shape(message_writer *out, const midge_shape *shape) {
    put_text(out, midge_shape_text(shape).text, SIZE_MAX);
}

// Writes the conversion that follows a '%', and returns its last character.
static const char *put_conversion(message_writer *out, const char *format, va_list *values) {
    size_t limit = SIZE_MAX;
    if (*format == '.') {
        limit = (size_t)va_arg(*values, int);
        format += 2;
    }
    if (*format == 's') {
        put_text(out, va_arg(*values, const char *), limit);
        return format;
    }
    if (*format == 'p') {
        put_shape(out, va_arg(*values, const void *));
        return format;
    }

    size_t width = sizeof(int);
    for (; *format == 'l' || *format == 'z'; format++) {
        if (*format == 'z')
            width = sizeof(size_t);
        else
            width = format[-1] == 'l' ? sizeof(long long) : sizeof(long);
    }
    const bool wide = width > sizeof(int);
    char digits[20];
    const char *end;
    if (*format == 'd')
        end = midge_write_decimal(digits, wide ? va_arg(*values, int64_t) : va_arg(*values, int));
    else
        end = write_unsigned(digits, wide ? va_arg(*values, uint64_t) : va_arg(*values, unsigned));
    put_text(out, digits, (size_t)(end - digits));
    return format;
}

void midge_error_start(midge_error *error, midge_status status) {
    if (!error)
        return;
    error->status = status;
    error->node = -1;
    error->bytes_needed = 0;
    error->bytes_are_exact = false;
    error->message[0] = '\0';
}

int midge_error_write(midge_error *error, bool in_front, const char *format, ...) {
    if (!error)
        return 0;
    const size_t length = strlen(error->message);
    message_writer out = {error->message, sizeof error->message - 1, length, in_front ? 0 : length,
                          false};

    va_list values;
    va_start(values, format);
    for (; *format; format++) {
        if (*format == '%')
            format = put_conversion(&out, format + 1, &values);
        else
            put(&out, *format);
    }
    va_end(values);

    if (out.overflowed)
        memset(out.message + out.length - 3, '.', 3);
    out.message[out.length] = '\0';
    return (int)out.length;
}
