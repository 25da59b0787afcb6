#include "backends/cpu/stages.h"

#include <string.h>

#include "ops/elementwise/unary.h"

midge_stage *midge_stage_for(midge_stages *stages, const midge_tensor *tensor) {
    for (uint32_t i = 0; i < stages->count; i++) {
        if (stages->items[i].output.index == tensor->index)
            return &stages->items[i];
    }
    return NULL;
}

// Tables ------------------------------------------------------------------------------------------

// An 8-bit input, expressed as a look-up table over the bytes of `source`. For a constant,
// source.index is -1.
typedef struct {
    midge_tensor source;
    uint8_t table[MIDGE_LOOKUP_BYTES];
} tabulated;

static void tabulate(midge_stages *stages, const midge_node *node, const midge_tensor *input,
                     tabulated *result) {
    const midge_stage *producer = midge_stage_for(stages, input);
    if (producer && producer->map.main.function == MIDGE_MAP_LOOK_UP) {
        result->source = producer->inputs[0];
        memcpy(result->table, producer->table, sizeof result->table);
    } else if (input->bytes == 1 && input->data && midge_node_is_constant(node, input) &&
               !node->graph->tensors[input->index].is_per_plan) {
        result->source = (midge_tensor){.index = -1};
        memset(result->table, *(const uint8_t *)input->data, sizeof result->table);
    } else {
        result->source = *input;
        for (size_t i = 0; i < sizeof result->table; i++)
            result->table[i] = (uint8_t)i;
    }
}

// 8-bit maps that all depend on one tensor, such as x * logistic(x), merge into one look-up table.
static void merge_tables(midge_stages *stages, midge_stage *stage) {
    const midge_map_function function = stage->map.main.function;
    if (function < MIDGE_MAP_ADD_Q8 || function > MIDGE_MAP_LOOK_UP)
        return;
    tabulated a, b = {.source.index = -1};
    tabulate(stages, stage->node, &stage->inputs[0], &a);
    if (function == MIDGE_MAP_LOOK_UP) {
        midge_unary_table(stage->node, stage->table);
        memcpy(b.table, stage->table, sizeof b.table);
    } else {
        tabulate(stages, stage->node, &stage->inputs[1], &b);
    }
    const midge_tensor source = a.source.index < 0 ? b.source : a.source;
    if (source.index < 0 || (b.source.index >= 0 && b.source.index != source.index))
        return;
    midge_apply_map(midge_cpu_kernels(stage->node)->maps, function, a.table, b.table, stage->table,
                    sizeof stage->table, &stage->map.main.numbers);
    stage->map = (midge_map){{MIDGE_MAP_LOOK_UP}, .inputs = 1};
    stage->inputs[0] = source;
}

// Stages ------------------------------------------------------------------------------------------

static bool reads(const midge_stage *stage, const midge_tensor *tensor) {
    for (size_t input = 0; input < stage->map.inputs; input++) {
        if (stage->inputs[input].index == tensor->index)
            return true;
    }
    return false;
}

static void rename_output(midge_stages *stages, midge_stage *stage, const midge_tensor *name) {
    for (uint32_t i = 0; i < stages->count; i++) {
        for (size_t input = 0; input < stages->items[i].map.inputs; input++) {
            if (stages->items[i].inputs[input].index == stage->output.index)
                stages->items[i].inputs[input] = *name;
        }
    }
    stage->output = *name;
}

// Whether `reader` is the only node, in the group or after it, that reads the stage's output.
static bool is_only_for(midge_node_group *fused, const midge_stage *stage,
                        const midge_node *reader) {
    for (uint32_t i = 0; i < fused->count; i++) {
        const midge_vector inputs = fused->nodes[i].file.inputs;
        for (uint32_t input = 0; &fused->nodes[i] != reader && input < inputs.count; input++) {
            if (midge_vector_int32(inputs, input) == stage->output.index)
                return false;
        }
    }
    return reader->graph->tensors[stage->output.index].last_reader <= midge_last_node(fused)->index;
}

// Merges a clamp into the stage before it, if that stage already clamps its result.
static bool merge_clamp(midge_node_group *fused, midge_stages *stages, const midge_stage *stage,
                        midge_range *head_range) {
    midge_stage *producer = midge_stage_for(stages, &stage->inputs[0]);
    if (stage->map.main.function != MIDGE_MAP_CLAMP || !producer ||
        !is_only_for(fused, producer, stage->node) ||
        producer->node->index != (stage->node - 1)->index)
        return false;
    const bool is_head = head_range && producer == stages->items;
    if (!is_head && producer->map.main.function > MIDGE_MAP_CLAMP)
        return false;
    midge_range *range = is_head ? head_range : &producer->map.main.numbers.range;
    *range = (midge_range){midge_range_clamp(range->min, stage->map.main.numbers.range),
                           midge_range_clamp(range->max, stage->map.main.numbers.range)};
    producer->output = stage->output;
    return true;
}

// Sets `is_kept` and `last_use`. After tables are merged, some stages may have no reader left.
static void find_uses(midge_stages *stages, uint32_t last_node) {
    for (uint32_t i = stages->count; i-- > 0;) {
        midge_stage *stage = &stages->items[i];
        stage->is_kept = i + 1 == stages->count ||
                         stage->node->graph->tensors[stage->output.index].last_reader > last_node;
        for (uint32_t later = i + 1; later < stages->count; later++) {
            const midge_stage *reader = &stages->items[later];
            if (midge_is_needed(reader) && reads(reader, &stage->output))
                stage->last_use = later;
        }
    }
}

static midge_tensor other_input(const midge_stage *stage, uint32_t input) {
    const uint32_t channels = stage->map.scales.count;
    if (!channels)
        return midge_node_input(stage->node, input);
    return (midge_tensor){.index = -1, .type = MIDGE_FLOAT32, .bytes = channels * sizeof(float)};
}

void midge_list_stages(midge_node_group *fused, uint32_t first, uint32_t end,
                       midge_range *head_range, midge_stages *stages) {
    stages->count = 0;
    for (uint32_t i = first; i < end; i++) {
        midge_stage *stage = &stages->items[stages->count];
        *stage = (midge_stage){&fused->nodes[i]};
        stage->output = midge_node_output(stage->node, 0);
        if (head_range && i == first) {
            stages->count++;
            continue;
        }
        stage->inputs[0] = midge_node_input(stage->node, 0);
        if (midge_is_reshape(stage->node)) {
            rename_output(stages, midge_stage_for(stages, &stage->inputs[0]), &stage->output);
            continue;
        }
        midge_map_of(stage->node, &stage->map);
        for (uint32_t input = 1; input < stage->map.inputs; input++)
            stage->inputs[input] = other_input(stage, input);
        merge_tables(stages, stage);
        stages->count += !merge_clamp(fused, stages, stage, head_range);
    }
    find_uses(stages, midge_last_node(fused)->index);
}
