// The axes with a stride in a tensor reach each of its elements once, as the digits of a number do.
// Every function here keeps that true, and midge_follow_map relies on it.

#include "rewrite/attention_axes.h"

#include "base/shape.h"
#include "numeric/element.h"
#include "rewrite/match.h"

// Cuts an axis in two, so that the first part has `extent` positions.
static bool split_axis(midge_attention_params *params, int32_t index, int32_t extent) {
    midge_attention_axis *inner = &params->axes[index];
    if (index < MIDGE_FIRST_ROW_AXIS || inner->extent % extent ||
        params->axis_count == MIDGE_MAX_ATTENTION_AXES)
        return false;
    midge_attention_axis *outer = &params->axes[params->axis_count++];
    outer->extent = inner->extent / extent;
    for (size_t tensor = 0; tensor < MIDGE_ATTENTION_TENSORS; tensor++)
        outer->strides[tensor] = inner->strides[tensor] * extent;
    inner->extent = extent;
    return true;
}

bool midge_follow_map(midge_attention_params *params, size_t tensor, const midge_stride_map *map) {
    midge_attention_params result = *params;
    int32_t strides[MIDGE_MAX_ATTENTION_AXES] = {0};
    // The map's axis `i` covers the offsets from `unit` up to `end`.
    for (int32_t i = 0, unit = 1; i < map->count; unit *= map->extents[i++]) {
        const int32_t end = unit * map->extents[i];
        for (int32_t index = 0; index < result.axis_count; index++) {
            const int32_t stride = result.axes[index].strides[tensor];
            if (result.axes[index].extent == 1 || stride < unit || stride >= end)
                continue;
            if (end % stride || (result.axes[index].extent > end / stride &&
                                 !split_axis(&result, index, end / stride)))
                return false;
            strides[index] = stride / unit * map->strides[i];
        }
    }
    for (int32_t index = 0; index < result.axis_count; index++) {
        if (result.axes[index].extent > 1)
            result.axes[index].strides[tensor] = strides[index];
    }
    *params = result;
    return true;
}

void midge_copy_strides(midge_attention_params *params, size_t from, size_t to) {
    for (int32_t index = 0; index < params->axis_count; index++)
        params->axes[index].strides[to] = params->axes[index].strides[from];
}

// Adds the next axis outwards. It joins the last if it continues that one.
static void add_axis(midge_stride_map *map, int32_t extent, int32_t stride) {
    const int32_t last = map->count - 1;
    if (last >= 0 && stride == map->extents[last] * map->strides[last]) {
        map->extents[last] *= extent;
    } else if (extent != 1) {
        map->extents[map->count] = extent;
        map->strides[map->count++] = stride;
    }
}

// Adds the axes of `to`, from `first` on, counted from the last. Each repeats that of `from` a
// whole number of times.
static void add_repeated_axes(midge_stride_map *map, const midge_shape *to, const midge_shape *from,
                              int32_t first) {
    for (int32_t axis = 0, stride = 1; axis < to->rank; axis++) {
        const int32_t extent = midge_shape_from_end(from, axis);
        if (axis >= first) {
            add_axis(map, extent, stride);
            add_axis(map, midge_shape_from_end(to, axis) / extent, 0);
        }
        stride *= extent;
    }
}

midge_stride_map midge_broadcast_map(const midge_shape *to, const midge_shape *from) {
    midge_stride_map map = {0};
    add_repeated_axes(&map, to, from, 0);
    return map;
}

bool midge_transpose_map(const midge_ir_node *node, bool is_forward, midge_stride_map *map) {
    if (!midge_is_replaceable(node, TFL_OP_TRANSPOSE) || !node->inputs[1]->data)
        return false;
    const midge_shape *input = &node->inputs[0]->shape, *output = &node->outputs[0]->shape;
    int32_t target_strides[MIDGE_MAX_RANK], strides[MIDGE_MAX_RANK] = {0};
    midge_shape_strides(is_forward ? output : input, 1, target_strides);
    for (int32_t axis = 0; axis < output->rank; axis++) {
        const int64_t listed =
            midge_load_integer(node->inputs[1]->type, node->inputs[1]->data, (size_t)axis);
        const int32_t of_input = (int32_t)(listed < 0 ? listed + input->rank : listed);
        strides[is_forward ? of_input : axis] = target_strides[is_forward ? axis : of_input];
    }
    *map = (midge_stride_map){0};
    for (int32_t axis = output->rank - 1; axis >= 0; axis--)
        add_axis(map, (is_forward ? input : output)->dims[axis], strides[axis]);
    return true;
}

bool midge_repeat_map(const midge_ir_node *node, midge_stride_map *map) {
    if (midge_is_replaceable(node, TFL_OP_CONCATENATION)) {
        for (uint32_t i = 1; i < node->input_count; i++) {
            if (node->inputs[i] != node->inputs[0])
                return false;
        }
    } else if (!midge_is_replaceable(node, TFL_OP_BROADCAST_TO) &&
               !midge_is_replaceable(node, TFL_OP_TILE)) {
        return false;
    }
    *map = midge_broadcast_map(&node->outputs[0]->shape, &node->inputs[0]->shape);
    return true;
}

midge_factor_map midge_factor_map_of(const midge_ir_node *node, uint32_t position) {
    const midge_shape *input = &node->inputs[position]->shape, *output = &node->outputs[0]->shape;
    const bool is_right = position == 1;
    const bool is_transposed = midge_ir_option(node, is_right ? TFL_BATCH_MAT_MUL_OPTIONS_ADJ_Y
                                                              : TFL_BATCH_MAT_MUL_OPTIONS_ADJ_X);
    const bool sums_last_axis = is_right == is_transposed;
    const int32_t last = midge_shape_from_end(input, 0), kept_stride = sums_last_axis ? last : 1;
    midge_factor_map factor = {.summed_extent = midge_shape_from_end(input, !sums_last_axis),
                               .summed_stride = sums_last_axis ? 1 : last};
    add_axis(&factor.map, midge_shape_from_end(output, 0), is_right ? kept_stride : 0);
    add_axis(&factor.map, midge_shape_from_end(output, 1), is_right ? 0 : kept_stride);
    add_repeated_axes(&factor.map, output, input, 2);
    return factor;
}
