// Whether one run of a model can affect the next.

#include "graph/table.h"
#include "midge/operators.h"
#include "runtime/heap/inspect.h"
#include "runtime/heap/on_heap.h"

// A node that calls subgraphs has no state of its own. The nodes of its callees are checked
// separately.
static bool node_has_state(const midge_settings *settings, const midge_subgraph *subgraph,
                           uint32_t index) {
    const midge_file_node node = midge_file_node_at(subgraph, index);
    const uint32_t registration = midge_first_registration(settings, subgraph, &node);
    if (registration == settings->operator_count)
        return settings->find_claimant != NULL; // Only a plug-in could run it.
    if (settings->operators[registration] == &midge_op_numeric_verify)
        return false; // Its only effect is that it can fail the run.
    const midge_op_def *def = settings->operators[registration]->def;
    return def->code < 0 || (def->has_effects && !midge_file_callees(subgraph->file, &node).count);
}

// This looks at the file and not the plan, because a resize or other data may reach nodes that the
// current plan skips.
bool midge_model_has_state(const midge_interpreter *interpreter) {
    const midge_settings *settings = &((const midge_heap_interpreter *)interpreter)->settings;
    const midge_file file = interpreter->file;
    for (uint32_t i = 0; i < midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count; i++) {
        const midge_subgraph subgraph = midge_file_subgraph(file, i);
        for (uint32_t node = 0; node < subgraph.nodes.count; node++) {
            if (node_has_state(settings, &subgraph, node))
                return true;
        }
    }
    return false;
}
