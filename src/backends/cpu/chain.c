#include "backends/cpu/chain.h"

#include "backends/cpu/stages.h"
#include "base/shape.h"
#include "steps/cpu/substitutes.h"
#include "steps/movement/copy.h"

typedef struct {
    midge_map_place place;
    midge_operand operand;
    bool is_spread; // The operand is first broadcast into the register.
} location;

typedef struct {
    midge_stages stages;
    midge_node *last;
    uint32_t first_map;
    uint32_t count;                               // The number of elements.
    location locations[MIDGE_MAX_GROUP_NODES][3]; // Of each stage's inputs and output.
    uint32_t busy;                                // One bit for each register that is in use.
    uint32_t registers;
} chain;

enum { OUTPUT = 2 };

static uint8_t element_bytes(const midge_tensor *tensor) {
    return (uint8_t)midge_type_size(tensor->type);
}

static location in_memory(chain *self, const midge_tensor *tensor) {
    return (location){{.element_bytes = element_bytes(tensor)},
                      midge_operand_of(self->last, tensor)};
}

static midge_map_place take_register(chain *self, const midge_tensor *tensor) {
    uint8_t number = 0;
    while (self->busy >> number & 1)
        number++;
    self->busy |= 1u << number;
    self->registers = MIDGE_MAX(self->registers, number + 1u);
    return (midge_map_place){0, element_bytes(tensor), true, number};
}

// Broadcasting -----------------------------------------------------------------------------------

static midge_loop loop_of_input(const midge_stage *stage, size_t input) {
    midge_loop loop = MIDGE_LOOP_ONCE;
    for (int32_t i = 0; i < stage->map.loop->rank; i++) {
        const midge_axis *axis = &stage->map.loop->axes[i];
        midge_loop_wrap(&loop, (midge_axis){axis->extent, {axis->strides[input]}});
    }
    return loop;
}

// If broadcasting just repeats the whole input, returns its length in elements. Otherwise returns
// 0.
static uint32_t period_of(const midge_loop *loop) {
    if (loop->rank == 1)
        return 1;
    return loop->rank == 2 && loop->axes[0].strides[0] ? (uint32_t)loop->axes[0].extent : 0;
}

// Emits a step that repeats a short input until it fills a strip plus one period. Any strip can
// then read it contiguously, starting within the first period.
static midge_status repeat(chain *self, midge_node *node, uint32_t period, location *at) {
    const uint32_t run = period * at->place.element_bytes;
    const int32_t runs = (int32_t)midge_divide_up(MIDGE_STRIP + period - 1, period);
    const midge_copy_params params = {run, {1, {{runs, {0, (int32_t)run}}}}};
    const midge_operand operands[] = {at->operand, midge_scratch(self->last, (uint64_t)runs * run)};
    at->place.period = period;
    at->operand = operands[1];
    return midge_emit(node, &midge_vector_copy.kind, &params,
                      sizeof params - midge_loop_unused_bytes(&params.loop), operands);
}

static midge_status locate_input(chain *self, uint32_t number, size_t input) {
    const midge_stage *stage = &self->stages.items[number];
    const midge_tensor *tensor = &stage->inputs[input];
    location *at = &self->locations[number][input];
    const midge_stage *producer = midge_stage_for(&self->stages, tensor);
    if (producer) {
        *at = self->locations[producer - self->stages.items][OUTPUT];
        return MIDGE_OK;
    }
    *at = in_memory(self, tensor);
    if (tensor->bytes == (size_t)self->count * at->place.element_bytes)
        return MIDGE_OK;
    const midge_loop loop = loop_of_input(stage, input);
    const uint32_t period = period_of(&loop);
    if (period && period <= MIDGE_STRIP && self->count > MIDGE_STRIP)
        return repeat(self, stage->node, period, at);
    at->place = take_register(self, tensor);
    at->is_spread = true;
    return MIDGE_OK;
}

// Places ------------------------------------------------------------------------------------------

static void free_registers(chain *self, uint32_t number) {
    for (size_t input = 0; input < 2; input++) {
        const location *at = &self->locations[number][input];
        const midge_stage *producer =
            midge_stage_for(&self->stages, &self->stages.items[number].inputs[input]);
        if (at->place.is_register && (!producer || producer->last_use == number))
            self->busy &= ~(1u << at->place.number);
    }
}

// The last map writes a strip only after all the maps have read that strip. So the output may
// overwrite any input that nothing reads later.
static void overwrite_an_input(chain *self, const midge_tensor *output) {
    for (uint32_t number = 0; number < self->stages.count; number++) {
        for (size_t input = 0; input < 2; input++) {
            const midge_tensor *tensor = &self->stages.items[number].inputs[input];
            if (tensor->index >= 0 && element_bytes(tensor) == element_bytes(output) &&
                !midge_stage_for(&self->stages, tensor))
                midge_overwrite(self->last, output, tensor);
        }
    }
}

static midge_status locate_stage(chain *self, uint32_t number) {
    const midge_stage *stage = &self->stages.items[number];
    location *at = self->locations[number];
    for (size_t input = 0; input < 2 && stage->inputs[input].index >= 0; input++)
        MIDGE_TRY(locate_input(self, number, input));
    if (stage->map.function == MIDGE_MAP_LOOK_UP)
        at[1].operand = midge_constant(stage->node, stage->table, sizeof stage->table);

    // A result with wider elements cannot reuse an input's register: it would overwrite elements
    // that have not been read yet.
    const bool widens = element_bytes(&stage->output) > element_bytes(&stage->inputs[0]);
    if (!widens)
        free_registers(self, number);
    if (number + 1 == self->stages.count && self->first_map == 0)
        overwrite_an_input(self, &stage->output);
    at[OUTPUT] = stage->is_kept ? in_memory(self, &stage->output)
                                : (location){take_register(self, &stage->output)};
    if (widens)
        free_registers(self, number);
    return MIDGE_OK;
}

// The head writes straight to the group's output, if that has the same size and nothing after the
// group reads the head's own result.
static void locate_head(chain *self) {
    const midge_stage *head = self->stages.items,
                      *last = &self->stages.items[self->stages.count - 1];
    const bool shares = !head->is_kept && head->output.bytes == last->output.bytes;
    self->locations[0][OUTPUT] = in_memory(self, shares ? &last->output : &head->output);
}

// Steps -------------------------------------------------------------------------------------------

static midge_status emit_stage(const midge_stage *stage, const location *at) {
    for (size_t input = 0; input < 2; input++) {
        if (!at[input].is_spread)
            continue;
        const midge_spread_params params = {at[input].place, loop_of_input(stage, input)};
        MIDGE_TRY(midge_emit(stage->node, &midge_step_spread, &params,
                             sizeof params - midge_loop_unused_bytes(&params.loop),
                             &at[input].operand));
    }
    const midge_map_params params = {(int32_t)stage->map.function,
                                     {at[0].place, at[1].place, at[OUTPUT].place},
                                     stage->map.numbers};
    const midge_operand operands[] = {at[0].operand, at[1].operand, at[OUTPUT].operand};
    return midge_emit(stage->node, &midge_step_map, &params, sizeof params, operands);
}

midge_status midge_emit_head(midge_node_group *fused, uint32_t member, const midge_head *head) {
    chain self = {.last = midge_last_node(fused), .first_map = head->range != NULL};
    midge_list_stages(fused, member, head->range, &self.stages);
    self.count = (uint32_t)midge_shape_count(&self.stages.items[0].output.shape);
    if (self.first_map) {
        locate_head(&self);
        head->operands[head->output] = self.locations[0][OUTPUT].operand;
    }
    for (uint32_t i = self.first_map; i < self.stages.count; i++) {
        if (midge_is_needed(&self.stages.items[i]))
            MIDGE_TRY(locate_stage(&self, i));
    }

    midge_node *node = &fused->nodes[member];
    head->params->registers = self.registers;
    if (self.registers)
        head->operands[MIDGE_CHAIN_REGISTERS] = midge_worker_scratch(
            self.last, (uint64_t)self.registers * MIDGE_REGISTER_BYTES, head->is_parallel);
    MIDGE_TRY(midge_emit(node, head->kind, head->params, head->params_size, head->operands));
    const midge_block_start start = midge_begin_block(node);
    for (uint32_t i = self.first_map; i < self.stages.count; i++) {
        if (midge_is_needed(&self.stages.items[i]))
            MIDGE_TRY(emit_stage(&self.stages.items[i], self.locations[i]));
    }
    midge_end_block(node, start);
    return MIDGE_OK;
}

midge_status midge_lower_chain(midge_node_group *fused) {
    const midge_tensor output = midge_node_output(midge_last_node(fused), 0);
    midge_chain_params params = {.count = (uint32_t)midge_shape_count(&output.shape)};
    midge_operand registers = {MIDGE_REGION_NONE, 0};
    return midge_emit_head(fused, 0,
                           &(midge_head){&midge_step_chain, &params.chain, sizeof params,
                                         .operands = &registers, .is_parallel = true});
}
