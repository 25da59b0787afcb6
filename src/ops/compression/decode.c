// TFLM_DECODE. Each output is decoded from two inputs: a bit stream, and a header followed by a
// table. The file declares the output's shape.

#include "steps/compression/decode.h"
#include "ops/op.h"

// Byte offsets in the header.
enum { METHOD, VERSION, METHOD_VERSION = 4, OPTIONS, STRIDE, HEADER_BYTES = 16 };

typedef struct {
    midge_decode_params params;
    midge_decode_sources sources;
} decoding;

static midge_status read_header(midge_node *node, const midge_tensor *table,
                                const midge_tensor *output, midge_decode_params *params) {
    const uint8_t *header = table->data;
    if (table->bytes < HEADER_BYTES)
        return midge_invalid_tensor(node, table, "has %zu bytes, expected a header of %d",
                                    table->bytes, HEADER_BYTES);
    if (header[METHOD] > MIDGE_DECODE_PRUNED || header[VERSION] != 1 || header[METHOD_VERSION] != 1)
        return midge_unsupported_tensor(
            node, table, "has method %d in version %d.%d, expected 0, 1 or 2 in version 1.1",
            header[METHOD], header[VERSION], header[METHOD_VERSION]);

    params->method = header[METHOD];
    if (params->method == MIDGE_DECODE_LOOKUP) {
        params->width = header[OPTIONS] & 7;
        params->stride = header[STRIDE];
        if (params->width == 0)
            return midge_invalid_tensor(node, table, "asks for indices of 0 bits");
    } else if (params->method == MIDGE_DECODE_HUFFMAN) {
        const bool is_wide = header[OPTIONS] & 1;
        params->width = (uint8_t)((header[OPTIONS] >> 4) + 1);
        params->stride = is_wide ? sizeof(uint32_t) : sizeof(uint16_t);
        if (!is_wide || output->type != MIDGE_INT16)
            MIDGE_TRY(midge_expect_type(node, output, MIDGE_INT8));
    }
    return MIDGE_OK;
}

static midge_status describe_decoding(midge_node *node, uint32_t position, decoding *found) {
    const midge_subgraph *file = &node->graph->file;
    const midge_tensor output = midge_node_output(node, position);
    midge_tensor inputs[2];
    for (uint32_t i = 0; i < 2; i++) {
        inputs[i] = midge_file_tensor(file, midge_node_input_index(node, 2 * position + i));
        if (!inputs[i].data && inputs[i].bytes)
            return midge_invalid_tensor(node, &inputs[i], "is not a dense constant of the file");
    }
    if (!midge_type_in(output.type, MIDGE_SET_PLAIN) || midge_type_bits(output.type) > 64)
        return midge_unsupported_tensor(node, &output, "has type %s, which cannot be decoded",
                                        midge_type_name(output.type));

    // Loading the file has checked the scales and zero points against the shape, unless the
    // quantisation has `details`, which override them.
    midge_quantization quantization = midge_node_quantization(node, &output);
    if (quantization.has_details || quantization.scales.count == 0)
        quantization = (midge_quantization){.axis = 0};
    const uint32_t channels = MIDGE_MAX(quantization.scales.count, 1);
    const int32_t run_axis = channels > 1 ? quantization.axis + 1 : 0;
    const bool has_zero_point = midge_type_in(output.type, MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED);
    found->params = (midge_decode_params){
        .stream_bytes = (uint32_t)inputs[0].bytes,
        .count = (uint32_t)midge_shape_count(&output.shape),
        .channels = channels,
        .channel_run = (uint32_t)midge_shape_product(&output.shape, run_axis, output.shape.rank),
        .zero_point_count = has_zero_point ? quantization.zero_points.count : 0,
        .type = (uint8_t)output.type,
    };
    MIDGE_TRY(read_header(node, &inputs[1], &output, &found->params));
    found->params.table_bytes = (uint32_t)inputs[1].bytes - HEADER_BYTES;
    found->sources =
        (midge_decode_sources){inputs[0].data, (const uint8_t *)inputs[1].data + HEADER_BYTES,
                               quantization.zero_points.items};
    return MIDGE_OK;
}

static midge_status prepare_decode(midge_node *node) {
    const uint32_t outputs = node->file.outputs.count;
    if (node->file.inputs.count != 2 * outputs)
        return midge_invalid(node, "has %u inputs and %u outputs, expected two inputs for each",
                             (unsigned)node->file.inputs.count, (unsigned)outputs);
    for (uint32_t i = 0; i < outputs; i++) {
        const midge_tensor output = midge_node_output(node, i);
        decoding found;
        MIDGE_TRY(describe_decoding(node, i, &found));
        if (!midge_decode(&found.params, found.sources, NULL))
            return midge_invalid_tensor(node, &output,
                                        "has shape %p, but its stream or its table ends too soon",
                                        midge_as_text(&output.shape));
        MIDGE_TRY(midge_node_set_output(node, i, output.type, &output.shape));
    }
    return MIDGE_OK;
}

static midge_status lower_decode(midge_node *node) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        decoding found;
        MIDGE_TRY(describe_decoding(node, i, &found));
        const midge_operand operands[] = {
            midge_file_operand(node, found.sources.stream, found.params.stream_bytes),
            midge_file_operand(node, found.sources.table, found.params.table_bytes),
            midge_file_operand(node, found.sources.zero_points,
                               found.params.zero_point_count * sizeof(int64_t)),
            midge_output_operand(node, i),
        };
        MIDGE_TRY(
            midge_emit(node, &midge_step_decode, &found.params, sizeof found.params, operands));
    }
    return MIDGE_OK;
}

// Limits of TFLM_DECODE: the methods are lookup tables, Huffman codes and pruning. The older
// COMPRESSION_METADATA, which needs no operator, is refused.
static const midge_op_def decode = {
    TFL_OP_CUSTOM,        {2, MIDGE_ANY_COUNT, MIDGE_ANY_COUNT}, .expands_weights = true,
    .saves_memory = true, .custom_name = "TFLM_DECODE",          .prepare = prepare_decode,
};

const midge_operator midge_op_tflm_decode = {&decode, .lower = lower_decode};
