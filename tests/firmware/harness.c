// Runs what `midge compile` wrote, for tests/rig/firmware.py.
//
// inputs.bin has a letter for each command: 'r' resets, and 'i' invokes on the inputs that follow
// it. outputs.bin starts with the cost of preparing, and each invoke adds its cost and its outputs.
//
// For a compiled model, INPUTS and OUTPUTS list PORT(0) PORT(1) and so on. With neither those nor
// INTERPRETER there is no model, which shows what this file itself adds to an image.

#include "board.h"
#include "meter.h"

static intptr_t inputs, outputs;
static bool is_sound = true;

static void expect(bool condition, const char *complaint) {
    if (is_sound && !condition)
        board_print(complaint);
    is_sound = is_sound && condition;
}

static void read_input(void *bytes, size_t count) {
    expect(board_read(inputs, bytes, count), "an input is cut short\n");
}

static void write_output(const void *bytes, size_t count) {
    expect(board_write(outputs, bytes, count), "an output could not be written\n");
}

#if defined(INTERPRETER)

#include "model.h"

static _Alignas(8) uint8_t arena[MODEL_ARENA_BYTES];
static midge_interpreter *net;

static midge_status create(size_t bytes, midge_error *error) {
    return midge_interpreter_create_in(arena, bytes, model_file, MODEL_FILE_BYTES, &model_options,
                                       &net, error);
}

static void prepare(void) {
    midge_error error;
    expect(create(sizeof arena - 1, &error) == MIDGE_ERROR_MEMORY &&
               error.bytes_needed == sizeof arena,
           "with a byte less, the error does not give the stated size\n");
    expect(create(sizeof arena, &error) == MIDGE_OK, "the stated size does not work\n");
}

static void reset(void) {
    midge_reset(net);
}

static void invoke(void) {
    expect(midge_invoke(net, NULL) == MIDGE_OK, "the invoke failed\n");
}

static void read_inputs(void) {
    for (size_t i = 0; i < midge_input_count(net); i++)
        read_input(midge_input(net, i).data, midge_input(net, i).bytes);
}

static void write_outputs(void) {
    for (size_t i = 0; i < midge_output_count(net); i++)
        write_output(midge_output(net, i).data, midge_output(net, i).bytes);
}

#else

#ifdef OUTPUTS
#include "model.h"
#else
#define INPUTS read_input(&inputs, 0);
#define OUTPUTS
#define model_reset()
#define model_invoke() 0
#endif

static void prepare(void) {
    (void)read_input; // A model may have no inputs.
}

static void reset(void) {
    model_reset();
}

static void invoke(void) {
    expect(model_invoke() == 0, "the invoke failed\n");
}

static void read_inputs(void) {
#define PORT(n) read_input(model_input_##n(), MODEL_INPUT_##n##_BYTES);
    INPUTS
#undef PORT
}

static void write_outputs(void) {
#define PORT(n) write_output(model_output_##n(), MODEL_OUTPUT_##n##_BYTES);
    OUTPUTS
#undef PORT
}

#endif

int main(void) {
    inputs = board_open("inputs.bin", false);
    outputs = board_open("outputs.bin", true);
    const cost setup = measure(prepare);
    write_output(&setup, sizeof setup);
    for (char command; is_sound && board_read(inputs, &command, 1);) {
        if (command == 'r') {
            reset();
            continue;
        }
        read_inputs();
        const cost spent = measure(invoke);
        write_output(&spent, sizeof spent);
        write_outputs();
    }
    return !is_sound;
}
