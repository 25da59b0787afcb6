#include "graph/in_float32.h"

#include "base/shape.h"
#include "graph/emit.h"
#include "graph/stand_in.h"
#include "steps/elementwise/cast.h"

static const int16_t arithmetic[] = {
    TFL_OP_ABS,
    TFL_OP_ADD,
    TFL_OP_ADD_N,
    TFL_OP_ARG_MAX,
    TFL_OP_ARG_MIN,
    TFL_OP_ATAN2,
    TFL_OP_AVERAGE_POOL_2D,
    TFL_OP_BATCH_MATMUL,
    TFL_OP_CEIL,
    TFL_OP_CONV_2D,
    TFL_OP_CONV_3D,
    TFL_OP_CONV_3D_TRANSPOSE,
    TFL_OP_COS,
    TFL_OP_CUMSUM,
    TFL_OP_DEPTHWISE_CONV_2D,
    TFL_OP_DEQUANTIZE,
    TFL_OP_DIV,
    TFL_OP_ELU,
    TFL_OP_EQUAL,
    TFL_OP_EXP,
    TFL_OP_FAKE_QUANT,
    TFL_OP_FLOOR,
    TFL_OP_FLOOR_DIV,
    TFL_OP_FLOOR_MOD,
    TFL_OP_FULLY_CONNECTED,
    TFL_OP_GELU,
    TFL_OP_GREATER,
    TFL_OP_GREATER_EQUAL,
    TFL_OP_HARD_SWISH,
    TFL_OP_L2_NORMALIZATION,
    TFL_OP_L2_POOL_2D,
    TFL_OP_LEAKY_RELU,
    TFL_OP_LESS,
    TFL_OP_LESS_EQUAL,
    TFL_OP_LOCAL_RESPONSE_NORMALIZATION,
    TFL_OP_LOG,
    TFL_OP_LOGISTIC,
    TFL_OP_LOG_SOFTMAX,
    TFL_OP_MAXIMUM,
    TFL_OP_MAX_POOL_2D,
    TFL_OP_MEAN,
    TFL_OP_MINIMUM,
    TFL_OP_MUL,
    TFL_OP_NEG,
    TFL_OP_NOT_EQUAL,
    TFL_OP_POW,
    TFL_OP_PRELU,
    TFL_OP_QUANTIZE,
    TFL_OP_REDUCE_MAX,
    TFL_OP_REDUCE_MIN,
    TFL_OP_REDUCE_PROD,
    TFL_OP_RELU,
    TFL_OP_RELU6,
    TFL_OP_RELU_0_TO_1,
    TFL_OP_RELU_N1_TO_1,
    TFL_OP_RESIZE_BILINEAR,
    TFL_OP_ROUND,
    TFL_OP_RSQRT,
    TFL_OP_SCATTER_ND,
    TFL_OP_SIGN,
    TFL_OP_SIN,
    TFL_OP_SOFTMAX,
    TFL_OP_SQRT,
    TFL_OP_SQUARE,
    TFL_OP_SQUARED_DIFFERENCE,
    TFL_OP_STABLEHLO_ADD,
    TFL_OP_STABLEHLO_MAXIMUM,
    TFL_OP_STABLEHLO_MINIMUM,
    TFL_OP_STABLEHLO_MULTIPLY,
    TFL_OP_SUB,
    TFL_OP_SUM,
    TFL_OP_TANH,
    TFL_OP_TOPK_V2,
    TFL_OP_TRANSPOSE_CONV,
};

bool midge_is_float_arithmetic(int32_t code) {
    for (size_t i = 0; i < MIDGE_COUNT(arithmetic); i++) {
        if (arithmetic[i] == code)
            return true;
    }
    return false;
}

static bool is_narrow_float(midge_type type) {
    return midge_type_in(type, MIDGE_SET_F16);
}

uint32_t midge_find_float32_registration(const midge_settings *settings, midge_operator_key key) {
    if (!midge_is_float_arithmetic(key.opcode.builtin))
        return settings->operator_count;
    if (is_narrow_float(key.type))
        key.type = MIDGE_FLOAT32;
    if (is_narrow_float(key.weight_type))
        key.weight_type = MIDGE_FLOAT32;
    uint32_t i = midge_find_registration(settings, &key, 0);
    while (i < settings->operator_count && settings->operators[i]->backend)
        i = midge_find_registration(settings, &key, i + 1);
    return i;
}

bool midge_needs_float32(const midge_node *node) {
    const midge_graph *graph = node->graph;
    const midge_operator_key key = midge_operator_key_of(&graph->file, &node->file, node->def);
    const uint32_t registration = graph->nodes[node->index].registration;
    // Registrations match on input types only, so DEQUANTIZE to a 16-bit float needs its own test.
    const bool has_narrow_result =
        node->def->code == TFL_OP_DEQUANTIZE && is_narrow_float(midge_node_output_type(node, 0));
    return (has_narrow_result ||
            midge_find_registration(graph->settings, &key, registration) != registration) &&
           midge_is_float_arithmetic(node->def->code);
}

// DEQUANTIZE takes no float32, so its input keeps its type.
static bool needs_widening(const midge_node *node, const midge_tensor *tensor) {
    return is_narrow_float(tensor->type) &&
           (node->def->code != TFL_OP_DEQUANTIZE ||
            tensor->index != midge_vector_int32(node->file.inputs, 0));
}

midge_tensor midge_shown_tensor(const midge_node *node, int32_t index) {
    midge_tensor tensor = midge_graph_tensor(node->graph, index);
    if (node->graph->nodes[node->index].in_float32 == MIDGE_FLOAT32_SHOWN &&
        needs_widening(node, &tensor)) {
        tensor.type = MIDGE_FLOAT32;
        tensor.bytes = midge_saturate_size((uint64_t)tensor.bytes * 2);
        tensor.data = NULL;
    }
    return tensor;
}

static midge_status call_showing_float32(midge_node *node, midge_status (*call)(midge_node *)) {
    node->graph->nodes[node->index].in_float32 = MIDGE_FLOAT32_SHOWN;
    const midge_status status = call(node);
    node->graph->nodes[node->index].in_float32 = MIDGE_FLOAT32_YES;
    return status;
}

static bool has_weights(int32_t code) {
    return code == TFL_OP_BATCH_MATMUL || code == TFL_OP_CONV_2D || code == TFL_OP_CONV_3D ||
           code == TFL_OP_CONV_3D_TRANSPOSE || code == TFL_OP_DEPTHWISE_CONV_2D ||
           code == TFL_OP_FULLY_CONNECTED || code == TFL_OP_TRANSPOSE_CONV;
}

// The operator sees every float as float32, so it cannot notice that their types differ. Only
// weights and biases may have another float type than the data.
static midge_status check_float_types(const midge_node *node) {
    const midge_type type = midge_node_input_type(node, node->def->data_input);
    const uint32_t inputs = node->file.inputs.count, total = inputs + node->file.outputs.count;
    if (!midge_type_in(type, MIDGE_SET_FLOATS) || node->def->code == TFL_OP_DEQUANTIZE)
        return MIDGE_OK;
    for (uint32_t i = has_weights(node->def->code) ? inputs : 0; i < total; i++) {
        const midge_tensor tensor =
            i < inputs ? midge_node_input(node, i) : midge_node_output(node, i - inputs);
        if (tensor.type != type && midge_type_in(tensor.type, MIDGE_SET_FLOATS))
            return midge_invalid_tensor(node, &tensor, "has type %s, expected %s",
                                        midge_type_name(tensor.type), midge_type_name(type));
    }
    return MIDGE_OK;
}

midge_status midge_prepare_in_float32(midge_node *node) {
    MIDGE_TRY(check_float_types(node));
    if (!node->graph->memory->heap)
        return midge_unsupported(node, "has 16-bit floats, which needs an interpreter on the heap");
    return call_showing_float32(node, node->def->prepare);
}

static midge_status emit_float32_cast(midge_node *node, const midge_tensor *narrow,
                                      midge_operand wide, bool widens) {
    const midge_cast_params params = {
        .count = (uint32_t)midge_shape_count(&narrow->shape),
        .from = (int16_t)(widens ? narrow->type : MIDGE_FLOAT32),
        .to = (int16_t)(widens ? MIDGE_FLOAT32 : narrow->type),
    };
    const midge_operand own = midge_operand_of(node, narrow);
    const midge_operand operands[] = {widens ? own : wide, widens ? wide : own};
    return midge_emit(node, &midge_step_cast, &params, sizeof params, operands);
}

midge_status midge_lower_in_float32(midge_node *node, const midge_operator *registration) {
    midge_graph *graph = node->graph;
    const uint32_t inputs = node->file.inputs.count, total = inputs + node->file.outputs.count;
    midge_stand_in *copies = midge_allocate(graph->memory, MIDGE_TEMPORARY, total, sizeof *copies);
    if (!copies)
        return MIDGE_ERROR_MEMORY;
    uint32_t count = 0, input_count = 0;
    for (uint32_t i = 0; i < total; i++) {
        const midge_tensor tensor =
            i < inputs ? midge_node_input(node, i) : midge_node_output(node, i - inputs);
        if (!needs_widening(node, &tensor))
            continue;
        const midge_operand wide = midge_scratch(node, (uint64_t)tensor.bytes * 2);
        MIDGE_TRY(i < inputs ? emit_float32_cast(node, &tensor, wide, true) : node->emit_status);
        midge_make_stand_in(node, tensor.index, wide, &copies[count++]);
        input_count += i < inputs;
    }

    for (uint32_t i = 0; i < count; i++)
        midge_swap_stand_in(graph, &copies[i]);
    const midge_status status = call_showing_float32(node, registration->lower);
    for (uint32_t i = count; i > 0; i--)
        midge_swap_stand_in(graph, &copies[i - 1]);
    MIDGE_TRY(status);

    for (uint32_t i = input_count; i < count; i++) {
        const midge_tensor output = midge_graph_tensor(graph, copies[i].index);
        MIDGE_TRY(emit_float32_cast(node, &output, copies[i].record.place, false));
    }
    return MIDGE_OK;
}
