#include "steps/reduce/accumulate.h"

#include "base/error.h"

static midge_status fold_rows(const midge_call *call, midge_fold_function function) {
    const midge_segment_params *params = call->params;
    const midge_type type = (midge_type)params->type;
    const size_t length = (size_t)params->row_length;
    const void *input = midge_call_operand(call, 0);
    const int32_t *segments = midge_call_operand(call, 1);
    void *output = midge_call_operand(call, 2);
    for (size_t row = 0; row < (size_t)params->rows; row++) {
        if (segments[row] >= params->segments)
            return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                              "row %zu is in segment %d, but there are %d", row, (int)segments[row],
                              (int)params->segments);
        for (size_t i = 0; segments[row] >= 0 && i < length; i++)
            midge_fold_into(function, type, output, (size_t)segments[row] * length + i,
                            midge_load_number(type, input, row * length + i));
    }
    return MIDGE_OK;
}

static midge_status run_fold_segments(const midge_call *call) {
    const midge_segment_params *params = call->params;
    const midge_fold_function function = (midge_fold_function)params->function;
    const midge_type type = (midge_type)params->type;
    const midge_number identity = midge_fold_identity(function, type);
    for (size_t i = 0; i < (size_t)params->segments * (size_t)params->row_length; i++)
        midge_store_number(type, midge_call_operand(call, 2), i, identity);
    // The identity of MIN and MAX is finite, and would hide an infinity. So each segment that has
    // rows starts from its last row instead.
    if (function == MIDGE_FOLD_MIN || function == MIDGE_FOLD_MAX)
        MIDGE_TRY(fold_rows(call, MIDGE_FOLD_LAST));
    return fold_rows(call, function);
}

// The element of the output that an update goes to, or -1.
static int32_t target_of(const midge_window_scatter_params *params, const void *indices,
                         int32_t update) {
    int64_t coordinates[MIDGE_MAX_RANK] = {0};
    int32_t vector = 0;
    for (int32_t i = params->update_rank - 1; i >= 0; i--) {
        const midge_update_axis axis = params->update_axes[i];
        if (axis.output_axis >= 0)
            coordinates[axis.output_axis] = update % axis.extent;
        vector += update % axis.extent * axis.index_stride;
        update /= axis.extent;
    }
    for (int32_t i = 0; i < params->vector_length; i++) {
        const int32_t index = vector + i * params->vector_stride;
        coordinates[params->vector_axes[i]] += midge_saturate(
            midge_load_integer((midge_type)params->index_type, indices, (size_t)index));
    }

    int32_t target = 0;
    for (int32_t axis = 0; axis < params->output.rank; axis++) {
        if (coordinates[axis] < 0 || coordinates[axis] >= params->output.dims[axis])
            return -1;
        target = target * params->output.dims[axis] + (int32_t)coordinates[axis];
    }
    return target;
}

static midge_status run_scatter_windows(const midge_call *call) {
    const midge_window_scatter_params *params = call->params;
    const midge_type type = (midge_type)params->type;
    const void *indices = midge_call_operand(call, 0);
    const void *updates = midge_call_operand(call, 1);
    void *output = midge_call_operand(call, 2);
    for (int32_t update = 0; update < params->update_count; update++) {
        const int32_t target = target_of(params, indices, update);
        if (target >= 0)
            midge_fold_into((midge_fold_function)params->function, type, output, (size_t)target,
                            midge_load_number(type, updates, (size_t)update));
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_fold_segments = {
    .run = run_fold_segments, .name = "fold_segments", .operand_count = 3};
const midge_step_kind midge_step_scatter_windows = {
    .run = run_scatter_windows, .name = "scatter_windows", .operand_count = 3};
