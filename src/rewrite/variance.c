// With m = mean(x), converters write a variance in these ways, with reshapes anywhere:
//
//     mean((x - m)^2)                      PyTorch, ONNX and Keras 2
//     mean((x - m)^2) - mean(x - m)^2      Keras 3
//     mean(x^2) - m^2                      Flax

#include "rewrite/variance.h"

#include <float.h>
#include <math.h>

#include "base/shape.h"

bool midge_broadcast_repeats(const midge_shape *input, const midge_shape *output, int32_t repeats) {
    int64_t stride = 1, wanted_stride = repeats;
    for (int32_t axis = 0; axis < output->rank; axis++) {
        const int32_t extent = midge_shape_from_end(input, axis);
        if (extent != 1 && stride != wanted_stride)
            return false;
        wanted_stride *= extent;
        stride *= midge_shape_from_end(output, axis);
    }
    return true;
}

// Means -------------------------------------------------------------------------------------------

// How many elements a MEAN or SUM adds up, or 0 if it keeps an axis that follows one it reduces.
static int32_t row_length(const midge_ir_node *node) {
    const midge_shape *shape = &node->inputs[0]->shape;
    const midge_ir_tensor *axes = node->inputs[1];
    if (!axes->data || shape->rank == 0 || midge_shape_count(&axes->shape) > MIDGE_MAX_RANK)
        return 0;
    bool is_reduced[MIDGE_MAX_RANK] = {false};
    for (size_t i = 0; i < (size_t)midge_shape_count(&axes->shape); i++) {
        const int64_t axis = midge_load_integer(axes->type, axes->data, i);
        is_reduced[axis < 0 ? axis + shape->rank : axis] = true;
    }
    int32_t length = 1;
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        if (is_reduced[axis])
            length *= shape->dims[axis];
        else if (length > 1 && shape->dims[axis] != 1)
            return 0;
    }
    return length;
}

// The SUM that the tensor is a multiple of, or NULL.
static const midge_ir_node *match_scaled_sum(midge_match *match, const midge_ir_tensor *tensor,
                                             float *divisor) {
    const midge_ir_node *quotient = midge_match_writer(match, tensor, TFL_OP_DIV);
    const midge_ir_node *node = quotient ? quotient : midge_match_writer(match, tensor, TFL_OP_MUL);
    const bool scalar_comes_first = node && !quotient && node->inputs[0]->is_constant;
    float scalar;
    if (!node || !midge_is_scalar(node->inputs[!scalar_comes_first], &scalar) || scalar == 0)
        return NULL;
    *divisor = quotient ? scalar : 1 / scalar;
    return midge_match_writer(match, midge_match_reshapes(match, node->inputs[scalar_comes_first]),
                              TFL_OP_SUM);
}

// Returns y if the tensor is the mean of each row of y, and otherwise NULL. The first mean in a
// pattern decides what the rows are.
static midge_ir_tensor *match_mean(midge_variance *found, midge_ir_tensor *tensor) {
    tensor = midge_match_reshapes(&found->match, tensor);
    float divisor = 0;
    const midge_ir_node *mean = midge_match_writer(&found->match, tensor, TFL_OP_MEAN);
    const midge_ir_node *node = mean ? mean : match_scaled_sum(&found->match, tensor, &divisor);
    const int32_t depth = node ? row_length(node) : 0;
    if (depth < 2 || !(mean || fabsf(divisor / (float)depth - 1) <= 2 * FLT_EPSILON))
        return NULL;
    const int32_t rows = midge_shape_count(&node->inputs[0]->shape) / depth;
    if (!found->depth) {
        found->rows = rows;
        found->depth = depth;
    }
    return rows && rows == found->rows && depth == found->depth ? node->inputs[0] : NULL;
}

// The first tensor that is tried becomes x.
static bool match_x(midge_variance *found, midge_ir_tensor *tensor) {
    tensor = midge_match_reshapes(NULL, tensor);
    found->x = found->x ? found->x : tensor;
    return tensor == found->x && tensor->type == MIDGE_FLOAT32 &&
           midge_shape_count(&tensor->shape) == found->rows * found->depth;
}

bool midge_match_row_mean(midge_variance *found, midge_ir_tensor *tensor) {
    midge_variance trial = *found;
    midge_ir_tensor *averaged = match_mean(&trial, tensor);
    if (!averaged || !match_x(&trial, averaged))
        return false;
    *found = trial;
    return true;
}

// Squares -----------------------------------------------------------------------------------------

// Whether `code` computes the tensor from x, as input `side`, and from the mean of its row. If not,
// `found` stays as it was.
static bool match_centered(midge_variance *found, midge_ir_tensor *tensor, int32_t code,
                           uint32_t side) {
    midge_variance trial = *found;
    tensor = midge_match_reshapes(&trial.match, tensor);
    const midge_ir_node *node = midge_match_writer(&trial.match, tensor, code);
    if (!node || !match_x(&trial, node->inputs[side]) ||
        !midge_match_row_mean(&trial, node->inputs[!side]) ||
        midge_shape_count(&tensor->shape) != trial.rows * trial.depth ||
        !midge_broadcast_repeats(&node->inputs[!side]->shape, &tensor->shape, trial.depth))
        return false;
    *found = trial;
    return true;
}

// Returns y if the tensor is y * y, and otherwise NULL.
static midge_ir_tensor *match_square(midge_match *match, midge_ir_tensor *tensor) {
    tensor = midge_match_reshapes(match, tensor);
    const midge_ir_node *node = midge_match_writer(match, tensor, TFL_OP_SQUARE);
    if (node)
        return node->inputs[0];
    node = midge_match_writer(match, tensor, TFL_OP_POW);
    if (node)
        return midge_scalar_equals(node->inputs[1], 2) ? node->inputs[0] : NULL;
    node = midge_match_writer(match, tensor, TFL_OP_MUL);
    return node && node->inputs[0] == node->inputs[1] ? node->inputs[0] : NULL;
}

// Whether the tensor is mean((x - m)^2) or mean(x^2).
static bool match_mean_square(midge_variance *found, midge_ir_tensor *tensor) {
    midge_ir_tensor *squares = match_mean(found, tensor);
    if (!squares)
        return false;
    found->is_centered = match_centered(found, squares, TFL_OP_SQUARED_DIFFERENCE, 0) ||
                         match_centered(found, squares, TFL_OP_SQUARED_DIFFERENCE, 1);
    if (found->is_centered)
        return true;
    midge_ir_tensor *base = match_square(&found->match, squares);
    found->is_centered = base && match_centered(found, base, TFL_OP_SUB, 0);
    return found->is_centered || (base && match_x(found, base));
}

// Whether the node is mean(y^2) - mean(y)^2, where y is x or x - m. Both give the variance of x.
static bool match_difference_of_means(midge_variance *found, const midge_ir_node *node) {
    const int32_t activation = midge_ir_option(node, TFL_SUB_OPTIONS_FUSED_ACTIVATION_FUNCTION);
    if ((activation != TFL_ACTIVATION_NONE && activation != TFL_ACTIVATION_RELU) ||
        !match_mean_square(found, node->inputs[0]) ||
        midge_shape_count(&node->outputs[0]->shape) != found->rows)
        return false;
    midge_ir_tensor *mean = match_square(&found->match, node->inputs[1]);
    midge_ir_tensor *y = mean ? match_mean(found, mean) : NULL;
    const bool is_same =
        y && (found->is_centered ? match_centered(found, y, TFL_OP_SUB, 0) : match_x(found, y));
    found->is_centered = true;
    return is_same;
}

static midge_ir_tensor *match_epsilon(midge_variance *found, midge_ir_tensor *tensor) {
    tensor = midge_match_reshapes(&found->match, tensor);
    const midge_ir_node *sum = midge_match_writer(&found->match, tensor, TFL_OP_ADD);
    for (uint32_t side = 0; sum && side < 2; side++) {
        if (midge_is_scalar(sum->inputs[side], &found->epsilon))
            return midge_match_reshapes(&found->match, sum->inputs[!side]);
    }
    return tensor;
}

bool midge_match_variance(midge_variance *found, midge_ir_tensor *tensor) {
    tensor = match_epsilon(found, tensor);
    // A variance is never negative, so a clamp at 0 only guards against rounding.
    midge_ir_tensor *unclamped = midge_match_positive_part(&found->match, tensor);
    tensor = midge_match_reshapes(&found->match, unclamped ? unclamped : tensor);
    const midge_ir_node *difference = midge_match_activated(&found->match, tensor, TFL_OP_SUB);
    return difference ? match_difference_of_means(found, difference)
                      : match_mean_square(found, tensor);
}
