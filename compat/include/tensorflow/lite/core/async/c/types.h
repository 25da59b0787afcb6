// Types of TensorFlow Lite's asynchronous API, which other headers name. Midge runs no asynchronous
// kernels.

#ifndef TENSORFLOW_LITE_CORE_ASYNC_C_TYPES_H_
#define TENSORFLOW_LITE_CORE_ASYNC_C_TYPES_H_

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TfLiteAsyncKernel TfLiteAsyncKernel;
typedef struct TfLiteExecutionTask TfLiteExecutionTask;

typedef enum TfLiteIoType {
    kTfLiteIoTypeUnknown,
    kTfLiteIoTypeInput,
    kTfLiteIoTypeOutput,
} TfLiteIoType;

#ifdef __cplusplus
}
#endif

#endif
