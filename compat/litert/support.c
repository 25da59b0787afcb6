#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Messages ----------------------------------------------------------------------------------------

bool lrt_append(lrt_text *text, const char *more) {
    const size_t length = strlen(more);
    char *grown = realloc(text->bytes, text->size + length + 1);
    if (!grown)
        return false;
    memcpy(grown + text->size, more, length + 1);
    *text = (lrt_text){grown, text->size + length};
    return true;
}

char *lrt_copy_text(const char *text) {
    lrt_text copy = {NULL, 0};
    lrt_append(&copy, text);
    return copy.bytes;
}

void lrt_report(lrt_text *log, const char *message) {
    char line[1024];
    size_t length = 0;
    for (; message[length] && length < sizeof line - 2; length++) {
        const unsigned char byte = (unsigned char)message[length];
        line[length] = (char)(byte < ' ' || byte == 0x7F ? '?' : byte);
    }
    memcpy(line + length, "\n", 2);
    if (!log || !lrt_append(log, line))
        fprintf(stderr, "midge: %s", line);
}

LiteRtStatus lrt_fail(lrt_text *log, LiteRtStatus status, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    lrt_report(log, message);
    return status;
}

#define STATUS_CASE(name)                                                                          \
    case name:                                                                                     \
        return #name

const char *LiteRtGetStatusString(LiteRtStatus status) {
    switch (status) {
        STATUS_CASE(kLiteRtStatusOk);
        STATUS_CASE(kLiteRtStatusErrorInvalidArgument);
        STATUS_CASE(kLiteRtStatusErrorMemoryAllocationFailure);
        STATUS_CASE(kLiteRtStatusErrorRuntimeFailure);
        STATUS_CASE(kLiteRtStatusErrorUnsupported);
        STATUS_CASE(kLiteRtStatusErrorNotFound);
        STATUS_CASE(kLiteRtStatusCancelled);
        STATUS_CASE(kLiteRtStatusErrorFileIO);
        STATUS_CASE(kLiteRtStatusErrorInvalidFlatbuffer);
        STATUS_CASE(kLiteRtStatusErrorCompilation);
        STATUS_CASE(kLiteRtStatusErrorIndexOOB);
        STATUS_CASE(kLiteRtStatusErrorInvalidIrType);
    default:
        return "a status that Midge does not return";
    }
}

// Types and layouts -------------------------------------------------------------------------------

// The two lists have the same order, except for the place of float16.
LiteRtElementType lrt_element_type(midge_type type) {
    if (type == MIDGE_FLOAT16)
        return kLiteRtElementTypeFloat16;
    return (LiteRtElementType)(type > MIDGE_FLOAT16 && type <= MIDGE_INT8 ? type - 1 : type);
}

LiteRtLayout lrt_layout_of(const midge_shape *shape) {
    LiteRtLayout layout = {.rank = (unsigned)shape->rank & 0x7Fu};
    memcpy(layout.dimensions, shape->dims, layout.rank * sizeof *shape->dims);
    return layout;
}

LiteRtStatus LiteRtGetNumLayoutElements(const LiteRtLayout *layout, size_t *count) {
    LRT_REQUIRE(layout && count && layout->rank <= LITERT_TENSOR_MAX_RANK);
    size_t product = 1;
    for (unsigned axis = 0; axis < layout->rank; axis++) {
        const int32_t extent = layout->dimensions[axis];
        LRT_REQUIRE(extent == 0 || (extent > 0 && product <= SIZE_MAX / (size_t)extent));
        product *= (size_t)extent;
    }
    *count = product;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtIsSameLayout(const LiteRtLayout *a, const LiteRtLayout *b, bool *are_same) {
    LRT_REQUIRE(a && b && are_same && a->rank <= LITERT_TENSOR_MAX_RANK);
    const size_t bytes = a->rank * sizeof *a->dimensions;
    *are_same = a->rank == b->rank && a->has_strides == b->has_strides &&
                !memcmp(a->dimensions, b->dimensions, bytes) &&
                (!a->has_strides || !memcmp(a->strides, b->strides, bytes));
    return kLiteRtStatusOk;
}

bool lrt_packed_size(const LiteRtRankedTensorType *type, size_t *size) {
    // By LiteRtElementType. Strings, resources and variants have 0.
    static const uint8_t bits[] = {0,   32, 32, 8, 64, 0,  8, 16, 64, 8, 16, 64,
                                   128, 64, 0,  0, 32, 16, 4, 16, 2,  4, 8,  8};
    const size_t each = (size_t)type->element_type < sizeof bits ? bits[type->element_type] : 0;
    size_t count;
    if (!each || LiteRtGetNumLayoutElements(&type->layout, &count) != kLiteRtStatusOk ||
        count > (SIZE_MAX - 7) / each)
        return false;
    *size = (count * each + 7) / 8;
    return true;
}
