#include "input/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "input/letterbox.h"
#include "tensor.h"

// The input's shape -------------------------------------------------------------------------------

enum { NO_AXIS = -1 };

typedef struct {
    int32_t rank;
    int32_t batch;
    int32_t height;
    int32_t width;
    int32_t channels;
} axis_order;

static const axis_order orders[] = {
    {4, 0, 1, 2, 3},       // NHWC
    {4, 0, 2, 3, 1},       // NCHW
    {3, 0, 1, 2, NO_AXIS}, // NHW
    {3, NO_AXIS, 0, 1, 2}, // HWC
    {3, NO_AXIS, 1, 2, 0}, // CHW
};

static int32_t extent(const midge_shape *shape, int32_t axis) {
    return axis == NO_AXIS ? 1 : shape->dims[axis];
}

// Finds the first layout that fits the input. A free axis (-1 in the shape signature) has size 1 in
// the file, but must not be mistaken for a single channel.
static const axis_order *find_order(const input_port *port) {
    const midge_shape *shape = &port->tensor.shape;
    for (const axis_order *order = orders; order < orders + MIDGE_COUNT(orders); order++) {
        const int32_t channels = extent(shape, order->channels);
        if (order->rank == shape->rank && extent(shape, order->batch) == 1 &&
            (channels == 1 || channels == RGB) && extent(&port->signature, order->channels) > 0)
            return order;
    }
    return NULL;
}

static cli_status fit_shape(const char *path, const input_port *port, const axis_order *order,
                            midge_tensor *array, cli_image *image) {
    midge_shape *shape = &array->shape;
    if (port->signature.dims[order->height] < 0)
        shape->dims[order->height] = image->source.upright.height;
    if (port->signature.dims[order->width] < 0)
        shape->dims[order->width] = image->source.upright.width;
    midge_error error;
    if (midge_shape_check(shape, array->type, &error))
        return fail("%s: the image %s", path, error.message);
    array->bytes = midge_shape_bytes(shape, array->type);
    image->input_width = shape->dims[order->width];
    image->input_height = shape->dims[order->height];
    image->has_channels_first = order->channels != NO_AXIS && order->channels < order->height;
    return CLI_OK;
}

// Pixels to elements ------------------------------------------------------------------------------

static channel_values all_channels(double value) {
    return (channel_values){1, {value}};
}

static double value_for(const channel_values *channels, int channel) {
    return channels->values[channels->count == 1 ? 0 : channel];
}

// Guesses the normalisation. An 8-bit input nearly always expects pixels to span its integer range,
// whatever its scale. Other quantised and float inputs most often expect values from -1 to 1.
static void assume_normalization(const input_port *port, cli_image *image) {
    const midge_tensor *input = &port->tensor;
    double mean = input->type == MIDGE_INT8 ? 128 : 0;
    double std = 1;
    if (tensor_is_quantized(input) && midge_type_in(input->type, MIDGE_SET_Q8)) {
        mean += input->zero_point;
        std /= (double)input->scale;
    } else if (tensor_is_quantized(input) || midge_type_in(input->type, MIDGE_SET_REAL)) {
        mean = std = 127.5;
    }
    image->mean = port->likely_mean.count ? port->likely_mean : all_channels(mean);
    image->std = port->likely_std.count ? port->likely_std : all_channels(std);
    image->normalization = FROM_ASSUMPTION;
}

static bool take_channels(midge_vector floats, size_t channels, bool may_be_zero,
                          channel_values *values) {
    if (floats.count != 1 && floats.count != channels)
        return false;
    values->count = floats.count;
    for (uint32_t i = 0; i < floats.count; i++) {
        values->values[i] = (double)midge_vector_float(floats, i);
        if (!isfinite(values->values[i]) || (values->values[i] == 0 && !may_be_zero))
            return false;
    }
    return true;
}

// Takes the normalisation from the metadata, or else from the model's family. Both give real
// values, so they do not apply to an unquantised integer input.
static bool take_normalization(const input_port *port, size_t channels, cli_image *image) {
    if (!tensor_is_quantized(&port->tensor) && !midge_type_in(port->tensor.type, MIDGE_SET_REAL))
        return false;
    image->normalization = FROM_METADATA;
    if (take_channels(port->metadata.mean, channels, true, &image->mean) &&
        take_channels(port->metadata.std, channels, false, &image->std))
        return true;
    if (!port->recipe)
        return false;
    image->mean = all_channels(port->recipe->mean);
    image->std = all_channels(port->recipe->std);
    image->normalization = port->recipe_origin;
    return true;
}

static cli_status choose_normalization(const char *path, const cli_options *options,
                                       const input_port *port, size_t channels, cli_image *image) {
    if (MIDGE_MAX(options->mean.count, options->std.count) > channels)
        return fail_usage("%s: the input is grey, so --mean and --std take one number each", path);
    if (options->mean.count || options->std.count) {
        image->mean = options->mean.count ? options->mean : all_channels(0);
        image->std = options->std.count ? options->std : all_channels(1);
        image->normalization = FROM_OPTIONS;
    } else if (!take_normalization(port, channels, image)) {
        assume_normalization(port, image);
    }
    return CLI_OK;
}

// By ITU-R BT.601. The weights add up to 1, so that a grey pixel keeps its value.
static int luma(const uint8_t *rgb) {
    return (299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2] + 500) / 1000;
}

// Looks each element up in a table of the 256 that its channel can have.
static void store_channel(const picture *fitted, const cli_image *image, int channel, int channels,
                          const midge_tensor *array) {
    enum { LEVELS = 256 };
    uint64_t elements[LEVELS];
    midge_tensor table = *array;
    table.data = elements;
    for (int level = 0; level < LEVELS; level++)
        tensor_set_real(&table, (size_t)level,
                        (level - value_for(&image->mean, channel)) /
                            value_for(&image->std, channel));

    const size_t count = (size_t)fitted->width * (size_t)fitted->height;
    const size_t size = midge_type_size(array->type);
    const size_t stride = size * (image->has_channels_first ? 1 : (size_t)channels);
    uint8_t *to = array->data;
    to += size * (size_t)channel * (image->has_channels_first ? count : 1);
    const int color = image->is_bgr ? RGB - 1 - channel : channel;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *rgb = fitted->rgb + i * RGB;
        const size_t level = channels == RGB ? rgb[color] : (size_t)luma(rgb);
        const uint8_t *element = (const uint8_t *)elements + level * size;
        // The usual sizes are constants here, which saves a call for each element.
        if (size == 1)
            to[i * stride] = *element;
        else if (size == sizeof(float))
            memcpy(to + i * stride, element, sizeof(float));
        else
            memcpy(to + i * stride, element, size);
    }
}

// With --crop, this is that fraction of the largest area in the centre that has the input's
// proportions.
static pixel_area choose_area(const cli_options *options, const cli_image *image) {
    const picture *whole = &image->source.upright;
    if (options->crop <= 0)
        return (pixel_area){0, 0, whole->width, whole->height};
    const double scale = options->crop * fmin((double)whole->width / image->input_width,
                                              (double)whole->height / image->input_height);
    const int width = (int)fmax(round(scale * image->input_width), 1);
    const int height = (int)fmax(round(scale * image->input_height), 1);
    return (pixel_area){(whole->width - width) / 2, (whole->height - height) / 2, width, height};
}

static cli_status resize(const char *path, const image_recipe *recipe, const picture *fitted,
                         cli_image *image) {
    if (recipe && recipe->fit != FIT_STRETCH) {
        image->placed = letterbox(&image->source.upright, image->area, recipe, fitted);
        return CLI_OK;
    }
    image->placed = (pixel_area){0, 0, fitted->width, fitted->height};
    return pixels_stretch(&image->source.upright, image->area, path, fitted);
}

cli_status image_read(midge_mapping file, const char *path, const cli_options *options,
                      const input_port *port, midge_tensor *array, cli_image *image) {
    const axis_order *order = find_order(port);
    if (!order || midge_shape_count(&array->shape) == 0 || !midge_type_in(array->type, REAL_TYPES))
        return fail("%s: an image needs an input of numbers with a height, a width, and 1 or 3 "
                    "channels before or after them, but \"%s\" is %s %s: give it a .npy file",
                    path, array->name, midge_type_name(array->type),
                    midge_shape_text(&array->shape).text);
    const int channels = extent(&array->shape, order->channels);
    CLI_TRY(choose_normalization(path, options, port, (size_t)channels, image));
    CLI_TRY(pixels_decode(file, path, &image->source));
    CLI_TRY(fit_shape(path, port, order, array, image));
    CLI_TRY(port_allocate(path, options, array));

    image->area = choose_area(options, image);
    const picture fitted = {
        image->input_width, image->input_height,
        allocate((size_t)image->input_width * (size_t)image->input_height, RGB)};
    image->is_bgr = port->recipe && port->recipe->is_bgr;
    const cli_status status = resize(path, port->recipe, &fitted, image);
    for (int channel = 0; channel < channels && status == CLI_OK; channel++)
        store_channel(&fitted, image, channel, channels, array);
    free(fitted.rgb);
    return status;
}

void image_free(cli_image *image) {
    free(image->source.upright.rgb);
}

// Saying what was done ----------------------------------------------------------------------------

static char *format_channels(char *to, const char *option, const channel_values *channels) {
    enum { MOST_BYTES = 16 }; // Of an option or a number.
    to += snprintf(to, MOST_BYTES, "%s", option);
    for (size_t i = 0; i < channels->count; i++)
        to += snprintf(to, MOST_BYTES, "%c%g", i ? ',' : ' ', channels->values[i]);
    return to;
}

normalization_text image_normalization_text(const cli_image *image) {
    normalization_text result;
    format_channels(format_channels(result.text, "--mean", &image->mean), " --std", &image->std);
    return result;
}

void image_print(const cli_image *image) {
    const photo *source = &image->source;
    printf(": %d x %d image, %s%s", source->upright.width, source->upright.height,
           source->was_turned ? "turned upright, " : "",
           source->was_transparent ? "laid on white, " : "");
    if (image->area.width != source->upright.width || image->area.height != source->upright.height)
        printf("cropped to %d x %d, ", image->area.width, image->area.height);
    if (image->placed.width != image->input_width || image->placed.height != image->input_height)
        printf("letterboxed, ");
    if (image->is_bgr)
        printf("as BGR, ");
    printf("%s %s", origin_phrase(image->normalization), image_normalization_text(image).text);
}

static json_t *channels_json(const channel_values *channels) {
    json_t *list = json_array();
    for (size_t i = 0; i < channels->count; i++)
        json_array_append_new(list, json_from_real(channels->values[i]));
    return list;
}

json_t *image_json(const cli_image *image) {
    const picture *upright = &image->source.upright;
    return json_pack("{s:i, s:i, s:o, s:o, s:s}", "width", upright->width, "height",
                     upright->height, "mean", channels_json(&image->mean), "std",
                     channels_json(&image->std), "normalization",
                     origin_name(image->normalization));
}
