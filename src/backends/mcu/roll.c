// Splits a partition into nodes that are lowered alone, and groups of nodes that *roll*: they are
// computed together, a row at a time, to save RAM.

#include "steps/mcu/roll.h"

#include "backends/mcu/mcu.h"

// Choosing a group --------------------------------------------------------------------------------

static bool is_sum_of_images(const midge_node *node) {
    const size_t bytes = midge_node_output_bytes(node, 0);
    return node->def->code == TFL_OP_ADD && midge_node_output_type(node, 0) == MIDGE_INT8 &&
           midge_node_output_shape(node, 0).rank == 4 && midge_node_input_bytes(node, 0) == bytes &&
           midge_node_input_bytes(node, 1) == bytes;
}

static bool can_roll(const midge_node *node) {
    return (midge_mcu_is_plain_layer(node) || is_sum_of_images(node)) &&
           midge_node_output_shape(node, 0).dims[0] == 1;
}

// The last node of the group that starts at `first`, which is `first` itself if nothing rolls.
//
// A group may end where only its last node's output is read later, so not inside a residual block
// that began in the group. It ends at the first such output that is within the limit. An ADD that
// follows still joins it, since the sum can then overwrite the shortcut row by row.
static MIDGE_OWN_FRAME uint32_t last_to_roll(const midge_partition *partition, uint32_t first) {
    midge_graph *graph = partition->graph;
    uint32_t last = first, stages = 0, last_reader = 0;
    bool is_within_limit = false;
    for (uint32_t index = first; index < partition->end && stages < MIDGE_MCU_MOST_ROLLED;
         index++) {
        if (graph->nodes[index].folded)
            continue;
        const midge_node node = midge_graph_node(graph, index);
        if (is_within_limit && !(stages > 1 && last_reader == index && is_sum_of_images(&node)))
            break;
        if (midge_mcu_is_pad(&node))
            continue;
        if (!can_roll(&node))
            break;
        const bool may_end = last_reader <= index;
        last = ++stages > 1 && may_end ? index : last;
        is_within_limit =
            may_end && midge_node_output_bytes(&node, 0) <= graph->settings->max_tensor_bytes;
        last_reader =
            MIDGE_MAX(last_reader, graph->tensors[midge_node_output_index(&node, 0)].last_reader);
    }
    return last;
}

// Its memory --------------------------------------------------------------------------------------

typedef struct {
    midge_node node;     // The group's last.
    uint32_t first;      // The number of its first node.
    uint32_t own_region; // Operands from this region on are in buffers that the group has made.
} rolled_group;

// What a rehearsal of the schedule shows.
typedef struct {
    // For each stage that is the first to write a buffer, how many rows it must hold at once.
    int32_t rows[MIDGE_MCU_MOST_ROLLED];
    // How far before the group's input its output must start, if the two overlap. It is not 0,
    // since a run tells buffers apart by where they start.
    int32_t lead;
} rehearsal;

static void rehearse(midge_mcu_schedule *schedule, rehearsal *found) {
    const midge_mcu_stage *stages = schedule->stages;
    const midge_operand input = stages->step->operands[MIDGE_MCU_INPUT];
    const midge_operand output = schedule->end[-1].step->operands[MIDGE_MCU_OUTPUT];
    *found = (rehearsal){.lead = 1};
    for (midge_mcu_stage *at; (at = midge_mcu_next_stage(schedule)) != NULL; at->next_row++) {
        for (uint32_t i = 0; stages + i < schedule->end; i++) {
            const midge_mcu_stage *other = &stages[i];
            if (at->writers >> i & 1)
                found->rows[i] =
                    MIDGE_MAX(found->rows[i], other->next_row - midge_mcu_oldest_row(at));
            if (midge_mcu_stage_writes(at, output) && midge_mcu_stage_reads(other, input))
                found->lead = MIDGE_MAX(found->lead, midge_mcu_end_of_next_row(at) -
                                                         midge_mcu_oldest_byte(other));
        }
    }
}

static void *params_to_change(const midge_step *step) {
    return (void *)midge_step_params(step);
}

// Shrinks the buffer that `writer` writes to a ring of `rows` rows.
static void make_ring(const rolled_group *group, const midge_mcu_schedule *schedule,
                      const midge_mcu_stage *writer, int32_t rows) {
    const midge_operand ring = writer->step->operands[MIDGE_MCU_OUTPUT];
    for (const midge_mcu_stage *stage = writer; stage < schedule->end; stage++) {
        const midge_step *step = stage->step;
        midge_mcu_layer *layer = params_to_change(step);
        if (midge_mcu_stage_writes(stage, ring))
            layer->output_rows = rows;
        if (midge_mcu_is_same_memory(step->operands[MIDGE_MCU_INPUT], ring))
            layer->input_rows = rows;
        if (step->kind == &midge_step_mcu_by_rows &&
            midge_mcu_is_same_memory(step->operands[MIDGE_MCU_OTHER_INPUT], ring))
            ((midge_mcu_by_rows *)layer)->other_input_rows = rows;
    }
    const midge_mcu_layer *layer = midge_mcu_stage_layer(writer);
    const int32_t bytes = rows * layer->window.x.output * layer->output_channels;
    midge_buffer_of(&group->node, ring)->bytes =
        (uint32_t)midge_round_up((size_t)bytes, midge_memory_alignment(group->node.graph->memory));
}

// Makes the buffer of an operand live during the whole group, and apart from all the others.
static void keep_live(const rolled_group *group, midge_operand operand) {
    midge_buffer *buffer = midge_buffer_of(&group->node, operand);
    if (!buffer)
        return;
    buffer->last = MIDGE_MAX(buffer->last, group->node.index);
    if (operand.region >= group->own_region)
        *buffer = (midge_buffer){buffer->bytes, group->first, buffer->last};
}

// A layer needs its scratch only while it computes a row, so one buffer serves them all.
static void share_scratch(const rolled_group *group, const midge_mcu_schedule *schedule) {
    midge_operand shared = {MIDGE_REGION_NONE, 0};
    for (const midge_mcu_stage *stage = schedule->stages; stage < schedule->end; stage++) {
        if (stage->step->kind == &midge_step_mcu_by_rows)
            continue;
        midge_operand *operand = &((midge_step *)stage->step)->operands[MIDGE_MCU_SCRATCH];
        midge_buffer *own = midge_buffer_of(&group->node, *operand);
        const uint32_t bytes = own->bytes;
        own->bytes = 0;
        *operand = shared = shared.region ? shared : *operand;
        own = midge_buffer_of(&group->node, shared);
        own->bytes = MIDGE_MAX(own->bytes, bytes);
    }
}

// Adapts the buffers of layers that were lowered to run one after another, so that they can roll.
static MIDGE_OWN_FRAME void plan_rolled_memory(rolled_group *group, const midge_step *roll) {
    midge_mcu_schedule schedule;
    rehearsal found;
    midge_mcu_start_schedule(&schedule, roll->next,
                             ((const midge_mcu_roll *)midge_step_params(roll))->block_steps);
    rehearse(&schedule, &found);
    share_scratch(group, &schedule);

    const midge_operand output = schedule.end[-1].step->operands[MIDGE_MCU_OUTPUT];
    uint32_t newest = group->own_region - 1; // An ADD that writes no newer buffer works in place.
    for (const midge_mcu_stage *stage = schedule.stages; stage < schedule.end; stage++) {
        const midge_operand *operands = stage->step->operands;
        for (size_t i = 0; i <= MIDGE_MCU_SCRATCH; i++) // Or to MIDGE_MCU_OTHER_INPUT.
            keep_live(group, operands[i]);
        if (operands[MIDGE_MCU_OUTPUT].region <= newest)
            continue;
        newest = operands[MIDGE_MCU_OUTPUT].region;
        if (!midge_mcu_stage_writes(stage, output))
            make_ring(group, &schedule, stage, MIDGE_MAX(found.rows[stage - schedule.stages], 1));
    }

    // The layout lets a buffer overlap one that dies at the node where it is born. Every buffer of
    // the group is live at the last node, so the output may as well be born there.
    const midge_operand input = schedule.stages->step->operands[MIDGE_MCU_INPUT];
    const midge_buffer *read = midge_buffer_of(&group->node, input);
    if (!read || output.region < group->own_region)
        return;
    midge_allow_overlap(&group->node, output, input,
                        (midge_overlap){found.lead, (int32_t)read->bytes});
    midge_buffer *written = midge_buffer_of(&group->node, output);
    written->first = written->overlapped ? group->node.index : written->first;
}

// Its steps ---------------------------------------------------------------------------------------

// Emits the step that goes before the step of an ADD.
static MIDGE_OWN_FRAME midge_status emit_by_rows(rolled_group *group, int32_t *row_bytes) {
    midge_node *node = &group->node;
    const midge_operand inputs[] = {midge_input_operand(node, 0), midge_input_operand(node, 1)};
    // An input from outside the group is whole anyway, so the sum overwrites that if it can.
    const uint32_t preferred = inputs[1].region < group->own_region;
    midge_overwrite_input(node, preferred);
    midge_overwrite_input(node, !preferred);

    const midge_shape shape = midge_node_output_shape(node, 0);
    const int32_t rows = shape.dims[1];
    *row_bytes = shape.dims[2] * shape.dims[3];
    const midge_mcu_by_rows params = {{.window = {1, {rows, rows, 1, 1, 1, 0}, {1, 1, 1, 1, 1, 0}},
                                       .input_channels = *row_bytes,
                                       .output_channels = *row_bytes,
                                       .input_rows = rows,
                                       .output_rows = rows},
                                      rows};
    const midge_operand operands[] = {inputs[0], midge_output_operand(node, 0), inputs[1]};
    return midge_emit(node, &midge_step_mcu_by_rows, &params, sizeof params, operands);
}

static MIDGE_OWN_FRAME midge_status lower_group(const midge_partition *nodes) {
    midge_emitter *emitter = nodes->emitter;
    rolled_group group = {midge_graph_node(nodes->graph, nodes->first), nodes->first,
                          MIDGE_PENDING + emitter->buffers.count};
    midge_node *node = &group.node;
    node->emitter = emitter;
    const midge_mcu_roll params = {0};
    MIDGE_TRY(midge_emit(node, &midge_step_mcu_roll, &params, sizeof params, &(midge_operand){0}));
    const midge_block_start block = midge_begin_block(node);
    for (uint32_t index = nodes->first; index < nodes->end; index++) {
        if (nodes->graph->nodes[index].folded)
            continue;
        *node = midge_graph_node(nodes->graph, index);
        node->emitter = emitter;
        int32_t row_bytes = 0;
        MIDGE_TRY(node->def->code == TFL_OP_ADD ? emit_by_rows(&group, &row_bytes) : MIDGE_OK);
        MIDGE_TRY(midge_node_blame(
            node, midge_node_lower(node, midge_node_registration(node, &midge_mcu_backend))));
        if (row_bytes)
            ((midge_mcu_addition *)params_to_change(emitter->last))->count = row_bytes;
    }
    midge_end_block(node, block);
    plan_rolled_memory(&group, block.step);
    return MIDGE_OK;
}

midge_status midge_mcu_lower_rolling(const midge_partition *partition) {
    for (midge_partition part = *partition; part.first < partition->end; part.first = part.end) {
        const bool is_folded = part.graph->nodes[part.first].folded;
        part.end = 1 + (is_folded ? part.first : last_to_roll(partition, part.first));
        MIDGE_TRY(part.end > part.first + 1 ? lower_group(&part)
                                            : midge_lower_each_node(&midge_mcu_backend, &part));
    }
    return MIDGE_OK;
}
