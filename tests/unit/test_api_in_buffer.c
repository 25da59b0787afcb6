// The public API in a caller's buffer, as firmware uses it.

#include "digits.h"

#include <midge/operators.h>

static const midge_operator *const rows[] = {&midge_op_conv_2d_q8, &midge_op_fully_connected_q8,
                                             &midge_op_softmax_q8};
static const midge_options firmware = {sizeof firmware, .operators = rows, .operator_count = 3,
                                       .overwrite_inputs = true};
static uint64_t ample[1 << 13];

static midge_status create(void *buffer, size_t size, const midge_options *options,
                           midge_interpreter **net) {
    return midge_interpreter_create_in(buffer, size, digits.bytes, digits.size, options, net,
                                       &error);
}

static size_t size_for(const midge_options *options) {
    size_t size = 0;
    assert_ok(midge_model_buffer_size(digits.model, options, &size, &error));
    return size;
}

// Tries a buffer full of garbage that starts `offset` bytes past an aligned address.
static midge_status try_size(size_t size, size_t offset, const midge_options *options) {
    uint8_t *block = memset(exact_block(offset + size), 0xA5, offset + size);
    midge_interpreter *net;
    const midge_status status = create(block + offset, size, options, &net);
    assert_true(status == MIDGE_OK ? tells_0_from_1(net) : net == NULL);
    midge_interpreter_free(net);
    free(block);
    return status;
}

static void every_smaller_buffer_is_refused_with_a_true_figure(void **state) {
    const size_t needed = size_for(*state);
    assert_ok(try_size(needed, 0, *state));
    for (size_t size = 0; size < needed; size += 7) {
        assert_fails(try_size(size, 0, *state), MIDGE_ERROR_MEMORY, "needs");
        assert_in_range(error.bytes_needed, error.bytes_are_exact ? needed : size + 1, needed);
        assert_int_equal(strstr(error.message, "at least") == NULL, error.bytes_are_exact);
    }
}

static void an_unaligned_buffer_needs_only_what_it_skips(void **state) {
    (void)state;
    for (size_t offset = 0; offset < 8; offset++) {
        const size_t needed = size_for(&firmware) + (8 - offset) % 8;
        assert_ok(try_size(needed, offset, &firmware));
        assert_int_equal(try_size(needed - 1, offset, &firmware), MIDGE_ERROR_MEMORY);
        assert_true(error.bytes_are_exact && error.bytes_needed == needed);
        assert_int_equal(try_size(1, offset, &firmware), MIDGE_ERROR_MEMORY);
    }
}

static void the_model_may_be_at_any_address(void **state) {
    (void)state;
    for (size_t offset = 0; offset < 8; offset++) {
        uint8_t *block = exact_block(offset + digits.size);
        memcpy(block + offset, digits.bytes, digits.size);
        midge_interpreter *net;
        assert_ok(midge_interpreter_create_in(ample, sizeof ample, block + offset, digits.size,
                                              &firmware, &net, &error));
        assert_true(tells_0_from_1(net));
        free(block);
    }
}

static void missing_rows_are_all_named(void **state) {
    (void)state;
    midge_options options = firmware;
    options.operator_count = 1;
    assert_fails(try_size(sizeof ample, 0, &options), MIDGE_ERROR_UNSUPPORTED, "FULLY_CONNECTED");
    assert_contains(error.message, "SOFTMAX");
}

static void what_needs_a_heap_is_refused(void **state) {
    (void)state;
    midge_interpreter *net, *other;
    assert_ok(create(ample, sizeof ample, NULL, &net));
    const midge_shape shape = midge_input(net, 0).shape;
    assert_fails(midge_interpreter_resize(net, &shape, &error), MIDGE_ERROR_ARGUMENT,
                 "input_shapes");

    const size_t size = sizeof(midge_options);
    const midge_options options[] = {
        {size, .threads = 2}, {size, .keep_all_tensors = true}, {size, .share_state_with = net}};
    for (size_t i = 0; i < sizeof options / sizeof options[0]; i++)
        assert_fails(try_size(sizeof ample, 0, &options[i]), MIDGE_ERROR_ARGUMENT, "on the heap");
    assert_fails(midge_interpreter_create(digits.model, &options[2], &other, &error),
                 MIDGE_ERROR_ARGUMENT, "on the heap");
}

static void interpreters_share_activations(void **state) {
    (void)state;
    midge_options options = {sizeof options, .backends = "mcu", .overwrite_inputs = true};
    const size_t alone[] = {size_for(&firmware), size_for(&options)};
    midge_interpreter *first, *second, *third;
    assert_ok(create(ample, sizeof ample, &firmware, &first));
    options.share_activations_with = first;
    const size_t size = size_for(&options);
    assert_in_range(size, alone[0] + 1, alone[0] + alone[1] - 1000);

    for (size_t spare = 0; spare <= 8; spare += 8) {
        uint8_t *buffer = memset(exact_block(size - 8 + spare), 0xA5, size - 8 + spare);
        assert_ok(create(buffer, size - 8 + spare, &firmware, &first));
        options.share_activations_with = first;
        assert_int_equal(create(buffer, size - 8 + spare, &options, &second),
                         spare ? MIDGE_OK : MIDGE_ERROR_MEMORY);
        assert_true(spare ? tells_0_from_1(second) : error.bytes_needed == size);
        assert_true(tells_0_from_1(first));
        assert_true(!spare || tells_0_from_1(second));

        assert_fails(create(ample, sizeof ample, &options, &third), MIDGE_ERROR_ARGUMENT,
                     "another buffer");
        assert_fails(create(buffer, size - 16, &options, &third), MIDGE_ERROR_ARGUMENT,
                     "another size");
        assert_fails(midge_interpreter_create(digits.model, &options, &third, &error),
                     MIDGE_ERROR_ARGUMENT, "in a buffer");
        free(buffer);
    }
}

typedef struct {
    uint64_t now;
    int32_t next_node;
    const char *last_kernel;
} stopwatch;

static uint64_t tick(void *user) {
    return ((stopwatch *)user)->now += 7;
}

static void take_report(void *user, int32_t node, const char *kernel, uint64_t ticks) {
    stopwatch *watch = user;
    assert_int_equal(node, watch->next_node++);
    assert_int_equal(ticks, 7);
    watch->last_kernel = kernel;
    watch->now += 1000; // The next step must not be charged with this.
}

static void the_profiler_times_each_step_with_the_callers_clock(void **state) {
    (void)state;
    midge_interpreter *net;
    assert_ok(create(ample, sizeof ample, &firmware, &net));
    stopwatch watch = {UINT64_MAX - 10};
    assert_ok(midge_invoke_profiled(net, &(midge_profiler){tick, take_report, &watch}, &error));
    assert_true(watch.next_node >= 3);
    assert_string_equal(watch.last_kernel, "softmax_q8");
    assert_fails(midge_invoke_profiled(net, &(midge_profiler){tick}, &error), MIDGE_ERROR_ARGUMENT,
                 "NULL");
}

// Returns whether it ran. Takes the bytes.
static bool runs_or_is_refused(uint8_t *bytes, size_t size, const midge_options *options) {
    midge_interpreter *net;
    error.message[0] = '\0';
    const bool runs =
        !midge_interpreter_create_in(ample, sizeof ample, bytes, size, options, &net, &error) &&
        !midge_invoke(net, &error);
    assert_true(runs || error.message[0]);
    free(bytes);
    return runs;
}

static void a_truncated_model_is_refused(void **state) {
    (void)state;
    // The last few bytes may be padding.
    for (size_t size = 0; size + 4 < digits.size; size++)
        assert_false(runs_or_is_refused(exact_copy(digits.bytes, size), size, &firmware));
}

static void a_damaged_model_runs_or_is_refused(void **state) {
    uint64_t seed = 1;
    int refused = 0;
    for (int trial = 0; trial < 4000; trial++) {
        uint8_t *bytes = exact_copy(digits.bytes, digits.size);
        for (int flips = 0; flips <= trial % 8; flips++) {
            const size_t bit = random_bits(&seed) % (8 * digits.size);
            bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
        refused += !runs_or_is_refused(bytes, digits.size, *state);
    }
    assert_in_range(refused, 100, 3900);
}

int main(void) {
    midge_options few_rows = firmware, defaults = MIDGE_OPTIONS_INIT;
    midge_options rolling = {sizeof rolling, "mcu", .overwrite_inputs = true,
                             .max_tensor_bytes = 1};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_smaller_buffer_is_refused_with_a_true_figure, &few_rows),
        cmocka_unit_test_prestate(every_smaller_buffer_is_refused_with_a_true_figure, &defaults),
        cmocka_unit_test(an_unaligned_buffer_needs_only_what_it_skips),
        cmocka_unit_test(the_model_may_be_at_any_address),
        cmocka_unit_test(missing_rows_are_all_named),
        cmocka_unit_test(what_needs_a_heap_is_refused),
        cmocka_unit_test(interpreters_share_activations),
        cmocka_unit_test(the_profiler_times_each_step_with_the_callers_clock),
        cmocka_unit_test(a_truncated_model_is_refused),
        cmocka_unit_test_prestate(a_damaged_model_runs_or_is_refused, &few_rows),
        cmocka_unit_test_prestate(a_damaged_model_runs_or_is_refused, &defaults),
        cmocka_unit_test_prestate(a_damaged_model_runs_or_is_refused, &rolling),
    };
    return cmocka_run_group_tests(tests, load_digits, free_digits);
}
