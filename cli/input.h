// An INPUT on the command line, read and fitted to one of the model's inputs.

#ifndef MIDGE_CLI_INPUT_H
#define MIDGE_CLI_INPUT_H

#include "format/tflite.h"
#include "image.h"

typedef struct cli_input {
    const char *path;   // NULL if the input is left as zeros.
    midge_tensor array; // The model's input, with the shape it is to have. Owns its data.
    midge_shape declared_shape;
    bool is_image;
    image_notes image;
} cli_input;

// Reads the file, if the options name one. Call input_free even if it fails.
cli_status input_read(const cli_options *options, const midge_entry *entry, uint32_t position,
                      cli_input *input);
void input_free(cli_input *input);

bool input_is_resized(const cli_input *input);

void input_print(size_t position, const cli_input *input);
json_t *input_json(const cli_input *input);

#endif
