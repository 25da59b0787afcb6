// Steps that call code from outside Midge: custom operators and plug-ins. Those take any number of
// tensors, so a step for each first describes it in an array in scratch memory.

#ifndef MIDGE_STEPS_CONTROL_FOREIGN_H
#define MIDGE_STEPS_CONTROL_FOREIGN_H

#include "midge/custom.h"
#include "steps/step.h"

enum { MIDGE_TENSOR_ROOM = 80 }; // For a midge_tensor on any machine.

// The reason, known by its address, with which TensorFlow Lite's operators and delegates cancel a
// run.
extern const char midge_reason_cancelled[];

// The reason with which one of its operators says that only a run can tell its outputs' shapes.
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
    midge_shape shape; // The plan leaves out the axes that it doesn't have.
} midge_describe_params;

// Operands: the array, and the tensor.
extern const midge_step_kind midge_step_describe;

typedef struct midge_custom_params {
    uint32_t number; // In the context's list.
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
