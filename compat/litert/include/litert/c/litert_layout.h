// The shape of a tensor.

#ifndef LITERT_C_LITERT_LAYOUT_H_
#define LITERT_C_LITERT_LAYOUT_H_

#include "litert/c/litert_common.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LITERT_TENSOR_MAX_RANK 8

typedef struct {
    unsigned int rank : 7;
    unsigned int has_strides : 1;
    int32_t dimensions[LITERT_TENSOR_MAX_RANK]; // In a model, -1 marks a dynamic axis.
    uint32_t strides[LITERT_TENSOR_MAX_RANK];   // In elements.
} LiteRtLayout;

LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumLayoutElements(const LiteRtLayout *layout,
                                                           size_t *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtIsSameLayout(const LiteRtLayout *a, const LiteRtLayout *b,
                                                   bool *are_same);

#ifdef __cplusplus
}
#endif

#endif
