// Tests MovingMedian. It needs no heap and prints nothing, so it runs on a microcontroller too.

#include <midge/custom.h>
#include <midge/operators.h>
#include <midge/testing.h>

static uint8_t memory[4096];

// Invokes with the input {a, b}, and returns whether the output is {median_a, median_b}.
static bool gives(midge_interpreter *net, float a, float b, float median_a, float median_b) {
    const midge_tensor input = midge_input(net, 0), output = midge_output(net, 0);
    float found[2];
    midge_test_write(&input, (const float[]){a, b});
    if (midge_invoke(net, NULL) != MIDGE_OK)
        return false;
    midge_test_read(&output, found);
    return found[0] == median_a && found[1] == median_b;
}

static midge_status create(double window, midge_interpreter **net) {
    static const midge_operator *const rows[] = {&midge_op_custom};
    static const midge_options options = {sizeof options, .operators = rows, .operator_count = 1,
                                          .custom_operators = midge_custom_operators};
    static const midge_test_tensor tensors[] = {{MIDGE_FLOAT32, {1, {2}}}, {MIDGE_FLOAT32}};
    const midge_test_node node = {"MovingMedian", MIDGE_TENSORS(0), MIDGE_TENSORS(1),
                                  (const midge_test_option[]){{"window", window}, {NULL}}};
    return midge_test_operator(&node, tensors, 2, &options, memory, sizeof memory, net, NULL);
}

int main(void) {
    midge_interpreter *net;
    if (create(0, &net) != MIDGE_ERROR_MODEL || create(3, &net) != MIDGE_OK)
        return 1;
    bool passes = gives(net, 1, 30, 1, 30) && gives(net, 9, 20, 9, 30) &&
                  gives(net, 5, 10, 5, 20) && gives(net, 7, 99, 7, 20);
    midge_reset(net);
    passes = passes && gives(net, -4, 0, -4, 0);
    midge_interpreter_free(net);
    return !passes;
}
