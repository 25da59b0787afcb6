// Where the nodes of a rewritten model came from.
//
// A rewritten model keeps the numbers of the file's subgraphs and tensors, but not of its nodes.
// Errors, profiles and state use the file's numbers, which the functions here give for any graph.

#ifndef MIDGE_GRAPH_SOURCE_MAP_H
#define MIDGE_GRAPH_SOURCE_MAP_H

#include "graph/graph.h"

typedef struct midge_node_source {
    uint32_t node; // In the same subgraph of the file.
    bool is_copy;  // The node is unchanged, with the same options and tensors.
} midge_node_source;

#define MIDGE_REMOVED_NODE UINT32_MAX

// What has become of a node of the file.
typedef struct midge_node_target {
    const char *pass; // The last pass that changed or removed the node, or NULL.
    uint32_t node;    // The last rewritten node with this source, or MIDGE_REMOVED_NODE.
} midge_node_target;

typedef struct midge_subgraph_map {
    const midge_node_source *sources; // For each node of the rewritten subgraph.
    const midge_node_target *targets; // For each node of the file's subgraph.
} midge_subgraph_map;

typedef struct midge_source_map {
    midge_file file;
    const midge_subgraph_map *subgraphs; // Zeroed for a subgraph that the rewrite leaves empty.
} midge_source_map;

// Firmware never rewrites a model, so it has none of the code for one.
static inline bool midge_is_rewritten(const midge_graph *graph) {
    return MIDGE_HOSTED && graph->source_map;
}

// The user's own file.
static inline midge_file midge_source_file(const midge_graph *graph) {
    return midge_is_rewritten(graph) ? graph->source_map->file : graph->file.file;
}

static inline midge_subgraph midge_source_subgraph(const midge_graph *graph) {
    return midge_is_rewritten(graph)
               ? midge_file_subgraph(graph->source_map->file, graph->file.index)
               : graph->file;
}

static inline midge_node_source midge_source_of(const midge_graph *graph, uint32_t node) {
    return midge_is_rewritten(graph) ? graph->source_map->subgraphs[graph->file.index].sources[node]
                                     : (midge_node_source){node, true};
}

static inline midge_node_target midge_target_of(const midge_graph *graph, uint32_t node) {
    return midge_is_rewritten(graph) ? graph->source_map->subgraphs[graph->file.index].targets[node]
                                     : (midge_node_target){NULL, node};
}

// Whether a tensor is one of the file's, and not one that a pass has added.
static inline bool midge_is_source_tensor(const midge_graph *graph, int32_t tensor) {
    return !midge_is_rewritten(graph) ||
           (uint32_t)tensor < midge_source_subgraph(graph).tensors.count;
}

#endif
