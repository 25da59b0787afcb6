#include "runtime/heap/program.h"

#include <string.h>

#include "runtime/heap/binding.h"
#include "runtime/heap/inputs.h"

static midge_status remember_first_range(midge_program *program) {
    const midge_graph *graph = &program->graph;
    program->tensors_after_first = midge_duplicate(
        &program->memory, graph->tensors, graph->file.tensors.count, sizeof *graph->tensors);
    program->graph_after_first = *graph;
    memcpy(program->used_after_first, program->memory.used, sizeof program->used_after_first);
    return program->tensors_after_first ? MIDGE_OK : MIDGE_ERROR_MEMORY;
}

static void return_to_first_range(midge_program *program) {
    if (!midge_program_awaits_data(program))
        return;
    program->graph = program->graph_after_first;
    memcpy(program->graph.tensors, program->tensors_after_first,
           program->graph.file.tensors.count * sizeof(midge_tensor_record));
    midge_memory_rewind(&program->memory, MIDGE_LASTING, program->used_after_first[MIDGE_LASTING]);
    midge_memory_rewind(&program->memory, MIDGE_TEMPORARY,
                        program->used_after_first[MIDGE_TEMPORARY]);
}

static midge_status build_program(midge_program *program, size_t file_bytes,
                                  const midge_shape *input_shapes) {
    midge_graph *graph = &program->graph;
    if (input_shapes) {
        program->input_shapes = midge_duplicate(&program->memory, input_shapes,
                                                program->entry.inputs.count, sizeof *input_shapes);
        if (!program->input_shapes)
            return MIDGE_ERROR_MEMORY;
    }
    MIDGE_TRY(midge_prepare_rewritten(
        graph, &(midge_rewrite_request){&program->entry, input_shapes, file_bytes,
                                        &program->rewritten_model, &program->rewrite_obstacle}));
    MIDGE_TRY(midge_plan_first_range(graph, &program->first_range));
    program->used_before_activations = program->memory.used[MIDGE_LASTING];
    return midge_program_resume(program, graph->error);
}

midge_status midge_program_resume(midge_program *program, midge_error *error) {
    program->graph.error = error;
    MIDGE_TRY(midge_allocate_activations(&program->graph, &program->first_range));
    if (program->graph.awaits_data)
        MIDGE_TRY(remember_first_range(program));
    midge_attach_bindings(program);
    return midge_program_clear_inputs(program);
}

void midge_program_suspend(midge_program *program) {
    midge_program_free_inputs(program);
    midge_memory_rewind(&program->memory, MIDGE_LASTING, program->used_before_activations);
    midge_program_set_region(program, program->first_range.activation_region, NULL);
}

midge_status midge_program_create(const midge_settings *settings, const midge_entry *entry,
                                  size_t file_bytes, const midge_shape *input_shapes,
                                  midge_program **program, midge_error *error) {
    const midge_heap *heap = settings->state->memory->heap;
    midge_program *self = *program = heap->allocate(heap, sizeof *self);
    if (!self)
        return MIDGE_ERROR_MEMORY;
    *self = (midge_program){
        .memory = midge_memory_on_heap(heap),
        .rewritten_model = midge_memory_on_heap(heap),
        .entry = *entry,
        .bindings = settings->bindings,
        .graph = {.settings = settings, .memory = &self->memory, .error = error},
    };
    return build_program(self, file_bytes, input_shapes);
}

void midge_program_free(midge_program *program) {
    if (!program)
        return;
    midge_program_free_inputs(program);
    midge_memory_release(&program->memory);
    midge_memory_release(&program->rewritten_model);
    program->memory.heap->release(program->memory.heap, program, sizeof *program);
}

void midge_program_set_region(midge_program *program, uint32_t region, void *base) {
    midge_graph_regions(&program->graph)[region].base = base;
    if (midge_program_awaits_data(program))
        ((midge_region *)program->graph_after_first.regions.items)[region].base = base;
}

midge_status midge_program_run(midge_program *program, const midge_runner *runner) {
    return_to_first_range(program);
    program->graph.error = runner->context.error;
    MIDGE_TRY(midge_read_bound_inputs(program, runner->context.error));
    midge_status status = midge_run_ranges(&program->graph, program->first_range, runner);
    if (status == MIDGE_OK)
        status = midge_write_bound_outputs(program, runner->context.error);
    if (status != MIDGE_OK)
        return_to_first_range(program);
    return status;
}
