// A file is the magic, two bytes of version, the length of the header, the header, and the
// elements. The header is a Python literal:
//
//     {'descr': '<f4', 'fortran_order': False, 'shape': (1, 28, 28), }

#include "input/npy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "base/type.h"

static const char magic[] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};

enum { LENGTH_AT = sizeof magic + 2, DATA_ALIGNMENT = 64, WORD_SIZE = 32 };

static const char *const type_codes[MIDGE_TYPE_COUNT] = {
    [MIDGE_BOOL] = "b1",      [MIDGE_INT8] = "i1",        [MIDGE_INT16] = "i2",
    [MIDGE_INT32] = "i4",     [MIDGE_INT64] = "i8",       [MIDGE_UINT8] = "u1",
    [MIDGE_UINT16] = "u2",    [MIDGE_UINT32] = "u4",      [MIDGE_UINT64] = "u8",
    [MIDGE_FLOAT16] = "f2",   [MIDGE_FLOAT32] = "f4",     [MIDGE_FLOAT64] = "f8",
    [MIDGE_COMPLEX64] = "c8", [MIDGE_COMPLEX128] = "c16",
};

bool npy_has_magic(midge_mapping file) {
    return file.size >= sizeof magic && !memcmp(file.bytes, magic, sizeof magic);
}

bool npy_has_type(midge_type type) {
    return type_codes[type] != NULL;
}

// The header --------------------------------------------------------------------------------------

typedef struct {
    const char *at;
    const char *end;
} cursor;

typedef struct {
    char descr[WORD_SIZE];
    bool has_fields; // A structured type, whose descr is a list.
    bool is_fortran;
    midge_shape shape; // Its rank and extents may be past the limits.
} npy_header;

static void skip_spaces(cursor *in) {
    while (in->at < in->end && isspace((unsigned char)*in->at))
        in->at++;
}

static bool take(cursor *in, const char *token) {
    skip_spaces(in);
    const size_t length = strlen(token);
    if ((size_t)(in->end - in->at) < length || memcmp(in->at, token, length) != 0)
        return false;
    in->at += length;
    return true;
}

static bool take_string(cursor *in, char word[WORD_SIZE]) {
    if (!take(in, "'") && !take(in, "\""))
        return false;
    const char *close = memchr(in->at, in->at[-1], (size_t)MIDGE_MIN(in->end - in->at, WORD_SIZE));
    if (!close)
        return false;
    memcpy(word, in->at, (size_t)(close - in->at));
    word[close - in->at] = '\0';
    in->at = close + 1;
    return true;
}

static bool take_extent(cursor *in, int32_t *extent) {
    skip_spaces(in);
    const char *start = in->at;
    for (*extent = 0; in->at < in->end && isdigit((unsigned char)*in->at); in->at++)
        *extent = midge_saturate((int64_t)*extent * 10 + (*in->at - '0'));
    const bool has_digits = in->at != start;
    take(in, "L"); // Python 2 wrote this after a long.
    return has_digits;
}

static bool take_shape(cursor *in, midge_shape *shape) {
    if (!take(in, "("))
        return false;
    for (shape->rank = 0; !take(in, ")"); take(in, ",")) {
        if (!take_extent(in, &shape->dims[shape->rank % MIDGE_MAX_RANK]))
            return false;
        shape->rank = midge_saturate((int64_t)shape->rank + 1);
    }
    return true;
}

static bool take_header(cursor *in, npy_header *header) {
    bool has_descr = false;
    bool has_order = false;
    bool has_shape = false;
    if (!take(in, "{"))
        return false;
    for (char key[WORD_SIZE]; !take(in, "}"); take(in, ",")) {
        if (!take_string(in, key) || !take(in, ":"))
            return false;
        if (!strcmp(key, "descr")) {
            header->has_fields = take(in, "[");
            has_descr = take_string(in, header->descr);
        } else if (!strcmp(key, "fortran_order")) {
            header->is_fortran = take(in, "True");
            has_order = header->is_fortran || take(in, "False");
        } else if (!strcmp(key, "shape")) {
            has_shape = take_shape(in, &header->shape);
        } else {
            return false;
        }
    }
    return has_descr && has_order && has_shape;
}

static cli_status read_header(midge_mapping file, const char *path, npy_header *header,
                              size_t *data_at) {
    const uint8_t *bytes = file.bytes;
    if (file.size < LENGTH_AT + sizeof(uint32_t))
        return fail("%s: the file ends inside its header", path);
    const int version = bytes[sizeof magic];
    if (version < 1 || version > 3)
        return fail("%s: .npy version %d is not one of 1, 2 and 3", path, version);

    const midge_type length_type = version == 1 ? MIDGE_UINT16 : MIDGE_UINT32;
    const size_t start = LENGTH_AT + midge_type_size(length_type);
    const size_t length = (size_t)midge_load_integer(length_type, bytes + LENGTH_AT, 0);
    if (length > file.size - start)
        return fail("%s: the file ends inside its header", path);
    *data_at = start + length;

    cursor in = {(const char *)bytes + start, (const char *)bytes + *data_at};
    if (take_header(&in, header))
        return CLI_OK;
    return fail("%s: %s", path,
                header->has_fields ? "the array holds records, not numbers"
                                   : "the .npy header is damaged");
}

static midge_type type_of(const char *descr) {
    const char *code = descr + strspn(descr, "<>|=");
    for (int type = 0; type < MIDGE_TYPE_COUNT; type++) {
        if (type_codes[type] && !strcmp(type_codes[type], code))
            return (midge_type)type;
    }
    return MIDGE_TYPE_NONE;
}

// The elements ------------------------------------------------------------------------------------

// In Fortran's order the first axis varies fastest.
static void copy_from_fortran(const uint8_t *source, const midge_tensor *array) {
    const size_t size = midge_type_size(array->type);
    int32_t strides[MIDGE_MAX_RANK];
    midge_shape_strides(&array->shape, (int32_t)size, strides);
    for (int32_t index = 0; index < midge_shape_count(&array->shape); index++, source += size) {
        int32_t offset = 0;
        for (int32_t axis = 0, rest = index; rest; rest /= array->shape.dims[axis++])
            offset += rest % array->shape.dims[axis] * strides[axis];
        memcpy((uint8_t *)array->data + offset, source, size);
    }
}

static void swap_bytes(const midge_tensor *array) {
    const bool is_pair = array->type == MIDGE_COMPLEX64 || array->type == MIDGE_COMPLEX128;
    const size_t size = midge_type_size(array->type) / (is_pair ? 2 : 1);
    for (size_t offset = 0; offset < array->bytes; offset += size) {
        uint8_t *number = (uint8_t *)array->data + offset;
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            const uint8_t byte = number[low];
            number[low] = number[high];
            number[high] = byte;
        }
    }
}

cli_status npy_read(midge_mapping file, const char *path, midge_tensor *array) {
    npy_header header = {0};
    size_t data_at;
    CLI_TRY(read_header(file, path, &header, &data_at));
    array->shape = header.shape;
    array->type = type_of(header.descr);
    if (array->type == MIDGE_TYPE_NONE)
        return fail("%s: the dtype '%s' is not a kind of number that models take", path,
                    header.descr);
    midge_error error;
    if (midge_shape_check(&array->shape, array->type, &error))
        return fail("%s: the array %s", path, error.message);
    array->bytes = midge_shape_bytes(&array->shape, array->type);
    if (file.size - data_at != array->bytes)
        return fail("%s: %s %s takes %zu bytes, but the file has %zu after its header", path,
                    midge_type_name(array->type), midge_shape_text(&array->shape).text,
                    array->bytes, file.size - data_at);

    const uint8_t *source = (const uint8_t *)file.bytes + data_at;
    array->data = allocate(array->bytes, 1);
    if (header.is_fortran)
        copy_from_fortran(source, array);
    else
        memcpy(array->data, source, array->bytes);
    if (header.descr[0] == '>')
        swap_bytes(array);
    return CLI_OK;
}

void npy_write(FILE *stream, const midge_tensor *tensor) {
    const midge_shape_string list = midge_shape_text(&tensor->shape);
    char header[sizeof list.text + 64];
    const size_t length = (size_t)snprintf(
        header, sizeof header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
        midge_type_size(tensor->type) == 1 ? '|' : '<', type_codes[tensor->type],
        (int)strlen(list.text) - 2, list.text + 1, tensor->shape.rank == 1 ? "," : "");

    // Spaces and a newline pad the header, so that the elements are aligned.
    const size_t start = LENGTH_AT + sizeof(uint16_t);
    const size_t padded = midge_round_up(start + length + 1, DATA_ALIGNMENT) - start;
    const uint8_t version_and_length[] = {1, 0, (uint8_t)padded, (uint8_t)(padded >> 8)};
    fwrite(magic, 1, sizeof magic, stream);
    fwrite(version_and_length, 1, sizeof version_and_length, stream);
    fprintf(stream, "%-*s\n", (int)padded - 1, header);
    if (tensor->bytes)
        fwrite(tensor->data, 1, tensor->bytes, stream);
}
