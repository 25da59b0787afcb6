// Keeps a large table compressed, where a model dequantises all of it and then picks a few rows.
// The rows are picked first, and only those are dequantised.

#include "base/shape.h"
#include "rewrite/match.h"
#include "rewrite/passes.h"

enum { LEAST_TABLE_ELEMENTS = 1 << 16 };

// Whether EMBEDDING_LOOKUP can dequantise the table itself.
static bool has_plain_row_scales(const midge_ir_tensor *table) {
    const midge_table quantization = midge_table_child(table->table, TFL_TENSOR_QUANTIZATION);
    const midge_vector zero_points =
        midge_table_vector(quantization, TFL_QUANTIZATION_PARAMETERS_ZERO_POINT);
    for (uint32_t i = 0; i < zero_points.count; i++) {
        if (midge_load_integer(MIDGE_INT64, zero_points.items, i))
            return false;
    }
    return midge_type_in(table->type, MIDGE_SET_I8 | MIDGE_SET_Q4) &&
           !midge_table_integer(quantization, TFL_QUANTIZATION_PARAMETERS_QUANTIZED_DIMENSION);
}

void midge_keep_table_compressed(midge_ir *ir, midge_ir_node *node) {
    const bool is_lookup = midge_is_replaceable(node, TFL_OP_EMBEDDING_LOOKUP);
    if (!is_lookup && !midge_is_replaceable(node, TFL_OP_GATHER))
        return;
    const uint32_t position = is_lookup;
    const midge_ir_node *dequantize = node->inputs[position]->writer;
    midge_ir_tensor *result = node->outputs[0];
    if (!dequantize || dequantize->opcode.builtin != TFL_OP_DEQUANTIZE || !dequantize->is_pure ||
        node->inputs[position]->type != MIDGE_FLOAT32 || result->type != MIDGE_FLOAT32 ||
        !result->has_shape)
        return;
    midge_ir_tensor *table = dequantize->inputs[0];
    const int32_t elements = midge_shape_count(&table->shape);
    if (!table->data || table->writer || elements < LEAST_TABLE_ELEMENTS ||
        midge_shape_count(&result->shape) > elements / 2)
        return;

    if (is_lookup && has_plain_row_scales(table)) {
        midge_ir_set_input(ir, node, position, table);
        return;
    }
    const bool is_float = midge_type_in(table->type, MIDGE_SET_F16);
    if (!is_float &&
        !(midge_type_in(table->type, MIDGE_SET_Q8) && midge_ir_scale_count(table) == 1))
        return;
    midge_ir_tensor *rows = midge_ir_tensor_like(ir, table, &result->shape);
    midge_ir_set_input(ir, node, position, table);
    midge_ir_set_output(ir, node, 0, rows);
    midge_ir_insert_before(ir, node);
    midge_ir_node *widening =
        midge_ir_add(ir, is_float ? TFL_OP_CAST : TFL_OP_DEQUANTIZE, MIDGE_IR_INPUTS(rows), result);
    if (!ir->status)
        midge_ir_move_before(ir, node, widening);
}
