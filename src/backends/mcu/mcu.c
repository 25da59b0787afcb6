// Splits a partition into nodes that are lowered alone, and runs of layers that *roll*: they are
// computed together, a row at a time, to save RAM.

#include "backends/mcu/mcu.h"

bool midge_mcu_only_reader(const midge_node *node, midge_node *reader) {
    midge_graph *graph = node->graph;
    uint32_t next = node->index + 1;
    while (next < graph->prepared && graph->nodes[next].folded)
        next++;
    const int32_t output = midge_vector_int32(node->file.outputs, 0);
    if (next >= graph->prepared || graph->tensors[output].last_reader != next ||
        graph->offline_plan)
        return false;
    *reader = midge_graph_node(graph, next);
    return midge_vector_int32(reader->file.inputs, 0) == output;
}

// The last node that rolls together with `first`. It is `first` itself if nothing does.
static uint32_t last_to_roll(const midge_partition *partition, const midge_node *first) {
    const size_t limit = partition->graph->settings->max_tensor_bytes;
    midge_node node = *first, reader;
    uint32_t last = node.index, layers = 0;
    while (limit && (midge_mcu_is_pad(&node) || midge_mcu_is_plain_layer(&node))) {
        const midge_tensor output = midge_node_output(&node, 0);
        if (!midge_mcu_is_pad(&node)) {
            last = ++layers > 1 ? node.index : last;
            if (layers == MIDGE_MCU_MOST_ROLLED || output.bytes <= limit ||
                output.shape.dims[0] != 1)
                break;
        }
        if (!midge_mcu_only_reader(&node, &reader) || reader.index >= partition->end)
            break;
        node = reader;
    }
    return last;
}

static midge_mcu_layer *layer_of_step(midge_step *step) {
    return (midge_mcu_layer *)((uint8_t *)step + midge_step_params_offset(step->kind));
}

// Adapts layers that were lowered to run one after another, so that they can roll. All their
// buffers are now alive at once. Each tensor between two layers shrinks to a ring buffer, which
// holds the rows that the second layer's window spans.
static void make_rings(const midge_node *node, uint32_t last, midge_step *layers) {
    midge_buffer *input = midge_buffer_of(node, layers->operands[MIDGE_MCU_INPUT]);
    if (input)
        input->last = MIDGE_MAX(input->last, last);
    for (midge_step *step = layers; step; step = step->next) {
        midge_buffer *output = midge_buffer_of(node, step->operands[MIDGE_MCU_OUTPUT]);
        *output = (midge_buffer){output->bytes, node->index, MIDGE_MAX(output->last, last)};
        if (!step->next)
            break;
        midge_mcu_layer *reader = layer_of_step(step->next);
        const midge_window *window = &reader->window;
        const int32_t rows = (int32_t)MIDGE_MIN(midge_window_span(&window->y), window->y.input);
        layer_of_step(step)->output_rows = reader->input_rows = rows;
        const int32_t bytes = rows * window->x.input * reader->input_channels;
        output->bytes =
            (uint32_t)midge_round_up((size_t)bytes, midge_memory_alignment(node->graph->memory));
    }
}

static midge_status lower_rolling(midge_node *first, const midge_partition *nodes) {
    const midge_mcu_roll params = {0};
    MIDGE_TRY(midge_emit(first, &midge_step_mcu_roll, &params, sizeof params, &(midge_operand){0}));
    const midge_block_start block = midge_begin_block(first);
    MIDGE_TRY(midge_lower_each_node(&midge_mcu_backend, nodes));
    midge_end_block(first, block);
    make_rings(first, nodes->end - 1, block.step->next);
    return MIDGE_OK;
}

static midge_status lower_for_mcu(const midge_backend *self, const midge_partition *partition) {
    for (midge_partition part = *partition; part.first < partition->end; part.first = part.end) {
        midge_node first = midge_graph_node(part.graph, part.first);
        first.emitter = part.emitter;
        const bool is_folded = part.graph->nodes[part.first].folded;
        part.end = 1 + (is_folded ? part.first : last_to_roll(partition, &first));
        MIDGE_TRY(part.end > part.first + 1 ? lower_rolling(&first, &part)
                                            : midge_lower_each_node(self, &part));
    }
    return MIDGE_OK;
}

static bool claims_for_mcu(const midge_backend *self, midge_node *node) {
    return midge_node_registration(node, self) != NULL;
}

const midge_backend midge_mcu_backend = {"mcu", claims_for_mcu, lower_for_mcu};
