// Inputs that nothing writes, which a compiler such as Vela gives its operator as working memory.

#include "api.h"

#include <midge/custom.h>
#include <midge/plugin.h>

#include "os/os.h"

static uint8_t file_memory[4096], run_memory[1 << 18];

// A mock of the accelerator -----------------------------------------------------------------------

static struct {
    ptrdiff_t input; // From the start of the scratch.
    ptrdiff_t output;
} seen;

// The last three inputs are two of scratch, and the data. It adds 1 to the first element.
static const char *accelerate(const midge_tensor *last_inputs, const midge_tensor *output) {
    const int8_t first = *(const int8_t *)last_inputs[2].data;
    memset(last_inputs[0].data, 77, last_inputs[0].bytes);
    memset(last_inputs[1].data, 77, last_inputs[1].bytes);
    *(int8_t *)output->data = (int8_t)(first + 1);
    seen.input = (const char *)last_inputs[2].data - (const char *)last_inputs->data;
    seen.output = (const char *)output->data - (const char *)last_inputs->data;
    return NULL;
}

static const char *run_operator(const midge_custom_call *call) {
    return accelerate(call->inputs + call->input_count - 3, call->outputs);
}

static bool claims(void *session, const midge_operation *operation) {
    (void)session;
    return operation->is_custom;
}

static const char *lower(void *session, const midge_plugin_partition *partition, void **program) {
    *program = session;
    assert_true(partition->input_count == 3 && partition->output_count == 1);
    return NULL;
}

static const char *run_program(void *program, const midge_tensor *inputs,
                               const midge_tensor *outputs) {
    (void)program;
    return accelerate(inputs, outputs);
}

static const midge_custom_operator mock = {sizeof mock, "ethos-u", .run = run_operator};
static const midge_plugin plugin = {sizeof plugin, "mock", NULL, claims, lower, run_program};
static const midge_custom_operator *const operators[] = {&mock, NULL};
static const midge_plugin *const plugins[] = {&plugin, NULL};

static const midge_options with_operator = {sizeof(midge_options), .custom_operators = operators};
static const midge_options with_plugin = {sizeof(midge_options), .plugins = plugins};
static const midge_options as_planned = {sizeof(midge_options), "mcu", .overwrite_inputs = true,
                                         .custom_operators = operators};

// Models ------------------------------------------------------------------------------------------

enum { X, SCRATCH, FAST_SCRATCH, FIRST, SECOND, Y, TENSOR_COUNT };

// MAXIMUM(x, name(name(x))). Both nodes have the same scratch, and `x` is live across them.
static midge_string build(const char *name, midge_test_list offsets) {
    midge_builder *builder = midge_builder_start(file_memory, sizeof file_memory);
    for (int i = 0; i < TENSOR_COUNT; i++) {
        const int32_t bytes = i == SCRATCH || i == FAST_SCRATCH ? 64 : 8;
        midge_builder_tensor(builder, &(midge_test_tensor){MIDGE_INT8, {1, {bytes}}, .scale = 1});
    }
    const midge_test_node nodes[] = {
        {name, MIDGE_TENSORS(SCRATCH, FAST_SCRATCH, X), MIDGE_TENSORS(FIRST)},
        {name, MIDGE_TENSORS(SCRATCH, FAST_SCRATCH, FIRST), MIDGE_TENSORS(SECOND)},
        {"MAXIMUM", MIDGE_TENSORS(X, SECOND), MIDGE_TENSORS(Y)},
    };
    for (size_t i = 0; i < 3; i++)
        midge_builder_node(builder, &nodes[i]);
    midge_builder_end_subgraph(builder, MIDGE_TENSORS(X), MIDGE_TENSORS(Y));
    if (offsets.count)
        midge_builder_offline_plan(builder, offsets);
    return finish_file(builder);
}

static const midge_test_list no_plan = {NULL, 0};

static midge_status create_in_buffer(midge_string file, const midge_options *options,
                                     midge_interpreter **net) {
    return midge_interpreter_create_in(run_memory, sizeof run_memory, file.bytes, file.size,
                                       options, net, &error);
}

static void assert_adds_and_free(midge_interpreter *net, int added) {
    *(int8_t *)midge_input(net, 0).data = 5;
    assert_ok(midge_invoke(net, &error));
    assert_int_equal(*(const int8_t *)midge_output(net, 0).data, 5 + added);
    midge_interpreter_free(net);
}

static void assert_adds(midge_string file, const midge_options *options, int added) {
    midge_interpreter *net;
    assert_ok(create_in_buffer(file, options, &net));
    assert_adds_and_free(net, added);
}

// Tests -------------------------------------------------------------------------------------------

static void scratch_is_apart_from_all_that_is_live(void **state) {
    (void)state;
    const midge_string file = build("ethos-u", no_plan);
    midge_options keeping = with_operator;
    keeping.keep_all_tensors = true;
    assert_adds(file, &with_operator, 2);
    assert_adds(file, &as_planned, 2);
    assert_adds_and_free(create_from(file, &with_operator), 2);
    assert_adds_and_free(create_from(file, &keeping), 2);
}

static void the_plan_holds_inside_the_scratch_with_any_options(void **state) {
    (void)state;
    const midge_options options[] = {
        with_operator,
        {sizeof(midge_options), "mcu", .custom_operators = operators},
        {sizeof(midge_options), "reference", .overwrite_inputs = true,
         .custom_operators = operators},
        {sizeof(midge_options), "mcu", .max_tensor_bytes = 4, .custom_operators = operators},
    };
    const midge_string file = build("ethos-u", MIDGE_TENSORS(64, 0, 0, 16, 32, 72));
    for (size_t i = 0; i < 2 * sizeof options / sizeof options[0]; i++) {
        seen.input = seen.output = -1;
        if (i % 2)
            assert_adds(file, &options[i / 2], 2);
        else
            assert_adds_and_free(create_from(file, &options[i / 2]), 2);
        assert_true(seen.input == 16 && seen.output == 32);
    }
}

static void a_tensor_inside_the_scratch_cannot_be_resized(void **state) {
    (void)state;
    const midge_string file = build("ethos-u", MIDGE_TENSORS(0, 0, 0, 16, 32, 72));
    midge_interpreter *net = create_from(file, &with_operator);
    assert_fails(midge_interpreter_resize(net, &(midge_shape){1, {1}}, &error),
                 MIDGE_ERROR_UNSUPPORTED, "the offline memory plan has room for 8");
    midge_interpreter_free(net);
}

// The two nodes are one partition, which has each scratch tensor once.
static void a_plugin_has_scratch_among_its_inputs(void **state) {
    (void)state;
    const midge_string file = build("ethos-u", no_plan);
    assert_adds(file, &with_plugin, 1);
    assert_adds_and_free(create_from(file, &with_plugin), 1);
}

static void a_builtin_has_no_scratch_inputs(void **state) {
    (void)state;
    midge_interpreter *net;
    assert_fails(create_in_buffer(build("CONCATENATION", no_plan), &with_operator, &net),
                 MIDGE_ERROR_MODEL, "no earlier node writes it");
}

static void an_offline_plan_may_put_tensors_inside_the_scratch(void **state) {
    (void)state;
    assert_adds(build("ethos-u", MIDGE_TENSORS(64, 0, 0, 16, 32, 72)), &as_planned, 2);
    assert_true(seen.input == 16 && seen.output == 32);
}

static void an_output_may_replace_only_an_input_that_is_finished_with(void **state) {
    (void)state;
    assert_adds(build("ethos-u", MIDGE_TENSORS(64, 0, 0, 16, 16, 72)), &as_planned, 2);
    assert_true(seen.input == 16 && seen.output == 16);

    const midge_test_list wrong[] = {MIDGE_TENSORS(16, 0, 0, 16, 32, 72),
                                     MIDGE_TENSORS(64, 0, 0, 16, 16, 20)};
    for (size_t i = 0; i < 2; i++) {
        midge_interpreter *net;
        assert_fails(create_in_buffer(build("ethos-u", wrong[i]), &as_planned, &net),
                     MIDGE_ERROR_MODEL, "offline memory plan");
    }
}

// Its input, its output and both scratch tensors of 74,464 bytes all have the offset 0.
static void a_model_from_vela_runs_where_it_was_planned(void **state) {
    (void)state;
    midge_mapping mapping;
    assert_ok(
        midge_os_map(corpus_path("refuse/refuse_vela_person_detect.tflite"), &mapping, &error));
    const midge_string file = {mapping.bytes, mapping.size};
    const midge_options *const options[] = {
        &with_operator, &with_plugin,
        &(midge_options){sizeof(midge_options), "mcu", .custom_operators = operators}, &as_planned};
    for (size_t i = 0; i < sizeof options / sizeof options[0]; i++) {
        assert_adds_and_free(create_from(file, options[i]), 1);
        assert_true(seen.input == 0 && seen.output == 0);
        assert_adds(file, options[i], 1);
        assert_true(seen.input == 0 && seen.output == 0);
    }
    assert_in_range(error.bytes_needed, 74464, 74464 + 2048);
    midge_os_unmap(mapping);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scratch_is_apart_from_all_that_is_live),
        cmocka_unit_test(the_plan_holds_inside_the_scratch_with_any_options),
        cmocka_unit_test(a_tensor_inside_the_scratch_cannot_be_resized),
        cmocka_unit_test(a_plugin_has_scratch_among_its_inputs),
        cmocka_unit_test(a_builtin_has_no_scratch_inputs),
        cmocka_unit_test(an_offline_plan_may_put_tensors_inside_the_scratch),
        cmocka_unit_test(an_output_may_replace_only_an_input_that_is_finished_with),
        cmocka_unit_test(a_model_from_vela_runs_where_it_was_planned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
