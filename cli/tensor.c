#include "tensor.h"

#include <math.h>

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
