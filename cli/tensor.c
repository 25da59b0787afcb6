#include "tensor.h"

#include <math.h>
#include <string.h>

#include "base/shape.h"
#include "numeric/real.h"
#include "text.h"

real_range integer_range(midge_type type) {
    const double count = (double)((uint64_t)1 << MIDGE_MIN(midge_type_bits(type), 32));
    const double min = midge_type_in(type, MIDGE_SET_SIGNED) ? -count / 2 : 0;
    return (real_range){min, min + count - 1};
}

double tensor_real(const midge_tensor *tensor, size_t index) {
    if (midge_type_in(tensor->type, MIDGE_SET_REAL))
        return midge_load_real(tensor->type, tensor->data, index);
    const int64_t integer = midge_load_integer(tensor->type, tensor->data, index);
    const double whole = tensor->type == MIDGE_UINT64 ? (double)(uint64_t)integer : (double)integer;
    return tensor_is_quantized(tensor) ? (double)tensor->scale * (whole - tensor->zero_point)
                                       : whole;
}

static void store(const midge_tensor *tensor, size_t index, double element) {
    if (midge_type_in(tensor->type, MIDGE_SET_REAL)) {
        midge_store_real(tensor->type, tensor->data, index, element);
        return;
    }
    const real_range range =
        tensor->type == MIDGE_BOOL ? (real_range){0, 1} : integer_range(tensor->type);
    midge_store_integer(tensor->type, tensor->data, index,
                        (int64_t)fmin(fmax(round(element), range.min), range.max));
}

void tensor_set_real(const midge_tensor *tensor, size_t index, double real) {
    store(tensor, index,
          tensor_is_quantized(tensor) ? round(real / (double)tensor->scale) + tensor->zero_point
                                      : real);
}

static bool is_quantized_int8(const midge_tensor *tensor) {
    return tensor->type == MIDGE_INT8 && tensor_is_quantized(tensor);
}

void tensor_reals(const midge_tensor *tensor, size_t first, size_t count, double *reals) {
    if (tensor->type == MIDGE_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            reals[i] = (double)midge_load_float(MIDGE_FLOAT32, tensor->data, first + i);
    } else if (is_quantized_int8(tensor)) {
        const int8_t *elements = (const int8_t *)tensor->data + first;
        const double scale = (double)tensor->scale, zero_point = tensor->zero_point;
        for (size_t i = 0; i < count; i++)
            reals[i] = scale * (elements[i] - zero_point);
    } else {
        for (size_t i = 0; i < count; i++)
            reals[i] = tensor_real(tensor, first + i);
    }
}

void tensor_set_reals(const midge_tensor *tensor, size_t first, size_t count, const double *reals) {
    if (tensor->type == MIDGE_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            ((float *)tensor->data)[first + i] = (float)reals[i];
    } else if (is_quantized_int8(tensor)) {
        int8_t *elements = (int8_t *)tensor->data + first;
        const double scale = (double)tensor->scale, zero_point = tensor->zero_point;
        for (size_t i = 0; i < count; i++) {
            const double steps = reals[i] / scale;
            const double least = INT8_MIN - zero_point, most = INT8_MAX - zero_point;
            const double kept = steps > least ? MIDGE_MIN(steps, most) : least;
            elements[i] = (int8_t)((int64_t)(kept + copysign(0.5, kept)) + tensor->zero_point);
        }
    } else {
        for (size_t i = 0; i < count; i++)
            tensor_set_real(tensor, first + i, reals[i]);
    }
}

real_range tensor_real_range(const midge_tensor *tensor, int extra_steps) {
    if (!tensor_is_quantized(tensor))
        return (real_range){-(double)INFINITY, (double)INFINITY};
    const real_range stored = integer_range(tensor->type);
    return (real_range){(double)tensor->scale * (stored.min - extra_steps - tensor->zero_point),
                        (double)tensor->scale * (stored.max + extra_steps - tensor->zero_point)};
}

size_t tensor_convert(const midge_tensor *from, const midge_tensor *to) {
    if (tensor_has_same_format(from, to)) {
        if (to->bytes)
            memcpy(to->data, from->data, to->bytes);
        return 0;
    }
    // The extra step allows for SOFTMAX and TANH, whose range ends one step below 1.
    const real_range range = tensor_real_range(to, 1);
    const size_t total = (size_t)midge_shape_count(&to->shape);
    size_t clipped = 0;
    for (size_t first = 0; first < total; first += TENSOR_BLOCK) {
        double reals[TENSOR_BLOCK];
        const size_t count = MIDGE_MIN(total - first, TENSOR_BLOCK);
        tensor_reals(from, first, count, reals);
        for (size_t i = 0; i < count; i++)
            clipped += reals[i] < range.min || reals[i] > range.max;
        tensor_set_reals(to, first, count, reals);
    }
    return clipped;
}

void tensor_randomize(const midge_tensor *tensor, real_range range) {
    uint64_t state = (uint64_t)tensor->index;
    for (size_t i = 0; i < (size_t)midge_shape_count(&tensor->shape); i++) {
        state = state * 6364136223846793005U + 1442695040888963407U; // Knuth's MMIX generator.
        store(tensor, i, range.min + (range.max - range.min) * ldexp((double)(state >> 32), -32));
    }
}

void tensor_print(const char *role, size_t position, const midge_tensor *tensor) {
    printf("%s %zu  ", role, position);
    if (text_print(stdout, tensor->name))
        printf("  ");
    printf("%s %s", midge_type_name(tensor->type), midge_shape_text(&tensor->shape).text);
    if (tensor_is_quantized(tensor))
        printf("  scale %g, zero point %d", (double)tensor->scale, tensor->zero_point);
    putchar('\n');
}

json_t *tensor_json(const midge_tensor *tensor) {
    const bool is_quantized = tensor_is_quantized(tensor);
    json_t *object = json_object();
    json_object_set_new(object, "name", json_from_text(tensor->name));
    json_object_set_new(object, "type", json_string(midge_type_name(tensor->type)));
    json_object_set_new(object, "shape", json_from_shape(&tensor->shape));
    json_object_set_new(object, "scale",
                        is_quantized ? json_from_real((double)tensor->scale) : json_null());
    json_object_set_new(object, "zero_point",
                        is_quantized ? json_integer(tensor->zero_point) : json_null());
    return object;
}
