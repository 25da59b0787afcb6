#include "input/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/shape.h"
#include "input/array.h"
#include "input/npy.h"
#include "tensor.h"
#include "text.h"

// Telling the kind --------------------------------------------------------------------------------

// The first bytes of a file, which are enough for any signature but a sound's.
typedef struct {
    uint8_t bytes[16];
} file_head;

static midge_mapping read_head(input_source *source, file_head *head) {
    return (midge_mapping){head->bytes, source_read(source, 0, head->bytes, sizeof head->bytes)};
}

static bool is_zip(midge_mapping head) {
    return head.size >= 4 && !memcmp(head.bytes, "PK\3\4", 4);
}

// Raw data can start with any signature by chance, so the extensions .bin and .raw take priority.
static bool is_named_raw(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (!strcasecmp(dot, ".bin") || !strcasecmp(dot, ".raw"));
}

static bool fits_as_raw(const cli_input *input) {
    const size_t bytes = input->array.bytes;
    return midge_type_in(input->array.type, MIDGE_SET_PLAIN) &&
           source_reaches(input->source, bytes) && !source_reaches(input->source, bytes + 1);
}

static cli_status refuse_unknown(const cli_input *input, const char *format) {
    const midge_tensor *array = &input->array;
    char size[64] = "it is longer than";
    if (!source_is_pipe(input->source) || !source_reaches(input->source, array->bytes + 1))
        snprintf(size, sizeof size, "its %" PRIu64 " bytes are not", source_size(input->source));
    CLI_TRY(source_check(input->source));
    char likeness[64] = "";
    if (*format)
        snprintf(likeness, sizeof likeness, "it starts like %s, which is ", format);
    return fail(
        "%s: %snot a JPEG, PNG, WebP, GIF, TIFF, BMP, WAV, FLAC, MP3, Ogg, AIFF, .npy or .npz "
        "file, and as raw data %s the %zu of \"%s\", which is %s %s",
        input->path, likeness, size, array->bytes, array->name, midge_type_name(array->type),
        midge_shape_text(&array->shape).text);
}

// A file of the input's size is raw unless it also opens as an image or a sound.
static cli_status choose_media_kind(midge_mapping head, cli_input *input) {
    const image_format format = pixels_format(head);
    if (format.is_enabled) {
        midge_mapping file;
        CLI_TRY(source_content(input->source, &file));
        input->kind =
            fits_as_raw(input) && !pixels_has_valid_header(file) ? INPUT_RAW : INPUT_IMAGE;
        return CLI_OK;
    }
    input->sound.file = sound_file_open(input->source, input->path);
    const sound_match match = sound_file_match(input->sound.file);
    input->kind = match != SOUND_YES && fits_as_raw(input) ? INPUT_RAW : INPUT_SOUND;
    if (input->kind == INPUT_RAW && match == SOUND_MAYBE &&
        sound_file_decodes_to_end(input->sound.file))
        return fail(
            "%s: the file has the size of raw data, but also decodes as a sound: name it .bin "
            "if it is raw, or else convert it to WAV",
            input->path);
    return input->kind == INPUT_SOUND && match == SOUND_NO ? refuse_unknown(input, format.name)
                                                           : CLI_OK;
}

static cli_status choose_kind(cli_input *input) {
    file_head storage;
    const midge_mapping head = read_head(input->source, &storage);
    CLI_TRY(source_check(input->source));
    if (head.size == 0)
        return fail("%s: the file is empty", input->path);
    if (is_named_raw(input->path) && fits_as_raw(input))
        input->kind = INPUT_RAW;
    else if (npy_has_magic(head))
        input->kind = INPUT_NPY;
    else if (is_zip(head))
        input->kind = INPUT_NPZ;
    else
        return choose_media_kind(head, input);
    return CLI_OK;
}

// Reading -----------------------------------------------------------------------------------------

// Every kind but a sound is read at once.
static cli_status read_whole(const cli_options *options, const input_port *port, cli_input *input) {
    const char *path = input->path;
    midge_mapping file;
    CLI_TRY(source_content(input->source, &file));
    switch (input->kind) {
    case INPUT_NPY:
        return array_read_npy(file, path, &input->array);
    case INPUT_NPZ:
        return array_read_npz(file, path, port, &input->array);
    case INPUT_IMAGE:
        return image_read(file, path, options, port, &input->array, &input->image);
    default:
        input->array.data = memcpy(allocate(file.size, 1), file.bytes, file.size);
        return CLI_OK;
    }
}

static void close_file(cli_input *input) {
    sound_close(&input->sound);
    source_close(input->source);
    input->sound = (cli_sound){0};
    input->source = NULL;
}

cli_status input_read(const char *path, const cli_options *options, const input_port *port,
                      cli_input *input) {
    *input = (cli_input){
        .path = path,
        .array = port->tensor,
        .declared_shape = midge_entry_tensor(port->entry, port->position).shape,
    };
    if (!path)
        return CLI_OK;
    input->source = source_open(path);
    CLI_TRY(choose_kind(input));
    if (input->kind == INPUT_SOUND)
        return sound_open(path, options, port, &input->array, &input->sound);
    const cli_status status = read_whole(options, port, input);
    close_file(input);
    return status;
}

void input_free(cli_input *input) {
    free(input->array.data);
    image_free(&input->image);
    close_file(input);
    *input = (cli_input){0};
}

bool input_is_archive(const char *path) {
    input_source *source = source_open(path);
    const bool is_archive = is_zip(read_head(source, &(file_head){0}));
    source_close(source);
    return is_archive;
}

bool input_is_resized(const cli_input *input) {
    return !midge_shape_equal(&input->array.shape, &input->declared_shape);
}

void input_print(const cli_input *input) {
    printf("  ");
    text_print(stdout, input->path ? input->path : input->is_random ? "random values" : "zeros");
    if (input->kind == INPUT_IMAGE)
        image_print(&input->image);
    else if (input->kind == INPUT_SOUND)
        sound_print(&input->sound);
    else if (input->kind == INPUT_RAW)
        printf(": raw bytes");
    putchar('\n');
    if (input_is_resized(input))
        printf("  resized from %s\n", midge_shape_text(&input->declared_shape).text);
}

json_t *input_json(const cli_input *input) {
    json_t *object = tensor_json(&input->array);
    json_object_set_new(object, "file", json_from_text(input->path));
    if (input->kind == INPUT_IMAGE)
        json_object_set_new(object, "image", image_json(&input->image));
    if (input->kind == INPUT_SOUND)
        json_object_set_new(object, "sound", sound_json(&input->sound));
    if (input_is_resized(input))
        json_object_set_new(object, "resized_from", json_from_shape(&input->declared_shape));
    return object;
}

void input_note_assumption(const cli_input *input) {
    const cli_image *image = &input->image;
    if (input->kind == INPUT_IMAGE && image->normalization == FROM_ASSUMPTION)
        complain("assuming %s, since the model gives no normalisation for \"%s\"",
                 image_normalization_text(image).text, input->array.name);
    if (input->kind == INPUT_SOUND && input->sound.rate_origin == FROM_ASSUMPTION)
        complain("assuming --rate %u, since the model gives no sample rate for \"%s\"",
                 input->sound.format.rate, input->array.name);
}
