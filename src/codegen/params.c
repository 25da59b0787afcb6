#include "codegen/params.h"

#include <string.h>

#include "steps/control/control.h"
#include "steps/mcu/steps.h"
#include "steps/nn/softmax.h"

typedef struct {
    const char *designator;
    uint16_t offset;
    uint8_t type;
} field;

// clang-format off
#define FIELD(type, member)                                                                        \
    {#member, offsetof(type, member), _Generic(((type *)0)->member,                                \
        int8_t: MIDGE_INT8, uint8_t: MIDGE_UINT8, int32_t: MIDGE_INT32, uint32_t: MIDGE_UINT32)}

// NOLINTBEGIN(bugprone-macro-parentheses): these are designators.
#define AXIS(type, axis)                                                                           \
    FIELD(type, axis.input), FIELD(type, axis.output), FIELD(type, axis.taps),                     \
    FIELD(type, axis.stride), FIELD(type, axis.dilation), FIELD(type, axis.padding)
#define NUMBERS(type)                                                                              \
    FIELD(type, numbers.input_zero_point), FIELD(type, numbers.output_zero_point),                 \
    FIELD(type, numbers.min), FIELD(type, numbers.max)
#define Q8(type, format)                                                                           \
    FIELD(type, format.flip), FIELD(type, format.zero_point), FIELD(type, format.min),             \
    FIELD(type, format.max)
#define MULTIPLIER(type, name) FIELD(type, name.mantissa), FIELD(type, name.exponent)
// NOLINTEND(bugprone-macro-parentheses)

static const field layer[] = {
    FIELD(midge_mcu_layer, window.batches),
    AXIS(midge_mcu_layer, window.y),
    AXIS(midge_mcu_layer, window.x),
    FIELD(midge_mcu_layer, input_channels),
    FIELD(midge_mcu_layer, output_channels),
    FIELD(midge_mcu_layer, input_rows),
    FIELD(midge_mcu_layer, output_rows),
    FIELD(midge_mcu_layer, lead),
    NUMBERS(midge_mcu_layer),
};
static const field vector[] = {
    FIELD(midge_mcu_vector, inputs),
    FIELD(midge_mcu_vector, outputs),
    FIELD(midge_mcu_vector, multiplier_count),
    NUMBERS(midge_mcu_vector),
};
static const field addition[] = {
    FIELD(midge_mcu_addition, count),
    Q8(midge_mcu_addition, numbers.a),
    Q8(midge_mcu_addition, numbers.b),
    Q8(midge_mcu_addition, numbers.output),
    MULTIPLIER(midge_mcu_addition, numbers.a_multiplier),
    MULTIPLIER(midge_mcu_addition, numbers.b_multiplier),
    MULTIPLIER(midge_mcu_addition, numbers.output_multiplier),
};
static const field softmax[] = {
    FIELD(midge_softmax_q8_params, rows),
    FIELD(midge_softmax_q8_params, depth),
    MULTIPLIER(midge_softmax_q8_params, multiplier),
    FIELD(midge_softmax_q8_params, radius),
    Q8(midge_softmax_q8_params, input),
    Q8(midge_softmax_q8_params, output),
};
static const field when[] = {
    FIELD(midge_when_params, block_steps),
    FIELD(midge_when_params, type),
    FIELD(midge_when_params, min),
    FIELD(midge_when_params, max),
    FIELD(midge_when_params, is_outside),
};
static const field repeat[] = {FIELD(midge_repeat_params, block_steps)};
static const field roll[] = {FIELD(midge_mcu_roll, block_steps)};

#define DESCRIBE(kind, type, fields) {&midge_step_##kind, #type, fields, MIDGE_COUNT(fields)}
// clang-format on

typedef struct {
    const midge_step_kind *kind;
    const char *type;
    const field *fields;
    size_t count;
} description;

static const description *describe(const midge_step_kind *kind) {
    static const description known[] = {
        DESCRIBE(mcu_add, midge_mcu_addition, addition),
        DESCRIBE(mcu_average_pool, midge_mcu_layer, layer),
        DESCRIBE(mcu_convolution, midge_mcu_layer, layer),
        DESCRIBE(mcu_convolution_folded, midge_mcu_layer, layer),
        DESCRIBE(mcu_depthwise, midge_mcu_layer, layer),
        DESCRIBE(mcu_max_pool, midge_mcu_layer, layer),
        DESCRIBE(mcu_roll, midge_mcu_roll, roll),
        DESCRIBE(mcu_vector, midge_mcu_vector, vector),
        DESCRIBE(repeat, midge_repeat_params, repeat),
        DESCRIBE(softmax_q8, midge_softmax_q8_params, softmax),
        DESCRIBE(when, midge_when_params, when),
    };
    for (size_t i = 0; i < MIDGE_COUNT(known); i++) {
        if (known[i].kind == kind)
            return &known[i];
    }
    return NULL;
}

void midge_declare_params(const midge_writer *out, const midge_step_kind *kind, size_t bytes) {
    const description *known = describe(kind);
    if (known)
        midge_print(out, "%s params;", known->type);
    else
        midge_print(out, "uint32_t params[%zu];", midge_divide_up(bytes, sizeof(uint32_t)));
}

void midge_print_params(const midge_writer *out, const midge_step *step, size_t bytes) {
    enum { WIDTH = 100 - 12 };
    const description *known = describe(step->kind);
    const uint8_t *params = midge_step_params(step);
    const size_t count = known ? known->count : midge_divide_up(bytes, sizeof(uint32_t));
    for (size_t i = 0, column = WIDTH; i < count; i++) {
        char item[WIDTH];
        if (known) {
            const field *own = &known->fields[i];
            snprintf(item, sizeof item, ".%s = %lld,", own->designator,
                     (long long)midge_load_integer(own->type, params + own->offset, 0));
        } else {
            uint32_t word = 0;
            memcpy(&word, params + i * sizeof word,
                   MIDGE_MIN(sizeof word, bytes - i * sizeof word));
            snprintf(item, sizeof item, word > UINT16_MAX ? "0x%08x," : "%u,", (unsigned)word);
        }
        const bool wraps = column + 1 + strlen(item) > WIDTH;
        midge_print(out, "%s%s", wraps ? "\n            " : " ", item);
        column = strlen(item) + (wraps ? 0 : column + 1);
    }
}
