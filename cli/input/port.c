#include "input/port.h"

#include "base/shape.h"

cli_status port_check_memory(const char *path, const cli_options *options,
                             const midge_tensor *array) {
    const size_t limit = options->interpreter.max_memory;
    if (limit && array->bytes > limit)
        return fail("%s: the input \"%s\" takes %zu bytes as %s, and --max-memory is %zu", path,
                    array->name, array->bytes, midge_shape_text(&array->shape).text, limit);
    return CLI_OK;
}

cli_status port_allocate(const char *path, const cli_options *options, midge_tensor *array) {
    CLI_TRY(port_check_memory(path, options, array));
    array->data = allocate(array->bytes, 1);
    return CLI_OK;
}
