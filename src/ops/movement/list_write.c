#include "ops/movement/list_write.h"

#include "base/shape.h"
#include "steps/movement/list_write.h"

// The two slices and the concatenation must agree on whether they form a list write, so the pattern
// is matched on the file alone.

enum { REACH = 64 }; // How many nodes back to search for a tensor's producer.

// A node of the file. A site without outputs means "no such node".
typedef struct {
    const midge_graph *graph;
    uint32_t index;
    midge_file_node file;
} site;

static site site_at(const midge_graph *graph, uint32_t index) {
    return (site){graph, index, midge_file_node_at(&graph->file, index)};
}

static int32_t input_of(const site *node, uint32_t position) {
    return position < node->file.inputs.count ? midge_vector_int32(node->file.inputs, position)
                                              : -1;
}

// Returns the node's only output, or -1. A node that is not prepared yet may have omitted its
// output.
static int32_t output_of(const site *node) {
    return node->file.outputs.count == 1 ? midge_vector_int32(node->file.outputs, 0) : -1;
}

static bool is(const site *node, int32_t code, uint32_t inputs) {
    return output_of(node) >= 0 && node->file.inputs.count == inputs &&
           midge_file_opcode(node->graph->file.file, node->file.opcode_index).builtin == code;
}

static bool is_zero(const site *node, midge_field option) {
    return midge_table_integer(midge_file_options(&node->file, option), option) == 0;
}

static site producer(const site *reader, uint32_t position) {
    const int32_t tensor = input_of(reader, position);
    for (uint32_t back = 1; tensor >= 0 && back <= MIDGE_MIN(reader->index, REACH); back++) {
        const site node = site_at(reader->graph, reader->index - back);
        if (output_of(&node) == tensor)
            return node;
    }
    return (site){reader->graph};
}

// Returns the length of an input if it is an int32 constant whose elements all equal `value`.
// Otherwise returns 0.
static MIDGE_OWN_FRAME int32_t length_if_all(const site *node, uint32_t position, int32_t value) {
    const int32_t index = input_of(node, position);
    if (index < 0 || midge_file_storage(&node->graph->file, index) != MIDGE_STORAGE_DENSE ||
        node->graph->tensors[index].origin == MIDGE_ORIGIN_RUNTIME)
        return 0;
    const midge_tensor tensor = midge_file_tensor(&node->graph->file, index);
    const int32_t length =
        tensor.type == MIDGE_INT32
            ? (int32_t)MIDGE_MIN(tensor.bytes / sizeof(int32_t), MIDGE_MAX_RANK + 1)
            : 0;
    for (int32_t i = 0; i < length; i++) {
        if (midge_integer_at(&tensor, i) != value)
            return 0;
    }
    return length;
}

// If an input of a slice is built as [x, rest, ...], returns the RESHAPE or EXPAND_DIMS that turns
// x into a vector. Otherwise returns an empty site.
static site first_entry(const site *slice, uint32_t position, int32_t rest, int32_t rank) {
    const site vector = producer(slice, position);
    if (!is(&vector, TFL_OP_CONCATENATION, 2) || length_if_all(&vector, 1, rest) != rank - 1)
        return (site){slice->graph};
    const site entry = producer(&vector, 0);
    return is(&entry, TFL_OP_RESHAPE, 2) || is(&entry, TFL_OP_EXPAND_DIMS, 2)
               ? entry
               : (site){slice->graph};
}

static MIDGE_OWN_FRAME bool is_only_reader(const site *reader, const site *writer) {
    const int32_t tensor = output_of(writer);
    for (uint32_t index = writer->index + 1; index < reader->index; index++) {
        const site node = site_at(reader->graph, index);
        for (uint32_t i = 0; i < node.file.inputs.count; i++) {
            if (input_of(&node, i) == tensor)
                return false;
        }
    }
    return reader->graph->tensors[tensor].last_reader == reader->index &&
           input_of(reader, 1) != tensor;
}

// Whether the list, the item and the result have the same type and quantisation, with elements of
// whole bytes.
static MIDGE_OWN_FRAME bool is_plain_copy(const site *join, const site *head) {
    const midge_subgraph *file = &join->graph->file;
    const midge_tensor result = midge_file_tensor(file, output_of(join));
    const int32_t sources[] = {input_of(head, 0), input_of(join, 0), input_of(join, 1),
                               input_of(join, 2)};
    for (size_t i = 0; i < MIDGE_COUNT(sources); i++) {
        const midge_tensor source =
            sources[i] < 0 ? (midge_tensor){0} : midge_file_tensor(file, sources[i]);
        if (source.type != result.type || source.scale != result.scale ||
            source.zero_point != result.zero_point)
            return false;
    }
    return result.type != MIDGE_STRING && midge_type_size(result.type) > 0;
}

// The list is not read until the concatenation runs, and a variable may have changed by then.
static bool slices_variable(const site *slice) {
    const int32_t list = input_of(slice, 0);
    return list >= 0 && midge_file_storage(&slice->graph->file, list) == MIDGE_STORAGE_VARIABLE;
}

static bool is_write(const site *join) {
    if (!is(join, TFL_OP_CONCATENATION, 3) || !is_zero(join, TFL_CONCATENATION_OPTIONS_AXIS))
        return false;
    const site head = producer(join, 0), tail = producer(join, 2);
    if (!is(&head, TFL_OP_SLICE, 3) || !is(&tail, TFL_OP_SLICE, 3) ||
        input_of(&head, 0) != input_of(&tail, 0) || slices_variable(&head))
        return false;
    const int32_t rank = length_if_all(&head, 1, 0);
    if (rank < 2 || length_if_all(&tail, 2, -1) != rank)
        return false;
    const site index = first_entry(&head, 2, -1, rank), next = first_entry(&tail, 1, 0, rank);
    const site sum = producer(&next, 0);
    return is(&sum, TFL_OP_ADD, 2) && is_zero(&sum, TFL_ADD_OPTIONS_FUSED_ACTIVATION_FUNCTION) &&
           input_of(&index, 0) >= 0 && input_of(&sum, 0) == input_of(&index, 0) &&
           length_if_all(&sum, 1, 1) == 1 && is_plain_copy(join, &head) &&
           is_only_reader(join, &head) && is_only_reader(join, &tail);
}

bool midge_defer_to_list_write(midge_node *slice) {
    midge_graph *graph = slice->graph;
    const uint32_t reader = graph->tensors[midge_node_output_index(slice, 0)].last_reader;
    if (reader <= slice->index || reader >= graph->file.nodes.count)
        return false;
    const site join = site_at(graph, reader);
    if (!is_write(&join) || input_of(&join, 1) == midge_node_output_index(slice, 0))
        return false;
    for (uint32_t i = 0; i < slice->file.inputs.count; i++) {
        midge_tensor_record *input = &graph->tensors[midge_node_input_index(slice, i)];
        input->last_reader = MIDGE_MAX(input->last_reader, reader);
    }
    return true;
}

bool midge_is_list_write(const midge_node *concatenation) {
    return is_write(&(site){concatenation->graph, concatenation->index, concatenation->file});
}

// An input of the first slice.
static midge_tensor head_input(const midge_node *concatenation, uint32_t position) {
    const site head =
        producer(&(site){concatenation->graph, concatenation->index, concatenation->file}, 0);
    return midge_graph_tensor(concatenation->graph, input_of(&head, position));
}

midge_status midge_prepare_list_write(midge_node *concatenation, midge_shape *shape) {
    const midge_tensor list = head_input(concatenation, 0), sizes = head_input(concatenation, 2);
    MIDGE_TRY(midge_expect_count(concatenation, &sizes, list.shape.rank));
    if (list.shape.dims[0] == 0)
        return midge_invalid_tensor(concatenation, &list,
                                    "is an empty list, so it has no item to replace");
    shape->dims[0] = midge_saturate((int64_t)shape->dims[0] + list.shape.dims[0] - 1);
    return MIDGE_OK;
}

midge_status midge_lower_list_write(midge_node *concatenation) {
    const midge_tensor list = head_input(concatenation, 0), sizes = head_input(concatenation, 2);
    const midge_tensor item = midge_node_input(concatenation, 1);
    const midge_list_write_params params = {list.shape.dims[0],
                                            (uint32_t)(list.bytes / (size_t)list.shape.dims[0]),
                                            (uint32_t)item.bytes};
    const midge_operand operands[] = {
        midge_operand_of(concatenation, &list), midge_operand_of(concatenation, &sizes),
        midge_operand_of(concatenation, &item), midge_output_operand(concatenation, 0)};
    return midge_emit(concatenation, &midge_step_list_write, &params, sizeof params, operands);
}
