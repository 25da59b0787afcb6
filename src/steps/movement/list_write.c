#include "steps/movement/list_write.h"

#include <string.h>

#include "base/error.h"
#include "steps/indexing/indexed.h"

static midge_status run_list_write(const midge_call *call) {
    const midge_list_write_params *params = call->params;
    const uint8_t *list = midge_call_operand(call, 0);
    const int32_t index = *(const int32_t *)midge_call_operand(call, 1);
    uint8_t *output = midge_call_operand(call, 3);
    MIDGE_TRY(midge_check_index(call->context->error, index, params->items));

    const size_t before = (size_t)index * params->item_bytes;
    memcpy(output, list, before);
    memcpy(output + before, midge_call_operand(call, 2), params->new_bytes);
    memcpy(output + before + params->new_bytes, list + before + params->item_bytes,
           (size_t)(params->items - index - 1) * params->item_bytes);
    return MIDGE_OK;
}

const midge_step_kind midge_step_list_write = {
    .run = run_list_write, .name = "list_write", .operand_count = 4};
