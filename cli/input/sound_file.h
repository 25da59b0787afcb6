// Decoding a sound file through libsndfile, to its real end. libsndfile alone would trust a header
// whose length is too short, and would not say when a file is cut short.

#ifndef MIDGE_CLI_INPUT_SOUND_FILE_H
#define MIDGE_CLI_INPUT_SOUND_FILE_H

#include "input/source.h"

typedef struct sound_format {
    uint32_t rate;
    uint32_t channels;
} sound_format;

typedef struct sound_file sound_file;

typedef enum sound_match {
    SOUND_NO,
    SOUND_BROKEN, // It starts like a sound, but does not open.
    SOUND_MAYBE,  // It opens, but its format's signature is so short that it may be chance.
    SOUND_YES,
} sound_match;

// This prints nothing: sound_file_check reports a failure. The source must outlive the result.
sound_file *sound_file_open(input_source *source, const char *path);
void sound_file_close(sound_file *file); // Accepts NULL.

sound_match sound_file_match(const sound_file *file);
cli_status sound_file_check(const sound_file *file);

// The rest take a file that has passed that check.
sound_format sound_file_format(const sound_file *file);

// Reads up to `wanted` interleaved frames of samples from -1 to 1. A count of 0 is the end.
cli_status sound_file_read(sound_file *file, float *frames, size_t wanted, size_t *count);

// Decodes the whole file, to tell a SOUND_MAYBE from other data. The file cannot be read
// afterwards. This prints nothing.
bool sound_file_decodes_to_end(sound_file *file);

// Lets a pipe drop the bytes that have been decoded. It cannot be opened again after that.
void sound_file_release(sound_file *file);

#endif
