// The structs that TensorFlow Lite's custom operators and delegates work with, in its layouts.

#ifndef TENSORFLOW_LITE_CORE_C_COMMON_H_
#define TENSORFLOW_LITE_CORE_C_COMMON_H_

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "tensorflow/lite/core/c/c_api_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TfLiteContext TfLiteContext;
typedef struct TfLiteRegistration TfLiteRegistration;

// Arrays ------------------------------------------------------------------------------------------

// Flexible arrays are an extension to C++.
#if defined(__cplusplus) && defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#endif

typedef struct TfLiteIntArray {
    int size;
    int data[];
} TfLiteIntArray;

typedef struct TfLiteFloatArray {
    int size;
    float data[];
} TfLiteFloatArray;

#if defined(__cplusplus) && defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

// They come from malloc, so one library may free another's.
TFL_CAPI_EXPORT size_t TfLiteIntArrayGetSizeInBytes(int size);
TFL_CAPI_EXPORT TfLiteIntArray *TfLiteIntArrayCreate(int size);
TFL_CAPI_EXPORT TfLiteIntArray *TfLiteIntArrayCopy(const TfLiteIntArray *array);
TFL_CAPI_EXPORT int TfLiteIntArrayEqual(const TfLiteIntArray *a, const TfLiteIntArray *b);
TFL_CAPI_EXPORT int TfLiteIntArrayEqualsArray(const TfLiteIntArray *array, int size,
                                              const int *items);
TFL_CAPI_EXPORT void TfLiteIntArrayFree(TfLiteIntArray *array);
TFL_CAPI_EXPORT int TfLiteFloatArrayGetSizeInBytes(int size);
TFL_CAPI_EXPORT TfLiteFloatArray *TfLiteFloatArrayCreate(int size);
TFL_CAPI_EXPORT TfLiteFloatArray *TfLiteFloatArrayCopy(const TfLiteFloatArray *array);
TFL_CAPI_EXPORT void TfLiteFloatArrayFree(TfLiteFloatArray *array);

// Tensors -----------------------------------------------------------------------------------------

#define kTfLiteOptionalTensor (-1)

typedef int TfLiteBufferHandle;
enum { kTfLiteNullBufferHandle = -1 };

typedef struct TfLiteComplex64 {
    float re, im;
} TfLiteComplex64;

typedef struct TfLiteComplex128 {
    double re, im;
} TfLiteComplex128;

typedef struct TfLiteFloat16 {
    uint16_t data;
} TfLiteFloat16;

typedef struct TfLiteBFloat16 {
    uint16_t data;
} TfLiteBFloat16;

typedef enum TfLiteQuantizationType {
    kTfLiteNoQuantization,
    kTfLiteAffineQuantization,
    kTfLiteBlockwiseQuantization,
    kTfLiteMultiAxisQuantization,
} TfLiteQuantizationType;

typedef struct TfLiteAffineQuantization {
    TfLiteFloatArray *scale;
    TfLiteIntArray *zero_point;
    int32_t quantized_dimension;
} TfLiteAffineQuantization;

// The first two are the numbers of tensors.
typedef struct TfLiteBlockwiseQuantization {
    int32_t scale;
    int32_t zero_point;
    int32_t blocksize;
    int32_t quantized_dimension;
} TfLiteBlockwiseQuantization;

typedef struct TfLiteMultiAxisQuantization {
    int32_t scales;
    int32_t zero_points;
    int32_t blocksize;
    TfLiteIntArray *quantized_dimensions;
} TfLiteMultiAxisQuantization;

// `params` is the struct above that `type` names.
typedef struct TfLiteQuantization {
    TfLiteQuantizationType type;
    void *params;
} TfLiteQuantization;

typedef struct TfLiteDimensionMetadata {
    TfLiteDimensionType format;
    int dense_size;
    TfLiteIntArray *array_segments;
    TfLiteIntArray *array_indices;
} TfLiteDimensionMetadata;

typedef struct TfLiteSparsity {
    TfLiteIntArray *traversal_order;
    TfLiteIntArray *block_map;
    TfLiteDimensionMetadata *dim_metadata;
    int dim_metadata_size;
} TfLiteSparsity;

typedef union TfLitePtrUnion {
    void *data;
    char *raw;
    const char *raw_const;
    bool *b;
    int8_t *int8;
    uint8_t *uint8;
    int16_t *i16;
    uint16_t *ui16;
    int32_t *i32;
    uint32_t *u32;
    int64_t *i64;
    uint64_t *u64;
    TfLiteFloat16 *f16;
    TfLiteBFloat16 *bf16;
    float *f;
    double *f64;
    TfLiteComplex64 *c64;
    TfLiteComplex128 *c128;
} TfLitePtrUnion;

// A tensor owns its data, from malloc, if that is kTfLiteDynamic or kTfLitePersistentRo.
typedef enum TfLiteAllocationType {
    kTfLiteMemNone,
    kTfLiteMmapRo,
    kTfLiteArenaRw,
    kTfLiteArenaRwPersistent,
    kTfLiteDynamic,
    kTfLitePersistentRo,
    kTfLiteCustom,
    kTfLiteVariantObject,
    kTfLiteNonCpu,
} TfLiteAllocationType;

typedef struct TfLiteTensor { // NOLINT(clang-analyzer-optin.performance.Padding): as upstream.
    TfLiteType type;
    TfLitePtrUnion data;
    TfLiteIntArray *dims;
    TfLiteQuantizationParams params;
    TfLiteAllocationType allocation_type;
    size_t bytes;
    const void *allocation;
    const char *name;
    TfLiteDelegate *delegate;
    TfLiteBufferHandle buffer_handle;
    bool data_is_stale;
    bool is_variable;
    TfLiteQuantization quantization;
    TfLiteSparsity *sparsity;
    const TfLiteIntArray *dims_signature;
} TfLiteTensor;

typedef struct TfLiteEvalTensor {
    TfLitePtrUnion data;
    TfLiteIntArray *dims;
    TfLiteType type;
} TfLiteEvalTensor;

typedef struct TfLiteCustomAllocation {
    void *data;
    size_t bytes;
} TfLiteCustomAllocation;

typedef enum TfLiteCustomAllocationFlags {
    kTfLiteCustomAllocationFlagsNone,
    kTfLiteCustomAllocationFlagsSkipAlignCheck,
} TfLiteCustomAllocationFlags;

typedef struct TfLiteAllocator {
    void *data;
    void *(*allocate)(void *data, size_t bytes, size_t alignment);
    void *(*reallocate)(void *data, void *block, size_t old_bytes, size_t new_bytes,
                        size_t alignment);
    void (*deallocate)(void *data, void *block, size_t bytes, size_t alignment);
} TfLiteAllocator;

typedef enum TfLiteAllocationStrategy {
    kTfLiteAllocationStrategyUnknown,
    kTfLiteAllocationStrategyNone,
    kTfLiteAllocationStrategyMMap,
    kTfLiteAllocationStrategyArena,
    kTfLiteAllocationStrategyMalloc,
    kTfLiteAllocationStrategyNew,
} TfLiteAllocationStrategy;

typedef enum TfLiteRunStability {
    kTfLiteRunStabilityUnknown,
    kTfLiteRunStabilityUnstable,
    kTfLiteRunStabilitySingleRun,
    kTfLiteRunStabilityAcrossRuns,
} TfLiteRunStability;

typedef enum TfLiteRunStep {
    kTfLiteRunStepUnknown,
    kTfLiteRunStepInit,
    kTfLiteRunStepPrepare,
    kTfLiteRunStepEval,
} TfLiteRunStep;

TFL_CAPI_EXPORT const char *TfLiteTypeGetName(TfLiteType type);

TFL_CAPI_EXPORT void TfLiteQuantizationFree(TfLiteQuantization *quantization);
TFL_CAPI_EXPORT void TfLiteSparsityFree(TfLiteSparsity *sparsity);
TFL_CAPI_EXPORT void TfLiteTensorDataFree(TfLiteTensor *tensor);
TFL_CAPI_EXPORT void TfLiteTensorDataFreeWithAllocator(TfLiteTensor *tensor,
                                                       TfLiteAllocator *allocator);
TFL_CAPI_EXPORT void
TfLiteTensorFree(TfLiteTensor *tensor); // All that it owns, but not the struct.
TFL_CAPI_EXPORT void TfLiteTensorReset(TfLiteType type, const char *name, TfLiteIntArray *dims,
                                       TfLiteQuantizationParams params, char *data, size_t bytes,
                                       TfLiteAllocationType allocation_type, const void *allocation,
                                       bool is_variable, TfLiteTensor *tensor);
TFL_CAPI_EXPORT TfLiteStatus TfLiteTensorCopy(const TfLiteTensor *from, TfLiteTensor *to);
TFL_CAPI_EXPORT TfLiteTensor TfLiteTensorClone(TfLiteTensor tensor);

// These do nothing to a tensor that does not own its data.
TFL_CAPI_EXPORT TfLiteStatus TfLiteTensorRealloc(size_t bytes, TfLiteTensor *tensor);
TFL_CAPI_EXPORT TfLiteStatus TfLiteTensorReallocWithAllocator(size_t bytes, TfLiteTensor *tensor,
                                                              TfLiteAllocator *allocator);
TFL_CAPI_EXPORT TfLiteStatus TfLiteTensorResizeMaybeCopy(size_t bytes, TfLiteTensor *tensor,
                                                         bool keeps_data);
TFL_CAPI_EXPORT TfLiteStatus TfLiteTensorResizeMaybeCopyWithAllocator(size_t bytes,
                                                                      TfLiteTensor *tensor,
                                                                      bool keeps_data,
                                                                      TfLiteAllocator *allocator);

TFL_CAPI_EXPORT const TfLiteIntArray *TfLiteTensorGetDimsSignature(const TfLiteTensor *tensor);
TFL_CAPI_EXPORT TfLiteAllocationStrategy
TfLiteTensorGetAllocationStrategy(const TfLiteTensor *tensor);
TFL_CAPI_EXPORT TfLiteRunStability
TfLiteTensorGetBufferAddressStability(const TfLiteTensor *tensor);
TFL_CAPI_EXPORT TfLiteRunStability TfLiteTensorGetDataStability(const TfLiteTensor *tensor);
TFL_CAPI_EXPORT TfLiteRunStep TfLiteTensorGetDataKnownStep(const TfLiteTensor *tensor);
TFL_CAPI_EXPORT TfLiteRunStep TfLiteTensorGetShapeKnownStep(const TfLiteTensor *tensor);

// Operators ---------------------------------------------------------------------------------------

typedef struct TfLiteNode {
    TfLiteIntArray *inputs;
    TfLiteIntArray *outputs;
    TfLiteIntArray *intermediates;
    TfLiteIntArray *temporaries;
    void *user_data;
    void *builtin_data;
    const void *custom_initial_data;
    int custom_initial_data_size;
    TfLiteDelegate *delegate;
    bool might_have_side_effect;
} TfLiteNode;

// Each version of the struct starts as the one before.
#define TFLITE_REGISTRATION_V1_MEMBERS                                                             \
    void *(*init)(TfLiteContext * context, const char *buffer, size_t length);                     \
    void (*free)(TfLiteContext * context, void *user_data);                                        \
    TfLiteStatus (*prepare)(TfLiteContext * context, TfLiteNode * node);                           \
    TfLiteStatus (*invoke)(TfLiteContext * context, TfLiteNode * node);                            \
    const char *(*profiling_string)(const TfLiteContext *context, const TfLiteNode *node);         \
    int32_t builtin_code;                                                                          \
    const char *custom_name;                                                                       \
    int version

typedef struct TfLiteRegistration_V1 {
    TFLITE_REGISTRATION_V1_MEMBERS;
} TfLiteRegistration_V1;

typedef struct TfLiteRegistration_V2 {
    TFLITE_REGISTRATION_V1_MEMBERS;
    TfLiteOperator *registration_external;
} TfLiteRegistration_V2;

typedef struct TfLiteRegistration_V3 {
    TFLITE_REGISTRATION_V1_MEMBERS;
    TfLiteOperator *registration_external;
    struct TfLiteAsyncKernel *(*async_kernel)(TfLiteContext *context, TfLiteNode *node);
} TfLiteRegistration_V3;

struct TfLiteRegistration {
    TFLITE_REGISTRATION_V1_MEMBERS;
    TfLiteOperator *registration_external;
    struct TfLiteAsyncKernel *(*async_kernel)(TfLiteContext *context, TfLiteNode *node);
    uint64_t inplace_operator;
};

// For `inplace_operator`, which Midge ignores.
typedef enum TfLiteInPlaceOp {
    kTfLiteInplaceOpNone = 0,
    kTfLiteInplaceOpDataUnmodified = 1,
    kTfLiteInplaceInputCanBeSharedWithCorrespondingOutput = 2,
    kTfLiteInplaceOpInput0Shared = 4,
    kTfLiteInplaceOpInput1Shared = 8,
    kTfLiteInplaceOpInput2Shared = 16,
} TfLiteInPlaceOp;

TFL_CAPI_EXPORT void *TfLiteKernelInitFailed(void); // For `init` to return.

// Delegates ---------------------------------------------------------------------------------------

typedef enum TfLiteDelegateFlags {
    kTfLiteDelegateFlagsNone = 0,
    kTfLiteDelegateFlagsAllowDynamicTensors = 1,
    kTfLiteDelegateFlagsRequirePropagatedShapes = 2,
    kTfLiteDelegateFlagsPerOperatorProfiling = 4,
    kTfLiteDelegateFlagsHintFullyDelegatedToSingleDelegate = 8,
} TfLiteDelegateFlags;

struct TfLiteDelegate {
    void *data_;
    TfLiteStatus (*Prepare)(TfLiteContext *context, TfLiteDelegate *delegate);
    TfLiteStatus (*CopyFromBufferHandle)(TfLiteContext *context, TfLiteDelegate *delegate,
                                         TfLiteBufferHandle handle, TfLiteTensor *tensor);
    TfLiteStatus (*CopyToBufferHandle)(TfLiteContext *context, TfLiteDelegate *delegate,
                                       TfLiteBufferHandle handle, TfLiteTensor *tensor);
    void (*FreeBufferHandle)(TfLiteContext *context, TfLiteDelegate *delegate,
                             TfLiteBufferHandle *handle);
    int64_t flags;
    struct TfLiteOpaqueDelegateBuilder *opaque_delegate_builder;
};

TFL_CAPI_EXPORT TfLiteDelegate TfLiteDelegateCreate(void);

// What `init` gets in a delegate's kernel.
typedef struct TfLiteDelegateParams {
    TfLiteDelegate *delegate;
    TfLiteIntArray *nodes_to_replace;
    TfLiteIntArray *input_tensors;
    TfLiteIntArray *output_tensors;
} TfLiteDelegateParams;

// What `init` gets in an opaque delegate's kernel.
typedef struct TfLiteOpaqueDelegateParams {
    TfLiteOpaqueDelegate *delegate;
    void *delegate_data;
    TfLiteIntArray *nodes_to_replace;
    TfLiteIntArray *input_tensors;
    TfLiteIntArray *output_tensors;
} TfLiteOpaqueDelegateParams;

typedef struct TfLiteOpaqueDelegateBuilder {
    void *data;
    TfLiteStatus (*Prepare)(TfLiteOpaqueContext *context, TfLiteOpaqueDelegate *delegate,
                            void *data);
    TfLiteStatus (*CopyFromBufferHandle)(TfLiteOpaqueContext *context,
                                         TfLiteOpaqueDelegate *delegate, void *data,
                                         TfLiteBufferHandle handle, TfLiteOpaqueTensor *tensor);
    TfLiteStatus (*CopyToBufferHandle)(TfLiteOpaqueContext *context, TfLiteOpaqueDelegate *delegate,
                                       void *data, TfLiteBufferHandle handle,
                                       TfLiteOpaqueTensor *tensor);
    void (*FreeBufferHandle)(TfLiteOpaqueContext *context, TfLiteOpaqueDelegate *delegate,
                             void *data, TfLiteBufferHandle *handle);
    int64_t flags;
} TfLiteOpaqueDelegateBuilder;

TFL_CAPI_EXPORT TfLiteOpaqueDelegate *
TfLiteOpaqueDelegateCreate(const TfLiteOpaqueDelegateBuilder *builder);
TFL_CAPI_EXPORT void *TfLiteOpaqueDelegateGetData(const TfLiteOpaqueDelegate *delegate);
TFL_CAPI_EXPORT void TfLiteOpaqueDelegateDelete(TfLiteOpaqueDelegate *delegate);

// The context -------------------------------------------------------------------------------------

typedef enum TfLiteExternalContextType {
    kTfLiteEigenContext,
    kTfLiteGemmLowpContext,
    kTfLiteEdgeTpuContext,
    kTfLiteCpuBackendContext,
    kTfLiteLiteRtBufferContext,
    kTfLiteMaxExternalContexts,
} TfLiteExternalContextType;

typedef struct TfLiteExternalContext {
    TfLiteExternalContextType type;
    TfLiteStatus (*Refresh)(TfLiteContext *context);
} TfLiteExternalContext;

struct TfLiteContext {
    size_t tensors_size;
    TfLiteStatus (*GetExecutionPlan)(TfLiteContext *context, TfLiteIntArray **plan);
    TfLiteTensor *tensors;
    void *impl_;
    TfLiteStatus (*ResizeTensor)(TfLiteContext *context, TfLiteTensor *tensor,
                                 TfLiteIntArray *dims);
    void (*ReportError)(TfLiteContext *context, const char *format, ...);
    TfLiteStatus (*AddTensors)(TfLiteContext *context, int count, int *first);
    TfLiteStatus (*GetNodeAndRegistration)(TfLiteContext *context, int index, TfLiteNode **node,
                                           TfLiteRegistration **registration);
    TfLiteStatus (*ReplaceNodeSubsetsWithDelegateKernels)(TfLiteContext *context,
                                                          TfLiteRegistration registration,
                                                          const TfLiteIntArray *nodes,
                                                          TfLiteDelegate *delegate);
    int recommended_num_threads;
    TfLiteExternalContext *(*GetExternalContext)(TfLiteContext *context,
                                                 TfLiteExternalContextType type);
    void (*SetExternalContext)(TfLiteContext *context, TfLiteExternalContextType type,
                               TfLiteExternalContext *external);
    bool allow_fp32_relax_to_fp16;
    void *profiler;
    void *(*AllocatePersistentBuffer)(TfLiteContext *context, size_t bytes);
    TfLiteStatus (*AllocateBufferForEval)(TfLiteContext *context, size_t bytes, void **buffer);
    TfLiteStatus (*RequestScratchBufferInArena)(TfLiteContext *context, size_t bytes, int *index);
    void *(*GetScratchBuffer)(TfLiteContext *context, int index);
    TfLiteStatus (*ResizeTensorExplicit)(TfLiteContext *context, TfLiteTensor *tensor, int rank,
                                         const int *dims);
    TfLiteStatus (*PreviewDelegatePartitioning)(TfLiteContext *context, const TfLiteIntArray *nodes,
                                                TfLiteDelegateParams **partitions, int *count);
    TfLiteTensor *(*GetTensor)(const TfLiteContext *context, int index);
    TfLiteEvalTensor *(*GetEvalTensor)(const TfLiteContext *context, int index);
    TfLiteStatus (*GetModelMetadata)(const TfLiteContext *context, const char *name,
                                     const char **bytes, size_t *size);
    TfLiteStatus (*AcquireSubgraphContext)(TfLiteContext *context, int subgraph,
                                           TfLiteContext **acquired);
    TfLiteStatus (*ReleaseSubgraphContext)(TfLiteContext *context, int subgraph);
#ifdef _WIN32
    TfLiteIntArray *(*TfLiteIntArrayCreate)(int size);
    void (*TfLiteIntArrayFree)(TfLiteIntArray *array);
#endif
};

// Checks, which report a failure and return from the calling function
// --------------------------------

#define TF_LITE_KERNEL_LOG(context, ...) (context)->ReportError(context, __VA_ARGS__)
#define TF_LITE_MAYBE_KERNEL_LOG(context, ...)                                                     \
    ((context) ? TF_LITE_KERNEL_LOG(context, __VA_ARGS__) : (void)0)

#define TF_LITE_ENSURE_STATUS(call)                                                                \
    do {                                                                                           \
        const TfLiteStatus ensured_status = (call);                                                \
        if (ensured_status != kTfLiteOk)                                                           \
            return ensured_status;                                                                 \
    } while (0)
#define TF_LITE_ENSURE_OK(context, call) TF_LITE_ENSURE_STATUS(call)

#define TF_LITE_ENSURE_MSG(context, condition, ...)                                                \
    TF_LITE_ENSURE_STATUS((condition) ? kTfLiteOk                                                  \
                                      : (TF_LITE_KERNEL_LOG(context, __VA_ARGS__), kTfLiteError))
#define TF_LITE_ENSURE(context, condition)                                                         \
    TF_LITE_ENSURE_MSG(context, condition, "%s:%d: expected %s", __FILE__, __LINE__, #condition)
#define TF_LITE_ENSURE_EQ(context, a, b) TF_LITE_ENSURE(context, (a) == (b))
#define TF_LITE_ENSURE_TYPES_EQ(context, a, b) TF_LITE_ENSURE_EQ(context, a, b)
#define TF_LITE_ENSURE_NEAR(context, a, b, margin)                                                 \
    TF_LITE_ENSURE(context, (a) - (b) <= (margin) && (b) - (a) <= (margin))

#ifdef __cplusplus
}
#endif

#endif
