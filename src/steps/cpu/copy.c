// The substitute for every strided copy. A kernel takes two of the loop's axes, and a cursor walks
// the others.

#include "steps/movement/copy.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/copies.h"
#include "steps/cpu/loop_parts.h"
#include "steps/cpu/substitutes.h"

enum { SOURCE, DESTINATION, CACHE_LINE = 64 };

// The axis to pair with the innermost one. If short runs are read far apart, it is the axis along
// which they lie closest, so that each cache line is used up while it is at hand.
static int32_t second_axis(const midge_copy_params *params) {
    const midge_axis *axes = params->loop.axes;
    int32_t chosen = 0;
    for (int32_t i = 1; params->run_bytes < CACHE_LINE && i < params->loop.rank; i++) {
        const int32_t stride = axes[i].strides[SOURCE];
        if (stride && axes[i].extent > 1 && abs(stride) < abs(axes[chosen].strides[SOURCE]))
            chosen = i;
    }
    return MIDGE_MAX(chosen, 1);
}

static void copy_in_blocks(const midge_copy_kernels *kernels, const uint8_t *from, uint8_t *to,
                           size_t run, midge_axis inner, midge_axis outer) {
    enum { SHORT_AXIS = 8, FAR_ROWS = 128, NEAR_ROWS = 1024 };
    if (run < CACHE_LINE / 2 && inner.extent < SHORT_AXIS && outer.extent > inner.extent) {
        const midge_axis longer = outer;
        outer = inner;
        inner = longer;
    }
    // If the planes share cache lines, they all do a block of rows before any does the next.
    const int32_t closest = MIDGE_MIN(abs(outer.strides[SOURCE]), abs(outer.strides[DESTINATION]));
    const int32_t block = outer.extent == 1 || closest >= CACHE_LINE ? inner.extent
                          : abs(inner.strides[SOURCE]) < CACHE_LINE  ? NEAR_ROWS
                                                                     : FAR_ROWS;
    const midge_planes planes = {(size_t)outer.extent, outer.strides[SOURCE],
                                 outer.strides[DESTINATION]};
    for (ptrdiff_t first = 0, count; first < inner.extent; first += count) {
        count = MIDGE_MIN(inner.extent - first, block);
        kernels->copy(&(midge_move){from + first * inner.strides[SOURCE], inner.strides[SOURCE],
                                    to + first * inner.strides[DESTINATION],
                                    inner.strides[DESTINATION], (size_t)count, run},
                      &planes);
    }
}

static void copy_two_axes(const midge_copy_kernels *kernels, const uint8_t *from, uint8_t *to,
                          size_t run, midge_axis inner, midge_axis outer) {
    enum { LEAST_FILLED = 16 };
    const bool writes_elements =
        inner.strides[DESTINATION] == (int32_t)run && midge_has_single_bit((int32_t)run);
    if (writes_elements && run <= sizeof(uint64_t) && !inner.strides[SOURCE] &&
        (size_t)inner.extent * run >= LEAST_FILLED)
        kernels->fill(&(midge_move){from, outer.strides[SOURCE], to, outer.strides[DESTINATION],
                                    (size_t)outer.extent, (size_t)inner.extent * run},
                      run);
    else if (writes_elements && run <= MIDGE_WORD_BYTES && outer.extent > 1 &&
             outer.strides[SOURCE] == (int32_t)run)
        kernels->transpose(&(midge_move){from, inner.strides[SOURCE], to,
                                         outer.strides[DESTINATION], (size_t)inner.extent,
                                         (size_t)outer.extent * run},
                           run);
    else
        copy_in_blocks(kernels, from, to, run, inner, outer);
}

// Narrows the copy to one task's part. If the copy is one contiguous run, the tasks divide that.
static void choose_part(midge_copy_params *params, uint32_t parts, uint32_t task,
                        ptrdiff_t starts[MIDGE_LOOP_ARRAYS]) {
    midge_axis *axis = &params->loop.axes[midge_shared_axis(&params->loop)];
    if (axis->extent == 1) {
        const midge_part part = midge_part_of(params->run_bytes, CACHE_LINE, parts, task);
        params->run_bytes = (uint32_t)part.count;
        starts[SOURCE] = starts[DESTINATION] = (ptrdiff_t)part.first;
        return;
    }
    // Parts do not share cache lines, which also keeps the blocks of a transpose whole.
    const int32_t closest = MIDGE_MIN(abs(axis->strides[SOURCE]), abs(axis->strides[DESTINATION]));
    const size_t grain = closest ? midge_divide_up(CACHE_LINE, (size_t)closest) : 1;
    midge_cut_axis(axis, midge_part_of((size_t)axis->extent, grain, parts, task), starts);
}

static void copy_part(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = job;
    const midge_copy_params *whole = parts->call->params;
    midge_copy_params params;
    memcpy(&params, whole, sizeof params - midge_loop_unused_bytes(&whole->loop));
    ptrdiff_t starts[MIDGE_LOOP_ARRAYS] = {0};
    if (parts->count > 1)
        choose_part(&params, parts->count, task, starts);
    if (!params.run_bytes || !midge_loop_points(&params.loop, 0))
        return;

    const uint8_t *from = (uint8_t *)midge_call_operand(parts->call, SOURCE) + starts[SOURCE];
    uint8_t *to = (uint8_t *)midge_call_operand(parts->call, DESTINATION) + starts[DESTINATION];
    const midge_axis outer = midge_take_axis(&params.loop, second_axis(&params));
    for (midge_cursor at = midge_cursor_start(&params.loop); !at.done; midge_cursor_next(&at))
        copy_two_axes(parts->call->context->kernels->copies, from + at.offsets[SOURCE],
                      to + at.offsets[DESTINATION], params.run_bytes, params.loop.axes[0], outer);
}

static midge_status run(const midge_call *call) {
    const midge_copy_params *params = call->params;
    const uint64_t work =
        midge_work_for_runs(midge_loop_points(&params->loop, 0), params->run_bytes);
    return midge_run_parts(call, copy_part, work, SIZE_MAX);
}

// A few short runs stay with the reference step, which has less to set up.
static bool suits(const void *argument) {
    const midge_copy_params *params = argument;
    const size_t runs = midge_loop_points(&params->loop, 0);
    return runs > 8 || (uint64_t)runs * params->run_bytes > MIDGE_SHORT_COPY_BYTES;
}

const midge_substitute midge_vector_copy = MIDGE_SUBSTITUTE(copy, run, suits);
