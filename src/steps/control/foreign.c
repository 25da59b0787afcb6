#include "steps/control/foreign.h"

#include "base/error.h"
#include "base/strings.h"

_Static_assert(sizeof(midge_tensor) <= MIDGE_TENSOR_ROOM, "the array is too small");

const char midge_reason_cancelled[] = "cancelled";
const char midge_reason_needs_data[] = "needs data";

static midge_status run_describe(const midge_call *call) {
    const midge_describe_params *params = call->params;
    midge_tensor *tensor = (midge_tensor *)midge_call_operand(call, 0) + params->position;
    *tensor = (midge_tensor){params->index,        (midge_type)params->type,    "",
                             {params->shape.rank}, midge_call_operand(call, 1), params->bytes,
                             params->scale,        params->zero_point};
    bool is_empty = false;
    for (int32_t axis = 0; axis < params->shape.rank; axis++) {
        tensor->shape.dims[axis] = params->shape.dims[axis];
        is_empty = is_empty || !params->shape.dims[axis];
    }
    if (tensor->type == MIDGE_STRING && !is_empty)
        tensor->bytes = midge_strings_size(tensor->data);
    return MIDGE_OK;
}

static midge_status run_custom(const midge_call *call) {
    const midge_custom_params *params = call->params;
    const midge_custom_operator *code = call->context->custom_operators[params->number];
    midge_custom_instance *instance = midge_call_operand(call, MIDGE_CUSTOM_INSTANCE);
    const midge_string options = {midge_call_operand(call, MIDGE_CUSTOM_OPTIONS),
                                  params->options_bytes};
    const char *reason =
        code->init && !instance->owner ? code->init(code->user, options, &instance->data) : NULL;
    if (!reason) {
        instance->owner = code;
        const midge_tensor *tensors = midge_call_operand(call, MIDGE_CUSTOM_TENSORS);
        reason = code->run(&(midge_custom_call){
            .inputs = tensors,
            .outputs = tensors + params->input_count,
            .input_count = params->input_count,
            .output_count = params->output_count,
            .params = midge_call_operand(call, MIDGE_CUSTOM_PARAMS),
            .state = midge_call_operand(call, MIDGE_CUSTOM_STATE),
            .scratch = midge_call_operand(call, MIDGE_CUSTOM_SCRATCH),
            .instance = instance->data,
            .user = code->user,
        });
    }
    return reason ? midge_fail(call->context->error, midge_status_of_reason(reason), "%s", reason)
                  : MIDGE_OK;
}

const midge_step_kind midge_step_describe = {
    .run = run_describe, .name = "describe", .operand_count = 2};
const midge_step_kind midge_step_custom = {
    .run = run_custom, .name = "custom", .operand_count = MIDGE_CUSTOM_OPERANDS};
