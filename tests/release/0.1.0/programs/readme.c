#include <midge/midge.h>
#include <stdio.h>

int main(void) {
    midge_error error;
    midge_model *model;
    midge_interpreter *net;
    if (midge_model_open("examples/digits/digits.tflite", &model, &error) ||
        midge_interpreter_create(model, NULL, &net, &error))
        return fprintf(stderr, "%s\n", error.message);

    int8_t *pixels = midge_input(net, 0).data;
    for (int i = 0; i < 16 * 16; i++)
        pixels[i] = i % 16 >= 7 && i % 16 < 10 ? -128 : 127; // A black stroke on white.
    if (midge_invoke(net, &error))
        return fprintf(stderr, "%s\n", error.message);

    midge_tensor scores = midge_output(net, 0);
    printf("one: %.2f\n", scores.scale * (((int8_t *)scores.data)[1] - scores.zero_point));
    midge_interpreter_free(net);
    midge_model_free(model);
}
