// An allocator that can tell what its arena is used for.

#ifndef TENSORFLOW_LITE_MICRO_RECORDING_MICRO_ALLOCATOR_H_
#define TENSORFLOW_LITE_MICRO_RECORDING_MICRO_ALLOCATOR_H_

#include "tensorflow/lite/micro/micro_allocator.h"
#include "tensorflow/lite/micro/micro_log.h"

namespace tflite {

// Midge has only three of TFLite Micro's kinds of allocation. The others are always 0.
enum class RecordedAllocationType {
    kTfLiteEvalTensorData,
    kPersistentTfLiteTensorData, // The TfLiteTensor of each input and output.
    kPersistentTfLiteTensorQuantizationData,
    kPersistentBufferData, // The nodes of kernels, and their persistent buffers.
    kTfLiteTensorVariableBufferData,
    kNodeAndRegistrationArray,
    kOpData, // Midge's interpreter: the plan, the state and the activations.
    kNumAllocationTypes,
};

struct RecordedAllocation {
    size_t requested_bytes; // The same as used_bytes.
    size_t used_bytes;
    size_t count; // Of the interpreters that have such memory.
};

class RecordingMicroAllocator : public MicroAllocator {
  public:
    // Places the allocator in the arena itself. Returns null if the arena is too small to hold it.
    static RecordingMicroAllocator *Create(uint8_t *arena, size_t size) {
        return Place(RecordingMicroAllocator(arena, size));
    }

    static size_t GetDefaultTailUsage() {
        return sizeof(RecordingMicroAllocator);
    }

    RecordedAllocation GetRecordedAllocation(RecordedAllocationType type) const {
        switch (type) {
        case RecordedAllocationType::kPersistentTfLiteTensorData:
            return Recorded(midge_micro::kPorts);
        case RecordedAllocationType::kPersistentBufferData:
            return Recorded(midge_micro::kKernels);
        case RecordedAllocationType::kOpData:
            return Recorded(midge_micro::kPlan);
        default:
            return {0, 0, 0};
        }
    }

    // TFLite Micro has a second object for these totals. Interpreters do not share their
    // activations here, so every byte counts as persistent.
    const RecordingMicroAllocator *GetSimpleMemoryAllocator() const {
        return this;
    }

    // clang-format off
    size_t GetUsedBytes() const { return used_bytes(); }
    size_t GetPersistentUsedBytes() const { return used_bytes(); }
    static size_t GetNonPersistentUsedBytes() { return 0; }
    // clang-format on

    void PrintAllocations() const {
        const size_t *bytes = record_.bytes;
        Print("the arena in all", used_bytes());
        Print("plans, state and activations", bytes[midge_micro::kPlan]);
        Print("inputs and outputs as TfLiteTensor", bytes[midge_micro::kPorts]);
        Print("kernels and their persistent buffers", bytes[midge_micro::kKernels]);
        Print("the allocator and its other buffers", used_bytes() - bytes[0] - bytes[1] - bytes[2]);
    }

  private:
    friend class RecordingMicroInterpreter;

    RecordingMicroAllocator(uint8_t *arena, size_t size) : MicroAllocator(arena, size) {
    }

    RecordedAllocation Recorded(midge_micro::ArenaPart part) const {
        return {record_.bytes[part], record_.bytes[part], record_.counts[part]};
    }

    static void Print(const char *part, size_t bytes) {
        MicroPrintf("[RecordingMicroAllocator] %lu bytes: %s", static_cast<unsigned long>(bytes),
                    part);
    }

    midge_micro::ArenaRecord record_ = {};
};

using RecordingSingleArenaBufferAllocator = RecordingMicroAllocator;

} // namespace tflite

#endif
