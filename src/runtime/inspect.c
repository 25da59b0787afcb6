#include "runtime/inspect.h"

#include "plan/backend.h"
#include "runtime/model.h"
#include "runtime/on_heap.h"
#include "runtime/settings.h"
#include "runtime/store.h"

midge_file midge_model_file(const midge_model *model) {
    return model->file;
}

size_t midge_model_size(const midge_model *model) {
    return model->size;
}

midge_status midge_model_entry(const midge_model *model, const char *signature, midge_entry *entry,
                               midge_error *error) {
    int32_t number;
    MIDGE_TRY(midge_find_signature(model->file, signature, &number, error));
    *entry = midge_file_entry(model->file, number);
    return MIDGE_OK;
}

midge_memory_use midge_interpreter_memory(const midge_interpreter *interpreter) {
    const midge_heap_interpreter *self = (const midge_heap_interpreter *)interpreter;
    const size_t *used = self->program->memory.used;
    const size_t activations = self->program->first_range.activation_bytes;
    return (midge_memory_use){
        .activations = activations,
        .derived = midge_store_bytes(self->model->store),
        .bookkeeping = used[MIDGE_LASTING] + used[MIDGE_TEMPORARY] - activations,
    };
}

const char *midge_node_backend(const midge_interpreter *interpreter, uint32_t node) {
    const midge_graph *graph = interpreter->on_heap->graph(interpreter);
    if (node >= graph->prepared)
        return NULL;
    const midge_node_record *record = &graph->nodes[node];
    return record->folded ? "folded" : graph->settings->backends[record->backend]->name;
}
