#include "runtime/on_heap.h"

#include <string.h>

#include "os/pool.h"
#include "runtime/model.h"
#include "runtime/settings.h"

static void free_program(midge_program *program) {
    if (!program)
        return;
    midge_memory_rewind(&program->memory, MIDGE_LASTING, 0);
    midge_memory_rewind(&program->memory, MIDGE_TEMPORARY, 0);
    midge_os_heap.release(program);
}

static midge_status plan_next_range(midge_program *program, midge_plan *plan) {
    MIDGE_TRY(midge_plan_range(&program->graph, plan));
    return midge_plan_allocate(plan, &program->memory, program->graph.regions.items);
}

static midge_status remember_first_range(midge_program *program) {
    const size_t count = program->graph.file.tensors.count;
    midge_tensor_record *copy =
        midge_allocate(&program->memory, MIDGE_TEMPORARY, count, sizeof *copy);
    if (!copy)
        return MIDGE_ERROR_MEMORY;
    program->tensors_after_first = memcpy(copy, program->graph.tensors, count * sizeof *copy);
    program->graph_after_first = program->graph;
    memcpy(program->used_after_first, program->memory.used, sizeof program->used_after_first);
    return MIDGE_OK;
}

static void return_to_first_range(midge_program *program) {
    program->graph = program->graph_after_first;
    memcpy(program->graph.tensors, program->tensors_after_first,
           program->graph.file.tensors.count * sizeof(midge_tensor_record));
    midge_memory_rewind(&program->memory, MIDGE_LASTING, program->used_after_first[MIDGE_LASTING]);
    midge_memory_rewind(&program->memory, MIDGE_TEMPORARY,
                        program->used_after_first[MIDGE_TEMPORARY]);
}

static midge_status build_program(midge_program *program, const midge_shape *input_shapes) {
    MIDGE_TRY(midge_graph_start(&program->graph, input_shapes));
    MIDGE_TRY(plan_next_range(program, &program->first_range));
    return program->graph.awaits_data ? remember_first_range(program) : MIDGE_OK;
}

static midge_status replace_program(midge_heap_interpreter *self, const midge_shape *input_shapes,
                                    midge_error *error) {
    midge_program *program = midge_os_heap.allocate(sizeof *program);
    if (!program)
        return MIDGE_ERROR_MEMORY;
    *program = (midge_program){
        .memory = midge_memory_on_heap(&midge_os_heap),
        .graph = {.file = midge_file_subgraph(self->base.file, 0),
                  .settings = &self->settings,
                  .memory = &program->memory,
                  .error = error},
    };
    const midge_status status = build_program(program, input_shapes);
    if (status != MIDGE_OK) {
        free_program(program);
        return status;
    }
    free_program(self->program);
    self->program = program;
    midge_clear_inputs(&self->base);
    return MIDGE_OK;
}

static midge_status run_ranges(midge_heap_interpreter *self, midge_observer *observer,
                               midge_error *error) {
    midge_graph *graph = &self->program->graph;
    graph->error = error;
    for (midge_plan plan = self->program->first_range;;) {
        const midge_context context = {graph->regions.items, graph->kernels, self->pool, error};
        MIDGE_TRY(midge_run_steps(plan.steps, &context, observer));
        if (!graph->awaits_data)
            return MIDGE_OK;
        MIDGE_TRY(plan_next_range(self->program, &plan));
    }
}

static midge_status invoke(midge_interpreter *interpreter, midge_observer *observer,
                           midge_error *error) {
    midge_heap_interpreter *self = (midge_heap_interpreter *)interpreter;
    const bool has_later_ranges = self->program->tensors_after_first != NULL;
    if (has_later_ranges)
        return_to_first_range(self->program);
    const midge_status status = run_ranges(self, observer, error);
    if (has_later_ranges && status != MIDGE_OK)
        return_to_first_range(self->program);
    return midge_explain_heap(status, error);
}

static void free_interpreter(midge_interpreter *interpreter) {
    midge_heap_interpreter *self = (midge_heap_interpreter *)interpreter;
    free_program(self->program);
    midge_pool_free(self->pool);
    midge_model_free(self->model);
    midge_os_heap.release(self);
}

static const midge_graph *graph_of(const midge_interpreter *interpreter) {
    return &((const midge_heap_interpreter *)interpreter)->program->graph;
}

static const midge_heap_hooks hooks = {invoke, free_interpreter, graph_of};

static midge_status start(midge_heap_interpreter *self, const midge_options *options,
                          midge_error *error) {
    const midge_shape *input_shapes;
    MIDGE_TRY(midge_read_options(options, &self->settings, &input_shapes, error));
    self->settings.store = self->model->store;
    MIDGE_TRY(replace_program(self, input_shapes, error));
    if (self->settings.threads == 1)
        return MIDGE_OK;
    return midge_pool_create(self->settings.threads, &self->pool, error);
}

midge_status midge_interpreter_create(midge_model *model, const midge_options *options,
                                      midge_interpreter **interpreter, midge_error *error) {
    if (interpreter)
        *interpreter = NULL;
    if (!model || !interpreter)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the model or the result is NULL");
    midge_heap_interpreter *self = midge_os_heap.allocate(sizeof *self);
    if (!self)
        return midge_explain_heap(MIDGE_ERROR_MEMORY, error);
    atomic_fetch_add(&model->holders, 1);
    *self =
        (midge_heap_interpreter){.base = {.on_heap = &hooks, .file = model->file}, .model = model};

    const midge_status status = start(self, options, error);
    if (status == MIDGE_OK)
        *interpreter = &self->base;
    else
        free_interpreter(&self->base);
    return midge_explain_heap(status, error);
}

midge_status midge_interpreter_resize(midge_interpreter *interpreter,
                                      const midge_shape *input_shapes, midge_error *error) {
    if (!interpreter || !input_shapes)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the interpreter or the shapes are NULL");
    if (!interpreter->on_heap)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "an interpreter in a buffer cannot be resized: make it again, with "
                          "input_shapes in the options");
    midge_heap_interpreter *self = (midge_heap_interpreter *)interpreter;
    return midge_explain_heap(replace_program(self, input_shapes, error), error);
}
