#include "steps/cpu/chain.h"

#include "steps/cpu/parts.h"

typedef struct {
    const midge_context *context;
    uint8_t *registers;
    size_t first;
    size_t count;
} strip;

static uint8_t *locate(const strip *at, midge_map_place place, midge_operand operand) {
    if (place.is_register)
        return at->registers + (size_t)place.number * MIDGE_REGISTER_BYTES;
    uint8_t *start = midge_address(at->context->regions, operand);
    if (!place.element_bytes || place.period == 1)
        return start;
    const uint32_t first = (uint32_t)at->first;
    return start + (size_t)(place.period ? first % place.period : first) * place.element_bytes;
}

static void map(const strip *at, const midge_map_params *params, const midge_operand *operands) {
    at->context->kernels->arrays->maps[params->function](
        locate(at, params->places[0], operands[0]), locate(at, params->places[1], operands[1]),
        locate(at, params->places[2], operands[2]), at->count, &params->numbers);
}

// Broadcasts an operand into a register. The operand's innermost stride is 0 or 1.
static void spread(const strip *at, const midge_spread_params *params, midge_operand operand) {
    const midge_array_kernels *kernels = at->context->kernels->arrays;
    const uint8_t *source = midge_address(at->context->regions, operand);
    const midge_axis *axes = params->loop.axes;
    const size_t size = params->to.element_bytes, width = (size_t)axes[0].extent;
    uint8_t *to = locate(at, params->to, operand);
    for (size_t done = 0; done < at->count;) {
        const size_t column = (at->first + done) % width;
        const midge_cursor row = midge_cursor_at(&params->loop, (at->first + done) / width);
        const size_t length = MIDGE_MIN(width - column, at->count - done);
        midge_move move = {
            .from = source + ((size_t)row.offsets[0] + column * (size_t)axes[0].strides[0]) * size,
            .to = to + done * size,
            .to_stride = (ptrdiff_t)(width * size),
            .rows = 1,
            .row_bytes = length * size,
        };
        if (length == width && params->loop.rank > 1) {
            move.rows =
                MIDGE_MIN((at->count - done) / width, (size_t)(axes[1].extent - row.indices[1]));
            move.from_stride = axes[1].strides[0] * (ptrdiff_t)size;
        }
        if (axes[0].strides[0])
            kernels->copy_rows(&move);
        else
            kernels->fill_rows(&move, size);
        done += move.rows * length;
    }
}

void midge_run_maps(const midge_call *head, uint32_t worker, size_t first, size_t count) {
    const midge_chain *chain = head->params;
    if (!chain->steps)
        return;
    strip at = {head->context, midge_call_operand(head, MIDGE_CHAIN_REGISTERS), first};
    if (chain->registers)
        at.registers += (size_t)worker * chain->registers * MIDGE_REGISTER_BYTES;
    for (const size_t end = first + count; at.first < end; at.first += at.count) {
        at.count = MIDGE_MIN(end - at.first, MIDGE_STRIP);
        const midge_step *step = head->following;
        for (uint32_t i = 0; i < chain->steps; i++, step = step->next) {
            if (step->kind == &midge_step_map)
                map(&at, midge_step_params(step), step->operands);
            else
                spread(&at, midge_step_params(step), step->operands[0]);
        }
    }
}

static void run_part(const void *job, uint32_t task, uint32_t worker) {
    const midge_parts *parts = job;
    const midge_chain_params *params = parts->call->params;
    const midge_part part = midge_part_of(params->count, MIDGE_STRIP, parts->count, task);
    midge_run_maps(parts->call, worker, part.first, part.count);
}

static midge_status run(const midge_call *call) {
    const midge_chain_params *params = call->params;
    const uint64_t bytes = (uint64_t)params->count * params->chain.steps * sizeof(float);
    return midge_run_parts(call, run_part, midge_work_for_bytes(bytes), params->count);
}

const midge_step_kind midge_step_chain = {
    .run = run, .name = "chain", .operand_count = 1, .has_block = true};
const midge_step_kind midge_step_map = {.name = "map", .operand_count = 3};
const midge_step_kind midge_step_spread = {.name = "spread", .operand_count = 1};
