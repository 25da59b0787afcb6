#include "steps/indexing/indexed.h"

#include "base/error.h"
#include "base/type.h"

midge_status midge_check_index(midge_error *error, int64_t index, int32_t extent) {
    if (index >= 0 && index < extent)
        return MIDGE_OK;
    return midge_fail(error, MIDGE_ERROR_MODEL, "index %lld is out of range for an axis of size %d",
                      (long long)index, (int)extent);
}

static int64_t start_of_slice(const midge_index_rule *rule, int64_t index) {
    if (rule->policy == MIDGE_INDEX_CLAMP)
        return midge_clamp(midge_saturate(index), 0, rule->extent - 1 - rule->span);
    if (rule->policy == MIDGE_INDEX_FORWARD || rule->policy == MIDGE_INDEX_BACKWARD)
        return midge_slice_bound(midge_saturate(index), rule->extent,
                                 rule->policy == MIDGE_INDEX_BACKWARD);
    return index;
}

// Offsets a row's source (`end` is 0) or destination (1) by the indices that start at `first`. Sets
// the row's count to 0 if it is to be skipped.
static midge_status displace(const midge_call *call, ptrdiff_t first, int end, midge_row *row) {
    const midge_indexed_params *params = call->params;
    const void *indices = midge_call_operand(call, 2);
    for (size_t i = 0; i < params->rule_count; i++) {
        const midge_index_rule *rule = &params->rules[i];
        const size_t position = (size_t)(first + rule->position);
        const int64_t start =
            start_of_slice(rule, params->index_type == MIDGE_INT32
                                     ? ((const int32_t *)indices)[position]
                                     : midge_load_integer(params->index_type, indices, position));
        if (rule->policy == MIDGE_INDEX_SKIP && (start < 0 || start >= rule->extent)) {
            row->count = 0;
            break;
        }
        MIDGE_TRY(midge_check_index(call->context->error, start, rule->extent));
        MIDGE_TRY(midge_check_index(call->context->error, start + rule->span, rule->extent));
        row->offsets[end] += (ptrdiff_t)start * rule->stride;
    }
    return MIDGE_OK;
}

typedef void row_action(const midge_call *call, midge_row row);

static midge_status visit_rows(const midge_call *call, int displaced_end, row_action *act) {
    const midge_transfer *transfer = &((const midge_indexed_params *)call->params)->transfer;
    const midge_axis axis = transfer->loop.axes[0];
    // If the whole row uses the same indices, handle it in one call.
    const int32_t count = axis.strides[2] == 0 ? axis.extent : 1;
    for (midge_cursor at = midge_cursor_start(&transfer->loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < axis.extent; i += count) {
            midge_row row = {{transfer->offsets[0] + at.offsets[0] + i * axis.strides[0],
                              transfer->offsets[1] + at.offsets[1] + i * axis.strides[1]},
                             count};
            MIDGE_TRY(displace(call, at.offsets[2] + i * axis.strides[2], displaced_end, &row));
            if (row.count)
                act(call, row);
        }
    }
    return MIDGE_OK;
}

static void copy_indexed_row(const midge_call *call, midge_row row) {
    midge_transfer_row(&((const midge_indexed_params *)call->params)->transfer,
                       midge_call_operand(call, 0), midge_call_operand(call, 1), row);
}

static void add_elements(midge_type type, const void *terms, void *sums, size_t count) {
    if (type == MIDGE_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            ((float *)sums)[i] += ((const float *)terms)[i];
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t sum = (uint64_t)midge_load_integer(type, sums, i) +
                             (uint64_t)midge_load_integer(type, terms, i);
        midge_store_integer(type, sums, i, (int64_t)sum);
    }
}

static void add_row(const midge_call *call, midge_row row) {
    const midge_indexed_params *params = call->params;
    const midge_axis axis = params->transfer.loop.axes[0];
    const uint8_t *terms = (const uint8_t *)midge_call_operand(call, 0) + row.offsets[0];
    uint8_t *sums = (uint8_t *)midge_call_operand(call, 1) + row.offsets[1];
    for (ptrdiff_t i = 0; i < row.count; i++)
        add_elements(params->type, terms + i * axis.strides[0], sums + i * axis.strides[1],
                     params->transfer.run / midge_type_size(params->type));
}

static midge_status run_gather(const midge_call *call) {
    return visit_rows(call, 0, copy_indexed_row);
}

static midge_status run_scatter(const midge_call *call) {
    return visit_rows(call, 1, copy_indexed_row);
}

static midge_status run_scatter_add(const midge_call *call) {
    return visit_rows(call, 1, add_row);
}

const midge_step_kind midge_step_gather = {.run = run_gather, .name = "gather", .operand_count = 3};
const midge_step_kind midge_step_scatter = {
    .run = run_scatter, .name = "scatter", .operand_count = 3};
const midge_step_kind midge_step_scatter_add = {
    .run = run_scatter_add, .name = "scatter_add", .operand_count = 3};
