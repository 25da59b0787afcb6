#include "pixels.h"

#include <limits.h>
#include <stb_image.h>
#include <stb_image_resize.h>
#include <string.h>

enum { MAX_SIDE = 16384 };

cli_status pixels_measure(midge_mapping file, const char *path, int *width, int *height) {
    if (!stbi_info_from_memory(file.bytes, (int)MIDGE_MIN(file.size, INT_MAX), width, height, NULL))
        return fail("%s: not a .npy file, nor a JPEG, PNG or BMP image that can be read", path);
    // A BMP whose first row is the top one states a negative height.
    if (*height < 0 && *height > INT_MIN)
        *height = -*height;
    if (MIDGE_MIN(*width, *height) < 1 || MIDGE_MAX(*width, *height) > MAX_SIDE)
        return fail("%s: the image is %d x %d, but a side must be from 1 to %d pixels", path,
                    *width, *height, MAX_SIDE);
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

cli_status pixels_decode(midge_mapping file, const char *path, int width, int height, int channels,
                         uint8_t *pixels) {
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    source in = {file.bytes, file.size, false};
    int full_width;
    int full_height;
    uint8_t *full =
        stbi_load_from_callbacks(&callbacks, &in, &full_width, &full_height, &(int){0}, channels);

    cli_status status = CLI_OK;
    if (in.ran_dry)
        status = fail("%s: the image is cut short", path);
    else if (!full)
        status = fail("%s: the image is damaged or of an unusual kind (%s)", path,
                      stbi_failure_reason());
    // Catmull-Rom leaves an image of the right size as it is. So would the triangle filter, but
    // that one fails an assertion inside stb at some ratios.
    else if (!stbir_resize_uint8_generic(full, full_width, full_height, 0, pixels, width, height, 0,
                                         channels, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
                                         STBIR_FILTER_CATMULLROM, STBIR_COLORSPACE_LINEAR, NULL))
        status = fail("%s: out of memory to resize the image", path);
    stbi_image_free(full);
    return status;
}
