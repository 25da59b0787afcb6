#include "profile/html.h"

#include <inttypes.h>

#include "text.h"

number_text html_count(uint64_t count) {
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    number_text result = {""};
    char *next = result.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return result;
}

number_text html_bytes(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < MIDGE_COUNT(units); unit++)
        value /= 1024;
    number_text result;
    snprintf(result.text, sizeof result.text, "%.3g %s", value, units[unit]);
    return result;
}

void html_print(FILE *stream, const char *before, const char *text, const char *after) {
    fputs(before, stream);
    text_print_html(stream, text ? text : "");
    fputs(after, stream);
}
