#include "input/image_fixes.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/type.h"
#include "text.h"

// GraphicsMagick parses EXIF data only after the prefix that it has in a JPEG.
static void take_orientation(const uint8_t *exif, size_t size, Image *image) {
    static const char prefix[] = {'E', 'x', 'i', 'f', 0, 0};
    const bool has_prefix = size >= sizeof prefix && !memcmp(exif, prefix, sizeof prefix);
    const size_t start = has_prefix ? 0 : sizeof prefix;
    uint8_t *profile = memcpy(allocate(sizeof prefix + size, 1), prefix, sizeof prefix);
    memcpy(profile + start, exif, size);
    SetImageProfile(image, "EXIF", profile, start + size);
    free(profile);

    const ImageAttribute *found = GetImageAttribute(image, "EXIF:Orientation");
    const long orientation = found && found->value ? strtol(found->value, NULL, 10) : 0;
    if (orientation >= TopLeftOrientation && orientation <= LeftBottomOrientation)
        image->orientation = (OrientationType)orientation;
}

static uint32_t load_big_endian(const uint8_t *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return ntohl(value);
}

// A chunk is the length of its data, its name, the data, and a checksum of the name and the data.
cli_status image_check_png(midge_mapping file, const char *path, png_chunks *found) {
    enum { SIGNATURE = 8, FIELD = 4, FIELDS = 3 * FIELD };
    for (size_t at = SIGNATURE, size; at + FIELDS <= file.size; at += FIELDS + size) {
        uint8_t *name = (uint8_t *)file.bytes + at + FIELD, *data = name + FIELD;
        size = load_big_endian(name - FIELD);
        if (size > file.size - at - FIELDS)
            break;
        midge_mapping *wanted = !memcmp(name, "eXIf", FIELD)   ? &found->exif
                                : !memcmp(name, "tRNS", FIELD) ? &found->transparency
                                                               : NULL;
        const bool is_critical = name[0] < 'a'; // The pixels depend only on critical chunks.
        if ((wanted || is_critical) &&
            crc32_z(0, name, FIELD + size) != load_big_endian(data + size))
            return fail("%s: the image is damaged: its %.4s chunk has a wrong checksum", path,
                        (const char *)name);
        if (wanted)
            *wanted = (midge_mapping){data, size};
        if (!memcmp(name, "IEND", FIELD))
            return CLI_OK;
    }
    return fail("%s: the image is cut short", path);
}

// The chunk of an RGB image holds the colour as three big-endian numbers of 16 bits.
static void take_transparent_color(midge_mapping file, midge_mapping chunk, Image *image) {
    enum { DEPTH_AT = 24, COLOR_TYPE_AT = 25, RGB_TYPE = 2 };
    const uint8_t *bytes = file.bytes, *color = chunk.bytes;
    if (chunk.size != 6 || bytes[DEPTH_AT] != 8 || bytes[COLOR_TYPE_AT] != RGB_TYPE)
        return;
    const PixelPacket key = {.red = ScaleCharToQuantum(color[1]),
                             .green = ScaleCharToQuantum(color[3]),
                             .blue = ScaleCharToQuantum(color[5])};
    TransparentImage(image, key, TransparentOpacity);
}

// Whether the marker that ends an image comes after the last marker that starts a scan.
static bool has_jpeg_end(midge_mapping file) {
    enum { MARKER = 0xFF, END_OF_IMAGE = 0xD9, START_OF_SCAN = 0xDA };
    const uint8_t *bytes = file.bytes;
    size_t at = file.size - 1;
    while (at > 0 &&
           !(bytes[at - 1] == MARKER && (bytes[at] == END_OF_IMAGE || bytes[at] == START_OF_SCAN)))
        at--;
    return bytes[at] == END_OF_IMAGE;
}

// For a broken JPEG, libjpeg invents the missing pixels and warns. Only the first warning is kept,
// so a harmless one could hide that the file is cut short. Hence the check for the end marker.
static cli_status check_jpeg(midge_mapping file, const char *path, const ExceptionInfo *problem) {
    if (problem->severity != CorruptImageWarning)
        return CLI_OK;
    const bool is_harmless = text_has(problem->reason, "extraneous bytes") ||
                             text_has(problem->reason, "invalid sos parameters") ||
                             text_has(problem->reason, "unknown jfif revision");
    if (!has_jpeg_end(file))
        return fail("%s: the image is cut short", path);
    return is_harmless ? CLI_OK : fail("%s: the image is damaged (%s)", path, problem->reason);
}

// A BMP has alpha only if it has bit masks, and a header long enough for a fourth mask.
static void fix_bmp(midge_mapping file, Image *image) {
    enum {
        HEADER_SIZE_AT = 14,
        BITS_AT = 28,
        COMPRESSION_AT = 30,
        MASKS_AT = 54,
        LONG_HEADER = 56
    };
    uint8_t header[MASKS_AT + 3 * sizeof(uint32_t)] = {0};
    memcpy(header, file.bytes, MIDGE_MIN(file.size, sizeof header));
    const bool has_masks = header[COMPRESSION_AT] != 0;
    if (!has_masks || header[HEADER_SIZE_AT] < LONG_HEADER)
        image->matte = MagickFalse;

    // In a 16-bit BMP, GraphicsMagick maps a 5-bit channel to only 31/32 of full range. Rescale it.
    static const ChannelType channels[] = {RedChannel, GreenChannel, BlueChannel};
    // OS/2's header is 12 bytes.
    const bool is_16_bit = header[HEADER_SIZE_AT] > 12 && header[BITS_AT] == 16;
    for (size_t i = 0; is_16_bit && i < MIDGE_COUNT(channels); i++) {
        int64_t top = has_masks ? midge_load_integer(MIDGE_UINT32, header + MASKS_AT, i) : 31;
        while (top && top % 2 == 0)
            top /= 2;
        if (top && top < UINT8_MAX)
            QuantumOperatorImage(image, channels[i], MultiplyQuantumOp, 1 + 1 / (double)top,
                                 &image->exception);
    }
}

cli_status image_fix(midge_mapping file, const char *path, const png_chunks *png,
                     const ExceptionInfo *problem, Image *image) {
    if (!strcmp(image->magick, "JPEG"))
        return check_jpeg(file, path, problem);
    if (!strcmp(image->magick, "BMP"))
        fix_bmp(file, image);
    take_transparent_color(file, png->transparency, image);
    size_t size = png->exif.size;
    const uint8_t *exif = size ? png->exif.bytes : GetImageProfile(image, "EXIF", &size);
    if (exif && image->orientation == UndefinedOrientation)
        take_orientation(exif, size, image);
    return CLI_OK;
}
