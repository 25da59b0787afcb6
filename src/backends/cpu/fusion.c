// A group grows by taking the next node that reads one of its results, and ends at the first such
// node that cannot join. The group is lowered at its last node's place, since unrelated nodes in
// between may compute other inputs of its members.

#include "backends/cpu/fusion.h"

#include "backends/cpu/bands.h"
#include "backends/cpu/layer.h"
#include "backends/cpu/lowerings.h"
#include "backends/cpu/maps.h"
#include "backends/cpu/matmul.h"
#include "backends/cpu/quantized_attention.h"
#include "backends/cpu/quantized_input.h"
#include "base/shape.h"

// How many unrelated nodes a group may skip. Skipping keeps the group's inputs alive for longer.
enum { MAX_PASSED = 8 };

// The members of a group form a circular list through `next`: the last points back to the first.
#define UNGROUPED UINT32_MAX

typedef struct {
    const midge_partition *partition;
    uint32_t *next; // For each node of the partition.
    midge_quantized_inputs *quantized_inputs;
} grouping;

static uint32_t *next_of(const grouping *self, uint32_t index) {
    return &self->next[index - self->partition->first];
}

static midge_node node_at(const grouping *self, uint32_t index) {
    midge_node node = midge_graph_node(self->partition->graph, index);
    node.emitter = self->partition->emitter;
    return node;
}

static bool reads_from(const midge_node *node, const midge_node_group *fused) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        if (midge_group_writes(fused, midge_vector_int32(node->file.inputs, i)))
            return true;
    }
    return false;
}

// A node with a variable input may change what a group reads, so a group cannot be delayed past it.
static bool has_variable(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const int32_t index = midge_vector_int32(node->file.inputs, i);
        if (index >= 0 && node->graph->tensors[index].origin == MIDGE_ORIGIN_STATE)
            return true;
    }
    return false;
}

static bool is_last_to_read(const midge_node *node) {
    const int32_t input = midge_vector_int32(node->file.inputs, 0);
    return node->graph->tensors[input].last_reader == node->index;
}

static bool is_pad(const midge_node *node) {
    return node->def->code == TFL_OP_PAD;
}

static bool can_join(midge_node *node, midge_node_group *fused) {
    const midge_node *last = midge_last_node(fused);
    const midge_tensor result = midge_node_output(last, 0), output = midge_node_output(node, 0);
    if (is_pad(last))
        return midge_node_input(node, 0).index == result.index && is_last_to_read(node) &&
               midge_can_fuse_pad(node, last);
    if (node->def->code == TFL_OP_SOFTMAX || midge_softmax_position(fused))
        return midge_lowering_of(&fused->nodes[0])->lower == midge_lower_matmul &&
               midge_continues_attention(node, fused);
    if (midge_is_reshape(node))
        return midge_node_input(node, 0).index == result.index && is_last_to_read(node);
    return midge_lowering_of(node)->fusing == MIDGE_JOINS_CHAIN &&
           midge_shape_count(&output.shape) == midge_shape_count(&result.shape);
}

// With keep_all_tensors, each node has steps of its own, so a profiler's hook sees its result
// before any other node reads it.
static bool can_grow(midge_node_group *fused) {
    midge_node *last = midge_last_node(fused);
    if (fused->count == MIDGE_MAX_GROUP_NODES || last->graph->settings->keep_all_tensors)
        return false;
    return fused->count > 1 || is_pad(last) ||
           midge_lowering_of(last)->fusing != MIDGE_STANDS_ALONE;
}

// Keeps the group's inputs alive until its last node, so that the nodes in between do not reuse
// their memory.
static midge_status hold_inputs(midge_node_group *fused) {
    midge_node *last = midge_last_node(fused);
    for (uint32_t member = 0; member + 1 < fused->count; member++) {
        const midge_node *node = &fused->nodes[member];
        for (uint32_t i = 0; i < node->file.inputs.count; i++) {
            const midge_tensor input = midge_node_input(node, i);
            if (midge_node_is_constant(node, &input))
                continue;
            midge_tensor_record *record = &node->graph->tensors[input.index];
            record->last_reader = MIDGE_MAX(record->last_reader, last->index);
            if (record->place.region != MIDGE_REGION_NONE)
                midge_operand_of(last, &input);
        }
    }
    return last->emit_status;
}

static midge_status start_group(const grouping *self, uint32_t first) {
    midge_node_group fused = {.count = 1};
    fused.nodes[0] = node_at(self, first);
    bool grows = can_grow(&fused);
    for (uint32_t index = first + 1, passed = 0;
         grows && index < self->partition->end && passed <= MAX_PASSED; index++) {
        if (self->partition->graph->nodes[index].folded)
            continue;
        midge_node node = node_at(self, index);
        if (!reads_from(&node, &fused)) {
            passed++;
            grows = !has_variable(&node);
        } else if (*next_of(self, index) == UNGROUPED && can_join(&node, &fused)) {
            *next_of(self, midge_last_node(&fused)->index) = index;
            fused.nodes[fused.count++] = node;
            grows = can_grow(&fused);
        } else {
            grows = false;
        }
    }
    // Attention that lacks its second product gives up the SOFTMAX, and the nodes after that.
    while (midge_softmax_position(&fused) && !midge_is_whole_attention(&fused))
        *next_of(self, fused.nodes[--fused.count].index) = UNGROUPED;
    *next_of(self, midge_last_node(&fused)->index) = first;
    return hold_inputs(&fused);
}

static void load_group(const grouping *self, uint32_t last, midge_node_group *fused) {
    fused->count = 0;
    fused->quantized_inputs = self->quantized_inputs;
    uint32_t index = last;
    do {
        index = *next_of(self, index);
        fused->nodes[fused->count++] = node_at(self, index);
    } while (index != last);
}

static midge_status lower_group(midge_node_group *fused) {
    midge_status status =
        midge_lowering_of(&fused->nodes[midge_head_position(fused)])->lower(fused);
    for (uint32_t i = 0; i < fused->count && status == MIDGE_OK; i++)
        status = fused->nodes[i].emit_status;
    return midge_node_blame(&fused->nodes[0], status);
}

// Bands -------------------------------------------------------------------------------------------

// The next node that is not folded, or the end of the partition.
static uint32_t node_after(const grouping *self, uint32_t index) {
    do
        index++;
    while (index < self->partition->end && self->partition->graph->nodes[index].folded);
    return index;
}

// Adds `fused` to the bands, and then the groups that directly follow it, for as long as each can
// take the result of the one before in bands. It overwrites `fused`.
static midge_status collect_bands(const grouping *self, midge_node_group *fused,
                                  midge_bands *bands) {
    for (;;) {
        uint32_t index = node_after(self, midge_last_node(fused)->index);
        if (index == self->partition->end || *next_of(self, index) != UNGROUPED)
            return MIDGE_OK;
        const midge_node reader = node_at(self, index);
        if (!midge_may_pass_bands(fused, &reader) ||
            (bands->params.layer_count == 0 && !midge_add_to_bands(bands, fused)))
            return MIDGE_OK;
        MIDGE_TRY(start_group(self, index));
        while (*next_of(self, index) == node_after(self, index))
            index = *next_of(self, index);
        if (*next_of(self, index) > index) // Other nodes lie between its members.
            return MIDGE_OK;
        load_group(self, index, fused);
        if (!midge_add_to_bands(bands, fused))
            return MIDGE_OK;
    }
}

// Lowers the group that ends at node `*last`, with any groups that run in bands with it. Moves
// `*last` to the last node of them all.
static midge_status lower_groups(const grouping *self, uint32_t *last) {
    midge_node_group fused;
    midge_bands bands = {0};
    load_group(self, *last, &fused);
    MIDGE_TRY(collect_bands(self, &fused, &bands));
    if (bands.params.layer_count)
        load_group(self, *last, &fused);
    if (bands.params.layer_count < 2)
        return lower_group(&fused);

    MIDGE_TRY(midge_begin_bands(&bands, &fused));
    for (uint32_t i = 0; i < bands.params.layer_count; i++) {
        *last = bands.last_nodes[i];
        load_group(self, *last, &fused);
        midge_place_band(&bands, i, &fused);
        MIDGE_TRY(lower_group(&fused));
    }
    midge_end_bands(&bands, midge_last_node(&fused));
    return MIDGE_OK;
}

midge_status midge_lower_in_groups(const midge_partition *partition) {
    const uint32_t count = partition->end - partition->first;
    const grouping self = {
        partition,
        midge_allocate(partition->graph->memory, MIDGE_TEMPORARY, count, sizeof(uint32_t)),
        &(midge_quantized_inputs){.count = 0}};
    if (!self.next)
        return MIDGE_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        self.next[i] = UNGROUPED;

    for (uint32_t index = partition->first; index < partition->end; index++) {
        if (partition->graph->nodes[index].folded)
            continue;
        if (*next_of(&self, index) == UNGROUPED)
            MIDGE_TRY(start_group(&self, index));
        if (*next_of(&self, index) <= index)
            MIDGE_TRY(lower_groups(&self, &index));
    }
    return MIDGE_OK;
}
