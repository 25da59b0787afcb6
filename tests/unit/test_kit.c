// The test kit: the models that it builds, and what it says of them.

#include "api.h"

#include "format/tflite.h"
#include "midge/flexbuffer.h"

static uint8_t file_memory[8192], run_memory[1 << 15];

static midge_interpreter *finish(midge_builder *builder, const midge_options *options) {
    const midge_string file = finish_file(builder);
    midge_interpreter *net;
    assert_ok(midge_interpreter_create_in(run_memory, sizeof run_memory, file.bytes, file.size,
                                          options, &net, &error));
    return net;
}

static float first_output(midge_interpreter *net) {
    float values[8];
    assert_ok(midge_invoke(net, &error));
    const midge_tensor output = midge_output(net, 0);
    midge_test_read(&output, values);
    return values[0];
}

static void set_input(midge_interpreter *net, size_t position, float value) {
    const midge_tensor input = midge_input(net, position);
    midge_test_write(&input, &value);
}

static void a_quantised_convolution_is_close_to_the_real_one(void **state) {
    (void)state;
    const midge_test_tensor tensors[] = {
        {MIDGE_INT8,
         {4, {1, 1, 3, 2}},
         (const float[]){1, 2, 100, 100, -1, 3},
         .scale = 0.05f,
         .zero_point = -20},
        {MIDGE_INT8,
         {4, {2, 1, 1, 2}},
         (const float[]){1, -0.5f, 0.01f, 0.02f},
         true,
         .scaling = MIDGE_SCALED_BY_CHANNEL},
        {MIDGE_INT32,
         {1, {2}},
         (const float[]){0.25f, 1},
         true,
         .scaling = MIDGE_SCALED_AS_BIAS,
         .bias_weights = 1},
        {MIDGE_INT8,
         {4, {1, 1, 2, 2}},
         (const float[]){0.25f, 1.05f, -2.25f, 1.05f},
         .scaling = MIDGE_SCALED_TO_VALUES},
    };
    const midge_test_node node = {"CONV_2D", MIDGE_TENSORS(0, 1, 2), MIDGE_TENSORS(3),
                                  OPTIONS({"stride_w", 2}, {"stride_h", 1}, {"padding", 1}),
                                  "Conv2DOptions"};
    midge_interpreter *net;
    assert_ok(midge_test_operator(&node, tensors, 4, NULL, run_memory + 1, sizeof run_memory - 1,
                                  &net, &error));
    assert_ok(midge_invoke(net, &error));
    const midge_tensor output = midge_output(net, 0);
    assert_float_equal(output.scale, 3.3f / 255, 1e-7f);
    assert_int_equal(output.zero_point, 46);
    float found[4];
    midge_test_read(&output, found);
    for (size_t i = 0; i < 4; i++)
        assert_float_equal(found[i], tensors[3].values[i], 0.03f);
}

static const midge_test_tensor number = {MIDGE_FLOAT32, {1, {1}}};

static void branches_are_further_subgraphs(void **state) {
    (void)state;
    midge_builder *builder = midge_builder_start(file_memory, sizeof file_memory);
    const int32_t flag = midge_builder_tensor(builder, &(midge_test_tensor){MIDGE_BOOL, {1, {1}}});
    const int32_t x = midge_builder_tensor(builder, &number),
                  y = midge_builder_tensor(builder, &number);
    midge_builder_node(
        builder, &(midge_test_node){"IF", MIDGE_TENSORS(flag, x), MIDGE_TENSORS(y),
                                    OPTIONS({"then_subgraph_index", 1}, {"else_subgraph_index", 2}),
                                    "IfOptions"});
    midge_builder_end_subgraph(builder, MIDGE_TENSORS(flag, x), MIDGE_TENSORS(y));
    for (int branch = 0; branch < 2; branch++) {
        midge_builder_tensor(builder, &number);
        midge_builder_tensor(builder, &number);
        midge_builder_node(builder,
                           &(midge_test_node){"LEAKY_RELU", MIDGE_TENSORS(0), MIDGE_TENSORS(1),
                                              OPTIONS({"alpha", branch ? 0.25 : 0.5}),
                                              "LeakyReluOptions"});
        midge_builder_end_subgraph(builder, MIDGE_TENSORS(0), MIDGE_TENSORS(1));
    }
    midge_interpreter *net = finish(builder, NULL);
    set_input(net, 1, -8);
    assert_true(first_output(net) == -2);
    set_input(net, 0, 1);
    assert_true(first_output(net) == -4);
}

static void a_variable_keeps_its_value(void **state) {
    (void)state;
    const midge_test_tensor one = {MIDGE_FLOAT32, {2, {1, 1}}, (const float[]){1}, true};
    const midge_test_tensor tensors[] = {
        {MIDGE_FLOAT32, {2, {1, 1}}, (const float[]){2}},
        one,
        one,
        {MIDGE_FLOAT32, {1, {1}}, (const float[]){0}, true},
        {MIDGE_FLOAT32, {2, {1, 1}}, .is_variable = true},
        {MIDGE_FLOAT32},
    };
    const midge_test_node node = {"RNN", MIDGE_TENSORS(0, 1, 2, 3, 4), MIDGE_TENSORS(5)};
    midge_interpreter *net;
    assert_ok(
        midge_test_operator(&node, tensors, 6, NULL, run_memory, sizeof run_memory, &net, &error));
    assert_true(first_output(net) == 2);
    assert_true(first_output(net) == 4);
}

static void lists_and_offline_plans_reach_the_file(void **state) {
    (void)state;
    midge_builder *builder = midge_builder_start(file_memory, sizeof file_memory);
    midge_builder_tensor(builder, &(midge_test_tensor){MIDGE_INT8, {1, {6}}});
    midge_builder_tensor(builder, &(midge_test_tensor){MIDGE_INT8, {2, {3, 2}}});
    midge_builder_node(builder, &(midge_test_node){"RESHAPE", MIDGE_TENSORS(0), MIDGE_TENSORS(1),
                                                   OPTIONS({"new_shape", 3}, {"new_shape", 2}),
                                                   "ReshapeOptions"});
    midge_builder_end_subgraph(builder, MIDGE_TENSORS(0), MIDGE_TENSORS(1));
    midge_builder_offline_plan(builder, MIDGE_TENSORS(0, 100));
    const midge_interpreter *net = finish(
        builder, &(midge_options){sizeof(midge_options), "reference", .overwrite_inputs = true});
    assert_int_equal(midge_output(net, 0).shape.dims[1], 2);
    assert_ptr_equal(midge_output(net, 0).data, (char *)midge_input(net, 0).data + 100);
}

static void a_custom_operators_options_are_a_flexbuffer(void **state) {
    (void)state;
    midge_builder *builder = midge_builder_start(file_memory, sizeof file_memory);
    midge_builder_node(builder,
                       &(midge_test_node){"Mine", .options = OPTIONS({"z", -7}, {"list", 1},
                                                                     {"list", 2.5}, {"a", 0.5})});
    midge_builder_end_subgraph(builder, (midge_test_list){NULL}, (midge_test_list){NULL});
    const midge_string bytes = finish_file(builder);
    midge_file file;
    assert_ok(midge_file_read(bytes.bytes, bytes.size, &file, &error));
    const midge_subgraph subgraph = midge_file_subgraph(file, 0);
    const midge_file_node node = midge_file_node_at(&subgraph, 0);
    const midge_vector options = midge_file_custom_options(file, &node);
    const midge_flex map =
        midge_flex_root((midge_string){(const char *)options.items, options.count});
    const midge_flex values[] = {midge_flex_at(map, 0),
                                 midge_flex_at(midge_flex_find(map, "list"), 1),
                                 midge_flex_find(map, "z")};
    for (size_t i = 0; i < 3; i++) {
        double value;
        assert_true(midge_flex_real(values[i], &value));
        assert_true(value == ((const double[]){0.5, 2.5, -7})[i]);
    }
}

static void the_first_fault_is_kept(void **state) {
    (void)state;
    static const struct {
        midge_test_tensor tensor;
        const char *reason;
    } faults[] = {
        {{MIDGE_TYPE_NONE}, "no valid type"},
        {{(midge_type)99}, "no valid type"},
        {{MIDGE_INT8, {9}}, "no valid type"},
        {{MIDGE_INT8, {1, {-1}}}, "no valid type"},
        {{MIDGE_INT8, .is_constant = true}, "needs values"},
        {{MIDGE_STRING, .is_constant = true}, "floats cannot fill"},
        {{MIDGE_INT8, .scaling = MIDGE_SCALED_BY_CHANNEL}, "no such axis"},
        {{MIDGE_INT32, .scaling = MIDGE_SCALED_AS_BIAS}, "have no scales"},
        {{MIDGE_INT8}, "strides is not a number in the node's options_table"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++) {
        midge_builder *builder = midge_builder_start(file_memory, sizeof file_memory);
        midge_builder_tensor(builder, &faults[i].tensor);
        midge_builder_node(
            builder,
            &(midge_test_node){"CONV_2D", .options = OPTIONS({"strides", 1}), "Conv2DOptions"});
        assert_fails(midge_builder_finish(builder, &(midge_string){NULL}, &error),
                     MIDGE_ERROR_ARGUMENT, faults[i].reason);
    }
}

static void null_and_wrong_numbers_are_refused(void **state) {
    (void)state;
    const size_t size = sizeof run_memory;
    const midge_test_node nodes[] = {{"NEG", {NULL, 1}}, {NULL}, {"NEG", MIDGE_TENSORS(5)}};
    const char *const reasons[] = {"is NULL, but has a count", "has no name", "tensor 5"};
    midge_interpreter *net;
    for (size_t i = 0; i < 3; i++) {
        assert_true(
            midge_test_operator(&nodes[i], &number, 1, NULL, run_memory, size, &net, &error));
        assert_contains(error.message, reasons[i]);
    }

    midge_builder *builders[3];
    for (size_t i = 0; i < 3; i++)
        builders[i] = midge_builder_start(file_memory + 2048 * i, 2048);
    assert_int_equal(midge_builder_tensor(builders[0], NULL), -1);
    midge_builder_node(builders[1], NULL);
    midge_builder_offline_plan(builders[2], (midge_test_list){NULL, 1});
    midge_string file;
    const midge_status statuses[] = {
        midge_builder_finish(builders[0], &file, NULL),
        midge_builder_finish(builders[1], &file, NULL),
        midge_builder_finish(builders[2], &file, NULL),
        midge_builder_finish(NULL, NULL, NULL),
        midge_test_operator(NULL, &number, 1, NULL, run_memory, size, &net, NULL),
        midge_test_operator(nodes, NULL, 1, NULL, run_memory, size, &net, NULL),
        midge_test_operator(nodes, &number, 1, NULL, run_memory, size, NULL, NULL),
        midge_test_against_reference((midge_string){NULL}, NULL, 0, run_memory, size, NULL),
        midge_test_against_reference((midge_string){"", 0}, NULL, 0, NULL, size, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof statuses[0]; i++)
        assert_int_equal(statuses[i], MIDGE_ERROR_ARGUMENT);

    float value = 7;
    midge_test_read(NULL, &value);
    midge_test_write(&(midge_tensor){.type = MIDGE_FLOAT32, .data = &value}, NULL);
    assert_true(value == 7);
}

static void memory_of_any_size_is_used_or_refused(void **state) {
    (void)state;
    const midge_test_tensor tensors[] = {
        {MIDGE_INT8, {1, {2}}, (const float[]){1, 2}, .scaling = MIDGE_SCALED_TO_VALUES},
        {MIDGE_FLOAT32}};
    const midge_test_node node = {"DEQUANTIZE", MIDGE_TENSORS(0), MIDGE_TENSORS(1)};
    midge_status status = MIDGE_ERROR_MEMORY;
    for (size_t size = 0; status == MIDGE_ERROR_MEMORY; size++) {
        void *memory = exact_block(size);
        midge_interpreter *net;
        status = midge_test_operator(&node, tensors, 2, NULL, memory, size, &net, &error);
        if (status == MIDGE_OK)
            assert_float_equal(first_output(net), 1, 0.01f);
        free(memory);
    }
    assert_ok(status);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quantised_convolution_is_close_to_the_real_one),
        cmocka_unit_test(branches_are_further_subgraphs),
        cmocka_unit_test(a_variable_keeps_its_value),
        cmocka_unit_test(lists_and_offline_plans_reach_the_file),
        cmocka_unit_test(a_custom_operators_options_are_a_flexbuffer),
        cmocka_unit_test(the_first_fault_is_kept),
        cmocka_unit_test(null_and_wrong_numbers_are_refused),
        cmocka_unit_test(memory_of_any_size_is_used_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
