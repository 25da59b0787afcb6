// Editing the IR.

#include "rewrite/ir.h"

#include <string.h>

#include "base/shape.h"

void *midge_ir_allocate(midge_ir *ir, size_t count, size_t item_size) {
    void *items = ir->status ? NULL : midge_allocate(ir->memory, MIDGE_LASTING, count, item_size);
    if (!items)
        ir->status = MIDGE_ERROR_MEMORY;
    return items ? memset(items, 0, count * item_size) : NULL;
}

static void *duplicate(midge_ir *ir, const void *items, size_t count, size_t item_size) {
    void *copy = midge_ir_allocate(ir, count, item_size);
    return copy && count ? memcpy(copy, items, count * item_size) : copy;
}

// Tensors -----------------------------------------------------------------------------------------

void midge_ir_link_tensor(midge_ir *ir, midge_ir_tensor *tensor) {
    tensor->index = (int32_t)ir->tensor_count++;
    *(ir->last_tensor ? &ir->last_tensor->next : &ir->first_tensor) = tensor;
    ir->last_tensor = tensor;
}

midge_ir_tensor *midge_ir_new_tensor(midge_ir *ir, midge_type type, const midge_shape *shape) {
    midge_ir_tensor *tensor = midge_ir_allocate(ir, 1, sizeof *tensor);
    if (tensor)
        midge_ir_link_tensor(ir, tensor);
    else
        tensor = &ir->spare_tensor;
    tensor->type = type;
    tensor->shape = *shape;
    tensor->has_shape = tensor != &ir->spare_tensor;
    return tensor;
}

midge_ir_tensor *midge_ir_tensor_like(midge_ir *ir, const midge_ir_tensor *like,
                                      const midge_shape *shape) {
    midge_ir_tensor *tensor = midge_ir_new_tensor(ir, like->type, shape);
    tensor->table = like->table;
    tensor->omits_weights = true;
    return tensor;
}

midge_ir_tensor *midge_ir_literal(midge_ir *ir, midge_type type, const midge_shape *shape,
                                  const void *values) {
    midge_ir_tensor *tensor = midge_ir_new_tensor(ir, type, shape);
    tensor->data = duplicate(ir, values, midge_shape_bytes(shape, type), 1);
    tensor->is_constant = tensor->is_literal = tensor->data != NULL;
    return tensor;
}

static midge_table quantization_of(const midge_ir_tensor *tensor) {
    return midge_table_child(tensor->table, TFL_TENSOR_QUANTIZATION);
}

uint32_t midge_ir_scale_count(const midge_ir_tensor *tensor) {
    return midge_table_vector(quantization_of(tensor), TFL_QUANTIZATION_PARAMETERS_SCALE).count;
}

static bool same_vector(midge_table a, midge_table b, midge_field field, size_t item_size) {
    const midge_vector in_a = midge_table_vector(a, field), in_b = midge_table_vector(b, field);
    return in_a.count == in_b.count &&
           (!in_a.count || !memcmp(in_a.items, in_b.items, in_a.count * item_size));
}

bool midge_ir_same_format(const midge_ir_tensor *a, const midge_ir_tensor *b) {
    if (a->type != b->type || midge_type_in(a->type, MIDGE_SET_REAL))
        return a->type == b->type;
    const midge_table of_a = quantization_of(a), of_b = quantization_of(b);
    const midge_field axis = TFL_QUANTIZATION_PARAMETERS_QUANTIZED_DIMENSION;
    return !midge_table_integer(of_a, TFL_QUANTIZATION_PARAMETERS_DETAILS_TYPE) &&
           !midge_table_integer(of_b, TFL_QUANTIZATION_PARAMETERS_DETAILS_TYPE) &&
           midge_table_integer(of_a, axis) == midge_table_integer(of_b, axis) &&
           same_vector(of_a, of_b, TFL_QUANTIZATION_PARAMETERS_SCALE, sizeof(float)) &&
           same_vector(of_a, of_b, TFL_QUANTIZATION_PARAMETERS_ZERO_POINT, sizeof(int64_t));
}

// Adding nodes ------------------------------------------------------------------------------------

void midge_ir_mark_changed(midge_ir *ir, midge_ir_node *node) {
    if (node->is_claimed)
        ir->faulty_pass = ir->pass;
    node->source.is_copy = false;
    ir->passes[node->source.node] = ir->pass;
    ir->is_changed = true;
}

void midge_ir_insert_before(midge_ir *ir, midge_ir_node *node) {
    ir->position = node;
}

// Puts a node before `position`, or at the end if that is NULL.
static void put_in_list(midge_ir *ir, midge_ir_node *node, midge_ir_node *position) {
    node->next = position;
    node->previous = position ? position->previous : ir->last;
    *(node->previous ? &node->previous->next : &ir->first) = node;
    *(node->next ? &node->next->previous : &ir->last) = node;
}

static void take_from_list(midge_ir *ir, const midge_ir_node *node) {
    *(node->previous ? &node->previous->next : &ir->first) = node->next;
    *(node->next ? &node->next->previous : &ir->last) = node->previous;
}

void midge_ir_move_before(midge_ir *ir, midge_ir_node *node, midge_ir_node *position) {
    take_from_list(ir, node);
    put_in_list(ir, node, position);
    if (!ir->passes[node->source.node])
        ir->passes[node->source.node] = ir->pass;
    ir->is_changed = true;
}

void midge_ir_link_node(midge_ir *ir, midge_ir_node *node) {
    put_in_list(ir, node, ir->position);
    ir->node_count++;
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i])
            node->inputs[i]->reads++;
    }
    for (uint32_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i])
            node->outputs[i]->writer = node;
    }
}

midge_ir_node *midge_ir_add(midge_ir *ir, int32_t code, midge_ir_inputs inputs,
                            midge_ir_tensor *output) {
    midge_ir_node *node = midge_ir_allocate(ir, 1, sizeof *node);
    const midge_ir_node made = {
        .opcode = {code},
        .input_count = inputs.count,
        .output_count = 1,
        .inputs = duplicate(ir, inputs.items, inputs.count, sizeof(midge_ir_tensor *)),
        .outputs = duplicate(ir, &output, 1, sizeof(midge_ir_tensor *)),
        .is_pure = true,
        .source = ir->position->source,
    };
    if (!node || ir->status)
        return &ir->spare_node;
    *node = made;
    midge_ir_link_node(ir, node);
    midge_ir_mark_changed(ir, node);
    return node;
}

midge_ir_node *midge_ir_add_fused(midge_ir *ir, const midge_op_def *def, midge_ir_inputs inputs,
                                  midge_ir_tensor *output, midge_vector options) {
    midge_ir_node *node = midge_ir_add(ir, TFL_OP_CUSTOM, inputs, output);
    node->opcode.custom_name = def->custom_name;
    node->custom_options =
        (midge_vector){duplicate(ir, options.items, options.count, 1), options.count};
    return node;
}

void midge_ir_add_output(midge_ir *ir, midge_ir_node *node, midge_ir_tensor *output) {
    midge_ir_tensor **outputs =
        midge_ir_allocate(ir, node->output_count + 1, sizeof(midge_ir_tensor *));
    if (!outputs)
        return;
    memcpy(outputs, node->outputs, node->output_count * sizeof(midge_ir_tensor *));
    outputs[node->output_count++] = output;
    node->outputs = outputs;
    output->writer = node;
}

void midge_ir_add_reshape(midge_ir *ir, midge_ir_tensor *input, midge_ir_tensor *output) {
    midge_ir_tensor *shape = midge_ir_literal(
        ir, MIDGE_INT32, &(midge_shape){1, {output->shape.rank}}, output->shape.dims);
    midge_ir_add(ir, TFL_OP_RESHAPE, MIDGE_IR_INPUTS(input, shape), output);
}

// Options -----------------------------------------------------------------------------------------

// The position of an option among those that passes have set, or their count.
static uint32_t find_option(const midge_ir_node *node, midge_field field) {
    uint32_t i = 0;
    while (i < node->option_count && node->options[i].field != field)
        i++;
    return i;
}

int32_t midge_ir_option(const midge_ir_node *node, midge_field field) {
    const uint32_t i = find_option(node, field);
    return (int32_t)(i < node->option_count
                         ? node->options[i].bits
                         : midge_table_integer(midge_file_options(&node->file, field), field));
}

float midge_ir_float_option(const midge_ir_node *node, midge_field field) {
    const uint32_t i = find_option(node, field);
    if (i == node->option_count)
        return midge_table_float(midge_file_options(&node->file, field), field);
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)node->options[i].bits}, sizeof value);
    return value;
}

void midge_ir_set_option(midge_ir *ir, midge_ir_node *node, midge_flat_value value) {
    if (ir->status)
        return;
    const uint32_t i = find_option(node, value.field);
    node->options[i] = value;
    node->option_count = MIDGE_MAX(node->option_count, i + 1);
    midge_ir_mark_changed(ir, node);
}

// Removing nodes ----------------------------------------------------------------------------------

static bool is_unused(const midge_ir_node *node) {
    for (uint32_t i = 0; i < node->output_count; i++) {
        const midge_ir_tensor *output = node->outputs[i];
        if (output && output->writer == node && (output->reads || output->is_visible))
            return false;
    }
    return true;
}

// Takes a node out of the list, and puts it on a stack of those whose reads are still counted. It
// keeps its `next`, so that a pass that stands on it can go on.
static void unlink_node(midge_ir *ir, midge_ir_node *node, midge_ir_node **stack) {
    take_from_list(ir, node);
    ir->node_count--;
    midge_ir_mark_changed(ir, node);
    node->is_removed = true;
    node->previous = *stack;
    *stack = node;
    for (uint32_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i] && node->outputs[i]->writer == node)
            node->outputs[i]->writer = NULL;
    }
}

static void drop_read(midge_ir *ir, midge_ir_tensor *tensor, midge_ir_node **stack) {
    if (tensor && --tensor->reads == 0 && tensor->writer && tensor->writer->is_pure &&
        is_unused(tensor->writer))
        unlink_node(ir, tensor->writer, stack);
}

static void drop_reads_of_stack(midge_ir *ir, midge_ir_node *stack) {
    while (stack) {
        const midge_ir_node *node = stack;
        stack = node->previous;
        for (uint32_t i = 0; i < node->input_count; i++)
            drop_read(ir, node->inputs[i], &stack);
    }
}

void midge_ir_remove(midge_ir *ir, midge_ir_node *node) {
    if (ir->status)
        return;
    midge_ir_node *stack = NULL;
    unlink_node(ir, node, &stack);
    drop_reads_of_stack(ir, stack);
}

void midge_ir_set_input(midge_ir *ir, midge_ir_node *node, uint32_t position,
                        midge_ir_tensor *tensor) {
    if (ir->status)
        return;
    midge_ir_tensor *old = node->inputs[position];
    node->inputs[position] = tensor;
    if (tensor)
        tensor->reads++;
    midge_ir_mark_changed(ir, node);
    midge_ir_node *stack = NULL;
    drop_read(ir, old, &stack);
    drop_reads_of_stack(ir, stack);
}

void midge_ir_set_output(midge_ir *ir, midge_ir_node *node, uint32_t position,
                         midge_ir_tensor *tensor) {
    if (ir->status)
        return;
    if (node->outputs[position]->writer == node)
        node->outputs[position]->writer = NULL;
    node->outputs[position] = tensor;
    tensor->writer = node;
    midge_ir_mark_changed(ir, node);
}
