// Handles for a device's buffers and fences.

#include <stdlib.h>

#include "tensorflow/lite/core/async/interop/c/types.h"

struct TfLiteBackendBuffer {
    void *pointer;
};

TfLiteBackendBuffer *TfLiteBackendBufferCreate(void) {
    return calloc(1, sizeof(TfLiteBackendBuffer));
}

void TfLiteBackendBufferDelete(TfLiteBackendBuffer *buffer) {
    free(buffer);
}

void TfLiteBackendBufferSetPtr(TfLiteBackendBuffer *buffer, void *pointer) {
    if (buffer)
        buffer->pointer = pointer;
}

void *TfLiteBackendBufferGetPtr(const TfLiteBackendBuffer *buffer) {
    return buffer ? buffer->pointer : NULL;
}

struct TfLiteSynchronization {
    void *pointer;
};

TfLiteSynchronization *TfLiteSynchronizationCreate(void) {
    return calloc(1, sizeof(TfLiteSynchronization));
}

void TfLiteSynchronizationDelete(TfLiteSynchronization *fence) {
    free(fence);
}

void TfLiteSynchronizationSetPtr(TfLiteSynchronization *fence, void *pointer) {
    if (fence)
        fence->pointer = pointer;
}

void *TfLiteSynchronizationGetPtr(const TfLiteSynchronization *fence) {
    return fence ? fence->pointer : NULL;
}
