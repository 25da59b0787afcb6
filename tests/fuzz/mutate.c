// Changes to a model that leave it nearly valid. Most keep its parts in agreement, so that they
// reach the operators and the back ends.

#include <math.h>
#include <string.h>

#include "../unit/random.h"
#include "base/type.h"
#include "fuzz.h"
#include "tree.h"

enum { MOST_DATA_BYTES = 1 << 14 };

typedef struct {
    midge_memory memory;
    uint64_t seed;
    part *model;
    part *subgraph; // The one to change. The rest are its vectors.
    part *tensors;
    part *nodes;
} editor;

static part *field(editor *self, part *table, midge_field which) {
    return part_field(&self->memory, table, which);
}

static int64_t scalar(editor *self, part *table, midge_field which) {
    return part_item(field(self, table, which), 0);
}

static void set_item(editor *self, part *vector, uint32_t index, int64_t value) {
    part_set_item(&self->memory, vector, index, value);
}

static void set_scalar(editor *self, part *table, midge_field which, int64_t value) {
    set_item(self, field(self, table, which), 0, value);
}

static void append_item(editor *self, part *vector, int64_t value) {
    set_item(self, vector, vector->count, value);
}

// An index that is out of range wraps, and a vector without tables is given one.
static part *table_at(editor *self, part *tables, int64_t index) {
    const midge_field_layout layout = {MIDGE_LAYOUT_TABLE, tables->layout.detail};
    if (tables->count == 0)
        part_append(&self->memory, tables, part_make(&self->memory, layout));
    return tables->children[(uint64_t)index % tables->count];
}

// Chance ------------------------------------------------------------------------------------------

static uint32_t below(editor *self, size_t count) {
    return count ? (uint32_t)(random_bits(&self->seed) % count) : 0;
}

#define ANY_OF(self, array) ((array)[below(self, MIDGE_COUNT(array))])

static part *any_table(editor *self, part *tables) {
    return table_at(self, tables, random_bits(&self->seed));
}

static int64_t other_integer(editor *self, int64_t old) {
    static const int64_t edges[] = {127,     255,     32767,     46341,      65535,
                                    1 << 24, 1 << 30, INT32_MAX, UINT32_MAX, INT64_MAX};
    const uint64_t nudge = (uint64_t)random_between(&self->seed, -2, 2);
    switch (below(self, 8)) {
    case 0:
        return (int64_t)((uint64_t)ANY_OF(self, edges) + nudge);
    case 1:
        return (int64_t)(nudge - (uint64_t)ANY_OF(self, edges));
    case 2:
        return (int64_t)((uint64_t)old + nudge);
    case 3:
        return below(self, 140);
    default:
        return random_between(&self->seed, -1, 8);
    }
}

static int64_t any_float_bits(editor *self) {
    static const float edges[] = {0, 1, -1, NAN, INFINITY, -INFINITY, 3e38f, 1e-45f};
    const float mantissa = below(self, 2) ? 1 : 1 + (float)below(self, 1000) / 1000;
    const int32_t reach = below(self, 3) ? 20 : 127;
    const float value = below(self, 3)
                            ? ldexpf(mantissa, random_between(&self->seed, -reach, reach))
                            : ANY_OF(self, edges);
    return midge_load_integer(MIDGE_INT32, &value, 0);
}

static int64_t any_type(editor *self) {
    static const int64_t usual[] = {TFL_TENSOR_TYPE_FLOAT32, TFL_TENSOR_TYPE_INT8,
                                    TFL_TENSOR_TYPE_UINT8,   TFL_TENSOR_TYPE_INT16,
                                    TFL_TENSOR_TYPE_INT32,   TFL_TENSOR_TYPE_INT64};
    return below(self, 2) ? ANY_OF(self, usual) : below(self, MIDGE_TYPE_COUNT - 1);
}

// Any part ----------------------------------------------------------------------------------------

static void change_items(editor *self, part *vector) {
    const bool is_scalar = vector->layout.kind == MIDGE_LAYOUT_SCALAR;
    if (!is_scalar && below(self, 4) == 0) {
        part_resize(&self->memory, vector, below(self, vector->count + 3));
        return;
    }
    const uint32_t index = below(self, vector->count);
    const int64_t old = part_item(vector, index);
    // The schema does not say which words are floats, but integers are seldom this large.
    const bool is_float =
        vector->layout.detail == sizeof(float) && (old > 1 << 23 || below(self, 8) == 0);
    set_item(self, vector, index, is_float ? any_float_bits(self) : other_integer(self, old));
}

static void reorder_tables(editor *self, part *tables) {
    part **one = &tables->children[below(self, tables->count)];
    part **other = &tables->children[below(self, tables->count)];
    part *moved = *one;
    *one = *other;
    *other = moved;
    if (below(self, 2))
        part_append(&self->memory, tables, part_copy(&self->memory, moved));
    else
        tables->count -= below(self, 2);
}

// Walks down from a table, adding what is absent, and changes or removes what it comes to.
static void change_below(editor *self, part *table) {
    while (table->count) {
        const uint32_t slot = below(self, table->count);
        const midge_field_layout layout = slot_layout(table, slot);
        part **child = &table->children[slot];
        if (layout.kind == MIDGE_LAYOUT_UNUSED || (layout.kind == MIDGE_LAYOUT_UNION && !*child))
            return;
        if (*child && below(self, 12) == 0) {
            *child = NULL;
            return;
        }
        *child = *child ? *child : part_make(&self->memory, layout);
        if (layout.kind == MIDGE_LAYOUT_TABLES) {
            table = any_table(self, *child);
            if (below(self, 8))
                continue;
            reorder_tables(self, *child);
            return;
        }
        if ((*child)->layout.kind != MIDGE_LAYOUT_TABLE) {
            change_items(self, *child);
            return;
        }
        table = *child;
    }
}

static void change_anything(editor *self) {
    part *const starts[] = {self->model, self->subgraph, any_table(self, self->nodes),
                            any_table(self, self->tensors)};
    change_below(self, ANY_OF(self, starts));
}

// Tensors -----------------------------------------------------------------------------------------

static part *buffers(editor *self) {
    return field(self, self->model, TFL_MODEL_BUFFERS);
}

static part *data_of(editor *self, part *tensor) {
    part *buffer = table_at(self, buffers(self), scalar(self, tensor, TFL_TENSOR_BUFFER));
    return field(self, buffer, TFL_BUFFER_DATA);
}

static midge_type type_of(editor *self, part *tensor) {
    return (midge_type)((uint8_t)scalar(self, tensor, TFL_TENSOR_TYPE) % (MIDGE_TYPE_COUNT - 1) +
                        1);
}

// Makes its data and its scales fit its shape and type again.
static void mend(editor *self, part *tensor) {
    const part *shape = field(self, tensor, TFL_TENSOR_SHAPE);
    double bits = midge_type_bits(type_of(self, tensor));
    for (uint32_t axis = 0; axis < shape->count; axis++)
        bits *= (double)part_item(shape, axis);
    part *data = data_of(self, tensor);
    if (data->count && bits > 0 && bits <= 8 * MOST_DATA_BYTES &&
        !tensor->children[midge_field_slot(TFL_TENSOR_SPARSITY)])
        part_resize(&self->memory, data, (uint32_t)ceil(bits / 8));

    part *table = tensor->children[midge_field_slot(TFL_TENSOR_QUANTIZATION)];
    if (!table || field(self, table, TFL_QUANTIZATION_PARAMETERS_SCALE)->count <= 1)
        return;
    const int64_t axis = scalar(self, table, TFL_QUANTIZATION_PARAMETERS_QUANTIZED_DIMENSION);
    const uint32_t count = (uint32_t)part_item(shape, (uint32_t)axis) % MOST_DATA_BYTES;
    part_resize(&self->memory, field(self, table, TFL_QUANTIZATION_PARAMETERS_SCALE), count);
    part_resize(&self->memory, field(self, table, TFL_QUANTIZATION_PARAMETERS_ZERO_POINT), count);
}

static void change_shape(editor *self) {
    part *tensor = any_table(self, self->tensors);
    change_items(self, field(self, tensor, TFL_TENSOR_SHAPE));
    mend(self, tensor);
}

static void replace_everywhere(editor *self, midge_field which, int64_t old, int64_t new) {
    const bool is_thorough = below(self, 3);
    for (uint32_t i = 0; i < self->tensors->count; i++) {
        part *vector = field(self, self->tensors->children[i], which);
        for (uint32_t at = 0; at < vector->count; at++) {
            if (part_item(vector, at) == old && (is_thorough || below(self, 2)))
                set_item(self, vector, at, new);
        }
        mend(self, self->tensors->children[i]);
    }
}

static void change_extent(editor *self) {
    const part *shape = field(self, any_table(self, self->tensors), TFL_TENSOR_SHAPE);
    const int64_t old = part_item(shape, below(self, shape->count));
    replace_everywhere(self, TFL_TENSOR_SHAPE, old, other_integer(self, old));
}

static void change_type(editor *self) {
    const int64_t old = scalar(self, any_table(self, self->tensors), TFL_TENSOR_TYPE);
    replace_everywhere(self, TFL_TENSOR_TYPE, old, any_type(self));
}

static void change_quantization(editor *self) {
    part *table = field(self, any_table(self, self->tensors), TFL_TENSOR_QUANTIZATION);
    part *scales = field(self, table, TFL_QUANTIZATION_PARAMETERS_SCALE);
    if (scales->count && below(self, 3) == 0)
        change_items(self, field(self, table, TFL_QUANTIZATION_PARAMETERS_ZERO_POINT));
    else
        set_item(self, scales, below(self, scales->count), any_float_bits(self));
}

static void change_bytes(editor *self, part *bytes, midge_type type) {
    const uint32_t size = MIDGE_MIN(MIDGE_MAX(midge_type_size(type), 1), sizeof(int64_t));
    const uint32_t count = bytes->count / size;
    part items = {{MIDGE_LAYOUT_VECTOR, (uint8_t)size}, count, bytes->items};
    if (count == 0)
        return;
    const uint32_t index = below(self, count);
    set_item(self, &items, index,
             type == MIDGE_FLOAT32 ? any_float_bits(self)
                                   : other_integer(self, part_item(&items, index)));
    if (below(self, 8) == 0) { // All alike, which makes sums overflow.
        items = (part){items.layout, 1, items.items + (size_t)index * size};
        part_resize(&self->memory, &items, count);
    }
    *bytes = (part){bytes->layout, count * size, items.items};
}

static void change_data(editor *self) {
    part *tensor = any_table(self, self->tensors);
    if (data_of(self, tensor)->count)
        change_bytes(self, data_of(self, tensor), type_of(self, tensor));
    else // Perhaps an offline plan.
        change_bytes(self, field(self, any_table(self, buffers(self)), TFL_BUFFER_DATA),
                     MIDGE_INT32);
}

static void make_input(editor *self) {
    const uint32_t index = below(self, self->tensors->count);
    set_scalar(self, table_at(self, self->tensors, index), TFL_TENSOR_BUFFER, 0);
    append_item(self, field(self, self->subgraph, TFL_SUB_GRAPH_INPUTS), index);
}

static void make_constant(editor *self) {
    part *inputs = field(self, self->subgraph, TFL_SUB_GRAPH_INPUTS);
    if (inputs->count == 0)
        return;
    const uint32_t position = below(self, inputs->count);
    part *tensor = table_at(self, self->tensors, part_item(inputs, position));
    set_item(self, inputs, position, part_item(inputs, inputs->count - 1));
    inputs->count--;

    part *buffer = part_copy(&self->memory, table_at(self, buffers(self), 0));
    set_scalar(self, tensor, TFL_TENSOR_BUFFER, part_append(&self->memory, buffers(self), buffer));
    part_resize(&self->memory, data_of(self, tensor), 3 * sizeof(int64_t));
    for (int i = 0; i < 3; i++)
        change_bytes(self, data_of(self, tensor), type_of(self, tensor));
    mend(self, tensor);
}

// Nodes -------------------------------------------------------------------------------------------

static void change_option(editor *self) {
    part *node = any_table(self, self->nodes);
    part *first = node->children[midge_field_slot(TFL_OPERATOR_BUILTIN_OPTIONS)];
    part *second = node->children[midge_field_slot(TFL_OPERATOR_BUILTIN_OPTIONS2)];
    if (first || second) {
        change_below(self, first ? first : second);
        return;
    }
    // Custom options are a FlexBuffer, whose values are all as wide as the widest.
    static const midge_type widths[] = {MIDGE_INT8, MIDGE_INT16, MIDGE_INT32, MIDGE_FLOAT32};
    part *options = field(self, node, TFL_OPERATOR_CUSTOM_OPTIONS);
    part words = *options;
    change_bytes(self, &words, ANY_OF(self, widths));
    if (words.count)
        memcpy(part_resize(&self->memory, options, options->count), words.items, words.count);
}

static void change_operator(editor *self) {
    part *code = any_table(self, field(self, self->model, TFL_MODEL_OPERATOR_CODES));
    set_scalar(self, code, TFL_OPERATOR_CODE_DEPRECATED_BUILTIN_CODE, 0);
    set_scalar(self, code, TFL_OPERATOR_CODE_BUILTIN_CODE, below(self, TFL_OP_STABLEHLO_CASE + 1));
}

static void rewire(editor *self) {
    part *const lists[] = {field(self, any_table(self, self->nodes), TFL_OPERATOR_INPUTS),
                           field(self, any_table(self, self->nodes), TFL_OPERATOR_INPUTS),
                           field(self, self->subgraph, TFL_SUB_GRAPH_OUTPUTS)};
    part *list = ANY_OF(self, lists);
    const int64_t tensor = (int64_t)below(self, self->tensors->count + 1) - 1;
    set_item(self, list, below(self, list->count + 1), tensor);
}

// Appends a node that another model's editor has, with copies of its tensors. One of its inputs
// becomes an output of this subgraph's.
static void graft(editor *self, editor *donor) {
    part *node = part_copy(&self->memory, any_table(donor, donor->nodes));
    part *code = table_at(donor, field(donor, donor->model, TFL_MODEL_OPERATOR_CODES),
                          scalar(self, node, TFL_OPERATOR_OPCODE_INDEX));
    set_scalar(
        self, node, TFL_OPERATOR_OPCODE_INDEX,
        part_append(&self->memory, field(self, self->model, TFL_MODEL_OPERATOR_CODES), code));
    part *inputs = field(self, self->subgraph, TFL_SUB_GRAPH_INPUTS);
    part *outputs = field(self, self->subgraph, TFL_SUB_GRAPH_OUTPUTS);
    const uint32_t joint = below(self, outputs->count);
    const int64_t joined = part_item(outputs, joint);

    static const midge_field lists[] = {TFL_OPERATOR_INPUTS, TFL_OPERATOR_OUTPUTS,
                                        TFL_OPERATOR_INTERMEDIATES};
    bool is_joined = false;
    for (size_t i = 0; i < MIDGE_COUNT(lists); i++) {
        part *list = field(self, node, lists[i]);
        for (uint32_t at = 0; at < list->count; at++) {
            if (part_item(list, at) < 0)
                continue;
            part *tensor =
                part_copy(&self->memory, table_at(donor, donor->tensors, part_item(list, at)));
            const part data = *data_of(donor, tensor);
            const bool is_input = lists[i] == TFL_OPERATOR_INPUTS && !data.count;
            if (is_input && (!is_joined || below(self, 4) == 0)) {
                set_item(self, list, at, joined);
                is_joined = true;
                continue;
            }
            part *buffer = part_copy(&self->memory, table_at(self, buffers(self), 0));
            *field(self, buffer, TFL_BUFFER_DATA) = data;
            set_scalar(self, tensor, TFL_TENSOR_BUFFER,
                       part_append(&self->memory, buffers(self), buffer));
            const uint32_t index = part_append(&self->memory, self->tensors, tensor);
            set_item(self, list, at, index);
            if (is_input)
                append_item(self, inputs, index);
            if (lists[i] == TFL_OPERATOR_OUTPUTS)
                set_item(self, outputs, at == 0 && below(self, 4) ? joint : outputs->count, index);
        }
    }
    part_append(&self->memory, self->nodes, node);
}

static void repeat_node(editor *self) {
    graft(self, self);
}

// libFuzzer's entries -----------------------------------------------------------------------------

// `room` tells apart editors that are open together.
static bool open_editor(editor *self, int room, const uint8_t *bytes, size_t size, uint64_t seed) {
    static _Alignas(64) uint8_t rooms[2][64 << 20];
    *self = (editor){midge_memory_in_buffer(rooms[room], sizeof rooms[room]), seed};
    self->model = tree_read(&self->memory, bytes, size);
    if (!self->model)
        return false;
    part *subgraphs = field(self, self->model, TFL_MODEL_SUBGRAPHS);
    self->subgraph = below(self, 3) ? any_table(self, subgraphs) : table_at(self, subgraphs, 0);
    self->tensors = field(self, self->subgraph, TFL_SUB_GRAPH_TENSORS);
    self->nodes = field(self, self->subgraph, TFL_SUB_GRAPH_OPERATORS);
    return true;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed) {
    static void (*const changes[])(editor *) = {
        change_anything, change_shape,  change_shape,        change_extent,
        change_extent,   change_type,   change_quantization, change_quantization,
        change_data,     change_data,   make_input,          make_constant,
        change_option,   change_option, change_option,       change_operator,
        rewire,          repeat_node,
    };
    editor self;
    if (!open_editor(&self, 0, bytes, size, seed))
        return LLVMFuzzerMutate(bytes, size, max_size);
    do
        ANY_OF(&self, changes)(&self);
    while (below(&self, 4) == 0);
    const size_t written = tree_write(&self.memory, self.model, bytes, max_size);
    return written ? written : MIDGE_MIN(size, max_size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *bytes, size_t size, const uint8_t *other_bytes,
                                 size_t other_size, uint8_t *result, size_t max_size,
                                 unsigned seed) {
    editor self, donor;
    if (!open_editor(&self, 0, bytes, size, seed) ||
        !open_editor(&donor, 1, other_bytes, other_size, seed))
        return 0;
    graft(&self, &donor);
    return tree_write(&self.memory, self.model, result, max_size);
}
