// Stepping a sound file through a model's input, one window at a time.

#ifndef MIDGE_CLI_INPUT_SOUND_H
#define MIDGE_CLI_INPUT_SOUND_H

#include "input/port.h"
#include "input/samples.h"
#include "json.h"
#include "options.h"

// Lengths and positions are counted in frames of `format`. A frame has a sample for each channel.
typedef struct cli_sound {
    sound_file *file;
    sample_stream *stream;
    sound_format format; // What the model gets.
    setting_origin rate_origin;
    size_t window;
    size_t hop;
    uint64_t start; // The first frame of the current window.
    float *frames;  // The buffered frames, from `start` on.
    size_t filled;
    size_t capacity;
} cli_sound;

// `sound` must be zeroed except for `file`, which it then owns. Sets the shape, bytes and data of
// `array`, which starts as the port's tensor, for the first window. If the time axis is free (-1),
// one window holds the whole sound. The caller frees the data and calls sound_close, even on
// failure.
cli_status sound_open(const char *path, const cli_options *options, const input_port *port,
                      midge_tensor *array, cli_sound *sound);
void sound_close(cli_sound *sound);

bool sound_has_next(const cli_sound *sound);

// Past the end of the sound, a window holds silence.
cli_status sound_advance(cli_sound *sound, const midge_tensor *array);

// In seconds, without the silence that pads a last window.
typedef struct time_span {
    double start;
    double end;
} time_span;

time_span sound_span(const cli_sound *sound);

// Continues a line that began with the file's name.
void sound_print(const cli_sound *sound);
json_t *sound_json(const cli_sound *sound);

#endif
