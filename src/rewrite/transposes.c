// Cancels and merges TRANSPOSEs, across the RESHAPEs and element-wise nodes between them. A model
// from PyTorch has many, because its channels come first and those of .tflite operators come last.
//
// The output of a TRANSPOSE is a strided view of its input. The pass follows that view back towards
// the model's inputs. Where the view turns out to be in order, a RESHAPE gives the same for free.
// Element-wise nodes on the way are changed to compute in the order of the view.

#include "base/shape.h"
#include "rewrite/match.h"
#include "rewrite/passes.h"

enum { MAX_DEPTH = 12 }; // How many nodes back a view is followed.

// Element [i, j, ...] of the view is element i * strides[0] + j * strides[1] + ... of the tensor.
typedef struct {
    midge_ir_tensor *tensor;
    midge_shape shape;
    int32_t strides[MIDGE_MAX_RANK];
    bool
        is_only_reader; // Nothing else needs the tensor, so the way that it is computed may change.
    int depth;
} view;

// Views -------------------------------------------------------------------------------------------

static bool is_in_order(const view *self) {
    int32_t in_order[MIDGE_MAX_RANK];
    midge_shape_strides(&self->shape, 1, in_order);
    for (int32_t axis = 0; axis < self->shape.rank; axis++) {
        if (self->shape.dims[axis] > 1 && self->strides[axis] != in_order[axis])
            return false;
    }
    return true;
}

// The view of its input that a TRANSPOSE gives.
static view transposed_input(const midge_ir_node *node) {
    view result = {node->inputs[0], node->outputs[0]->shape};
    int32_t strides[MIDGE_MAX_RANK];
    midge_shape_strides(&result.tensor->shape, 1, strides);
    for (int32_t axis = 0; axis < result.shape.rank; axis++) {
        const int64_t from =
            midge_load_integer(node->inputs[1]->type, node->inputs[1]->data, (size_t)axis);
        result.strides[axis] = strides[from < 0 ? from + result.shape.rank : from];
    }
    return result;
}

// The view of an input that an element-wise node reads, with the stride 0 where it is broadcast.
static view broadcast_input(const midge_ir_node *node, uint32_t position) {
    view result = {node->inputs[position], node->outputs[0]->shape};
    for (int32_t axis = 0, stride = 1; axis < result.shape.rank; axis++) {
        const int32_t extent = midge_shape_from_end(&result.tensor->shape, axis);
        result.strides[result.shape.rank - 1 - axis] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
    return result;
}

// Takes `extent` elements of a view that lie `stride` apart in it, and finds how far apart they lie
// in its tensor. Fails if they are not evenly spaced there.
static bool find_stride(const view *inner, int32_t extent, int32_t stride, int32_t *result) {
    int32_t start = 1; // The stride in the view of a run of axes that are also neighbours below.
    for (int32_t axis = inner->shape.rank - 1; axis >= 0;) {
        int32_t length = 1, step = 0;
        for (; axis >= 0; axis--) {
            if (inner->shape.dims[axis] == 1)
                continue;
            if (length > 1 && inner->strides[axis] != step * length)
                break;
            step = length > 1 ? step : inner->strides[axis];
            length *= inner->shape.dims[axis];
        }
        if (stride < start * length) {
            *result = step * (stride / start);
            return stride % start == 0 && start * length % (stride * extent) == 0;
        }
        start *= length;
    }
    return false;
}

// `outer` views a tensor that is itself the view `inner`. Gives the one view that does both, which
// has the extent 1 on the axes that `inner` broadcasts.
static bool compose(const view *outer, const view *inner, view *result) {
    *result = (view){inner->tensor, outer->shape};
    for (int32_t axis = 0; axis < outer->shape.rank; axis++) {
        const int32_t extent = outer->shape.dims[axis];
        if (extent > 1 && !find_stride(inner, extent, outer->strides[axis], &result->strides[axis]))
            return false;
        if (result->strides[axis] == 0)
            result->shape.dims[axis] = 1;
    }
    return true;
}

// Following a view back ---------------------------------------------------------------------------

// Whether an element's place does not matter to what it stands for.
static bool has_one_format(const midge_ir_tensor *tensor) {
    return midge_type_in(tensor->type, MIDGE_SET_PLAIN) && midge_ir_scale_count(tensor) <= 1;
}

static bool only_moves(const midge_ir_node *node, int32_t code) {
    return midge_is_replaceable(node, code) && has_one_format(node->inputs[0]) &&
           midge_ir_same_format(node->inputs[0], node->outputs[0]) &&
           (code != TFL_OP_TRANSPOSE || node->inputs[1]->data);
}

static bool is_reshape(const midge_ir_node *node) {
    return only_moves(node, TFL_OP_RESHAPE) || only_moves(node, TFL_OP_SQUEEZE) ||
           only_moves(node, TFL_OP_EXPAND_DIMS);
}

static bool is_element_wise(const midge_ir_node *node) {
    // clang-format off
    static const int16_t codes[] = {
        TFL_OP_ABS, TFL_OP_ADD, TFL_OP_CAST, TFL_OP_COS, TFL_OP_DEQUANTIZE, TFL_OP_DIV, TFL_OP_ELU,
        TFL_OP_EXP, TFL_OP_GELU, TFL_OP_HARD_SWISH, TFL_OP_LEAKY_RELU, TFL_OP_LOG, TFL_OP_LOGISTIC,
        TFL_OP_MAXIMUM, TFL_OP_MINIMUM, TFL_OP_MUL, TFL_OP_NEG, TFL_OP_POW, TFL_OP_PRELU,
        TFL_OP_QUANTIZE, TFL_OP_RELU, TFL_OP_RELU6, TFL_OP_RELU_0_TO_1, TFL_OP_RELU_N1_TO_1,
        TFL_OP_RSQRT, TFL_OP_SIN, TFL_OP_SQRT, TFL_OP_SQUARE, TFL_OP_SQUARED_DIFFERENCE, TFL_OP_SUB,
        TFL_OP_TANH,
    };
    // clang-format on
    bool is_listed = false;
    for (size_t i = 0; node && i < MIDGE_COUNT(codes); i++)
        is_listed |= node->opcode.builtin == codes[i];
    if (!is_listed || !node->is_pure || node->is_folded || !has_one_format(node->outputs[0]))
        return false;
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (!has_one_format(node->inputs[i]))
            return false;
    }
    return true;
}

// The same elements as a view of an input of the tensor's writer.
static bool step_back(const view *self, uint32_t position, view *result) {
    const midge_ir_node *writer = self->tensor->writer;
    if (is_reshape(writer)) {
        *result = *self;
        result->tensor = writer->inputs[0];
    } else {
        const view inner = writer->opcode.builtin == TFL_OP_TRANSPOSE
                               ? transposed_input(writer)
                               : broadcast_input(writer, position);
        if (!compose(self, &inner, result))
            return false;
    }
    result->is_only_reader =
        self->is_only_reader && result->tensor->reads == 1 && !result->tensor->is_visible;
    result->depth = self->depth + 1;
    return true;
}

enum { MAX_INPUTS = 2 }; // Of the element-wise operators above.

// Gives a view for each input of the tensor's writer that holds its data, and returns how many.
// Returns 0 where the view need not or cannot be followed further.
static uint32_t follow(const view *self, view inputs[MAX_INPUTS]) {
    const midge_ir_node *writer = self->tensor->writer;
    if (is_in_order(self) || self->depth == MAX_DEPTH)
        return 0;
    if (is_reshape(writer) || only_moves(writer, TFL_OP_TRANSPOSE))
        return step_back(self, 0, inputs);
    if (!self->is_only_reader || !is_element_wise(writer))
        return 0;
    for (uint32_t i = 0; i < writer->input_count; i++) {
        if (!step_back(self, i, &inputs[i]))
            return 0;
    }
    return writer->input_count;
}

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it.

// How many TRANSPOSEs `build` adds to a run, less those that it makes needless.
static int cost_of(const view *self) {
    view inputs[MAX_INPUTS];
    const uint32_t count = follow(self, inputs);
    if (count == 0)
        return !is_in_order(self) && !self->tensor->is_constant;
    int cost = -(self->is_only_reader && self->tensor->writer->opcode.builtin == TFL_OP_TRANSPOSE);
    for (uint32_t i = 0; i < count; i++)
        cost += cost_of(&inputs[i]);
    return cost;
}

// Rewriting ---------------------------------------------------------------------------------------

static midge_ir_tensor *reshaped(midge_ir *ir, midge_ir_tensor *tensor, const midge_shape *shape) {
    if (midge_shape_equal(&tensor->shape, shape))
        return tensor;
    midge_ir_tensor *result = midge_ir_tensor_like(ir, tensor, shape);
    midge_ir_add_reshape(ir, tensor, result);
    return result;
}

// Adds the nodes that copy a view: a RESHAPE to the view's axes, in the order in which they lie in
// memory, and a TRANSPOSE of those.
static midge_ir_tensor *copy_view(midge_ir *ir, const view *self) {
    if (is_in_order(self))
        return reshaped(ir, self->tensor, &self->shape);
    const int32_t rank = self->shape.rank;
    midge_shape stored = {rank};
    int32_t order[MIDGE_MAX_RANK] = {0};
    for (int32_t axis = 0; axis < rank; axis++) {
        for (int32_t other = 0; other < rank; other++)
            order[axis] += self->strides[other] > self->strides[axis] ||
                           (self->strides[other] == self->strides[axis] && other < axis);
        stored.dims[order[axis]] = self->shape.dims[axis];
    }
    midge_ir_tensor *input = reshaped(ir, self->tensor, &stored);
    midge_ir_tensor *axes = midge_ir_literal(ir, MIDGE_INT32, &(midge_shape){1, {rank}}, order);
    midge_ir_tensor *result = midge_ir_tensor_like(ir, self->tensor, &self->shape);
    midge_ir_add(ir, TFL_OP_TRANSPOSE, MIDGE_IR_INPUTS(input, axes), result);
    return result;
}

// A tensor that holds the view, and is ready by the time of `reader`.
static midge_ir_tensor *build(midge_ir *ir, const view *self, midge_ir_node *reader) {
    view inputs[MAX_INPUTS];
    const uint32_t count = follow(self, inputs);
    if (count == 0) {
        midge_ir_insert_before(ir, reader);
        return copy_view(ir, self);
    }
    midge_ir_node *writer = self->tensor->writer;
    if (!is_element_wise(writer))
        return build(ir, &inputs[0], reader);

    for (uint32_t i = 0; i < count; i++)
        midge_ir_set_input(ir, writer, i, build(ir, &inputs[i], writer));
    midge_ir_tensor *result = midge_ir_tensor_like(ir, self->tensor, &self->shape);
    midge_ir_set_output(ir, writer, 0, result);
    return result;
}
// NOLINTEND(misc-no-recursion)

void midge_cancel_transposes(midge_ir *ir, midge_ir_node *node) {
    if (!only_moves(node, TFL_OP_TRANSPOSE) || midge_shape_count(&node->outputs[0]->shape) == 0)
        return;
    view output = transposed_input(node);
    output.is_only_reader = output.tensor->reads == 1 && !output.tensor->is_visible;
    if (cost_of(&output) > 0)
        return;
    midge_ir_tensor *result = build(ir, &output, node);
    midge_ir_insert_before(ir, node);
    midge_ir_add_reshape(ir, result, node->outputs[0]);
    midge_ir_remove(ir, node);
}
