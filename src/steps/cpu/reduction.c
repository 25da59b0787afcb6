#include "steps/cpu/reduction.h"

#include "kernels/copies.h"
#include "steps/cpu/parts.h"

enum {
    TILE_TOTALS = 1024,
    COLUMN_GRAIN = 256,
    // A long reduction to few outputs is cut into this many parts along its terms. The number does
    // not depend on the threads, so neither does the result.
    TERM_PARTS = 8,
    MOST_OUTPUTS_FOR_PARTS = 256,
};

typedef union {
    int32_t narrow[TILE_TOTALS];
    float real[TILE_TOTALS];
    int64_t wide[TILE_TOTALS];
} tile_totals;

// The kernel's job covers the two innermost axes of each loop, or just one of the outputs' if the
// terms are contiguous. A *slab* is one position on the remaining axes of the terms.
typedef struct {
    const midge_vector_reduction *reduction;
    const midge_reduction_kernels *kernels;
    midge_reduce_job whole;
    int32_t item_axis;
    size_t items; // Counted over all the outputs' axes but the columns.
    size_t slabs;
    uint32_t parts;
    uint8_t *totals_of_parts;
} reduction_plan;

midge_order midge_order_of(midge_type type, bool is_reversed) {
    const int32_t flip = is_reversed ? -1 : 0;
    switch (type) {
    case MIDGE_FLOAT32:
        return (midge_order){MIDGE_MAX_F32, flip & INT32_MIN};
    case MIDGE_INT8:
        return (midge_order){MIDGE_MAX_U8, (flip & UINT8_MAX) ^ 0x80};
    case MIDGE_UINT8:
        return (midge_order){MIDGE_MAX_U8, flip & UINT8_MAX};
    case MIDGE_INT16:
        return (midge_order){MIDGE_MAX_I16, flip};
    case MIDGE_INT32:
        return (midge_order){MIDGE_MAX_I32, flip};
    case MIDGE_INT64:
        return (midge_order){MIDGE_MAX_I64, flip};
    default:
        return (midge_order){MIDGE_REDUCERS};
    }
}

// Whether the terms of an output must be taken one after another.
static bool keeps_order(const midge_vector_reduction *reduction) {
    return reduction->finds_position || reduction->reducer == MIDGE_PRODUCT_F32;
}

static size_t total_bytes(midge_reducer reducer) {
    return reducer >= MIDGE_SUM_I32_WIDE ? sizeof(int64_t) : sizeof(int32_t);
}

// The reducer that combines the totals of another.
static midge_reducer reducer_of_totals(midge_reducer reducer) {
    switch (reducer) {
    case MIDGE_SUM_I16:
    case MIDGE_SUM_U8:
        return MIDGE_SUM_I32;
    case MIDGE_MAX_I16:
    case MIDGE_MAX_U8:
        return MIDGE_MAX_I32;
    case MIDGE_SUM_I32_WIDE:
        return MIDGE_SUM_I64;
    default:
        return reducer;
    }
}

static void start_totals(midge_reducer reducer, void *totals, size_t count) {
    const int64_t identity = midge_reducer_identity(reducer);
    if (total_bytes(reducer) == sizeof(int64_t)) {
        for (size_t i = 0; i < count; i++)
            ((int64_t *)totals)[i] = identity;
    } else {
        for (size_t i = 0; i < count; i++)
            ((int32_t *)totals)[i] = (int32_t)identity;
    }
}

// Combines `rows` rows of `columns` totals each into `totals`.
static void combine_totals(const reduction_plan *plan, const void *partial, size_t rows,
                           size_t columns, void *totals) {
    const size_t row_bytes = columns * total_bytes(plan->reduction->reducer);
    plan->kernels->reducers[reducer_of_totals(plan->reduction->reducer)](&(midge_reduce_job){
        .input = partial,
        .end = (const uint8_t *)partial + rows * row_bytes,
        .items = {1},
        .groups = {1},
        .terms = {rows, row_bytes},
        .columns = columns,
        .totals = totals,
    });
}

// How many neighbouring terms to treat as one term with more columns, to fill the vectors.
static size_t terms_to_merge(const midge_reduce_job *job, size_t size) {
    enum { FULL_BYTES = 4 * MIDGE_MAX_LANES * MIDGE_WORD_BYTES, LEAST_TERMS = 16 };
    const size_t row_bytes = job->columns * size;
    size_t merged = 1;
    if (job->columns == 1 || job->terms.stride != row_bytes)
        return merged;
    while (merged * row_bytes % FULL_BYTES && 2 * merged * job->columns <= TILE_TOTALS &&
           2 * merged * LEAST_TERMS <= job->terms.count)
        merged *= 2;
    return merged;
}

static void reduce_merged(const reduction_plan *plan, const midge_reduce_job *job, size_t merged) {
    const midge_reducer reducer = plan->reduction->reducer;
    const size_t left_over = job->terms.count % merged;
    tile_totals partial;
    midge_reduce_job wide = *job;
    wide.items.count = 1;
    wide.totals = &partial;
    for (size_t item = 0; item < job->items.count; item++) {
        wide.input = job->input + item * job->items.stride;
        wide.terms = (midge_strided){job->terms.count / merged, merged * job->terms.stride};
        wide.columns = merged * job->columns;
        start_totals(reducer, &partial, wide.columns);
        plan->kernels->reducers[reducer](&wide);
        if (left_over) {
            wide.input += wide.terms.count * wide.terms.stride;
            wide.terms.count = 1;
            wide.columns = left_over * job->columns;
            plan->kernels->reducers[reducer](&wide);
        }
        combine_totals(plan, &partial, merged, job->columns,
                       (uint8_t *)job->totals + item * job->columns * total_bytes(reducer));
    }
}

// The offset, in elements, of position `number` on the loop's axes from `axis` outwards.
static size_t offset_on_axes(const midge_loop *loop, int32_t axis, size_t number) {
    size_t offset = 0;
    for (; number; number /= (size_t)loop->axes[axis++].extent)
        offset += number % (size_t)loop->axes[axis].extent * (size_t)loop->axes[axis].strides[0];
    return offset;
}

// Rows of a few terms would leave most lanes idle. Transposing them gives each row a lane.
static void find_positions(const reduction_plan *plan, midge_reduce_job job) {
    enum { FEW_TERMS = 8, ROWS_AT_ONCE = 256 };
    const midge_reducer type = plan->reduction->reducer;
    const size_t size = midge_reducer_input_bytes(type), terms = job.terms.count;
    if (job.terms.stride != size || terms > FEW_TERMS || job.items.count < MIDGE_MAX_LANES) {
        plan->kernels->find_greatest(type, &job);
        return;
    }
    int32_t buffer[FEW_TERMS * ROWS_AT_ONCE];
    uint8_t *transposed = (uint8_t *)buffer;
    for (size_t first = 0; first < job.items.count; first += ROWS_AT_ONCE) {
        const size_t rows = MIDGE_MIN(job.items.count - first, ROWS_AT_ONCE);
        plan->reduction->call->context->kernels->copies->transpose(
            &(midge_move){job.input + first * job.items.stride, (ptrdiff_t)job.items.stride,
                          transposed, (ptrdiff_t)(rows * size), rows, terms * size},
            size);
        plan->kernels->find_greatest(type, &(midge_reduce_job){
                                               .input = transposed,
                                               .end = transposed + terms * rows * size,
                                               .items = {1},
                                               .groups = {1},
                                               .terms = {terms, rows * size},
                                               .columns = rows,
                                               .flip = job.flip,
                                               .totals = (int32_t *)job.totals + first,
                                           });
    }
}

static void compute_totals(const reduction_plan *plan, midge_reduce_job job) {
    const midge_vector_reduction *reduction = plan->reduction;
    if (reduction->finds_position) {
        find_positions(plan, job);
        return;
    }
    const size_t size = midge_reducer_input_bytes(reduction->reducer);
    const size_t merged = keeps_order(reduction) ? 1 : terms_to_merge(&job, size);
    const uint8_t *start = job.input;
    start_totals(reduction->reducer, job.totals, job.items.count * job.columns);
    for (size_t slab = 0; slab < plan->slabs; slab++) {
        job.input = start + offset_on_axes(&reduction->loops->inputs, 2, slab) * size;
        if (merged > 1)
            reduce_merged(plan, &job, merged);
        else
            plan->kernels->reducers[reduction->reducer](&job);
    }
}

// A tile is either some whole items, or some columns of one item.
static void reduce_tiles(const reduction_plan *plan, midge_part items, midge_part columns) {
    const midge_vector_reduction *reduction = plan->reduction;
    const midge_reduce_job *whole = &plan->whole;
    const size_t size = midge_reducer_input_bytes(reduction->reducer);
    const size_t most_items =
        columns.count == whole->columns ? MIDGE_MAX(TILE_TOTALS / columns.count, 1) : 1;
    const size_t last_item = items.first + items.count, last_column = columns.first + columns.count;
    tile_totals totals;
    midge_reduce_job job = *whole;
    job.totals = &totals;
    for (size_t item = items.first; item < last_item; item += job.items.count) {
        const size_t offset = offset_on_axes(&reduction->loops->outputs, plan->item_axis, item);
        job.items.count = MIDGE_MIN(MIDGE_MIN(last_item - item, most_items),
                                    whole->items.count - item % whole->items.count);
        for (size_t column = columns.first; column < last_column; column += job.columns) {
            job.columns = MIDGE_MIN(last_column - column, TILE_TOTALS);
            job.input = whole->input + (offset + column) * size;
            compute_totals(plan, job);
            reduction->finish(reduction, &totals, item * whole->columns + column,
                              job.items.count * job.columns);
        }
    }
}

// Columns are shared among tasks only if there are too many of them to merge terms.
static bool shares_columns(const reduction_plan *plan) {
    return 2 * plan->whole.columns > TILE_TOTALS &&
           plan->whole.columns / COLUMN_GRAIN > plan->items;
}

static void reduce_some_outputs(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const reduction_plan *plan = argument;
    midge_part items = {0, plan->items}, columns = {0, plan->whole.columns};
    if (shares_columns(plan))
        columns = midge_part_of(columns.count, COLUMN_GRAIN, plan->parts, task);
    else
        items = midge_part_of(items.count, 1, plan->parts, task);
    reduce_tiles(plan, items, columns);
}

static void reduce_some_terms(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const reduction_plan *plan = argument;
    midge_reduce_job job = plan->whole;
    const midge_part terms = midge_part_of(job.terms.count, MIDGE_MAX_LANES, TERM_PARTS, task);
    job.input += terms.first * job.terms.stride;
    job.terms.count = terms.count;
    job.totals = plan->totals_of_parts +
                 task * plan->items * job.columns * total_bytes(plan->reduction->reducer);
    compute_totals(plan, job);
}

static void reduce_in_parts(reduction_plan *plan) {
    const size_t outputs = plan->items * plan->whole.columns;
    tile_totals totals, of_parts[TERM_PARTS * MOST_OUTPUTS_FOR_PARTS / TILE_TOTALS];
    plan->totals_of_parts = (uint8_t *)of_parts;
    midge_parallel_for(plan->reduction->call->context->parallel, reduce_some_terms, plan,
                       TERM_PARTS);
    start_totals(plan->reduction->reducer, &totals, outputs);
    combine_totals(plan, of_parts, TERM_PARTS, outputs, &totals);
    plan->reduction->finish(plan->reduction, &totals, 0, outputs);
}

static midge_strided axis_in_bytes(const midge_loop *loop, int32_t axis, size_t size) {
    return axis < loop->rank ? (midge_strided){(size_t)loop->axes[axis].extent,
                                               (size_t)loop->axes[axis].strides[0] * size}
                             : (midge_strided){1, 0};
}

midge_status midge_run_reduction(const midge_vector_reduction *reduction) {
    const midge_context *context = reduction->call->context;
    const midge_loop *outputs = &reduction->loops->outputs, *inputs = &reduction->loops->inputs;
    const size_t size = midge_reducer_input_bytes(reduction->reducer);
    const bool has_columns = inputs->axes[0].strides[0] != 1;
    const uint8_t *input = midge_call_operand(reduction->call, 0);
    const size_t bytes = midge_loop_points(outputs, 0) * midge_loop_points(inputs, 0) * size;
    reduction_plan plan = {
        reduction,
        context->kernels->reductions,
        {
            .input = input,
            .end = input + bytes,
            .items = axis_in_bytes(outputs, has_columns, size),
            .groups = axis_in_bytes(inputs, 1, size),
            .terms = axis_in_bytes(inputs, 0, size),
            .columns = has_columns ? (size_t)outputs->axes[0].extent : 1,
            .flip = reduction->flip,
        },
        .item_axis = has_columns,
        .items = midge_loop_points(outputs, has_columns),
        .slabs = midge_loop_points(inputs, 2),
    };

    // Reading alone is faster than moving memory.
    const uint64_t work = midge_work_for_bytes(reduction->finds_position ? bytes : bytes / 4);
    if (work >= MIDGE_MIN_PARALLEL_WORK && !keeps_order(reduction) && plan.items < TERM_PARTS &&
        plan.items == plan.whole.items.count &&
        plan.items * plan.whole.columns <= MOST_OUTPUTS_FOR_PARTS &&
        plan.whole.terms.count >= (size_t)TERM_PARTS * MIDGE_MAX_LANES) {
        reduce_in_parts(&plan);
        return MIDGE_OK;
    }
    plan.parts = midge_part_count(
        context, work, shares_columns(&plan) ? plan.whole.columns / COLUMN_GRAIN : plan.items);
    midge_parallel_for(context->parallel, reduce_some_outputs, &plan, plan.parts);
    return MIDGE_OK;
}
