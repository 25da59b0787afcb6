// What custom operators use to reach a node's tensors and to work with their shapes. Firmware may
// include this too, so it needs no C++ library.

#ifndef TENSORFLOW_LITE_KERNELS_KERNEL_UTIL_H_
#define TENSORFLOW_LITE_KERNELS_KERNEL_UTIL_H_

#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/c/common.h"

namespace tflite {

// A node's tensors --------------------------------------------------------------------------------

namespace internal {

inline TfLiteTensor *ListedTensor(const TfLiteContext *context, const TfLiteIntArray *list,
                                  int position) {
    if (!list || position < 0 || position >= list->size || list->data[position] < 0)
        return nullptr;
    const int index = list->data[position];
    return context->tensors ? &context->tensors[index] : context->GetTensor(context, index);
}

template <typename Tensor>
TfLiteStatus FindListedTensor(const TfLiteContext *context, const TfLiteIntArray *list,
                              const char *role, int position, Tensor **tensor) {
    *tensor = ListedTensor(context, list, position);
    TF_LITE_ENSURE_MSG(const_cast<TfLiteContext *>(context), *tensor, "the node has no %s %d", role,
                       position);
    return kTfLiteOk;
}

} // namespace internal

inline int NumInputs(const TfLiteNode *node) {
    return node->inputs ? node->inputs->size : 0;
}

inline int NumOutputs(const TfLiteNode *node) {
    return node->outputs ? node->outputs->size : 0;
}

inline int NumIntermediates(const TfLiteNode *node) {
    return node->intermediates ? node->intermediates->size : 0;
}

// These return null for a position that is out of range, or whose tensor is omitted.
inline const TfLiteTensor *GetInput(const TfLiteContext *context, const TfLiteNode *node,
                                    int position) {
    return internal::ListedTensor(context, node->inputs, position);
}

inline const TfLiteTensor *GetOptionalInputTensor(const TfLiteContext *context,
                                                  const TfLiteNode *node, int position) {
    return GetInput(context, node, position);
}

inline TfLiteTensor *GetVariableInput(TfLiteContext *context, const TfLiteNode *node,
                                      int position) {
    TfLiteTensor *tensor = internal::ListedTensor(context, node->inputs, position);
    return tensor && tensor->is_variable ? tensor : nullptr;
}

inline TfLiteTensor *GetOutput(TfLiteContext *context, const TfLiteNode *node, int position) {
    return internal::ListedTensor(context, node->outputs, position);
}

inline TfLiteTensor *GetTemporary(TfLiteContext *context, const TfLiteNode *node, int position) {
    return internal::ListedTensor(context, node->temporaries, position);
}

inline const TfLiteTensor *GetIntermediates(TfLiteContext *context, const TfLiteNode *node,
                                            int position) {
    return internal::ListedTensor(context, node->intermediates, position);
}

// These report an error in place of returning null.
inline TfLiteStatus GetInputSafe(const TfLiteContext *context, const TfLiteNode *node, int position,
                                 const TfLiteTensor **tensor) {
    return internal::FindListedTensor(context, node->inputs, "input", position, tensor);
}

inline TfLiteStatus GetOutputSafe(const TfLiteContext *context, const TfLiteNode *node,
                                  int position, TfLiteTensor **tensor) {
    return internal::FindListedTensor(context, node->outputs, "output", position, tensor);
}

inline TfLiteStatus GetTemporarySafe(const TfLiteContext *context, const TfLiteNode *node,
                                     int position, TfLiteTensor **tensor) {
    return internal::FindListedTensor(context, node->temporaries, "temporary", position, tensor);
}

inline TfLiteStatus GetIntermediatesSafe(const TfLiteContext *context, const TfLiteNode *node,
                                         int position, TfLiteTensor **tensor) {
    return internal::FindListedTensor(context, node->intermediates, "intermediate", position,
                                      tensor);
}

// Shapes ------------------------------------------------------------------------------------------

inline int NumDimensions(const TfLiteTensor *tensor) {
    return tensor->dims->size;
}

inline int SizeOfDimension(const TfLiteTensor *tensor, int axis) {
    return tensor->dims->data[axis];
}

inline int64_t NumElements(const int *dims, int rank) {
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        count *= dims[axis];
    return count;
}

inline int64_t NumElements(const TfLiteIntArray *dims) {
    return NumElements(dims->data, dims->size);
}

inline int64_t NumElements(const TfLiteTensor *tensor) {
    return NumElements(tensor->dims);
}

inline bool HaveSameShapes(const TfLiteTensor *a, const TfLiteTensor *b) {
    bool is_same = NumDimensions(a) == NumDimensions(b);
    for (int axis = 0; is_same && axis < NumDimensions(a); axis++)
        is_same = SizeOfDimension(a, axis) == SizeOfDimension(b, axis);
    return is_same;
}

#ifndef MIDGE_TFLITE_WITHOUT_HEAP
// Makes a new array, for ResizeTensor to take.
inline TfLiteStatus CalculateShapeForBroadcast(TfLiteContext *context, const TfLiteTensor *a,
                                               const TfLiteTensor *b, TfLiteIntArray **shape) {
    const bool is_a_longer = NumDimensions(a) > NumDimensions(b);
    const TfLiteIntArray *shorter = (is_a_longer ? b : a)->dims;
    TfLiteIntArray *result = TfLiteIntArrayCopy((is_a_longer ? a : b)->dims);
    TF_LITE_ENSURE_MSG(context, result, "out of memory");
    int *extents = result->data + (result->size - shorter->size);
    for (int axis = 0; axis < shorter->size; axis++) {
        const int extent = shorter->data[axis];
        if (extents[axis] == 1) {
            extents[axis] = extent;
        } else if (extent != 1 && extent != extents[axis]) {
            TF_LITE_KERNEL_LOG(context, "the extents %d and %d do not broadcast", extents[axis],
                               extent);
            TfLiteIntArrayFree(result);
            return kTfLiteError;
        }
    }
    *shape = result;
    return kTfLiteOk;
}
#endif

// Where a tensor's data lives ---------------------------------------------------------------------

inline bool IsConstantTensor(const TfLiteTensor *tensor) {
    return tensor->allocation_type == kTfLiteMmapRo;
}

inline bool IsConstantOrPersistentTensor(const TfLiteTensor *tensor) {
    return IsConstantTensor(tensor) || tensor->allocation_type == kTfLitePersistentRo;
}

inline bool IsDynamicTensor(const TfLiteTensor *tensor) {
    return tensor->allocation_type == kTfLiteDynamic;
}

#ifndef MIDGE_TFLITE_WITHOUT_HEAP
// For an output whose shape is known only when the operator runs.
inline void SetTensorToDynamic(TfLiteTensor *tensor) {
    if (IsDynamicTensor(tensor))
        return;
    TfLiteTensorDataFree(tensor);
    tensor->allocation_type = kTfLiteDynamic;
}

// For an output that the operator computes while it is prepared.
inline void SetTensorToPersistentRo(TfLiteTensor *tensor) {
    if (tensor->allocation_type == kTfLitePersistentRo)
        return;
    TfLiteTensorDataFree(tensor);
    tensor->allocation_type = kTfLitePersistentRo;
}
#endif

} // namespace tflite

#endif
