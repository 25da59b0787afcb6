// The element-wise kernels for integers and bools, and those that compare and cast.

#include <math.h>

#include "base/type.h"
#include "maps.h"

typedef enum {
    ADD,
    SUB,
    MUL,
    MAXIMUM,
    MINIMUM,
    AND,
    XOR,
    NOT,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SQUARED_DIFFERENCE,
    POW,
    ABS,
    NEG,
    SIGN,
    WIDEN,
    CLAMP,
    SELECT,
    IMAG,
    CAST,
    TRUNCATE,
    DIV,
    FLOOR_DIV,
    FLOOR_MOD,
    LESS,
    GREATER,
    EQUAL,
    LESS_EQUAL,
    GREATER_EQUAL,
} operation;

typedef struct {
    operation operation;
    size_t inputs;
    midge_type from; // SELECT's other two inputs have the output's type.
    midge_type to;
} signature;

static const signature signatures[] = {
    [MIDGE_MAP_ADD_I32] = {ADD, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_SUB_I32] = {SUB, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_MUL_I32] = {MUL, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_MAXIMUM_I32] = {MAXIMUM, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_MINIMUM_I32] = {MINIMUM, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_AND_I32] = {AND, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_SHIFT_LEFT_I32] = {SHIFT_LEFT, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_FLOOR_DIV_I32] = {FLOOR_DIV, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_FLOOR_MOD_I32] = {FLOOR_MOD, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_DIV_I32] = {DIV, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_POW_I32] = {POW, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_SQUARED_DIFFERENCE_I32] = {SQUARED_DIFFERENCE, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_XOR_I32] = {XOR, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_SHIFT_RIGHT_I32] = {SHIFT_RIGHT, 2, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_SHIFT_RIGHT_U32] = {SHIFT_RIGHT, 2, MIDGE_UINT32, MIDGE_UINT32},
    [MIDGE_MAP_ABS_I32] = {ABS, 1, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_NEG_I32] = {NEG, 1, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_SIGN_I32] = {SIGN, 1, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_ADD_I64] = {ADD, 2, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_SUB_I64] = {SUB, 2, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_MUL_I64] = {MUL, 2, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_MAXIMUM_I64] = {MAXIMUM, 2, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_MINIMUM_I64] = {MINIMUM, 2, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_AND_I64] = {AND, 2, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_SHIFT_LEFT_I64] = {SHIFT_LEFT, 2, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_FLOOR_DIV_I64] = {FLOOR_DIV, 2, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_FLOOR_MOD_I64] = {FLOOR_MOD, 2, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_ABS_I64] = {ABS, 1, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_NEG_I64] = {NEG, 1, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_CLAMP_I64] = {CLAMP, 1, MIDGE_INT64, MIDGE_INT64},
    [MIDGE_MAP_MAXIMUM_I16] = {MAXIMUM, 2, MIDGE_INT16, MIDGE_INT16},
    [MIDGE_MAP_MINIMUM_I16] = {MINIMUM, 2, MIDGE_INT16, MIDGE_INT16},
    [MIDGE_MAP_MAXIMUM_I8] = {MAXIMUM, 2, MIDGE_INT8, MIDGE_INT8},
    [MIDGE_MAP_MINIMUM_I8] = {MINIMUM, 2, MIDGE_INT8, MIDGE_INT8},
    [MIDGE_MAP_MAXIMUM_U8] = {MAXIMUM, 2, MIDGE_UINT8, MIDGE_UINT8},
    [MIDGE_MAP_MINIMUM_U8] = {MINIMUM, 2, MIDGE_UINT8, MIDGE_UINT8},
    [MIDGE_MAP_AND] = {AND, 2, MIDGE_BOOL, MIDGE_BOOL},
    [MIDGE_MAP_OR] = {MAXIMUM, 2, MIDGE_BOOL, MIDGE_BOOL},
    [MIDGE_MAP_NOT] = {NOT, 1, MIDGE_BOOL, MIDGE_BOOL},
    [MIDGE_MAP_LESS_EQUAL] = {LESS_EQUAL, 2, MIDGE_FLOAT32, MIDGE_BOOL},
    [MIDGE_MAP_GREATER_EQUAL] = {GREATER_EQUAL, 2, MIDGE_FLOAT32, MIDGE_BOOL},
    [MIDGE_MAP_LESS] = {LESS, 2, MIDGE_FLOAT32, MIDGE_BOOL},
    [MIDGE_MAP_GREATER] = {GREATER, 2, MIDGE_FLOAT32, MIDGE_BOOL},
    [MIDGE_MAP_EQUAL] = {EQUAL, 2, MIDGE_FLOAT32, MIDGE_BOOL},
    [MIDGE_MAP_LESS_I32] = {LESS, 2, MIDGE_INT32, MIDGE_BOOL},
    [MIDGE_MAP_GREATER_I32] = {GREATER, 2, MIDGE_INT32, MIDGE_BOOL},
    [MIDGE_MAP_EQUAL_I32] = {EQUAL, 2, MIDGE_INT32, MIDGE_BOOL},
    [MIDGE_MAP_LESS_I64] = {LESS, 2, MIDGE_INT64, MIDGE_BOOL},
    [MIDGE_MAP_GREATER_I64] = {GREATER, 2, MIDGE_INT64, MIDGE_BOOL},
    [MIDGE_MAP_EQUAL_I64] = {EQUAL, 2, MIDGE_INT64, MIDGE_BOOL},
    [MIDGE_MAP_EQUAL_BOOL] = {EQUAL, 2, MIDGE_BOOL, MIDGE_BOOL},
    [MIDGE_MAP_SELECT_8] = {SELECT, 3, MIDGE_BOOL, MIDGE_INT8},
    [MIDGE_MAP_SELECT_16] = {SELECT, 3, MIDGE_BOOL, MIDGE_INT16},
    [MIDGE_MAP_SELECT_32] = {SELECT, 3, MIDGE_BOOL, MIDGE_INT32},
    [MIDGE_MAP_SELECT_64] = {SELECT, 3, MIDGE_BOOL, MIDGE_INT64},
    [MIDGE_MAP_WIDEN_I8] = {WIDEN, 1, MIDGE_INT8, MIDGE_INT32},
    [MIDGE_MAP_WIDEN_U8] = {WIDEN, 1, MIDGE_UINT8, MIDGE_INT32},
    [MIDGE_MAP_WIDEN_I16] = {WIDEN, 1, MIDGE_INT16, MIDGE_INT32},
    [MIDGE_MAP_WIDEN_U16] = {WIDEN, 1, MIDGE_UINT16, MIDGE_INT32},
    [MIDGE_MAP_NARROW_8] = {CLAMP, 1, MIDGE_INT32, MIDGE_INT8},
    [MIDGE_MAP_NARROW_16] = {CLAMP, 1, MIDGE_INT32, MIDGE_INT16},
    [MIDGE_MAP_NARROW_32] = {CLAMP, 1, MIDGE_INT32, MIDGE_INT32},
    [MIDGE_MAP_BOOL_TO_I32] = {CAST, 1, MIDGE_BOOL, MIDGE_INT32},
    [MIDGE_MAP_I32_TO_BOOL] = {CAST, 1, MIDGE_INT32, MIDGE_BOOL},
    [MIDGE_MAP_I32_TO_I64] = {CAST, 1, MIDGE_INT32, MIDGE_INT64},
    [MIDGE_MAP_I32_TO_F32] = {CAST, 1, MIDGE_INT32, MIDGE_FLOAT32},
    [MIDGE_MAP_I64_TO_BOOL] = {CAST, 1, MIDGE_INT64, MIDGE_BOOL},
    [MIDGE_MAP_I64_TO_I32] = {CAST, 1, MIDGE_INT64, MIDGE_INT32},
    [MIDGE_MAP_I64_TO_F32] = {CAST, 1, MIDGE_INT64, MIDGE_FLOAT32},
    [MIDGE_MAP_F32_TO_BOOL] = {CAST, 1, MIDGE_FLOAT32, MIDGE_BOOL},
    [MIDGE_MAP_F32_TO_I32] = {TRUNCATE, 1, MIDGE_FLOAT32, MIDGE_INT32},
    [MIDGE_MAP_F32_TO_I64] = {CAST, 1, MIDGE_FLOAT32, MIDGE_INT64},
    [MIDGE_MAP_IMAG] = {IMAG, 1, MIDGE_INT64, MIDGE_INT32},
};

static int64_t divide(operation what, int64_t x, int64_t y) {
    if (y == -1)
        return what == FLOOR_MOD ? 0 : (int64_t)(0 - (uint64_t)x);
    const bool rounds_up = x % y != 0 && (x % y < 0) != (y < 0);
    return what == FLOOR_MOD ? x % y + (rounds_up ? y : 0)
                             : x / y - (what == FLOOR_DIV && rounds_up);
}

static uint64_t power(uint64_t base, uint64_t exponent) {
    uint64_t result = 1;
    for (int bit = 30; bit >= 0; bit--)
        result = result * result * (exponent >> bit & 1 ? base : 1);
    return result;
}

static uint64_t of_integers(operation what, const int64_t values[3],
                            const midge_map_numbers *numbers) {
    const int64_t x = values[0], y = values[1];
    const uint64_t a = (uint64_t)x, b = (uint64_t)y;
    const midge_integer_format format = numbers->integers;
    const int64_t max = format.max == INT32_MAX ? INT64_MAX : format.max;
    switch (what) {
    case ADD:
        return a + b;
    case SUB:
        return a - b;
    case MUL:
        return a * b;
    case MAXIMUM:
        return x > y ? a : b;
    case MINIMUM:
        return x < y ? a : b;
    case AND:
        return a & b;
    case XOR:
        return a ^ b;
    case NOT:
        return !a;
    case SHIFT_LEFT:
        return b < 64 ? a << b : 0;
    case SHIFT_RIGHT:
        return (uint64_t)(x >> MIDGE_MIN(MIDGE_MAX(y, 0), numbers->most_shift));
    case SQUARED_DIFFERENCE:
        return (a - b) * (a - b);
    case POW:
        return power(a, b);
    case ABS:
        return x < 0 ? 0 - a : a;
    case NEG:
        return 0 - a;
    case SIGN:
        return (uint64_t)((x > 0) - (x < 0));
    case WIDEN:
        return (uint64_t)(x - format.zero_point);
    case CLAMP:
        return (uint64_t)(MIDGE_MIN(MIDGE_MAX(x, format.min), max) + format.zero_point);
    case SELECT:
        return x ? b : (uint64_t)values[2];
    case IMAG:
        return a >> 32;
    case CAST:
        return a;
    case LESS:
        return (x < y) != numbers->inverts;
    case GREATER:
        return (x > y) != numbers->inverts;
    case EQUAL:
        return (x == y) != numbers->inverts;
    default:
        return (uint64_t)divide(what, x, y);
    }
}

static int64_t of_floats(const signature *self, float x, float y,
                         const midge_map_numbers *numbers) {
    switch (self->operation) {
    case LESS:
        return (x < y) != numbers->inverts;
    case GREATER:
        return (x > y) != numbers->inverts;
    case EQUAL:
        return (x == y) != numbers->inverts;
    case LESS_EQUAL:
        return x <= y;
    case GREATER_EQUAL:
        return x >= y;
    case TRUNCATE:
        return isnan(x)
                   ? numbers->integers.max
                   : (int64_t)fmin(fmax((double)x, numbers->integers.min), numbers->integers.max);
    default:
        if (self->to == MIDGE_BOOL)
            return x != 0.0f;
        return x < -0x1p63f ? INT64_MIN : x < 0x1p63f ? (int64_t)x : INT64_MAX;
    }
}

static void *draw_elements(midge_type type, size_t count, operation what, size_t input) {
    if (type == MIDGE_FLOAT32)
        return any_floats(count);
    uint8_t *elements = guarded(count * midge_type_size(type));
    const midge_type stored = type == MIDGE_BOOL ? MIDGE_UINT8 : type; // Any byte is a bool.
    for (size_t i = 0; i < count; i++) {
        int64_t value = midge_load_integer(stored, elements, i);
        if (one_in(2))
            value = one_in(2) ? draw(-1, 1) : one_in(4) ? midge_type_lowest(stored) : draw(-70, 70);
        if (input == 1 && what == POW)
            value &= INT32_MAX;
        const bool divides = input == 1 && what >= DIV && what <= FLOOR_MOD;
        midge_store_integer(stored, elements, i, divides && !value ? 3 : value);
    }
    return elements;
}

static midge_map_numbers draw_numbers(const signature *self) {
    if (self->operation >= LESS)
        return (midge_map_numbers){.inverts = one_in(2)};
    if (self->operation == SHIFT_RIGHT)
        return (midge_map_numbers){.most_shift = one_in(2) ? 7 : 31};
    midge_integer_format format = {0, INT32_MIN, INT32_MAX};
    if (one_in(2)) {
        format.zero_point = self->from == MIDGE_INT64 ? 0 : draw(-200, 200);
        format.min = draw(-200, 0);
        format.max = draw(0, 40000);
    }
    return (midge_map_numbers){.integers = format};
}

void check_plain_map(midge_map_function function, midge_map_kernel *kernel) {
    const signature *self = &signatures[function];
    const midge_type other = self->operation == SELECT ? self->to : self->from;
    const size_t count = draw_size(MOST_ELEMENTS), size = midge_type_size(self->to);
    map_arrays arrays = {count, .output_size = size, draw_numbers(self)};
    for (size_t input = 0; input < self->inputs; input++) {
        arrays.inputs[input] =
            draw_elements(input ? other : self->from, count, self->operation, input);
        arrays.sizes[input] = midge_type_size(input ? other : self->from);
    }
    const void *output = run_map(kernel, &arrays);
    void *wanted = guarded(count * size);
    for (size_t i = 0; i < count; i++) {
        if (self->from == MIDGE_FLOAT32) {
            const float *a = arrays.inputs[0], *b = arrays.inputs[self->inputs - 1];
            midge_store_integer(self->to, wanted, i, of_floats(self, a[i], b[i], &arrays.numbers));
            continue;
        }
        int64_t values[MIDGE_MAP_INPUTS] = {0};
        for (size_t input = 0; input < self->inputs; input++)
            values[input] = midge_load_integer(input ? other : self->from, arrays.inputs[input], i);
        if (self->to == MIDGE_FLOAT32)
            ((float *)wanted)[i] = (float)values[0];
        else
            midge_store_integer(self->to, wanted, i,
                                (int64_t)of_integers(self->operation, values, &arrays.numbers));
    }
    expect_bytes(output, wanted, count * size);
}
