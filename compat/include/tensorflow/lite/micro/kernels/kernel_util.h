// What a kernel for TFLite Micro uses to register itself and to reach its tensors.

#ifndef TENSORFLOW_LITE_MICRO_KERNELS_KERNEL_UTIL_H_
#define TENSORFLOW_LITE_MICRO_KERNELS_KERNEL_UTIL_H_

#include "tensorflow/lite/kernels/internal/tensor_ctypes.h"
#include "tensorflow/lite/kernels/internal/types.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/micro/micro_context.h"
#include "tensorflow/lite/micro/micro_utils.h"

namespace tflite {
namespace micro {

inline TFLMRegistration RegisterOp(decltype(TFLMRegistration::init) init,
                                   decltype(TFLMRegistration::prepare) prepare,
                                   decltype(TFLMRegistration::invoke) invoke,
                                   decltype(TFLMRegistration::free) free_data = nullptr,
                                   decltype(TFLMRegistration::reset) reset = nullptr) {
    return {init, free_data, prepare, invoke, reset, 0, nullptr, nullptr};
}

// These return null for a position that is out of range, or whose tensor is omitted.
inline TfLiteEvalTensor *GetMutableEvalInput(const TfLiteContext *context, const TfLiteNode *node,
                                             int position) {
    return context->GetEvalTensor(context, MicroContext::IndexAt(node->inputs, position));
}

inline const TfLiteEvalTensor *GetEvalInput(const TfLiteContext *context, const TfLiteNode *node,
                                            int position) {
    return GetMutableEvalInput(context, node, position);
}

inline TfLiteEvalTensor *GetEvalOutput(const TfLiteContext *context, const TfLiteNode *node,
                                       int position) {
    return context->GetEvalTensor(context, MicroContext::IndexAt(node->outputs, position));
}

template <typename T> T *GetTensorData(TfLiteEvalTensor *tensor) {
    return tensor ? static_cast<T *>(tensor->data.data) : nullptr;
}

template <typename T> const T *GetTensorData(const TfLiteEvalTensor *tensor) {
    return tensor ? static_cast<const T *>(tensor->data.data) : nullptr;
}

template <typename T> T *GetOptionalTensorData(TfLiteEvalTensor *tensor) {
    return GetTensorData<T>(tensor);
}

template <typename T> const T *GetOptionalTensorData(const TfLiteEvalTensor *tensor) {
    return GetTensorData<T>(tensor);
}

inline RuntimeShape GetTensorShape(const TfLiteEvalTensor *tensor) {
    return tensor && tensor->dims ? RuntimeShape(tensor->dims->size, &tensor->dims->data[0])
                                  : RuntimeShape();
}

inline bool HaveSameShapes(const TfLiteEvalTensor *a, const TfLiteEvalTensor *b) {
    return GetTensorShape(a) == GetTensorShape(b);
}

inline PaddingType RuntimePaddingType(TfLitePadding padding) {
    return padding == kTfLitePaddingSame    ? PaddingType::kSame
           : padding == kTfLitePaddingValid ? PaddingType::kValid
                                            : PaddingType::kNone;
}

// Gives both forms of an output a copy of its dims, which `prepare` may change, to any rank.
inline TfLiteStatus CreateWritableTensorDimsWithCopy(TfLiteContext *context, TfLiteTensor *tensor,
                                                     TfLiteEvalTensor *eval) {
    TF_LITE_ENSURE(context, tensor && eval && tensor->dims->size <= MIDGE_MAX_RANK);
    void *place = context->AllocatePersistentBuffer(context, sizeof(int) * (1 + MIDGE_MAX_RANK));
    TF_LITE_ENSURE(context, place);
    tensor->dims = eval->dims =
        midge_micro::Fill<TfLiteIntArray>(place, &tensor->dims->data[0], tensor->dims->size);
    return kTfLiteOk;
}

} // namespace micro
} // namespace tflite

#endif
