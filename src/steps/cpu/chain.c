#include "steps/cpu/chain.h"

#include "steps/cpu/map.h"
#include "steps/cpu/parts.h"

typedef struct {
    const midge_context *context;
    uint8_t *registers;
    size_t first;
    size_t count;
    uint8_t *tile;
    size_t tile_first; // The number of the first element in `tile`.
} strip;

static inline uint8_t *locate(const strip *at, midge_map_place place, midge_operand operand) {
    if (place.layout == MIDGE_LAYOUT_REGISTER)
        return at->registers + (size_t)place.number * MIDGE_REGISTER_BYTES;
    if (place.layout == MIDGE_LAYOUT_TILE)
        return at->tile + (at->first - at->tile_first) * place.element_bytes;
    uint8_t *start = midge_address(at->context->regions, operand);
    if (place.layout == MIDGE_LAYOUT_REPEATED)
        return start + (size_t)((uint32_t)at->first % place.period) * place.element_bytes;
    return place.layout == MIDGE_LAYOUT_DENSE ? start + at->first * place.element_bytes : start;
}

// Cuts a strip into jobs within which every input has one stride from row to row. A strip may start
// and end in the middle of a row.
static void map_by_rows(const strip *at, const midge_map_params *params, midge_map_kernel *kernel,
                        const midge_map_job *whole) {
    const midge_axis *axes = params->loop.axes;
    const uint32_t width = (uint32_t)axes[0].extent, count = (uint32_t)at->count;
    for (uint32_t done = 0; done < count;) {
        const uint32_t position = (uint32_t)at->first + done, column = position % width;
        const midge_cursor row = midge_cursor_at(&params->loop, position / width);
        midge_map_job job = *whole;
        job.output += (size_t)done * params->places[MIDGE_MAP_OUTPUT].element_bytes;
        job.columns = MIDGE_MIN(width - column, count - done);
        if (job.columns == width)
            job.rows =
                MIDGE_MIN((count - done) / width, (uint32_t)(axes[1].extent - row.indices[1]));
        for (size_t i = 0; i < params->inputs; i++) {
            midge_map_input *input = &job.inputs[i];
            const size_t size = params->places[i].element_bytes;
            if (params->places[i].layout == MIDGE_LAYOUT_STRIDED) {
                input->is_single = !axes[0].strides[i];
                input->start += ((size_t)row.offsets[i] + (input->is_single ? 0 : column)) * size;
                input->row_stride = (size_t)axes[1].strides[i] * size;
            } else if (!input->is_single) {
                input->start += done * size;
                input->row_stride = width * size;
            }
        }
        kernel(&job);
        done += (uint32_t)(job.rows * job.columns);
    }
}

static void map(const strip *at, const midge_map_params *params, const midge_operand *operands) {
    midge_map_kernel *kernel = at->context->kernels->maps->functions[params->function];
    midge_map_job job = {
        .output = locate(at, params->places[MIDGE_MAP_OUTPUT], operands[MIDGE_MAP_OUTPUT]),
        .rows = 1,
        .columns = at->count,
        .numbers = &params->numbers,
    };
    for (size_t i = 0; i < params->inputs; i++) {
        job.inputs[i].start = locate(at, params->places[i], operands[i]);
        job.inputs[i].is_single = params->places[i].layout == MIDGE_LAYOUT_FIXED;
    }
    if (params->loop.rank)
        map_by_rows(at, params, kernel, &job);
    else
        kernel(&job);
}

void midge_run_maps_in_tile(const midge_call *head, uint32_t worker, size_t first, size_t count,
                            uint8_t *tile) {
    const midge_chain *chain = head->params;
    if (!chain->steps)
        return;
    strip at = {head->context, midge_call_operand(head, MIDGE_CHAIN_REGISTERS), first, 0, NULL,
                first};
    at.tile = tile;
    if (chain->registers)
        at.registers += (size_t)worker * chain->registers * MIDGE_REGISTER_BYTES;
    for (const size_t end = first + count; at.first < end; at.first += at.count) {
        at.count = MIDGE_MIN(end - at.first, chain->strip);
        const midge_step *step = head->following;
        for (uint32_t i = 0; i < chain->steps; i++, step = step->next)
            map(&at, midge_step_params(step), step->operands);
    }
}

void midge_run_maps(const midge_call *head, uint32_t worker, size_t first, size_t count) {
    midge_run_maps_in_tile(head, worker, first, count, NULL);
}

static void run_part(const void *job, uint32_t task, uint32_t worker) {
    const midge_parts *parts = job;
    const midge_chain_params *params = parts->call->params;
    const size_t grain = MIDGE_MIN(params->chain.strip, MIDGE_REGISTER_BYTES);
    const midge_part part = midge_part_of(params->count, grain, parts->count, task);
    midge_run_maps(parts->call, worker, part.first, part.count);
}

// About how long a map takes for each element, as the bytes that could be moved in that time.
static uint32_t cost_of(const midge_map_params *params) {
    const uint16_t function = params->function;
    uint32_t bytes = 0;
    for (size_t i = 0; i < MIDGE_MAP_OPERANDS; i++)
        bytes +=
            params->places[i].layout == MIDGE_LAYOUT_FIXED ? 0 : params->places[i].element_bytes;
    const bool divides = function >= MIDGE_MAP_FLOOR_DIV_I32 && function <= MIDGE_MAP_POW_I32;
    const bool is_long = function >= MIDGE_MAP_LOGISTIC && function <= MIDGE_MAP_TANH_Q16;
    return bytes + (divides || is_long ? 16 : 0);
}

static uint64_t work_of(const midge_call *call) {
    enum { BYTES_PER_WORK = 128 }; // Maps work in the caches, so bytes count for little.
    const midge_chain_params *params = call->params;
    const midge_step *step = call->following;
    uint32_t cost = 0;
    for (uint32_t i = 0; i < params->chain.steps; i++, step = step->next)
        cost += cost_of(midge_step_params(step));
    return (uint64_t)params->count * cost / BYTES_PER_WORK;
}

static midge_status run(const midge_call *call) {
    const midge_chain_params *params = call->params;
    return midge_run_parts(call, run_part, call->context->parallel ? work_of(call) : 0,
                           params->count);
}

const midge_step_kind midge_step_chain = {
    .run = run, .name = "chain", .operand_count = 1, .has_block = true};
const midge_step_kind midge_step_map = {.name = "map", .operand_count = MIDGE_MAP_OPERANDS};
