// A back end for an imaginary accelerator that negates floats, and a test of it against the
// reference.

#include <midge/plugin.h>
#include <midge/testing.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool claims(void *session, const midge_operation *operation) {
    (void)session;
    return !strcmp(operation->name, "NEG") && operation->input(operation, 0).type == MIDGE_FLOAT32;
}

// Compiles a chain of negations to a "program" that is just one sign: -1 or 1.
static const char *lower(void *session, const midge_plugin_partition *partition, void **program) {
    (void)session;
    if (partition->input_count != 1 || partition->output_count != 1)
        return "only a chain fits the accelerator";
    float *sign = *program = malloc(sizeof *sign);
    if (!sign)
        return "out of memory";
    *sign = partition->operation_count % 2 ? -1.0f : 1.0f;
    return NULL;
}

static const char *run(void *program, const midge_tensor *inputs, const midge_tensor *outputs) {
    const float *sign = program, *input = inputs[0].data;
    for (size_t i = 0; i < inputs[0].bytes / sizeof(float); i++)
        ((float *)outputs[0].data)[i] = *sign * input[i];
    return NULL;
}

static const midge_plugin negator = {sizeof negator, "negator",  .claims = claims,
                                     .lower = lower, .run = run, .free = free};

int main(void) {
    static uint8_t file_memory[4096], run_memory[16384];
    midge_builder *builder = midge_builder_start(file_memory, sizeof file_memory);
    const midge_test_tensor row = {MIDGE_FLOAT32, {1, {8}}};
    const char *const names[] = {"NEG", "NEG", "RELU", "NEG"};
    int32_t last = midge_builder_tensor(builder, &row);
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        const int32_t next = midge_builder_tensor(builder, &row);
        midge_builder_node(builder,
                           &(midge_test_node){names[i], MIDGE_TENSORS(last), MIDGE_TENSORS(next)});
        last = next;
    }
    midge_builder_end_subgraph(builder, MIDGE_TENSORS(0), MIDGE_TENSORS(last));

    midge_options options = MIDGE_OPTIONS_INIT;
    options.plugins = (const midge_plugin *[]){&negator, NULL};
    midge_string file;
    midge_error error;
    const bool fails =
        midge_builder_finish(builder, &file, &error) ||
        midge_test_against_reference(file, &options, 0, run_memory, sizeof run_memory, &error);
    puts(fails ? error.message : "The plug-in agrees with the reference.");
    return fails;
}
