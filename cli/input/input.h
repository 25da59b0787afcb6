// An INPUT on the command line, read and fitted to one of the model's inputs.

#ifndef MIDGE_CLI_INPUT_INPUT_H
#define MIDGE_CLI_INPUT_INPUT_H

#include "input/image.h"
#include "input/sound.h"

typedef enum input_kind {
    INPUT_NONE, // Without a file, the input is zeros.
    INPUT_RAW,
    INPUT_NPY,
    INPUT_NPZ,
    INPUT_IMAGE,
    INPUT_SOUND,
} input_kind;

typedef struct cli_input {
    const char *path;
    input_source *source; // Open while a sound is being read.
    input_kind kind;
    midge_tensor array; // The model's input, with the shape it is to have. Owns its data.
    midge_shape declared_shape;
    bool is_random; // The input has no file, and has been filled with random values.
    cli_image image;
    cli_sound sound;
} cli_input;

// `path` may be NULL. Call input_free even if it fails.
cli_status input_read(const char *path, const cli_options *options, const input_port *port,
                      cli_input *input);
void input_free(cli_input *input);

// Whether a file is a .npz, which serves all of a model's inputs.
bool input_is_archive(const char *path);

bool input_is_resized(const cli_input *input);

// Prints where the input came from, and what was done to it.
void input_print(const cli_input *input);
json_t *input_json(const cli_input *input);

// Prints a line on stderr if the normalisation or the sample rate was assumed.
void input_note_assumption(const cli_input *input);

#endif
