// LSH_PROJECTION hashes the rows of its second input to one bit for each seed in its first.

#include "ops/op.h"
#include "steps/text/hashing.h"

enum { MAX_BITS = 32 };

static midge_status prepare_lsh_projection(midge_node *node) {
    const midge_tensor seeds = midge_node_input(node, 0), weights = midge_node_input(node, 2);
    midge_tensor items = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_rank(node, &seeds, 2));
    const int32_t functions = seeds.shape.dims[0], bits = seeds.shape.dims[1];
    if (bits > MAX_BITS)
        return midge_invalid_tensor(node, &seeds, "has %d bits to a hash, expected at most %d",
                                    (int)bits, MAX_BITS);
    if (items.shape.rank == 0 || items.shape.dims[0] == 0)
        return midge_invalid_tensor(node, &items, "has no rows to hash");
    if (weights.type) {
        MIDGE_TRY(midge_expect_type(node, &weights, MIDGE_FLOAT32));
        MIDGE_TRY(midge_expect_count(node, &weights, items.shape.dims[0]));
    }
    // Strings are hashed as their raw tensor bytes, so the data is needed to know the size of a
    // row.
    if (items.type == MIDGE_STRING)
        MIDGE_TRY(midge_node_read(node, &items));

    const int32_t kind = midge_option(node, TFL_LSH_PROJECTION_OPTIONS_TYPE);
    const bool is_dense = kind == TFL_LSH_PROJECTION_TYPE_DENSE;
    if (!is_dense && kind != TFL_LSH_PROJECTION_TYPE_SPARSE)
        return midge_invalid(node, "has projection type %d, expected sparse or dense", (int)kind);
    // Empty rows all have the same hash, so without weights one row gives the same result as many.
    const int32_t item_count = items.bytes || weights.type ? items.shape.dims[0] : 1;
    const midge_shape shape = {1, {is_dense ? functions * bits : functions}};
    *(midge_lsh_params *)node->options = (midge_lsh_params){
        .output_count = (uint32_t)shape.dims[0],
        .output_bits = is_dense ? 1 : (uint32_t)bits,
        .output_offset = is_dense ? 0 : (uint32_t)((uint64_t)1 << bits),
        .item_count = (uint32_t)item_count,
        .item_bytes = (uint32_t)(items.bytes / (size_t)item_count),
    };
    return midge_node_set_output(node, 0, MIDGE_INT32, &shape);
}

static midge_status lower_lsh_projection(midge_node *node) {
    const midge_lsh_params *params = node->options;
    midge_operand operands[5];
    for (uint32_t i = 0; i < 3; i++)
        operands[i] = midge_input_operand(node, i);
    operands[3] = midge_output_operand(node, 0);
    operands[4] = midge_scratch(node, sizeof(float) + params->item_bytes);
    return midge_emit(node, &midge_step_lsh, params, sizeof *params, operands);
}

// Limits of LSH_PROJECTION: a hash has at most 32 bits. The rows that are hashed may have any type.
static const midge_op_def lsh_projection = {TFL_OP_LSH_PROJECTION,
                                            {2, 3, 1},
                                            .is_costly = true,
                                            .options_size = sizeof(midge_lsh_params),
                                            .prepare = prepare_lsh_projection};

const midge_operator midge_op_lsh_projection = {&lsh_projection, MIDGE_SET_F32,
                                                .lower = lower_lsh_projection};
