// The public API when the heap, the threads or max_memory run out.

#include "api.h"

#include <midge/binding.h>
#include <midge/delegate.h>

#include "heap.h"
#include "models.h"
#include "runtime/heap/inspect.h"
#include "runtime/heap/on_heap.h"
#include "sweep.h"

#define TRY(call) STEP((call) == MIDGE_OK, error.message)

// What max_memory leaves out: the structs of a model, and of two interpreters and their pools.
enum { OVERHEAD = 5 * 1024 };

static midge_string file;
static midge_model *model;
static midge_interpreter *nets[2];
static midge_delegate *delegate;

static void clean_up(void) {
    midge_model_free(model);
    midge_interpreter_free(nets[0]);
    midge_interpreter_free(nets[1]);
    midge_delegate_free(delegate);
    model = NULL;
    nets[0] = nets[1] = NULL;
    delegate = NULL;
}

// A life of an interpreter ------------------------------------------------------------------------

typedef struct {
    const char *name;
    model_builder *build;
    midge_options options;
    const char *second_signature;
} life;

static void run(midge_interpreter *net) {
    static const midge_string words[] = {{"a", 1}, {"zz", 2}, {"c", 1}, {NULL, 0},
                                         {"d", 1}, {"b", 1},  {"", 0},  {"a", 1}};
    const midge_tensor input = midge_input(net, 0);
    if (input.type == MIDGE_STRING)
        TRY(midge_set_strings(net, 0, words, (size_t)input.shape.dims[0], &error));
    else
        fill_input(&input);
    TRY(midge_invoke(net, &error));
    const midge_tensor output = midge_output(net, 0);
    assert_true(output.bytes > 0);
    observe(output.data, output.bytes);
}

static midge_shape doubled_input(const midge_interpreter *net) {
    midge_shape shape = midge_input(net, 0).shape;
    shape.dims[0] *= 2;
    return shape;
}

static void live(const void *argument) {
    const life *self = argument;
    midge_options options = self->options;
    options.size = sizeof options;
    options.max_memory = max_memory;
    if (self->build == digits_model)
        TRY(midge_model_open(DIGITS_PATH, &model, &error));
    else
        TRY(midge_model_from_bytes(file.bytes, file.size, &model, &error));
    TRY(midge_interpreter_create(model, &options, &nets[0], &error));
    run(nets[0]);

    options.signature = self->second_signature;
    options.share_state_with = nets[0];
    options.max_memory = 0;
    TRY(midge_interpreter_create(model, &options, &nets[1], &error));
    run(nets[1]);

    const midge_shape shape = doubled_input(nets[0]);
    TRY(midge_interpreter_resize(nets[0], &shape, &error));
    run(nets[0]);
    run(nets[1]);
    midge_reset(nets[0]);
    run(nets[0]);
}

static const life lives[] = {
    {"int8 on cpu", digits_model},
    {"int8 on threads", digits_model, {.threads = 3}},
    {"int8 on mcu", digits_model, {.backends = "mcu"}},
    {"int8 in bands of rows", digits_model, {.backends = "mcu", .max_tensor_bytes = 100}},
    {"int8 on reference", digits_model, {.backends = "reference"}},
    {"deferred weights on cpu", layers_model},
    {"deferred weights on reference", layers_model, {.backends = "reference"}},
    {"all tensors kept", layers_model, {.keep_all_tensors = true}},
    {"a shape that depends on data", where_model},
    {"a loop that grows", growing_model},
    {"a shared variable", variable_model, {.signature = "put"}, "get"},
    {"a hash table", table_model},
    {"a node with state", delay_model},
    {"a custom operator", custom_model, {.custom_operators = sum_operators}},
    {"a plug-in", sums_model, {.plugins = adding_plugins}},
};

static void survives_faults_and_limits(void **state) {
    file = ((const life *)*state)->build();
    sweep_faults(&(scenario){live, clean_up, *state});
    // max_memory leaves out the model's file, which is on the heap if it was opened by its path.
    const size_t copied = ((const life *)*state)->build == digits_model ? file.size : 0;
    sweep_budgets(&(scenario){live, clean_up, *state}, OVERHEAD + copied);
}

// Other scenarios ---------------------------------------------------------------------------------

static void taking_over_from_a_plugin_can_be_tried_again(void **state) {
    (void)state;
    file = sums_model();
    sweep_faults(&(scenario){live, clean_up, &(life){.options.plugins = failing_plugins}});
}

static void live_with_bound_buffer(const void *argument) {
    (void)argument;
    static _Alignas(MIDGE_BINDING_ALIGNMENT) uint8_t memory[1024];
    const midge_binding binding = {sizeof binding, MIDGE_HOST_MEMORY, memory, sizeof memory};
    const midge_options options = {sizeof options, .max_memory = max_memory,
                                   .bound_buffers = &(midge_bound_buffer){0, 0},
                                   .bound_buffer_count = 1};
    TRY(midge_model_from_bytes(file.bytes, file.size, &model, &error));
    TRY(midge_interpreter_create(model, &options, &nets[0], &error));
    const size_t requests = heap.requests;
    assert_ok(midge_bind(nets[0], 0, &binding, &error));
    assert_int_equal(heap.requests, requests);
    run(nets[0]);
    const midge_shape shape = doubled_input(nets[0]);
    TRY(midge_interpreter_resize(nets[0], &shape, &error));
    run(nets[0]);

    TRY(midge_interpreter_replan(nets[0], NULL, &(midge_bound_buffer){MIDGE_NO_POSITION, 0}, 1,
                                 &error));
    assert_ok(midge_bind(nets[0], 0, &binding, &error));
    run(nets[0]);
}

static void a_bound_buffer_survives_faults_and_limits(void **state) {
    (void)state;
    model_builder *const builders[] = {sums_model, where_model};
    for (size_t i = 0; i < MIDGE_COUNT(builders); i++) {
        file = builders[i]();
        sweep_faults(&(scenario){live_with_bound_buffer, clean_up});
        sweep_budgets(&(scenario){live_with_bound_buffer, clean_up}, OVERHEAD);
    }
}

static void live_with_delegate(const void *argument) {
    (void)argument;
    TRY(midge_delegate_load(SMALL_DELEGATE, NULL, NULL, 0, &delegate, &error));
    const midge_plugin *const plugins[] = {midge_delegate_plugin(delegate), NULL};
    live(&(life){.options.plugins = plugins});
}

static void a_delegate_gives_the_right_results_or_is_left_out(void **state) {
    (void)state;
    file = sums_model();
    sweep_faults(&(scenario){live_with_delegate, clean_up, .falls_back = true});
}

static void a_delegate_needs_a_path_and_whole_options(void **state) {
    (void)state;
    const char *const words[] = {"fail", NULL};
    const midge_status statuses[] = {
        midge_delegate_load(NULL, NULL, NULL, 0, &delegate, NULL),
        midge_delegate_load(SMALL_DELEGATE, NULL, NULL, 0, NULL, NULL),
        midge_delegate_load(SMALL_DELEGATE, words, NULL, 1, &delegate, NULL),
        midge_delegate_load(SMALL_DELEGATE, words, words + 1, 1, &delegate, NULL),
    };
    for (size_t i = 0; i < MIDGE_COUNT(statuses); i++)
        assert_int_equal(statuses[i], MIDGE_ERROR_ARGUMENT);
    assert_null(midge_delegate_plugin(delegate));
}

static void measure(const void *argument) {
    (void)argument;
    const midge_options options = {sizeof options, .custom_operators = sum_operators,
                                   .max_memory = max_memory};
    size_t size;
    TRY(midge_model_from_bytes(file.bytes, file.size, &model, &error));
    TRY(midge_model_buffer_size(model, &options, &size, &error));
    observe(&size, sizeof size);
}

static void lay_out(const void *argument) {
    (void)argument;
    const midge_options options = {sizeof options, .custom_operators = sum_operators,
                                   .max_memory = max_memory};
    midge_arena arena;
    TRY(midge_model_from_bytes(file.bytes, file.size, &model, &error));
    TRY(midge_firmware_arena(model, &options, &arena, &error));
    observe(&arena.bytes, sizeof arena.bytes);
    midge_arena_free(&arena);
}

static void measuring_a_buffer_survives_faults_and_limits(void **state) {
    (void)state;
    model_builder *const builders[] = {layers_model, custom_model};
    for (size_t i = 0; i < MIDGE_COUNT(builders); i++) {
        file = builders[i]();
        sweep_faults(&(scenario){measure, clean_up});
        sweep_budgets(&(scenario){measure, clean_up}, OVERHEAD);
        sweep_budgets(&(scenario){lay_out, clean_up}, OVERHEAD);
    }
}

static void the_test_kit_needs_no_heap(void **state) {
    (void)state;
    static uint8_t memory[1 << 15];
    const midge_options options = {sizeof options, .plugins = adding_plugins};
    const size_t requests = heap.requests;
    assert_ok(
        midge_test_against_reference(sums_model(), &options, 0, memory, sizeof memory, &error));
    assert_int_equal(heap.requests, requests);
}

// The budget --------------------------------------------------------------------------------------

static void max_memory_counts_all_that_grows_with_the_model(void **state) {
    (void)state;
    file = deep_model();
    sweep_budgets(&(scenario){live, clean_up, &(life){NULL}}, OVERHEAD);
}

static size_t spent(void) {
    return ((const midge_heap_interpreter *)nets[0])->state_group->budget.spent;
}

static void failed_calls_and_frees_return_what_they_took(void **state) {
    (void)state;
    midge_options options = {sizeof options, .custom_operators = sum_operators,
                             .max_memory = 50000};
    file = custom_model();
    assert_ok(midge_model_from_bytes(file.bytes, file.size, &model, &error));
    assert_ok(midge_interpreter_create(model, &options, &nets[0], &error));
    const size_t alone = spent();

    // Its state fits, and its tensors do not.
    const midge_shape too_large = {1, {5000}}, over_half = {1, {1600}};
    assert_fails(midge_interpreter_resize(nets[0], &too_large, &error), MIDGE_ERROR_MEMORY,
                 "max_memory is 50000");
    const size_t level = spent();
    assert_in_range(level, alone, alone + 1000); // The list of the state's cells may have grown.

    options.share_state_with = nets[0];
    options.input_shapes = &over_half;
    options.max_memory = 60000;
    assert_fails(midge_interpreter_create(model, &options, &nets[1], &error), MIDGE_ERROR_ARGUMENT,
                 "the same as that of share_state_with");
    options.max_memory = 0;
    assert_ok(midge_interpreter_create(model, &options, &nets[1], &error));
    const size_t together = spent();
    assert_fails(midge_interpreter_resize(nets[0], &over_half, &error), MIDGE_ERROR_MEMORY,
                 "max_memory is 50000");
    assert_int_equal(spent(), together);
    midge_interpreter_free(nets[1]);
    nets[1] = NULL;
    assert_int_equal(spent(), level);
    assert_ok(midge_interpreter_resize(nets[0], &over_half, &error));
    clean_up();
}

int main(void) {
    const struct CMUnitTest others[] = {
        cmocka_unit_test(taking_over_from_a_plugin_can_be_tried_again),
        cmocka_unit_test(a_bound_buffer_survives_faults_and_limits),
        cmocka_unit_test(a_delegate_gives_the_right_results_or_is_left_out),
        cmocka_unit_test(a_delegate_needs_a_path_and_whole_options),
        cmocka_unit_test(measuring_a_buffer_survives_faults_and_limits),
        cmocka_unit_test(the_test_kit_needs_no_heap),
        cmocka_unit_test(max_memory_counts_all_that_grows_with_the_model),
        cmocka_unit_test(failed_calls_and_frees_return_what_they_took),
    };
    struct CMUnitTest tests[MIDGE_COUNT(lives)];
    for (size_t i = 0; i < MIDGE_COUNT(lives); i++)
        tests[i] = (struct CMUnitTest){lives[i].name, survives_faults_and_limits,
                                       .initial_state = (void *)&lives[i]};
    return cmocka_run_group_tests(tests, NULL, NULL) + cmocka_run_group_tests(others, NULL, NULL);
}
