#include "ops/reduce/function.h"

#include "graph/callee.h"
#include "ops/quantized.h"

midge_fold_function midge_function_of(const midge_node *node) {
    switch (node->def->code) {
    case TFL_OP_REDUCE_PROD:
    case TFL_OP_UNSORTED_SEGMENT_PROD:
        return MIDGE_FOLD_MUL;
    case TFL_OP_REDUCE_MIN:
    case TFL_OP_ARG_MIN:
    case TFL_OP_UNSORTED_SEGMENT_MIN:
        return MIDGE_FOLD_MIN;
    case TFL_OP_REDUCE_MAX:
    case TFL_OP_ARG_MAX:
    case TFL_OP_UNSORTED_SEGMENT_MAX:
        return MIDGE_FOLD_MAX;
    case TFL_OP_REDUCE_ALL:
        return MIDGE_FOLD_ALL;
    case TFL_OP_REDUCE_ANY:
        return MIDGE_FOLD_ANY;
    default:
        return MIDGE_FOLD_ADD;
    }
}

static bool has_fused_activation(const midge_file_node *node, midge_field field) {
    return midge_table_integer(midge_file_options(node, field), field) != TFL_ACTIVATION_NONE;
}

midge_status midge_read_body_function(midge_node *node, midge_field field, int32_t *function) {
    static const int16_t spellings[][2] = {
        [MIDGE_FOLD_ADD] = {TFL_OP_ADD, TFL_OP_STABLEHLO_ADD},
        [MIDGE_FOLD_MUL] = {TFL_OP_MUL, TFL_OP_STABLEHLO_MULTIPLY},
        [MIDGE_FOLD_MIN] = {TFL_OP_MINIMUM, TFL_OP_STABLEHLO_MINIMUM},
        [MIDGE_FOLD_MAX] = {TFL_OP_MAXIMUM, TFL_OP_STABLEHLO_MAXIMUM},
        [MIDGE_FOLD_ALL] = {TFL_OP_LOGICAL_AND, TFL_OP_STABLEHLO_AND},
        [MIDGE_FOLD_ANY] = {TFL_OP_LOGICAL_OR, TFL_OP_STABLEHLO_OR},
    };
    midge_subgraph body;
    MIDGE_TRY(midge_callee_find(node, midge_option(node, field), &body));
    *function = MIDGE_FOLD_LAST;
    if (body.nodes.count == 0)
        return MIDGE_OK;

    const midge_file_node first = midge_file_node_at(&body, 0);
    const int32_t code = midge_file_opcode(body.file, first.opcode_index).builtin;
    if (has_fused_activation(&first, TFL_ADD_OPTIONS_FUSED_ACTIVATION_FUNCTION) ||
        has_fused_activation(&first, TFL_MUL_OPTIONS_FUSED_ACTIVATION_FUNCTION))
        return midge_unsupported(node, "has a body with a fused activation");
    for (*function = 0; *function < (int32_t)MIDGE_COUNT(spellings); ++*function) {
        if (body.nodes.count == 1 &&
            (code == spellings[*function][0] || code == spellings[*function][1]))
            return MIDGE_OK;
    }
    return midge_unsupported(
        node, "has a body that is not a single ADD, MUL, MINIMUM, MAXIMUM, AND or OR");
}

midge_status midge_expect_foldable(midge_node *node, int32_t function) {
    if (function == MIDGE_FOLD_MIN || function == MIDGE_FOLD_MAX || function == MIDGE_FOLD_LAST)
        return MIDGE_OK;
    return midge_expect_scale_throughout(
        node, function == MIDGE_FOLD_ADD ? midge_node_output_scale(node, 0) : 1.0f);
}
