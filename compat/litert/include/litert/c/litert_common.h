// The handles and statuses of LiteRT's CompiledModel API.

#ifndef LITERT_C_LITERT_COMMON_H_
#define LITERT_C_LITERT_COMMON_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define LITERT_CAPI_EXPORT __attribute__((visibility("default")))
#else
#define LITERT_CAPI_EXPORT
#endif

typedef struct LiteRtCompiledModelT *LiteRtCompiledModel;
typedef struct LiteRtEnvironmentT *LiteRtEnvironment;
typedef struct LiteRtEnvironmentOptionsT *LiteRtEnvironmentOptions;
typedef struct LiteRtModelT *LiteRtModel;
typedef struct LiteRtOpaqueOptionsT *LiteRtOpaqueOptions;
typedef struct LiteRtOptionsT *LiteRtOptions;
typedef struct LiteRtProfilerT *LiteRtProfiler;
typedef struct LiteRtSignatureT *LiteRtSignature;
typedef struct LiteRtSubgraphT *LiteRtSubgraph;
typedef struct LiteRtTensorT *LiteRtTensor;
typedef struct LiteRtTensorBufferT *LiteRtTensorBuffer;
typedef struct LiteRtTensorBufferRequirementsT *LiteRtTensorBufferRequirements;

typedef size_t LiteRtParamIndex;

typedef enum {
    kLiteRtStatusOk = 0,
    kLiteRtStatusErrorInvalidArgument = 1,
    kLiteRtStatusErrorMemoryAllocationFailure = 2,
    kLiteRtStatusErrorRuntimeFailure = 3,
    kLiteRtStatusErrorMissingInputTensor = 4,
    kLiteRtStatusErrorUnsupported = 5,
    kLiteRtStatusErrorNotFound = 6,
    kLiteRtStatusErrorTimeoutExpired = 7,
    kLiteRtStatusErrorWrongVersion = 8,
    kLiteRtStatusErrorUnknown = 9,
    kLiteRtStatusErrorAlreadyExists = 10,
    kLiteRtStatusCancelled = 100,
    kLiteRtStatusErrorFileIO = 500,
    kLiteRtStatusErrorInvalidFlatbuffer = 501,
    kLiteRtStatusErrorDynamicLoading = 502,
    kLiteRtStatusErrorSerialization = 503,
    kLiteRtStatusErrorCompilation = 504,
    kLiteRtStatusErrorIndexOOB = 1000,
    kLiteRtStatusErrorInvalidIrType = 1001,
} LiteRtStatus;

// The name of the status's constant.
LITERT_CAPI_EXPORT const char *LiteRtGetStatusString(LiteRtStatus status);

typedef enum LiteRtHwAccelerators {
    kLiteRtHwAcceleratorNone = 0,
    kLiteRtHwAcceleratorCpu = 1,
    kLiteRtHwAcceleratorGpu = 2,
    kLiteRtHwAcceleratorNpu = 4,
} LiteRtHwAccelerators;

typedef int LiteRtHwAcceleratorSet; // Any of the bits above.

typedef enum {
    kLiteRtTensorBufferLockModeRead,
    kLiteRtTensorBufferLockModeWrite,
    kLiteRtTensorBufferLockModeReadWrite,
} LiteRtTensorBufferLockMode;

// Where a compiled model's messages go. Midge prints them unless they go to its buffer.
typedef enum LiteRtErrorReporterMode {
    kLiteRtErrorReporterModeNone,
    kLiteRtErrorReporterModeStderr,
    kLiteRtErrorReporterModeBuffer,
} LiteRtErrorReporterMode;

#ifdef __cplusplus
}
#endif

#endif
