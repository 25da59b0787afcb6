// Quantising the input of a hybrid layer. Layers that read the same tensor, such as the three
// projections before attention, share the result.

#ifndef MIDGE_BACKENDS_CPU_QUANTIZED_INPUT_H
#define MIDGE_BACKENDS_CPU_QUANTIZED_INPUT_H

#include "backends/cpu/cpu.h"
#include "steps/cpu/quantize_rows.h"

typedef struct midge_quantized_input {
    int32_t tensor;
    midge_kernel_rows_params params;
    midge_operand bytes;
    midge_operand formats;
} midge_quantized_input;

// The inputs that a partition has quantised most recently. It starts as zeros.
typedef struct midge_quantized_inputs {
    midge_quantized_input recent[4];
    uint32_t count; // Including those that have been replaced.
} midge_quantized_inputs;

// Gives `input` quantised in rows for the group's head, and emits a step for that if no earlier
// group has. `bytes` and `formats` stay alive until the group's last node runs.
midge_status midge_quantize_input(midge_node_group *fused, const midge_tensor *input,
                                  bool is_signed, midge_operand *bytes, midge_operand *formats);

#endif
