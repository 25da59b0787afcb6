// Steps that call code from outside Midge: custom operators and plug-ins. Such code takes any
// number of tensors. So one `describe` step per tensor first fills in a midge_tensor in an array in
// scratch memory.

#ifndef MIDGE_STEPS_CONTROL_FOREIGN_H
#define MIDGE_STEPS_CONTROL_FOREIGN_H

#include "midge/custom.h"
#include "steps/step.h"

enum { MIDGE_TENSOR_ROOM = 80 }; // Enough bytes for a midge_tensor on any machine.

// The failure reason that TensorFlow Lite's operators and delegates return to cancel a run. It is
// compared by address.
extern const char midge_reason_cancelled[];

// The reason that a TensorFlow Lite operator returns if its output shapes depend on data.
extern const char midge_reason_needs_data[];

static inline midge_status midge_status_of_reason(const char *reason) {
    return reason == midge_reason_cancelled ? MIDGE_ERROR_CANCELLED : MIDGE_ERROR_MODEL;
}

typedef struct midge_describe_params {
    uint32_t position;
    int32_t index;
    int32_t type;
    uint32_t bytes;
    float scale;
    int32_t zero_point;
    midge_shape shape; // Last, so that the plan can omit the unused dims.
} midge_describe_params;

// Operands: the array, and the tensor.
extern const midge_step_kind midge_step_describe;

typedef struct midge_custom_params {
    uint32_t number; // The operator's index in the context's `custom_operators`.
    uint32_t input_count;
    uint32_t output_count;
    uint32_t options_bytes;
} midge_custom_params;

typedef struct midge_custom_instance {
    MIDGE_WIDE(const midge_custom_operator *, owner); // NULL until `init` has succeeded.
    MIDGE_WIDE(void *, data);
} midge_custom_instance;

enum {
    MIDGE_CUSTOM_TENSORS,
    MIDGE_CUSTOM_PARAMS,
    MIDGE_CUSTOM_STATE,
    MIDGE_CUSTOM_SCRATCH,
    MIDGE_CUSTOM_INSTANCE,
    MIDGE_CUSTOM_OPTIONS,
    MIDGE_CUSTOM_OPERANDS,
};

extern const midge_step_kind midge_step_custom;

#endif
