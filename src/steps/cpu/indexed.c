// The substitutes for gathers and scatters. They turn many indices into offsets at once, and then
// move all those runs. If any index is out of range, the reference step does the whole job again,
// since it knows whether to skip, clamp or fail.

#include "steps/indexing/indexed.h"

#include <string.h>

#include "base/type.h"
#include "kernels/copies.h"
#include "steps/cpu/loop_parts.h"
#include "steps/cpu/substitutes.h"

enum { SOURCE, DESTINATION, INDICES, OFFSETS_AT_ONCE = 1024 };

typedef void indexed_kernel(const midge_move *job, const midge_planes *planes,
                            const int32_t *offsets);

typedef struct {
    midge_parts parts;
    indexed_kernel *kernel;
    int displaced_end; // SOURCE or DESTINATION.
    bool *has_failed;  // One for each task.
} indexed_job;

// Computes the offsets of `count` runs along the innermost axis. `first_index` counts elements.
static bool find_offsets(const indexed_job *job, ptrdiff_t first_index, size_t count,
                         int32_t *offsets) {
    const midge_call *call = job->parts.call;
    const midge_indexed_params *params = call->params;
    const midge_axis axis = params->transfer.loop.axes[0];
    const size_t size = params->index_type == MIDGE_INT32 ? sizeof(int32_t) : sizeof(int64_t);
    const uint8_t *indices = midge_call_operand(call, INDICES);
    const int32_t step = axis.strides[job->displaced_end];
    memset(offsets, 0, count * sizeof *offsets);
    for (size_t i = 0; step && i < count; i++)
        offsets[i] = (int32_t)i * step;
    for (size_t i = 0; i < params->rule_count; i++) {
        const midge_index_rule *rule = &params->rules[i];
        if (!call->context->kernels->copies->add_offsets(
                indices + (size_t)(first_index + rule->position) * size, size,
                (size_t)axis.strides[INDICES], count, rule->extent - rule->span, rule->stride,
                offsets))
            return false;
    }
    return true;
}

static bool move_indexed(const indexed_job *job, midge_loop *loop, const ptrdiff_t *starts) {
    const midge_call *call = job->parts.call;
    const midge_transfer *transfer = &((const midge_indexed_params *)call->params)->transfer;
    const uint8_t *from = (uint8_t *)midge_call_operand(call, SOURCE) + transfer->offsets[SOURCE];
    uint8_t *to = (uint8_t *)midge_call_operand(call, DESTINATION) + transfer->offsets[DESTINATION];
    // If the next axis uses the same indices throughout, the kernel takes that too. A scatter must
    // keep its order.
    const bool has_planes =
        job->displaced_end == SOURCE && loop->rank > 1 && !loop->axes[1].strides[INDICES];
    const midge_axis outer = midge_take_axis(loop, has_planes ? 1 : loop->rank);
    const midge_planes planes = {(size_t)outer.extent, outer.strides[SOURCE],
                                 outer.strides[DESTINATION]};
    const midge_axis axis = loop->axes[0];

    int32_t offsets[OFFSETS_AT_ONCE];
    for (midge_cursor at = midge_cursor_start(loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t first = 0, count; first < axis.extent; first += count) {
            count = MIDGE_MIN(axis.extent - first, OFFSETS_AT_ONCE);
            ptrdiff_t places[MIDGE_LOOP_ARRAYS];
            for (size_t i = 0; i < MIDGE_LOOP_ARRAYS; i++)
                places[i] = starts[i] + at.offsets[i] + first * axis.strides[i];
            if (!find_offsets(job, places[INDICES], (size_t)count, offsets))
                return false;
            job->kernel(&(midge_move){from + places[SOURCE], axis.strides[SOURCE],
                                      to + places[DESTINATION], axis.strides[DESTINATION],
                                      (size_t)count, transfer->run},
                        &planes, offsets);
        }
    }
    return true;
}

static void move_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const indexed_job *job = argument;
    midge_loop loop = ((const midge_indexed_params *)job->parts.call->params)->transfer.loop;
    midge_axis *axis = &loop.axes[midge_shared_axis(&loop)];
    ptrdiff_t starts[MIDGE_LOOP_ARRAYS];
    midge_cut_axis(axis, midge_part_of((size_t)axis->extent, 1, job->parts.count, task), starts);
    job->has_failed[task] = !move_indexed(job, &loop, starts);
}

static midge_status run_indexed(const midge_call *call, const midge_step_kind *reference,
                                indexed_kernel *kernel) {
    const midge_transfer *transfer = &((const midge_indexed_params *)call->params)->transfer;
    const midge_loop *loop = &transfer->loop;
    const bool gathers = reference == &midge_step_gather;
    // Two runs of a scatter may go to one place, so only gathers use threads.
    const uint64_t runs = gathers ? midge_loop_points(loop, 0) : 0;
    const uint64_t work = runs / 3 + midge_work_for_runs(runs, transfer->run);
    const size_t extent = (size_t)loop->axes[midge_shared_axis(loop)].extent;
    bool has_failed[MIDGE_MAX_PARTS];
    const indexed_job job = {{call, midge_part_count(call->context, work, extent)},
                             kernel,
                             gathers ? SOURCE : DESTINATION,
                             has_failed};
    midge_parallel_for(call->context->parallel, move_part, &job, job.parts.count);
    return memchr(has_failed, true, job.parts.count) ? reference->run(call) : MIDGE_OK;
}

static void add_floats(const midge_move *job, const midge_planes *planes, const int32_t *offsets) {
    (void)planes;
    const size_t length = job->row_bytes / sizeof(float);
    for (size_t row = 0; row < job->rows; row++) {
        const float *restrict terms = (const void *)(job->from + (ptrdiff_t)row * job->from_stride);
        float *restrict sums = (void *)(job->to + offsets[row]);
        for (size_t i = 0; i < length; i++)
            sums[i] += terms[i];
    }
}

static midge_status run_gather(const midge_call *call) {
    return run_indexed(call, &midge_step_gather, call->context->kernels->copies->gather);
}

static midge_status run_scatter(const midge_call *call) {
    return run_indexed(call, &midge_step_scatter, call->context->kernels->copies->scatter);
}

// An index out of range always fails this step, so it does not matter what it has added by then.
static midge_status run_scatter_add(const midge_call *call) {
    return run_indexed(call, &midge_step_scatter_add, add_floats);
}

// If the innermost axis has the same indices throughout, the reference step copies it at once.
static bool suits_indexed(const void *argument) {
    const midge_indexed_params *params = argument;
    return params->transfer.unit_bits == 8 && params->transfer.loop.axes[0].strides[INDICES] > 0 &&
           (params->index_type == MIDGE_INT32 || params->index_type == MIDGE_INT64);
}

static bool suits_scatter_add(const void *params) {
    return suits_indexed(params) && ((const midge_indexed_params *)params)->type == MIDGE_FLOAT32;
}

const midge_substitute midge_vector_gather = {
    &midge_step_gather, {run_gather, "vector_gather", .operand_count = 3}, suits_indexed};
const midge_substitute midge_vector_scatter = {
    &midge_step_scatter, {run_scatter, "vector_scatter", .operand_count = 3}, suits_indexed};
const midge_substitute midge_vector_scatter_add = {
    &midge_step_scatter_add,
    {run_scatter_add, "vector_scatter_add", .operand_count = 3},
    suits_scatter_add};
