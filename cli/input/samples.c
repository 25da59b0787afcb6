#include "input/samples.h"

#include <math.h>
#include <samplerate.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_FRAMES = 4096 };

struct sample_stream {
    sound_file *file;
    cli_status status; // Of the last read from the file.
    bool has_ended;
    uint64_t frames_in;
    uint64_t frames_out;
    sound_format wanted;
    double ratio;
    SRC_STATE *resampler; // NULL if the rates are the same.
    float *decoded;       // A block with the file's channels.
    float *mixed;         // A block with the wanted number of channels.
};

// If the channel counts differ, every output channel gets the mean of the file's channels.
static size_t read_mixed(sample_stream *self, float *frames, size_t wanted) {
    const size_t from = sound_file_format(self->file).channels;
    const size_t to = self->wanted.channels;
    size_t count = 0;
    if (!self->has_ended)
        self->status = sound_file_read(self->file, from == to ? frames : self->decoded,
                                       MIDGE_MIN(wanted, BLOCK_FRAMES), &count);
    self->has_ended = count == 0;
    self->frames_in += count;
    for (size_t frame = 0; from != to && frame < count; frame++) {
        float sum = 0;
        for (size_t i = 0; i < from; i++)
            sum += self->decoded[frame * from + i];
        for (size_t i = 0; i < to; i++)
            frames[frame * to + i] = sum / (float)from;
    }
    return count;
}

// Feeds silence after the sound ends, to flush the last samples out of the resampler.
static long supply_resampler(void *stream, float **frames) {
    sample_stream *self = stream;
    *frames = self->mixed;
    memset(self->mixed, 0, (size_t)self->wanted.channels * BLOCK_FRAMES * sizeof(float));
    const size_t count = read_mixed(self, self->mixed, BLOCK_FRAMES);
    return count ? (long)count : BLOCK_FRAMES;
}

// Stops at the sound's true duration, so that the flushing silence is not returned.
static size_t read_resampled(sample_stream *self, float *frames, size_t wanted) {
    const long count = src_callback_read(self->resampler, self->ratio,
                                         (long)MIDGE_MIN(wanted, BLOCK_FRAMES), frames);
    const uint64_t before = self->frames_out;
    const uint64_t most = (uint64_t)round((double)self->frames_in * self->ratio);
    self->frames_out = MIDGE_MIN(before + (uint64_t)count, most);
    return (size_t)(self->frames_out - before);
}

cli_status samples_open(sound_file *file, const char *path, sound_format wanted,
                        sample_stream **stream) {
    const sound_format given = sound_file_format(file);
    sample_stream *self = *stream = allocate(1, sizeof *self);
    *self = (sample_stream){.file = file, .wanted = wanted};
    self->decoded = allocate((size_t)given.channels * BLOCK_FRAMES, sizeof(float));
    self->ratio = (double)wanted.rate / given.rate;
    if (wanted.rate == given.rate)
        return CLI_OK;

    if (!src_is_valid_ratio(self->ratio))
        return fail("%s: cannot resample from %u Hz to %u Hz, which is over 256 times apart", path,
                    given.rate, wanted.rate);
    int problem;
    self->mixed = allocate((size_t)wanted.channels * BLOCK_FRAMES, sizeof(float));
    self->resampler = src_callback_new(supply_resampler, SRC_SINC_MEDIUM_QUALITY,
                                       (int)wanted.channels, &problem, self);
    return self->resampler ? CLI_OK : fail("%s: cannot resample: %s", path, src_strerror(problem));
}

void samples_close(sample_stream *stream) {
    if (!stream)
        return;
    if (stream->resampler)
        src_delete(stream->resampler);
    free(stream->decoded);
    free(stream->mixed);
    free(stream);
}

cli_status samples_read(sample_stream *stream, float *frames, size_t wanted, size_t *count) {
    *count = 0;
    for (size_t piece = 1; piece && *count < wanted; *count += piece) {
        float *next = frames + *count * stream->wanted.channels;
        piece = (stream->resampler ? read_resampled : read_mixed)(stream, next, wanted - *count);
    }
    return stream->status;
}
