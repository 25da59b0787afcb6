// WHILE. The node's outputs hold the loop variables between iterations.

#include "ops/control/call.h"
#include "ops/quantized.h"

typedef struct {
    midge_callee condition;
    midge_callee body;
} while_options;

static midge_status expect_verdict(midge_node *node, const midge_tensor *condition_value) {
    if (condition_value->type == MIDGE_BOOL && midge_shape_count(&condition_value->shape) == 1)
        return MIDGE_OK;
    return midge_invalid(node, "has a condition that gives %s%p, expected one bool",
                         midge_type_name(condition_value->type),
                         midge_as_text(&condition_value->shape));
}

// Loops whose sizes change or depend on data: each iteration is planned during the run ------------

static midge_status evaluate_condition(midge_node *node, const midge_call_site *condition,
                                       const midge_tensor *values, bool *again) {
    midge_values condition_value;
    midge_status status = midge_evaluate(node, condition, values, &condition_value);
    if (status == MIDGE_OK)
        status = expect_verdict(node, condition_value.tensors);
    *again = status == MIDGE_OK && midge_integer_at(condition_value.tensors, 0);
    midge_values_free(&condition_value);
    return status;
}

static midge_status iterate(midge_node *node, const midge_call_site *condition,
                            const midge_call_site *body, midge_values *values) {
    for (;;) {
        bool again;
        MIDGE_TRY(evaluate_condition(node, condition, values->tensors, &again));
        if (!again)
            return midge_give_results(node, values->tensors);
        midge_values previous = *values;
        const midge_status status = midge_evaluate(node, body, previous.tensors, values);
        midge_values_free(&previous);
        MIDGE_TRY(status);
    }
}

static MIDGE_OWN_FRAME midge_status evaluate_loop(midge_node *node,
                                                  const midge_call_site *condition,
                                                  const midge_call_site *body) {
    midge_values values = {0};
    MIDGE_TRY(midge_await_arguments(node, body, &values.tensors));
    const midge_status status = iterate(node, condition, body, &values);
    midge_values_free(&values);
    return status;
}

// Loops with fixed sizes, which are part of the plan ----------------------------------------------

static MIDGE_OWN_FRAME bool keeps_shapes(const midge_node *node, midge_callee body) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor before = midge_node_input(node, i), after = midge_call_result(body, i);
        if (!midge_shape_equal(&before.shape, &after.shape))
            return false;
    }
    return true;
}

static MIDGE_OWN_FRAME midge_status find_calls(midge_node *node, midge_call_site *condition,
                                               midge_call_site *body) {
    MIDGE_TRY(midge_find_call(node, 0, 0, condition));
    MIDGE_TRY(midge_find_call(node, 1, 0, body));
    MIDGE_TRY(midge_expect_results(node, body));
    condition->loop_body = body->loop_body = &body->subgraph;
    if (condition->subgraph.outputs.count != 1)
        return midge_invalid(node, "has a condition with %u outputs, expected 1",
                             (unsigned)condition->subgraph.outputs.count);
    if (node->file.outputs.count != node->file.inputs.count)
        return midge_invalid(node, "has %u inputs but %u outputs",
                             (unsigned)node->file.inputs.count, (unsigned)node->file.outputs.count);
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i), output = midge_node_output(node, i);
        MIDGE_TRY(midge_expect_type(node, &output, input.type));
        MIDGE_TRY(midge_expect_same_quantization(node, &output, &input));
    }
    return MIDGE_OK;
}

static MIDGE_OWN_FRAME midge_status check_condition(midge_node *node, midge_callee condition) {
    const midge_tensor value = midge_call_result(condition, 0);
    return expect_verdict(node, &value);
}

static midge_status prepare_while(midge_node *node) {
    while_options *self = node->options;
    midge_call_site condition, body;
    MIDGE_TRY(find_calls(node, &condition, &body));
    MIDGE_TRY(midge_prepare_call(node, &condition, &self->condition));
    MIDGE_TRY(midge_prepare_call(node, &body, &self->body));
    if (!self->condition.graph || !self->body.graph || !keeps_shapes(node, self->body))
        return evaluate_loop(node, &condition, &body);
    MIDGE_TRY(check_condition(node, self->condition));
    return midge_take_result_shapes(node, self->body);
}

static MIDGE_OWN_FRAME midge_status start_values(midge_node *node, const midge_subgraph *body) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i), output = midge_node_output(node, i);
        if (midge_passes_through(body, i)) {
            MIDGE_TRY(midge_emit_same_bytes(node, &output, &input));
            continue;
        }
        const midge_operand from = midge_operand_of(node, &input);
        MIDGE_TRY(midge_emit_bytes(node, from, midge_operand_of(node, &output), output.bytes));
    }
    return MIDGE_OK;
}

static midge_status call_on_values(midge_node *node, midge_callee callee) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++)
        midge_pass_argument(callee, i, midge_output_operand(node, i));
    return node->emitter->lower_callee(node, callee.graph);
}

static MIDGE_OWN_FRAME midge_status update_values(midge_node *node, midge_callee body) {
    const uint32_t count = node->file.outputs.count;
    midge_operand *results =
        midge_allocate(node->graph->memory, MIDGE_TEMPORARY, count, sizeof *results);
    if (!results)
        return MIDGE_ERROR_MEMORY;

    // A result may be another loop variable, as in a swap. Copy such results to scratch memory
    // before any variable is overwritten.
    for (uint32_t i = 0; i < count; i++) {
        const midge_operand result = results[i] = midge_result_operand(body, i);
        if (midge_passes_through(&body.graph->file, i) || result.region < MIDGE_PENDING ||
            result.region == node->callee_memory.region)
            continue;
        const size_t bytes = midge_node_output_bytes(node, i);
        results[i] = midge_scratch(node, bytes);
        MIDGE_TRY(midge_emit_bytes(node, result, results[i], bytes));
    }
    for (uint32_t i = 0; i < count; i++) {
        const midge_tensor value = midge_node_output(node, i);
        if (!midge_passes_through(&body.graph->file, i))
            MIDGE_TRY(
                midge_emit_bytes(node, results[i], midge_operand_of(node, &value), value.bytes));
    }
    return MIDGE_OK;
}

// do { again = condition(values); if (again) values = body(values); } while (again);
static midge_status lower_while(midge_node *node) {
    const while_options *self = node->options;
    MIDGE_TRY(start_values(node, &self->body.graph->file));

    const midge_operand again = midge_scratch(node, 1);
    const midge_repeat_params repeat = {0};
    MIDGE_TRY(midge_emit(node, &midge_step_repeat, &repeat, sizeof repeat, &again));
    const midge_block_start loop = midge_begin_block(node);
    MIDGE_TRY(call_on_values(node, self->condition));
    MIDGE_TRY(midge_emit_bytes(node, midge_result_operand(self->condition, 0), again, 1));

    midge_block_start round;
    MIDGE_TRY(midge_begin_when(
        node, again, (midge_when_params){.type = MIDGE_BOOL, .min = 1, .max = 1}, &round));
    MIDGE_TRY(call_on_values(node, self->body));
    MIDGE_TRY(update_values(node, self->body));
    midge_end_block(node, round);
    midge_end_block(node, loop);
    return MIDGE_OK;
}

// Limits of WHILE: a loop whose values change shape needs the heap. Calls nest at most 16 deep.
static const midge_op_def while_def = {TFL_OP_WHILE,
                                       {0, MIDGE_ANY_COUNT, MIDGE_ANY_COUNT},
                                       .has_effects = true,
                                       .options_size = sizeof(while_options),
                                       .prepare = prepare_while};

const midge_operator midge_op_while = {&while_def, .lower = lower_while};
