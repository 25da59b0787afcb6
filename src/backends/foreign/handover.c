#include "backends/foreign/handover.h"

#include "graph/offline.h"
#include "ops/op.h"
#include "steps/control/foreign.h"

typedef struct midge_planned_tensor {
    int32_t index;
    int32_t offset; // In the offline plan, or -1.
    uint32_t bytes; // The size that the file declares.
    midge_operand place;
    bool is_scratch;
    bool is_copied;
} planned_tensor;

static midge_tensor tensor_at(const midge_handover *self, uint32_t position) {
    if (self->tensors)
        return self->tensors[position];
    return position < self->input_count
               ? midge_node_input(self->node, position)
               : midge_node_output(self->node, position - self->input_count);
}

static uint8_t origin_of(const midge_handover *self, int32_t index) {
    return index < 0 ? MIDGE_ORIGIN_CONSTANT : self->node->graph->tensors[index].origin;
}

static bool has_scratch(const midge_handover *self) {
    for (uint32_t i = 0; i < self->input_count; i++) {
        if (origin_of(self, tensor_at(self, i).index) == MIDGE_ORIGIN_UNSET)
            return true;
    }
    return false;
}

static midge_status read_plan(midge_handover *self) {
    const midge_graph *graph = self->node->graph;
    const uint8_t *plan = NULL;
    MIDGE_TRY(has_scratch(self) ? midge_find_offline_plan(graph, &plan) : MIDGE_OK);
    if (!plan)
        return MIDGE_OK;
    self->planned =
        midge_allocate(graph->memory, MIDGE_TEMPORARY, self->count, sizeof *self->planned);
    if (!self->planned)
        return MIDGE_ERROR_MEMORY;
    for (uint32_t i = 0; i < self->count; i++) {
        const int32_t index = tensor_at(self, i).index;
        const bool is_in_plan = index >= 0 && midge_is_source_tensor(graph, index);
        const size_t bytes = is_in_plan ? midge_file_tensor(&graph->file, index).bytes : 0;
        self->planned[i] = (planned_tensor){
            index, bytes ? midge_planned_offset(graph, plan, index) : -1, (uint32_t)bytes,
            .is_scratch = origin_of(self, index) == MIDGE_ORIGIN_UNSET};
    }
    return MIDGE_OK;
}

static int64_t end_of(const planned_tensor *tensor) {
    return (int64_t)tensor->offset + tensor->bytes;
}

// The first scratch input before `end` that contains `own` in the offline plan, or NULL.
static const planned_tensor *find_holder(const midge_handover *self, const planned_tensor *own,
                                         const planned_tensor *end) {
    for (const planned_tensor *scratch = self->planned; scratch < end; scratch++) {
        if (scratch->is_scratch && scratch->offset >= 0 && scratch->offset <= own->offset &&
            end_of(own) <= end_of(scratch))
            return scratch;
    }
    return NULL;
}

// An output may take the place of an input, but two inputs or two outputs may not overlap.
static bool overlaps_earlier_copy(const midge_handover *self, uint32_t position) {
    const planned_tensor *own = &self->planned[position];
    const uint32_t first = position < self->input_count ? 0 : self->input_count;
    for (const planned_tensor *other = self->planned + first; other < own; other++) {
        if (other->is_copied && other->index != own->index && other->offset < end_of(own) &&
            own->offset < end_of(other))
            return true;
    }
    return false;
}

static midge_status place_handed_tensor(const midge_handover *self, uint32_t position) {
    midge_node *node = self->node;
    planned_tensor *own = &self->planned[position];
    const midge_tensor tensor = tensor_at(self, position);
    const planned_tensor *holder =
        find_holder(self, own, own->is_scratch ? own : self->planned + self->input_count);
    if (!holder || midge_offline_offset(node->graph, &tensor) >= 0) {
        own->place = midge_operand_of(node, &tensor);
        return MIDGE_OK;
    }
    if (tensor.bytes != own->bytes)
        return midge_unsupported_tensor(
            node, &tensor,
            "has %zu bytes, but the offline memory plan has room for %u in the scratch",
            tensor.bytes, (unsigned)own->bytes);
    const size_t offset = (size_t)(own->offset - holder->offset);
    own->is_copied = !own->is_scratch;
    if (offset % MIDGE_MAX(midge_type_size(tensor.type), 1) ||
        (own->is_copied && overlaps_earlier_copy(self, position)))
        return midge_invalid_tensor(
            node, &tensor, "is unaligned or overlaps another tensor in the offline memory plan");
    own->place = midge_operand_plus(holder->place, offset);
    if (!own->is_copied || position >= self->input_count)
        return MIDGE_OK;
    return midge_emit_bytes(node, midge_operand_of(node, &tensor), own->place, tensor.bytes);
}

// Places the scratch inputs first, since other tensors are placed inside them.
static midge_status place_tensors(const midge_handover *self) {
    for (uint32_t i = 0; i < self->input_count; i++)
        MIDGE_TRY(self->planned[i].is_scratch ? place_handed_tensor(self, i) : MIDGE_OK);
    for (uint32_t i = 0; i < self->count; i++)
        MIDGE_TRY(self->planned[i].is_scratch ? MIDGE_OK : place_handed_tensor(self, i));
    return MIDGE_OK;
}

static midge_status describe(const midge_handover *self, midge_operand array, uint32_t position) {
    const midge_tensor tensor = tensor_at(self, position);
    const midge_describe_params params = {
        position,     tensor.index,      (int32_t)tensor.type, (uint32_t)tensor.bytes,
        tensor.scale, tensor.zero_point, tensor.shape};
    const midge_operand operands[] = {array, self->planned ? self->planned[position].place
                                                           : midge_operand_of(self->node, &tensor)};
    const size_t unused = (size_t)(MIDGE_MAX_RANK - tensor.shape.rank) * sizeof(int32_t);
    return midge_emit(self->node, &midge_step_describe, &params, sizeof params - unused, operands);
}

midge_status midge_hand_over(midge_handover *self, midge_operand array) {
    MIDGE_TRY(read_plan(self));
    MIDGE_TRY(self->planned ? place_tensors(self) : MIDGE_OK);
    for (uint32_t i = 0; i < self->count; i++)
        MIDGE_TRY(describe(self, array, i));
    return MIDGE_OK;
}

midge_status midge_take_back(const midge_handover *self) {
    for (uint32_t i = 0; self->planned && i < self->count; i++) {
        const planned_tensor *own = &self->planned[i];
        if (!own->is_copied ||
            (i < self->input_count && origin_of(self, own->index) != MIDGE_ORIGIN_STATE))
            continue;
        const midge_tensor tensor = tensor_at(self, i);
        MIDGE_TRY(midge_emit_bytes(self->node, own->place, midge_operand_of(self->node, &tensor),
                                   tensor.bytes));
    }
    return MIDGE_OK;
}
