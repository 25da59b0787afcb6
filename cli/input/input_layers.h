// The --input_layer flags of TensorFlow Lite's benchmark_model.

#ifndef MIDGE_CLI_INPUT_INPUT_LAYERS_H
#define MIDGE_CLI_INPUT_INPUT_LAYERS_H

#include "session.h"
#include "tensor.h"

typedef struct input_layers {
    char *files; // What the session's paths point into.
    struct layer_range {
        bool is_given;
        real_range range;
    } * ranges; // For each input.
} input_layers;

// Applies the flags' shapes and files to an open session. Call input_layers_free even if it fails.
cli_status input_layers_read(cli_session *session, input_layers *layers);

// Fills each input that was given a range with random values. Call it after session_feed.
void input_layers_fill(cli_session *session, const input_layers *layers);

void input_layers_free(input_layers *layers);

#endif
