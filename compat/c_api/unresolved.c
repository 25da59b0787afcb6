#include "c_api/unresolved.h"

#include "graph/table.h"
#include "runtime/core/settings.h"

static bool lacks_operator(const midge_settings *settings, const midge_subgraph *subgraph,
                           uint32_t index) {
    const midge_file_node node = midge_file_node_at(subgraph, index);
    return midge_first_registration(settings, subgraph, &node) == settings->operator_count;
}

static bool another_subgraph_lacks_one(const midge_settings *settings,
                                       const midge_subgraph *entry) {
    for (uint32_t i = 0; i < midge_file_vector(entry->file, TFL_MODEL_SUBGRAPHS).count; i++) {
        const midge_subgraph other = midge_file_subgraph(entry->file, i);
        for (uint32_t index = 0; i != entry->index && index < other.nodes.count; index++) {
            if (lacks_operator(settings, &other, index))
                return true;
        }
    }
    return false;
}

bool tflite_is_unresolved(const midge_subgraph *subgraph, const midge_options *options,
                          const midge_error *error) {
    midge_settings settings;
    if (error->status != MIDGE_ERROR_UNSUPPORTED ||
        midge_read_settings(options, &settings, NULL) != MIDGE_OK)
        return false;
    settings.custom_operators = options->custom_operators;
    settings.name_of = midge_opcode_name;
    // The error for missing operators names no node if the first of them is in a called subgraph.
    return error->node >= 0 ? lacks_operator(&settings, subgraph, (uint32_t)error->node)
                            : another_subgraph_lacks_one(&settings, subgraph);
}
