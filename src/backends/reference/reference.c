#include "backends/reference/reference.h"

static bool claims_for_reference(const midge_backend *self, midge_node *node) {
    (void)self;
    return midge_node_registration(node, NULL) != NULL;
}

static midge_status lower_for_reference(const midge_backend *self,
                                        const midge_partition *partition) {
    (void)self;
    return midge_lower_each_node(NULL, partition);
}

const midge_backend midge_reference_backend = {"reference", claims_for_reference,
                                               lower_for_reference};
