// TOPK_V2: the k greatest values along the last axis, and their indices. The second input is k.

#include "ops/movement/axes.h"
#include "steps/search/search.h"

enum { TOP_VALUES, TOP_INDICES };

static midge_status prepare_topk(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor indices = midge_node_output(node, TOP_INDICES);
    int32_t last = -1, k;
    MIDGE_TRY(midge_resolve_axis(node, &input, &last));
    MIDGE_TRY(midge_read_list(node, 1, 1, &k));

    const int32_t length = input.shape.dims[last];
    midge_shape shape = input.shape;
    shape.dims[last] = MIDGE_MAX(k, 0);
    if (shape.dims[last] > length)
        return midge_invalid(node, "wants %d values from rows of %d", (int)shape.dims[last],
                             (int)length);
    const bool is_narrow = indices.type == MIDGE_INT16;
    if (is_narrow && length - 1 > INT16_MAX && midge_shape_count(&shape))
        return midge_invalid_tensor(node, &indices, "has type int16, too small for rows of %d",
                                    (int)length);
    const midge_type index_type = is_narrow ? MIDGE_INT16 : midge_index_type(&indices);
    *(midge_top_params *)node->options = (midge_top_params){
        .type = (int32_t)input.type,
        .index_type = (int32_t)index_type,
        .rows = (uint32_t)midge_shape_product(&input.shape, 0, last),
        .row_length = (uint32_t)length,
        .wanted = (uint32_t)shape.dims[last],
    };
    MIDGE_TRY(midge_node_set_output(node, TOP_VALUES, input.type, &shape));
    return midge_node_set_output(node, TOP_INDICES, index_type, &shape);
}

static midge_status lower_topk(midge_node *node) {
    const midge_top_params *params = node->options;
    const midge_operand operands[] = {midge_input_operand(node, 0),
                                      midge_output_operand(node, TOP_VALUES),
                                      midge_output_operand(node, TOP_INDICES),
                                      midge_scratch(node, params->wanted * sizeof(uint32_t))};
    return midge_emit(node, &midge_step_top, params, sizeof *params, operands);
}

static const midge_op_def topk = {TFL_OP_TOPK_V2,
                                  {2, 2, 2},
                                  .options_size = sizeof(midge_top_params),
                                  .prepare = prepare_topk,
                                  .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_topk_v2 = {&topk, MIDGE_SET_F32 | MIDGE_SET_Q8 | MIDGE_SET_SIGNED,
                                         .lower = lower_topk};
