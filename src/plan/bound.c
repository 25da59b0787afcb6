// Back ends lower bound tensors like any others. So the buffers' lifetimes already allow for
// reshapes, fused groups, calls and later ranges, and a node overwrites an input only if nothing
// reads the old value afterwards. This file only has to choose which buffers move out of the arena.

#include "plan/bound.h"

#include <string.h>

#include "graph/bindings.h"

#if MIDGE_HOSTED

typedef struct {
    uint32_t tensor_count; // How many tensors it holds, at once or in turn.
    uint32_t region;       // Where it has moved, or MIDGE_REGION_NONE.
    bool holds_input;
} buffer_use;

typedef struct {
    midge_graph *graph;
    midge_buffer *buffers;
    buffer_use *uses; // For each buffer.
} bound_planner;

enum { NO_BUFFER = -1 };

// The buffer that a tensor fills, or NO_BUFFER. Constants, variables and the tensors of later
// ranges have none.
static int32_t buffer_filled_by(const bound_planner *self, int32_t tensor) {
    if (tensor < 0)
        return NO_BUFFER;
    const midge_operand place = self->graph->tensors[tensor].place;
    if (place.region < MIDGE_PENDING || place.offset)
        return NO_BUFFER;
    const int32_t number = (int32_t)(place.region - MIDGE_PENDING);
    const size_t bytes = midge_graph_tensor(self->graph, tensor).bytes;
    const midge_buffer *buffer = &self->buffers[number];
    return !buffer->is_fixed &&
                   buffer->bytes ==
                       midge_round_up(bytes, midge_memory_alignment(self->graph->memory))
               ? number
               : NO_BUFFER;
}

static void count_uses(const bound_planner *self) {
    for (uint32_t i = 0; i < self->graph->file.tensors.count; i++) {
        const midge_tensor_record *record = &self->graph->tensors[i];
        if (record->place.region < MIDGE_PENDING)
            continue;
        buffer_use *use = &self->uses[record->place.region - MIDGE_PENDING];
        use->tensor_count++;
        use->holds_input |= record->is_input;
    }
}

static void move_buffer(const bound_planner *self, int32_t number, uint32_t region) {
    self->uses[number].region = region;
    self->buffers[number].bytes = 0;
    self->buffers[number].overlapped = 0;
}

static void choose_buffers(const bound_planner *self, const midge_bound *bound, uint32_t region) {
    const int32_t input = buffer_filled_by(self, bound->input);
    const int32_t output = buffer_filled_by(self, bound->output);

    // When an input and an output share the caller's buffer, the output overwrites the input. So
    // unless the output is computed in place, the input moves only if its buffer holds no other
    // tensor and its value is not needed after the run.
    const bool moves_input =
        input != NO_BUFFER &&
        (!midge_is_shared(bound) || input == output ||
         (self->uses[input].tensor_count == 1 && self->buffers[input].last != MIDGE_FOREVER));
    if (moves_input)
        move_buffer(self, input, region);

    // A tensor may be listed as two outputs, or as an input and an output, but it has one place.
    if (output == NO_BUFFER || self->uses[output].holds_input || self->uses[output].region)
        return;
    if (!moves_input || self->buffers[input].last < self->buffers[output].first)
        move_buffer(self, output, region);
}

static void redirect(const bound_planner *self, midge_operand *operand) {
    if (operand->region >= MIDGE_PENDING && self->uses[operand->region - MIDGE_PENDING].region)
        operand->region = self->uses[operand->region - MIDGE_PENDING].region;
}

midge_status midge_place_bound_tensors(midge_graph *graph, const midge_emitter *emitter) {
    const uint32_t count = emitter->buffers.count;
    const bound_planner self = {
        graph, emitter->buffers.items,
        midge_allocate(graph->memory, MIDGE_TEMPORARY, count, sizeof(buffer_use))};
    if (!self.uses)
        return MIDGE_ERROR_MEMORY;
    memset(self.uses, 0, count * sizeof(buffer_use));
    count_uses(&self);

    const midge_bindings *bindings = midge_bindings_of(graph);
    for (uint32_t i = 0; i < bindings->count; i++)
        choose_buffers(&self, &bindings->buffers[i], MIDGE_FIXED_REGIONS + i);

    for (uint32_t i = 0; i < graph->file.tensors.count; i++)
        redirect(&self, &graph->tensors[i].place);
    for (midge_step *step = emitter->first; step; step = step->next) {
        for (size_t i = 0; i < step->kind->operand_count; i++)
            redirect(&self, &step->operands[i]);
    }
    return MIDGE_OK;
}

#endif
