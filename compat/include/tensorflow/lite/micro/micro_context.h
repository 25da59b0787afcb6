// What a kernel may ask for while it is initialised, prepared and invoked.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_CONTEXT_H_
#define TENSORFLOW_LITE_MICRO_MICRO_CONTEXT_H_

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/micro/memory_helpers.h"
#include "tensorflow/lite/micro/micro_allocator.h"
#include "tensorflow/lite/micro/micro_arena_constants.h"
#include "tensorflow/lite/micro/micro_common.h"
#include "tensorflow/lite/micro/micro_log.h"

namespace midge_micro {

// One of a kernel's tensors, in both its forms.
struct KernelTensor {
    int index;
    TfLiteTensor full;
    TfLiteEvalTensor eval;
};

// A node that a kernel runs.
struct KernelNode {
    const TFLMRegistration *kernel;
    TfLiteNode node;
    KernelTensor *tensors;
    int tensor_count;
    size_t scratch_bytes; // All that the kernel has asked for.
    uint8_t *scratch;     // Set before each invoke, and aligned.
};

} // namespace midge_micro

namespace tflite {

// What Invoke returns when an operator ends the run early, as a waiting CIRCULAR_BUFFER does.
constexpr TfLiteStatus kTfLiteAbort = static_cast<TfLiteStatus>(15);

class MicroContext;
inline MicroContext *GetMicroContext(const TfLiteContext *context) {
    return static_cast<MicroContext *>(context->impl_);
}

class MicroContext {
  public:
    // `external` is where the external context is kept.
    MicroContext(MicroAllocator *allocator, void **external)
        : allocator_(allocator), external_(external), context_() {
        context_.impl_ = this;
        context_.recommended_num_threads = 1;
        context_.ReportError = ReportError;
        context_.AllocatePersistentBuffer = [](TfLiteContext *self, size_t bytes) {
            return GetMicroContext(self)->AllocatePersistentBuffer(bytes);
        };
        context_.RequestScratchBufferInArena = [](TfLiteContext *self, size_t bytes, int *index) {
            return GetMicroContext(self)->RequestScratchBufferInArena(bytes, index);
        };
        context_.GetScratchBuffer = [](TfLiteContext *self, int index) {
            return GetMicroContext(self)->GetScratchBuffer(index);
        };
        context_.GetTensor = [](const TfLiteContext *self, int index) {
            midge_micro::KernelTensor *tensor = GetMicroContext(self)->Find(index);
            return tensor ? &tensor->full : nullptr;
        };
        context_.GetEvalTensor = [](const TfLiteContext *self, int index) {
            return GetMicroContext(self)->GetEvalTensor(index);
        };
        context_.GetExternalContext = [](TfLiteContext *self, TfLiteExternalContextType) {
            return static_cast<TfLiteExternalContext *>(GetMicroContext(self)->external_context());
        };
    }

    MicroContext(const MicroContext &) = delete;
    MicroContext &operator=(const MicroContext &) = delete;

    // Memory --------------------------------------------------------------------------------------

    // Lasts as long as the interpreter. Only `init` and `prepare` may ask for it.
    void *AllocatePersistentBuffer(size_t bytes) {
        void *buffer = IsStarting("a persistent buffer")
                           ? allocator_->Allocate(bytes, MicroArenaBufferAlignment())
                           : nullptr;
        lacks_memory_ |= !buffer;
        return buffer;
    }

    // Asks for memory that `invoke` gets from GetScratchBuffer, and that other nodes reuse.
    TfLiteStatus RequestScratchBufferInArena(size_t bytes, int *index) {
        if (!IsStarting("a scratch buffer"))
            return kTfLiteError;
        if (bytes > kMostScratchBytes - current_->scratch_bytes) {
            MicroPrintf("a node may have at most 1 GiB of scratch buffers");
            return kTfLiteError;
        }
        *index = static_cast<int>(current_->scratch_bytes / MicroArenaBufferAlignment());
        current_->scratch_bytes += AlignSizeUp(bytes, MicroArenaBufferAlignment());
        return kTfLiteOk;
    }

    void *GetScratchBuffer(int index) {
        const size_t offset = static_cast<size_t>(index) * MicroArenaBufferAlignment();
        const bool exists = current_->scratch && index >= 0 && offset <= current_->scratch_bytes;
        return exists ? current_->scratch + offset : nullptr;
    }

    // Lasts until `init` or `prepare` returns.
    uint8_t *AllocateTempBuffer(size_t bytes, size_t alignment) {
        uint8_t *buffer =
            IsStarting("a temporary buffer") ? allocator_->TakeFromEnd(bytes, alignment) : nullptr;
        lacks_memory_ |= !buffer;
        temporary_count_ += buffer != nullptr;
        return buffer;
    }

    void DeallocateTempBuffer(const uint8_t *buffer) {
        temporary_count_ -= buffer != nullptr;
    }

    struct AlternateMemoryRegion {
        void *address;
        size_t bytes;
    };

    // Always fails, and Midge goes on decoding compressed tensors into the arena.
    static TfLiteStatus SetDecompressionMemory(const AlternateMemoryRegion *, size_t) {
        MicroPrintf("Midge decodes compressed tensors into the arena, and nowhere else");
        return kTfLiteError;
    }

    // Tensors -------------------------------------------------------------------------------------

    // These return null for a tensor that is omitted, or is not one of the node's own.
    TfLiteEvalTensor *GetEvalTensor(int index) {
        midge_micro::KernelTensor *tensor = Find(index);
        return tensor ? &tensor->eval : nullptr;
    }

    TfLiteTensor *AllocateTempTfLiteTensor(int index) {
        TfLiteTensor *tensor = context_.GetTensor(&context_, index);
        temporary_count_ += tensor != nullptr;
        return tensor;
    }

    TfLiteTensor *AllocateTempInputTensor(const TfLiteNode *node, int position) {
        return AllocateTempTfLiteTensor(IndexAt(node->inputs, position));
    }

    TfLiteTensor *AllocateTempOutputTensor(const TfLiteNode *node, int position) {
        return AllocateTempTfLiteTensor(IndexAt(node->outputs, position));
    }

    TfLiteTensor *AllocateTempIntermediateTensor(const TfLiteNode *node, int position) {
        return AllocateTempTfLiteTensor(IndexAt(node->intermediates, position));
    }

    void DeallocateTempTfLiteTensor(const TfLiteTensor *tensor) {
        temporary_count_ -= tensor != nullptr;
    }

    // The application's own pointer ---------------------------------------------------------------

    void *external_context() const {
        return *external_;
    }

    TfLiteStatus set_external_context(void *payload) {
        return SetOnce(external_, payload);
    }

    // The rest is for the code that runs kernels, and not for kernels -----------------------------

    static TfLiteStatus SetOnce(void **external, void *payload) {
        if (!payload || *external) {
            MicroPrintf("the external context is set once, and not to null");
            return kTfLiteError;
        }
        *external = payload;
        return kTfLiteOk;
    }

    // The index of the tensor at a position in a node's list, or -1.
    static int IndexAt(const TfLiteIntArray *list, int position) {
        return list && position >= 0 && position < list->size ? list->data[position] : -1;
    }

    TfLiteStatus Init(midge_micro::KernelNode &own) {
        return WhileStarting(own, [&] {
            const auto *options = static_cast<const char *>(own.node.custom_initial_data);
            const auto size = static_cast<size_t>(own.node.custom_initial_data_size);
            if (own.kernel->init)
                own.node.user_data = own.kernel->init(&context_, options, size);
            return kTfLiteOk;
        });
    }

    TfLiteStatus Prepare(midge_micro::KernelNode &own) {
        return WhileStarting(own, [&] {
            return own.kernel->prepare ? own.kernel->prepare(&context_, &own.node) : kTfLiteOk;
        });
    }

    TfLiteStatus Invoke(midge_micro::KernelNode &own) {
        current_ = &own;
        return own.kernel->invoke(&context_, &own.node);
    }

    // Calls the kernel's `reset` or `free`, if it has that function.
    void Call(midge_micro::KernelNode &own, void (*function)(TfLiteContext *, void *)) {
        current_ = &own;
        if (function)
            function(&context_, own.node.user_data);
    }

    bool has_temporaries() const {
        return temporary_count_ != 0;
    }

  private:
    static constexpr size_t kMostScratchBytes = size_t{1} << 30;

    // NOLINTNEXTLINE(cert-dcl50-cpp): as TfLiteContext declares it.
    static void ReportError(TfLiteContext * /* context */, const char *format, ...) {
        va_list arguments;
        va_start(arguments, format);
        VMicroPrintf(format, arguments);
        va_end(arguments);
    }

    // A kernel that is refused memory has failed, even if it does not say so.
    template <typename Function>
    TfLiteStatus WhileStarting(midge_micro::KernelNode &own, Function function) {
        const size_t arena_size = allocator_->size_;
        current_ = &own;
        is_starting_ = true;
        lacks_memory_ = false;
        const TfLiteStatus status = function();
        is_starting_ = false;
        allocator_->size_ = arena_size;
        if (lacks_memory_)
            MicroPrintf("the arena has no room for a kernel's buffers");
        return lacks_memory_ ? kTfLiteError : status;
    }

    bool IsStarting(const char *what) const {
        if (!is_starting_)
            MicroPrintf("only init and prepare may ask for %s", what);
        return is_starting_;
    }

    midge_micro::KernelTensor *Find(int index) const {
        for (int i = 0; index >= 0 && i < current_->tensor_count; i++) {
            if (current_->tensors[i].index == index)
                return &current_->tensors[i];
        }
        return nullptr;
    }

    MicroAllocator *allocator_;
    void **external_;
    TfLiteContext context_;
    midge_micro::KernelNode *current_ = nullptr;
    int temporary_count_ = 0;
    bool is_starting_ = false;
    bool lacks_memory_ = false;
};

} // namespace tflite

#endif
