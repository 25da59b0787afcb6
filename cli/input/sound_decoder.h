// libsndfile, reading from an input_source. It is given no file name, and prints nothing.

#ifndef MIDGE_CLI_INPUT_SOUND_DECODER_H
#define MIDGE_CLI_INPUT_SOUND_DECODER_H

#include <sndfile.h>

#include "input/source.h"

// libsndfile points to it, so it must not be moved while it is open.
typedef struct sound_decoder {
    input_source *source;
    sf_count_t start;    // The offset in the source of the first byte that libsndfile sees.
    sf_count_t size;     // The file size that libsndfile is told.
    sf_count_t visible;  // A read that starts here or later finds nothing.
    sf_count_t position; // Counted from `start`, like `size` and `visible`.
    SNDFILE *file;       // NULL if opening failed.
    SF_INFO info;
    int error; // libsndfile's number for why opening or reading failed, or 0.
} sound_decoder;

// These need `source` and `start` to be set. Each closes what was open before, and returns whether
// it succeeded. decoder_open_stream hides the file's size from libsndfile, so it need not wait for
// the end of a pipe.
bool decoder_open_stream(sound_decoder *decoder);
bool decoder_open_whole(sound_decoder *decoder);

// Reopens an uncompressed sound as raw samples, so that it can be read past the header's length.
bool decoder_open_samples(sound_decoder *decoder);

void decoder_close(sound_decoder *decoder);

// Returns how many frames were read, which is 0 at the end and after an error.
size_t decoder_read(sound_decoder *decoder, float *frames, sf_count_t wanted);

#endif
