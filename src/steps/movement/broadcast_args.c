#include "steps/movement/broadcast_args.h"

#include "base/error.h"
#include "base/type.h"

// Returns the extent of the axis `back` from the end, where 1 is the last. A missing axis gives 1.
static int64_t extent_from_end(const midge_call *call, size_t operand, int32_t back) {
    const midge_broadcast_args_params *params = call->params;
    const int32_t axis = params->ranks[operand] - back;
    return axis < 0 ? 1
                    : midge_load_integer((midge_type)params->type,
                                         midge_call_operand(call, operand), (size_t)axis);
}

static midge_status run_broadcast_args(const midge_call *call) {
    const midge_broadcast_args_params *params = call->params;
    const int32_t rank = MIDGE_MAX(params->ranks[0], params->ranks[1]);
    for (int32_t axis = 0; axis < rank; axis++) {
        const int64_t a = extent_from_end(call, 0, rank - axis);
        const int64_t b = extent_from_end(call, 1, rank - axis);
        if (a != b && a != 1 && b != 1)
            return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                              "the extents %lld and %lld do not broadcast", (long long)a,
                              (long long)b);
        midge_store_integer((midge_type)params->type, midge_call_operand(call, 2), (size_t)axis,
                            a == 1 ? b : a);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_broadcast_args = {
    .run = run_broadcast_args, .name = "broadcast_args", .operand_count = 3};
