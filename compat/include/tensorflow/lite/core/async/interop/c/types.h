// Handles for a device's buffers and fences. Each holds one pointer, which it does not own.

#ifndef TENSORFLOW_LITE_CORE_ASYNC_INTEROP_C_TYPES_H_
#define TENSORFLOW_LITE_CORE_ASYNC_INTEROP_C_TYPES_H_

#include "tensorflow/lite/core/c/c_api_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TfLiteBackendBuffer TfLiteBackendBuffer;
TFL_CAPI_EXPORT TfLiteBackendBuffer *TfLiteBackendBufferCreate(void);
TFL_CAPI_EXPORT void TfLiteBackendBufferDelete(TfLiteBackendBuffer *buffer);
TFL_CAPI_EXPORT void TfLiteBackendBufferSetPtr(TfLiteBackendBuffer *buffer, void *pointer);
TFL_CAPI_EXPORT void *TfLiteBackendBufferGetPtr(const TfLiteBackendBuffer *buffer);

typedef struct TfLiteSynchronization TfLiteSynchronization;
TFL_CAPI_EXPORT TfLiteSynchronization *TfLiteSynchronizationCreate(void);
TFL_CAPI_EXPORT void TfLiteSynchronizationDelete(TfLiteSynchronization *fence);
TFL_CAPI_EXPORT void TfLiteSynchronizationSetPtr(TfLiteSynchronization *fence, void *pointer);
TFL_CAPI_EXPORT void *TfLiteSynchronizationGetPtr(const TfLiteSynchronization *fence);

#ifdef __cplusplus
}
#endif

#endif
