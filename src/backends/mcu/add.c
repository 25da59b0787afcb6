// ADD without broadcasting.

#include "backends/mcu/mcu.h"
#include "midge/operators.h"
#include "ops/elementwise/binary.h"

static bool claims_add(midge_node *node) {
    const size_t bytes = midge_node_output_bytes(node, 0);
    return midge_node_input_bytes(node, 0) == bytes && midge_node_input_bytes(node, 1) == bytes;
}

static midge_status lower_mcu_add(midge_node *node) {
    const midge_mcu_addition params = {(int32_t)midge_node_output_bytes(node, 0),
                                       ((const midge_binary_params *)node->options)->numbers.q8};
    return midge_emit_binary(node, &midge_step_mcu_add, &params, sizeof params);
}

const midge_operator midge_op_add_mcu = {&midge_add_def, MIDGE_SET_I8,
                                         .backend = &midge_mcu_backend, .claims = claims_add,
                                         .lower = lower_mcu_add};
