#include "input/sound_file.h"

#include <stdlib.h>
#include <string.h>

#include "input/sound_decoder.h"
#include "input/sound_tail.h"
#include "text.h"

// A program that writes to a pipe cannot go back to fix the header, so it states a placeholder
// length of about 2 GiB or more.
enum { LEAST_PLACEHOLDER = 0x7E000000 };

struct sound_file {
    const char *path;
    sound_decoder decoder;
    int container;     // The file's SF_FORMAT_WAV or the like.
    bool is_plain;     // The samples are not compressed, and are read without their header.
    sf_count_t stated; // How many frames the header promises. 0 if it does not say.
    // For a plain sound: the frame at which to check whether more samples follow.
    sf_count_t stop;
    sf_count_t decoded; // Frames so far.
};

// Opening -----------------------------------------------------------------------------------------

// The size of a sample, or 0 if they are compressed.
static int sample_bytes(const SF_INFO *info) {
    static const uint8_t sizes[] = {
        [SF_FORMAT_PCM_S8] = 1, [SF_FORMAT_PCM_U8] = 1, [SF_FORMAT_ULAW] = 1,
        [SF_FORMAT_ALAW] = 1,   [SF_FORMAT_PCM_16] = 2, [SF_FORMAT_PCM_24] = 3,
        [SF_FORMAT_PCM_32] = 4, [SF_FORMAT_FLOAT] = 4,  [SF_FORMAT_DOUBLE] = 8,
    };
    const size_t encoding = (size_t)(info->format & SF_FORMAT_SUBMASK);
    return encoding < sizeof sizes ? sizes[encoding] : 0;
}

static sf_count_t frame_bytes(const SF_INFO *info) {
    return (sf_count_t)MIDGE_MAX(sample_bytes(info), 1) * info->channels;
}

static sf_count_t stated_frames(const SF_INFO *info) {
    return info->frames < LEAST_PLACEHOLDER / frame_bytes(info) ? info->frames : 0;
}

// These hold their samples in one block, whose length the header gives.
static bool has_data_block(int container) {
    return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX ||
           container == SF_FORMAT_RF64 || container == SF_FORMAT_AIFF || container == SF_FORMAT_AU;
}

sound_file *sound_file_open(input_source *source, const char *path) {
    sound_file *self = allocate(1, sizeof *self);
    *self = (sound_file){.path = path, .decoder.source = source, .stop = SF_COUNT_MAX};
    sound_decoder *decoder = &self->decoder;
    decoder->start = (sf_count_t)sound_tag_bytes(source, 0);
    // libsndfile gives the header's own length only if it is not told the size of the file.
    if (decoder_open_stream(decoder)) {
        self->container = decoder->info.format & SF_FORMAT_TYPEMASK;
        self->stated = stated_frames(&decoder->info);
        self->is_plain = has_data_block(self->container) && sample_bytes(&decoder->info);
    }
    if (self->is_plain) {
        self->stop = decoder->info.frames;
        decoder_open_samples(decoder);
        return self;
    }
    // Do not reopen an MP3 with its size: libsndfile would estimate a length from that, and stop
    // there. Nor wait for the size of an unrecognised pipe, which may never end.
    const bool is_other_data = decoder->error == SF_ERR_UNRECOGNISED_FORMAT;
    if (self->container == SF_FORMAT_MPEG || (is_other_data && source_is_pipe(source)))
        return self;
    if (decoder_open_whole(decoder)) {
        self->container = decoder->info.format & SF_FORMAT_TYPEMASK;
        self->stated = self->stated ? self->stated : stated_frames(&decoder->info);
    }
    return self;
}

void sound_file_close(sound_file *file) {
    if (file)
        decoder_close(&file->decoder);
    free(file);
}

sound_match sound_file_match(const sound_file *file) {
    enum { LEAST_HEADER = 12 };
    if (file->decoder.error == SF_ERR_UNRECOGNISED_FORMAT ||
        !source_reaches(file->decoder.source, LEAST_HEADER))
        return SOUND_NO;
    if (!file->decoder.file)
        return SOUND_BROKEN;
    return file->container == SF_FORMAT_MPEG || file->container == SF_FORMAT_MPC2K ? SOUND_MAYBE
                                                                                   : SOUND_YES;
}

// Where a plain sound's frame starts in the file.
static uint64_t offset_of(const sound_file *self, sf_count_t frame) {
    return (uint64_t)(self->decoder.start + frame * frame_bytes(&self->decoder.info));
}

cli_status sound_file_check(const sound_file *file) {
    const sound_decoder *decoder = &file->decoder;
    CLI_TRY(source_check(decoder->source));
    if (!decoder->file)
        return fail("%s: the sound is damaged, of an unusual kind, or several sounds joined (%s)",
                    file->path, sf_error_number(decoder->error));
    const bool is_cut = file->is_plain
                            ? !source_is_pipe(decoder->source) &&
                                  source_size(decoder->source) < offset_of(file, file->stated)
                            : decoder->info.frames < file->stated;
    return is_cut ? fail("%s: the sound is cut short", file->path) : CLI_OK;
}

sound_format sound_file_format(const sound_file *file) {
    const SF_INFO *info = &file->decoder.info;
    return (sound_format){(uint32_t)info->samplerate, (uint32_t)info->channels};
}

// Reading -----------------------------------------------------------------------------------------

static const char goes_on[] = "the file goes on past the end that its header states: it may be "
                              "several sounds joined, or a compressed one written to a pipe";

// More samples may follow those that the header counts.
static cli_status look_past_stop(sound_file *self) {
    const sound_tail tail = sound_tail_find(self->decoder.source, offset_of(self, self->stop),
                                            self->container == SF_FORMAT_AIFF);
    if (tail == TAIL_OTHER_BYTES)
        self->stop = SF_COUNT_MAX;
    return tail == TAIL_SECOND_FILE ? fail("%s: %s", self->path, goes_on) : CLI_OK;
}

// Only libsndfile's log shows that an Ogg file lacks its last page, or one in the middle.
static bool is_broken_ogg(const sound_file *self) {
    char log[4096] = "";
    sf_command(self->decoder.file, SFC_GET_LOG_INFO, log, sizeof log);
    return self->container == SF_FORMAT_OGG &&
           (text_has(log, "lacks an end-of-stream") || text_has(log, "reports a hole") ||
            (!self->stated && text_has(log, "ended unexpectedly")));
}

// What is wrong with a sound whose decoder has stopped, or NULL.
static const char *fault_at_end(const sound_file *self) {
    enum { MOST_UNREAD = 4096 }; // A decoder may stop before the last of its padding.
    const sound_decoder *decoder = &self->decoder;
    // Ignore an error after the last sample that the header counts, since it can only be in a tag.
    if (self->decoded < self->stated || (decoder->error && !self->stated) || is_broken_ogg(self))
        return "the sound is cut short, or a part of it is damaged";
    const uint64_t end = (uint64_t)(decoder->start + decoder->position);
    if (!self->is_plain && source_reaches(decoder->source, end + MOST_UNREAD) &&
        sound_tail_find(decoder->source, end, self->container == SF_FORMAT_AIFF) != TAIL_METADATA)
        return goes_on;
    return NULL;
}

cli_status sound_file_read(sound_file *file, float *frames, size_t wanted, size_t *count) {
    *count = 0;
    if (file->decoded == file->stop)
        CLI_TRY(look_past_stop(file));
    *count = decoder_read(&file->decoder, frames,
                          MIDGE_MIN((sf_count_t)wanted, file->stop - file->decoded));
    file->decoded += (sf_count_t)*count;
    if (*count)
        return CLI_OK;
    CLI_TRY(source_check(file->decoder.source));
    const char *fault = fault_at_end(file);
    return fault ? fail("%s: %s", file->path, fault) : CLI_OK;
}

bool sound_file_decodes_to_end(sound_file *file) {
    float samples[4096];
    const sf_count_t frames = (sf_count_t)MIDGE_COUNT(samples) / file->decoder.info.channels;
    for (size_t count; (count = decoder_read(&file->decoder, samples, frames));)
        file->decoded += (sf_count_t)count;
    return file->decoded && !fault_at_end(file);
}

void sound_file_release(sound_file *file) {
    if (file->is_plain || file->container == SF_FORMAT_MPEG)
        source_release(file->decoder.source,
                       (uint64_t)(file->decoder.start + file->decoder.position));
}
