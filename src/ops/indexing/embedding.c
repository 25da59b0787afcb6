// EMBEDDING_LOOKUP, which picks rows of a table by their ids, and EMBEDDING_LOOKUP_SPARSE, which
// combines bags of them.

#include "steps/indexing/embedding.h"
#include "ops/indexing/indexed.h"
#include "ops/movement/axes.h"
#include "ops/quantized.h"

enum { IDS };

// Checks the ids and the table, and appends the shape of a row.
static midge_status read_table(midge_node *node, uint32_t position, midge_embedding_table *found,
                               midge_shape *shape) {
    const midge_tensor ids = midge_node_input(node, IDS);
    const midge_tensor table = midge_node_input(node, position);
    MIDGE_TRY(midge_expect_type(node, &ids, MIDGE_INT32));
    MIDGE_TRY(midge_expect_rank(node, &ids, 1));
    MIDGE_TRY(midge_expect_min_rank(node, &table, 2));
    *found = (midge_embedding_table){ids.shape.dims[0], table.shape.dims[0],
                                     midge_shape_product(&table.shape, 1, table.shape.rank)};
    midge_shape_append_axes(shape, &table.shape, 1, table.shape.rank);
    return MIDGE_OK;
}

// EMBEDDING_LOOKUP --------------------------------------------------------------------------------

enum { TABLE = 1 };

static bool is_hybrid(const midge_node *node) {
    return midge_type_in(midge_node_input_type(node, TABLE), MIDGE_SET_Q8 | MIDGE_SET_Q4) &&
           midge_type_in(midge_node_output_type(node, 0), MIDGE_SET_FLOATS);
}

static midge_status read_scales(midge_node *node, const midge_tensor *table,
                                midge_embed_hybrid_params *params) {
    midge_blockwise blockwise;
    if (midge_file_blockwise(&node->graph->file, table->index, &blockwise)) {
        MIDGE_TRY(midge_expect_rank(node, table, 2));
        params->block_size = blockwise.block_size;
        params->scale_type = (int32_t)blockwise.scales.type;
        return midge_expect_blocks(node, table, &blockwise, &params->scale_stride);
    }
    MIDGE_TRY(midge_expect_channels_quantized(node, table, true));
    const midge_quantization found = midge_node_quantization(node, table);
    if (found.scales.count > 1 && found.axis != 0)
        return midge_unsupported_tensor(node, table, "has scales along axis %d, expected axis 0",
                                        (int)found.axis);
    params->block_size = params->table.row_length;
    params->scale_stride = found.scales.count > 1;
    params->scale_type = MIDGE_FLOAT32;
    return midge_expect_no_zero_points(node, table);
}

static midge_status prepare_lookup(midge_node *node) {
    const midge_tensor table = midge_node_input(node, TABLE);
    const midge_type output_type = midge_node_output_type(node, 0);
    midge_embed_hybrid_params *params = node->options;
    midge_shape shape = {.rank = 1};
    MIDGE_TRY(read_table(node, TABLE, &params->table, &shape));
    shape.dims[0] = params->table.id_count;
    if (is_hybrid(node)) {
        // The first converters to write such tables called their signed elements uint8.
        params->table_type = (int32_t)(table.type == MIDGE_UINT8 ? MIDGE_INT8 : table.type);
        params->output_type = (int32_t)output_type;
        MIDGE_TRY(read_scales(node, &table, params));
        return midge_node_set_output(node, 0, output_type, &shape);
    }
    const midge_quantization found = midge_node_quantization(node, &table);
    if (found.has_details || found.scales.count > 1)
        return midge_unsupported_tensor(
            node, &table, "has several scales, so it needs at most 8 bits and an output of floats");
    return midge_node_set_output(node, 0, table.type, &shape);
}

static midge_status move_rows(midge_node *node, midge_move_operands *ends) {
    return midge_emit_gather(node, ends, IDS, 0, 0);
}

static midge_status lower_lookup(midge_node *node) {
    if (!is_hybrid(node))
        return midge_move_elements(node, move_rows);
    const midge_tensor table = midge_node_input(node, TABLE);
    midge_blockwise blockwise;
    const midge_vector plain = midge_node_quantization(node, &table).scales;
    const midge_operand scales =
        midge_file_blockwise(&node->graph->file, table.index, &blockwise)
            ? midge_file_operand(node, blockwise.scales.data, blockwise.scales.bytes)
            : midge_file_operand(node, plain.items, plain.count * sizeof(float));
    const midge_operand operands[] = {midge_input_operand(node, IDS),
                                      midge_operand_of(node, &table), scales,
                                      midge_output_operand(node, 0)};
    return midge_emit(node, &midge_step_embed_hybrid, node->options,
                      sizeof(midge_embed_hybrid_params), operands);
}

// Limits of EMBEDDING_LOOKUP: An id that is negative or past the end fails the run. A table that is
// dequantised has no zero points.
static const midge_op_def lookup = {
    TFL_OP_EMBEDDING_LOOKUP,   {2, 2, 1},
    .data_input = TABLE,       .options_size = sizeof(midge_embed_hybrid_params),
    .prepare = prepare_lookup, .copied_inputs = MIDGE_COPIES(TABLE)};

const midge_operator midge_op_embedding_lookup = {&lookup, MIDGE_SET_MOVABLE,
                                                  .lower = lower_lookup};

// EMBEDDING_LOOKUP_SPARSE -------------------------------------------------------------------------

// The ids are the values of a sparse tensor with these indices and this dense shape. Its last axis
// is the position within a bag.
enum { EMBEDDING_INDICES = 1, DENSE_SHAPE, WEIGHTS, SPARSE_TABLE };

static midge_status read_combiner(midge_node *node, int32_t *combiner) {
    static const uint8_t combiners[] = {
        [TFL_COMBINER_TYPE_SUM] = MIDGE_COMBINE_SUM,
        [TFL_COMBINER_TYPE_MEAN] = MIDGE_COMBINE_MEAN,
        [TFL_COMBINER_TYPE_SQRTN] = MIDGE_COMBINE_SQRTN,
    };
    const int32_t code = midge_option(node, TFL_EMBEDDING_LOOKUP_SPARSE_OPTIONS_COMBINER);
    if (code < 0 || code >= (int32_t)MIDGE_COUNT(combiners))
        return midge_invalid(node, "has the combiner %d, expected SUM, MEAN or SQRTN", (int)code);
    *combiner = combiners[code];
    return MIDGE_OK;
}

static midge_status prepare_sparse(midge_node *node) {
    const midge_tensor indices = midge_node_input(node, EMBEDDING_INDICES);
    const midge_tensor weights = midge_node_input(node, WEIGHTS);
    const midge_tensor table = midge_node_input(node, SPARSE_TABLE);
    midge_embed_bags_params *params = node->options;
    midge_shape dense;
    MIDGE_TRY(read_combiner(node, &params->combiner));
    MIDGE_TRY(midge_read_extents(node, DENSE_SHAPE, &dense));
    if (dense.rank == 0)
        return midge_invalid(node, "has a dense shape without axes");
    params->bags = midge_shape_without(&dense, dense.rank - 1);

    midge_shape shape = params->bags;
    MIDGE_TRY(read_table(node, SPARSE_TABLE, &params->table, &shape));
    MIDGE_TRY(midge_expect_type(node, &table, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_type(node, &indices, MIDGE_INT32));
    MIDGE_TRY(midge_expect_shape(node, &indices,
                                 &(midge_shape){2, {params->table.id_count, dense.rank}}));
    MIDGE_TRY(midge_expect_type(node, &weights, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_count(node, &weights, params->table.id_count));
    return midge_node_set_output(node, 0, MIDGE_FLOAT32, &shape);
}

static midge_status lower_sparse(midge_node *node) {
    const midge_embed_bags_params *params = node->options;
    const uint64_t bag_count = (uint64_t)midge_shape_count(&params->bags);
    const midge_operand operands[] = {
        [MIDGE_BAGS_IDS] = midge_input_operand(node, IDS),
        [MIDGE_BAGS_INDICES] = midge_input_operand(node, EMBEDDING_INDICES),
        [MIDGE_BAGS_WEIGHTS] = midge_input_operand(node, WEIGHTS),
        [MIDGE_BAGS_TABLE] = midge_input_operand(node, SPARSE_TABLE),
        [MIDGE_BAGS_OUTPUT] = midge_output_operand(node, 0),
        [MIDGE_BAGS_SCRATCH] = midge_scratch(node, bag_count * sizeof(midge_bag)),
    };
    return midge_emit(node, &midge_step_embed_bags, params, sizeof *params, operands);
}

// Limits of EMBEDDING_LOOKUP_SPARSE: The table is float32. An id or a bag that is out of range
// fails the run.
static const midge_op_def sparse = {TFL_OP_EMBEDDING_LOOKUP_SPARSE,
                                    {5, 5, 1},
                                    .is_costly = true,
                                    .options_size = sizeof(midge_embed_bags_params),
                                    .prepare = prepare_sparse};

const midge_operator midge_op_embedding_lookup_sparse = {&sparse, MIDGE_SET(MIDGE_INT32),
                                                         .lower = lower_sparse};
