// NON_MAX_SUPPRESSION_V4, and V5, which adds a sigma for soft suppression and gives scores too.

#include "ops/movement/axes.h"
#include "steps/detection/box.h"
#include "steps/detection/suppression.h"

enum { BOXES, BOX_SCORES, MAX_OUTPUTS, OVERLAP_LIMIT, SCORE_LIMIT, SIGMA };
enum { KEPT_INDICES, KEPT_SCORES }; // The count comes last.

static bool is_soft(const midge_node *node) {
    return node->def->code == TFL_OP_NON_MAX_SUPPRESSION_V5;
}

static midge_status prepare_non_max_suppression(midge_node *node) {
    const midge_tensor boxes = midge_node_input(node, BOXES);
    const midge_tensor scores = midge_node_input(node, BOX_SCORES);
    MIDGE_TRY(midge_expect_type(node, &scores, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_rank(node, &scores, 1));
    MIDGE_TRY(midge_expect_shape(node, &boxes,
                                 &(midge_shape){2, {scores.shape.dims[0], MIDGE_BOX_COORDINATES}}));
    for (uint32_t i = OVERLAP_LIMIT; i < node->file.inputs.count; i++) {
        const midge_tensor setting = midge_node_input(node, i);
        MIDGE_TRY(midge_expect_type(node, &setting, MIDGE_FLOAT32));
        MIDGE_TRY(midge_expect_count(node, &setting, 1));
    }

    midge_shape list = {.rank = 1};
    MIDGE_TRY(midge_read_list(node, MAX_OUTPUTS, 1, list.dims));
    MIDGE_TRY(midge_node_set_output(node, KEPT_INDICES, MIDGE_INT32, &list));
    if (is_soft(node))
        MIDGE_TRY(midge_node_set_output(node, KEPT_SCORES, MIDGE_FLOAT32, &list));
    return midge_node_set_output(node, node->file.outputs.count - 1, MIDGE_INT32,
                                 &(midge_shape){0});
}

static midge_status lower_non_max_suppression(midge_node *node) {
    const midge_tensor scores = midge_node_input(node, BOX_SCORES);
    const midge_suppression_params params = {
        .box_count = (uint32_t)scores.shape.dims[0],
        .wanted = (uint32_t)midge_node_output_shape(node, KEPT_INDICES).dims[0],
    };
    midge_operand operands[MIDGE_SUPPRESS_OPERANDS] = {
        [MIDGE_SUPPRESS_BOXES] = midge_input_operand(node, BOXES),
        [MIDGE_SUPPRESS_SCORES] = midge_input_operand(node, BOX_SCORES),
        [MIDGE_SUPPRESS_OVERLAP_LIMIT] = midge_input_operand(node, OVERLAP_LIMIT),
        [MIDGE_SUPPRESS_SCORE_LIMIT] = midge_input_operand(node, SCORE_LIMIT),
        [MIDGE_SUPPRESS_OUTPUT_INDICES] = midge_output_operand(node, KEPT_INDICES),
        [MIDGE_SUPPRESS_OUTPUT_COUNT] = midge_output_operand(node, node->file.outputs.count - 1),
    };
    if (is_soft(node)) {
        operands[MIDGE_SUPPRESS_SIGMA] = midge_input_operand(node, SIGMA);
        operands[MIDGE_SUPPRESS_OUTPUT_SCORES] = midge_output_operand(node, KEPT_SCORES);
    }
    for (size_t i = MIDGE_SUPPRESS_QUEUE; i < MIDGE_SUPPRESS_OPERANDS; i++)
        operands[i] = midge_scratch(node, scores.bytes);
    return midge_emit(node, &midge_step_suppress, &params, sizeof params, operands);
}

static const midge_op_def hard = {TFL_OP_NON_MAX_SUPPRESSION_V4,
                                  {5, 5, 2},
                                  .is_costly = true,
                                  .prepare = prepare_non_max_suppression};
static const midge_op_def soft = {TFL_OP_NON_MAX_SUPPRESSION_V5,
                                  {6, 6, 3},
                                  .is_costly = true,
                                  .prepare = prepare_non_max_suppression};

const midge_operator midge_op_non_max_suppression_v4 = {&hard, MIDGE_SET_F32,
                                                        .lower = lower_non_max_suppression};
const midge_operator midge_op_non_max_suppression_v5 = {&soft, MIDGE_SET_F32,
                                                        .lower = lower_non_max_suppression};
