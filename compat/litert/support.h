// Statuses, messages and tensor types, for all of this library.

#ifndef MIDGE_LITERT_SUPPORT_H
#define MIDGE_LITERT_SUPPORT_H

#include "litert/c/litert_model_types.h"
#include "midge/midge.h"

#define LRT_TRY(call)                                                                              \
    do {                                                                                           \
        const LiteRtStatus tried = (call);                                                         \
        if (tried != kLiteRtStatusOk)                                                              \
            return tried;                                                                          \
    } while (0)

#define LRT_REQUIRE(condition)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return kLiteRtStatusErrorInvalidArgument;                                              \
    } while (0)

// The whole body of a function that reads one value from a handle.
#define LRT_GIVE(handle, result, value)                                                            \
    do {                                                                                           \
        LRT_REQUIRE((handle) && (result));                                                         \
        *(result) = (value);                                                                       \
        return kLiteRtStatusOk;                                                                    \
    } while (0)

#define LRT_NO_MEMORY kLiteRtStatusErrorMemoryAllocationFailure

// Text that grows. A zeroed one is empty, and `bytes` is freed with free.
typedef struct lrt_text {
    char *bytes;
    size_t size;
} lrt_text;

bool lrt_append(lrt_text *text, const char *more); // Returns false if out of memory.

// A copy to free with free, or NULL if out of memory.
char *lrt_copy_text(const char *text);

// Adds a line to `log`, or prints it if `log` is NULL. Control characters become question marks.
void lrt_report(lrt_text *log, const char *message);

// Reports a message, and returns `status`.
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((format(printf, 3, 4)))
#endif
LiteRtStatus
lrt_fail(lrt_text *log, LiteRtStatus status, const char *format, ...);

LiteRtElementType lrt_element_type(midge_type type);
LiteRtLayout lrt_layout_of(const midge_shape *shape);

// The bytes of a tensor of this type. Returns false if its size is not fixed, or is too large.
bool lrt_packed_size(const LiteRtRankedTensorType *type, size_t *size);

#endif
