#include "delegate/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/heap/restart.h"

_Thread_local const tflite_handover *tflite_current_handover;

typedef struct {
    tflite_excerpt excerpt;
    midge_options options;
    midge_error error; // From `init`, for `prepare` to report.
    midge_shape *shapes;
    midge_interpreter *net;
    void **data; // The addresses of `net`'s inputs, followed by those of its outputs.
} kernel;

static TfLiteStatus report(TfLiteContext *context, const midge_error *error) {
    TF_LITE_KERNEL_LOG(context, "Midge: %s", error->message);
    return kTfLiteError;
}

static void *init(TfLiteContext *context, const char *buffer, size_t length) {
    (void)length;
    const TfLiteDelegateParams *params = (const void *)buffer;
    const tflite_handover *handover = tflite_current_handover;
    TfLiteIntArray *outputs = TfLiteIntArrayCopy(params->output_tensors);
    kernel *self = outputs && handover ? calloc(1, sizeof *self) : NULL;
    if (self) {
        outputs->size = 0;
        for (int i = 0; i < params->output_tensors->size; i++) {
            if (!handover->is_kept[params->output_tensors->data[i]])
                outputs->data[outputs->size++] = params->output_tensors->data[i];
        }
        self->options = handover->options;
        const TfLiteIntArray *nodes = params->nodes_to_replace;
        (void)tflite_write_excerpt(context, nodes->data, nodes->size, outputs,
                                   handover->weight_producers, &self->excerpt, &self->error);
    }
    free(outputs);
    return self;
}

static void free_kernel(TfLiteContext *context, void *user_data) {
    (void)context;
    kernel *self = user_data;
    if (!self)
        return;
    midge_interpreter_free(self->net);
    tflite_free_excerpt(&self->excerpt);
    free(self->shapes);
    free(self->data);
    free(self);
}

static midge_status plan(const TfLiteContext *context, kernel *self, midge_error *error) {
    const TfLiteIntArray *inputs = self->excerpt.inputs;
    const size_t count = (size_t)inputs->size + (size_t)self->excerpt.outputs->size + 1;
    self->shapes = self->shapes ? self->shapes : calloc(count, sizeof *self->shapes);
    self->data = self->data ? self->data : calloc(count, sizeof *self->data);
    if (!self->shapes || !self->data)
        return midge_fail(error, MIDGE_ERROR_MEMORY, "out of memory");
    bool is_current = self->net != NULL;
    for (int i = 0; i < inputs->size; i++) {
        const midge_tensor planned = midge_input(self->net, (size_t)i);
        is_current =
            is_current && tflite_has_shape(&context->tensors[inputs->data[i]], &planned.shape);
        self->shapes[i] = tflite_shape_of(context->tensors[inputs->data[i]].dims);
    }
    self->options.input_shapes = self->shapes;
    if (!self->net)
        return midge_interpreter_create(self->excerpt.model, &self->options, &self->net, error);
    if (is_current)
        return MIDGE_OK;
    MIDGE_TRY(midge_interpreter_resize(self->net, self->shapes, error));
    return midge_restart_sequences(self->net, error);
}

static TfLiteStatus prepare(TfLiteContext *context, TfLiteNode *node) {
    kernel *self = node->user_data;
    TF_LITE_ENSURE_MSG(context, self, "Midge: out of memory");
    midge_error error = self->error;
    if (error.status != MIDGE_OK || plan(context, self, &error) != MIDGE_OK)
        return report(context, &error);
    const TfLiteIntArray *inputs = self->excerpt.inputs, *outputs = self->excerpt.outputs;
    for (int i = 0; i < inputs->size; i++)
        self->data[i] = midge_input(self->net, (size_t)i).data;
    for (int i = 0; i < outputs->size; i++) {
        const midge_tensor output = midge_output(self->net, (size_t)i);
        self->data[inputs->size + i] = output.data;
        TfLiteIntArray *dims = tflite_array_of(
            (midge_vector){(const uint8_t *)output.shape.dims, (uint32_t)output.shape.rank});
        TF_LITE_ENSURE_MSG(context, dims, "Midge: out of memory");
        TF_LITE_ENSURE_STATUS(
            context->ResizeTensor(context, &context->tensors[outputs->data[i]], dims));
        TF_LITE_ENSURE_MSG(context, output.data,
                           "Midge: the shape of an output has come to depend on data");
    }
    return kTfLiteOk;
}

static TfLiteStatus invoke(TfLiteContext *context, TfLiteNode *node) {
    const kernel *self = node->user_data;
    const TfLiteIntArray *inputs = self->excerpt.inputs, *outputs = self->excerpt.outputs;
    for (int i = 0; i < inputs->size; i++) {
        const TfLiteTensor *input = &context->tensors[inputs->data[i]];
        if (input->bytes)
            memcpy(self->data[i], input->data.data, input->bytes);
    }
    midge_error error;
    if (midge_invoke(self->net, &error) != MIDGE_OK)
        return report(context, &error);
    for (int i = 0; i < outputs->size; i++) {
        const TfLiteTensor *output = &context->tensors[outputs->data[i]];
        if (output->bytes)
            memcpy(output->data.data, self->data[inputs->size + i], output->bytes);
    }
    return kTfLiteOk;
}

const TfLiteRegistration tflite_midge_kernel = {init, free_kernel,     prepare,         invoke,
                                                NULL, TFL_OP_DELEGATE, "MidgeDelegate", 1};
