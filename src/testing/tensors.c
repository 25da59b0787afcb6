// Tensors from floats, quantised as TensorFlow's converter does it, and tensors given as they are.

#include <math.h>

#include "base/shape.h"
#include "numeric/round.h"
#include "testing/builder.h"
#include "testing/values.h"

typedef struct {
    const midge_test_tensor *tensor;
    size_t count;
    size_t channels; // The number of scales. 0 if the tensor is not quantised.
    size_t run;      // How many consecutive elements belong to one channel.
    float *scales;
    int32_t zero_point;
} scaling;

static size_t channel_of(const scaling *work, size_t element) {
    return element / work->run % work->channels;
}

static midge_vector earlier_scales(const midge_builder *builder, int32_t tensor) {
    const midge_table table =
        midge_table_child(midge_written_tensor(&builder->out, tensor), TFL_TENSOR_QUANTIZATION);
    return midge_table_vector(table, TFL_QUANTIZATION_PARAMETERS_SCALE);
}

static void span_values(scaling *work) {
    const midge_type type = work->tensor->type;
    float min = 0, max = 0;
    for (size_t i = 0; i < work->count; i++) {
        min = MIDGE_MIN(min, work->tensor->values[i]);
        max = MIDGE_MAX(max, work->tensor->values[i]);
    }
    const float lowest = (float)midge_type_lowest(type), highest = (float)midge_type_highest(type);
    const bool is_symmetric = midge_type_bits(type) != 8;
    const float scale =
        is_symmetric ? MIDGE_MAX(max, -min) / highest : (max - min) / (highest - lowest);
    work->scales[0] = scale > 0 ? scale : 1;
    work->zero_point =
        is_symmetric ? 0 : (int32_t)midge_round((double)(lowest - min / work->scales[0]));
}

static void span_channels(const scaling *work) {
    for (size_t i = 0; i < work->count; i++) {
        float *scale = &work->scales[channel_of(work, i)];
        *scale = MIDGE_MAX(*scale, fabsf(work->tensor->values[i]) /
                                       (float)midge_type_highest(work->tensor->type));
    }
    for (size_t channel = 0; channel < work->channels; channel++)
        work->scales[channel] = work->scales[channel] > 0 ? work->scales[channel] : 1;
}

static void find_scales(const midge_builder *builder, scaling *work) {
    const midge_test_tensor *tensor = work->tensor;
    if (tensor->scaling == MIDGE_SCALED_AS_GIVEN) {
        work->scales[0] = tensor->scale;
        work->zero_point = tensor->zero_point;
    } else if (tensor->scaling == MIDGE_SCALED_TO_VALUES) {
        span_values(work);
    } else if (tensor->scaling == MIDGE_SCALED_BY_CHANNEL) {
        span_channels(work);
    } else {
        const float input = midge_vector_float(earlier_scales(builder, tensor->bias_input), 0);
        for (uint32_t i = 0; i < work->channels; i++)
            work->scales[i] =
                input * midge_vector_float(earlier_scales(builder, tensor->bias_weights), i);
    }
}

static const char *count_channels(const midge_builder *builder, scaling *work) {
    const midge_test_tensor *tensor = work->tensor;
    work->channels = tensor->scaling != MIDGE_SCALED_AS_GIVEN || tensor->scale > 0;
    if (tensor->scaling == MIDGE_SCALED_AS_BIAS) {
        work->channels = earlier_scales(builder, tensor->bias_weights).count;
        if (!work->channels || earlier_scales(builder, tensor->bias_input).count != 1)
            return "is a bias, but its input or its weights have no scales";
    } else if (tensor->scaling == MIDGE_SCALED_BY_CHANNEL) {
        if (tensor->axis < 0 || tensor->axis >= tensor->shape.rank)
            return "has no such axis";
        work->channels = (size_t)tensor->shape.dims[tensor->axis];
        work->run =
            (size_t)midge_shape_product(&tensor->shape, tensor->axis + 1, tensor->shape.rank);
    }
    const bool needs_values = tensor->is_constant || tensor->scaling == MIDGE_SCALED_TO_VALUES ||
                              tensor->scaling == MIDGE_SCALED_BY_CHANNEL;
    if ((needs_values || work->channels) && !midge_is_number(tensor->type))
        return "has a type that floats cannot fill";
    return needs_values && !tensor->values ? "needs values" : NULL;
}

static midge_flat_ref write_scales(midge_builder *builder, scaling *work) {
    midge_flat_writer *flat = &builder->out.flat;
    const midge_flat_ref scales = midge_flat_vector(flat, NULL, work->channels, sizeof(float));
    const midge_flat_ref zero_points =
        midge_flat_vector(flat, NULL, work->channels, sizeof(int64_t));
    if (flat->is_full)
        return 0;
    work->scales = (void *)midge_flat_items(flat, scales);
    find_scales(builder, work);
    midge_store_integer(MIDGE_INT64, midge_flat_items(flat, zero_points), 0, work->zero_point);
    const bool has_axis = work->tensor->scaling == MIDGE_SCALED_BY_CHANNEL;
    return midge_write_quantization(&builder->out, scales, zero_points,
                                    has_axis ? work->tensor->axis : 0);
}

static midge_flat_ref write_values(midge_flat_writer *flat, const scaling *work) {
    const midge_test_tensor *tensor = work->tensor;
    const midge_flat_ref data =
        midge_flat_vector(flat, NULL, midge_shape_bytes(&tensor->shape, tensor->type), 1);
    for (size_t i = 0; data && i < work->count; i++)
        midge_store_scaled(tensor->type, midge_flat_items(flat, data), i, tensor->values[i],
                           work->scales ? work->scales[channel_of(work, i)] : 0, work->zero_point);
    return data;
}

static const char *check_type_and_shape(midge_type type, const midge_shape *shape) {
    const bool is_valid = type && (unsigned)type < MIDGE_TYPE_COUNT &&
                          midge_shape_check(shape, type, NULL) == MIDGE_OK;
    return is_valid ? NULL : "has no valid type and shape";
}

int32_t midge_builder_tensor(midge_builder *builder, const midge_test_tensor *tensor) {
    if (!builder)
        return -1;
    scaling work = {tensor, .run = 1};
    const char *fault = tensor ? check_type_and_shape(tensor->type, &tensor->shape) : "is NULL";
    if (!fault)
        fault = count_channels(builder, &work);
    if (fault) {
        midge_builder_refuse(builder, "a tensor", fault);
        return -1;
    }
    work.count = (size_t)midge_shape_count(&tensor->shape);
    midge_tensor_parts parts = {tensor->type, tensor->shape, .is_variable = tensor->is_variable};
    parts.quantization = work.channels ? write_scales(builder, &work) : 0;
    parts.data = tensor->is_constant ? write_values(&builder->out.flat, &work) : 0;
    return midge_write_tensor(&builder->out, &parts);
}

static midge_flat_ref write_raw_scales(midge_builder *builder, const midge_raw_tensor *tensor) {
    midge_flat_writer *flat = &builder->out.flat;
    const size_t count = tensor->scale_count;
    const midge_flat_ref scales = midge_flat_vector(flat, tensor->scales, count, sizeof(float));
    const midge_flat_ref zero_points = midge_flat_vector(flat, NULL, count, sizeof(int64_t));
    for (size_t i = 0; zero_points && tensor->zero_points && i < count; i++)
        midge_store_integer(MIDGE_INT64, midge_flat_items(flat, zero_points), i,
                            tensor->zero_points[i]);
    return midge_write_quantization(&builder->out, scales, zero_points, tensor->axis);
}

int32_t midge_builder_raw_tensor(midge_builder *builder, const midge_raw_tensor *tensor) {
    if (!builder)
        return -1;
    const char *fault = tensor ? check_type_and_shape(tensor->type, &tensor->shape) : "is NULL";
    if (fault) {
        midge_builder_refuse(builder, "a tensor", fault);
        return -1;
    }
    const size_t bytes = midge_shape_bytes(&tensor->shape, tensor->type);
    midge_tensor_parts parts = {tensor->type, tensor->shape, .is_variable = tensor->is_variable};
    parts.quantization = tensor->scale_count ? write_raw_scales(builder, tensor) : 0;
    parts.data = tensor->data ? midge_flat_vector(&builder->out.flat, tensor->data, bytes, 1) : 0;
    return midge_write_tensor(&builder->out, &parts);
}
