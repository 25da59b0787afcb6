#include "profile/operator_counts.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/heap/inspect.h"
#include "status.h"

static int compare_text(const char *a, const char *b) {
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

static int compare_rows(const void *left, const void *right) {
    const operator_count *a = left;
    const operator_count *b = right;
    const int by_name = compare_text(a->name, b->name);
    if (by_name)
        return by_name;
    if (a->code != b->code)
        return a->code < b->code ? -1 : 1;
    return compare_text(a->backend, b->backend);
}

static operator_counts list_nodes(const midge_subgraph *planned,
                                  const midge_interpreter *interpreter) {
    const midge_file file = planned->file;
    const uint32_t subgraph_count = midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count;
    size_t total = 0;
    for (uint32_t i = 0; i < subgraph_count; i++)
        total += midge_file_subgraph(file, i).nodes.count;

    operator_counts nodes = {allocate(total, sizeof *nodes.rows), 0};
    for (uint32_t i = 0; i < subgraph_count; i++) {
        const midge_subgraph graph = midge_file_subgraph(file, i);
        for (uint32_t node = 0; node < graph.nodes.count; node++) {
            const midge_opcode opcode =
                midge_file_opcode(file, midge_file_node_at(&graph, node).opcode_index);
            nodes.rows[nodes.count++] = (operator_count){
                .name = midge_opcode_name(opcode),
                .code = opcode.builtin,
                .backend = interpreter && i == planned->index
                               ? midge_node_backend(interpreter, node)
                               : NULL,
            };
        }
    }
    return nodes;
}

operator_counts count_operators(const midge_subgraph *planned,
                                const midge_interpreter *interpreter) {
    const operator_counts nodes = list_nodes(planned, interpreter);
    qsort(nodes.rows, nodes.count, sizeof *nodes.rows, compare_rows);

    operator_counts merged = {nodes.rows, 0};
    for (size_t i = 0; i < nodes.count; i++) {
        if (i == 0 || compare_rows(&merged.rows[merged.count - 1], &nodes.rows[i]) != 0)
            merged.rows[merged.count++] = nodes.rows[i];
        merged.rows[merged.count - 1].count++;
    }
    return merged;
}
