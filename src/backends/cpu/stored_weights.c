#include "backends/cpu/stored_weights.h"

#include <string.h>

#include "graph/fold.h"
#include "ops/nn/weighted.h"

midge_tensor midge_stored_weights(const midge_node *node) {
    const midge_tensor weights = midge_weighted_weights(node);
    if (weights.type != MIDGE_FLOAT32 || !midge_has_folded_writers(node->graph) ||
        midge_folded_writers(node->graph)[weights.index] == MIDGE_NO_PRODUCER)
        return weights;
    const midge_node writer =
        midge_graph_node(node->graph, midge_folded_writers(node->graph)[weights.index]);
    return writer.def->code == TFL_OP_DEQUANTIZE ? midge_node_input(&writer, 0) : weights;
}

static void subtract_128(const uint8_t *restrict from, size_t count, int8_t *restrict to) {
    for (size_t i = 0; i < count; i++)
        to[i] = (int8_t)(from[i] + INT8_MIN);
}

static inline int8_t signed_field_of(uint8_t byte, size_t bits, size_t field) {
    const int sign = 1 << (bits - 1);
    return (int8_t)(((byte >> bits * field & (2 * sign - 1)) ^ sign) - sign);
}

// The first loop goes by whole bytes, so that compilers vectorise it.
static inline void unpack_fields(size_t bits, const uint8_t *restrict from, size_t count,
                                 int8_t *restrict to) {
    const size_t fields = 8 / bits, whole = count / fields;
    for (size_t i = 0; i < whole; i++) {
        for (size_t field = 0; field < fields; field++)
            to[i * fields + field] = signed_field_of(from[i], bits, field);
    }
    for (size_t field = 0; field < count % fields; field++)
        to[whole * fields + field] = signed_field_of(from[whole], bits, field);
}

midge_status midge_read_weights(midge_node *node, const void **weights) {
    midge_tensor stored = midge_stored_weights(node);
    if (!midge_type_in(stored.type, MIDGE_SET_F16)) {
        stored = midge_weighted_weights(node);
        stored.type = (midge_type)midge_weighted_of(node)->types.weights;
    }
    MIDGE_TRY(midge_node_read(node, &stored));
    const midge_type type =
        midge_type_in(stored.type, MIDGE_SET_FLOATS) ? MIDGE_FLOAT32 : MIDGE_INT8;
    *weights = stored.data;
    if (stored.type == type && midge_is_aligned_for(type, stored.data))
        return MIDGE_OK;

    const size_t count = (size_t)midge_shape_count(&stored.shape);
    void *copy = midge_allocate(node->graph->memory, MIDGE_TEMPORARY, count, midge_type_size(type));
    if (!copy)
        return MIDGE_ERROR_MEMORY;
    *weights = copy;
    midge_cast_kernel *const *casts = midge_cpu_kernels(node)->arrays->casts;
    if (stored.type == MIDGE_FLOAT16)
        casts[MIDGE_CAST_FROM_FLOAT16](stored.data, copy, count);
    else if (stored.type == MIDGE_BFLOAT16)
        casts[MIDGE_CAST_FROM_BFLOAT16](stored.data, copy, count);
    else if (stored.type == MIDGE_UINT8)
        subtract_128(stored.data, count, copy);
    else if (stored.type == MIDGE_INT4)
        unpack_fields(4, stored.data, count, copy);
    else if (stored.type == MIDGE_INT2)
        unpack_fields(2, stored.data, count, copy);
    else
        memcpy(copy, stored.data, stored.bytes);
    return MIDGE_OK;
}
