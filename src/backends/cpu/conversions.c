#include "backends/cpu/conversions.h"

#include "ops/elementwise/binary.h"

enum {
    SET_INTEGERS = MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED | MIDGE_SET(MIDGE_BOOL),
    SET_QUANTIZED = MIDGE_SET_Q8 | MIDGE_SET_Q16,
};

midge_map_call midge_widening(midge_type type, int32_t zero_point) {
    static const uint8_t functions[MIDGE_TYPE_COUNT] = {
        [MIDGE_BOOL] = MIDGE_MAP_BOOL_TO_I32, [MIDGE_INT8] = MIDGE_MAP_WIDEN_I8,
        [MIDGE_UINT8] = MIDGE_MAP_WIDEN_U8,   [MIDGE_INT16] = MIDGE_MAP_WIDEN_I16,
        [MIDGE_UINT16] = MIDGE_MAP_WIDEN_U16,
    };
    return (midge_map_call){(midge_map_function)functions[type], {.integers = {zero_point}}};
}

midge_map_call midge_saturating(midge_type type, int32_t zero_point, int32_t min, int32_t max) {
    const uint32_t size = midge_type_size(type);
    return (midge_map_call){size == 1   ? MIDGE_MAP_NARROW_8
                            : size == 2 ? MIDGE_MAP_NARROW_16
                                        : MIDGE_MAP_NARROW_32,
                            {.integers = {zero_point, midge_saturate((int64_t)min - zero_point),
                                          midge_saturate((int64_t)max - zero_point)}}};
}

midge_map_call midge_narrowing(midge_type type) {
    if (midge_type_size(type) >= sizeof(int32_t))
        return (midge_map_call){MIDGE_MAP_NONE};
    return type == MIDGE_BOOL ? (midge_map_call){MIDGE_MAP_I32_TO_BOOL}
                              : midge_saturating(type, 0, INT32_MIN, INT32_MAX);
}

static bool holds(midge_type type, int32_t value) {
    return value >= midge_type_lowest(type) && value <= (int64_t)midge_type_highest(type);
}

static midge_map_call byte_conversion(midge_map_function function, midge_type type, float scale,
                                      int32_t zero_point) {
    const uint8_t flip = type == MIDGE_INT8 ? 0x80 : 0;
    return (midge_map_call){
        function, {.conversion = {scale, {flip, (uint8_t)(zero_point + flip), 0, UINT8_MAX}}}};
}

midge_map_call midge_dequantizing(midge_type type, float scale, int32_t zero_point) {
    if (!midge_type_in(type, SET_QUANTIZED) || !holds(type, zero_point))
        return (midge_map_call){MIDGE_MAP_NONE};
    if (type == MIDGE_INT16)
        return (midge_map_call){MIDGE_MAP_DEQUANTIZE_I16, {.scaling = {scale, zero_point}}};
    return byte_conversion(MIDGE_MAP_DEQUANTIZE, type, scale, zero_point);
}

static void find_quantizing(const midge_tensor *output, midge_map *map) {
    if (!midge_type_in(output->type, SET_QUANTIZED) || !holds(output->type, output->zero_point))
        return;
    if (output->type == MIDGE_INT16) {
        map->main = (midge_map_call){MIDGE_MAP_QUANTIZE_I32, {.scaling = {output->scale}}};
        map->after = midge_saturating(MIDGE_INT16, output->zero_point, INT16_MIN, INT16_MAX);
    } else {
        map->main =
            byte_conversion(MIDGE_MAP_QUANTIZE, output->type, output->scale, output->zero_point);
    }
}

// With a scale for each channel, it multiplies or divides by them, and converts with the scale 1.
// The channels must share their zero point.
static void find_by_channel(const midge_node *node, const midge_tensor *quantized, midge_map *map) {
    const midge_quantization quantization = midge_node_quantization(node, quantized);
    const int32_t channels = (int32_t)quantization.scales.count;
    const int32_t zero_point = midge_quantization_zero_point(&quantization, 0);
    for (int32_t i = 1; i < channels; i++) {
        if (midge_quantization_zero_point(&quantization, i) != zero_point)
            return;
    }
    if (channels < 2 || !holds(quantized->type, zero_point))
        return;
    midge_shape shape = quantized->shape;
    for (int32_t axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = axis == quantization.axis ? channels : 1;
    map->inputs = 2;
    map->scales = quantization.scales;
    midge_broadcast_loop(&quantized->shape, (const midge_shape *[]){&quantized->shape, &shape}, 2,
                         &map->loop);
    const bool quantizes = node->def->code == TFL_OP_QUANTIZE;
    map->main = (midge_map_call){quantizes ? MIDGE_MAP_DIV : MIDGE_MAP_MUL,
                                 {.range = {-INFINITY, INFINITY}}};
    if (quantizes)
        map->after = byte_conversion(MIDGE_MAP_QUANTIZE, quantized->type, 1.0f, zero_point);
    else
        map->before[0] = midge_dequantizing(quantized->type, 1.0f, zero_point);
}

// Casts -------------------------------------------------------------------------------------------

static void find_cast_of_floats(midge_type to, midge_map *map) {
    if (to == MIDGE_BOOL || to == MIDGE_INT64) {
        map->main.function = to == MIDGE_BOOL ? MIDGE_MAP_F32_TO_BOOL : MIDGE_MAP_F32_TO_I64;
    } else if (midge_type_in(to, SET_INTEGERS) && midge_type_highest(to) <= INT32_MAX) {
        map->main = (midge_map_call){
            MIDGE_MAP_F32_TO_I32,
            {.integers = {0, (int32_t)midge_type_lowest(to), (int32_t)midge_type_highest(to)}}};
        map->after = midge_narrowing(to);
    }
}

static void find_cast_of_64_bits(midge_type to, midge_map *map) {
    if (to == MIDGE_BOOL || to == MIDGE_FLOAT32) {
        map->main.function = to == MIDGE_BOOL ? MIDGE_MAP_I64_TO_BOOL : MIDGE_MAP_I64_TO_F32;
    } else if (midge_type_size(to) < sizeof(int64_t)) {
        map->main.function = MIDGE_MAP_I64_TO_I32;
        map->after = midge_narrowing(to);
    }
}

// These go by way of int32.
static void find_cast_of_32_bits(midge_type from, midge_type to, midge_map *map) {
    const midge_map_call widening = midge_widening(from, 0);
    if (to == MIDGE_FLOAT32 || midge_type_size(to) == sizeof(int64_t))
        map->main.function = to == MIDGE_FLOAT32 ? MIDGE_MAP_I32_TO_F32 : MIDGE_MAP_I32_TO_I64;
    else
        map->main = midge_narrowing(to);
    if (map->main.function)
        map->before[0] = widening;
    else // With nothing to widen either, copy the bits.
        map->main = widening.function ? widening : midge_saturating(to, 0, INT32_MIN, INT32_MAX);
}

static midge_map_function cast_among_floats(midge_type from, midge_type to) {
    static const uint8_t functions[MIDGE_TYPE_COUNT][2] = {
        [MIDGE_FLOAT16] = {MIDGE_MAP_FROM_FLOAT16, MIDGE_MAP_TO_FLOAT16},
        [MIDGE_BFLOAT16] = {MIDGE_MAP_FROM_BFLOAT16, MIDGE_MAP_TO_BFLOAT16},
        [MIDGE_FLOAT64] = {MIDGE_MAP_FROM_FLOAT64, MIDGE_MAP_TO_FLOAT64},
    };
    if (to == MIDGE_FLOAT32)
        return (midge_map_function)functions[from][0];
    return from == MIDGE_FLOAT32 ? (midge_map_function)functions[to][1] : MIDGE_MAP_NONE;
}

static void find_cast(midge_type from, midge_type to, midge_map *map) {
    map->main.function = cast_among_floats(from, to);
    // The kernels read integers of 32 and 64 bits as signed. That matters only beyond those bits.
    const bool needs_sign = to == MIDGE_FLOAT32 || midge_type_size(to) > midge_type_size(from);
    if (map->main.function || from == to || !midge_type_in(to, SET_INTEGERS | MIDGE_SET_F32) ||
        ((from == MIDGE_UINT32 || from == MIDGE_UINT64) && needs_sign))
        return;
    if (from == MIDGE_FLOAT32)
        find_cast_of_floats(to, map);
    else if (from == MIDGE_COMPLEX64 && to == MIDGE_FLOAT32)
        map->main.function = MIDGE_MAP_I64_TO_I32;
    else if (midge_type_in(from, SET_QUANTIZED) && to == MIDGE_FLOAT32)
        map->main = midge_dequantizing(from, 1.0f, 0);
    else if (from == MIDGE_INT64 || from == MIDGE_UINT64)
        find_cast_of_64_bits(to, map);
    else if (midge_type_in(from, SET_INTEGERS))
        find_cast_of_32_bits(from, to, map);
}

void midge_find_conversion(const midge_node *node, midge_map *map) {
    const midge_tensor input = midge_node_input(node, 0), output = midge_node_output(node, 0);
    switch (node->def->code) {
    case TFL_OP_QUANTIZE:
        if (midge_node_quantization(node, &output).scales.count == 1)
            find_quantizing(&output, map);
        else if (midge_type_in(output.type, MIDGE_SET_Q8))
            find_by_channel(node, &output, map);
        break;
    case TFL_OP_DEQUANTIZE:
        if (midge_node_quantization(node, &input).scales.count == 1)
            map->main = midge_dequantizing(input.type, input.scale, input.zero_point);
        else if (midge_type_in(input.type, SET_QUANTIZED))
            find_by_channel(node, &input, map);
        break;
    case TFL_OP_IMAG:
        if (input.type == MIDGE_COMPLEX64)
            map->main.function = MIDGE_MAP_IMAG;
        break;
    default:
        find_cast(input.type, output.type, map);
    }
}
