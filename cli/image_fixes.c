#include "image_fixes.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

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
cli_status image_check_png(midge_mapping file, const char *path, midge_mapping *exif) {
    enum { SIGNATURE = 8, FIELD = 4, FIELDS = 3 * FIELD };
    for (size_t at = SIGNATURE, size; at + FIELDS <= file.size; at += FIELDS + size) {
        uint8_t *name = (uint8_t *)file.bytes + at + FIELD, *data = name + FIELD;
        size = load_big_endian(name - FIELD);
        if (size > file.size - at - FIELDS)
            break;
        // A name that starts in lower case marks data that the pixels do not need, apart from two.
        const bool is_exif = !memcmp(name, "eXIf", FIELD);
        const bool matters = name[0] < 'a' || is_exif || !memcmp(name, "tRNS", FIELD);
        if (matters && crc32_z(0, name, FIELD + size) != load_big_endian(data + size))
            return fail("%s: the image is damaged: its %.4s chunk has a wrong checksum", path,
                        (const char *)name);
        if (is_exif)
            *exif = (midge_mapping){data, size};
        if (!memcmp(name, "IEND", FIELD))
            return CLI_OK;
    }
    return fail("%s: the image is cut short", path);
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

// libjpeg makes up the pixels that are missing, and warns. Only the first warning is kept, so a
// harmless one could hide that the file is cut short.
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

// Only a BMP that has bit masks has alpha. Its compression is then 3, where a plain one's is 0.
static bool is_plain_bmp(midge_mapping file) {
    enum { COMPRESSION_AT = 30 };
    return file.size > COMPRESSION_AT && ((const uint8_t *)file.bytes)[COMPRESSION_AT] == 0;
}

cli_status image_fix(midge_mapping file, const char *path, midge_mapping png_exif,
                     const ExceptionInfo *problem, Image *image) {
    if (!strcmp(image->magick, "JPEG"))
        return check_jpeg(file, path, problem);
    if (!strcmp(image->magick, "BMP") && is_plain_bmp(file))
        image->matte = MagickFalse;
    size_t size = png_exif.size;
    const uint8_t *exif = size ? png_exif.bytes : GetImageProfile(image, "EXIF", &size);
    if (exif && image->orientation == UndefinedOrientation)
        take_orientation(exif, size, image);
    return CLI_OK;
}
