#include "input.h"

#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "npy.h"
#include "tensor.h"
#include "text.h"

static midge_shape without_ones(const midge_shape *shape) {
    midge_shape result = {0};
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] != 1)
            result.dims[result.rank++] = shape->dims[axis];
    }
    return result;
}

// An array of the input's rank sets the shape. Any other must leave no doubt about its axes.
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

static cli_status read_array(midge_mapping file, cli_input *input) {
    midge_tensor given;
    CLI_TRY(npy_read(file, input->path, &given));
    input->array.data = given.data;
    input->array.bytes = given.bytes;
    CLI_TRY(check_type(input->path, given.type, &input->array));
    if (!fit_shape(&given.shape, &input->array.shape))
        return fail("%s: the array has the shape %s, but the input \"%s\" has %s", input->path,
                    midge_shape_text(&given.shape).text, input->array.name,
                    midge_shape_text(&input->declared_shape).text);
    return CLI_OK;
}

cli_status input_read(const cli_options *options, const midge_entry *entry, uint32_t position,
                      cli_input *input) {
    *input = (cli_input){.array = midge_entry_tensor(entry, position)};
    input->array.data = NULL;
    input->declared_shape = input->array.shape;
    if (position >= options->input_count)
        return CLI_OK;

    input->path = options->inputs[position];
    midge_mapping file;
    midge_error error;
    if (midge_os_map(input->path, &file, &error))
        return fail_with(&error);
    if (file.size == 0)
        return fail("%s: the file is empty", input->path);

    const midge_shape signature = midge_file_shape_signature(&entry->subgraph, input->array.index);
    input->is_image = !npy_has_magic(file);
    const cli_status status = input->is_image ? image_read(file, input->path, options, &signature,
                                                           &input->array, &input->image)
                                              : read_array(file, input);
    midge_os_unmap(file);
    return status;
}

void input_free(cli_input *input) {
    free(input->array.data);
}

bool input_is_resized(const cli_input *input) {
    return !midge_shape_equal(&input->array.shape, &input->declared_shape);
}

void input_print(size_t position, const cli_input *input) {
    tensor_print("input", position, &input->array);
    printf("  ");
    text_print(stdout, input->path ? input->path : "zeros");
    if (input->is_image)
        image_notes_print(&input->image);
    else
        putchar('\n');
    if (input_is_resized(input))
        printf("  resized from %s\n", midge_shape_text(&input->declared_shape).text);
}

json_t *input_json(const cli_input *input) {
    json_t *object = tensor_json(&input->array);
    json_object_set_new(object, "file", json_from_text(input->path));
    if (input->is_image)
        json_object_set_new(object, "image", image_notes_json(&input->image));
    if (input_is_resized(input))
        json_object_set_new(object, "resized_from", json_from_shape(&input->declared_shape));
    return object;
}
