#include "backends/cpu/maps.h"

#include "backends/cpu/binary_maps.h"
#include "backends/cpu/conversions.h"
#include "ops/elementwise/comparison.h"
#include "ops/elementwise/unary.h"

// One input ---------------------------------------------------------------------------------------

enum { OF_F32, OF_I32, OF_I64, OF_Q16, KINDS };

// The kernels of each function, in the order of the enum above.
static const uint8_t functions[][KINDS] = {
    [MIDGE_UNARY_CLAMP] = {MIDGE_MAP_CLAMP},
    [MIDGE_UNARY_LEAKY_RELU] = {MIDGE_MAP_LEAKY_RELU},
    [MIDGE_UNARY_ABS] = {MIDGE_MAP_ABS, MIDGE_MAP_ABS_I32, MIDGE_MAP_ABS_I64},
    [MIDGE_UNARY_NEG] = {MIDGE_MAP_NEG, MIDGE_MAP_NEG_I32, MIDGE_MAP_NEG_I64},
    [MIDGE_UNARY_HARD_SWISH] = {MIDGE_MAP_HARD_SWISH},
    [MIDGE_UNARY_SQUARE] = {MIDGE_MAP_SQUARE},
    [MIDGE_UNARY_SQRT] = {MIDGE_MAP_SQRT},
    [MIDGE_UNARY_RSQRT] = {MIDGE_MAP_RSQRT, [OF_Q16] = MIDGE_MAP_INTERPOLATE_BOUNDED},
    [MIDGE_UNARY_EXP] = {MIDGE_MAP_EXP, [OF_Q16] = MIDGE_MAP_INTERPOLATE},
    [MIDGE_UNARY_LOGISTIC] = {MIDGE_MAP_LOGISTIC, [OF_Q16] = MIDGE_MAP_LOGISTIC_Q16},
    [MIDGE_UNARY_TANH] = {MIDGE_MAP_TANH, [OF_Q16] = MIDGE_MAP_TANH_Q16},
    [MIDGE_UNARY_ELU] = {MIDGE_MAP_ELU},
    [MIDGE_UNARY_GELU] = {MIDGE_MAP_GELU, [OF_Q16] = MIDGE_MAP_INTERPOLATE},
    [MIDGE_UNARY_GELU_TANH] = {MIDGE_MAP_GELU_BY_TANH, [OF_Q16] = MIDGE_MAP_INTERPOLATE},
    [MIDGE_UNARY_SILU] = {MIDGE_MAP_SILU},
    [MIDGE_UNARY_LOG] = {MIDGE_MAP_LOG, [OF_Q16] = MIDGE_MAP_INTERPOLATE_BOUNDED},
    [MIDGE_UNARY_SIN] = {MIDGE_MAP_SIN},
    [MIDGE_UNARY_COS] = {MIDGE_MAP_COS},
    [MIDGE_UNARY_FLOOR] = {MIDGE_MAP_FLOOR},
    [MIDGE_UNARY_CEIL] = {MIDGE_MAP_CEIL},
    [MIDGE_UNARY_ROUND] = {MIDGE_MAP_ROUND},
    [MIDGE_UNARY_FAKE_QUANT] = {MIDGE_MAP_FAKE_QUANT},
    [MIDGE_UNARY_SIGN] = {MIDGE_MAP_SIGN, MIDGE_MAP_SIGN_I32},
    [MIDGE_UNARY_NOT] = {MIDGE_MAP_NONE},
};

static midge_map_function function_for(const midge_unary_params *params, size_t kind) {
    return (midge_map_function)functions[params->function][kind];
}

static bool maps_bytes(const midge_node *node) {
    return midge_type_in(midge_node_input(node, 0).type, MIDGE_SET_Q8) &&
           midge_type_in(midge_node_output(node, 0).type, MIDGE_SET_Q8);
}

// For a QUANTIZE of integers, or a quantised function from CLAMP to NEG.
static void find_lines(const midge_node *node, midge_map *map) {
    const midge_type from = midge_node_input(node, 0).type, to = midge_node_output(node, 0).type;
    const midge_piecewise_linear lines = midge_lines_of(node);
    // An int32 input has no widening to subtract a zero point, and may give a result of any size.
    const int32_t most = from == MIDGE_INT32 && to == MIDGE_INT32 ? -1 : MIDGE_MAX_MAP_EXPONENT;
    if ((from == MIDGE_INT32 && lines.input_zero_point) ||
        MIDGE_MAX(lines.slopes[0].magnitude.exponent, lines.slopes[1].magnitude.exponent) > most)
        return;
    map->before[0] = midge_widening(from, lines.input_zero_point);
    map->main.function = MIDGE_MAP_PIECEWISE_LINEAR;
    for (size_t i = 0; i < 2; i++) {
        map->main.numbers.slopes[i].sign = lines.slopes[i].sign;
        map->main.numbers.slopes[i].magnitude = lines.slopes[i].magnitude;
    }
    map->after = midge_saturating(to, lines.output_zero_point, lines.min, lines.max);
}

static void find_curve_q16(const midge_node *node, const midge_unary_params *params,
                           midge_map *map) {
    if (params->function == MIDGE_UNARY_SQRT) {
        const midge_tensor input = midge_node_input(node, 0);
        map->before[0] = midge_widening(MIDGE_INT16, input.zero_point);
        map->main = (midge_map_call){MIDGE_MAP_SQRT_QUANTIZED,
                                     {.scales = {input.scale, midge_node_output(node, 0).scale}}};
        map->after = midge_saturating(MIDGE_INT16, 0, INT16_MIN, INT16_MAX);
        return;
    }
    const midge_map_function function = function_for(params, OF_Q16);
    if (function != MIDGE_MAP_LOGISTIC_Q16 && function != MIDGE_MAP_TANH_Q16) {
        map->main.function = function;
        return;
    }
    const midge_sigmoid_params sigmoid = midge_sigmoid_of(node);
    if (sigmoid.multiplier <= INT16_MAX)
        map->main = (midge_map_call){function, {.sigmoid = {sigmoid.multiplier, sigmoid.shift}}};
}

static void find_function(const midge_node *node, const midge_unary_params *params,
                          midge_map *map) {
    const midge_type type = (midge_type)params->type;
    if (type == MIDGE_FLOAT32) {
        map->main = (midge_map_call){function_for(params, OF_F32),
                                     {.levels = {params->range, params->factor}}};
        if (map->main.function == MIDGE_MAP_LEAKY_RELU)
            map->main.numbers.slope = params->factor;
    } else if (type == MIDGE_BOOL) {
        map->main.function = MIDGE_MAP_NOT;
    } else if (midge_unary_is_quantized(node)) {
        if (maps_bytes(node))
            map->main.function = MIDGE_MAP_LOOK_UP;
        else if (params->function <= MIDGE_UNARY_NEG)
            find_lines(node, map);
        else
            find_curve_q16(node, params, map);
    } else if (midge_type_in(type, MIDGE_SET_SIGNED)) {
        map->before[0] = midge_widening(type, 0);
        map->main.function = function_for(params, type == MIDGE_INT64 ? OF_I64 : OF_I32);
        map->after = midge_narrowing(type);
    }
}

// Any node ----------------------------------------------------------------------------------------

static void find_select(const midge_node *node, midge_map *map) {
    static const uint8_t by_size[] = {[1] = MIDGE_MAP_SELECT_8,
                                      [2] = MIDGE_MAP_SELECT_16,
                                      [4] = MIDGE_MAP_SELECT_32,
                                      [8] = MIDGE_MAP_SELECT_64};
    const uint32_t size = midge_type_size(midge_node_output(node, 0).type);
    if (size < MIDGE_COUNT(by_size))
        *map = (midge_map){
            {(midge_map_function)by_size[size]}, .inputs = 3, .loop = midge_select_loop(node)};
}

static void find_map(const midge_node *node, midge_map *map) {
    switch (node->def->code) {
    case TFL_OP_ADD:
    case TFL_OP_ATAN2:
    case TFL_OP_BITWISE_XOR:
    case TFL_OP_DIV:
    case TFL_OP_FLOOR_DIV:
    case TFL_OP_FLOOR_MOD:
    case TFL_OP_LOGICAL_AND:
    case TFL_OP_LOGICAL_OR:
    case TFL_OP_MAXIMUM:
    case TFL_OP_MINIMUM:
    case TFL_OP_MUL:
    case TFL_OP_POW:
    case TFL_OP_PRELU:
    case TFL_OP_RIGHT_SHIFT:
    case TFL_OP_SQUARED_DIFFERENCE:
    case TFL_OP_STABLEHLO_ADD:
    case TFL_OP_STABLEHLO_AND:
    case TFL_OP_STABLEHLO_MAXIMUM:
    case TFL_OP_STABLEHLO_MINIMUM:
    case TFL_OP_STABLEHLO_MULTIPLY:
    case TFL_OP_STABLEHLO_SHIFT_LEFT:
    case TFL_OP_SUB:
        midge_find_arithmetic(node, map);
        break;
    case TFL_OP_EQUAL:
    case TFL_OP_GREATER:
    case TFL_OP_GREATER_EQUAL:
    case TFL_OP_LESS:
    case TFL_OP_LESS_EQUAL:
    case TFL_OP_NOT_EQUAL:
        midge_find_comparison(node, map);
        break;
    case TFL_OP_SELECT:
    case TFL_OP_SELECT_V2:
        find_select(node, map);
        break;
    case TFL_OP_QUANTIZE:
        if (midge_node_input(node, 0).type == MIDGE_FLOAT32)
            midge_find_conversion(node, map);
        else if (maps_bytes(node))
            map->main.function = MIDGE_MAP_LOOK_UP;
        else
            find_lines(node, map);
        break;
    case TFL_OP_CAST:
    case TFL_OP_DEQUANTIZE:
    case TFL_OP_IMAG:
    case TFL_OP_REAL:
        midge_find_conversion(node, map);
        break;
    default:
        if (midge_unary_of(node))
            find_function(node, midge_unary_of(node), map);
    }
}

bool midge_map_of(const midge_node *node, midge_map *map) {
    *map = (midge_map){.inputs = 1};
    find_map(node, map);
    return map->main.function != MIDGE_MAP_NONE;
}
