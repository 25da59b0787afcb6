// Decoding a sound file to any rate and number of channels, a piece at a time, through libsndfile
// and libsamplerate.

#ifndef MIDGE_CLI_SAMPLES_H
#define MIDGE_CLI_SAMPLES_H

#include "status.h"

typedef struct sound_format {
    uint32_t rate;
    uint32_t channels;
} sound_format;

typedef struct sample_stream sample_stream;

// Call samples_close even if it fails.
cli_status samples_open(const char *path, sound_format wanted, sample_stream **stream);
void samples_close(sample_stream *stream); // Accepts NULL.

sound_format samples_file_format(const sample_stream *stream);

// How many frames the header promises, at the wanted rate. INT32_MAX if more, or if it does not
// say.
int32_t samples_length(const sample_stream *stream);

// Reads interleaved frames of samples from -1 to 1. Fewer than `wanted` means that the sound is
// over.
cli_status samples_read(sample_stream *stream, float *frames, size_t wanted, size_t *count);

#endif
