#include "backends/cpu/binary_maps.h"

#include <string.h>

#include "backends/cpu/conversions.h"
#include "ops/elementwise/binary.h"
#include "ops/elementwise/comparison.h"

enum { FOR_F32, FOR_Q8, FOR_RESCALED, FOR_I32, FOR_I64, FOR_I16, FOR_I8, FOR_U8, FOR_BOOL, KINDS };

// The kernels of each function, in the order of the enum above.
static const uint8_t arithmetic[][KINDS] = {
    [MIDGE_BINARY_ADD] = {MIDGE_MAP_ADD, MIDGE_MAP_ADD_Q8, MIDGE_MAP_ADD_RESCALED,
                          MIDGE_MAP_ADD_I32, MIDGE_MAP_ADD_I64},
    [MIDGE_BINARY_SUB] = {MIDGE_MAP_SUB, MIDGE_MAP_SUB_Q8, MIDGE_MAP_SUB_RESCALED,
                          MIDGE_MAP_SUB_I32, MIDGE_MAP_SUB_I64},
    [MIDGE_BINARY_MUL] = {MIDGE_MAP_MUL, MIDGE_MAP_MUL_Q8, MIDGE_MAP_MUL_RESCALED,
                          MIDGE_MAP_MUL_I32, MIDGE_MAP_MUL_I64},
    [MIDGE_BINARY_PRELU] = {MIDGE_MAP_PRELU, MIDGE_MAP_PRELU_Q8, MIDGE_MAP_PRELU_RESCALED},
    [MIDGE_BINARY_SQUARED_DIFFERENCE] =
        {MIDGE_MAP_SQUARED_DIFFERENCE, [FOR_RESCALED] = MIDGE_MAP_SQUARED_DIFFERENCE_RESCALED,
         MIDGE_MAP_SQUARED_DIFFERENCE_I32},
    [MIDGE_BINARY_DIV] = {MIDGE_MAP_DIV, [FOR_I32] = MIDGE_MAP_DIV_I32},
    [MIDGE_BINARY_MAXIMUM] = {MIDGE_MAP_MAXIMUM, [FOR_I32] = MIDGE_MAP_MAXIMUM_I32,
                              MIDGE_MAP_MAXIMUM_I64, MIDGE_MAP_MAXIMUM_I16, MIDGE_MAP_MAXIMUM_I8,
                              MIDGE_MAP_MAXIMUM_U8, MIDGE_MAP_OR},
    [MIDGE_BINARY_MINIMUM] = {MIDGE_MAP_MINIMUM, [FOR_I32] = MIDGE_MAP_MINIMUM_I32,
                              MIDGE_MAP_MINIMUM_I64, MIDGE_MAP_MINIMUM_I16, MIDGE_MAP_MINIMUM_I8,
                              MIDGE_MAP_MINIMUM_U8, MIDGE_MAP_AND},
    [MIDGE_BINARY_FLOOR_DIV] = {MIDGE_MAP_FLOOR_DIV, [FOR_I32] = MIDGE_MAP_FLOOR_DIV_I32,
                                MIDGE_MAP_FLOOR_DIV_I64},
    [MIDGE_BINARY_FLOOR_MOD] = {MIDGE_MAP_FLOOR_MOD, [FOR_I32] = MIDGE_MAP_FLOOR_MOD_I32,
                                MIDGE_MAP_FLOOR_MOD_I64},
    [MIDGE_BINARY_POW] = {MIDGE_MAP_POW, [FOR_I32] = MIDGE_MAP_POW_I32},
    [MIDGE_BINARY_AND] =
        {[FOR_I32] = MIDGE_MAP_AND_I32, MIDGE_MAP_AND_I64, [FOR_BOOL] = MIDGE_MAP_AND},
    [MIDGE_BINARY_XOR] = {[FOR_I32] = MIDGE_MAP_XOR_I32},
    [MIDGE_BINARY_SHIFT_LEFT] = {[FOR_I32] = MIDGE_MAP_SHIFT_LEFT_I32, MIDGE_MAP_SHIFT_LEFT_I64},
    [MIDGE_BINARY_SHIFT_RIGHT] = {[FOR_I32] = MIDGE_MAP_SHIFT_RIGHT_I32},
};

static midge_map_function kernel_for(const midge_binary_params *params, size_t kind) {
    return (midge_map_function)arithmetic[params->function][kind];
}

// Floats ------------------------------------------------------------------------------------------

// Exports write a square or a cube as a POW with a constant exponent.
static void prefer_products(const midge_node *node, midge_map *map) {
    const midge_tensor b = midge_node_input(node, 1);
    float exponent;
    if (b.bytes != sizeof exponent || !b.data || !midge_node_is_constant(node, &b))
        return;
    memcpy(&exponent, b.data, sizeof exponent);
    if (exponent == 2.0f || exponent == 3.0f) {
        map->main.function = exponent == 2.0f ? MIDGE_MAP_SQUARE : MIDGE_MAP_CUBE;
        map->inputs = 1;
    }
}

static void find_for_floats(const midge_node *node, midge_map *map) {
    const midge_binary_params *params = node->options;
    const bool is_atan2 = node->def->code == TFL_OP_ATAN2;
    map->main = (midge_map_call){is_atan2 ? MIDGE_MAP_ATAN2 : kernel_for(params, FOR_F32),
                                 {.range = params->numbers.f32}};
    if (map->main.function == MIDGE_MAP_POW)
        prefer_products(node, map);
}

// Quantised values --------------------------------------------------------------------------------

static void find_rescaled(const midge_node *node, const midge_binary_quantized *q, midge_map *map) {
    const midge_binary_params *params = node->options;
    const midge_type type = (midge_type)params->type;
    const midge_binary_multipliers by = q->multipliers;
    if (MIDGE_MAX(MIDGE_MAX(by.a.exponent, by.b.exponent), by.output.exponent) >
        MIDGE_MAX_MAP_EXPONENT)
        return;
    const int32_t shift =
        midge_binary_shift((midge_binary_function)params->function, type != MIDGE_INT16);
    const midge_type output = (midge_type)q->output_type;
    map->before[0] = midge_widening(type, q->a_zero_point);
    map->before[1] = midge_widening((midge_type)q->b_type, q->b_zero_point);
    map->main = (midge_map_call){kernel_for(params, FOR_RESCALED),
                                 {.rescaling = {by.a, by.b, by.output, shift}}};
    const int32_t lowest = (int32_t)midge_type_lowest(output),
                  highest = (int32_t)midge_type_highest(output);
    map->after =
        midge_saturating(output, q->output.zero_point, midge_clamp(q->output.min, lowest, highest),
                         midge_clamp(q->output.max, lowest, highest));
}

static void find_for_quantized_bytes(const midge_node *node, midge_map *map) {
    const midge_binary_params *params = node->options;
    const midge_binary_q8 *q = &params->numbers.q8;
    map->main = (midge_map_call){kernel_for(params, FOR_Q8), {.q8.exact = *q}};
    if (params->function <= MIDGE_BINARY_SUB)
        map->main.numbers.q8.quick =
            midge_quick_sum_of(q, params->function == MIDGE_BINARY_ADD ? 1 : -1);
    if (params->function != MIDGE_BINARY_SQUARED_DIFFERENCE)
        return;
    const int32_t flip = q->output.flip; // All three tensors have one type.
    const midge_binary_quantized widened = {
        (uint8_t)params->type,
        (uint8_t)params->type,
        (int16_t)(q->a.zero_point - flip),
        (int16_t)(q->b.zero_point - flip),
        {(int16_t)(q->output.zero_point - flip), (int16_t)(q->output.min - flip),
         (int16_t)(q->output.max - flip)},
        {q->a_multiplier, q->b_multiplier, q->output_multiplier},
    };
    find_rescaled(node, &widened, map);
}

// Plain integers ----------------------------------------------------------------------------------

static size_t kind_of_integer(midge_type type) {
    switch (type) {
    case MIDGE_BOOL:
        return FOR_BOOL;
    case MIDGE_UINT8:
        return FOR_U8;
    case MIDGE_INT8:
        return FOR_I8;
    case MIDGE_INT16:
        return FOR_I16;
    default:
        return midge_type_size(type) == sizeof(int64_t) ? FOR_I64 : FOR_I32;
    }
}

static void find_for_integers(const midge_binary_params *params, midge_map *map) {
    const midge_type type = (midge_type)params->type;
    const midge_range range = params->numbers.f32;
    const bool clamps = !midge_is_unbounded(range.min),
               is_narrow = midge_type_size(type) < sizeof(int32_t);
    // The kernels read integers of 32 and 64 bits as signed. These functions do not care.
    const bool ignores_sign = params->function <= MIDGE_BINARY_MUL ||
                              params->function == MIDGE_BINARY_AND ||
                              params->function == MIDGE_BINARY_XOR;
    const bool is_wide_unsigned = type == MIDGE_UINT32 || type == MIDGE_UINT64;
    if (type == MIDGE_UINT32 && params->function == MIDGE_BINARY_SHIFT_RIGHT) {
        map->main = (midge_map_call){MIDGE_MAP_SHIFT_RIGHT_U32, {.most_shift = 31}};
        return;
    }
    // A narrow result would have to wrap around before it is clamped.
    if ((is_wide_unsigned && (clamps || !ignores_sign)) || (is_narrow && clamps))
        return;
    map->main.function = kernel_for(params, kind_of_integer(type));
    map->main.numbers.most_shift = (int32_t)midge_type_bits(type) - 1;
    if (is_narrow && (!map->main.function || type == MIDGE_UINT16)) {
        map->before[0] = map->before[1] = midge_widening(type, 0);
        map->main.function = kernel_for(params, FOR_I32);
        map->after = midge_narrowing(type);
    } else if (clamps) {
        map->after =
            midge_saturating(type, 0, (int32_t)range.min,
                             midge_is_unbounded(range.max) ? INT32_MAX : (int32_t)range.max);
        if (type == MIDGE_INT64)
            map->after.function = MIDGE_MAP_CLAMP_I64;
    }
}

void midge_find_arithmetic(const midge_node *node, midge_map *map) {
    const midge_binary_params *params = node->options;
    const midge_type type = (midge_type)params->type;
    map->inputs = 2;
    map->loop = params->loop;
    if (type == MIDGE_FLOAT32)
        find_for_floats(node, map);
    else if (midge_applies_scales(node) && type == MIDGE_INT16)
        find_rescaled(node, &params->numbers.quantized, map);
    else if (midge_applies_scales(node))
        find_for_quantized_bytes(node, map);
    else if (midge_type_in(type, MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED | MIDGE_SET(MIDGE_BOOL)))
        find_for_integers(params, map);
}

// Comparisons -------------------------------------------------------------------------------------

static midge_map_call comparison(int32_t orders, midge_type type) {
    enum { OF_F32, OF_I32, OF_I64 };
    static const uint8_t kernels[][3] = {
        [MIDGE_ORDER_LESS] = {MIDGE_MAP_LESS, MIDGE_MAP_LESS_I32, MIDGE_MAP_LESS_I64},
        [MIDGE_ORDER_EQUAL] = {MIDGE_MAP_EQUAL, MIDGE_MAP_EQUAL_I32, MIDGE_MAP_EQUAL_I64},
        [MIDGE_ORDER_GREATER] = {MIDGE_MAP_GREATER, MIDGE_MAP_GREATER_I32, MIDGE_MAP_GREATER_I64},
        [MIDGE_ORDER_LESS | MIDGE_ORDER_EQUAL] = {MIDGE_MAP_LESS_EQUAL},
        [MIDGE_ORDER_GREATER | MIDGE_ORDER_EQUAL] = {MIDGE_MAP_GREATER_EQUAL},
    };
    const size_t kind = type == MIDGE_FLOAT32 ? OF_F32 : type == MIDGE_INT64 ? OF_I64 : OF_I32;
    // The rest are opposites: != of ==, and for integers <= of > and >= of <.
    const bool inverts = orders & MIDGE_ORDER_NONE || !kernels[orders][kind];
    const int32_t tested = inverts ? ~orders & (MIDGE_ORDER_NONE - 1) : orders;
    const bool is_bool = type == MIDGE_BOOL && tested == MIDGE_ORDER_EQUAL;
    return (midge_map_call){is_bool ? MIDGE_MAP_EQUAL_BOOL
                                    : (midge_map_function)kernels[tested][kind],
                            {.inverts = inverts}};
}

void midge_find_comparison(const midge_node *node, midge_map *map) {
    const midge_type type = midge_node_input(node, 0).type;
    if (!midge_type_in(type,
                       MIDGE_SET_F32 | MIDGE_SET_SIGNED | MIDGE_SET_Q8 | MIDGE_SET(MIDGE_BOOL)))
        return;
    const midge_compare_params params = midge_comparison_of(node);
    map->inputs = 2;
    map->loop = params.loop;
    if (params.a.scale == 1.0f && params.b.scale == 1.0f &&
        params.a.zero_point == params.b.zero_point) {
        map->main = comparison(params.orders, type);
        if (map->main.function != MIDGE_MAP_EQUAL_BOOL)
            map->before[0] = map->before[1] = midge_widening(type, 0);
        return;
    }
    map->before[0] = midge_dequantizing(type, params.a.scale, params.a.zero_point);
    map->before[1] = midge_dequantizing(type, params.b.scale, params.b.zero_point);
    if (map->before[0].function && map->before[1].function)
        map->main = comparison(params.orders, MIDGE_FLOAT32);
}
