#include "steps/cpu/add.h"

#include "backends/cpu/cpu.h"
#include "ops/elementwise/binary.h"

static bool claims(midge_node *node) {
    const midge_loop *loop = &((const midge_binary_params *)node->options)->loop;
    return loop->rank == 1 && loop->axes[0].strides[0] == 1 && loop->axes[0].strides[1] == 1;
}

static midge_status lower(midge_node *node) {
    const midge_binary_params *params = node->options;
    const bool is_float = midge_node_input(node, 0).type == MIDGE_FLOAT32;
    return midge_emit_binary(node, is_float ? &midge_step_add_f32 : &midge_step_add_q8, params,
                             sizeof *params - midge_loop_unused_bytes(&params->loop));
}

const midge_operator midge_op_cpu_add_f32 = {&midge_add_def,     MIDGE_SET_F32, 0,
                                             &midge_cpu_backend, claims,        lower};
const midge_operator midge_op_cpu_add_q8 = {&midge_add_def,     MIDGE_SET_Q8, 0,
                                            &midge_cpu_backend, claims,       lower};
