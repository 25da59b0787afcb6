// A back end that cannot lower one of its partitions.

#include "api.h"

#include <stdio.h>

#include <midge/operators.h>

#include "plan/backend.h"

enum { NODES = 5 };

static uint8_t file_memory[8192], run_memory[1 << 15];
static uint32_t refused_node;
static char warnings[1024];
static int lowerings[NODES], steps[NODES];

static bool claims_neg(const midge_backend *self, midge_node *node) {
    (void)self;
    return node->def->code == TFL_OP_NEG;
}

// It refuses only after it has emitted steps, which must then be taken back.
static midge_status lower(const midge_backend *self, const midge_partition *partition) {
    (void)self;
    lowerings[partition->first]++;
    MIDGE_TRY(midge_lower_each_node(NULL, partition));
    if (partition->first != refused_node)
        return MIDGE_OK;
    return midge_fail(partition->graph->error, MIDGE_ERROR_UNSUPPORTED, "it is too wide");
}

static const midge_backend picky = {"picky", claims_neg, lower};
static const midge_operator picky_row = {.backend = &picky};

static void keep_warning(void *user, const char *message) {
    (void)user;
    const size_t used = strlen(warnings);
    snprintf(warnings + used, sizeof warnings - used, "%s", message);
}

// NEG, ABS, NEG, ABS, NEG.
static midge_string build(void) {
    midge_builder *builder = midge_builder_start(file_memory, sizeof file_memory);
    for (int32_t i = 0; i <= NODES; i++)
        midge_builder_tensor(builder, &(midge_test_tensor){MIDGE_FLOAT32, {1, {2}}});
    for (int32_t i = 0; i < NODES; i++)
        midge_builder_node(builder, &(midge_test_node){i % 2 ? "ABS" : "NEG", MIDGE_TENSORS(i),
                                                       MIDGE_TENSORS(i + 1)});
    midge_builder_end_subgraph(builder, MIDGE_TENSORS(0), MIDGE_TENSORS(NODES));
    return finish_file(builder);
}

static uint64_t stopped_clock(void *user) {
    (void)user;
    return 0;
}

static void count_step(void *user, int32_t node, const char *kernel, uint64_t ticks) {
    (void)user, (void)kernel, (void)ticks;
    steps[node]++;
}

static void only_that_partition_goes_to_the_next_back_end(void **state) {
    (void)state;
    const midge_operator *const rows[] = {&picky_row, &midge_op_neg_f32, &midge_op_abs_f32};
    const midge_options options = {sizeof options, .operators = rows, .operator_count = 3,
                                   .warn = keep_warning};
    const midge_string file = build();
    for (refused_node = 0; refused_node < NODES; refused_node++) {
        *warnings = '\0';
        memset(lowerings, 0, sizeof lowerings);
        memset(steps, 0, sizeof steps);
        midge_interpreter *net;
        assert_ok(midge_interpreter_create_in(run_memory, sizeof run_memory, file.bytes, file.size,
                                              &options, &net, &error));
        *(float *)midge_input(net, 0).data = 4;
        assert_ok(midge_invoke_profiled(net, &(midge_profiler){stopped_clock, count_step}, &error));
        assert_true(*(const float *)midge_output(net, 0).data == -4);
        for (size_t node = 0; node < NODES; node++) {
            assert_int_equal(lowerings[node], node % 2 == 0);
            assert_int_equal(steps[node], 1);
        }
        assert_string_equal(warnings,
                            refused_node % 2
                                ? ""
                                : "picky has left some nodes to the next back end: it is too wide");
        midge_interpreter_free(net);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_that_partition_goes_to_the_next_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
