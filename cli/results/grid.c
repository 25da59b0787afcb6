#include "results/grid.h"

#include <math.h>

#include "base/shape.h"
#include "session.h"

static pixel_grid in_order(const midge_shape *shape, bool has_channels_first) {
    const int32_t *dims = shape->dims;
    const pixel_grid grid = has_channels_first ? (pixel_grid){dims[2], dims[3], dims[1], true}
                                               : (pixel_grid){dims[1], dims[2], dims[3], false};
    return grid.height > 1 && grid.width > 1 ? grid : (pixel_grid){0};
}

// An image has fewer channels than rows or columns, unless it is tiny.
static bool seems_channels_first(const midge_shape *shape) {
    return shape->dims[3] > 4 && shape->dims[1] < MIDGE_MIN(shape->dims[2], shape->dims[3]);
}

pixel_grid grid_of_shape(const midge_shape *shape) {
    return shape->rank == 4 ? in_order(shape, seems_channels_first(shape)) : (pixel_grid){0};
}

pixel_grid grid_of_input(const cli_session *session) {
    const cli_input *input = session_find_input(session, INPUT_IMAGE);
    if (input) {
        const cli_image *image = &input->image;
        return (pixel_grid){image->input_height, image->input_width, 1, image->has_channels_first};
    }
    for (uint32_t i = 0; i < session->input_count; i++) {
        const midge_shape *shape = &session->inputs[i].array.shape;
        if (shape->rank == 4)
            return grid_of_shape(shape);
    }
    return (pixel_grid){0};
}

// How far the ratio of width to height is from the input's. 0 is the same.
static double distortion(const pixel_grid *grid, const pixel_grid *input) {
    if (!grid->height)
        return (double)INFINITY;
    return fabs(log((double)grid->width * input->height / ((double)grid->height * input->width)));
}

pixel_grid grid_of_output(const midge_tensor *output, const pixel_grid *input) {
    const double small_distortion = 0.1;
    const midge_shape *shape = &output->shape;
    const int32_t *dims = shape->dims;
    if (!midge_type_in(output->type, REAL_TYPES) || midge_shape_count(shape) == 0)
        return (pixel_grid){0};
    // A 3-D output of real numbers is a table, such as YOLO's, unless it has the input's size.
    if (shape->rank == 3 && dims[0] == 1 && dims[1] > 1 && dims[2] > 1 &&
        (tensor_is_plain_integer(output) || (dims[1] == input->height && dims[2] == input->width)))
        return (pixel_grid){dims[1], dims[2], 1};
    if (shape->rank != 4 || dims[0] != 1)
        return (pixel_grid){0};
    if (!input->height)
        return grid_of_shape(shape);
    const pixel_grid same = in_order(shape, input->has_channels_first);
    const pixel_grid other = in_order(shape, !input->has_channels_first);
    return distortion(&same, input) > small_distortion &&
                   distortion(&other, input) <= small_distortion
               ? other
               : same;
}
