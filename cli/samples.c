#include "samples.h"

#include <math.h>
#include <samplerate.h>
#include <sndfile.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { BLOCK_FRAMES = 4096 };

struct sample_stream {
    const char *path;
    SNDFILE *file;
    SF_INFO info;
    sf_count_t frames_read;
    sound_format wanted;
    double ratio;
    SRC_STATE *resampler; // NULL if the rates are the same.
    float *decoded;       // A block with the file's channels.
    float *mixed;         // One with those that are wanted.
};

// If the numbers of channels differ, each of those wanted gets the mean of the file's.
static size_t read_mixed(sample_stream *self, float *frames, size_t wanted) {
    const size_t from = (size_t)self->info.channels;
    const size_t to = self->wanted.channels;
    const sf_count_t count = sf_readf_float(self->file, from == to ? frames : self->decoded,
                                            (sf_count_t)MIDGE_MIN(wanted, BLOCK_FRAMES));
    self->frames_read += count;
    for (size_t frame = 0; from != to && frame < (size_t)count; frame++) {
        float sum = 0;
        for (size_t i = 0; i < from; i++)
            sum += self->decoded[frame * from + i];
        for (size_t i = 0; i < to; i++)
            frames[frame * to + i] = sum / (float)from;
    }
    return (size_t)count;
}

static long supply_resampler(void *stream, float **frames) {
    sample_stream *self = stream;
    *frames = self->mixed;
    return (long)read_mixed(self, self->mixed, BLOCK_FRAMES);
}

// libsndfile opens other kinds too, but does not say when they are cut short.
static bool is_wav_or_flac(const SF_INFO *info) {
    const int kind = info->format & SF_FORMAT_TYPEMASK;
    return kind == SF_FORMAT_WAV || kind == SF_FORMAT_WAVEX || kind == SF_FORMAT_RF64 ||
           kind == SF_FORMAT_FLAC;
}

// libsndfile reads what there is of a WAV file. One that was written to a pipe is whole, though its
// header has a length of about 2 GiB or more.
static bool is_cut_wav(const sample_stream *self) {
    enum { LEAST_PLACEHOLDER = 0x7F000000 };
    SF_CHUNK_INFO chunk = {"data", 4};
    const SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(self->file, &chunk);
    struct stat facts;
    return found && sf_get_chunk_size(found, &chunk) == SF_ERR_NO_ERROR &&
           stat(self->path, &facts) == 0 && chunk.datalen > facts.st_size &&
           chunk.datalen < LEAST_PLACEHOLDER;
}

cli_status samples_open(const char *path, sound_format wanted, sample_stream **stream) {
    sample_stream *self = *stream = allocate(1, sizeof *self);
    *self = (sample_stream){.path = path, .wanted = wanted};
    self->file = sf_open(path, SFM_READ, &self->info);
    if (!self->file)
        return fail("%s: the sound is damaged or of an unusual kind (%s)", path, sf_strerror(NULL));
    if (!is_wav_or_flac(&self->info))
        return fail(
            "%s: the sound is of a kind such as MP3, which must be converted to WAV or FLAC", path);
    if (is_cut_wav(self))
        return fail("%s: the sound is cut short", path);
    self->decoded = allocate((size_t)self->info.channels * BLOCK_FRAMES, sizeof(float));
    self->ratio = (double)wanted.rate / self->info.samplerate;
    if (wanted.rate == (uint32_t)self->info.samplerate)
        return CLI_OK;

    if (!src_is_valid_ratio(self->ratio))
        return fail("%s: cannot resample from %d Hz to %u Hz, which is over 256 times apart", path,
                    self->info.samplerate, wanted.rate);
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
    if (stream->file)
        sf_close(stream->file);
    free(stream->decoded);
    free(stream->mixed);
    free(stream);
}

sound_format samples_file_format(const sample_stream *stream) {
    return (sound_format){(uint32_t)stream->info.samplerate, (uint32_t)stream->info.channels};
}

int32_t samples_length(const sample_stream *stream) {
    return (int32_t)fmin(round((double)stream->info.frames * stream->ratio), INT32_MAX);
}

cli_status samples_read(sample_stream *stream, float *frames, size_t wanted, size_t *count) {
    *count = 0;
    for (size_t piece = 1; piece && *count < wanted; *count += piece) {
        float *next = frames + *count * stream->wanted.channels;
        const size_t left = wanted - *count;
        piece = stream->resampler
                    ? (size_t)src_callback_read(stream->resampler, stream->ratio, (long)left, next)
                    : read_mixed(stream, next, left);
        // What follows the last sample, such as a tag, is no fault.
        if (sf_error(stream->file) && stream->frames_read < stream->info.frames)
            return fail("%s: the sound is damaged or cut short (%s)", stream->path,
                        sf_strerror(stream->file));
    }
    // FLAC's header is exact, if its writer could go back to it.
    const bool knows_length = (stream->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC &&
                              stream->info.frames != SF_COUNT_MAX;
    if (*count < wanted && knows_length && stream->frames_read < stream->info.frames)
        return fail("%s: the sound is cut short", stream->path);
    return CLI_OK;
}
