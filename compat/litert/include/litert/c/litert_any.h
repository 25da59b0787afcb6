// A value of one of several types.

#ifndef LITERT_C_LITERT_ANY_H_
#define LITERT_C_LITERT_ANY_H_

#include "litert/c/litert_common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    kLiteRtAnyTypeNone = 0,
    kLiteRtAnyTypeBool = 1,
    kLiteRtAnyTypeInt = 2,
    kLiteRtAnyTypeReal = 3,
    kLiteRtAnyTypeString = 8,
    kLiteRtAnyTypeVoidPtr = 9,
} LiteRtAnyType;

typedef struct {
    LiteRtAnyType type;
    union {
        bool bool_value;
        int64_t int_value;
        double real_value;
        const char *str_value;
        const void *ptr_value;
    };
} LiteRtAny;

#ifdef __cplusplus
}
#endif

#endif
