// An interpreter that records its memory in a RecordingMicroAllocator.

#ifndef TENSORFLOW_LITE_MICRO_RECORDING_MICRO_INTERPRETER_H_
#define TENSORFLOW_LITE_MICRO_RECORDING_MICRO_INTERPRETER_H_

#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/recording_micro_allocator.h"

namespace tflite {

class RecordingMicroInterpreter : public MicroInterpreter {
  public:
    RecordingMicroInterpreter(const Model *model, const MicroOpResolver &resolver, uint8_t *arena,
                              size_t arena_size, MicroResourceVariables *variables = nullptr,
                              midge_micro::OptionalProfiler profiler = {})
        : RecordingMicroInterpreter(model, resolver,
                                    RecordingMicroAllocator::Create(arena, arena_size), variables,
                                    profiler) {
    }

    RecordingMicroInterpreter(const Model *model, const MicroOpResolver &resolver,
                              RecordingMicroAllocator *allocator,
                              MicroResourceVariables *variables = nullptr,
                              midge_micro::OptionalProfiler profiler = {})
        : MicroInterpreter(model, resolver, allocator, variables, profiler),
          recording_(allocator ? allocator : &no_arena_) {
        RecordIn(&recording_->record_);
    }

    const RecordingMicroAllocator &GetMicroAllocator() const {
        return *recording_;
    }

  private:
    RecordingMicroAllocator no_arena_{nullptr, 0};
    RecordingMicroAllocator *recording_;
};

} // namespace tflite

#endif
