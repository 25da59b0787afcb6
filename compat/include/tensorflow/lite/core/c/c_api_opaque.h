// The opaque API: what operators and delegates call to reach tensors, nodes and the context,
// without depending on the layouts of common.h.

#ifndef TENSORFLOW_LITE_CORE_C_C_API_OPAQUE_H_
#define TENSORFLOW_LITE_CORE_C_C_API_OPAQUE_H_

#include "tensorflow/lite/core/c/c_api.h"
#include "tensorflow/lite/core/c/common.h"

#ifdef __cplusplus
extern "C" {
#endif

// Tensors -----------------------------------------------------------------------------------------

TFL_CAPI_EXPORT TfLiteType TfLiteOpaqueTensorType(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT const char *TfLiteOpaqueTensorName(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT int TfLiteOpaqueTensorIsVariable(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT int32_t TfLiteOpaqueTensorNumDims(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT int32_t TfLiteOpaqueTensorDim(const TfLiteOpaqueTensor *tensor, int32_t axis);
TFL_CAPI_EXPORT TfLiteQuantization
TfLiteOpaqueTensorGetQuantization(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT TfLiteQuantizationParams
TfLiteOpaqueTensorGetQuantizationParams(const TfLiteOpaqueTensor *tensor);

// The shape signature has -1 on the axes that may be resized. A tensor with no such axis has no
// signature: the rank is then 0, or -1 for a constant, and the tensor's shape gives the extents.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueTensorGetNumDimsSignature(const TfLiteOpaqueTensor *tensor,
                                                                   int32_t *rank);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueTensorGetDimSignature(const TfLiteOpaqueTensor *tensor,
                                                               int32_t axis, int32_t *extent);

TFL_CAPI_EXPORT size_t TfLiteOpaqueTensorByteSize(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT void *TfLiteOpaqueTensorData(const TfLiteOpaqueTensor *tensor);

// `size` must equal the tensor's size in bytes.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueTensor *tensor,
                                                              const void *bytes, size_t size);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueTensorCopyToBuffer(const TfLiteOpaqueTensor *tensor,
                                                            void *bytes, size_t size);

TFL_CAPI_EXPORT TfLiteAllocationType
TfLiteOpaqueTensorGetAllocationType(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT TfLiteAllocationStrategy
TfLiteOpaqueTensorGetAllocationStrategy(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT TfLiteRunStability
TfLiteOpaqueTensorGetBufferAddressStability(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT TfLiteRunStability
TfLiteOpaqueTensorGetDataStability(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT TfLiteRunStep TfLiteOpaqueTensorGetDataKnownStep(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT TfLiteRunStep TfLiteOpaqueTensorGetShapeKnownStep(const TfLiteOpaqueTensor *tensor);

// Call this in `prepare` for an output that `invoke` will resize.
TFL_CAPI_EXPORT void TfLiteOpaqueTensorSetAllocationTypeToDynamic(TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT void TfLiteOpaqueTensorSetNonCpuAllocation(TfLiteOpaqueTensor *tensor);

// A string need not end in a NUL. Writing makes the tensor a dynamic one with the shape [count].
TFL_CAPI_EXPORT int TfLiteOpaqueTensorGetStringCount(const TfLiteOpaqueTensor *tensor);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueTensorGetString(const TfLiteOpaqueTensor *tensor,
                                                         int index, const char **string,
                                                         int *length);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueTensorWriteStrings(TfLiteOpaqueTensor *tensor,
                                                            const char *const *strings, int count,
                                                            const int *lengths);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueTensorWriteString(TfLiteOpaqueTensor *tensor,
                                                           const char *string, int length);

// Adding tensors ----------------------------------------------------------------------------------

// The setters return the builder.
typedef struct TfLiteOpaqueTensorBuilder TfLiteOpaqueTensorBuilder;
TFL_CAPI_EXPORT TfLiteOpaqueTensorBuilder *TfLiteOpaqueTensorBuilderCreate(void);
TFL_CAPI_EXPORT void TfLiteOpaqueTensorBuilderDelete(TfLiteOpaqueTensorBuilder *builder);
TFL_CAPI_EXPORT TfLiteOpaqueTensorBuilder *
TfLiteOpaqueTensorBuilderSetType(TfLiteOpaqueTensorBuilder *builder, TfLiteType type);
TFL_CAPI_EXPORT TfLiteOpaqueTensorBuilder *
TfLiteOpaqueTensorBuilderSetData(TfLiteOpaqueTensorBuilder *builder, void *data);
TFL_CAPI_EXPORT TfLiteOpaqueTensorBuilder *
TfLiteOpaqueTensorBuilderSetAllocationType(TfLiteOpaqueTensorBuilder *builder,
                                           TfLiteAllocationType type);
TFL_CAPI_EXPORT TfLiteOpaqueTensorBuilder *
TfLiteOpaqueTensorBuilderSetQuantizationParams(TfLiteOpaqueTensorBuilder *builder,
                                               TfLiteQuantizationParams params);
TFL_CAPI_EXPORT TfLiteOpaqueTensorBuilder *
TfLiteOpaqueTensorBuilderSetQuantization(TfLiteOpaqueTensorBuilder *builder,
                                         TfLiteQuantization quantization);

// The tensor is kTfLiteDynamic with data from malloc, or kTfLiteArenaRw or kTfLiteArenaRwPersistent
// without data. It takes over the data and the quantization. Other tensors may move.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextAddTensor(TfLiteOpaqueContext *context,
                                                          TfLiteOpaqueTensorBuilder *builder,
                                                          int *index);

// Nodes -------------------------------------------------------------------------------------------

TFL_CAPI_EXPORT int TfLiteOpaqueNodeNumberOfInputs(const TfLiteOpaqueNode *node);
TFL_CAPI_EXPORT int TfLiteOpaqueNodeNumberOfOutputs(const TfLiteOpaqueNode *node);

// NULL for an omitted input, or a position out of range.
TFL_CAPI_EXPORT const TfLiteOpaqueTensor *
TfLiteOpaqueNodeGetInput(const TfLiteOpaqueContext *context, const TfLiteOpaqueNode *node,
                         int position);
TFL_CAPI_EXPORT TfLiteOpaqueTensor *
TfLiteOpaqueNodeGetOutput(TfLiteOpaqueContext *context, const TfLiteOpaqueNode *node, int position);

// These give the tensors' indices in the context.
TFL_CAPI_EXPORT int TfLiteOpaqueNodeGetInputTensorIndex(const TfLiteOpaqueNode *node, int position);
TFL_CAPI_EXPORT int TfLiteOpaqueNodeGetOutputTensorIndex(const TfLiteOpaqueNode *node,
                                                         int position);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueNodeInputs(const TfLiteOpaqueNode *node,
                                                    const int **indices, int *count);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueNodeOutputs(const TfLiteOpaqueNode *node,
                                                     const int **indices, int *count);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueNodeTemporaries(const TfLiteOpaqueNode *node,
                                                         const int **indices, int *count);

// Call this in `prepare`. The temporaries get their memory when that returns.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueNodeSetTemporaries(TfLiteOpaqueNode *node,
                                                            const int *indices, int count);

// What `init` returned.
TFL_CAPI_EXPORT void *TfLiteOpaqueNodeGetUserData(const TfLiteOpaqueNode *node);

// A builtin operator's options, as a struct of builtin_op_data.h, and a custom operator's, as
// bytes.
TFL_CAPI_EXPORT void *TfLiteOpaqueNodeGetBuiltinData(const TfLiteOpaqueNode *node);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueNodeGetCustomInitialData(const TfLiteOpaqueNode *node,
                                                                  const void **bytes, int *size);

// The context, which is one subgraph --------------------------------------------------------------

TFL_CAPI_EXPORT const char *TfLiteOpaqueContextGetName(const TfLiteOpaqueContext *context);
TFL_CAPI_EXPORT size_t TfLiteOpaqueContextGetNumNodes(const TfLiteOpaqueContext *context);
TFL_CAPI_EXPORT size_t TfLiteOpaqueContextGetNumTensors(const TfLiteOpaqueContext *context);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextGetInputs(const TfLiteOpaqueContext *context,
                                                          const int **indices, int *count);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextGetOutputs(const TfLiteOpaqueContext *context,
                                                           const int **indices, int *count);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextGetVariables(const TfLiteOpaqueContext *context,
                                                             const int **indices, int *count);
TFL_CAPI_EXPORT TfLiteOpaqueTensor *
TfLiteOpaqueContextGetOpaqueTensor(const TfLiteOpaqueContext *context, int index);

// Takes over `dims`, even if it fails.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextResizeTensor(TfLiteOpaqueContext *context,
                                                             TfLiteOpaqueTensor *tensor,
                                                             TfLiteIntArray *dims);

// Fails for a type whose elements have no fixed size. One of fewer than 8 bits counts as a byte.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextGetSizeOfType(TfLiteOpaqueContext *context,
                                                              TfLiteType type, size_t *bytes);

TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextGetMetadata(TfLiteOpaqueContext *context,
                                                            const char *name, const char **bytes,
                                                            size_t *size);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextGetExternalContext(TfLiteOpaqueContext *context,
                                                                   void **external,
                                                                   TfLiteExternalContextType type);

// Always fails, as TensorFlow Lite's does for a model in memory. Use
// TfLiteOpaqueNodeGetCustomInitialData.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextGetNodeInitDataMmapInfo(
    const TfLiteOpaqueContext *context, const TfLiteOpaqueNode *node, int *descriptor,
    int64_t *offset, int64_t *size);

// The message becomes the reason for the failure that the callback then returns.
TFL_CAPI_EXPORT void TfLiteOpaqueContextReportError(TfLiteOpaqueContext *context,
                                                    const char *format, ...);
TFL_CAPI_EXPORT void TfLiteOpaqueContextReportErrorVa(TfLiteOpaqueContext *context,
                                                      const char *format, va_list arguments);

// For delegates -----------------------------------------------------------------------------------

// The context owns the plan, the node and the operator.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextGetExecutionPlan(TfLiteOpaqueContext *context,
                                                                 TfLiteIntArray **plan);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextGetNodeAndRegistration(TfLiteOpaqueContext *context,
                                                                       int index,
                                                                       TfLiteOpaqueNode **node,
                                                                       TfLiteOperator **op);

// Takes over `kernel` if the delegate is from TfLiteOpaqueDelegateCreate. The kernel's `init` then
// gets a TfLiteOpaqueDelegateParams.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(
    TfLiteOpaqueContext *context, TfLiteOperator *kernel, const TfLiteIntArray *nodes,
    TfLiteOpaqueDelegate *delegate);

// Shows another subgraph as the file declares it, such as the body of a WHILE.
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextAcquireSubgraphContext(
    TfLiteOpaqueContext *context, int subgraph, TfLiteOpaqueContext **acquired);
TFL_CAPI_EXPORT TfLiteStatus TfLiteOpaqueContextReleaseSubgraphContext(TfLiteOpaqueContext *context,
                                                                       int subgraph);

// Only checks the index, since Midge applies no delegate to a called subgraph anyway.
TFL_CAPI_EXPORT TfLiteStatus
TfLiteOpaqueContextMarkSubgraphAsDelegationSkippable(TfLiteOpaqueContext *context, int subgraph);

// Checks, which report a failure and return from the calling function -----------------------------

#define TF_LITE_OPAQUE_KERNEL_LOG(context, ...) TfLiteOpaqueContextReportError(context, __VA_ARGS__)
#define TF_LITE_OPAQUE_MAYBE_KERNEL_LOG(context, ...)                                              \
    TF_LITE_OPAQUE_KERNEL_LOG(context, __VA_ARGS__)

#define TF_LITE_OPAQUE_ENSURE_MSG(context, condition, message)                                     \
    TF_LITE_ENSURE_STATUS((condition) ? kTfLiteOk                                                  \
                                      : (TF_LITE_OPAQUE_KERNEL_LOG(context, "%s:%d: %s", __FILE__, \
                                                                   __LINE__, message),             \
                                         kTfLiteError))
#define TF_LITE_OPAQUE_ENSURE(context, condition)                                                  \
    TF_LITE_OPAQUE_ENSURE_MSG(context, condition, "expected " #condition)
#define TF_LITE_OPAQUE_ENSURE_EQ(context, a, b) TF_LITE_OPAQUE_ENSURE(context, (a) == (b))
#define TF_LITE_OPAQUE_ENSURE_TYPES_EQ(context, a, b) TF_LITE_OPAQUE_ENSURE_EQ(context, a, b)
#define TF_LITE_OPAQUE_ENSURE_NEAR(context, a, b, margin)                                          \
    TF_LITE_OPAQUE_ENSURE(context, (a) - (b) <= (margin) && (b) - (a) <= (margin))

#ifdef __cplusplus
}
#endif

#endif
