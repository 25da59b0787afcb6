#include "input/array.h"

#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "input/archive.h"
#include "input/npy.h"
#include "tensor.h"

static midge_shape without_ones(const midge_shape *shape) {
    midge_shape result = {0};
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] != 1)
            result.dims[result.rank++] = shape->dims[axis];
    }
    return result;
}

// An array of the input's rank resizes the input. One of another rank must have the same shape
// apart from axes of size 1, or lack only the batch axis.
static bool fit_shape(const midge_shape *given, midge_shape *shape) {
    if (given->rank == shape->rank) {
        *shape = *given;
        return true;
    }
    const midge_shape given_core = without_ones(given);
    const midge_shape core = without_ones(shape);
    if (midge_shape_equal(&given_core, &core))
        return true;
    const bool lacks_batch_axis = given->rank > 0 && given->rank + 1 == shape->rank &&
                                  shape->dims[0] == 1 &&
                                  midge_shape_from_end(given, 0) == midge_shape_from_end(shape, 0);
    if (lacks_batch_axis)
        memcpy(shape->dims + 1, given->dims, (size_t)given->rank * sizeof shape->dims[0]);
    return lacks_batch_axis;
}

static cli_status check_type(const char *path, midge_type given, const midge_tensor *input) {
    if (given == input->type)
        return CLI_OK;
    const char *wanted = midge_type_name(input->type);
    char remedy[128] = ", which .npy cannot hold";
    if (tensor_is_quantized(input) && !midge_type_in(given, INTEGER_TYPES))
        snprintf(remedy, sizeof remedy,
                 ": save (x / %.9g + %d).round().clip(%.0f, %.0f).astype(\"%s\")",
                 (double)input->scale, input->zero_point, integer_range(input->type).min,
                 integer_range(input->type).max, wanted);
    else if (npy_has_type(input->type))
        snprintf(remedy, sizeof remedy, ": save x.astype(\"%s\")", wanted);
    return fail("%s: the array is %s, but the input \"%s\" is %s%s", path, midge_type_name(given),
                input->name, wanted, remedy);
}

cli_status array_read_npy(midge_mapping file, const char *path, midge_tensor *array) {
    midge_tensor given;
    CLI_TRY(npy_read(file, path, &given));
    array->data = given.data;
    array->bytes = given.bytes;
    CLI_TRY(check_type(path, given.type, array));
    if (!fit_shape(&given.shape, &array->shape))
        return fail("%s: the array has the shape %s, but the input \"%s\" has %s", path,
                    midge_shape_text(&given.shape).text, array->name,
                    midge_shape_text(&array->shape).text);
    return CLI_OK;
}

// .npz --------------------------------------------------------------------------------------------

// The archive's own name for an array, or NULL.
static const char *find_key(zip_t *archive, const char *key) {
    const size_t size = strlen(key) + sizeof ".npy";
    char *name = allocate(size, 1);
    snprintf(name, size, "%s.npy", key);
    const zip_int64_t index = zip_name_locate(archive, name, 0);
    free(name);
    return index < 0 ? NULL : zip_get_name(archive, (zip_uint64_t)index, 0);
}

// Looks for an array under the input's name in a signature, such as "x" for the tensor
// "serving_default_x:0".
static const char *find_alias(zip_t *archive, const input_port *port) {
    const midge_subgraph *subgraph = &port->entry->subgraph;
    const char *found = NULL;
    for (int32_t i = 0; !found && midge_file_signature_key(subgraph->file, (size_t)i); i++) {
        const midge_entry entry = midge_file_entry(subgraph->file, i);
        for (uint32_t j = 0; entry.subgraph.index == subgraph->index && j < entry.inputs.count;
             j++) {
            const midge_port input = midge_entry_port(&entry, j);
            if (!found && input.tensor == port->tensor.index)
                found = find_key(archive, input.alias);
        }
    }
    return found;
}

static const char *find_array(zip_t *archive, const input_port *port) {
    char unnamed[32]; // What np.savez calls an argument without a keyword.
    snprintf(unnamed, sizeof unnamed, "arr_%u", port->position);
    const char *found = find_key(archive, port->tensor.name);
    found = found ? found : find_alias(archive, port);
    return found ? found : find_key(archive, unnamed);
}

static cli_status read_member(zip_t *archive, const char *path, const input_port *port,
                              midge_tensor *array) {
    const char *name = find_array(archive, port);
    if (!name) {
        const char *first = zip_get_name(archive, 0, 0);
        return fail("%s: no array is named \"%s\", as the input is: the first file in it is %s",
                    path, array->name, first ? first : "missing");
    }
    midge_mapping member;
    cli_status status = archive_extract(archive, path, name, MIDGE_MAX_TENSOR_BYTES, &member);
    if (status == CLI_OK)
        status = npy_has_magic(member) ? array_read_npy(member, path, array)
                                       : fail("%s: %s is not a .npy file", path, name);
    free(member.bytes);
    return status;
}

cli_status array_read_npz(midge_mapping file, const char *path, const input_port *port,
                          midge_tensor *array) {
    zip_t *archive = archive_open(file.bytes, file.size);
    if (!archive)
        return fail("%s: the archive is damaged or cut short", path);
    const cli_status status = read_member(archive, path, port, array);
    zip_discard(archive);
    return status;
}
