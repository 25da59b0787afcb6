#include "input/sound_decoder.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define UNKNOWN_SIZE ((sf_count_t)1 << 44)

// The file that libsndfile sees -------------------------------------------------------------------

static sf_count_t get_size(void *decoder) {
    return ((const sound_decoder *)decoder)->size;
}

static sf_count_t get_position(void *decoder) {
    return ((const sound_decoder *)decoder)->position;
}

static sf_count_t seek(sf_count_t offset, int whence, void *decoder) {
    sound_decoder *self = decoder;
    const sf_count_t base = whence == SEEK_CUR   ? self->position
                            : whence == SEEK_END ? self->size
                                                 : 0;
    if ((whence == SEEK_END && self->size == UNKNOWN_SIZE) || offset < -base ||
        offset > UNKNOWN_SIZE - base)
        return -1;
    return self->position = base + offset;
}

static sf_count_t read_bytes(void *bytes, sf_count_t wanted, void *decoder) {
    sound_decoder *self = decoder;
    if (wanted <= 0)
        return 0;
    const uint64_t offset = (uint64_t)(self->start + self->position);
    const size_t count = self->position < self->visible
                             ? source_read(self->source, offset, bytes, (size_t)wanted)
                             : 0;
    // At the end of the data, give zeros and jump to the stated size. Otherwise some parsers would
    // keep looping until they reach that size.
    memset((char *)bytes + count, 0, (size_t)wanted - count);
    self->position = count ? self->position + (sf_count_t)count : self->size;
    return (sf_count_t)count;
}

// Calling libsndfile ------------------------------------------------------------------------------

// The MP3 decoder prints its remarks on standard error. Returns what `unmute` needs. The lock
// keeps other threads from writing there meanwhile, and from changing libsndfile's global error.
static int mute(void) {
    flockfile(stderr);
    const int saved = dup(STDERR_FILENO);
    const int nowhere = saved < 0 ? -1 : open("/dev/null", O_WRONLY);
    if (nowhere >= 0) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
    return saved;
}

static void unmute(int saved) {
    if (saved >= 0) {
        dup2(saved, STDERR_FILENO);
        close(saved);
    }
    funlockfile(stderr);
}

static bool reopen(sound_decoder *self, sf_count_t size, sf_count_t visible, SF_INFO info) {
    static SF_VIRTUAL_IO callbacks = {get_size, seek, read_bytes, NULL, get_position};
    decoder_close(self);
    *self = (sound_decoder){self->source, self->start, size, visible, .info = info};
    const int saved = mute();
    self->file = sf_open_virtual(&callbacks, SFM_READ, &self->info, self);
    self->error = self->file ? SF_ERR_NO_ERROR : sf_error(NULL);
    unmute(saved);
    self->visible = self->size;
    return self->file != NULL;
}

// libsndfile looks for more chunks after a WAV's samples, which on a pipe means waiting for all the
// samples. So while opening, it may read only the first 256 KiB.
bool decoder_open_stream(sound_decoder *decoder) {
    enum { MOST_WAV_HEADER = 256 * 1024, KIND_AT = 8 };
    char kind[4] = "";
    source_read(decoder->source, (uint64_t)decoder->start + KIND_AT, kind, sizeof kind);
    const bool is_piped_wav = source_is_pipe(decoder->source) && !memcmp(kind, "WAVE", sizeof kind);
    return reopen(decoder, UNKNOWN_SIZE, is_piped_wav ? MOST_WAV_HEADER : UNKNOWN_SIZE,
                  (SF_INFO){0});
}

bool decoder_open_whole(sound_decoder *decoder) {
    const sf_count_t size = MIDGE_MAX((sf_count_t)source_size(decoder->source) - decoder->start, 0);
    return reopen(decoder, size, size, (SF_INFO){0});
}

bool decoder_open_samples(sound_decoder *decoder) {
    sf_seek(decoder->file, 0, SEEK_SET);
    const bool is_big_endian = sf_command(decoder->file, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
    SF_INFO info = decoder->info;
    info.format = SF_FORMAT_RAW | (info.format & SF_FORMAT_SUBMASK) |
                  (is_big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
    decoder->start += decoder->position;
    return reopen(decoder, UNKNOWN_SIZE, UNKNOWN_SIZE, info);
}

void decoder_close(sound_decoder *decoder) {
    if (decoder->file)
        sf_close(decoder->file);
    decoder->file = NULL;
}

size_t decoder_read(sound_decoder *decoder, float *frames, sf_count_t wanted) {
    if (decoder->error)
        return 0;
    const int saved = mute();
    const sf_count_t count = sf_readf_float(decoder->file, frames, wanted);
    unmute(saved);
    decoder->error = sf_error(decoder->file);
    return (size_t)MIDGE_MAX(count, 0);
}
