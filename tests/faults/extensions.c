// A custom operator and a plug-in, for the models of models.h.

#include "unit.h"

#include <midge/custom.h>
#include <midge/plugin.h>

#include "models.h"

// `b` repeats if it is the shorter.
static void add(const midge_tensor *a, const midge_tensor *b, void *sum) {
    for (size_t i = 0; i < a->bytes / sizeof(float); i++)
        ((float *)sum)[i] =
            ((const float *)a->data)[i] + ((const float *)b->data)[i % (b->bytes / sizeof(float))];
}

// The operator ------------------------------------------------------------------------------------

static const char *prepare(midge_custom_preparation *node) {
    const midge_tensor input = node->operation->input(node->operation, 0);
    assert_non_null(node->operation->input(node->operation, 1).data);
    node->output_shapes[0] = input.shape;
    node->state_bytes = node->scratch_bytes = input.bytes;
    return NULL;
}

static const char *init(void *user, midge_string options, void **instance) {
    (void)user, (void)options;
    *instance = malloc(1);
    return *instance ? NULL : "out of memory";
}

static void free_instance(void *user, void *instance) {
    (void)user;
    free(instance);
}

// The state is the previous input, and is added too.
static const char *run_operator(const midge_custom_call *call) {
    const size_t bytes = call->inputs->bytes;
    add(&call->inputs[0], &call->inputs[1], call->scratch);
    add(&(midge_tensor){.data = call->scratch, .bytes = bytes},
        &(midge_tensor){.data = call->state, .bytes = bytes}, call->outputs->data);
    memcpy(call->state, call->inputs->data, bytes);
    return NULL;
}

static const midge_custom_operator sum = {sizeof sum, "Sum",        0,    NULL,
                                          prepare,    run_operator, init, free_instance};
const midge_custom_operator *const sum_operators[] = {&sum, NULL};

// The plug-in -------------------------------------------------------------------------------------

static bool claims(void *session, const midge_operation *operation) {
    (void)session;
    return !strcmp(operation->name, "ADD");
}

// Each ADD has an input as its first term, and the same one or a constant as its second. Only one
// program has a constant, so that can be kept without the heap.
static const char *lower(void *session, const midge_plugin_partition *partition, void **program) {
    static float values[4];
    static midge_tensor constant;
    (void)session;
    assert_true(partition->operation_count == 1 && partition->input_count == 1);
    const midge_tensor term = (*partition->operations)->input(*partition->operations, 1);
    *program = NULL;
    if (term.index != partition->inputs->index) {
        assert_true(term.data && term.bytes == sizeof values);
        constant = (midge_tensor){.data = memcpy(values, term.data, term.bytes), term.bytes};
        *program = &constant;
    }
    return NULL;
}

static const char *run_program(void *program, const midge_tensor *inputs,
                               const midge_tensor *outputs) {
    add(inputs, program ? program : inputs, outputs->data);
    return NULL;
}

static const char *fail_to_run(void *program, const midge_tensor *inputs,
                               const midge_tensor *outputs) {
    (void)program, (void)inputs, (void)outputs;
    return "the device is out of memory";
}

static const midge_plugin adding = {sizeof adding, "adding", NULL, claims, lower, run_program};
static const midge_plugin failing = {sizeof failing, "failing", NULL, claims, lower, fail_to_run};
const midge_plugin *const adding_plugins[] = {&adding, NULL};
const midge_plugin *const failing_plugins[] = {&failing, NULL};
