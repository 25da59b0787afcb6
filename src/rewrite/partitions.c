// The owners take turns: Midge has turn 0, the first plug-in turn 1, and so on in a circle. Each
// node runs in the first turn of its owner that is not before that of any node it depends on. With
// one plug-in, no order has fewer partitions.

#include "rewrite/partitions.h"

#include <string.h>

#include "base/sort.h"

// The latest turns in which a tensor has been used so far.
typedef struct {
    uint32_t written;
    uint32_t read_or_written;
} tensor_turns;

typedef struct {
    const midge_subgraph *subgraph;
    uint32_t owner_count;
    tensor_turns *tensors;
    uint32_t last_effect; // The turn of the latest node with effects.
} schedule;

typedef struct {
    tensor_turns *turns; // NULL if the tensor is omitted.
    bool writes;
} tensor_use;

static uint32_t use_count(const midge_owned_node *node) {
    return node->inputs.count + node->outputs.count;
}

// The inputs come first. Any node that has a variable as an input may change it.
static tensor_use use_at(const schedule *self, const midge_owned_node *node, uint32_t position) {
    const bool is_output = position >= node->inputs.count;
    const int32_t index = is_output
                              ? midge_vector_int32(node->outputs, position - node->inputs.count)
                              : midge_vector_int32(node->inputs, position);
    if ((uint32_t)index >= self->subgraph->tensors.count)
        return (tensor_use){NULL};
    return (tensor_use){&self->tensors[index],
                        is_output ||
                            midge_file_storage(self->subgraph, index) == MIDGE_STORAGE_VARIABLE};
}

static uint32_t first_possible_turn(const schedule *self, const midge_owned_node *node) {
    uint32_t turn = node->has_effects ? self->last_effect : 0;
    for (uint32_t i = 0; i < use_count(node); i++) {
        const tensor_use use = use_at(self, node, i);
        if (use.turns)
            turn = MIDGE_MAX(turn, use.writes ? use.turns->read_or_written : use.turns->written);
    }
    while (node->owner != MIDGE_NO_OWNER && turn % self->owner_count != node->owner)
        turn++;
    return turn;
}

static void record_turn(schedule *self, const midge_owned_node *node, uint32_t turn) {
    if (node->has_effects)
        self->last_effect = turn;
    for (uint32_t i = 0; i < use_count(node); i++) {
        const tensor_use use = use_at(self, node, i);
        if (!use.turns)
            continue;
        use.turns->read_or_written = MIDGE_MAX(use.turns->read_or_written, turn);
        if (use.writes)
            use.turns->written = turn;
    }
}

static uint32_t count_owners(const midge_owned_node *nodes, uint32_t count) {
    uint32_t owners = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i].owner != MIDGE_NO_OWNER)
            owners = MIDGE_MAX(owners, nodes[i].owner + 1u);
    }
    return owners;
}

// Those of plug-ins. Without an `order`, the nodes are taken as they come.
static uint32_t count_partitions(const midge_owned_node *nodes, uint32_t count,
                                 const uint32_t *order) {
    uint32_t partitions = 0;
    uint8_t previous = MIDGE_OWNER_MIDGE;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t owner = nodes[order ? order[i] : i].owner;
        if (owner == MIDGE_NO_OWNER)
            continue;
        partitions += owner != previous && owner != MIDGE_OWNER_MIDGE;
        previous = owner;
    }
    return partitions;
}

static int compare_turns(const void *turns, uint32_t a, uint32_t b) {
    return MIDGE_COMPARE(((const uint32_t *)turns)[a], ((const uint32_t *)turns)[b]);
}

const uint32_t *midge_order_for_partitions(const midge_subgraph *subgraph,
                                           const midge_owned_node *nodes, uint32_t count,
                                           midge_memory *memory) {
    const uint32_t tensor_count = subgraph->tensors.count;
    schedule self = {subgraph, count_owners(nodes, count),
                     midge_allocate(memory, MIDGE_TEMPORARY, tensor_count, sizeof(tensor_turns))};
    uint32_t *turns = midge_allocate(memory, MIDGE_TEMPORARY, count, sizeof *turns);
    uint32_t *order = midge_allocate(memory, MIDGE_TEMPORARY, count, sizeof *order);
    if (!self.tensors || !turns || !order)
        return NULL;
    memset(self.tensors, 0, tensor_count * sizeof(tensor_turns));
    for (uint32_t i = 0; i < count; i++) {
        turns[i] = first_possible_turn(&self, &nodes[i]);
        record_turn(&self, &nodes[i], turns[i]);
    }
    midge_argsort(order, count, compare_turns, turns);
    if (count_partitions(nodes, count, order) < count_partitions(nodes, count, NULL))
        return order;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    return order;
}
