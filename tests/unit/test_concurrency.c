// Threads and forks. CI also runs these under ThreadSanitizer. Other threads only record what they
// find, since cmocka's assertions belong to the main one.

#define _POSIX_C_SOURCE 200809L

#include "digits.h"

#include <stdatomic.h>
#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "os/os.h"

enum {
    THREADS = 4,
    BATCH = 48, // Enough work for a step to be shared with a pool.
};

typedef struct {
    bool (*job)(void *argument);
    void *argument;
    midge_thread *thread;
    bool has_worked;
} helper;

static void help(void *argument) {
    helper *self = argument;
    self->has_worked = self->job(self->argument);
}

static void start(helper *self, bool (*job)(void *), void *argument) {
    *self = (helper){job, argument};
    self->thread = midge_thread_start(help, self);
    assert_non_null(self->thread);
}

static bool join(const helper *self) {
    midge_thread_join(self->thread);
    return self->has_worked;
}

// One whose weights nothing has packed yet.
static midge_model *fresh_model(void) {
    midge_model *model;
    assert_ok(midge_model_from_bytes(digits.bytes, digits.size, &model, &error));
    return model;
}

static bool reads_a_batch(midge_interpreter *net) {
    if (midge_interpreter_resize(net, &(midge_shape){4, {BATCH, SIDE, SIDE, 1}}, NULL))
        return false;
    for (int i = 0; i < BATCH; i++)
        draw_digit(i % 2, (int8_t *)midge_input(net, 0).data + i * PIXELS);
    bool is_right = midge_invoke(net, NULL) == MIDGE_OK;
    for (int i = 0; i < BATCH; i++)
        is_right =
            is_right && best_digit((int8_t *)midge_output(net, 0).data + i * DIGITS) == i % 2;
    return is_right;
}

static bool makes_and_uses(midge_model *model, uint32_t threads) {
    const midge_options options = {sizeof options, .threads = threads};
    midge_interpreter *net;
    const bool has_worked = midge_interpreter_create(model, &options, &net, NULL) == MIDGE_OK &&
                            tells_0_from_1(net) && reads_a_batch(net);
    midge_interpreter_free(net);
    return has_worked;
}

static bool makes_and_uses_with_pool(void *model) {
    return makes_and_uses(model, 2);
}

// Sharing a model ---------------------------------------------------------------------------------

static void threads_race_to_pack_one_model(void **state) {
    (void)state;
    for (int trial = 0; trial < 8; trial++) {
        midge_model *model = fresh_model();
        helper helpers[THREADS];
        for (int i = 0; i < THREADS; i++)
            start(&helpers[i], makes_and_uses_with_pool, model);
        for (int i = 0; i < THREADS; i++)
            assert_true(join(&helpers[i]));
        midge_model_free(model);
    }
}

static bool uses_and_frees(void *net) {
    const bool has_worked = reads_a_batch(net);
    midge_interpreter_free(net);
    return has_worked;
}

static void a_model_goes_with_whichever_thread_is_last(void **state) {
    (void)state;
    midge_model *model = fresh_model();
    helper helpers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        midge_interpreter *net;
        assert_ok(midge_interpreter_create(model, NULL, &net, &error));
        start(&helpers[i], uses_and_frees, net);
    }
    midge_model_free(model);
    for (int i = 0; i < THREADS; i++)
        assert_true(join(&helpers[i]));
}

// Cancelling --------------------------------------------------------------------------------------

// A loop that goes on while its value is true. If `changes_rank`, each round is planned as it
// comes.
static midge_string build_loop(bool changes_rank) {
    static uint8_t memory[4096];
    const midge_test_tensor flag = {MIDGE_BOOL, {1, {1}}};
    midge_builder *builder = midge_builder_start(memory, sizeof memory);
    const midge_test_node nodes[] = {
        {"WHILE", MIDGE_TENSORS(0), MIDGE_TENSORS(1),
         OPTIONS({"cond_subgraph_index", 1}, {"body_subgraph_index", 2}), "WhileOptions"},
        {"LOGICAL_OR", MIDGE_TENSORS(0, 0), MIDGE_TENSORS(1)},
        changes_rank ? (midge_test_node){"SQUEEZE", MIDGE_TENSORS(0), MIDGE_TENSORS(1)}
                     : (midge_test_node){"LOGICAL_OR", MIDGE_TENSORS(0, 0), MIDGE_TENSORS(1)},
    };
    for (size_t i = 0; i < 3; i++) {
        midge_builder_tensor(builder, &flag);
        midge_builder_tensor(builder, &flag);
        midge_builder_node(builder, &nodes[i]);
        midge_builder_end_subgraph(builder, MIDGE_TENSORS(0), MIDGE_TENSORS(1));
    }
    return finish_file(builder);
}

static atomic_bool is_looping, has_returned;

static uint64_t no_time(void *user) {
    (void)user;
    return 0;
}

static void note_step(void *steps, int32_t node, const char *kernel, uint64_t ticks) {
    (void)node, (void)kernel, (void)ticks;
    if (++*(uint64_t *)steps == 100)
        atomic_store(&is_looping, true);
}

static bool cancels_once(void *net) {
    while (!atomic_load(&is_looping) && !atomic_load(&has_returned))
        midge_thread_yield();
    midge_cancel(net);
    return true;
}

static void assert_cancellable_and_free(midge_interpreter *net) {
    helper canceller;
    atomic_store(&is_looping, false);
    atomic_store(&has_returned, false);
    *(bool *)midge_input(net, 0).data = true;
    start(&canceller, cancels_once, net);
    const midge_status status =
        midge_invoke_profiled(net, &(midge_profiler){no_time, note_step, &(uint64_t){0}}, &error);
    atomic_store(&has_returned, true);
    join(&canceller);
    assert_fails(status, MIDGE_ERROR_CANCELLED, "cancelled");

    *(bool *)midge_input(net, 0).data = false;
    assert_ok(midge_invoke(net, &error));
    assert_false(*(const bool *)midge_output(net, 0).data);
    midge_interpreter_free(net);
}

static void another_thread_cancels_an_endless_loop(void **state) {
    (void)state;
    assert_cancellable_and_free(create_from(build_loop(true), NULL));
    const midge_string file = build_loop(false);
    assert_cancellable_and_free(create_from(file, NULL));

    static uint8_t buffer[8192];
    midge_interpreter *net;
    assert_ok(midge_interpreter_create_in(buffer, sizeof buffer, file.bytes, file.size, NULL, &net,
                                          &error));
    assert_cancellable_and_free(net);
}

// Forking -----------------------------------------------------------------------------------------

#ifndef _WIN32

// ThreadSanitizer ends a child that starts a thread, if its parent had several.
#if defined(__SANITIZE_THREAD__)
#define CHILD_THREADS 1
#elif defined(__has_feature)
#define CHILD_THREADS (__has_feature(thread_sanitizer) ? 1 : 2)
#else
#define CHILD_THREADS 2
#endif

static bool works_in_child(bool (*job)(void *), void *argument) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60); // Only to end a hang.
        // At an exit, ThreadSanitizer would blame the child for not joining its parent's threads.
        if (job(argument))
            execlp("true", "true", (char *)NULL);
        _exit(1);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

// The pool's workers are spinning at the first fork, and have fallen asleep by a later one.
static void a_child_uses_an_interpreter_without_its_pool(void **state) {
    (void)state;
    midge_interpreter *net;
    assert_ok(midge_interpreter_create(
        digits.model, &(midge_options){sizeof(midge_options), .threads = 3}, &net, &error));
    assert_true(reads_a_batch(net));
    for (int child = 0; child < 3; child++)
        assert_true(works_in_child(uses_and_frees, net));
    assert_true(uses_and_frees(net));
}

static bool makes_and_uses_in_child(void *model) {
    return makes_and_uses(model, CHILD_THREADS);
}

static void a_child_makes_interpreters_while_its_parent_packs(void **state) {
    (void)state;
    for (int trial = 0; trial < 8; trial++) {
        midge_model *model = fresh_model();
        helper packer;
        start(&packer, makes_and_uses_with_pool, model);
        const bool has_worked = works_in_child(makes_and_uses_in_child, model);
        assert_true(join(&packer) && has_worked);
        midge_model_free(model);
    }
}

typedef struct {
    midge_monitor *monitor;
    atomic_bool has_begun;
    bool has_ended;
} change;

static bool changes_slowly(void *argument) {
    change *self = argument;
    midge_monitor_lock(self->monitor);
    atomic_store(&self->has_begun, true);
    for (const uint64_t end = midge_os_now() + 20000000; midge_os_now() < end;)
        midge_thread_yield();
    self->has_ended = true;
    midge_monitor_unlock(self->monitor);
    return true;
}

static bool finds_it_ended(void *argument) {
    const change *self = argument;
    midge_monitor_lock(self->monitor);
    return self->has_ended;
}

// That is what keeps a child from inheriting a store of weights that is half filled.
static void a_fork_waits_for_a_monitor(void **state) {
    (void)state;
    change slow = {midge_monitor_create()};
    helper changer;
    start(&changer, changes_slowly, &slow);
    while (!atomic_load(&slow.has_begun))
        midge_thread_yield();
    const bool has_worked = works_in_child(finds_it_ended, &slow);
    assert_true(join(&changer) && has_worked);
    midge_monitor_free(slow.monitor);
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_race_to_pack_one_model),
        cmocka_unit_test(a_model_goes_with_whichever_thread_is_last),
        cmocka_unit_test(another_thread_cancels_an_endless_loop),
#ifndef _WIN32
        cmocka_unit_test(a_child_uses_an_interpreter_without_its_pool),
        cmocka_unit_test(a_child_makes_interpreters_while_its_parent_packs),
        cmocka_unit_test(a_fork_waits_for_a_monitor),
#endif
    };
    return cmocka_run_group_tests(tests, load_digits, free_digits);
}
