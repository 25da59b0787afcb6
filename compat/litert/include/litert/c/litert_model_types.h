// The types and quantisation of tensors.

#ifndef LITERT_C_LITERT_MODEL_TYPES_H_
#define LITERT_C_LITERT_MODEL_TYPES_H_

#include "litert/c/litert_layout.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    kLiteRtElementTypeNone,
    kLiteRtElementTypeFloat32,
    kLiteRtElementTypeInt32,
    kLiteRtElementTypeUInt8,
    kLiteRtElementTypeInt64,
    kLiteRtElementTypeTfString,
    kLiteRtElementTypeBool,
    kLiteRtElementTypeInt16,
    kLiteRtElementTypeComplex64,
    kLiteRtElementTypeInt8,
    kLiteRtElementTypeFloat16,
    kLiteRtElementTypeFloat64,
    kLiteRtElementTypeComplex128,
    kLiteRtElementTypeUInt64,
    kLiteRtElementTypeTfResource,
    kLiteRtElementTypeTfVariant,
    kLiteRtElementTypeUInt32,
    kLiteRtElementTypeUInt16,
    kLiteRtElementTypeInt4,
    kLiteRtElementTypeBFloat16,
    kLiteRtElementTypeInt2,
    kLiteRtElementTypeUInt4,
    kLiteRtElementTypeFloat8E4M3FN,
    kLiteRtElementTypeFloat8E5M2,
} LiteRtElementType;

typedef enum { kLiteRtRankedTensorType, kLiteRtUnrankedTensorType } LiteRtTensorTypeId;

typedef struct {
    LiteRtElementType element_type;
} LiteRtUnrankedTensorType;

typedef struct {
    LiteRtElementType element_type;
    LiteRtLayout layout;
} LiteRtRankedTensorType;

typedef enum {
    kLiteRtQuantizationNone,
    kLiteRtQuantizationPerTensor,
    kLiteRtQuantizationPerChannel,
    kLiteRtQuantizationBlockWise,
} LiteRtQuantizationTypeId;

typedef struct {
    float scale;
    int64_t zero_point;
} LiteRtQuantizationPerTensor;

typedef struct {
    int32_t quantized_dimension;
    uint64_t num_channels;
    float *scales; // The model owns both arrays.
    int64_t *zero_points;
} LiteRtQuantizationPerChannel;

#ifdef __cplusplus
}
#endif

#endif
