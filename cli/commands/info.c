// midge info: a model's metadata, inputs, outputs, operators and memory. For a model that cannot
// run, it shows what the file declares.

#include <stdlib.h>

#include "base/error.h"
#include "base/shape.h"
#include "bundle.h"
#include "commands/commands.h"
#include "compile/firmware.h"
#include "compile/kernels.h"
#include "language/language.h"
#include "open_model.h"
#include "profile/description.h"
#include "profile/operator_counts.h"
#include "profile/operator_totals.h"
#include "profile/rewrites.h"
#include "profile/signatures.h"
#include "runtime/heap/inspect.h"
#include "tensor.h"
#include "text.h"

typedef struct {
    const char *path;
    midge_model *model;
    void *extracted; // The model's bytes, if they come from a bundle.
    midge_entry entry;
    midge_metadata metadata;
    operator_counts operators;

    // NULL if the model cannot run. The fields below are then unset.
    midge_interpreter *interpreter;
    operator_totals totals;
    midge_memory_use heap;
    bool fits_buffer;
    midge_error buffer_error; // The reason, if `fits_buffer` is false.
    size_t buffer_keeping_inputs;
    size_t buffer_overwriting_inputs;

    const midge_target *target; // NULL unless one was asked for, and the model can run on it.
    midge_firmware compiled;
    midge_firmware interpreted;
    firmware_kernels kernels; // Those of the compiled model.
} model_facts;

typedef struct {
    midge_tensor tensor;
    midge_shape signature;
    midge_tensor_metadata metadata;
} port;

static port port_of(const model_facts *facts, size_t number, midge_tensor tensor) {
    return (port){tensor, midge_file_shape_signature(&facts->entry.subgraph, tensor.index),
                  midge_metadata_of(&facts->metadata, &facts->entry, number)};
}

static port port_of_input(const model_facts *facts, uint32_t position) {
    return port_of(facts, position, midge_entry_tensor(&facts->entry, position));
}

// Some files declare no shape for an output, or a stale one, so prefer the inferred shape.
static port port_of_output(const model_facts *facts, uint32_t position) {
    const midge_tensor prepared = midge_output(facts->interpreter, position);
    const size_t number = (size_t)facts->entry.inputs.count + position;
    return port_of(facts, number,
                   prepared.data ? prepared : midge_entry_tensor(&facts->entry, number));
}

static bool has_free_axis(const midge_shape *signature) {
    for (int32_t axis = 0; axis < signature->rank; axis++) {
        if (signature->dims[axis] < 0)
            return true;
    }
    return false;
}

static size_t heap_total(const midge_memory_use *heap) {
    return heap->activations + heap->derived + heap->bookkeeping;
}

static bool measure_buffer(model_facts *facts, midge_options options) {
    options.threads = 1;
    options.plugins = NULL; // A delegate has memory of its own, which nothing here could count.
    if (midge_model_buffer_size(facts->model, &options, &facts->buffer_keeping_inputs,
                                &facts->buffer_error))
        return false;
    options.overwrite_inputs = true;
    return !midge_model_buffer_size(facts->model, &options, &facts->buffer_overwriting_inputs,
                                    &facts->buffer_error);
}

// Text --------------------------------------------------------------------------------------------

static void print_port(const char *role, uint32_t position, port shown) {
    tensor_print(role, position, &shown.tensor);
    if (has_free_axis(&shown.signature))
        printf("  resizable as %s\n", midge_shape_text(&shown.signature).text);
    description_print_port(&shown.metadata);
}

static void print_operator(const operator_count *row) {
    printf("  %6zu  ", row->count);
    if (row->name)
        text_print_padded(row->name, row->backend ? 28 : 0);
    else
        printf("unknown builtin %d", row->code);
    if (row->code == TFL_OP_CUSTOM)
        printf(" (custom)");
    if (row->backend) {
        printf("  ");
        text_print(stdout, row->backend);
    }
    putchar('\n');
}

static void print_memory(const model_facts *facts) {
    printf("\nheap, in bytes\n");
    printf("  %10zu  activations\n", facts->heap.activations);
    printf("  %10zu  packed and folded constants\n", facts->heap.derived);
    printf("  %10zu  bookkeeping\n", facts->heap.bookkeeping);
    printf("  %10zu  in all\n", heap_total(&facts->heap));
    printf("\nor a fixed buffer, in bytes\n");
    if (facts->fits_buffer) {
        printf("  %10zu  keeping the inputs\n", facts->buffer_keeping_inputs);
        printf("  %10zu  overwriting the inputs\n", facts->buffer_overwriting_inputs);
    } else {
        printf("  not %s: ",
               facts->buffer_error.status == MIDGE_ERROR_MEMORY ? "measured" : "possible");
        text_print(stdout, facts->buffer_error.message);
        putchar('\n');
    }
}

static void print_firmware(const model_facts *facts) {
    putchar('\n');
    firmware_kernels_print(&facts->kernels, facts->target);
    printf("\non %s, in bytes\n  %10s  %10s\n", facts->target->name, "RAM", "weights");
    printf("  %10zu  %10zu  compiled\n", facts->compiled.ram_bytes, facts->compiled.constant_bytes);
    printf("  %10zu  %10zu  interpreter\n", facts->interpreted.ram_bytes,
           facts->interpreted.constant_bytes);
}

static void print_report(const model_facts *facts, bool lists_rewrites) {
    text_print(stdout, facts->path);
    printf(": %zu bytes\n\n", midge_model_size(facts->model));
    description_print(&facts->metadata);
    for (uint32_t i = 0; i < facts->entry.inputs.count; i++)
        print_port("input", i, port_of_input(facts, i));
    for (uint32_t i = 0; i < facts->entry.outputs.count; i++)
        print_port("output", i, port_of_output(facts, i));
    signatures_print(midge_model_file(facts->model));
    description_print_files(facts->model);
    printf("\noperators\n");
    for (size_t i = 0; i < facts->operators.count; i++)
        print_operator(&facts->operators.rows[i]);
    if (facts->interpreter) {
        if (!facts->target)
            costly_operators_print(&facts->totals);
        rewrites_print(facts->interpreter, facts->entry.subgraph.nodes.count, lists_rewrites);
        print_memory(facts);
    }
    if (facts->target)
        print_firmware(facts);
}

// JSON --------------------------------------------------------------------------------------------

static json_t *port_json(port shown) {
    json_t *object = tensor_json(&shown.tensor);
    json_object_set_new(object, "shape_signature", json_from_shape(&shown.signature));
    json_object_set_new(object, "metadata", description_port_json(&shown.metadata));
    return object;
}

static json_t *operator_json(const operator_count *row) {
    return json_pack("{s:o, s:i, s:b, s:o, s:I}", "name", json_from_text(row->name), "code",
                     row->code, "custom", row->code == TFL_OP_CUSTOM, "backend",
                     json_from_text(row->backend), "count", (json_int_t)row->count);
}

static json_t *heap_json(const midge_memory_use *heap) {
    return json_pack("{s:I, s:I, s:I, s:I}", "activations", (json_int_t)heap->activations,
                     "constants", (json_int_t)heap->derived, "bookkeeping",
                     (json_int_t)heap->bookkeeping, "total", (json_int_t)heap_total(heap));
}

static json_t *buffer_json(const model_facts *facts) {
    return json_pack("{s:I, s:I}", "keeping_inputs", (json_int_t)facts->buffer_keeping_inputs,
                     "overwriting_inputs", (json_int_t)facts->buffer_overwriting_inputs);
}

static json_t *modes_json(size_t compiled, size_t interpreter) {
    return json_pack("{s:I, s:I}", "compiled", (json_int_t)compiled, "interpreter",
                     (json_int_t)interpreter);
}

static json_t *report_json(const model_facts *facts) {
    json_t *inputs = json_array();
    for (uint32_t i = 0; i < facts->entry.inputs.count; i++)
        json_array_append_new(inputs, port_json(port_of_input(facts, i)));
    json_t *outputs = json_array();
    for (uint32_t i = 0; i < facts->entry.outputs.count; i++)
        json_array_append_new(outputs, port_json(port_of_output(facts, i)));
    json_t *operators = json_array();
    for (size_t i = 0; i < facts->operators.count; i++)
        json_array_append_new(operators, operator_json(&facts->operators.rows[i]));

    json_t *report = json_object();
    json_object_set_new(report, "model", json_from_text(facts->path));
    json_object_set_new(report, "file_bytes",
                        json_integer((json_int_t)midge_model_size(facts->model)));
    json_object_set_new(report, "metadata", description_json(&facts->metadata));
    json_object_set_new(report, "files", description_files_json(facts->model));
    json_object_set_new(report, "inputs", inputs);
    json_object_set_new(report, "outputs", outputs);
    json_object_set_new(report, "signatures", signatures_json(midge_model_file(facts->model)));
    json_object_set_new(report, "operators", operators);
    json_object_set_new(report, "costly_reference", costly_operators_json(&facts->totals));
    json_object_set_new(report, "rewrites",
                        rewrites_json(facts->interpreter, facts->entry.subgraph.nodes.count));
    json_object_set_new(report, "heap_bytes",
                        facts->interpreter ? heap_json(&facts->heap) : json_null());
    json_object_set_new(report, "buffer_bytes",
                        facts->fits_buffer ? buffer_json(facts) : json_null());
    if (facts->target) {
        json_object_set_new(report, "target", json_string(facts->target->name));
        firmware_kernels_add_json(&facts->kernels, report);
        json_object_set_new(report, "ram_bytes",
                            modes_json(facts->compiled.ram_bytes, facts->interpreted.ram_bytes));
        json_object_set_new(
            report, "weight_bytes",
            modes_json(facts->compiled.constant_bytes, facts->interpreted.constant_bytes));
    }
    return report;
}

// The command -------------------------------------------------------------------------------------

static midge_status measure_firmware(const cli_options *options, model_facts *facts,
                                     midge_error *error) {
    MIDGE_TRY(firmware_fit(options, facts->model, MIDGE_MODE_COMPILED, &facts->compiled, error));
    MIDGE_TRY(
        firmware_fit(options, facts->model, MIDGE_MODE_INTERPRETER, &facts->interpreted, error));
    MIDGE_TRY(firmware_kernels_find(facts->model, &facts->compiled, &facts->kernels, error));
    facts->target = options->target;
    return MIDGE_OK;
}

static cli_status describe(const cli_options *options, model_facts *facts) {
    midge_error error;
    CLI_TRY(open_model(options, &facts->model, &facts->extracted));
    if (midge_model_entry(facts->model, options->interpreter.signature, &facts->entry, &error))
        return fail_with(&error);
    facts->metadata = open_metadata(facts->model, facts->path);
    midge_options planning = options->interpreter;
    if (options->target && !planning.custom_operators)
        planning.custom_operators = midge_default_custom_list(facts->model);
    midge_status status =
        midge_interpreter_create(facts->model, &planning, &facts->interpreter, &error);
    if (status == MIDGE_ERROR_ARGUMENT)
        return fail_with(&error);

    if (facts->interpreter) {
        const cli_session planned = {options, facts->model, facts->entry,
                                     .interpreter = facts->interpreter};
        facts->totals = total_operators(&planned, NULL);
        facts->heap = midge_interpreter_memory(facts->interpreter);
        facts->fits_buffer = measure_buffer(facts, planning);
    }
    if (facts->interpreter && options->target)
        status = measure_firmware(options, facts, &error);
    facts->operators =
        count_operators(&facts->entry.subgraph,
                        facts->target ? facts->kernels.planned.interpreter : facts->interpreter);
    if (options->json)
        json_print(report_json(facts));
    else
        print_report(facts, options->rewrites);
    return status == MIDGE_OK ? firmware_check_ram(options, &facts->compiled) : fail_with(&error);
}

cli_status command_info(const cli_options *options) {
    if (options->input_count)
        return fail_usage("info takes one model, but was also given %s", options->inputs[0]);
    CLI_TRY(firmware_check_options(options));
    const bool asks_of_one_model =
        options->interpreter.signature || options->target || options->rewrites;
    if (!asks_of_one_model && is_bundle(options->model))
        return bundle_info(options->model, options->json);
    if (!options->interpreter.signature && is_language_container(options->model))
        return language_info(options);
    model_facts facts = {.path = options->model};
    const cli_status status = describe(options, &facts);
    free(facts.operators.rows);
    free(facts.totals.rows);
    firmware_kernels_free(&facts.kernels);
    midge_interpreter_free(facts.interpreter);
    midge_model_free(facts.model);
    free(facts.extracted);
    return status;
}
