// Converting a sound to any rate and number of channels, a piece at a time, through libsamplerate.

#ifndef MIDGE_CLI_INPUT_SAMPLES_H
#define MIDGE_CLI_INPUT_SAMPLES_H

#include "input/sound_file.h"

typedef struct sample_stream sample_stream;

// The file must outlive the stream. Call samples_close even if this fails.
cli_status samples_open(sound_file *file, const char *path, sound_format wanted,
                        sample_stream **stream);
void samples_close(sample_stream *stream); // Accepts NULL.

// Reads interleaved frames of samples from -1 to 1. Fewer than `wanted` means that the sound is
// over.
cli_status samples_read(sample_stream *stream, float *frames, size_t wanted, size_t *count);

#endif
