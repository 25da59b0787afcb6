#include "ops/movement/mover.h"

#include "ops/movement/background.h"

static MIDGE_OWN_FRAME void find_ends(const midge_node *node, midge_type type, midge_operand source,
                                      midge_operand destination, midge_move_operands *ends) {
    ends->type = type;
    ends->input = midge_node_input_shape(node, node->def->data_input);
    ends->output = midge_node_output_shape(node, 0);
    ends->from = midge_view_at(source, type, &ends->input);
    ends->to = midge_view_at(destination, type, &ends->output);
}

midge_status midge_move_elements(midge_node *node, midge_mover *move) {
    const midge_operand source = midge_input_operand(node, node->def->data_input);
    MIDGE_TRY(midge_clear_spare_bits(node));
    midge_move_operands ends;
    find_ends(node, midge_node_output_type(node, 0), source, midge_output_operand(node, 0), &ends);
    return move(node, &ends);
}

// Strings -----------------------------------------------------------------------------------------

// A string tensor's header is an int32 array of start offsets. Read from one word later, it is the
// array of end offsets. Running the mover on these two arrays gives the bounds of the output's
// strings.
typedef struct {
    const char *bytes;
    const uint32_t *bounds[2];
} picked_strings;

static midge_string picked_string(const void *argument, size_t index) {
    const picked_strings *picked = argument;
    const uint32_t start = picked->bounds[0][index];
    return (midge_string){picked->bytes + start, picked->bounds[1][index] - start};
}

static midge_status check_header_size(midge_node *node, const midge_tensor *tensor) {
    const midge_status status = midge_shape_check(&tensor->shape, MIDGE_INT32, node->error);
    if (status != MIDGE_OK)
        midge_blame_tensor(node->error, tensor);
    return status;
}

midge_status midge_move_strings(midge_node *node, midge_mover *move) {
    const midge_tensor input = midge_node_input(node, node->def->data_input);
    const midge_tensor output = midge_node_output(node, 0);
    MIDGE_TRY(check_header_size(node, &input));
    MIDGE_TRY(check_header_size(node, &output));
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        midge_tensor needed = midge_node_input(node, i);
        MIDGE_TRY(midge_node_read(node, &needed));
    }

    // Steps that are emitted while preparing run at once.
    const size_t bytes = midge_shape_bytes(&output.shape, MIDGE_INT32);
    picked_strings picked = {.bytes = input.data};
    for (size_t i = 0; bytes && i < MIDGE_COUNT(picked.bounds); i++) {
        const midge_operand header = midge_operand_of(node, &input);
        const midge_operand moved = midge_scratch(node, bytes);
        midge_move_operands ends;
        find_ends(node, MIDGE_INT32, midge_operand_plus(header, (1 + i) * sizeof(int32_t)), moved,
                  &ends);
        MIDGE_TRY(move(node, &ends));
        picked.bounds[i] = midge_address(midge_graph_regions(node->graph), moved);
    }
    return midge_give_strings(node, 0, &output.shape, picked_string, &picked);
}
