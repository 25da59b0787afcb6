#include "runtime/heap/on_heap.h"

#include <string.h>

#include "base/shape.h"
#include "midge/binding.h"
#include "os/pool.h"
#include "runtime/core/settings.h"
#include "runtime/heap/binding.h"
#include "runtime/heap/declarations.h"
#include "runtime/heap/fallback.h"
#include "runtime/heap/inputs.h"
#include "runtime/heap/inspect.h"
#include "runtime/heap/model.h"
#include "runtime/heap/node_state.h"

// Called after work that read the weights. If the file has changed meanwhile, that error replaces
// `status`, since the result cannot be trusted.
static midge_status check_file_unchanged(const midge_heap_interpreter *self, midge_status status,
                                         midge_error *error) {
    MIDGE_TRY(midge_model_check(self->model, error));
    return midge_model_blame_weights(self->model, status, error);
}

// Planning ----------------------------------------------------------------------------------------

midge_status midge_plan_next_program(midge_heap_interpreter *self, const midge_shape *input_shapes,
                                     midge_error *error) {
    const midge_entry entry = midge_file_entry(self->base.file, self->base.signature);
    midge_status status;
    // If a plug-in fails, plan again from the start. Its nodes were not folded, so a fresh plan
    // will run faster.
    do {
        midge_program_free(self->next_program);
        status = midge_program_create(&self->settings, &entry, self->model->size, input_shapes,
                                      &self->next_program, error);
    } while (midge_review_plugins(&self->settings));
    return status;
}

// Whether any plan in the group awaits data. Its unplanned nodes may change a variable's shape.
static bool awaits_data(const midge_state_group *state_group) {
    for (const midge_heap_interpreter *member = state_group->first; member;
         member = member->next_in_group) {
        if (midge_program_awaits_data(member->next_program ? member->next_program
                                                           : member->program))
            return true;
    }
    return false;
}

static midge_status plan_state_group(midge_heap_interpreter *self, const midge_shape *input_shapes,
                                     midge_error *error) {
    if (input_shapes)
        self->next_program = midge_take_cached_program(&self->earlier_programs, input_shapes);
    if (self->next_program) {
        self->next_program->bindings = self->settings.bindings;
        return midge_program_resume(self->next_program, error);
    }

    midge_state *state = &self->state_group->state;
    MIDGE_TRY(midge_plan_next_program(self, input_shapes, error));
    if (state->variables_vary || !awaits_data(self->state_group))
        return MIDGE_OK;

    // From now on no plan may keep a variable's address, so any that has one is made again.
    state->variables_vary = true;
    if (!state->has_variables)
        return MIDGE_OK;
    for (midge_heap_interpreter *member = self->state_group->first; member;
         member = member->next_in_group)
        MIDGE_TRY(midge_plan_next_program(
            member, member == self ? input_shapes : member->program->input_shapes, error));
    return MIDGE_OK;
}

// Under `max_memory` nothing is cached, so that all of the limit is left for the program in use.
// A program that has a fallback was planned with outdated settings, so it is not cached either.
static void switch_to_next_program(midge_heap_interpreter *self) {
    if (self->program && !self->fallback && !midge_has_limit(&self->state_group->budget))
        midge_cache_program(&self->earlier_programs, self->program);
    else
        midge_program_free(self->program);
    self->program = self->next_program;
    midge_program_free(self->fallback);
    self->fallback = NULL;
}

// Without `input_shapes`, an interpreter that has a program keeps its shapes and its inputs.
static midge_status replace_program(midge_heap_interpreter *self, const midge_shape *input_shapes,
                                    midge_error *error) {
    MIDGE_TRY(midge_model_check(self->model, error));
    const bool keeps_inputs = self->program && !input_shapes;
    if (keeps_inputs)
        input_shapes = self->program->input_shapes;
    const bool variables_varied = self->state_group->state.variables_vary;
    const midge_status status =
        check_file_unchanged(self, plan_state_group(self, input_shapes, error), error);
    if (status != MIDGE_OK)
        self->state_group->state.variables_vary = variables_varied;

    for (midge_heap_interpreter *member = self->state_group->first; member;
         member = member->next_in_group) {
        if (status == MIDGE_OK && member->next_program) {
            if (member != self || keeps_inputs)
                midge_program_take_inputs(member->next_program, member->program);
            switch_to_next_program(member);
        } else {
            midge_program_free(member->next_program);
        }
        member->next_program = NULL;
    }
    return status;
}

// For after a change of settings. Neither the cached programs nor the present one can be reused.
static midge_status replace_all_programs(midge_heap_interpreter *self,
                                         const midge_shape *input_shapes, midge_error *error) {
    midge_program_cache_clear(&self->earlier_programs);
    const midge_status status = replace_program(self, input_shapes, error);
    midge_program_cache_clear(&self->earlier_programs);
    return status;
}

// Like replace_program, but also replaces the bound buffers.
static midge_status replace_bindings(midge_heap_interpreter *self, const midge_shape *input_shapes,
                                     const midge_bound_buffer *declared, size_t count,
                                     midge_error *error) {
    midge_bindings *earlier = self->settings.bindings, *next = NULL;
    if (count) {
        const midge_entry entry = midge_file_entry(self->base.file, self->base.signature);
        MIDGE_TRY(midge_bindings_create(self->settings.state->memory->heap, &entry, declared, count,
                                        &next, error));
    }
    self->settings.bindings = next;
    const midge_status status = midge_bindings_alike(earlier, next)
                                    ? replace_program(self, input_shapes, error)
                                    : replace_all_programs(self, input_shapes, error);
    self->settings.bindings = status == MIDGE_OK ? next : earlier;
    midge_bindings_free(status == MIDGE_OK ? earlier : next);
    return status;
}

static midge_status explain(const midge_heap_interpreter *self, midge_status status,
                            midge_error *error) {
    return midge_explain_heap(self->state_group ? &self->state_group->budget : NULL, status, error);
}

// Hooks -------------------------------------------------------------------------------------------

static midge_status run_on_chosen_threads(midge_heap_interpreter *self) {
    midge_parallel *const pool = self->runner.context.parallel;
    if (!pool)
        return midge_run_with_fallback(self);
    midge_thread_choice *choice = &self->program->thread_choice;
    self->runner.context.parallel = choice->runs_alone ? NULL : pool;
    const uint64_t started = midge_os_now();
    const midge_status status = midge_run_with_fallback(self);
    midge_record_run_time(choice, self->settings.threads, midge_os_now() - started);
    self->runner.context.parallel = pool;
    return status;
}

static midge_status invoke(midge_interpreter *interpreter, midge_observer *observer,
                           midge_error *error) {
    midge_heap_interpreter *self = (midge_heap_interpreter *)interpreter;
    self->runner.context.observer = observer;
    self->runner.context.error = error;
    MIDGE_TRY(midge_model_check(self->model, error));
    return explain(self, check_file_unchanged(self, run_on_chosen_threads(self), error), error);
}

static void reset(midge_interpreter *interpreter) {
    midge_state_reset(&((midge_heap_interpreter *)interpreter)->state_group->state);
}

static void leave_state_group(midge_heap_interpreter *self) {
    midge_state_group *state_group = self->state_group;
    midge_heap_interpreter **link = &state_group->first;
    while (*link != self)
        link = &(*link)->next_in_group;
    *link = self->next_in_group;
    if (!state_group->first) {
        midge_state_release(&state_group->state);
        midge_os_release(state_group);
    }
}

static void free_interpreter(midge_interpreter *interpreter) {
    midge_heap_interpreter *self = (midge_heap_interpreter *)interpreter;
    midge_program_free(self->program);
    midge_program_free(self->fallback);
    midge_program_cache_clear(&self->earlier_programs);
    midge_bindings_free(self->settings.bindings);
    if (self->state_group)
        leave_state_group(self);
    midge_memory_rewind(&self->memory, MIDGE_LASTING, 0);
    midge_os_release((void *)self->settings.kept_tensors.items);
    midge_pool_free(self->runner.context.parallel);
    midge_model_free(self->model);
    midge_os_release(self);
}

static const midge_graph *graph_of(const midge_interpreter *interpreter) {
    return &((const midge_heap_interpreter *)interpreter)->program->graph;
}

static void show_binding(const midge_interpreter *interpreter, ptrdiff_t port,
                         midge_tensor *tensor) {
    midge_show_binding(((const midge_heap_interpreter *)interpreter)->program, port, tensor);
}

static const midge_heap_hooks hooks = {invoke, reset, free_interpreter, graph_of, show_binding};

// The public functions ----------------------------------------------------------------------------

static midge_state_group *create_state_group(size_t max_memory) {
    midge_state_group *state_group = midge_os_allocate(sizeof *state_group);
    if (state_group)
        *state_group =
            (midge_state_group){.budget = midge_budget_of(max_memory),
                                .memory = midge_memory_on_heap(&state_group->budget.heap),
                                .state = {.memory = &state_group->memory,
                                          .acquire_node_state = midge_acquire_node_state}};
    return state_group;
}

static midge_status join_state_group(midge_heap_interpreter *self, const midge_options *options,
                                     midge_error *error) {
    const midge_heap_interpreter *other = (const void *)options->share_state_with;
    if (other && (!other->base.on_heap || other->model != self->model))
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "share_state_with must be an interpreter of the same model, on the heap");
    if (other && options->max_memory &&
        midge_budget_of(options->max_memory).limit != other->state_group->budget.limit)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "max_memory must be 0, or the same as that of share_state_with");
    midge_state_group *state_group =
        other ? other->state_group : create_state_group(options->max_memory);
    if (!state_group)
        return MIDGE_ERROR_MEMORY;
    self->state_group = state_group;
    self->next_in_group = state_group->first;
    state_group->first = self;
    return MIDGE_OK;
}

static midge_status start(midge_heap_interpreter *self, const midge_options *given,
                          midge_error *error) {
    midge_options options;
    MIDGE_TRY(midge_copy_options(given, &options, error));
    if (options.share_activations_with)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "share_activations_with needs an interpreter in a buffer");
    MIDGE_TRY(midge_read_settings(&options, &self->settings, error));
    MIDGE_TRY(
        midge_find_signature(self->base.file, options.signature, &self->base.signature, error));
    MIDGE_TRY(midge_open_extensions(&options, &self->settings, &self->memory, error));
    MIDGE_TRY(join_state_group(self, &options, error));
    // No two interpreters start at the same address and the same time.
    if (!options.random_seed)
        self->settings.random_seed =
            (size_t)(midge_os_now() + (uintptr_t)self * UINT64_C(0x9E3779B97F4A7C15));
    self->settings.store = self->model->store;
    self->settings.state = &self->state_group->state;
    self->settings.evaluator = &self->runner.evaluator;
    if (self->settings.threads > 1)
        MIDGE_TRY(midge_pool_create(self->settings.threads, &self->runner.context.parallel, error));
    self->runner.evaluator.parallel = self->runner.context.parallel;
    return replace_bindings(self, options.input_shapes, options.bound_buffers,
                            options.bound_buffer_count, error);
}

midge_status midge_interpreter_create(midge_model *model, const midge_options *options,
                                      midge_interpreter **interpreter, midge_error *error) {
    if (interpreter)
        *interpreter = NULL;
    if (!model || !interpreter)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the model or the result is NULL");
    midge_heap_interpreter *self = midge_os_allocate(sizeof *self);
    if (!self)
        return midge_explain_heap(NULL, MIDGE_ERROR_MEMORY, error);
    atomic_fetch_add(&model->reference_count, 1);
    *self = (midge_heap_interpreter){
        .base = {.on_heap = &hooks, .file = model->resolved},
        .model = model,
        .memory = midge_memory_on_heap(&midge_os_heap),
        .runner = midge_runner_start(&self->base.cancelled),
    };

    const midge_status status = explain(self, start(self, options, error), error);
    if (status == MIDGE_OK)
        *interpreter = &self->base;
    else
        free_interpreter(&self->base);
    return status;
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
    return explain(self, replace_program(self, input_shapes, error), error);
}

midge_status midge_interpreter_replan(midge_interpreter *interpreter,
                                      const midge_shape *input_shapes,
                                      const midge_bound_buffer *bound_buffers,
                                      size_t bound_buffer_count, midge_error *error) {
    if (!interpreter || !interpreter->on_heap)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "the interpreter is NULL, or is not on the heap");
    midge_heap_interpreter *self = (midge_heap_interpreter *)interpreter;
    return explain(self,
                   replace_bindings(self, input_shapes, bound_buffers, bound_buffer_count, error),
                   error);
}

static midge_status replace_kept_tensors(midge_heap_interpreter *self, const int32_t *indices,
                                         uint32_t count, midge_error *error) {
    const midge_subgraph *subgraph = &self->program->entry.subgraph;
    for (uint32_t i = 0; i < count; i++) {
        if ((uint32_t)indices[i] >= subgraph->tensors.count)
            return midge_fail(error, MIDGE_ERROR_ARGUMENT, "there is no tensor %d",
                              (int)indices[i]);
    }
    uint8_t *copy = midge_os_allocate(((size_t)count + 1) * sizeof *indices);
    if (!copy)
        return MIDGE_ERROR_MEMORY;
    if (count)
        memcpy(copy, indices, count * sizeof *indices);
    const midge_vector earlier = self->settings.kept_tensors;
    self->settings.kept_tensors = (midge_vector){copy, count};
    self->settings.kept_subgraph = subgraph->index;
    const midge_status status = replace_all_programs(self, NULL, error);
    if (status != MIDGE_OK)
        self->settings.kept_tensors = earlier;
    midge_os_release(status == MIDGE_OK ? (void *)earlier.items : copy);
    return status;
}

midge_status midge_keep_tensors(midge_interpreter *interpreter, const int32_t *indices,
                                size_t count, midge_error *error) {
    if (!interpreter || !interpreter->on_heap)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "the interpreter is NULL, or is not on the heap");
    if ((count && !indices) || count > INT32_MAX / sizeof *indices)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the indices are NULL, or too many");
    midge_heap_interpreter *self = (midge_heap_interpreter *)interpreter;
    return explain(self, replace_kept_tensors(self, indices, (uint32_t)count, error), error);
}

static midge_string string_in_array(const void *strings, size_t index) {
    return ((const midge_string *)strings)[index];
}

midge_status midge_set_strings(midge_interpreter *interpreter, size_t position,
                               const midge_string *strings, size_t count, midge_error *error) {
    const midge_tensor input = midge_input(interpreter, position);
    if (input.type != MIDGE_STRING)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "there is no input %zu of strings",
                          position);
    const size_t expected = (size_t)midge_shape_count(&input.shape);
    if (count != expected || (count && !strings))
        return midge_tensor_fail(error, &input, MIDGE_ERROR_ARGUMENT, "takes %zu strings, not %zu",
                                 expected, strings ? count : 0);
    for (size_t i = 0; i < count; i++) {
        if (!strings[i].bytes && strings[i].size)
            return midge_fail(error, MIDGE_ERROR_ARGUMENT, "string %zu is NULL, but has a size", i);
    }
    const midge_heap_interpreter *self = (const midge_heap_interpreter *)interpreter;
    const midge_status status =
        midge_program_set_strings(self->program, input.index, string_in_array, strings, error);
    return explain(self, status, error);
}
