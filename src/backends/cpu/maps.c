#include "backends/cpu/maps.h"

#include "ops/elementwise/unary.h"
#include "steps/elementwise/binary.h"

#define NO_MAP MIDGE_MAP_FUNCTIONS

static const struct {
    int16_t code;
    uint8_t f32;
    uint8_t q8;
} binary_maps[] = {
    {TFL_OP_ADD, MIDGE_MAP_ADD, MIDGE_MAP_ADD_Q8},
    {TFL_OP_SUB, MIDGE_MAP_SUB, MIDGE_MAP_SUB_Q8},
    {TFL_OP_MUL, MIDGE_MAP_MUL, MIDGE_MAP_MUL_Q8},
    {TFL_OP_PRELU, MIDGE_MAP_PRELU, MIDGE_MAP_PRELU_Q8},
    {TFL_OP_DIV, MIDGE_MAP_DIV, NO_MAP},
    {TFL_OP_MAXIMUM, MIDGE_MAP_MAXIMUM, NO_MAP},
    {TFL_OP_MINIMUM, MIDGE_MAP_MINIMUM, NO_MAP},
    {TFL_OP_SQUARED_DIFFERENCE, MIDGE_MAP_SQUARED_DIFFERENCE, NO_MAP},
};

static const uint8_t unary_maps[] = {
    [MIDGE_UNARY_CLAMP] = MIDGE_MAP_CLAMP,
    [MIDGE_UNARY_LEAKY_RELU] = MIDGE_MAP_LEAKY_RELU,
    [MIDGE_UNARY_ABS] = MIDGE_MAP_ABS,
    [MIDGE_UNARY_NEG] = MIDGE_MAP_NEG,
    [MIDGE_UNARY_HARD_SWISH] = MIDGE_MAP_HARD_SWISH,
    [MIDGE_UNARY_SQUARE] = MIDGE_MAP_SQUARE,
    [MIDGE_UNARY_SQRT] = MIDGE_MAP_SQRT,
    [MIDGE_UNARY_RSQRT] = MIDGE_MAP_RSQRT,
    [MIDGE_UNARY_EXP] = MIDGE_MAP_EXP,
    [MIDGE_UNARY_LOGISTIC] = MIDGE_MAP_LOGISTIC,
    [MIDGE_UNARY_TANH] = MIDGE_MAP_TANH,
    [MIDGE_UNARY_ELU] = MIDGE_MAP_ELU,
    [MIDGE_UNARY_GELU] = MIDGE_MAP_GELU,
    [MIDGE_UNARY_GELU_TANH] = MIDGE_MAP_GELU_BY_TANH,
    [MIDGE_UNARY_SILU] = MIDGE_MAP_SILU,
    [MIDGE_UNARY_LOG] = MIDGE_MAP_LOG,
};

static bool is_q8(const midge_tensor *tensor) {
    return midge_type_in(tensor->type, MIDGE_SET_Q8);
}

static midge_map binary_map(const midge_node *node, size_t row) {
    const midge_binary_params *params = node->options;
    const midge_tensor a = midge_node_input(node, 0);
    midge_map map = {NO_MAP, .loop = &params->loop};
    if (a.type != midge_node_input(node, 1).type || a.type != midge_node_output(node, 0).type)
        return map;
    if (a.type == MIDGE_FLOAT32) {
        map.function = (midge_map_function)binary_maps[row].f32;
        map.numbers.range = params->numbers.f32;
    } else if (is_q8(&a)) {
        map.function = (midge_map_function)binary_maps[row].q8;
        map.numbers.q8.exact = params->numbers.q8;
    }
    if (map.function == MIDGE_MAP_ADD_Q8 || map.function == MIDGE_MAP_SUB_Q8)
        map.numbers.q8.quick =
            midge_quick_sum_of(&params->numbers.q8, map.function == MIDGE_MAP_ADD_Q8 ? 1 : -1);
    return map;
}

static midge_map float_map(const midge_unary_params *params) {
    if ((size_t)params->function >= MIDGE_COUNT(unary_maps))
        return (midge_map){NO_MAP};
    midge_map map = {(midge_map_function)unary_maps[params->function], {.range = params->range}};
    if (map.function == MIDGE_MAP_LEAKY_RELU)
        map.numbers.slope = params->factor;
    return map;
}

static midge_map conversion(midge_map_function function, midge_type type, float scale,
                            int32_t zero_point) {
    const uint8_t flip = type == MIDGE_INT8 ? 0x80 : 0;
    if (zero_point < -flip || zero_point > UINT8_MAX - flip)
        return (midge_map){NO_MAP};
    return (midge_map){function,
                       {.conversion = {scale, {flip, (uint8_t)(zero_point + flip), 0, UINT8_MAX}}}};
}

static midge_map requantizing(const midge_node *node, midge_map_function function,
                              const midge_tensor *bytes) {
    if (midge_node_quantization(node, bytes).scales.count != 1)
        return (midge_map){NO_MAP};
    return conversion(function, bytes->type, bytes->scale, bytes->zero_point);
}

static midge_map unary_map(const midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0), output = midge_node_output(node, 0);
    const midge_unary_params *unary = midge_unary_of(node);
    const int32_t code = node->def->code;
    if (is_q8(&input) && is_q8(&output) &&
        (unary ? midge_unary_is_quantized(node) : code == TFL_OP_QUANTIZE))
        return (midge_map){MIDGE_MAP_LOOK_UP};
    if (unary && input.type == MIDGE_FLOAT32 && output.type == MIDGE_FLOAT32)
        return float_map(unary);
    if (code == TFL_OP_QUANTIZE && input.type == MIDGE_FLOAT32 && is_q8(&output))
        return requantizing(node, MIDGE_MAP_QUANTIZE, &output);
    if (code == TFL_OP_DEQUANTIZE && is_q8(&input))
        return requantizing(node, MIDGE_MAP_DEQUANTIZE, &input);
    if (code == TFL_OP_CAST && is_q8(&input) && output.type == MIDGE_FLOAT32)
        return conversion(MIDGE_MAP_DEQUANTIZE, input.type, 1.0f, 0);
    return (midge_map){NO_MAP};
}

bool midge_map_of(const midge_node *node, midge_map *map) {
    size_t row = 0;
    while (row < MIDGE_COUNT(binary_maps) && binary_maps[row].code != node->def->code)
        row++;
    *map = row < MIDGE_COUNT(binary_maps) ? binary_map(node, row) : unary_map(node);
    return map->function != NO_MAP;
}
