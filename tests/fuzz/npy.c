// Any bytes as a .npy file. An array that is read must survive being written and read again.

#include "input/npy.h"

#include <string.h>

#include "base/shape.h"
#include "fuzz.h"

static void check_round_trip(const midge_tensor *array) {
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    require(stream, "there is no memory for a stream");
    npy_write(stream, array);
    fclose(stream);
    midge_tensor again = {0};
    require(npy_read((midge_mapping){bytes, size}, "written", &again) == CLI_OK &&
                again.type == array->type && midge_shape_equal(&again.shape, &array->shape) &&
                !memcmp(again.data, array->data, array->bytes),
            "an array changes on its way through a file");
    free(again.data);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const midge_mapping file = {(void *)bytes, size};
    midge_tensor array = {0};
    if (!npy_has_magic(file) || npy_read(file, "input", &array) != CLI_OK)
        return 0;
    require(array.bytes == midge_shape_bytes(&array.shape, array.type) && array.bytes <= size,
            "an array has %zu bytes", array.bytes);
    check_round_trip(&array);
    free(array.data);
    return 0;
}
