// Invokes an interpreter, with an event for each node if there is a profiler.

#ifndef TENSORFLOW_LITE_MICRO_PROFILED_RUN_H_
#define TENSORFLOW_LITE_MICRO_PROFILED_RUN_H_

#include "midge/trace.h"
#include "tensorflow/lite/micro/micro_profiler_interface.h"
#include "tensorflow/lite/schema/schema_utils.h"

namespace midge_micro {

// A constructor's argument converts to this. Only a program that passes a profiler links the code
// for events, and the names of the operators.
class OptionalProfiler {
  public:
    OptionalProfiler(decltype(nullptr) /* profiler */ = nullptr) {
    }

    template <typename Profiler>
    OptionalProfiler(Profiler *profiler) : profiler_(profiler), invoke_(InvokeWithEvents) {
    }

    midge_status Invoke(midge_interpreter *net, const tflite::Model *model,
                        midge_error *error) const {
        return profiler_ ? invoke_(net, {profiler_, model, false, 0}, error)
                         : midge_invoke(net, error);
    }

  private:
    struct Events {
        tflite::MicroProfilerInterface *profiler;
        const tflite::Model *model;
        bool is_open;
        uint32_t handle;
    };

    static const char *NameOf(const tflite::Model *model, int32_t node) {
        const tflite::Operator *own =
            model->subgraphs()->Get(0)->operators()->Get(static_cast<size_t>(node));
        const tflite::OperatorCode *code = model->operator_codes()->Get(own->opcode_index());
        const tflite::BuiltinOperator builtin = tflite::GetBuiltinCode(code);
        return builtin == tflite::BuiltinOperator_CUSTOM && code->custom_code()
                   ? code->custom_code()->c_str()
                   : tflite::EnumNameBuiltinOperator(builtin);
    }

    static void Close(const Events &events) {
        if (events.is_open)
            events.profiler->EndEvent(events.handle);
    }

    static void Enter(void *user, int32_t node) {
        Events &events = *static_cast<Events *>(user);
        Close(events);
        events.handle = events.profiler->BeginEvent(NameOf(events.model, node));
        events.is_open = true;
    }

    static midge_status InvokeWithEvents(midge_interpreter *net, Events events,
                                         midge_error *error) {
        const midge_status status = midge_invoke_traced(net, Enter, &events, error);
        Close(events);
        return status;
    }

    tflite::MicroProfilerInterface *profiler_ = nullptr;
    decltype(&InvokeWithEvents) invoke_ = nullptr;
};

} // namespace midge_micro

#endif
