// Custom operators and plug-ins, on the heap and in a buffer.

#include "api.h"

#include <stdio.h>

#include <midge/custom.h>
#include <midge/operators.h>
#include <midge/plugin.h>

static uint8_t file_memory[8192], run_memory[1 << 15];

// What the operator and the plug-in are told to do, and what has happened to them.
static struct script {
    const char *fails_at;
    const char *claimed; // The operator that the plug-in takes.
    float factor;        // By which both multiply.
    int alive;           // Instances, programs and sessions.
    int started;
    char warning[512];
    double option;
} script;

static const char *stage(const char *name) {
    return script.fails_at && !strcmp(script.fails_at, name) ? name : NULL;
}

static void scale(const midge_tensor *input, const midge_tensor *output) {
    for (size_t i = 0; i < input->bytes / sizeof(float); i++)
        ((float *)output->data)[i] = script.factor * ((const float *)input->data)[i];
}

static const char *start(const char *name, void **made) {
    script.alive += !stage(name);
    script.started++;
    *made = &script;
    return stage(name);
}

static void stop(void *made) {
    assert_ptr_equal(made, &script);
    script.alive--;
}

static void ask_for_what_is_not_there(const midge_operation *node) {
    const midge_tensor input = node->input(node, 0), none = node->input(node, SIZE_MAX);
    double value = 7;
    assert_true(none.type == MIDGE_TYPE_NONE && node->output(node, 1).type == MIDGE_TYPE_NONE);
    assert_true(node->scale(node, &none, 0) == 0 && node->scale(node, &input, SIZE_MAX) == 0 &&
                node->scale(node, NULL, 0) == 0);
    assert_false(node->number(node, "alpha", SIZE_MAX, &value) ||
                 node->number(node, NULL, 0, &value) || value != 7);
    assert_true(!node->text(node, "alpha").bytes && !node->text(node, NULL).bytes);
}

// The operator ------------------------------------------------------------------------------------

static const char *prepare(midge_custom_preparation *node) {
    node->output_shapes[0] = node->operation->input(node->operation, 0).shape;
    node->operation->number(node->operation, "alpha", 0, &script.option);
    ask_for_what_is_not_there(node->operation);
    return stage("prepare");
}

static const char *init(void *user, midge_string options, void **instance) {
    assert_ptr_equal(user, &script);
    (void)options;
    return start("init", instance);
}

static void free_instance(void *user, void *instance) {
    (void)user;
    stop(instance);
}

static const char *run_operator(const midge_custom_call *call) {
    assert_ptr_equal(call->instance, &script);
    scale(call->inputs, call->outputs);
    return stage("run");
}

static const midge_custom_operator mine = {sizeof mine, "Mine",       0,    &script,
                                           prepare,     run_operator, init, free_instance};
static const midge_custom_operator my_abs = {sizeof mine, "ABS",        0,    &script,
                                             prepare,     run_operator, init, free_instance};

// The plug-in -------------------------------------------------------------------------------------

static bool claims(void *session, const midge_operation *operation) {
    assert_ptr_equal(session, &script);
    return script.claimed && !strcmp(operation->name, script.claimed);
}

static const char *lower(void *session, const midge_plugin_partition *partition, void **program) {
    (void)session;
    assert_true(partition->operation_count == 1 && partition->input_count == 1 &&
                partition->output_count == 1);
    (*partition->operations)->number(*partition->operations, "alpha", 0, &script.option);
    ask_for_what_is_not_there(*partition->operations);
    return start("lower", program);
}

static const char *run_program(void *program, const midge_tensor *inputs,
                               const midge_tensor *outputs) {
    (void)program;
    scale(inputs, outputs);
    return stage("run");
}

static const char *open_session(void *user, void **session) {
    (void)user;
    return start("open", session);
}

static const midge_plugin plugin = {sizeof plugin, "mine", NULL,         claims, lower,
                                    run_program,   stop,   open_session, stop};

// Models ------------------------------------------------------------------------------------------

static void keep_warning(void *user, const char *message) {
    assert_string_equal(script.warning, "");
    snprintf(user, sizeof script.warning, "%s", message);
}

static const midge_custom_operator *const operators[] = {&mine, &my_abs, NULL};
static const midge_plugin *const plugins[] = {&plugin, NULL};
static const midge_options with_operators = {sizeof(midge_options), .custom_operators = operators};
static const midge_options with_plugin = {sizeof(midge_options), .plugins = plugins, keep_warning,
                                          script.warning};

// NEG, and then an operator with the option alpha = 0.5.
static midge_string build(const char *name) {
    midge_builder *builder = midge_builder_start(file_memory, sizeof file_memory);
    for (int i = 0; i < 3; i++)
        midge_builder_tensor(builder, &(midge_test_tensor){MIDGE_FLOAT32, {1, {2}}});
    midge_builder_node(builder, &(midge_test_node){"NEG", MIDGE_TENSORS(0), MIDGE_TENSORS(1)});
    midge_builder_node(builder, &(midge_test_node){name, MIDGE_TENSORS(1), MIDGE_TENSORS(2),
                                                   OPTIONS({"alpha", 0.5}), "LeakyReluOptions"});
    midge_builder_end_subgraph(builder, MIDGE_TENSORS(0), MIDGE_TENSORS(2));
    return finish_file(builder);
}

static midge_status create(bool is_on_heap, const char *name, const midge_options *options,
                           midge_interpreter **net) {
    const midge_string file = build(name);
    if (!is_on_heap)
        return midge_interpreter_create_in(run_memory, sizeof run_memory, file.bytes, file.size,
                                           options, net, &error);
    midge_model *model;
    assert_ok(midge_model_from_bytes(file.bytes, file.size, &model, &error));
    const midge_status status = midge_interpreter_create(model, options, net, &error);
    midge_model_free(model);
    return status;
}

static bool turns_4_into(midge_interpreter *net, float expected) {
    const float *output = midge_output(net, 0).data;
    *(float *)midge_input(net, 0).data = 4;
    assert_ok(midge_invoke(net, &error));
    return output == midge_output(net, 0).data && *output == expected;
}

static void finish(midge_interpreter *net) {
    midge_interpreter_free(net);
    assert_int_equal(script.alive, 0);
}

// Tests -------------------------------------------------------------------------------------------

static void an_instance_lasts_through_resets_and_resizes(void **on_heap) {
    for (size_t i = 0; i < 2; i++) {
        script = (struct script){.factor = 3};
        midge_interpreter *net;
        assert_ok(create(*on_heap, operators[i]->name, &with_operators, &net));
        assert_true(turns_4_into(net, -12));
        midge_reset(net);
        if (*on_heap) {
            assert_ok(midge_interpreter_resize(net, &(midge_shape){1, {5}}, &error));
            assert_int_equal(midge_output(net, 0).bytes, 20);
        }
        assert_true(turns_4_into(net, -12));
        assert_true(script.started == 1 && script.option == (i ? 0 : 0.5));
        finish(net);
    }
}

static void an_operators_reason_is_in_the_error(void **on_heap) {
    midge_interpreter *net;
    script = (struct script){"prepare"};
    assert_fails(create(*on_heap, "Mine", &with_operators, &net), MIDGE_ERROR_MODEL,
                 "node 1 (Mine): prepare");
    script.fails_at = "init";
    assert_ok(create(*on_heap, "Mine", &with_operators, &net));
    assert_fails(midge_invoke(net, &error), MIDGE_ERROR_MODEL, "node 1 (Mine): init");
    script.fails_at = "run";
    assert_fails(midge_invoke(net, &error), MIDGE_ERROR_MODEL, "node 1 (Mine): run");
    finish(net);
}

static void a_plugin_runs_what_it_claims_even_if_midge_lacks_it(void **on_heap) {
    const char *const names[] = {"LEAKY_RELU", "Unknown"};
    for (size_t i = 0; i < 2; i++) {
        script = (struct script){.claimed = names[i], .factor = 3};
        midge_interpreter *net;
        assert_ok(create(*on_heap, names[i], &with_plugin, &net));
        assert_true(turns_4_into(net, -12) && script.option == 0.5 && !*script.warning);
        if (*on_heap)
            assert_ok(midge_interpreter_resize(net, &(midge_shape){1, {2}}, &error));
        assert_int_equal(script.alive, 2);
        finish(net);
    }
}

static bool infer_shapes(void *session, const midge_operation *operation, midge_shape *shapes) {
    (void)session;
    shapes[0] = operation->input(operation, 0).shape;
    return true;
}

static void a_plugins_own_operator_has_new_shapes_only_if_it_tells_them(void **on_heap) {
    midge_plugin shaping = plugin;
    shaping.infer_shapes = infer_shapes;
    midge_options options = {sizeof options, .input_shapes = &(midge_shape){1, {5}},
                             .plugins = (const midge_plugin *[]){&shaping, NULL}};
    script = (struct script){.claimed = "Unknown", .factor = 3};
    midge_interpreter *net;
    assert_ok(create(*on_heap, "Unknown", &options, &net));
    assert_int_equal(midge_output(net, 0).bytes, 20);
    assert_true(turns_4_into(net, -12));
    finish(net);

    shaping.size = offsetof(midge_plugin, infer_shapes); // As in the first release.
    assert_fails(create(*on_heap, "Unknown", &options, &net), MIDGE_ERROR_UNSUPPORTED,
                 "node 1 (Unknown): has an input whose shape is not the file's");
    options.input_shapes = NULL;
    assert_ok(create(*on_heap, "Unknown", &options, &net));
    finish(net);
}

static void midge_takes_over_from_a_plugin_and_says_so(void **on_heap) {
    const char *const stages[] = {NULL, "open", "lower", "run"};
    for (size_t i = 0; i < (*on_heap ? 4u : 3u); i++) {
        script = (struct script){stages[i], i ? "LEAKY_RELU" : NULL, 3};
        midge_interpreter *net;
        assert_ok(create(*on_heap, "LEAKY_RELU", &with_plugin, &net));
        assert_true(turns_4_into(net, -2) && turns_4_into(net, -2));
        assert_contains(script.warning, i ? stages[i] : "\"mine\" has claimed no node");
        finish(net);
    }
    script = (struct script){"lower", "Unknown"};
    midge_interpreter *net;
    assert_fails(create(*on_heap, "Unknown", &with_plugin, &net), MIDGE_ERROR_UNSUPPORTED,
                 "Unknown");
    assert_int_equal(script.alive, 0);
}

static void the_kit_finds_a_plugin_that_is_wrong_or_idle(void **state) {
    (void)state;
    const midge_string file = build("RELU");
    script = (struct script){.claimed = "NEG", .factor = -1.001f};
    assert_ok(midge_test_against_reference(file, &with_plugin, 0.01f, run_memory, sizeof run_memory,
                                           &error));
    assert_fails(midge_test_against_reference(file, &with_plugin, 1e-5f, run_memory,
                                              sizeof run_memory, &error),
                 MIDGE_ERROR_MODEL, "of output 0 differs");
    script.claimed = NULL;
    assert_fails(
        midge_test_against_reference(file, &with_plugin, 1, run_memory, sizeof run_memory, &error),
        MIDGE_ERROR_MODEL, "claimed no node");
    assert_int_equal(script.alive, 0);
}

static void wrong_options_are_refused(void **state) {
    (void)state;
    script = (struct script){NULL};
    const size_t size = sizeof(midge_options);
    const midge_operator *const rows[] = {&midge_op_neg_f32};
    const midge_options options[] = {
        {size, .operators = rows, .operator_count = 1, .custom_operators = operators},
        {size, .operators = rows, .operator_count = 1, .plugins = plugins},
        {size,
         .custom_operators =
             (const midge_custom_operator *[]){&(midge_custom_operator){sizeof mine, "NEG"}, NULL}},
        {size, .plugins = (const midge_plugin *[]){&plugin, &(midge_plugin){0}, NULL}},
        {size,
         .plugins = (const midge_plugin *[]){&plugin, &plugin, &plugin, &plugin, &plugin, NULL}},
    };
    for (size_t i = 0; i < 2 * sizeof options / sizeof options[0]; i++) {
        midge_interpreter *net;
        assert_int_equal(create(i % 2, "NEG", &options[i / 2], &net), MIDGE_ERROR_ARGUMENT);
        assert_int_equal(script.alive, 0);
    }
}

#define IN_BOTH(test) cmocka_unit_test(test), cmocka_unit_test_prestate(test, &script)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_BOTH(an_instance_lasts_through_resets_and_resizes),
        IN_BOTH(an_operators_reason_is_in_the_error),
        IN_BOTH(a_plugin_runs_what_it_claims_even_if_midge_lacks_it),
        IN_BOTH(a_plugins_own_operator_has_new_shapes_only_if_it_tells_them),
        IN_BOTH(midge_takes_over_from_a_plugin_and_says_so),
        cmocka_unit_test(the_kit_finds_a_plugin_that_is_wrong_or_idle),
        cmocka_unit_test(wrong_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
