// The kernels of the mock models. Each is a class with static functions.

#ifndef TENSORFLOW_LITE_MICRO_TEST_HELPER_CUSTOM_OPS_H_
#define TENSORFLOW_LITE_MICRO_TEST_HELPER_CUSTOM_OPS_H_

#include "tensorflow/lite/micro/kernels/kernel_util.h"

namespace tflite {
namespace testing {

// What the kernels have in common. A kernel hides the functions that it does otherwise.
template <typename Kernel> class MockKernel {
  public:
    static bool freed_; // Whether Free has been called since Init.

    static TFLMRegistration *GetMutableRegistration() {
        static TFLMRegistration registration = {Kernel::Init, Free, Kernel::Prepare, Kernel::Invoke,
                                                nullptr,      0,    nullptr,         nullptr};
        return &registration;
    }

    static const TFLMRegistration *getRegistration() {
        return GetMutableRegistration();
    }

    static void *Init(TfLiteContext *, const char *, size_t) {
        freed_ = false;
        return nullptr;
    }

    static void Free(TfLiteContext *, void *) {
        freed_ = true;
    }

    static TfLiteStatus Prepare(TfLiteContext *, TfLiteNode *) {
        return kTfLiteOk;
    }

  protected:
    // Sets the first element of output 0 to the sum of the first elements of `count` inputs. An
    // input of int8 counts as that type, and any other as int32.
    static TfLiteStatus AddFirstElements(TfLiteContext *context, TfLiteNode *node, int count) {
        uint32_t sum = 0;
        for (int i = 0; i < count; i++) {
            const TfLiteEvalTensor *input = micro::GetEvalInput(context, node, i);
            TF_LITE_ENSURE(context, input);
            sum += static_cast<uint32_t>(input->type == kTfLiteInt8 ? input->data.int8[0]
                                                                    : input->data.i32[0]);
        }
        TfLiteEvalTensor *output = micro::GetEvalOutput(context, node, 0);
        TF_LITE_ENSURE(context, output && EvalTensorBytes(output) >= sizeof sum);
        output->data.u32[0] = sum;
        return kTfLiteOk;
    }
};

template <typename Kernel> bool MockKernel<Kernel>::freed_ = false;

// "no_op"
struct NoOp : MockKernel<NoOp> {
    static TfLiteStatus Invoke(TfLiteContext *, TfLiteNode *) {
        return kTfLiteOk;
    }
};

// "mock_custom" adds a weight to its input.
struct MockCustom : MockKernel<MockCustom> {
    static TfLiteStatus Invoke(TfLiteContext *context, TfLiteNode *node) {
        return AddFirstElements(context, node, 2);
    }
};

// "multiple_inputs_op" adds its three inputs.
struct MultipleInputs : MockKernel<MultipleInputs> {
    static TfLiteStatus Invoke(TfLiteContext *context, TfLiteNode *node) {
        return AddFirstElements(context, node, 3);
    }
};

// "custom_packer_op" joins its inputs, and cuts the result or pads it with zeros to fit its output.
struct PackerOp : MockKernel<PackerOp> {
    static TfLiteStatus Invoke(TfLiteContext *context, TfLiteNode *node) {
        TfLiteEvalTensor *output = micro::GetEvalOutput(context, node, 0);
        TF_LITE_ENSURE(context, output);
        uint8_t *next = output->data.uint8;
        size_t room = EvalTensorBytes(output);
        for (int i = 0; i < NumInputs(node); i++) {
            const TfLiteEvalTensor *input = micro::GetEvalInput(context, node, i);
            TF_LITE_ENSURE(context, input);
            const size_t bytes = EvalTensorBytes(input) < room ? EvalTensorBytes(input) : room;
            memcpy(next, input->data.data, bytes);
            next += bytes;
            room -= bytes;
        }
        memset(next, 0, room);
        return kTfLiteOk;
    }
};

// "simple_stateful_op" gives the median of its input's bytes, and the number of its invokes. It
// keeps the count in a persistent buffer, and counts the bytes' values in a scratch buffer.
struct SimpleStatefulOp : MockKernel<SimpleStatefulOp> {
    static void *Init(TfLiteContext *context, const char *, size_t) {
        return context->AllocatePersistentBuffer(context, sizeof(State));
    }

    static TfLiteStatus Prepare(TfLiteContext *context, TfLiteNode *node) {
        const TfLiteEvalTensor *input = micro::GetEvalInput(context, node, 0);
        TF_LITE_ENSURE(context, input && input->type == kTfLiteInt8 && NumOutputs(node) == 2);
        TF_LITE_ENSURE(context, EvalTensorBytes(input) - 1 < UINT8_MAX);
        auto *state = static_cast<State *>(node->user_data);
        state->invokes = 0;
        return context->RequestScratchBufferInArena(context, kByteValues, &state->histogram);
    }

    static TfLiteStatus Invoke(TfLiteContext *context, TfLiteNode *node) {
        auto *state = static_cast<State *>(node->user_data);
        const TfLiteEvalTensor *input = micro::GetEvalInput(context, node, 0);
        const size_t count = EvalTensorBytes(input);
        auto *histogram = static_cast<uint8_t *>(
            memset(context->GetScratchBuffer(context, state->histogram), 0, kByteValues));
        for (size_t i = 0; i < count; i++)
            histogram[input->data.uint8[i]]++;
        uint8_t median = 0;
        for (size_t seen = histogram[0]; seen <= count / 2; seen += histogram[median])
            median++;
        micro::GetEvalOutput(context, node, 0)->data.uint8[0] = median;
        micro::GetEvalOutput(context, node, 1)->data.i32[0] = ++state->invokes;
        return kTfLiteOk;
    }

  private:
    static constexpr size_t kByteValues = 256;

    struct State {
        int32_t invokes;
        int histogram;
    };
};

} // namespace testing
} // namespace tflite

#endif
