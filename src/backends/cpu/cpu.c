#include "backends/cpu/cpu.h"

const midge_kernels *midge_cpu_kernels(const midge_node *node) {
    return midge_best_kernels(node->graph->settings->cpu_features);
}

static bool claims(const midge_backend *self, midge_node *node) {
    return midge_node_row(node, self) != NULL;
}

static midge_status lower(const midge_backend *self, const midge_partition *partition) {
    midge_graph *root = partition->graph->root;
    root->kernels = midge_best_kernels(root->settings->cpu_features);
    return midge_lower_by_rows(self, partition);
}

const midge_backend midge_cpu_backend = {"cpu", claims, lower};
