#include "input.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "array.h"
#include "base/shape.h"
#include "npy.h"
#include "tensor.h"
#include "text.h"

// Which reader a file is for. Those that have none are here so that the refusal can name them.
typedef struct {
    size_t offset;
    const char *magic;
    input_kind kind;
    const char *refusal;
} file_form;

static const file_form forms[] = {
    {0, "PK\3\4", INPUT_NPZ},
    {0, "\xFF\xD8\xFF", INPUT_IMAGE},
    {0, "\x89PNG", INPUT_IMAGE},
    {0, "BM", INPUT_IMAGE},
    {8, "WAVE", INPUT_SOUND},
    {0, "fLaC", INPUT_SOUND},
    {0, "ID3", INPUT_SOUND}, // A tag, which may stand before FLAC.
    {0, "GIF8", INPUT_NONE, "a GIF image, which must be converted to PNG or JPEG"},
    {0, "P5\n", INPUT_NONE, "a PGM image, which must be converted to PNG or JPEG"},
    {0, "P6\n", INPUT_NONE, "a PPM image, which must be converted to PNG or JPEG"},
    {8, "WEBP", INPUT_NONE, "a WebP image, which must be converted to PNG or JPEG"},
    {0, "II*", INPUT_NONE, "a TIFF image, which must be converted to PNG or JPEG"},
    {8, "AIF", INPUT_NONE, "an AIFF sound, which must be converted to WAV or FLAC"},
    {0, "OggS", INPUT_NONE, "an Ogg sound, which must be converted to WAV or FLAC"},
    {4, "ftyp", INPUT_NONE, "HEIC, AVIF, M4A or MP4, which must be converted to JPEG or WAV"},
};

static file_form recognize(midge_mapping file) {
    for (const file_form *form = forms; form < forms + MIDGE_COUNT(forms); form++) {
        const size_t length = strlen(form->magic);
        if (file.size >= form->offset + length &&
            !memcmp((const char *)file.bytes + form->offset, form->magic, length))
            return *form;
    }
    return (file_form){.kind = npy_has_magic(file) ? INPUT_NPY : INPUT_RAW};
}

// Raw bytes can start like anything, so their usual names settle it.
static bool is_named_raw(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (!strcasecmp(dot, ".bin") || !strcasecmp(dot, ".raw"));
}

static cli_status read_raw(midge_mapping file, const char *path, midge_tensor *array) {
    if (!midge_type_in(array->type, MIDGE_SET_PLAIN) || file.size != array->bytes)
        return fail(
            "%s: not a JPEG, PNG, BMP, WAV, FLAC, .npy or .npz file, and as raw data its %zu "
            "bytes are not the %zu of \"%s\", which is %s %s",
            path, file.size, array->bytes, array->name, midge_type_name(array->type),
            midge_shape_text(&array->shape).text);
    array->data = memcpy(allocate(file.size, 1), file.bytes, file.size);
    return CLI_OK;
}

static cli_status read_file(midge_mapping file, const cli_options *options, const input_port *port,
                            cli_input *input) {
    const char *path = input->path;
    if (file.size == 0)
        return fail("%s: the file is empty", path);
    const file_form form = recognize(file);
    input->kind = is_named_raw(path) && file.size == input->array.bytes ? INPUT_RAW : form.kind;
    switch (input->kind) {
    case INPUT_RAW:
        return read_raw(file, path, &input->array);
    case INPUT_NPY:
        return array_read_npy(file, path, &input->array);
    case INPUT_NPZ:
        return array_read_npz(file, path, port, &input->array);
    case INPUT_IMAGE:
        return image_read(file, path, options, port, &input->array, &input->image);
    case INPUT_SOUND:
        return sound_open(path, options, port, &input->array, &input->sound);
    default:
        return fail("%s: the file is %s", path, form.refusal);
    }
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
    midge_mapping file;
    midge_error error;
    if (midge_os_map(path, &file, &error))
        return fail_with(&error);
    const cli_status status = read_file(file, options, port, input);
    midge_os_unmap(file);
    return status;
}

void input_free(cli_input *input) {
    free(input->array.data);
    image_free(&input->image);
    sound_close(&input->sound);
    *input = (cli_input){0};
}

bool input_is_archive(const char *path) {
    midge_mapping file;
    if (midge_os_map(path, &file, NULL))
        return false;
    const input_kind kind = recognize(file).kind;
    midge_os_unmap(file);
    return kind == INPUT_NPZ;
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
