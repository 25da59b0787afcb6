// The back-end interface. Each node goes to the first back end in the settings that claims it, and
// consecutive nodes of one back end form a partition, which it lowers as a whole.

#ifndef MIDGE_PLAN_BACKEND_H
#define MIDGE_PLAN_BACKEND_H

#include "graph/emit.h"

typedef struct midge_partition {
    midge_graph *graph;
    midge_emitter *emitter;
    uint32_t first; // The nodes from `first` up to `end`. Skip the folded ones.
    uint32_t end;
} midge_partition;

struct midge_backend {
    const char *name;
    bool (*claims)(const midge_backend *self, midge_node *node);

    // If this fails with MIDGE_ERROR_UNSUPPORTED, the partition goes to the later back ends.
    midge_status (*lower)(const midge_backend *self, const midge_partition *partition);

    bool moves_nodes;    // It may delay nodes, which an offline memory plan does not allow for.
    bool wants_rewrites; // It takes the nodes that the passes of src/rewrite/ make.
    bool is_plugin;
};

// A back end stores this as the `lowering` of a node that it has claimed, but has then left with
// only the reference steps.
enum { MIDGE_LOWERED_AS_REFERENCE = UINT8_MAX };

// The preferred back end for the nodes that rewrite passes make. The passes run only if it has
// wants_rewrites.
static inline const midge_backend *midge_backend_for_rewrites(const midge_settings *settings) {
    const midge_backend *const *backend = settings->backends;
    while ((*backend)->is_plugin && !(*backend)->wants_rewrites)
        backend++;
    return *backend;
}

// Lowers a partition node by node, with the registrations of the operator table that belong to
// `owner`.
midge_status midge_lower_each_node(const midge_backend *owner, const midge_partition *partition);

#endif
