#include "image.h"

#include <math.h>
#include <stdlib.h>

#include "base/shape.h"
#include "pixels.h"
#include "tensor.h"

enum { HEIGHT_AXIS = 1, WIDTH_AXIS = 2, CHANNEL_AXIS = 3 };

static int channel_count(const midge_shape *shape) {
    return shape->rank > CHANNEL_AXIS ? shape->dims[CHANNEL_AXIS] : 1;
}

static cli_status fit_shape(const char *path, const image_notes *notes,
                            const midge_shape *signature, midge_tensor *array) {
    midge_shape *shape = &array->shape;
    const int channels = channel_count(shape);
    if (shape->rank < 3 || shape->rank > 4 || shape->dims[0] != 1 ||
        (channels != 1 && channels != 3) || midge_shape_count(shape) == 0 ||
        !midge_type_in(array->type, INTEGER_TYPES | MIDGE_SET_F32))
        return fail("%s: an image needs an input of float32 or integers, shaped [1, height, width] "
                    "or [1, height, width, 1 or 3], but \"%s\" is %s %s: give it a .npy file",
                    path, array->name, midge_type_name(array->type), midge_shape_text(shape).text);

    if (signature->dims[HEIGHT_AXIS] < 0)
        shape->dims[HEIGHT_AXIS] = notes->height;
    if (signature->dims[WIDTH_AXIS] < 0)
        shape->dims[WIDTH_AXIS] = notes->width;
    midge_error error;
    if (midge_shape_check(shape, array->type, &error))
        return fail("%s: the image %s", path, error.message);
    array->bytes = midge_shape_bytes(shape, array->type);
    return CLI_OK;
}

// Pixels to elements ------------------------------------------------------------------------------

static channel_values all_channels(double value) {
    return (channel_values){1, {value}};
}

static double value_for(const channel_values *channels, int channel) {
    return channels->values[channels->count == 1 ? 0 : channel];
}

static double normalize(uint8_t pixel, int channel, const image_notes *notes) {
    return (pixel - value_for(&notes->mean, channel)) / value_for(&notes->std, channel);
}

// An 8-bit input nearly always wants the pixels to span its range, whatever reals they then stand
// for. Among the others the commonest wish is for reals from -1 to 1.
static void assume_normalization(const midge_tensor *input, image_notes *notes) {
    double mean = input->type == MIDGE_INT8 ? 128 : 0;
    double std = 1;
    if (tensor_is_quantized(input) && midge_type_in(input->type, MIDGE_SET_Q8)) {
        mean += input->zero_point;
        std /= (double)input->scale;
    } else if (tensor_is_quantized(input) || input->type == MIDGE_FLOAT32) {
        mean = std = 127.5;
    }
    notes->mean = all_channels(mean);
    notes->std = all_channels(std);
}

static cli_status choose_normalization(const char *path, const cli_options *options,
                                       const midge_tensor *input, image_notes *notes) {
    if (MIDGE_MAX(options->mean.count, options->std.count) > (size_t)channel_count(&input->shape))
        return fail_usage("%s: the input is grey, so --mean and --std take one number each", path);
    notes->mean = options->mean.count ? options->mean : all_channels(0);
    notes->std = options->std.count ? options->std : all_channels(1);
    notes->is_assumed = !options->mean.count && !options->std.count;
    if (notes->is_assumed)
        assume_normalization(input, notes);
    return CLI_OK;
}

static void store_real(const midge_tensor *array, size_t index, double real) {
    if (array->type == MIDGE_FLOAT32) {
        ((float *)array->data)[index] = (float)real;
        return;
    }
    const real_range range = integer_range(array->type);
    const double whole = tensor_is_quantized(array)
                             ? round(real / (double)array->scale) + array->zero_point
                             : round(real);
    midge_store_integer(array->type, array->data, index,
                        (int64_t)fmin(fmax(whole, range.min), range.max));
}

cli_status image_read(midge_mapping file, const char *path, const cli_options *options,
                      const midge_shape *signature, midge_tensor *array, image_notes *notes) {
    CLI_TRY(pixels_measure(file, path, &notes->width, &notes->height));
    CLI_TRY(fit_shape(path, notes, signature, array));
    CLI_TRY(choose_normalization(path, options, array, notes));

    const int channels = channel_count(&array->shape);
    const size_t count = (size_t)midge_shape_count(&array->shape);
    uint8_t *pixels = allocate(count, 1);
    const cli_status status = pixels_decode(file, path, array->shape.dims[WIDTH_AXIS],
                                            array->shape.dims[HEIGHT_AXIS], channels, pixels);
    if (status == CLI_OK) {
        array->data = allocate(array->bytes, 1);
        for (size_t i = 0; i < count; i++)
            store_real(array, i, normalize(pixels[i], (int)i % channels, notes));
    }
    free(pixels);
    return status;
}

// Saying what was done ----------------------------------------------------------------------------

static void print_channels(const char *option, const channel_values *channels) {
    printf(" %s", option);
    for (size_t i = 0; i < channels->count; i++)
        printf("%c%g", i ? ',' : ' ', channels->values[i]);
}

void image_notes_print(const image_notes *notes) {
    printf(": %d x %d image, %s", notes->width, notes->height,
           notes->is_assumed ? "assuming" : "with");
    print_channels("--mean", &notes->mean);
    print_channels("--std", &notes->std);
    putchar('\n');
}

static json_t *channels_json(const channel_values *channels) {
    json_t *list = json_array();
    for (size_t i = 0; i < channels->count; i++)
        json_array_append_new(list, json_from_real(channels->values[i]));
    return list;
}

json_t *image_notes_json(const image_notes *notes) {
    return json_pack("{s:i, s:i, s:o, s:o, s:s}", "width", notes->width, "height", notes->height,
                     "mean", channels_json(&notes->mean), "std", channels_json(&notes->std),
                     "normalization", notes->is_assumed ? "assumed" : "options");
}
