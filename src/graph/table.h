// Looking nodes up in the operator table.

#ifndef MIDGE_GRAPH_TABLE_H
#define MIDGE_GRAPH_TABLE_H

#include "graph/graph.h"

// What decides which registrations match a node.
typedef struct midge_operator_key {
    midge_opcode opcode;
    midge_type type;        // The type of the data input, or MIDGE_TYPE_NONE.
    midge_type weight_type; // The type of the weights, or MIDGE_TYPE_NONE.
} midge_operator_key;

midge_operator_key midge_operator_key_of(const midge_subgraph *file, const midge_file_node *node,
                                         const midge_op_def *def);

// The first matching registration from number `first` on, of any back end, or else operator_count.
uint32_t midge_find_registration(const midge_settings *settings, const midge_operator_key *key,
                                 uint32_t first);

// The first registration that matches a node, or else operator_count.
uint32_t midge_first_registration(const midge_settings *settings, const midge_subgraph *file,
                                  const midge_file_node *node);

// Fails if any node has no registration, and names all the missing operators in one message. For
// the outermost graph, this also checks the subgraphs that it may call, including the limits on
// their shapes.
midge_status midge_check_operators(const midge_graph *graph);

// The first registration whose definition has a code, or operator_count.
uint32_t midge_registration_with_code(const midge_settings *settings, int32_t code);

// The position of the caller's own operator for an opcode, or -1.
int32_t midge_find_custom_operator(const midge_settings *settings, midge_opcode opcode);

// Whether a plug-in claims a node, and if so which back end that is.
static inline bool midge_is_claimed(const midge_graph *graph, uint32_t node, uint8_t *backend) {
    return graph->settings->find_claimant && !graph->caller &&
           graph->settings->find_claimant(graph, node, backend);
}

#endif
