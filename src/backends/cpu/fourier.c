#include "backends/cpu/fourier.h"

#include "ops/signal/roots.h"
#include "steps/cpu/fourier.h"

// Fewer frames would leave most lanes idle, and longer ones would not stay in the cache.
enum { LEAST_FRAMES = 4, LONGEST_FRAME = 1 << 13 };

bool midge_is_rfft_of_frames(const midge_node *node) {
    if (node->def->code != TFL_OP_RFFT2D)
        return false;
    const midge_rfft2d_params *params = node->options;
    return params->images >= LEAST_FRAMES && params->height == 1 && params->input_height == 1 &&
           params->input_width > 0 && params->width >= 2 && params->width <= LONGEST_FRAME;
}

midge_status midge_lower_rfft_of_frames(midge_node_group *fused) {
    midge_node *node = &fused->nodes[0];
    const midge_rfft2d_params *params = node->options;
    const midge_operand operands[] = {
        midge_input_operand(node, 0), midge_output_operand(node, 0),
        midge_roots(node, params->width),
        midge_worker_scratch(node, midge_frames_scratch_bytes((size_t)params->width), true)};
    return midge_emit(node, &midge_step_vector_rfft_frames, params, sizeof *params, operands);
}
