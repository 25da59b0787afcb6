#include "ops/control/call.h"

#include "graph/fold.h"
#include "graph/requantize.h"

static midge_status expect_types(midge_node *node, const midge_subgraph *subgraph, bool of_inputs,
                                 uint32_t first) {
    const char *what = of_inputs ? "inputs" : "outputs";
    const midge_vector theirs = of_inputs ? subgraph->inputs : subgraph->outputs;
    const uint32_t count = (of_inputs ? node->file.inputs : node->file.outputs).count - first;
    if (theirs.count != count)
        return midge_invalid(node, "calls subgraph %u, which has %u %s, expected %u",
                             (unsigned)subgraph->index, (unsigned)theirs.count, what,
                             (unsigned)count);
    for (uint32_t i = 0; i < count; i++) {
        const midge_tensor ours =
            of_inputs ? midge_node_input(node, first + i) : midge_node_output(node, i);
        const midge_tensor other = midge_file_tensor(subgraph, midge_vector_int32(theirs, i));
        const midge_type type = other.type;
        if (ours.type != type)
            return midge_invalid_tensor(node, &ours, "has type %s, but subgraph %u has %s for it",
                                        midge_type_name(ours.type), (unsigned)subgraph->index,
                                        midge_type_name(type));
        if (!midge_quantized_alike(&ours, &other))
            return midge_unsupported_tensor(
                node, &ours, "must have the scale and zero point that subgraph %u has for it",
                (unsigned)subgraph->index);
        if (type == MIDGE_VARIANT)
            return midge_unsupported_tensor(node, &ours,
                                            "has type variant, which is not supported");
    }
    return MIDGE_OK;
}

midge_status midge_find_call(midge_node *node, uint32_t position, uint32_t first_argument,
                             midge_call_site *site) {
    *site = (midge_call_site){.first_argument = first_argument};
    const midge_callees callees = midge_node_callees(node);
    MIDGE_TRY(midge_callee_find(node, midge_callees_at(&callees, position), &site->subgraph));
    return expect_types(node, &site->subgraph, true, first_argument);
}

midge_status midge_expect_results(midge_node *node, const midge_call_site *site) {
    return expect_types(node, &site->subgraph, false, 0);
}

static MIDGE_OWN_FRAME bool has_strings(const midge_subgraph *subgraph, midge_vector tensors) {
    for (uint32_t i = 0; i < tensors.count; i++) {
        if (midge_file_type(subgraph, midge_vector_int32(tensors, i)) == MIDGE_STRING)
            return true;
    }
    return false;
}

static MIDGE_OWN_FRAME midge_status bind_arguments(midge_node *node, const midge_call_site *site,
                                                   midge_graph *callee) {
    for (uint32_t i = 0; i < site->subgraph.inputs.count; i++)
        MIDGE_TRY(midge_callee_bind(node, callee, i,
                                    midge_node_input(node, site->first_argument + i),
                                    !site->loop_body || midge_passes_through(site->loop_body, i)));
    return MIDGE_OK;
}

midge_status midge_prepare_call(midge_node *node, const midge_call_site *site,
                                midge_callee *callee) {
    const midge_subgraph *subgraph = &site->subgraph;
    callee->graph = NULL;
    if (has_strings(subgraph, subgraph->inputs) || has_strings(subgraph, subgraph->outputs))
        return MIDGE_OK;

    const midge_scratch_mark mark = midge_mark_scratch(node->graph);
    midge_graph *graph;
    MIDGE_TRY(midge_callee_start(node, subgraph, &graph));
    MIDGE_TRY(bind_arguments(node, site, graph));
    MIDGE_TRY(midge_graph_prepare(graph));
    if (graph->awaits_data)
        midge_release_scratch(node->graph, mark);
    else
        callee->graph = graph;
    return MIDGE_OK;
}

midge_status midge_take_result_shapes(midge_node *node, midge_callee callee) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const midge_tensor result = midge_call_result(callee, i);
        MIDGE_TRY(midge_node_set_output(node, i, result.type, &result.shape));
    }
    return MIDGE_OK;
}

void midge_pass_argument(midge_callee callee, uint32_t position, midge_operand argument) {
    midge_graph *graph = callee.graph;
    midge_tensor_record *record = &graph->tensors[midge_vector_int32(graph->file.inputs, position)];
    if (record->origin == MIDGE_ORIGIN_RUNTIME)
        record->place = argument;
}

midge_operand midge_result_operand(midge_callee callee, uint32_t position) {
    return callee.graph->tensors[midge_vector_int32(callee.graph->file.outputs, position)].place;
}

midge_status midge_lower_call(midge_node *node, midge_callee callee, uint32_t first_argument) {
    for (uint32_t i = 0; i < callee.graph->file.inputs.count; i++) {
        if (!midge_node_input_is_constant(node, first_argument + i))
            midge_pass_argument(callee, i, midge_input_operand(node, first_argument + i));
    }
    MIDGE_TRY(node->emitter->lower_callee(node, callee.graph));
    for (uint32_t i = 0; i < node->file.outputs.count; i++)
        MIDGE_TRY(midge_emit_bytes(node, midge_result_operand(callee, i),
                                   midge_output_operand(node, i),
                                   midge_node_output_bytes(node, i)));
    return MIDGE_OK;
}

midge_status midge_begin_when(midge_node *node, midge_operand selector, midge_when_params test,
                              midge_block_start *block) {
    MIDGE_TRY(midge_emit(node, &midge_step_when, &test, sizeof test, &selector));
    *block = midge_begin_block(node);
    return MIDGE_OK;
}

midge_status midge_await_arguments(midge_node *node, const midge_call_site *site,
                                   midge_tensor **arguments) {
    MIDGE_TRY(midge_node_await_run(node, "calls a subgraph with sizes that depend on data"));
    const uint32_t count = site->subgraph.inputs.count;
    *arguments = midge_allocate(node->graph->memory, MIDGE_TEMPORARY, count, sizeof **arguments);
    if (!*arguments)
        return MIDGE_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        (*arguments)[i] = midge_node_input(node, site->first_argument + i);
        MIDGE_TRY(midge_node_read(node, &(*arguments)[i]));
    }
    return MIDGE_OK;
}

midge_status midge_evaluate(midge_node *node, const midge_call_site *site,
                            const midge_tensor *arguments, midge_values *results) {
    midge_evaluator *evaluator = node->graph->settings->evaluator;
    return evaluator->evaluate(evaluator, node, &site->subgraph, arguments, results);
}

midge_status midge_give_results(midge_node *node, const midge_tensor *results) {
    midge_node_finish(node);
    for (uint32_t i = 0; i < node->file.outputs.count; i++)
        MIDGE_TRY(midge_give_copy(node, i, &results[i]));
    return MIDGE_OK;
}

midge_status midge_evaluate_call(midge_node *node, const midge_call_site *site) {
    midge_tensor *arguments;
    MIDGE_TRY(midge_await_arguments(node, site, &arguments));
    midge_values results;
    midge_status status = midge_evaluate(node, site, arguments, &results);
    if (status == MIDGE_OK)
        status = midge_give_results(node, results.tensors);
    midge_values_free(&results);
    return status;
}
