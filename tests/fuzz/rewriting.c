#include "rewriting.h"

#include <string.h>

#include "../unit/random.h"
#include "fuzz.h"
#include "midge/plugin.h"
#include "runtime/heap/on_heap.h"

enum { MILLISECONDS = 1000 };

static char warning[sizeof(midge_error){MIDGE_OK}.message];

void keep_warning(void *user, const char *message) {
    (void)user;
    if (strstr(message, "rewritten"))
        snprintf(warning, sizeof warning, "%s", message);
}

// Inlining can show that a node's inputs are constants. If that node then fails to fold, the
// rewritten model is rejected, and the file's own nodes must fail when they run.
static bool cannot_run(subject *self) {
    subject_run(self, 1, TAME_VALUES, MILLISECONDS);
    return self->status != MIDGE_OK;
}

void require_rewrite_used(subject *self) {
    if (!self->net || self->status != MIDGE_OK)
        return;
    const midge_rewrite_obstacle obstacle =
        ((const midge_heap_interpreter *)self->net)->program->rewrite_obstacle;
    require(obstacle != MIDGE_OBSTACLE_OPERATOR, "a pass makes a node that no operator takes");
    require(obstacle != MIDGE_OBSTACLE_REJECTED || strstr(warning, "past the limit") ||
                (strstr(warning, "(STABLEHLO_COMPOSITE)") && cannot_run(self)),
            "%s", warning);
}

// The plug-in -------------------------------------------------------------------------------------

typedef struct {
    const midge_subgraph *subgraph;
    uint64_t seed;
} claimant;

static void require_as_in_file(const claimant *self, const midge_operation *operation) {
    const uint32_t number = (uint32_t)operation->node;
    require(number < self->subgraph->nodes.count, "a plug-in sees node %u", number);
    const midge_file_node node = midge_file_node_at(self->subgraph, number);
    const char *name =
        midge_opcode_name(midge_file_opcode(self->subgraph->file, node.opcode_index));
    bool is_same = !strcmp(operation->name, name ? name : "") &&
                   operation->input_count == node.inputs.count &&
                   operation->output_count == node.outputs.count;
    for (uint32_t i = 0; is_same && i < node.inputs.count; i++)
        is_same = operation->input(operation, i).index == midge_vector_int32(node.inputs, i);
    for (uint32_t i = 0; is_same && i < node.outputs.count; i++)
        is_same = operation->output(operation, i).index == midge_vector_int32(node.outputs, i);
    require(is_same, "a plug-in sees node %u otherwise than the file has it", number);
}

static bool claims(void *session, const midge_operation *operation) {
    const claimant *self = session;
    require_as_in_file(self, operation);
    uint64_t seed = self->seed + (uint64_t)operation->node;
    return random_between(&seed, 0, 2) == 0;
}

static const char *lower(void *session, const midge_plugin_partition *partition, void **program) {
    for (size_t i = 0; i < partition->operation_count; i++) {
        const midge_operation *operation = partition->operations[i];
        require(claims(session, operation), "a plug-in gets node %d unasked", operation->node);
        require(i == 0 || partition->operations[i - 1]->node < operation->node,
                "node %d is out of order in its partition", operation->node);
    }
    *program = NULL;
    return NULL;
}

static const char *run(void *program, const midge_tensor *inputs, const midge_tensor *outputs) {
    (void)program, (void)inputs, (void)outputs;
    return "it only plans";
}

void check_with_plugin(midge_model *model, const midge_subgraph *subgraph, midge_options options,
                       uint64_t seed) {
    claimant session = {subgraph, seed};
    const midge_plugin plugin = {sizeof plugin, "random", &session, claims, lower, run};
    options.plugins = (const midge_plugin *[]){&plugin, NULL};
    subject planned = subject_on_heap(model, &options);
    require_rewrite_used(&planned);
    subject_free(&planned);
}
