// The heap stays flat however long an interpreter is used, and grows no faster than the model.

#include "api.h"

#include <midge/binding.h>
#include <midge/delegate.h>

#include "heap.h"
#include "models.h"

static const midge_options with_sum = {sizeof with_sum, .custom_operators = sum_operators};

static void resize(midge_interpreter *net, int32_t length) {
    midge_shape shape = midge_input(net, 0).shape;
    shape.dims[0] = length;
    assert_ok(midge_interpreter_resize(net, &shape, &error));
}

// Invokes -----------------------------------------------------------------------------------------

static void a_million_invokes_allocate_nothing(void **state) {
    (void)state;
    midge_interpreter *net = create_from(delay_model(), NULL);
    const size_t requests = heap.requests;
    for (int i = 0; i < 1000000; i++)
        assert_ok(midge_invoke(net, &error));
    assert_int_equal(heap.requests, requests);
    midge_interpreter_free(net);
}

// The inputs go round a cycle, so that the shapes which depend on them change.
static void invoke_in_turn(midge_interpreter *net, int count) {
    for (int i = 0; i < count; i++) {
        const midge_tensor input = midge_input(net, 0);
        const midge_string word = {"abcd", (size_t)i % 5};
        if (input.type == MIDGE_STRING)
            assert_ok(
                midge_set_strings(net, 0, (midge_string[]){word, word, word, word}, 4, &error));
        for (int k = 0; input.type == MIDGE_FLOAT32 && k < 4; k++)
            ((float *)input.data)[k] = k < i % 5 ? 100 : -100;
        assert_ok(midge_invoke(net, &error));
        if (i % 5 == 2)
            midge_reset(net);
    }
}

static void invokes_that_plan_as_they_go_keep_nothing(void **state) {
    (void)state;
    model_builder *const builders[] = {where_model, growing_model, table_model};
    for (size_t i = 0; i < sizeof builders / sizeof builders[0]; i++) {
        midge_interpreter *net = create_from(builders[i](), NULL);
        invoke_in_turn(net, 5);
        const size_t level = heap.live_bytes;
        invoke_in_turn(net, 2000);
        assert_int_equal(heap.live_bytes, level);
        midge_interpreter_free(net);
    }
}

// Resizes -----------------------------------------------------------------------------------------

// Half of them go round a cycle of lengths, and the others each have a length that is new. The
// heap is measured once the cache of earlier plans has filled.
static void assert_flat_over_resizes(midge_string file, const midge_options *options, int count) {
    enum { CYCLE = 7, FILLING = 140 };
    midge_interpreter *net = create_from(file, options);
    size_t level = 0;
    for (int i = 1; i <= FILLING + count; i++) {
        const int32_t length = i % 2 ? CYCLE + i / 2 : 1 + i / 2 % CYCLE;
        resize(net, length);
        if (length > 1 || i <= FILLING)
            continue;
        assert_ok(midge_invoke(net, &error));
        level = level ? level : heap.live_bytes;
        assert_int_equal(heap.live_bytes, level);
    }
    assert_true(level > 0);
    midge_interpreter_free(net);
}

static void resizes_keep_no_old_state(void **state) {
    (void)state;
    assert_flat_over_resizes(delay_model(), NULL, 10000);
    assert_flat_over_resizes(custom_model(), &with_sum, 10000);
    assert_flat_over_resizes(variable_model(), NULL, 1000);
}

static void resizes_pack_no_further_weights(void **state) {
    (void)state;
    assert_flat_over_resizes(deep_model(), NULL, 100);
    assert_flat_over_resizes(layers_model(), NULL, 1000);
    assert_flat_over_resizes(digits_model(), NULL, 1000);
    assert_flat_over_resizes(sums_model(),
                             &(midge_options){sizeof with_sum, .plugins = adding_plugins}, 10000);
}

static void assert_plans_are_reused(const midge_options *options) {
    midge_interpreter *net = create_from(digits_model(), options);
    for (int32_t length = 1; length <= 50; length++)
        resize(net, length);
    const size_t requests = heap.requests;
    for (int32_t length = 1; length <= 50; length++)
        resize(net, length);
    assert_int_equal(heap.requests, requests + 50);
    midge_interpreter_free(net);
}

static void a_return_to_earlier_shapes_allocates_only_the_activations(void **state) {
    (void)state;
    assert_plans_are_reused(NULL);
    assert_plans_are_reused(&(midge_options){
        sizeof(midge_options), .bound_buffers = &(midge_bound_buffer){0, MIDGE_NO_POSITION},
        .bound_buffer_count = 1});
}

static void earlier_plans_keep_no_activations(void **state) {
    (void)state;
    midge_interpreter *net = create_from(sums_model(), NULL);
    resize(net, 1);
    const size_t level = heap.live_bytes;
    resize(net, 1 << 20);
    resize(net, 1);
    assert_in_range(heap.live_bytes, level, level + (1 << 16));
    midge_interpreter_free(net);
}

static int16_t delayed(midge_interpreter *net, int16_t sample) {
    *(int16_t *)midge_input(net, 0).data = sample;
    assert_ok(midge_invoke(net, &error));
    return *(const int16_t *)midge_output(net, 0).data;
}

static void state_lasts_until_its_size_changes(void **state) {
    (void)state;
    midge_interpreter *net = create_from(delay_model(), NULL);
    assert_int_equal(delayed(net, 1), 0);
    resize(net, 1);
    assert_int_equal(delayed(net, 2), 1);

    // Whichever request is refused, the state of the plan that stays is kept.
    for (size_t granted = 0;; granted++) {
        heap.first_refused = heap.requests + granted;
        heap.end_refused = heap.first_refused + 1;
        if (midge_interpreter_resize(net, &(midge_shape){2, {2, 1}}, NULL) == MIDGE_OK)
            break;
        assert_int_equal(delayed(net, 2), 2);
    }
    heap.end_refused = 0;
    assert_int_equal(delayed(net, 3), 0);
    resize(net, 1);
    assert_int_equal(delayed(net, 4), 0);
    midge_interpreter_free(net);
}

// Partitions --------------------------------------------------------------------------------------

static size_t peak_with(const midge_plugin *plugin, int partitions) {
    const midge_options options = {sizeof options, "reference",
                                   .plugins = (const midge_plugin *[]){plugin, NULL}};
    const size_t before = heap.peak_bytes = heap.live_bytes;
    midge_interpreter_free(create_from(alternating_model("ADD", partitions), &options));
    return heap.peak_bytes - before;
}

static void partitions_take_memory_in_proportion(void **state) {
    (void)state;
    midge_delegate *delegate;
    assert_ok(midge_delegate_load(SMALL_DELEGATE, NULL, NULL, 0, &delegate, &error));
    const midge_plugin *const plugins[] = {*adding_plugins, midge_delegate_plugin(delegate)};
    for (size_t i = 0; i < 2; i++)
        assert_in_range(peak_with(plugins[i], 400), 0, 11 * peak_with(plugins[i], 40));
    midge_delegate_free(delegate);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_invokes_allocate_nothing),
        cmocka_unit_test(invokes_that_plan_as_they_go_keep_nothing),
        cmocka_unit_test(resizes_keep_no_old_state),
        cmocka_unit_test(resizes_pack_no_further_weights),
        cmocka_unit_test(a_return_to_earlier_shapes_allocates_only_the_activations),
        cmocka_unit_test(earlier_plans_keep_no_activations),
        cmocka_unit_test(state_lasts_until_its_size_changes),
        cmocka_unit_test(partitions_take_memory_in_proportion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
