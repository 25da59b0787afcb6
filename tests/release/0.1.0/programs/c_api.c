// Uses what midge.h promises beyond the README: options, errors, a caller's buffer, resizing,
// shared state and profiles. It prints the size of its options on standard error.

#include <midge/midge.h>
#include <midge/operators.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODEL "examples/digits/digits.tflite"

enum { PIXELS = 16 * 16 };

static midge_error error;

static void check(midge_status status) {
    if (status != MIDGE_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static void classify(const char *title, midge_interpreter *net) {
    const midge_tensor input = midge_input(net, 0);
    for (size_t i = 0; i < input.bytes; i++)
        ((int8_t *)input.data)[i] = (int8_t)((int)(i % PIXELS * 37 % 256) - 128);
    check(midge_invoke(net, &error));
    const midge_tensor output = midge_output(net, 0);
    printf("%s:", title);
    for (size_t i = 0; i < output.bytes; i++)
        printf(" %d", ((const int8_t *)output.data)[i]);
    printf("\n");
}

static void describe(midge_tensor tensor) {
    printf("%s %s, %d axes, %zu bytes, scale %g, zero point %d\n", tensor.name,
           midge_type_name(tensor.type), (int)tensor.shape.rank, tensor.bytes, (double)tensor.scale,
           (int)tensor.zero_point);
}

static uint64_t tick(void *user) {
    (void)user;
    return 0;
}

static void count_step(void *user, int32_t node, const char *kernel, uint64_t ticks) {
    *(int *)user += node >= 0 && *kernel && ticks == 0;
}

// A library that read past the options that it was given would find these bytes.
typedef struct {
    midge_options options;
    unsigned char after[256];
} guarded_options;

static void on_the_heap(midge_model *model) {
    guarded_options given = {MIDGE_OPTIONS_INIT};
    memset(given.after, 0xFF, sizeof given.after);
    midge_options *options = &given.options;
    options->threads = 2;
    options->instruction_set = "portable";
    options->small_weights = true;
    options->max_memory = 1 << 24;
    midge_interpreter *net, *other;
    check(midge_interpreter_create(model, options, &net, &error));
    describe(midge_input(net, 0));
    describe(midge_output(net, 0));
    classify("heap", net);

    int steps = 0;
    check(midge_invoke_profiled(net, &(midge_profiler){tick, count_step, &steps}, &error));
    printf("profiled: %s\n", steps ? "yes" : "no");

    options->share_state_with = net;
    options->backends = "reference";
    options->keep_all_tensors = true;
    check(midge_interpreter_create(model, options, &other, &error));
    classify("reference", other);
    midge_interpreter_free(other);

    check(midge_interpreter_resize(net, &(midge_shape){4, {2, 16, 16, 1}}, &error));
    midge_reset(net);
    classify("two images", net);
    midge_interpreter_free(net);
}

static void in_a_buffer(midge_model *model) {
    static uint64_t file[2048], buffer[8192];
    FILE *stream = fopen(MODEL, "rb");
    if (!stream)
        exit(1);
    const size_t file_size = fread(file, 1, sizeof file, stream);
    fclose(stream);

    static const midge_operator *const rows[] = {
#define MIDGE_OPERATOR(row) &(row),
#include <midge/operators.def>
#undef MIDGE_OPERATOR
    };
    midge_options options = MIDGE_OPTIONS_INIT;
    options.operators = rows;
    options.operator_count = sizeof rows / sizeof rows[0];
    options.backends = "mcu";
    options.overwrite_inputs = true;
    size_t size;
    check(midge_model_buffer_size(model, &options, &size, &error));
    if (size > sizeof buffer)
        exit(1);

    midge_interpreter *net;
    const midge_status status =
        midge_interpreter_create_in(buffer, size - 8, file, file_size, &options, &net, &error);
    printf("too small: status %d, %s\n", (int)status,
           error.bytes_needed > size - 8 ? "more needed" : "no size");
    check(midge_interpreter_create_in(buffer, size, file, file_size, &options, &net, &error));
    classify("buffer", net);
}

int main(void) {
    fprintf(stderr, "%zu\n", sizeof(midge_options));
    midge_model *model;
    midge_status status = midge_model_open("missing.tflite", &model, &error);
    printf("missing: status %d, node %d, %s\n", (int)status, (int)error.node,
           strstr(error.message, "missing.tflite") ? "named" : "not named");
    status = midge_model_from_bytes("not a model at all", 18, &model, NULL);
    printf("damaged: status %d\n", (int)status);

    check(midge_model_open(MODEL, &model, &error));
    on_the_heap(model);
    in_a_buffer(model);
    midge_model_free(model);
    return 0;
}
