// The kinds of memory that a buffer may have. Midge has only host memory.

#ifndef LITERT_C_LITERT_TENSOR_BUFFER_TYPES_H_
#define LITERT_C_LITERT_TENSOR_BUFFER_TYPES_H_

#include "litert/c/litert_common.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LITERT_HOST_MEMORY_BUFFER_ALIGNMENT 64

typedef void (*LiteRtHostMemoryDeallocator)(void *address);

typedef enum {
    kLiteRtTensorBufferTypeUnknown = 0,
    kLiteRtTensorBufferTypeHostMemory = 1,
    kLiteRtTensorBufferTypeAhwb = 2,
    kLiteRtTensorBufferTypeIon = 3,
    kLiteRtTensorBufferTypeDmaBuf = 4,
    kLiteRtTensorBufferTypeFastRpc = 5,
    kLiteRtTensorBufferTypeGlBuffer = 6,
    kLiteRtTensorBufferTypeGlTexture = 7,
    kLiteRtTensorBufferTypeOpenClBuffer = 10,
    kLiteRtTensorBufferTypeWebGpuBuffer = 20,
    kLiteRtTensorBufferTypeMetalBuffer = 30,
    kLiteRtTensorBufferTypeVulkanBuffer = 40,
    kLiteRtTensorBufferTypeUserCustomBuffer = 100,
} LiteRtTensorBufferType;

#ifdef __cplusplus
}
#endif

#endif
