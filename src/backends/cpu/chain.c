#include "backends/cpu/chain.h"

#include "backends/cpu/links.h"
#include "base/shape.h"
#include "steps/cpu/substitutes.h"
#include "steps/movement/copy.h"

typedef struct {
    midge_map_place place;
    midge_operand operand;
    bool is_spread; // From the operand into the register.
} location;

typedef struct {
    midge_links links;
    midge_node *last;
    uint32_t first_map;
    uint32_t count;                         // Of elements.
    location locations[MIDGE_MAX_FUSED][3]; // Of each link's inputs and output.
    uint32_t busy;                          // A bit for each register.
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

static midge_loop loop_of_input(const midge_link *link, size_t input) {
    midge_loop loop = MIDGE_LOOP_ONCE;
    for (int32_t i = 0; i < link->map.loop->rank; i++) {
        const midge_axis *axis = &link->map.loop->axes[i];
        midge_loop_wrap(&loop, (midge_axis){axis->extent, {axis->strides[input]}});
    }
    return loop;
}

// After how many elements an input starts again, if it does nothing else. Otherwise 0.
static uint32_t period_of(const midge_loop *loop) {
    if (loop->rank == 1)
        return 1;
    return loop->rank == 2 && loop->axes[0].strides[0] ? (uint32_t)loop->axes[0].extent : 0;
}

// A short period is repeated once, beforehand, so that any strip can start within the first.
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
    const midge_link *link = &self->links.items[number];
    const midge_tensor *tensor = &link->inputs[input];
    location *at = &self->locations[number][input];
    const midge_link *maker = midge_link_for(&self->links, tensor);
    if (maker) {
        *at = self->locations[maker - self->links.items][OUTPUT];
        return MIDGE_OK;
    }
    *at = in_memory(self, tensor);
    if (tensor->bytes == (size_t)self->count * at->place.element_bytes)
        return MIDGE_OK;
    const midge_loop loop = loop_of_input(link, input);
    const uint32_t period = period_of(&loop);
    if (period && period <= MIDGE_STRIP && self->count > MIDGE_STRIP)
        return repeat(self, link->node, period, at);
    at->place = take_register(self, tensor);
    at->is_spread = true;
    return MIDGE_OK;
}

// Places ------------------------------------------------------------------------------------------

static void free_registers(chain *self, uint32_t number) {
    for (size_t input = 0; input < 2; input++) {
        const location *at = &self->locations[number][input];
        const midge_link *maker =
            midge_link_for(&self->links, &self->links.items[number].inputs[input]);
        if (at->place.is_register && (!maker || maker->last_use == number))
            self->busy &= ~(1u << at->place.number);
    }
}

// The last map writes a strip after all have read it, so it may overwrite any input that dies.
static void overwrite_an_input(chain *self, const midge_tensor *output) {
    for (uint32_t number = 0; number < self->links.count; number++) {
        for (size_t input = 0; input < 2; input++) {
            const midge_tensor *tensor = &self->links.items[number].inputs[input];
            if (tensor->index >= 0 && element_bytes(tensor) == element_bytes(output) &&
                !midge_link_for(&self->links, tensor))
                midge_overwrite(self->last, output, tensor);
        }
    }
}

static midge_status locate_link(chain *self, uint32_t number) {
    const midge_link *link = &self->links.items[number];
    location *at = self->locations[number];
    for (size_t input = 0; input < 2 && link->inputs[input].index >= 0; input++)
        MIDGE_TRY(locate_input(self, number, input));
    if (link->map.function == MIDGE_MAP_LOOK_UP)
        at[1].operand = midge_constant(link->node, link->table, sizeof link->table);

    // Wider results would run over the elements that they are made from.
    const bool widens = element_bytes(&link->output) > element_bytes(&link->inputs[0]);
    if (!widens)
        free_registers(self, number);
    if (number + 1 == self->links.count && self->first_map == 0)
        overwrite_an_input(self, &link->output);
    at[OUTPUT] = link->is_kept ? in_memory(self, &link->output)
                               : (location){take_register(self, &link->output)};
    if (widens)
        free_registers(self, number);
    return MIDGE_OK;
}

// A head writes where the group's result goes, if that has room and its own is not wanted later.
static void locate_head(chain *self) {
    const midge_link *head = self->links.items, *last = &self->links.items[self->links.count - 1];
    const bool shares = !head->is_kept && head->output.bytes == last->output.bytes;
    self->locations[0][OUTPUT] = in_memory(self, shares ? &last->output : &head->output);
}

// Steps -------------------------------------------------------------------------------------------

static midge_status emit_link(const midge_link *link, const location *at) {
    for (size_t input = 0; input < 2; input++) {
        if (!at[input].is_spread)
            continue;
        const midge_spread_params params = {at[input].place, loop_of_input(link, input)};
        MIDGE_TRY(midge_emit(link->node, &midge_step_spread, &params,
                             sizeof params - midge_loop_unused_bytes(&params.loop),
                             &at[input].operand));
    }
    const midge_map_params params = {(int32_t)link->map.function,
                                     {at[0].place, at[1].place, at[OUTPUT].place},
                                     link->map.numbers};
    const midge_operand operands[] = {at[0].operand, at[1].operand, at[OUTPUT].operand};
    return midge_emit(link->node, &midge_step_map, &params, sizeof params, operands);
}

midge_status midge_emit_head(midge_fused *fused, uint32_t member, const midge_head *head) {
    chain self = {.last = midge_last_node(fused), .first_map = head->range != NULL};
    midge_link_maps(fused, member, head->range, &self.links);
    self.count = (uint32_t)midge_shape_count(&self.links.items[0].output.shape);
    if (self.first_map) {
        locate_head(&self);
        head->operands[head->output] = self.locations[0][OUTPUT].operand;
    }
    for (uint32_t i = self.first_map; i < self.links.count; i++) {
        if (midge_is_needed(&self.links.items[i]))
            MIDGE_TRY(locate_link(&self, i));
    }

    midge_node *node = &fused->nodes[member];
    head->params->registers = self.registers;
    if (self.registers)
        head->operands[MIDGE_CHAIN_REGISTERS] = midge_worker_scratch(
            self.last, (uint64_t)self.registers * MIDGE_REGISTER_BYTES, head->is_parallel);
    MIDGE_TRY(midge_emit(node, head->kind, head->params, head->params_size, head->operands));
    const midge_block_start start = midge_begin_block(node);
    for (uint32_t i = self.first_map; i < self.links.count; i++) {
        if (midge_is_needed(&self.links.items[i]))
            MIDGE_TRY(emit_link(&self.links.items[i], self.locations[i]));
    }
    midge_end_block(node, start);
    return MIDGE_OK;
}

midge_status midge_lower_chain(midge_fused *fused) {
    const midge_tensor output = midge_node_output(midge_last_node(fused), 0);
    midge_chain_params params = {.count = (uint32_t)midge_shape_count(&output.shape)};
    midge_operand registers = {MIDGE_REGION_NONE, 0};
    return midge_emit_head(fused, 0,
                           &(midge_head){&midge_step_chain, &params.chain, sizeof params,
                                         .operands = &registers, .is_parallel = true});
}
