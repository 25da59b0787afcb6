#include "runtime/heap/fallback.h"

#include <string.h>

#include "runtime/core/settings.h"
#include "runtime/heap/binding.h"

// Running the fallback ----------------------------------------------------------------------------

static void copy_tensor(int32_t index, const midge_graph *from, const midge_graph *to) {
    if (to->tensors[index].origin != MIDGE_ORIGIN_RUNTIME)
        return;
    const midge_tensor source = midge_graph_tensor(from, index);
    const midge_tensor target = midge_graph_tensor(to, index);
    if (source.data && target.data && source.bytes == target.bytes)
        memmove(target.data, source.data, source.bytes);
}

// An input that is also an output has its value already, and a bound one may be read-only.
static void copy_result(int32_t index, const midge_graph *from, const midge_graph *to) {
    if (!to->tensors[index].is_input)
        copy_tensor(index, from, to);
}

// The caller keeps using the original program's tensors, so inputs are copied to the fallback and
// results are copied back.
static midge_status run_fallback(midge_heap_interpreter *self) {
    const midge_graph *shown = &self->program->graph, *actual = &self->fallback->graph;
    MIDGE_TRY(midge_read_bound_inputs(self->program, self->runner.context.error));
    for (uint32_t i = 0; i < shown->file.inputs.count; i++)
        copy_tensor(midge_vector_int32(shown->file.inputs, i), shown, actual);
    MIDGE_TRY(midge_program_run(self->fallback, &self->runner));
    for (uint32_t i = 0; i < shown->file.outputs.count; i++)
        copy_result(midge_vector_int32(shown->file.outputs, i), actual, shown);
    const uint32_t file_tensors = midge_source_subgraph(shown).tensors.count;
    for (uint32_t i = 0; self->settings.keep_all_tensors && i < file_tensors; i++)
        copy_result((int32_t)i, actual, shown);
    for (uint32_t i = 0; i < self->settings.kept_tensors.count; i++)
        copy_result(midge_vector_int32(self->settings.kept_tensors, i), actual, shown);
    return midge_write_bound_outputs(self->program, self->runner.context.error);
}

// Planning it -------------------------------------------------------------------------------------

// Only tensors of a fixed size can be copied between two plans.
static bool has_fixed_ports(const midge_program *program) {
    const midge_subgraph *file = &program->graph.file;
    for (uint32_t i = 0; i < file->inputs.count; i++) {
        if (midge_file_tensor(file, midge_vector_int32(file->inputs, i)).type == MIDGE_STRING)
            return false;
    }
    return !midge_program_awaits_data(program);
}

// A plug-in may have given its own operators other shapes than Midge gives them.
static bool has_same_outputs(const midge_graph *a, const midge_graph *b) {
    for (uint32_t i = 0; i < a->file.outputs.count; i++) {
        const int32_t index = midge_vector_int32(a->file.outputs, i);
        if (midge_graph_tensor(a, index).bytes != midge_graph_tensor(b, index).bytes)
            return false;
    }
    return true;
}

// The fallback has no bound tensors, since it works on copies of the original program's tensors.
bool midge_plan_fallback(midge_heap_interpreter *self) {
    self->settings.bindings = NULL;
    const bool is_planned =
        has_fixed_ports(self->program) &&
        midge_plan_next_program(self, self->program->input_shapes, NULL) == MIDGE_OK &&
        has_fixed_ports(self->next_program) &&
        has_same_outputs(&self->program->graph, &self->next_program->graph);
    self->settings.bindings = self->program->bindings;
    midge_program_free(is_planned ? self->fallback : self->next_program);
    self->fallback = is_planned ? self->next_program : self->fallback;
    self->next_program = NULL;
    return is_planned;
}

// Whether a run can be repeated -------------------------------------------------------------------

// A bound buffer that an input shares with an output counts as state, since a run overwrites it.
static bool changes_state(midge_program *program, uint32_t index) {
    midge_graph *graph = &program->graph;
    const midge_node node = midge_graph_node(graph, index);
    for (uint32_t i = 0; i < node.file.outputs.count; i++) {
        if (midge_is_in_shared_buffer(program, midge_vector_int32(node.file.outputs, i)))
            return true;
    }
    for (uint32_t i = 0; i < node.file.inputs.count; i++) {
        const int32_t input = midge_vector_int32(node.file.inputs, i);
        if (input >= 0 && graph->tensors[input].origin == MIDGE_ORIGIN_STATE)
            return true;
    }
    if (node.def->code == MIDGE_CODE_FOREIGN) // A plug-in's own operator may keep state itself.
        return true;
    // READ_VARIABLE and CALL_ONCE count as having effects, but repeating them changes nothing.
    return graph->settings->state->cells.count && node.def->has_effects &&
           node.def->code != TFL_OP_READ_VARIABLE && node.def->code != TFL_OP_CALL_ONCE;
}

// The node that has failed is numbered as in the file, but the nodes ran in the graph's order.
static bool has_changed_state(midge_program *program, int32_t failed_node) {
    if (failed_node < 0)
        return false;
    const uint32_t last = midge_target_of(&program->graph, (uint32_t)failed_node).node;
    for (uint32_t index = 0; index <= last && index < program->graph.prepared; index++) {
        if (changes_state(program, index))
            return true;
    }
    return false;
}

static midge_status recover(midge_heap_interpreter *self, midge_status status, midge_error *error) {
    midge_program *failed = self->fallback ? self->fallback : self->program;
    const bool is_too_late =
        !midge_program_awaits_data(failed) && has_changed_state(failed, error->node);
    if (!midge_plan_fallback(self) || self->settings.overwrite_inputs)
        return status;
    if (!is_too_late)
        return run_fallback(self);
    midge_error_append(error, "; the run is not repeated, since it may have changed the state");
    return status;
}

midge_status midge_run_with_fallback(midge_heap_interpreter *self) {
    midge_context *context = &self->runner.context;
    midge_error *const given = context->error, own;
    context->error = given ? given : &own; // Needed to learn which node failed.
    midge_status status =
        self->fallback ? run_fallback(self) : midge_program_run(self->program, &self->runner);
    while (status != MIDGE_OK && midge_review_plugins(&self->settings))
        status = recover(self, status, context->error);
    context->error = given;
    return status;
}
