#include "backends/cpu/convolution_3d.h"

#include "backends/cpu/computed_weights.h"
#include "backends/cpu/stored_weights.h"
#include "backends/cpu/tiling.h"
#include "base/shape.h"
#include "ops/nn/weighted.h"
#include "steps/cpu/convolution_3d.h"
#include "steps/cpu/parts.h"

// Sets the padding along one axis, and returns the padded size.
static int64_t pad_axis(midge_convolution_3d_params *params, size_t index) {
    const midge_window_axis *axis = &params->axes[index];
    const int64_t reach = midge_window_span(axis) - 1, last = axis->output - 1;
    const int64_t before =
        params->is_transposed ? MIDGE_MAX(reach - axis->padding, 0) / axis->stride : axis->padding;
    const int64_t last_input = params->is_transposed ? (last + axis->padding) / axis->stride
                                                     : last * axis->stride + reach - before;
    const int64_t padded = before + MIDGE_MAX(last_input + 1, axis->input);
    params->before[index] = midge_saturate(before);
    params->padded[index] = midge_saturate(padded);
    return padded;
}

// Returns the bytes of the padded input. It is a double so that it cannot overflow.
static double arrange(const midge_node *node, midge_convolution_3d_params *params) {
    const midge_convolution_3d_options *options = node->options;
    *params = (midge_convolution_3d_params){options->weighted.range, options->batches,
                                            options->input_channels, options->weighted.channels,
                                            .is_transposed = options->weighted.is_transposed};
    double bytes = (double)sizeof(float) * params->batches * params->inputs;
    for (size_t i = 0; i < MIDGE_3D_AXES; i++) {
        params->axes[i] = options->axes[i];
        bytes *= (double)pad_axis(params, i);
    }
    // The results of a transposed node's tile wait in the cache until they are placed.
    enum { CACHED_FLOATS = 32 * 1024, ROW_MULTIPLE = 24 };
    const size_t multiples = CACHED_FLOATS / ROW_MULTIPLE / midge_3d_columns(params);
    params->tile_voxels = params->is_transposed
                              ? (uint32_t)midge_clamp((int32_t)multiples * ROW_MULTIPLE,
                                                      ROW_MULTIPLE, MIDGE_3D_TILE_VOXELS)
                              : MIDGE_3D_TILE_VOXELS;
    return bytes;
}

bool midge_is_convolution_3d(const midge_node *node) {
    // A huge dilation would make the padded input mostly gaps.
    enum { MOST_GROWTH = 32, ALWAYS_PADDED_BYTES = 1 << 20 };
    if (node->def != &midge_conv_3d_def && node->def != &midge_conv_3d_transpose_def)
        return false;
    const double input_bytes = (double)midge_weighted_input(node).bytes;
    if (input_bytes == 0 || !midge_weighted_weights(node).bytes)
        return false;
    midge_convolution_3d_params params;
    const double padded_bytes = arrange(node, &params);
    return padded_bytes <= (double)MOST_GROWTH * input_bytes + (double)ALWAYS_PADDED_BYTES &&
           padded_bytes <= MIDGE_MAX_TENSOR_BYTES &&
           midge_3d_panels_bytes(&params, midge_cpu_kernels(node)) <= MIDGE_MAX_TENSOR_BYTES &&
           midge_scratch_fits((double)midge_3d_scratch_bytes(&params), 1);
}

static midge_status fill_panels(midge_node *node, const midge_recipe *recipe, void *constant) {
    const void *weights;
    const void *bias;
    MIDGE_TRY(midge_read_weights(node, &weights));
    MIDGE_TRY(midge_read_bias(node, &bias));
    midge_pack_3d(recipe->argument, midge_cpu_kernels(node), weights, bias, constant);
    return MIDGE_OK;
}

midge_status midge_lower_convolution_3d(midge_node_group *fused) {
    midge_node *node = midge_last_node(fused);
    const midge_kernels *kernels = midge_cpu_kernels(node);
    const midge_tensor input = midge_weighted_input(node), output = midge_node_output(node, 0);
    const midge_tensor weights = midge_weighted_weights(node), bias = midge_weighted_bias(node);
    midge_convolution_3d_params params;
    const uint64_t padded_bytes = (uint64_t)arrange(node, &params);
    const uint64_t panels_bytes = midge_3d_panels_bytes(&params, kernels);

    // Each voxel of this tensor meets every weight.
    const midge_shape *grid = params.is_transposed ? &input.shape : &output.shape;
    const uint64_t work = (uint64_t)midge_shape_product(grid, 0, 4) * panels_bytes /
                          MIDGE_WORD_BYTES / kernels->f32->products.lanes;
    const uint32_t threads = node->graph->settings->threads;
    params.worker_bytes =
        (uint32_t)midge_round_up((size_t)midge_3d_scratch_bytes(&params), MIDGE_HEAP_ALIGNMENT);
    params.is_parallel = threads > 1 && work >= MIDGE_MIN_PARALLEL_WORK &&
                         midge_scratch_fits(params.worker_bytes, threads);

    midge_operand operands[MIDGE_3D_OPERANDS] = {{0}};
    operands[MIDGE_3D_INPUT] = midge_operand_of(node, &input);
    operands[MIDGE_3D_BIAS] = midge_operand_of(node, &bias);
    operands[MIDGE_3D_OUTPUT] = midge_operand_of(node, &output);
    if (midge_has_constant_weights(node)) {
        operands[MIDGE_3D_PANELS] =
            midge_derive(node, &(midge_recipe){fill_panels, &params, midge_kernels_number(kernels),
                                               (size_t)panels_bytes});
    } else {
        operands[MIDGE_3D_WEIGHTS] = midge_operand_of(node, &weights);
        operands[MIDGE_3D_PANELS] = midge_scratch(node, panels_bytes);
    }
    if (padded_bytes > input.bytes)
        operands[MIDGE_3D_PADDED] = midge_scratch(node, padded_bytes);
    operands[MIDGE_3D_SCRATCH] =
        midge_worker_scratch(node, params.worker_bytes, params.is_parallel);
    MIDGE_TRY(midge_emit(node, &midge_step_convolution_3d, &params, sizeof params, operands));
    return midge_redo_non_finite(node);
}
