// Replaces these nodes, with any RESHAPEs and TRANSPOSEs between them, by midge.attention:
//
//     BATCH_MATMUL -> scale -> soft cap -> mask -> SOFTMAX -> BATCH_MATMUL
//
// The scale, cap and mask are optional. The nodes that split, repeat and join the heads become
// strides. The match goes backwards from the last product, and follows the operator's axes into
// each tensor on the way. Until it reaches the first product, the query's strides are those of the
// scores.

#include "ops/nn/attention.h"

#include <math.h>
#include <string.h>

#include "rewrite/attention_axes.h"
#include "rewrite/match.h"
#include "rewrite/passes.h"

enum {
    OF_QUERY = MIDGE_ATTENTION_QUERY,
    OF_KEY = MIDGE_ATTENTION_KEY,
    OF_VALUE = MIDGE_ATTENTION_VALUE,
    OF_MASK = MIDGE_ATTENTION_MASK,
    OF_OUTPUT = MIDGE_ATTENTION_OUTPUT,
    OF_SCORES = OF_QUERY,
    MOST_ABSORBED = 16, // Nodes before an input, or after the output.
};

typedef struct {
    midge_match match;
    midge_attention_params params;
    midge_ir_tensor *tensors[MIDGE_ATTENTION_TENSORS];
    float factor; // The product of the scales that the match has passed since the cap or mask.
} attention_pattern;

static int32_t elements_in(const midge_ir_tensor *tensor) {
    return midge_shape_count(&tensor->shape);
}

static bool has_one_reader(const midge_ir_tensor *tensor) {
    return tensor->reads == 1 && !tensor->is_visible;
}

// If a node multiplies or divides a tensor by a positive constant, applies the same to *factor and
// returns the tensor.
static midge_ir_tensor *match_scale(const midge_ir_node *node, float *factor) {
    const bool divides = midge_is_replaceable(node, TFL_OP_DIV);
    if (!divides && !midge_is_replaceable(node, TFL_OP_MUL))
        return NULL;
    for (uint32_t position = divides; position < 2; position++) {
        float value;
        if (!midge_is_scalar(node->inputs[position], &value))
            continue;
        const float product = divides ? *factor / value : *factor * value;
        if (!isnormal(product) || product < 0)
            return NULL;
        *factor = product;
        return node->inputs[!position];
    }
    return NULL;
}

// The two products --------------------------------------------------------------------------------

static bool is_float_product(const midge_ir_node *node) {
    return midge_is_replaceable(node, TFL_OP_BATCH_MATMUL) &&
           node->inputs[0]->type == MIDGE_FLOAT32 && node->inputs[1]->type == MIDGE_FLOAT32 &&
           elements_in(node->inputs[0]) && elements_in(node->inputs[1]);
}

// Takes a tensor whose strides are in a product's output, and follows them into one of its inputs.
static bool follow_factor(attention_pattern *self, const midge_ir_node *product, uint32_t position,
                          size_t tensor, size_t summed_axis) {
    const midge_factor_map factor = midge_factor_map_of(product, position);
    if (!midge_follow_map(&self->params, tensor, &factor.map))
        return false;
    self->params.axes[summed_axis].extent = factor.summed_extent;
    self->params.axes[summed_axis].strides[tensor] = factor.summed_stride;
    self->tensors[tensor] = product->inputs[position];
    return true;
}

// The weights are input `position` of the product, and the values are the other.
static bool match_last_product(attention_pattern *self, const midge_ir_node *product,
                               uint32_t position) {
    midge_attention_params *params = &self->params;
    const midge_shape *shape = &product->outputs[0]->shape;
    for (int32_t axis = 0, stride = 1; axis < shape->rank; axis++) {
        const int32_t extent = midge_shape_from_end(shape, axis);
        const midge_attention_axis found = {
            extent, {[OF_SCORES] = stride, [OF_VALUE] = stride, [OF_OUTPUT] = stride}};
        if (axis == (int32_t)position)
            params->axes[MIDGE_AXIS_OF_VALUE_DEPTH] =
                (midge_attention_axis){extent, {[OF_VALUE] = stride, [OF_OUTPUT] = stride}};
        else if (extent > 1)
            params->axes[params->axis_count++] = found;
        stride *= extent;
    }
    if (!follow_factor(self, product, position, OF_SCORES, MIDGE_AXIS_OF_KEYS) ||
        !follow_factor(self, product, !position, OF_VALUE, MIDGE_AXIS_OF_KEYS))
        return false;
    // Weights that are broadcast would be computed more than once.
    for (int32_t axis = MIDGE_FIRST_ROW_AXIS; axis < params->axis_count; axis++) {
        if (!params->axes[axis].strides[OF_SCORES])
            return false;
    }
    return params->axes[MIDGE_AXIS_OF_KEYS].extent > 1;
}

// The query is the input that is the same for every key.
static bool match_first_product(attention_pattern *self, const midge_ir_node *product) {
    self->params.scale = self->factor * (self->params.cap != 0 ? self->params.cap : 1);
    if (!is_float_product(product) || !isnormal(self->params.scale) ||
        !midge_match_is_closed(&self->match))
        return false;
    midge_copy_strides(&self->params, OF_SCORES, OF_KEY);
    for (uint32_t position = 0; position < 2; position++) {
        attention_pattern tried = *self;
        if (follow_factor(&tried, product, position, OF_QUERY, MIDGE_AXIS_OF_DEPTH) &&
            !tried.params.axes[MIDGE_AXIS_OF_KEYS].strides[OF_QUERY] &&
            follow_factor(&tried, product, !position, OF_KEY, MIDGE_AXIS_OF_DEPTH)) {
            *self = tried;
            return true;
        }
    }
    return false;
}

// The nodes between them --------------------------------------------------------------------------

// Adds the writer of the scores to the match, if it is replaceable.
static const midge_ir_node *match_any_writer(attention_pattern *self) {
    const midge_ir_tensor *scores = self->tensors[OF_SCORES];
    return scores->writer ? midge_match_writer(&self->match, scores, scores->writer->opcode.builtin)
                          : NULL;
}

// Goes back through RESHAPEs and TRANSPOSEs, and returns the node before them.
static const midge_ir_node *match_earlier_node(attention_pattern *self) {
    for (;;) {
        const midge_ir_node *node = match_any_writer(self);
        midge_stride_map map;
        if (!midge_is_replaceable(node, TFL_OP_RESHAPE) &&
            !(midge_transpose_map(node, false, &map) &&
              midge_follow_map(&self->params, OF_SCORES, &map)))
            return node;
        self->tensors[OF_SCORES] = node->inputs[0];
    }
}

// Whether it is a float32 constant whose elements are all the same, and if so their value.
static bool is_uniform(const midge_ir_tensor *tensor, float *value) {
    const uint8_t *bytes = tensor->data;
    if (!bytes || tensor->type != MIDGE_FLOAT32 ||
        memcmp(bytes, bytes + sizeof *value, (size_t)(elements_in(tensor) - 1) * sizeof *value) !=
            0)
        return false;
    memcpy(value, bytes, sizeof *value);
    return true;
}

// Takes an ADD or a SELECT as the mask, with the scores at input `position`.
static bool match_mask(attention_pattern *self, const midge_ir_node *node, uint32_t position) {
    const bool selects = node->opcode.builtin != TFL_OP_ADD;
    midge_ir_tensor *mask = node->inputs[selects ? 0 : !position], *output = node->outputs[0];
    if (elements_in(node->inputs[position]) != elements_in(output) ||
        (selects && !is_uniform(node->inputs[3 - position], &self->params.fill)) ||
        // SELECT lines up a condition of lower rank with the first axes.
        (node->opcode.builtin == TFL_OP_SELECT && mask->shape.rank != output->shape.rank))
        return false;
    self->params.fills_where = position == 2;
    self->params.beta = self->factor;
    self->factor = 1;
    self->tensors[OF_SCORES] = node->inputs[position];
    self->tensors[OF_MASK] = mask;
    midge_copy_strides(&self->params, OF_SCORES, OF_MASK);
    const midge_stride_map map = midge_broadcast_map(&output->shape, &mask->shape);
    return midge_follow_map(&self->params, OF_MASK, &map);
}

// Goes back through RESHAPEs, TRANSPOSEs and scales, and returns the node before them.
static const midge_ir_node *match_scales(attention_pattern *self) {
    for (;;) {
        const midge_ir_node *node = match_earlier_node(self);
        midge_ir_tensor *unscaled = match_scale(node, &self->factor);
        if (!unscaled)
            return node;
        self->tensors[OF_SCORES] = unscaled;
    }
}

// `node` is the first product, or the TANH of a soft cap after it.
static bool match_unmasked_scores(attention_pattern *self, const midge_ir_node *node) {
    if (midge_is_replaceable(node, TFL_OP_TANH)) {
        self->params.cap = self->factor;
        self->factor = 1;
        self->tensors[OF_SCORES] = node->inputs[0];
        node = match_scales(self);
    }
    return match_first_product(self, node);
}

static bool match_weights(attention_pattern *self) {
    const midge_ir_node *softmax = match_earlier_node(self);
    const midge_attention_axis keys = self->params.axes[MIDGE_AXIS_OF_KEYS];
    if (!midge_is_replaceable(softmax, TFL_OP_SOFTMAX) ||
        softmax->inputs[0]->type != MIDGE_FLOAT32 || keys.strides[OF_SCORES] != 1 ||
        keys.extent != midge_shape_from_end(&softmax->inputs[0]->shape, 0))
        return false;
    self->factor = midge_ir_float_option(softmax, TFL_SOFTMAX_OPTIONS_BETA);
    if (!isnormal(self->factor) || self->factor < 0)
        return false;
    self->tensors[OF_SCORES] = softmax->inputs[0];
    const midge_ir_node *node = match_scales(self);
    const bool selects =
        midge_is_replaceable(node, TFL_OP_SELECT) || midge_is_replaceable(node, TFL_OP_SELECT_V2);
    if (!selects && !midge_is_replaceable(node, TFL_OP_ADD))
        return match_unmasked_scores(self, node);
    for (uint32_t position = selects; position < node->input_count; position++) {
        attention_pattern tried = *self;
        if (match_mask(&tried, node, position) &&
            match_unmasked_scores(&tried, match_scales(&tried))) {
            *self = tried;
            return true;
        }
    }
    return false;
}

// The nodes around them ---------------------------------------------------------------------------

// Whether the vector step is still fast with the tensor's strides. A key or value that is repeated
// along its own keys or depth is refused, as the operator would refuse it.
static bool has_good_strides(const midge_attention_params *params, size_t tensor) {
    const midge_attention_axis *axes = params->axes;
    const size_t depth =
        tensor == OF_QUERY || tensor == OF_KEY ? MIDGE_AXIS_OF_DEPTH : MIDGE_AXIS_OF_VALUE_DEPTH;
    const bool has_keys = tensor == OF_KEY || tensor == OF_VALUE;
    return midge_attention_is_contiguous(params, tensor) &&
           (!has_keys || (axes[MIDGE_AXIS_OF_KEYS].strides[tensor] && axes[depth].strides[tensor]));
}

// Reads an input from before the nodes that only move, repeat or scale it. A TRANSPOSE or a scale
// that something else reads must run anyway, so its result is used.
static void absorb_writers(attention_pattern *self, size_t tensor) {
    attention_pattern tried = *self;
    bool is_private = true;
    for (int32_t i = 0; i < MOST_ABSORBED; i++) {
        const midge_ir_node *node = tried.tensors[tensor]->writer;
        is_private = is_private && has_one_reader(tried.tensors[tensor]);
        midge_ir_tensor *input = NULL;
        midge_stride_map map;
        if (midge_is_replaceable(node, TFL_OP_RESHAPE))
            input = node->inputs[0];
        else if (midge_repeat_map(node, &map) ||
                 (is_private && midge_transpose_map(node, false, &map)))
            input = midge_follow_map(&tried.params, tensor, &map) ? node->inputs[0] : NULL;
        else if (is_private && (tensor == OF_QUERY || tensor == OF_KEY))
            input = match_scale(node, &tried.params.scale);
        if (!input || input->type != self->tensors[tensor]->type)
            return;
        tried.tensors[tensor] = input;
        if (has_good_strides(&tried.params, tensor))
            *self = tried;
    }
}

static midge_ir_tensor *add_integers(midge_ir *ir, midge_shape shape, const void *values) {
    return midge_ir_literal(ir, MIDGE_INT32, &shape, values);
}

// Adds the operator before `position`. The pattern is kept as the note of its output.
static void add_attention(midge_ir *ir, const attention_pattern *self, midge_ir_node *position) {
    const midge_attention_params *params = &self->params;
    midge_ir_tensor *const *tensors = self->tensors, *output = tensors[OF_OUTPUT];
    const float numbers[] = {params->scale, params->cap, params->beta, params->fill,
                             params->fills_where};
    midge_ir_tensor *axes = add_integers(
        ir, (midge_shape){2, {params->axis_count, 1 + MIDGE_ATTENTION_TENSORS}}, params->axes);
    midge_ir_tensor *shape =
        add_integers(ir, (midge_shape){1, {output->shape.rank}}, output->shape.dims);
    midge_ir_tensor *constants =
        midge_ir_literal(ir, MIDGE_FLOAT32, &(midge_shape){1, {MIDGE_COUNT(numbers)}}, numbers);
    midge_ir_insert_before(ir, position);
    midge_ir_add_fused(ir, &midge_attention_def,
                       MIDGE_IR_INPUTS(tensors[OF_QUERY], tensors[OF_KEY], tensors[OF_VALUE],
                                       tensors[OF_MASK], axes, shape, constants),
                       output, (midge_vector){0});
    output->note = midge_ir_allocate(ir, 1, sizeof *self);
    if (output->note)
        *(attention_pattern *)output->note = *self;
}

// Has attention write the result of a TRANSPOSE that is the only reader of its output.
static void absorb_transpose(midge_ir *ir, midge_ir_node *transpose, const midge_stride_map *map) {
    const midge_ir_tensor *input = transpose->inputs[0];
    for (int32_t i = 0; i < MOST_ABSORBED && has_one_reader(input) &&
                        midge_is_replaceable(input->writer, TFL_OP_RESHAPE);
         i++)
        input = input->writer->inputs[0];
    if (!input->note || !has_one_reader(input))
        return;
    attention_pattern self = *(const attention_pattern *)input->note;
    if (!midge_follow_map(&self.params, OF_OUTPUT, map) ||
        !has_good_strides(&self.params, OF_OUTPUT))
        return;
    self.tensors[OF_OUTPUT] = transpose->outputs[0];
    add_attention(ir, &self, input->writer);
    midge_ir_remove(ir, transpose);
}

void midge_fuse_attention(midge_ir *ir, midge_ir_node *node) {
    midge_stride_map map;
    if (midge_is_replaceable(node, TFL_OP_TRANSPOSE) && elements_in(node->outputs[0]) &&
        midge_transpose_map(node, true, &map))
        absorb_transpose(ir, node, &map);
    if (!is_float_product(node))
        return;
    for (uint32_t position = 0; position < 2; position++) {
        attention_pattern self = {midge_match_start(node),
                                  {.beta = 1, .axis_count = MIDGE_FIRST_ROW_AXIS},
                                  {[OF_OUTPUT] = node->outputs[0]}};
        // A product with constant keys or values is faster as it is, since they are packed once.
        if (!match_last_product(&self, node, position) || !match_weights(&self) ||
            self.tensors[OF_KEY]->is_constant || self.tensors[OF_VALUE]->is_constant)
            continue;
        for (size_t tensor = 0; tensor <= OF_MASK; tensor++) {
            if (self.tensors[tensor])
                absorb_writers(&self, tensor);
        }
        if (!has_good_strides(&self.params, OF_KEY))
            continue;
        add_attention(ir, &self, node);
        midge_ir_remove(ir, node);
        return;
    }
}
