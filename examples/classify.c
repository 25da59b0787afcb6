// Classifies a drawing with the demo's model, through the public API alone:
//
//     build/examples/classify examples/digits/digits.tflite

#include <stdio.h>

#include <midge/midge.h>

enum { SIDE = 16, DIGITS = 10 };

// clang-format off
static const char drawing[SIDE * SIDE + 1] =
    "                "
    "        ##      "
    "       ###      "
    "      ###       "
    "      ##        "
    "     ###        "
    "    ###   ##    "
    "    ##    ##    "
    "   ###    ##    "
    "   ##########   "
    "   ##########   "
    "         ###    "
    "         ##     "
    "         ##     "
    "         ##     "
    "                ";
// clang-format on

static int classify(midge_interpreter *net) {
    const midge_tensor input = midge_input(net, 0);
    const midge_tensor output = midge_output(net, 0);
    if (input.type != MIDGE_INT8 || input.bytes != sizeof drawing - 1 ||
        output.type != MIDGE_INT8 || output.bytes != DIGITS) {
        fputs("this is not the digits model\n", stderr);
        return 1;
    }

    int8_t *pixels = input.data;
    for (size_t i = 0; i < input.bytes; i++)
        pixels[i] = drawing[i] == '#' ? INT8_MIN : INT8_MAX; // Black on white.

    midge_error error;
    if (midge_invoke(net, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    const int8_t *scores = output.data;
    int best = 0;
    for (int digit = 1; digit < DIGITS; digit++)
        best = scores[digit] > scores[best] ? digit : best;
    printf("%d, with probability %.2f\n", best,
           (double)output.scale * (scores[best] - output.zero_point));
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: classify digits.tflite\n", stderr);
        return 2;
    }
    midge_error error;
    midge_model *model = NULL;
    midge_interpreter *net = NULL;
    int status = 1;
    if (midge_model_open(argv[1], &model, &error) ||
        midge_interpreter_create(model, NULL, &net, &error))
        fprintf(stderr, "%s\n", error.message);
    else
        status = classify(net);
    midge_interpreter_free(net);
    midge_model_free(model);
    return status;
}
