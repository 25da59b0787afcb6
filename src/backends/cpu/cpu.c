#include "backends/cpu/blockwise.h"
#include "backends/cpu/chain.h"
#include "backends/cpu/fusion.h"
#include "backends/cpu/layer.h"
#include "backends/cpu/maps.h"
#include "backends/cpu/matmul.h"
#include "backends/cpu/substitution.h"
#include "graph/requantize.h"
#include "midge/operators.h"

static bool claims(const midge_backend *self, midge_node *node) {
    (void)self;
    return node->file.outputs.count && midge_node_output(node, 0).bytes &&
           !midge_node_requantizes(node) &&
           (midge_is_map(node) || midge_is_packed_layer(node, NULL) || midge_is_matmul(node) ||
            midge_is_blockwise(node) || midge_has_substitutes(node));
}

static midge_status lower_fused(midge_fused *fused) {
    midge_node *first = &fused->nodes[0];
    if (midge_is_map(first))
        return midge_lower_chain(fused);
    if (midge_is_packed_layer(first, NULL))
        return midge_lower_packed_layer(fused, 0);
    if (midge_is_matmul(first))
        return midge_lower_matmul(fused);
    if (midge_is_blockwise(first))
        return midge_lower_blockwise(first);
    return fused->count > 1 ? midge_lower_packed_layer(fused, 1)
                            : midge_lower_with_substitutes(first);
}

static midge_status lower(const midge_backend *self, const midge_partition *partition) {
    (void)self;
    midge_graph *root = partition->graph->root;
    root->kernels = midge_best_kernels(root->settings->cpu_features);
    return midge_fuse(partition, lower_fused);
}

static const midge_backend backend = {"cpu", claims, lower, .moves_nodes = true,
                                      .wants_rewrites = true};

const midge_operator midge_op_cpu = {.backend = &backend};
