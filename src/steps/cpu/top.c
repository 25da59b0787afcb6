// To find the k greatest keys of a row, this deals the keys into about 1.5k groups and takes each
// group's maximum. At least k keys reach the k-th greatest of those maxima, and usually not many
// more. Only those keys are sorted.

#include "steps/cpu/top.h"

#include <string.h>

#include "base/type.h"
#include "steps/cpu/parts.h"
#include "steps/cpu/reduction.h"

// Keys, each with the position that it came from.
typedef struct {
    int32_t *keys;
    uint32_t *positions;
} key_list;

// Sorting, from the greatest key down. Equal keys keep their order. -------------------------------

enum { MOST_TO_COUNT = 192 }; // Counting takes time in proportion to the square of the length.

static void sort_by_counting(const midge_reduction_kernels *kernels, key_list from, size_t count,
                             key_list to) {
    uint32_t greater[MOST_TO_COUNT];
    uint8_t ties[MOST_TO_COUNT] = {0};
    kernels->count_greater(from.keys, count, greater);
    for (size_t i = 0; i < count; i++) {
        const size_t place = greater[i] + ties[greater[i]]++;
        to.keys[place] = from.keys[i];
        to.positions[place] = from.positions[i];
    }
}

// One byte of a number that falls as the key rises.
static uint8_t digit_of(int32_t key, size_t index) {
    return (uint8_t)(((uint32_t)key ^ INT32_MAX) >> 8 * index);
}

static key_list sort_by_digits(key_list from, size_t count, key_list to) {
    uint32_t places[sizeof(int32_t)][UINT8_MAX + 1] = {{0}};
    for (size_t i = 0; i < count; i++) {
        for (size_t index = 0; index < sizeof(int32_t); index++)
            places[index][digit_of(from.keys[i], index)]++;
    }
    for (size_t index = 0; index < sizeof(int32_t); index++) {
        uint32_t *next = places[index];
        if (next[digit_of(from.keys[0], index)] == count)
            continue; // All the keys have the same digit here.
        for (uint32_t digit = 0, before = 0; digit <= UINT8_MAX; digit++) {
            const uint32_t own = next[digit];
            next[digit] = before;
            before += own;
        }
        for (size_t i = 0; i < count; i++) {
            const uint32_t place = next[digit_of(from.keys[i], index)]++;
            to.keys[place] = from.keys[i];
            to.positions[place] = from.positions[i];
        }
        const key_list sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

// Returns whichever of the two lists holds the result.
static key_list sort_keys(const midge_reduction_kernels *kernels, key_list list, size_t count,
                          key_list spare) {
    if (count > MOST_TO_COUNT)
        return sort_by_digits(list, count, spare);
    sort_by_counting(kernels, list, count, spare);
    return spare;
}

// Selecting ---------------------------------------------------------------------------------------

// Returns a number that at least `wanted` of the keys reach.
static int32_t lower_bound(const midge_reduction_kernels *kernels, const int32_t *keys,
                           size_t count, size_t wanted, key_list spare) {
    const size_t groups = midge_round_up(wanted + wanted / 2, MIDGE_MAX_LANES);
    if (2 * groups > count)
        return INT32_MIN;
    memcpy(spare.keys, keys, groups * sizeof *keys);
    kernels->reducers[MIDGE_MAX_I32](&(midge_reduce_job){
        .input = (const uint8_t *)(keys + groups),
        .end = (const uint8_t *)(keys + count),
        .items = {1},
        .groups = {1},
        .terms = {count / groups - 1, groups * sizeof *keys},
        .columns = groups,
        .totals = spare.keys,
    });
    const key_list second_half = {spare.keys + groups, spare.positions + groups};
    return sort_keys(kernels, spare, groups, second_half).keys[wanted - 1];
}

// Returns the positions of the row's greatest elements, in order.
static const uint32_t *rank_row(const midge_call *call, const uint8_t *row, void *scratch) {
    const midge_top_params *params = call->params;
    const midge_reduction_kernels *kernels = call->context->kernels->reductions;
    const midge_order order = midge_order_of((midge_type)params->type, false);
    const size_t length = params->row_length;
    const key_list list = {scratch, (uint32_t *)scratch + length};
    const key_list spare = {list.keys + 2 * length, list.positions + 2 * length};

    kernels->make_keys(order.reducer, row, length, order.flip, list.keys);
    const int32_t least = lower_bound(kernels, list.keys, length, params->wanted, spare);
    const size_t count =
        kernels->select_keys(list.keys, length, least, params->wanted, list.positions);
    for (size_t i = 0; i < count; i++)
        list.keys[i] = list.keys[list.positions[i]];
    return sort_keys(kernels, list, count, spare).positions;
}

static void top_rows(const void *job, uint32_t task, uint32_t worker) {
    const midge_parts *parts = job;
    const midge_call *call = parts->call;
    const midge_top_params *params = call->params;
    const size_t size = midge_type_size((midge_type)params->type), wanted = params->wanted;
    const midge_part rows = midge_part_of(params->rows, 1, parts->count, task);
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *values = midge_call_operand(call, 1);
    void *indices = midge_call_operand(call, 2);
    uint32_t *scratch = (uint32_t *)midge_call_operand(call, 3) +
                        (size_t)worker * MIDGE_TOP_SCRATCH_ARRAYS * params->row_length;

    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const uint8_t *elements = input + row * params->row_length * size;
        const uint32_t *ranking = rank_row(call, elements, scratch);
        for (size_t i = 0, output = row * wanted; i < wanted; i++, output++) {
            if (size == sizeof(float)) // A constant size makes memcpy a single move.
                memcpy(values + output * sizeof(float), elements + ranking[i] * size,
                       sizeof(float));
            else
                memcpy(values + output * size, elements + ranking[i] * size, size);
            if (params->index_type == MIDGE_INT32)
                ((uint32_t *)indices)[output] = ranking[i];
            else
                midge_store_integer((midge_type)params->index_type, indices, output, ranking[i]);
        }
    }
}

static midge_status run_vector_top(const midge_call *call) {
    const midge_top_params *params = call->params;
    const uint64_t work =
        (uint64_t)params->rows * (params->row_length / 4 + 16 * (uint64_t)params->wanted);
    return midge_run_parts(call, top_rows, work, params->rows);
}

const midge_step_kind midge_step_vector_top = {
    .run = run_vector_top, .name = "vector_top", .operand_count = 4};
