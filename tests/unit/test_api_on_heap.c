// The public API on the heap. Under AddressSanitizer, these also show that no path leaks.

#include "digits.h"

static midge_interpreter *create(const midge_options *options) {
    midge_interpreter *net;
    assert_ok(midge_interpreter_create(digits.model, options, &net, &error));
    return net;
}

static void assert_refused(const midge_options *options, const char *reason) {
    midge_interpreter *net;
    assert_fails(midge_interpreter_create(digits.model, options, &net, &error),
                 MIDGE_ERROR_ARGUMENT, reason);
    assert_null(net);
}

static void an_interpreter_outlives_the_callers_hold_on_its_model(void **state) {
    (void)state;
    midge_model *model;
    midge_interpreter *net;
    assert_ok(midge_model_open(DIGITS_PATH, &model, &error));
    assert_ok(midge_interpreter_create(model, NULL, &net, &error));
    midge_model_free(model);
    assert_true(tells_0_from_1(net));
    midge_interpreter_free(net);
}

static void tensors_are_described(void **state) {
    (void)state;
    midge_interpreter *net = create(NULL);
    assert_true(midge_input_count(net) == 1 && midge_output_count(net) == 1);
    const midge_tensor input = midge_input(net, 0), output = midge_output(net, 0);
    assert_string_equal(input.name, "image");
    assert_true(input.type == MIDGE_INT8 && input.bytes == PIXELS && input.shape.rank == 4);
    assert_memory_equal(input.data, (int8_t[PIXELS]){0}, PIXELS);
    assert_true(output.scale == 1 / 256.0f && output.zero_point == -128);
    assert_ptr_equal(midge_tensor_at(net, output.index).data, output.data);

    const midge_tensor none[] = {midge_input(net, 1),      midge_output(net, SIZE_MAX),
                                 midge_tensor_at(net, -1), midge_tensor_at(net, INT32_MAX),
                                 midge_input(NULL, 0),     midge_output(NULL, 0),
                                 midge_tensor_at(NULL, 0)};
    for (size_t i = 0; i < sizeof none / sizeof none[0]; i++)
        assert_true(none[i].type == MIDGE_TYPE_NONE && !none[i].data && !none[i].name);
    midge_interpreter_free(net);
}

static int32_t tensors_without_data(const midge_options *options) {
    midge_interpreter *net = create(options);
    assert_true(tells_0_from_1(net));
    int32_t count = 0;
    for (int32_t index = 0; midge_tensor_at(net, index).type; index++)
        count += !midge_tensor_at(net, index).data;
    midge_interpreter_free(net);
    return count;
}

static void tensors_between_layers_have_data_only_if_kept(void **state) {
    (void)state;
    midge_options options = MIDGE_OPTIONS_INIT;
    assert_int_equal(tensors_without_data(&options), 3);
    options.keep_all_tensors = true;
    assert_int_equal(tensors_without_data(&options), 0);
}

static void a_resize_that_fails_changes_nothing(void **state) {
    (void)state;
    midge_interpreter *net = create(NULL);
    assert_ok(midge_interpreter_resize(net, &(midge_shape){4, {2, SIDE, SIDE, 1}}, &error));
    int8_t *pixels = midge_input(net, 0).data;
    draw_digit(1, pixels);
    draw_digit(0, pixels + PIXELS);

    assert_fails(midge_interpreter_resize(net, &(midge_shape){1, {5}}, &error), MIDGE_ERROR_MODEL,
                 "CONV_2D");
    assert_int_equal(error.node, 0);
    assert_ptr_equal(midge_input(net, 0).data, pixels);
    assert_ok(midge_invoke(net, &error));
    const midge_tensor output = midge_output(net, 0);
    assert_int_equal(output.bytes, 2 * DIGITS);
    assert_int_equal(best_digit(output.data), 1);
    assert_int_equal(best_digit((const int8_t *)output.data + DIGITS), 0);
    midge_interpreter_free(net);
}

static void a_cancel_does_not_reach_a_later_invoke(void **state) {
    (void)state;
    midge_interpreter *net = create(NULL);
    midge_cancel(net);
    assert_true(tells_0_from_1(net));
    midge_interpreter_free(net);
}

static void shapes_that_cannot_be_are_named(void **state) {
    (void)state;
    static const struct {
        midge_shape shape;
        midge_status status;
        const char *reason;
    } wrong[] = {
        {{-1}, MIDGE_ERROR_UNSUPPORTED, "has rank -1"},
        {{INT32_MAX}, MIDGE_ERROR_UNSUPPORTED, "the limit is 8"},
        {{4, {1, INT32_MIN, SIDE, 1}}, MIDGE_ERROR_MODEL, "negative extent"},
        {{4, {0, INT32_MAX, INT32_MAX, 1}}, MIDGE_ERROR_UNSUPPORTED, "2 GiB"},
    };
    midge_interpreter *net = create(NULL), *other;
    for (size_t i = 0; i < sizeof wrong / sizeof wrong[0]; i++) {
        const midge_options options = {sizeof options, .input_shapes = &wrong[i].shape};
        assert_fails(midge_interpreter_create(digits.model, &options, &other, &error),
                     wrong[i].status, wrong[i].reason);
        assert_fails(midge_model_buffer_size(digits.model, &options, &(size_t){0}, &error),
                     wrong[i].status, wrong[i].reason);
        assert_fails(midge_interpreter_resize(net, &wrong[i].shape, &error), wrong[i].status,
                     wrong[i].reason);
    }
    assert_fails(midge_interpreter_resize(net, NULL, &error), MIDGE_ERROR_ARGUMENT, "NULL");
    assert_fails(midge_set_strings(net, 0, NULL, 0, &error), MIDGE_ERROR_ARGUMENT, "no input 0");
    assert_true(tells_0_from_1(net));
    midge_interpreter_free(net);
}

static void wrong_strings_leave_the_input_alone(void **state) {
    (void)state;
    uint8_t memory[2048];
    midge_builder *builder = midge_builder_start(memory, sizeof memory);
    midge_builder_tensor(builder, &(midge_test_tensor){MIDGE_STRING, {1, {2}}});
    midge_builder_end_subgraph(builder, MIDGE_TENSORS(0), MIDGE_TENSORS(0));
    midge_interpreter *net = create_from(finish_file(builder), NULL);
    const midge_string words[] = {{"one", 3}, {NULL, 0}, {NULL, 1}, {"", 0}, {"", SIZE_MAX}};
    assert_ok(midge_set_strings(net, 0, words, 2, &error));

    assert_fails(midge_set_strings(net, SIZE_MAX, words, 2, &error), MIDGE_ERROR_ARGUMENT,
                 "there is no input");
    assert_fails(midge_set_strings(net, 0, words, 1, &error), MIDGE_ERROR_ARGUMENT, "not 1");
    assert_fails(midge_set_strings(net, 0, NULL, 2, &error), MIDGE_ERROR_ARGUMENT, "not 0");
    assert_fails(midge_set_strings(net, 0, words + 1, 2, &error), MIDGE_ERROR_ARGUMENT,
                 "string 1 is NULL");
    assert_fails(midge_set_strings(net, 0, words + 3, 2, &error), MIDGE_ERROR_UNSUPPORTED, "2 GiB");
    const midge_tensor input = midge_input(net, 0);
    assert_memory_equal(midge_string_at(&input, 0).bytes, "one", 3);
    assert_null(midge_string_at(&input, 2).bytes);
    assert_null(midge_string_at(&input, SIZE_MAX).bytes);
    midge_interpreter_free(net);
}

static void those_that_share_a_state_are_freed_in_any_order(void **state) {
    (void)state;
    for (int first = 0; first < 3; first++) {
        midge_options options = MIDGE_OPTIONS_INIT;
        midge_interpreter *nets[3];
        for (int i = 0; i < 3; i++)
            options.share_state_with = nets[i] = create(&options);
        for (int i = first; i < first + 3; i++) {
            assert_true(tells_0_from_1(nets[i % 3]));
            midge_interpreter_free(nets[i % 3]);
        }
    }
}

static void bad_options_are_named(void **state) {
    (void)state;
    const size_t size = sizeof(midge_options);
    assert_refused(&(midge_options){0}, "MIDGE_OPTIONS_INIT");
    assert_refused(&(midge_options){size, .backends = "cpu,gpu"}, "\"gpu\"");
    assert_refused(&(midge_options){size, .instruction_set = "mmx"}, "\"mmx\"");
    assert_refused(&(midge_options){size, .signature = "train"}, "\"train\"");
    assert_refused(&(midge_options){size, .threads = 257}, "limit of 256");
    assert_refused(&(midge_options){size, .operators = (const midge_operator *[]){NULL}, 1},
                   "registration 0");
}

static void options_from_a_later_release_work_while_they_are_unset(void **state) {
    (void)state;
    struct {
        midge_options options;
        uint64_t newer;
    } later = {{.size = sizeof later}, 0};
    midge_interpreter_free(create(&later.options));
    assert_ok(midge_model_buffer_size(digits.model, &later.options, &(size_t){0}, &error));
    later.newer = 1;
    assert_refused(&later.options, "does not have");
}

static void options_from_the_first_release_work(void **state) {
    (void)state;
    const midge_options first = {.size = offsetof(midge_options, random_seed)};
    void *exact = exact_copy(&first, first.size);
    midge_interpreter_free(create(exact));
    free(exact);
}

static void files_that_are_not_models_are_named(void **state) {
    (void)state;
    midge_model *model = digits.model;
    assert_fails(midge_model_open("absent.tflite", &model, &error), MIDGE_ERROR_SYSTEM, "absent");
    assert_null(model);
    assert_fails(midge_model_open("examples", &model, &error), MIDGE_ERROR_SYSTEM, "directory");
    assert_fails(midge_model_open("LICENSE", &model, &error), MIDGE_ERROR_MODEL, "LICENSE: ");
    assert_int_equal(midge_model_from_bytes(NULL, 0, &model, NULL), MIDGE_ERROR_MODEL);
}

static void null_is_refused_or_ignored(void **state) {
    (void)state;
    midge_model *model;
    midge_interpreter *net;
    size_t size;
    const midge_status statuses[] = {
        midge_model_open(NULL, &model, NULL),
        midge_model_open(DIGITS_PATH, NULL, NULL),
        midge_model_from_bytes(NULL, 1, &model, NULL),
        midge_model_from_bytes(digits.bytes, digits.size, NULL, NULL),
        midge_model_buffer_size(NULL, NULL, &size, NULL),
        midge_model_buffer_size(digits.model, NULL, NULL, NULL),
        midge_interpreter_create(NULL, NULL, &net, NULL),
        midge_interpreter_create(digits.model, NULL, NULL, NULL),
        midge_interpreter_create_in(NULL, 0, digits.bytes, digits.size, NULL, &net, NULL),
        midge_interpreter_resize(NULL, &(midge_shape){0}, NULL),
        midge_set_strings(NULL, 0, NULL, 0, NULL),
        midge_invoke(NULL, NULL),
        midge_invoke_profiled(NULL, NULL, NULL),
        midge_invoke_profiled(NULL, &(midge_profiler){NULL}, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof statuses[0]; i++)
        assert_int_equal(statuses[i], MIDGE_ERROR_ARGUMENT);
    assert_null(midge_model_signature(NULL, 0));
    assert_null(midge_model_signature(digits.model, SIZE_MAX));
    assert_true(midge_input_count(NULL) == 0 && midge_output_count(NULL) == 0);
    assert_string_equal(midge_type_name((midge_type)-1), "unknown");
    assert_null(midge_string_at(NULL, 0).bytes);
    midge_cancel(NULL);
    midge_reset(NULL);
    midge_interpreter_free(NULL);
    midge_model_free(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interpreter_outlives_the_callers_hold_on_its_model),
        cmocka_unit_test(tensors_are_described),
        cmocka_unit_test(tensors_between_layers_have_data_only_if_kept),
        cmocka_unit_test(a_resize_that_fails_changes_nothing),
        cmocka_unit_test(a_cancel_does_not_reach_a_later_invoke),
        cmocka_unit_test(shapes_that_cannot_be_are_named),
        cmocka_unit_test(wrong_strings_leave_the_input_alone),
        cmocka_unit_test(those_that_share_a_state_are_freed_in_any_order),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(options_from_a_later_release_work_while_they_are_unset),
        cmocka_unit_test(options_from_the_first_release_work),
        cmocka_unit_test(files_that_are_not_models_are_named),
        cmocka_unit_test(null_is_refused_or_ignored),
    };
    return cmocka_run_group_tests(tests, load_digits, free_digits);
}
