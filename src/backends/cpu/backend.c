// The back end for application processors: packed weights, vector kernels and threads.

#include "backends/cpu/fusion.h"
#include "backends/cpu/lowerings.h"
#include "graph/in_float32.h"
#include "graph/requantize.h"
#include "midge/operators.h"

static bool claims(const midge_backend *self, midge_node *node) {
    (void)self;
    return node->file.outputs.count && midge_node_output(node, 0).bytes &&
           !midge_node_requantizes(node) && !midge_runs_in_float32(node) &&
           midge_choose_lowering(node);
}

static midge_status lower(const midge_backend *self, const midge_partition *partition) {
    (void)self;
    midge_graph *root = partition->graph->root;
    root->kernels = midge_best_kernels(root->settings->cpu_features);
    return midge_lower_in_groups(partition);
}

static const midge_backend backend = {"cpu", claims, lower, .moves_nodes = true,
                                      .wants_rewrites = true};

const midge_operator midge_op_cpu = {.backend = &backend};
