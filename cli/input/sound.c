#include "input/sound.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "tensor.h"
#include "text.h"

enum { ASSUMED_RATE = 16000, MAX_CHANNELS = 64, NO_AXIS = -1 };

static void choose_format(const cli_options *options, const input_port *port, cli_sound *sound) {
    const midge_shape *shape = &port->tensor.shape;
    const midge_tensor_metadata *said = &port->metadata;
    const bool looks_stereo = shape->rank > 1 && midge_shape_from_end(shape, 0) == 2;
    sound->format.channels = said->channels ? said->channels : looks_stereo ? 2 : 1;
    sound->rate_origin = options->rate       ? FROM_OPTIONS
                         : said->sample_rate ? FROM_METADATA
                                             : FROM_ASSUMPTION;
    sound->format.rate = options->rate       ? options->rate
                         : said->sample_rate ? said->sample_rate
                                             : ASSUMED_RATE;
}

// The time axis is the only axis longer than 1, not counting a last axis of channels. If no axis is
// that long, it is the last free axis.
static int32_t find_time_axis(const input_port *port, uint32_t channels) {
    const midge_shape *shape = &port->tensor.shape;
    const bool ends_in_channels =
        shape->rank > 1 && (uint32_t)midge_shape_from_end(&port->signature, 0) == channels;
    int32_t long_axis = NO_AXIS;
    int32_t free_axis = NO_AXIS;
    for (int32_t axis = 0; axis < shape->rank - ends_in_channels; axis++) {
        if (shape->dims[axis] > 1 && long_axis != NO_AXIS)
            return NO_AXIS;
        if (shape->dims[axis] > 1)
            long_axis = axis;
        if (port->signature.dims[axis] < 0)
            free_axis = axis;
    }
    return long_axis != NO_AXIS ? long_axis : free_axis;
}

// Returns whether the input takes raw samples. An 8-bit input is far more often a spectrogram, so
// it counts only if the options or the metadata give a sample rate.
static bool takes_samples(const midge_tensor *input, const cli_sound *sound) {
    const uint32_t channels = sound->format.channels;
    const bool is_free = input->bytes <= midge_type_size(input->type);
    return midge_type_in(input->type, INTEGER_TYPES | MIDGE_SET_REAL) && input->bytes &&
           channels <= MAX_CHANNELS &&
           (is_free ? channels == 1 : (uint32_t)midge_shape_count(&input->shape) % channels == 0) &&
           (midge_type_size(input->type) > 1 || sound->rate_origin != FROM_ASSUMPTION);
}

// Reads until `frames` holds `wanted` frames, or the sound is over.
static cli_status read_up_to(cli_sound *sound, size_t wanted) {
    const size_t channels = sound->format.channels;
    if (wanted > sound->capacity) {
        sound->frames = reallocate(sound->frames, wanted, channels * sizeof(float));
        sound->capacity = wanted;
    }
    size_t count;
    CLI_TRY(samples_read(sound->stream, sound->frames + sound->filled * channels,
                         wanted - sound->filled, &count));
    sound->filled += count;
    return CLI_OK;
}

// A header may not give the length, so this reads until the end, or until the input is too large.
static cli_status take_whole(const char *path, const cli_options *options, int32_t axis,
                             cli_sound *sound, midge_tensor *array) {
    enum { LEAST_READ = 4096 };
    const bool is_interleaved = axis == array->shape.rank - 1;
    while (sound->filled == sound->capacity) {
        CLI_TRY(read_up_to(sound, sound->filled + sound->filled / 4 + LEAST_READ));
        array->shape.dims[axis] = midge_saturate((int64_t)MIDGE_MAX(sound->filled, 1) *
                                                 (is_interleaved ? sound->format.channels : 1));
        midge_error error;
        if (midge_shape_check(&array->shape, array->type, &error))
            return fail("%s: the sound %s", path, error.message);
        array->bytes = midge_shape_bytes(&array->shape, array->type);
        CLI_TRY(port_check_memory(path, options, array));
    }
    return CLI_OK;
}

// An unquantised integer input gets PCM that spans its range, but at most 16 bits.
static void store_window(const cli_sound *sound, const midge_tensor *array) {
    const bool is_pcm = midge_type_in(array->type, INTEGER_TYPES) && !tensor_is_quantized(array);
    const double gain = !is_pcm ? 1 : midge_type_size(array->type) == 1 ? 128 : 32768;
    const double silence = is_pcm && !midge_type_is_signed(array->type) ? gain : 0;
    const size_t heard = sound->filled * sound->format.channels;
    for (size_t i = 0; i < sound->window * sound->format.channels; i++)
        tensor_set_real(array, i, silence + (i < heard ? gain * (double)sound->frames[i] : 0));
}

// Reads one frame beyond both the window and the hop, to learn whether another window follows.
static cli_status fill(cli_sound *sound, const midge_tensor *array) {
    CLI_TRY(read_up_to(sound, MIDGE_MAX(sound->hop, sound->window) + 1));
    store_window(sound, array);
    return CLI_OK;
}

cli_status sound_open(const char *path, const cli_options *options, const input_port *port,
                      midge_tensor *array, cli_sound *sound) {
    CLI_TRY(sound_file_check(sound->file));
    choose_format(options, port, sound);
    const int32_t axis = find_time_axis(port, sound->format.channels);
    if (axis == NO_AXIS || !takes_samples(array, sound))
        return fail(
            "%s: a sound needs an input that is one row of samples, but \"%s\" is %s %s: if "
            "it takes features such as a spectrogram, give those in a .npy file",
            path, array->name, midge_type_name(array->type), midge_shape_text(&array->shape).text);
    CLI_TRY(samples_open(sound->file, path, sound->format, &sound->stream));
    if (port->signature.dims[axis] < 0)
        CLI_TRY(take_whole(path, options, axis, sound, array));
    CLI_TRY(port_allocate(path, options, array));

    sound->window = (size_t)midge_shape_count(&array->shape) / sound->format.channels;
    const double hop = fmin(fmax(round(options->hop * sound->format.rate), 1), INT32_MAX);
    sound->hop = options->hop > 0 ? (size_t)hop : sound->window;
    CLI_TRY(fill(sound, array));
    return sound->filled ? CLI_OK : fail("%s: the sound has no samples", path);
}

void sound_close(cli_sound *sound) {
    samples_close(sound->stream);
    sound_file_close(sound->file);
    free(sound->frames);
}

bool sound_has_next(const cli_sound *sound) {
    return sound->filled > MIDGE_MAX(sound->hop, sound->window);
}

cli_status sound_advance(cli_sound *sound, const midge_tensor *array) {
    const size_t channels = sound->format.channels;
    sound_file_release(sound->file);
    sound->start += sound->hop;
    sound->filled -= MIDGE_MIN(sound->hop, sound->filled);
    memmove(sound->frames, sound->frames + sound->hop * channels,
            sound->filled * channels * sizeof(float));
    return fill(sound, array);
}

time_span sound_span(const cli_sound *sound) {
    const uint64_t end = sound->start + MIDGE_MIN(sound->window, sound->filled);
    return (time_span){(double)sound->start / sound->format.rate, (double)end / sound->format.rate};
}

void sound_print(const cli_sound *sound) {
    const sound_format file = sound_file_format(sound->file);
    const time_span span = sound_span(sound);
    printf(": %.3f to %.3f s", span.start, span.end);
    if (sound->start == 0)
        printf(" of %u channel%s at %u Hz, %s --rate %u", file.channels, text_plural(file.channels),
               file.rate, origin_phrase(sound->rate_origin), sound->format.rate);
}

json_t *sound_json(const cli_sound *sound) {
    const sound_format file = sound_file_format(sound->file);
    const time_span span = sound_span(sound);
    return json_pack("{s:f, s:f, s:I, s:I, s:I, s:s}", "start", span.start, "end", span.end,
                     "file_rate", (json_int_t)file.rate, "file_channels", (json_int_t)file.channels,
                     "rate", (json_int_t)sound->format.rate, "rate_from",
                     origin_name(sound->rate_origin));
}
