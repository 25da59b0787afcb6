// Runs the digits model through TensorFlow Lite's C API, on one image and then on two.

#include <stdio.h>
#include <stdlib.h>

#include "tensorflow/lite/c/c_api.h"

enum { PIXELS = 16 * 16, DIGITS = 10 };

static void check(TfLiteStatus status) {
    if (status != kTfLiteOk)
        exit(1);
}

static void classify(TfLiteInterpreter *net, int images) {
    int8_t pixels[2 * PIXELS], scores[2 * DIGITS];
    for (int i = 0; i < images * PIXELS; i++)
        pixels[i] = (int8_t)(i % PIXELS * 37 % 256 - 128);
    check(TfLiteInterpreterResizeInputTensor(net, 0, (int[]){images, 16, 16, 1}, 4));
    check(TfLiteInterpreterAllocateTensors(net));
    check(TfLiteTensorCopyFromBuffer(TfLiteInterpreterGetInputTensor(net, 0), pixels,
                                     (size_t)images * PIXELS));
    check(TfLiteInterpreterInvoke(net));

    const TfLiteTensor *output = TfLiteInterpreterGetOutputTensor(net, 0);
    check(TfLiteTensorCopyToBuffer(output, scores, (size_t)images * DIGITS));
    printf("%s [%d, %d], zero point %d:", TfLiteTensorName(output), (int)TfLiteTensorDim(output, 0),
           (int)TfLiteTensorDim(output, 1), (int)TfLiteTensorQuantizationParams(output).zero_point);
    for (int i = 0; i < images * DIGITS; i++)
        printf(" %d", scores[i]);
    printf("\n");
}

int main(void) {
    TfLiteModel *model = TfLiteModelCreateFromFile("examples/digits/digits.tflite");
    TfLiteInterpreterOptions *options = TfLiteInterpreterOptionsCreate();
    TfLiteInterpreterOptionsSetNumThreads(options, 2);
    TfLiteInterpreter *net = TfLiteInterpreterCreate(model, options);
    TfLiteInterpreterOptionsDelete(options);
    if (!net)
        return 1;
    classify(net, 1);
    classify(net, 2);
    TfLiteInterpreterDelete(net);
    TfLiteModelDelete(model);
    return 0;
}
