// The basic types of TensorFlow Lite's C API.

#ifndef TENSORFLOW_LITE_CORE_C_C_API_TYPES_H_
#define TENSORFLOW_LITE_CORE_C_C_API_TYPES_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(TFL_STATIC_LIBRARY_BUILD) || !defined(__GNUC__) || defined(_WIN32)
#define TFL_CAPI_EXPORT
#else
#define TFL_CAPI_EXPORT __attribute__((visibility("default")))
#endif

typedef enum TfLiteStatus {
    kTfLiteOk,
    kTfLiteError,
    kTfLiteDelegateError,
    kTfLiteApplicationError,
    kTfLiteDelegateDataNotFound,
    kTfLiteDelegateDataWriteError,
    kTfLiteDelegateDataReadError,
    kTfLiteUnresolvedOps,
    kTfLiteCancelled,
    kTfLiteOutputShapeNotKnown,
} TfLiteStatus;

typedef enum TfLiteType {
    kTfLiteNoType,
    kTfLiteFloat32,
    kTfLiteInt32,
    kTfLiteUInt8,
    kTfLiteInt64,
    kTfLiteString,
    kTfLiteBool,
    kTfLiteInt16,
    kTfLiteComplex64,
    kTfLiteInt8,
    kTfLiteFloat16,
    kTfLiteFloat64,
    kTfLiteComplex128,
    kTfLiteUInt64,
    kTfLiteResource,
    kTfLiteVariant,
    kTfLiteUInt32,
    kTfLiteUInt16,
    kTfLiteInt4,
    kTfLiteBFloat16,
    kTfLiteInt2,
    kTfLiteUInt4,
    kTfLiteFloat8E4M3FN,
    kTfLiteFloat8E5M2,
} TfLiteType;

// real = scale * (element - zero_point).
typedef struct TfLiteQuantizationParams {
    float scale;
    int32_t zero_point;
} TfLiteQuantizationParams;

typedef enum TfLiteDimensionType {
    kTfLiteDimDense,
    kTfLiteDimSparseCSR,
} TfLiteDimensionType;

typedef struct TfLiteDelegate TfLiteDelegate;
typedef TfLiteDelegate TfLiteOpaqueDelegate;

// The functions for these are in c_api_opaque.h and operator.h.
typedef struct TfLiteOpaqueContext TfLiteOpaqueContext;
typedef struct TfLiteOpaqueNode TfLiteOpaqueNode;
typedef struct TfLiteOpaqueTensor TfLiteOpaqueTensor;
typedef struct TfLiteOperator TfLiteOperator;
typedef TfLiteOperator TfLiteRegistrationExternal;

#ifdef __cplusplus
}
#endif

#endif
