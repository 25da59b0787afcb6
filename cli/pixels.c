#include "pixels.h"

#include <libexif/exif-data.h>
#include <limits.h>
#include <stb_image.h>
#include <stb_image_resize.h>
#include <string.h>

enum { MAX_SIDE = 16384, RGBA = 4, OPAQUE = 255 };

// A header that stb cannot read is left to the decoder, which gives the better reason.
static cli_status check_size(midge_mapping file, const char *path) {
    int width;
    int height;
    if (!stbi_info_from_memory(file.bytes, (int)MIDGE_MIN(file.size, INT_MAX), &width, &height,
                               NULL))
        return CLI_OK;
    // A BMP whose first row is the top one states a negative height.
    if (height < 0 && height > INT_MIN)
        height = -height;
    if (MIDGE_MIN(width, height) < 1 || MIDGE_MAX(width, height) > MAX_SIDE)
        return fail("%s: the image is %d x %d, but a side must be from 1 to %d pixels", path, width,
                    height, MAX_SIDE);
    return CLI_OK;
}

// stb takes the missing end of a BMP to be black. Feeding it ourselves shows when it runs dry.
typedef struct {
    const char *next;
    size_t left;
    bool ran_dry;
} source;

static void skip_bytes(void *user, int count) {
    source *in = user;
    const size_t skipped = MIDGE_MIN((size_t)count, in->left);
    in->next += skipped;
    in->left -= skipped;
}

static int read_bytes(void *user, char *bytes, int wanted) {
    source *in = user;
    in->ran_dry |= in->left == 0;
    const int count = (int)MIDGE_MIN((size_t)wanted, in->left);
    memcpy(bytes, in->next, (size_t)count);
    skip_bytes(in, count);
    return count;
}

static int is_at_end(void *user) {
    return ((const source *)user)->left == 0;
}

// How the stored pixels become upright: first the swap, and then the flips.
typedef struct {
    bool swaps_axes;
    bool flips_x;
    bool flips_y;
} turn;

static turn read_orientation(midge_mapping file) {
    static const turn turns[] = {[2] = {0, 1, 0}, [3] = {0, 1, 1}, [4] = {0, 0, 1}, [5] = {1, 0, 0},
                                 [6] = {1, 1, 0}, [7] = {1, 1, 1}, [8] = {1, 0, 1}};
    ExifData *exif = exif_data_new_from_data(file.bytes, (unsigned)MIDGE_MIN(file.size, INT_MAX));
    if (!exif)
        return turns[0];
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    size_t orientation = 0;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    exif_data_unref(exif);
    return turns[orientation < MIDGE_COUNT(turns) ? orientation : 0];
}

static photo develop(const uint8_t *rgba, int width, int height, turn how) {
    const picture upright = {how.swaps_axes ? height : width, how.swaps_axes ? width : height,
                             allocate((size_t)width * (size_t)height, RGB)};
    bool is_transparent = false;
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++, rgba += RGBA) {
            int x = how.swaps_axes ? row : column;
            int y = how.swaps_axes ? column : row;
            x = how.flips_x ? upright.width - 1 - x : x;
            y = how.flips_y ? upright.height - 1 - y : y;
            uint8_t *pixel = upright.rgb + (y * upright.width + x) * RGB;
            const int alpha = rgba[RGB];
            is_transparent |= alpha != OPAQUE;
            for (int i = 0; i < RGB; i++)
                pixel[i] = (uint8_t)((rgba[i] * alpha + OPAQUE / 2) / OPAQUE + OPAQUE - alpha);
        }
    }
    return (photo){upright, how.swaps_axes || how.flips_x || how.flips_y, is_transparent};
}

cli_status pixels_decode(midge_mapping file, const char *path, photo *decoded) {
    CLI_TRY(check_size(file, path));
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    source in = {file.bytes, file.size, false};
    int width;
    int height;
    uint8_t *rgba = stbi_load_from_callbacks(&callbacks, &in, &width, &height, &(int){0}, RGBA);

    cli_status status = CLI_OK;
    if (in.ran_dry)
        status = fail("%s: the image is cut short", path);
    else if (!rgba)
        status = fail("%s: the image is damaged, or of a kind such as a compressed BMP or a 12-bit "
                      "or arithmetic-coded JPEG (%s)",
                      path, stbi_failure_reason());
    else
        *decoded = develop(rgba, width, height, read_orientation(file));
    stbi_image_free(rgba);
    return status;
}

// Catmull-Rom leaves an image of the right size as it is. So would the triangle filter, but that
// one fails an assertion inside stb at some ratios.
cli_status pixels_stretch(const picture *whole, const char *path, const picture *stretched) {
    if (stbir_resize_uint8_generic(whole->rgb, whole->width, whole->height, 0, stretched->rgb,
                                   stretched->width, stretched->height, 0, RGB,
                                   STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
                                   STBIR_FILTER_CATMULLROM, STBIR_COLORSPACE_LINEAR, NULL))
        return CLI_OK;
    return fail("%s: out of memory to resize the image", path);
}
