#include "backends/cpu/chain.h"

#include "backends/cpu/stages.h"
#include "base/shape.h"
#include "ops/elementwise/unary.h"
#include "steps/cpu/map.h"
#include "steps/cpu/substitutes.h"
#include "steps/movement/copy.h"

typedef struct {
    midge_map_place place;
    midge_operand operand;
} location;

// Where a stage's inputs and output are.
typedef struct {
    location tensors[MIDGE_MAP_OPERANDS];
    // What the main map reads and writes. Each is the tensor's own location, or a register that
    // another map converts or spreads the elements into, or out of.
    location direct[MIDGE_MAP_OPERANDS];
    bool is_spread[MIDGE_MAP_INPUTS];
} stage_locations;

typedef struct {
    midge_stages stages;
    midge_node *last;
    bool is_in_tile; // The head's result and the last map's are in the head's tile.
    uint32_t first_map;
    uint32_t count; // The number of elements.
    uint32_t strip;
    stage_locations locations[MIDGE_MAX_GROUP_NODES];
    uint32_t busy; // One bit for each register that is in use.
    uint32_t registers;
    uint32_t width;   // Of the long rows that some map walks, or 0 if none does.
    bool has_repeats; // Whether some input has MIDGE_LAYOUT_REPEATED.
} chain;

enum {
    OUTPUT = MIDGE_MAP_OUTPUT,
    // A kernel would spend most of its time starting and ending rows shorter than this.
    SHORT_ROW_BYTES = 256,
};

static uint8_t element_bytes(const midge_tensor *tensor) {
    return (uint8_t)midge_type_size(tensor->type);
}

static location in_memory(chain *self, const midge_tensor *tensor) {
    return (location){{0, MIDGE_LAYOUT_DENSE, element_bytes(tensor)},
                      midge_operand_of(self->last, tensor)};
}

static location for_result(chain *self, const midge_tensor *tensor) {
    return self->is_in_tile ? (location){{0, MIDGE_LAYOUT_TILE, element_bytes(tensor)}}
                            : in_memory(self, tensor);
}

static location take_register(chain *self, size_t element_size) {
    uint8_t number = 0;
    while (self->busy >> number & 1)
        number++;
    self->busy |= 1u << number;
    self->registers = MIDGE_MAX(self->registers, number + 1u);
    return (location){{0, MIDGE_LAYOUT_REGISTER, (uint8_t)element_size, number}};
}

// The most elements that fit a register, whatever any map stores in it.
static uint32_t longest_strip(const chain *self) {
    size_t widest = 1;
    for (uint32_t i = self->first_map; i < self->stages.count; i++) {
        const midge_stage *stage = &self->stages.items[i];
        if (stage->map.before[0].function || stage->map.after.function)
            widest = MIDGE_MAX(widest, sizeof(int32_t));
        widest = MIDGE_MAX(widest, element_bytes(&stage->output));
        for (size_t input = 0; input < stage->map.inputs; input++)
            widest = MIDGE_MAX(widest, element_bytes(&stage->inputs[input]));
    }
    return (uint32_t)(MIDGE_REGISTER_BYTES / widest);
}

// Broadcasting ------------------------------------------------------------------------------------

// The stage's loop over `count` of its inputs, from `first` on. It merges more axes than a loop
// over all inputs could, because it leaves out those that `at` does not say are strided.
static midge_loop loop_of(const midge_stage *stage, const location *at, size_t first,
                          size_t count) {
    midge_loop loop = MIDGE_LOOP_ONCE;
    for (int32_t i = 0; i < stage->map.loop.rank; i++) {
        const midge_axis *axis = &stage->map.loop.axes[i];
        midge_axis own = {axis->extent};
        for (size_t input = 0; input < count; input++) {
            if (at[input].place.layout == MIDGE_LAYOUT_STRIDED)
                own.strides[input] = axis->strides[first + input];
        }
        midge_loop_wrap(&loop, own);
    }
    return loop;
}

// Emits a step that repeats a short input until it fills a strip plus one period. Any strip can
// then read it contiguously, starting within the first period.
static midge_status repeat(chain *self, midge_node *node, uint32_t period, location *at) {
    const uint32_t run = period * at->place.element_bytes;
    const int32_t runs = (int32_t)midge_divide_up(self->strip + period - 1, period);
    const midge_copy_params params = {run, {1, {{runs, {0, (int32_t)run}}}}};
    const midge_operand operands[] = {at->operand, midge_scratch(self->last, (uint64_t)runs * run)};
    at->place.layout = MIDGE_LAYOUT_REPEATED;
    at->place.period = period;
    at->operand = operands[1];
    self->has_repeats = true;
    return midge_emit(node, &midge_vector_copy.kind, &params,
                      sizeof params - midge_loop_unused_bytes(&params.loop), operands);
}

// Repeating an input lets a map ignore its rows. That gains nothing if the map must walk the rows
// for another input, or if they are whole vectors long and the chain has no head to cut them.
static bool is_worth_repeating(const chain *self, const midge_stage *stage, size_t input,
                               uint32_t width) {
    enum { VECTOR_ELEMENTS = 64 }; // The most that a kernel takes at once.
    if (width > self->strip || self->count <= self->strip)
        return false;
    if ((size_t)width * element_bytes(&stage->inputs[input]) < SHORT_ROW_BYTES)
        return true;
    for (size_t other = 0; other < stage->map.inputs; other++) {
        if (!stage->map.loop.axes[0].strides[other] && stage->map.loop.axes[1].strides[other])
            return false;
    }
    return self->first_map || width % VECTOR_ELEMENTS;
}

static midge_status locate_input(chain *self, uint32_t number, size_t input) {
    const midge_stage *stage = &self->stages.items[number];
    const midge_tensor *tensor = &stage->inputs[input];
    location *at = &self->locations[number].tensors[input];
    const midge_stage *producer = midge_stage_for(&self->stages, tensor);
    if (producer) {
        *at = self->locations[producer - self->stages.items].tensors[OUTPUT];
        return MIDGE_OK;
    }
    *at = tensor->index >= 0
              ? in_memory(self, tensor)
              : (location){{0, MIDGE_LAYOUT_DENSE, sizeof(float)},
                           midge_constant(stage->node, stage->map.scales.items, tensor->bytes)};
    const size_t size = at->place.element_bytes;
    if (tensor->bytes == (size_t)self->count * size)
        return MIDGE_OK;
    at->place.layout = tensor->bytes == size ? MIDGE_LAYOUT_FIXED : MIDGE_LAYOUT_STRIDED;
    if (at->place.layout == MIDGE_LAYOUT_FIXED)
        return MIDGE_OK;
    const midge_loop loop = loop_of(stage, at, input, 1);
    const uint32_t width = (uint32_t)loop.axes[0].extent;
    if (loop.rank == 2 && loop.axes[0].strides[0] && is_worth_repeating(self, stage, input, width))
        return repeat(self, stage->node, width, at);
    if (width * size < SHORT_ROW_BYTES)
        self->locations[number].is_spread[input] = true;
    else
        self->width = width;
    return MIDGE_OK;
}

// Places ------------------------------------------------------------------------------------------

// One bit for each register that the stage is the last to read, if its elements have `size` bytes.
// A size of 0 means any.
static uint32_t finished_registers(chain *self, uint32_t number, size_t size) {
    const midge_stage *stage = &self->stages.items[number];
    const stage_locations *at = &self->locations[number];
    uint32_t bits = 0;
    for (size_t input = 0; input < stage->map.inputs; input++) {
        const midge_stage *producer = midge_stage_for(&self->stages, &stage->inputs[input]);
        const midge_map_place own = at->tensors[input].place, direct = at->direct[input].place;
        if (own.layout == MIDGE_LAYOUT_REGISTER && producer->last_use == number &&
            (!size || own.element_bytes == size))
            bits |= 1u << own.number;
        if ((stage->map.before[input].function || at->is_spread[input]) &&
            (!size || direct.element_bytes == size))
            bits |= 1u << direct.number;
    }
    return bits;
}

// The last map writes a strip only after all the maps have read that strip. So the output may
// overwrite any input that nothing reads later.
static void overwrite_an_input(chain *self, const midge_tensor *output) {
    for (uint32_t number = 0; number < self->stages.count; number++) {
        for (size_t input = 0; input < self->stages.items[number].map.inputs; input++) {
            const midge_tensor *tensor = &self->stages.items[number].inputs[input];
            if (tensor->index >= 0 && element_bytes(tensor) == element_bytes(output) &&
                !midge_stage_for(&self->stages, tensor))
                midge_overwrite(self->last, output, tensor);
        }
    }
}

static location locate_output(chain *self, uint32_t number) {
    const midge_stage *stage = &self->stages.items[number];
    if (number + 1 == self->stages.count && self->first_map == 0)
        overwrite_an_input(self, &stage->output);
    return stage->is_kept ? for_result(self, &stage->output)
                          : take_register(self, element_bytes(&stage->output));
}

static midge_status locate_stage(chain *self, uint32_t number) {
    const midge_stage *stage = &self->stages.items[number];
    const midge_map *map = &stage->map;
    stage_locations *at = &self->locations[number];
    for (size_t input = 0; input < map->inputs; input++) {
        MIDGE_TRY(locate_input(self, number, input));
        if (map->before[input].function) {
            at->is_spread[input] = false; // The conversion does that too.
            at->direct[input] = take_register(self, sizeof(int32_t));
        } else {
            at->direct[input] = at->is_spread[input]
                                    ? take_register(self, element_bytes(&stage->inputs[input]))
                                    : at->tensors[input];
        }
    }

    // A result can take an input's register only if their elements have the same size. Otherwise it
    // could overwrite elements that have not been read yet.
    const size_t stored = element_bytes(&stage->output);
    const size_t size = map->after.function ? MIDGE_MAX(stored, sizeof(int32_t)) : stored;
    const uint32_t early = finished_registers(self, number, size),
                   late = finished_registers(self, number, 0) & ~early;
    self->busy &= ~early;
    at->direct[OUTPUT] =
        map->after.function ? take_register(self, size) : locate_output(self, number);
    self->busy &= ~late;
    at->tensors[OUTPUT] = map->after.function ? locate_output(self, number) : at->direct[OUTPUT];
    if (map->after.function)
        self->busy &= ~(1u << at->direct[OUTPUT].place.number);
    return MIDGE_OK;
}

// The head writes straight to the group's output, if that has the same size and nothing after the
// group reads the head's own result.
static void locate_head(chain *self) {
    const midge_stage *head = self->stages.items,
                      *last = &self->stages.items[self->stages.count - 1];
    const bool shares = !head->is_kept && head->output.bytes == last->output.bytes;
    self->locations[0].tensors[OUTPUT] = for_result(self, shares ? &last->output : &head->output);
}

// A single map needs no strips. Otherwise they are best cut between rows.
static uint32_t best_strip(const chain *self) {
    if (self->stages.count == self->first_map + 1 && !self->registers && !self->has_repeats)
        return self->count;
    return self->width && self->width <= self->strip ? self->strip - self->strip % self->width
                                                     : self->strip;
}

// Steps -------------------------------------------------------------------------------------------

// The table that the stage's main map takes as its second input, if it takes one.
static midge_operand table_of(const midge_stage *stage) {
    const midge_map_function function = stage->map.main.function;
    if (function == MIDGE_MAP_LOOK_UP)
        return midge_constant(stage->node, stage->table, sizeof stage->table);
    if (function == MIDGE_MAP_INTERPOLATE || function == MIDGE_MAP_INTERPOLATE_BOUNDED)
        return midge_curve_q16_table(stage->node);
    return (midge_operand){MIDGE_REGION_NONE, 0};
}

// `inputs` are the locations of `count` of the stage's inputs, from `first` on.
static midge_status emit_map(const midge_stage *stage, const midge_map_call *call,
                             const location *inputs, size_t first, size_t count,
                             const location *output) {
    midge_map_params params = {(uint16_t)call->function, (uint16_t)count, .numbers = call->numbers};
    midge_operand operands[MIDGE_MAP_OPERANDS] = {[OUTPUT] = output->operand};
    params.places[OUTPUT] = output->place;
    for (size_t i = 0; i < count; i++) {
        params.places[i] = inputs[i].place;
        operands[i] = inputs[i].operand;
        if (inputs[i].place.layout == MIDGE_LAYOUT_STRIDED)
            params.loop = loop_of(stage, inputs, first, count);
    }
    if (call == &stage->map.main && count == 1) {
        operands[1] = table_of(stage);
        params.inputs = operands[1].region == MIDGE_REGION_NONE ? 1 : 2;
    }
    return midge_emit(stage->node, &midge_step_map, &params,
                      sizeof params - midge_loop_unused_bytes(&params.loop), operands);
}

static midge_status emit_stage(const midge_stage *stage, const stage_locations *at) {
    const midge_map *map = &stage->map;
    for (size_t i = 0; i < map->inputs; i++) {
        const midge_map_call spread = {MIDGE_MAP_SPREAD,
                                       {.element_bytes = at->direct[i].place.element_bytes}};
        if (map->before[i].function || at->is_spread[i])
            MIDGE_TRY(emit_map(stage, at->is_spread[i] ? &spread : &map->before[i], &at->tensors[i],
                               i, 1, &at->direct[i]));
    }
    MIDGE_TRY(emit_map(stage, &map->main, at->direct, 0, map->inputs, &at->direct[OUTPUT]));
    if (!map->after.function)
        return MIDGE_OK;
    return emit_map(stage, &map->after, &at->direct[OUTPUT], 0, 1, &at->tensors[OUTPUT]);
}

midge_status midge_emit_head(midge_node_group *fused, uint32_t member, const midge_head *head) {
    chain self = {.last = midge_last_node(fused),
                  .is_in_tile = head->later_nodes > 0,
                  .first_map = head->range != NULL};
    midge_list_stages(fused, member, fused->count - head->later_nodes, head->range, &self.stages);
    self.count = (uint32_t)midge_shape_count(&self.stages.items[0].output.shape);
    self.strip = longest_strip(&self);
    if (self.first_map) {
        locate_head(&self);
        if (!self.is_in_tile)
            head->operands[head->output] = self.locations[0].tensors[OUTPUT].operand;
    }
    for (uint32_t i = self.first_map; i < self.stages.count; i++) {
        if (midge_is_needed(&self.stages.items[i]))
            MIDGE_TRY(locate_stage(&self, i));
    }

    midge_node *node = &fused->nodes[member];
    head->params->registers = self.registers;
    head->params->strip = best_strip(&self);
    if (self.registers)
        head->operands[MIDGE_CHAIN_REGISTERS] = midge_worker_scratch(
            self.last, (uint64_t)self.registers * MIDGE_REGISTER_BYTES, head->is_parallel);
    MIDGE_TRY(midge_emit(node, head->kind, head->params, head->params_size, head->operands));
    const midge_block_start start = midge_begin_block(node);
    for (uint32_t i = self.first_map; i < self.stages.count; i++) {
        if (midge_is_needed(&self.stages.items[i]))
            MIDGE_TRY(emit_stage(&self.stages.items[i], &self.locations[i]));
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
