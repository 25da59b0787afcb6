// Winograd's kernels. Together with filters that are transformed here, they must compute a
// convolution.

#include <float.h>
#include <math.h>

#include "harness.h"
#include "kernels/winograd.h"

enum { TAPS = 3, WORD = MIDGE_WORD_BYTES };

typedef struct {
    const midge_product_kernels *products;
    const midge_winograd_kernels *kernels;
    size_t block;
    size_t inputs;
    size_t columns;
    bool is_extreme; // The integers give the greatest sums that the method allows.
    double *filters; // [column, y, x, input]
} trial_layer;

static bool is_float(const trial_layer *self) {
    return self->products->depth == 1;
}

static void put_element(const trial_layer *self, void *array, size_t index, double value) {
    if (is_float(self))
        ((float *)array)[index] = (float)value;
    else
        ((int16_t *)array)[index] = (int16_t)lround(value);
}

// What a tap contributes to a point: the point's power, divided by its differences from the other
// finite points. The last point is infinity, and the value at 0 has no sign.
static double filter_factor(const trial_layer *self, size_t point, size_t tap) {
    static const double points[] = {0.0, 1.0, -1.0, 2.0, -2.0};
    const size_t finite = self->block + 1;
    const double scale = is_float(self) ? 1.0 : self->block == 2 ? 2.0 : 24.0;
    if (point == finite)
        return tap == TAPS - 1 ? scale / (self->block == 2 ? 1.0 : 4.0) : 0.0;
    double factor = scale * pow(points[point], (double)tap);
    for (size_t other = 0; other < finite; other++)
        factor /= other == point ? 1.0 : points[point] - points[other];
    return point ? factor : fabs(factor);
}

static uint8_t *pack_filters(const trial_layer *self, size_t width) {
    const size_t patch = midge_patch_size(self->block), depth = self->products->depth;
    const size_t header = self->products->header_words, words = self->inputs / depth;
    const size_t bytes = (header + patch * patch * words) * width * WORD;
    uint8_t *panel = memset(guarded(bytes), 0, bytes);
    for (size_t column = 0; column < self->columns; column++) {
        put_element(self, panel, column * depth, (double)column); // The bias.
        for (size_t i = 0; i < patch * patch * self->inputs; i++) {
            const size_t plane = i / self->inputs;
            double value = 0.0;
            for (size_t tap = 0; tap < (size_t)TAPS * TAPS; tap++)
                value +=
                    filter_factor(self, plane / patch, tap / TAPS) *
                    filter_factor(self, plane % patch, tap % TAPS) *
                    self->filters[(column * TAPS * TAPS + tap) * self->inputs + i % self->inputs];
            put_element(self, panel, ((header + i / depth) * width + column) * depth + i % depth,
                        value);
        }
    }
    return panel;
}

static void draw_filters(trial_layer *self) {
    const size_t count = self->columns * TAPS * TAPS * self->inputs;
    self->filters = guarded(count * sizeof(double));
    for (size_t i = 0; i < count; i++)
        self->filters[i] = is_float(self)     ? (double)draw_float()
                           : self->is_extreme ? INT8_MIN
                                              : draw(INT8_MIN, INT8_MAX);
}

static void expect_output(const trial_layer *self, const midge_winograd *patches,
                          const midge_winograd *blocks, size_t y, size_t x, size_t column) {
    double sum = (double)column;
    const double *filter = self->filters + column * TAPS * TAPS * self->inputs;
    for (size_t tap = 0; tap < (size_t)TAPS * TAPS; tap++) {
        const void *pixel = patches->from + (y + tap / TAPS) * patches->row_stride +
                            (x + tap % TAPS) * patches->pixel_stride;
        for (size_t i = 0; i < self->inputs; i++)
            sum +=
                *filter++ * (is_float(self) ? (double)((const float *)pixel)[i]
                                            : ((const int16_t *)pixel)[i] - MIDGE_WINOGRAD_CENTRE);
    }
    const void *got =
        blocks->to + y * blocks->row_stride + x * blocks->pixel_stride + column * WORD;
    const midge_range range = blocks->epilogue.range;
    if (is_float(self))
        expect_near(*(const float *)got, fmin(fmax(sum, (double)range.min), (double)range.max),
                    16.0 * (double)FLT_EPSILON * (double)(self->inputs + column), column);
    else
        expect_bytes(got, &(int32_t){(int32_t)sum}, WORD);
}

static void check_convolution(trial_layer *self) {
    const size_t lanes = self->products->lanes, size = WORD / self->products->depth;
    const size_t words = self->inputs * size / WORD, planes = midge_plane_count(self->block);
    const size_t height = draw_size(5), width = draw_size(self->is_extreme ? 4 : 36);
    const size_t down = midge_divide_up(height, self->block),
                 across = midge_divide_up(width, self->block), rows = down * across;
    const size_t input_row = midge_round_up(words, lanes) * WORD,
                 product_row = midge_round_up(self->columns, lanes) * WORD;
    draw_filters(self);

    midge_winograd patches = {self->block, .channels = words, .height = height, .width = width};
    patches.pixel_stride = (words + draw_gap()) * WORD;
    const size_t row_bytes = span(across * self->block + 2, patches.pixel_stride,
                                  is_float(self) ? words * WORD : input_row);
    patches.row_stride = row_bytes + draw_gap() * WORD;
    patches.plane_stride = rows * input_row + draw_gap() * WORD;
    const size_t image_bytes = span(down * self->block + 2, patches.row_stride, row_bytes);
    uint8_t *image = guarded(image_bytes);
    for (size_t i = 0; i < image_bytes / size; i++)
        put_element(self, image, i,
                    is_float(self) ? (double)draw_float() : draw(0, self->is_extreme ? 0 : 255));
    patches.from = image;
    patches.to = guarded(span(planes, patches.plane_stride, rows * input_row));

    midge_winograd blocks = {self->block, .channels = self->columns, .height = height,
                             .width = width, .epilogue.rescaling = MIDGE_RESCALE_NONE};
    blocks.epilogue.range = draw_range();
    blocks.pixel_stride = (self->columns + draw_gap()) * WORD;
    blocks.row_stride = width * blocks.pixel_stride;
    blocks.plane_stride = rows * product_row + draw_gap() * WORD;
    blocks.panel = pack_filters(self, product_row / WORD);
    const size_t output_bytes = span(height * width, blocks.pixel_stride, self->columns * WORD);
    blocks.to = guarded(output_bytes);
    const uint8_t *before = guarded_copy(blocks.to, output_bytes);

    uint32_t *offsets = guarded(rows * sizeof *offsets);
    for (size_t row = 0; row < rows; row++)
        offsets[row] = (uint32_t)(row * input_row);
    const midge_gemm gemm = {.input = patches.to,
                             .row_offsets = offsets,
                             .run_offsets = offsets,
                             .rows = (uint32_t)rows,
                             .runs = 1,
                             .run_words = (uint32_t)words,
                             .columns = (uint32_t)self->columns,
                             .weights = blocks.panel,
                             .output =
                                 guarded(span(planes, blocks.plane_stride, rows * product_row)),
                             .output_stride = product_row};
    blocks.from = gemm.output;

    RUN(height * width * self->columns * TAPS * TAPS * self->inputs, {
        self->kernels->patches_to_planes(&patches);
        self->kernels->multiply_planes(&gemm, planes, patches.plane_stride, blocks.plane_stride);
        self->kernels->planes_to_blocks(&blocks);
    });
    for (size_t i = 0; i < height * width * self->columns; i++)
        expect_output(self, &patches, &blocks, i / self->columns / width, i / self->columns % width,
                      i % self->columns);
    expect_gaps(blocks.to, before, height * width, blocks.pixel_stride, self->columns * WORD);
}

void check_winograd(const midge_product_kernels *products, const midge_winograd_kernels *kernels) {
    enum { MOST_INPUTS = 226 }; // For which F(4, 3) is exact with any int8 weights.
    for (size_t block = 2; block <= 2 * (size_t)products->depth; block += 2) {
        begin(products->depth == 1 ? "winograd float"
              : block == 2         ? "winograd 2x2 16-bit"
                                   : "winograd 4x4 16-bit");
        trial_layer self = {products, kernels, block};
        self.is_extreme = !is_float(&self) && one_in(8);
        self.inputs = self.is_extreme ? MOST_INPUTS : draw_size(20) * products->depth;
        self.columns =
            self.is_extreme ? 1 : draw_size((uint32_t)products->lanes * products->panel_vectors);
        check_convolution(&self);
    }
}
