// Runs one kernel, or one of Midge's operators, on a test's own tensors.

#ifndef TENSORFLOW_LITE_MICRO_KERNELS_KERNEL_RUNNER_H_
#define TENSORFLOW_LITE_MICRO_KERNELS_KERNEL_RUNNER_H_

#include "tensorflow/lite/micro/flatbuffer_utils.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"
#include "tensorflow/lite/micro/testing/operator_run.h"

// All runners share this much static memory, so use one at a time.
#ifndef MIDGE_MICRO_RUNNER_BYTES
#define MIDGE_MICRO_RUNNER_BYTES 65536
#endif

namespace tflite {
namespace micro {

class KernelRunner {
  public:
    // Everything but the registration must outlive the runner.
    KernelRunner(const TFLMRegistration &registration, TfLiteTensor *tensors, int tensor_count,
                 TfLiteIntArray *inputs, TfLiteIntArray *outputs, const void *builtin_data,
                 TfLiteIntArray *intermediates = nullptr)
        : registration_(registration), tensors_(tensors), own_(),
          operator_(is_kernel() ? nullptr : registration.rows, tensors, &own_.node),
          allocator_(MicroAllocator::Create(Memory(), MIDGE_MICRO_RUNNER_BYTES)),
          context_(allocator_, &external_) {
        own_.kernel = &registration_;
        own_.tensor_count = tensor_count;
        own_.node.inputs = inputs;
        own_.node.outputs = outputs;
        own_.node.intermediates = intermediates;
        own_.node.builtin_data = const_cast<void *>(builtin_data);
    }

    // The forms of older tests.
    KernelRunner(const TfLiteRegistration &registration, TfLiteTensor *tensors, int tensor_count,
                 TfLiteIntArray *inputs, TfLiteIntArray *outputs, const void *builtin_data,
                 TfLiteIntArray *intermediates = nullptr)
        : KernelRunner(midge_micro::FromOlder(registration), tensors, tensor_count, inputs, outputs,
                       builtin_data, intermediates) {
    }

    template <typename Registration, typename Reporter,
              decltype(static_cast<ErrorReporter *>(static_cast<Reporter *>(nullptr))) = nullptr>
    KernelRunner(const Registration &registration, TfLiteTensor *tensors, int tensor_count,
                 TfLiteIntArray *inputs, TfLiteIntArray *outputs, const void *builtin_data,
                 Reporter * /* reporter */)
        : KernelRunner(registration, tensors, tensor_count, inputs, outputs, builtin_data) {
    }

    // A test may return a runner from a function. The copy is not prepared yet.
    KernelRunner(const KernelRunner &other)
        : KernelRunner(other.registration_, other.tensors_, other.own_.tensor_count,
                       other.own_.node.inputs, other.own_.node.outputs,
                       other.own_.node.builtin_data, other.own_.node.intermediates) {
    }

    KernelRunner &operator=(const KernelRunner &) = delete;

    // `options` are a custom operator's. An output whose shape changes gets new dims.
    TfLiteStatus InitAndPrepare(const char *options = nullptr, size_t size = 0) {
        own_.node.custom_initial_data = options;
        own_.node.custom_initial_data_size = static_cast<int>(size);
        if (is_kernel())
            return PrepareKernel();
        if (registration_.rows)
            return operator_.Prepare(Memory(), MIDGE_MICRO_RUNNER_BYTES);
        return Refuse("the registration has no invoke function");
    }

    TfLiteStatus Invoke() {
        if (!is_kernel())
            return operator_.Invoke();
        if (!own_.scratch)
            return Refuse("InitAndPrepare must succeed before Invoke");
        for (int i = 0; i < own_.tensor_count; i++)
            own_.tensors[i].full.data = own_.tensors[i].eval.data = tensors_[i].data;
        return Checked(context_.Invoke(own_));
    }

    // These two fail for a kernel that lacks the function.
    TfLiteStatus Reset() {
        operator_.Reset();
        return Call(registration_.reset);
    }

    TfLiteStatus Free() {
        return Call(registration_.free);
    }

    bool ValidateTempBufferDeallocated() const {
        return !context_.has_temporaries();
    }

    MockMicroGraph *GetMockGraph() {
        return operator_.graph();
    }

    MicroContext *GetFakeMicroContext() {
        return &context_;
    }

  private:
    static uint8_t *Memory() {
        alignas(16) static uint8_t memory[MIDGE_MICRO_RUNNER_BYTES];
        return memory;
    }

    static TfLiteStatus Refuse(const char *reason) {
        MicroPrintf("%s", reason);
        return kTfLiteError;
    }

    bool is_kernel() const {
        return registration_.invoke != nullptr;
    }

    TfLiteStatus Checked(TfLiteStatus status) const {
        TF_LITE_ENSURE_STATUS(status);
        return ValidateTempBufferDeallocated()
                   ? kTfLiteOk
                   : Refuse("the kernel has not given back a temporary tensor or buffer");
    }

    TfLiteStatus PrepareKernel() {
        const char *const no_room =
            "define MIDGE_MICRO_RUNNER_BYTES to give a KernelRunner more memory";
        const auto count = static_cast<size_t>(own_.tensor_count);
        own_.tensors = allocator_->AllocateZeroed<midge_micro::KernelTensor>(count);
        if (!own_.tensors)
            return Refuse(no_room);
        for (int i = 0; i < own_.tensor_count; i++)
            own_.tensors[i] = {
                i, tensors_[i], {tensors_[i].data, tensors_[i].dims, tensors_[i].type}};
        TF_LITE_ENSURE_STATUS(Checked(context_.Init(own_)));
        TF_LITE_ENSURE_STATUS(Checked(context_.Prepare(own_)));
        for (int i = 0; i < own_.tensor_count; i++)
            tensors_[i] = own_.tensors[i].full;
        own_.scratch = static_cast<uint8_t *>(
            allocator_->Allocate(own_.scratch_bytes, MicroArenaBufferAlignment()));
        return own_.scratch ? kTfLiteOk : Refuse(no_room);
    }

    TfLiteStatus Call(void (*function)(TfLiteContext *, void *)) {
        if (is_kernel() && !function)
            return Refuse("the kernel has no such function");
        context_.Call(own_, function);
        return kTfLiteOk;
    }

    TFLMRegistration registration_;
    TfLiteTensor *tensors_;
    midge_micro::KernelNode own_;
    midge_micro::OperatorRun operator_;
    MicroAllocator *allocator_;
    void *external_ = nullptr;
    MicroContext context_;
};

} // namespace micro
} // namespace tflite

#endif
