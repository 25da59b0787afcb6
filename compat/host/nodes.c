#include "host/nodes.h"

#include <stdlib.h>

#include "host/builtin_data.h"

uint32_t tflite_node_position(const tflite_context *context, uint32_t index) {
    for (uint32_t low = 0, high = context->node_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (context->node_numbers[middle] == index)
            return middle;
        if (context->node_numbers[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return context->node_count;
}

// Added nodes are numbered after the file's last node. NULL if the context has no such node.
static tflite_node **slot_of(const tflite_context *self, uint32_t index) {
    const uint32_t position = tflite_node_position(self, index);
    if (position < self->node_count)
        return &self->nodes[position];
    const uint32_t added = index - self->file.nodes.count;
    return added < self->added_node_count ? &self->nodes[self->node_count + added] : NULL;
}

static tflite_node *make_node(tflite_node **slot) {
    tflite_node *made = *slot = calloc(1, sizeof *made);
    if (made)
        made->node.temporaries = TfLiteIntArrayCreate(0);
    return made && made->node.temporaries ? made : NULL;
}

static void free_node(tflite_context *self, tflite_node **slot) {
    tflite_node *node = *slot;
    if (!node)
        return;
    if (node->is_started && node->node.user_data)
        tflite_call_free(&node->kernel, &self->base, node->node.user_data);
    free(node->node.inputs);
    free(node->node.outputs);
    free(node->node.intermediates);
    free(node->node.temporaries);
    free(node->node.builtin_data);
    free(node);
    *slot = NULL;
}

void tflite_set_kernel(tflite_node *node, const tflite_kernel *kernel) {
    node->kernel = *kernel;
    node->kernel.opaque.code = node->registration.builtin_code;
    node->kernel.opaque.name = node->registration.custom_name;
    node->kernel.opaque.version = node->registration.version;
}

static bool describe_node(tflite_context *self, uint32_t index, tflite_node *made) {
    const midge_file_node found = midge_file_node_at(&self->file, index);
    const midge_opcode opcode = midge_file_opcode(self->file.file, found.opcode_index);
    const midge_vector options = midge_file_custom_options(self->file.file, &found);
    made->registration.builtin_code = opcode.builtin;
    made->registration.custom_name = opcode.builtin == TFL_OP_CUSTOM ? opcode.custom_name : NULL;
    made->registration.version = midge_file_opcode_version(self->file.file, found.opcode_index);
    tflite_set_kernel(made, &(tflite_kernel){{NULL}});
    TfLiteNode *node = &made->node;
    node->inputs = tflite_array_of(found.inputs);
    node->outputs = tflite_array_of(found.outputs);
    node->intermediates =
        tflite_array_of(midge_table_vector(found.table, TFL_OPERATOR_INTERMEDIATES));
    node->custom_initial_data = options.items;
    node->custom_initial_data_size = (int)options.count;
    return node->inputs && node->outputs && node->intermediates &&
           tflite_read_options(opcode.builtin, &found, &node->builtin_data);
}

tflite_node *tflite_context_node(tflite_context *context, uint32_t index) {
    tflite_node **slot = slot_of(context, index);
    if (slot && !*slot && index < context->file.nodes.count &&
        !(make_node(slot) && describe_node(context, index, *slot)))
        free_node(context, slot);
    return slot ? *slot : NULL;
}

tflite_node *tflite_context_add_node(tflite_context *context, int *index) {
    if (context->added_node_count == context->node_count)
        return NULL;
    *index = (int)(context->file.nodes.count + context->added_node_count++);
    return make_node(slot_of(context, (uint32_t)*index));
}

void tflite_context_free_nodes(tflite_context *context) {
    for (uint32_t i = 0; i < context->node_count + context->added_node_count; i++)
        free_node(context, &context->nodes[i]);
    free(context->nodes);
}
