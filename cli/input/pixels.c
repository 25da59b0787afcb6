#include "input/pixels.h"

#include <errno.h>
#include <magick/api.h>
#include <stb_image_resize.h>
#include <stdlib.h>
#include <string.h>

#include "input/image_fixes.h"
#include "text.h"

enum { MAX_SIDE = 16384, RGBA = 4, OPAQUE = 255, SIGNATURE_BYTES = 16 };

// GraphicsMagick knows many more formats, and would run other programs to read some of them.
static const char *const enabled_formats[] = {"JPEG", "PNG",  "BMP",    "WEBP",
                                              "GIF",  "TIFF", "BIGTIFF"};

image_format pixels_format(midge_mapping file) {
    image_format format = {"", false};
    GetMagickFileFormat(file.bytes, MIDGE_MIN(file.size, SIGNATURE_BYTES), format.name,
                        sizeof format.name, NULL);
    for (size_t i = 0; i < MIDGE_COUNT(enabled_formats); i++)
        format.is_enabled |= !strcmp(format.name, enabled_formats[i]);
    return format;
}

// Calling GraphicsMagick --------------------------------------------------------------------------

typedef struct {
    ImageInfo *settings;
    ExceptionInfo problem;
    Image *image;
} codec;

static void codec_open(const char *format, codec *self) {
    InitializeMagickEx(NULL, MAGICK_OPT_NO_SIGNAL_HANDER, NULL); // Only the first call does work.
    SetMagickResourceLimit(ThreadsResource, 1); // Its idle threads would disturb the timings.
    SetMagickResourceLimit(DiskResource, 0);    // No temporary files when memory is short.
    errno = 0;
    *self = (codec){.settings = CloneImageInfo(NULL)};
    GetExceptionInfo(&self->problem);
    snprintf(self->settings->magick, MaxTextExtent, "%s", format);
    snprintf(self->settings->filename, MaxTextExtent, "%s:", format);
    self->settings->subrange = 1; // One frame.
    // Some webcams pad every JPEG restart marker, and each padding causes a warning.
    AddDefinition(self->settings, "jpeg", "max-warnings", "1000000", &self->problem);
}

// Takes ownership of a new image, in place of the previous one. Returns false if it is NULL.
static bool codec_take(codec *self, Image *image) {
    DestroyImageList(self->image);
    self->image = image;
    return image != NULL;
}

static void codec_close(codec *self) {
    codec_take(self, NULL);
    DestroyExceptionInfo(&self->problem);
    DestroyImageInfo(self->settings);
}

static cli_status explain(const codec *self, const char *path) {
    const ExceptionInfo *problem = &self->problem;
    const char *reason = problem->reason ? problem->reason : "no reason is given";
    // Each decoder has its own way to say that an allocation failed.
    if (problem->severity == ResourceLimitError || problem->error_number == ENOMEM ||
        text_has(reason, "memory"))
        return fail("%s: out of memory to decode the image", path);
    return fail("%s: the image is damaged, cut short, or of an unusual kind such as an animated "
                "WebP or a 12-bit JPEG (%s)",
                path, reason);
}

// Decoding ----------------------------------------------------------------------------------------

static bool read_header(codec *self, midge_mapping file) {
    return codec_take(self, PingBlob(self->settings, file.bytes, file.size, &self->problem));
}

bool pixels_has_valid_header(midge_mapping file) {
    codec self;
    codec_open(pixels_format(file).name, &self);
    const bool is_valid = read_header(&self, file);
    codec_close(&self);
    return is_valid;
}

// Returns the area that a viewer shows, and the image's offset in it. A GIF's first frame may cover
// only part of that area.
static RectangleInfo canvas_of(const Image *image) {
    const RectangleInfo page = image->page;
    if (strcmp(image->magick, "GIF") != 0)
        return (RectangleInfo){image->columns, image->rows, 0, 0};
    return (RectangleInfo){MIDGE_MAX(page.width, image->columns + (unsigned long)page.x),
                           MIDGE_MAX(page.height, image->rows + (unsigned long)page.y), page.x,
                           page.y};
}

static cli_status check_header(const Image *header, const char *path) {
    const RectangleInfo canvas = canvas_of(header);
    if (MIDGE_MAX(canvas.width, canvas.height) > MAX_SIDE)
        return fail("%s: the image is %lu x %lu, but a side must be from 1 to %d pixels", path,
                    canvas.width, canvas.height, MAX_SIDE);
    if (header->depth > 16)
        return fail("%s: the image has %u-bit samples, which have no agreed range: save it with 8 "
                    "or 16 bits, or as a .npy file",
                    path, header->depth);
    if (header->colorspace == LABColorspace)
        return fail("%s: the image has Lab colours: save it as RGB", path);
    return CLI_OK;
}

static cli_status read_pixels(codec *self, midge_mapping file, const char *path) {
    png_chunks png = {0};
    if (!strcmp(self->settings->magick, "PNG"))
        CLI_TRY(image_check_png(file, path, &png));
    if (!read_header(self, file))
        return explain(self, path);
    CLI_TRY(check_header(self->image, path));
    if (!codec_take(self, BlobToImage(self->settings, file.bytes, file.size, &self->problem)))
        return explain(self, path);
    return image_fix(file, path, &png, &self->problem, self->image);
}

static bool fill_canvas(codec *self) {
    Image *image = self->image;
    const RectangleInfo canvas = canvas_of(image);
    if (canvas.width == image->columns && canvas.height == image->rows)
        return true;
    image->background_color.opacity = TransparentOpacity;
    image->compose = CopyCompositeOp;
    return SetImageType(image, TrueColorMatteType) &&
           codec_take(self, ExtentImage(image, &canvas, &self->problem));
}

static bool turn_upright(codec *self, photo *decoded) {
    const OrientationType orientation = self->image->orientation;
    decoded->was_turned = orientation > TopLeftOrientation;
    return !decoded->was_turned ||
           codec_take(self, AutoOrientImage(self->image, orientation, &self->problem));
}

// Returns whether any pixel is not opaque.
static bool lay_on_white(const uint8_t *rgba, int count, uint8_t *rgb) {
    bool is_transparent = false;
    for (; count > 0; count--, rgba += RGBA, rgb += RGB) {
        const int alpha = rgba[RGB];
        is_transparent |= alpha != OPAQUE;
        for (int i = 0; i < RGB; i++)
            rgb[i] = (uint8_t)((rgba[i] * alpha + OPAQUE / 2) / OPAQUE + OPAQUE - alpha);
    }
    return is_transparent;
}

static cli_status export_pixels(codec *self, const char *path, photo *decoded) {
    if (!fill_canvas(self) || !turn_upright(self, decoded) ||
        !TransformColorspace(self->image, RGBColorspace))
        return explain(self, path);
    const Image *image = self->image;
    const size_t row_bytes = image->columns * RGB;
    picture *upright = &decoded->upright;
    *upright = (picture){(int)image->columns, (int)image->rows, malloc(image->rows * row_bytes)};
    if (!upright->rgb)
        return fail("%s: out of memory to decode the image", path);
    uint8_t rgba[MAX_SIDE * RGBA] = {0};
    for (int y = 0; y < upright->height; y++) {

        uint8_t *rgb = upright->rgb + (size_t)y * row_bytes;
        if (!DispatchImage(image, 0, y, image->columns, 1, image->matte ? "RGBA" : "RGB", CharPixel,
                           image->matte ? rgba : rgb, &self->problem))
            return explain(self, path);
        if (image->matte)
            decoded->was_transparent |= lay_on_white(rgba, upright->width, rgb);
    }
    return CLI_OK;
}

cli_status pixels_decode(midge_mapping file, const char *path, photo *decoded) {
    codec self;
    codec_open(pixels_format(file).name, &self);
    cli_status status = read_pixels(&self, file, path);
    if (status == CLI_OK)
        status = export_pixels(&self, path, decoded);
    codec_close(&self);
    return status;
}

// Stretching and writing --------------------------------------------------------------------------

// Catmull-Rom is Pillow's bicubic filter.
cli_status pixels_stretch(const picture *whole, pixel_area area, const char *path,
                          const picture *stretched) {
    const size_t stride = (size_t)whole->width * RGB, row_bytes = (size_t)area.width * RGB;
    const uint8_t *first = whole->rgb + (size_t)area.top * stride + (size_t)area.left * RGB;
    if (area.width == stretched->width && area.height == stretched->height) {
        for (size_t y = 0; y < (size_t)area.height; y++)
            memcpy(stretched->rgb + y * row_bytes, first + y * stride, row_bytes);
        return CLI_OK;
    }
    if (stbir_resize_uint8_generic(first, area.width, area.height, (int)stride, stretched->rgb,
                                   stretched->width, stretched->height, 0, RGB,
                                   STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
                                   STBIR_FILTER_CATMULLROM, STBIR_COLORSPACE_LINEAR, NULL))
        return CLI_OK;
    return fail("%s: out of memory to resize the image", path);
}

void pixels_write_png(FILE *stream, const void *canvas) {
    const picture *source = canvas;
    codec self;
    codec_open("PNG24", &self);
    size_t size = 0;
    void *png = NULL;
    if (codec_take(&self,
                   ConstituteImage((unsigned long)source->width, (unsigned long)source->height,
                                   "RGB", CharPixel, source->rgb, &self.problem))) {
        snprintf(self.image->magick, MaxTextExtent, "%s", self.settings->magick);
        if (SetImageAttribute(self.image, "Source", PIXELS_DRAWING_MARK))
            png = ImageToBlob(self.settings, self.image, &size, &self.problem);
    }
    codec_close(&self);
    if (!png)
        exit_out_of_memory();
    fwrite(png, 1, size, stream);
    MagickFree(png);
}
