#include "steps/text/hashing.h"

#include <string.h>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/type.h"

midge_status midge_check_keys(const void *keys, uint32_t count, midge_error *error) {
    for (uint32_t i = 1; i < count; i++) {
        if (midge_load_integer(MIDGE_INT32, keys, i) < midge_load_integer(MIDGE_INT32, keys, i - 1))
            return midge_fail(error, MIDGE_ERROR_MODEL, "key %u is out of ascending order",
                              (unsigned)i);
    }
    return MIDGE_OK;
}

int32_t midge_find_key(const void *keys, uint32_t count, int64_t query) {
    for (uint32_t low = 0, high = count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        int32_t key;
        memcpy(&key, (const uint8_t *)keys + middle * sizeof key, sizeof key);
        if (key == query)
            return (int32_t)middle;
        if (key < query)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

static midge_status run_find_rows(const midge_call *call) {
    const midge_find_rows_params *params = call->params;
    const int32_t *queries = midge_call_operand(call, 0);
    const int32_t *keys = midge_call_operand(call, 1);
    const uint8_t *rows = midge_call_operand(call, 2);
    uint8_t *output = midge_call_operand(call, 3);
    uint8_t *found = midge_call_operand(call, 4);
    const size_t row_bytes = params->row_bytes;
    if (params->checks_keys)
        MIDGE_TRY(midge_check_keys(keys, params->key_count, call->context->error));
    for (size_t i = 0; i < params->query_count; i++, output += row_bytes) {
        const int32_t row = midge_find_key(keys, params->key_count, queries[i]);
        found[i] = row >= 0;
        if (found[i])
            memcpy(output, rows + (size_t)row * row_bytes, row_bytes);
        else
            memset(output, params->zero, row_bytes);
    }
    return MIDGE_OK;
}

static bool project(const midge_call *call, const float *seed) {
    const midge_lsh_params *params = call->params;
    const uint8_t *items = midge_call_operand(call, 1);
    const float *weights = midge_call_operand(call, 2);
    uint8_t *key = memcpy(midge_call_operand(call, 4), seed, sizeof *seed);
    double sum = 0;
    for (size_t i = 0; i < params->item_count; i++) {
        memcpy(key + sizeof *seed, items + i * params->item_bytes, params->item_bytes);
        const int64_t hash = (int64_t)midge_fingerprint(key, sizeof *seed + params->item_bytes);
        sum += (double)hash * (weights ? (double)weights[i] : 1);
    }
    return sum > 0;
}

static midge_status run_lsh(const midge_call *call) {
    const midge_lsh_params *params = call->params;
    const float *seed = midge_call_operand(call, 0);
    uint32_t *output = midge_call_operand(call, 3);
    for (uint32_t i = 0; i < params->output_count; i++) {
        uint32_t bits = 0;
        for (uint32_t bit = 0; bit < params->output_bits && midge_should_continue(call); bit++)
            bits = bits << 1 | project(call, seed++);
        output[i] = bits + i * params->output_offset;
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_find_rows = {
    .run = run_find_rows, .name = "find_rows", .operand_count = 5};
const midge_step_kind midge_step_lsh = {.run = run_lsh, .name = "lsh", .operand_count = 5};
