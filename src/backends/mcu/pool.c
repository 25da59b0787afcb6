// MAX_POOL_2D and AVERAGE_POOL_2D.

#include "ops/nn/pool.h"
#include "backends/mcu/layer.h"
#include "kernels/mcu/kernels.h"
#include "midge/operators.h"

enum { MOST_AREA = 1 << 23 }; // Keeps sums inside 32 bits.

static bool claims_pool(midge_node *node) {
    const midge_window *window = &((const midge_pool_params *)node->options)->window;
    return midge_node_output_bytes(node, 0) &&
           (int64_t)window->y.taps * window->x.taps <= MOST_AREA;
}

static midge_status lower_mcu_pool(midge_node *node, const midge_step_kind *kind) {
    const midge_pool_params *pool = node->options;
    midge_mcu_layer layer = {pool->window, pool->channels, pool->channels,
                             .numbers = midge_mcu_numbers_of(pool->output.q8, pool->output.q8)};
    const size_t rows = (size_t)MIDGE_MIN(pool->window.y.taps, pool->window.y.input);
    midge_operand operands[MIDGE_MCU_OPERANDS] = {
        [MIDGE_MCU_SCRATCH] = midge_scratch(node, rows * sizeof(midge_mcu_tap))};
    return midge_mcu_emit_layer(node, kind, &layer, sizeof layer, operands);
}

static midge_status lower_max(midge_node *node) {
    return lower_mcu_pool(node, &midge_step_mcu_max_pool);
}

static midge_status lower_average(midge_node *node) {
    return lower_mcu_pool(node, &midge_step_mcu_average_pool);
}

const midge_operator midge_op_max_pool_2d_mcu = {&midge_max_pool_2d_def, MIDGE_SET_I8,
                                                 .backend = &midge_mcu_backend,
                                                 .claims = claims_pool, .lower = lower_max};
const midge_operator midge_op_average_pool_2d_mcu = {&midge_average_pool_2d_def, MIDGE_SET_I8,
                                                     .backend = &midge_mcu_backend,
                                                     .claims = claims_pool, .lower = lower_average};
