#include "json.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "text.h"

static void *allocate_bytes(size_t size) {
    return allocate(size, 1);
}

void json_start(void) {
    json_set_alloc_funcs(allocate_bytes, free);
}

json_t *json_from_text(const char *text) {
    if (!text)
        return json_null();
    char *valid = text_as_utf8(text);
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

json_t *json_from_real(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_from_shape(const midge_shape *shape) {
    json_t *dims = json_array();
    for (int32_t axis = 0; axis < shape->rank; axis++)
        json_array_append_new(dims, json_integer(shape->dims[axis]));
    return dims;
}

void json_write(FILE *stream, json_t *value) {
    // Escaping everything but ASCII keeps control characters from reaching a terminal.
    json_dumpf(value, stream, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(FLT_DECIMAL_DIG));
    fputc('\n', stream);
    json_decref(value);
}

void json_print(json_t *value) {
    json_write(stdout, value); // main checks the stream.
}
