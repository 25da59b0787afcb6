// Usage: run_model MODEL THREADS
// Runs a model for piped.py, on a machine that has no Python.
//
// It first prints how many inputs and outputs there are. Then, each time that stdin brings a byte
// and the bytes of all the inputs, it prints each output as a line "TYPE BYTES DIMS..." followed by
// its bytes.

#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "midge/midge.h"

static const char *run_once(midge_interpreter *net, midge_error *error) {
    for (size_t i = 0; i < midge_input_count(net); i++) {
        const midge_tensor input = midge_input(net, i);
        if (input.bytes && fread(input.data, input.bytes, 1, stdin) != 1)
            return "an input is cut short";
    }
    if (midge_invoke(net, error))
        return error->message;
    for (size_t i = 0; i < midge_output_count(net); i++) {
        const midge_tensor output = midge_output(net, i);
        printf("%s %zu", midge_type_name(output.type), output.bytes);
        for (int32_t axis = 0; axis < output.shape.rank; axis++)
            printf(" %d", (int)output.shape.dims[axis]);
        putchar('\n');
        if (output.bytes && fwrite(output.data, output.bytes, 1, stdout) != 1)
            return "an output could not be written";
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("Usage: run_model MODEL THREADS\n", stderr);
        return 2;
    }
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    midge_options options = MIDGE_OPTIONS_INIT;
    options.threads = (uint32_t)strtoul(argv[2], NULL, 10);
    midge_error error;
    midge_model *model = NULL;
    midge_interpreter *net = NULL;
    const char *fault = NULL;
    if (midge_model_open(argv[1], &model, &error) ||
        midge_interpreter_create(model, &options, &net, &error))
        fault = error.message;
    else
        printf("%zu %zu\n", midge_input_count(net), midge_output_count(net));
    while (!fault && !fflush(stdout) && getchar() != EOF)
        fault = run_once(net, &error);
    if (fault)
        fprintf(stderr, "%s\n", fault);
    midge_interpreter_free(net);
    midge_model_free(model);
    return fault != NULL;
}
