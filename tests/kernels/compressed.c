// The products on compressed weights.

#include <float.h>
#include <math.h>

#include "harness.h"
#include "kernels/compressed.h"
#include "numeric/float16.h"

typedef void compressed_kernel(const midge_compressed_product *job);

typedef struct {
    midge_compressed_product job;
    size_t width; // Of a panel.
    bool is_hybrid;
    bool has_signed_inputs;
} compressed_case;

// Where a column's entry of `size` bytes is, in the part of its panel that starts `before` bytes
// into each column.
static uint8_t *entry(const compressed_case *self, size_t column, size_t before, size_t size) {
    const size_t place = column % self->width;
    return (uint8_t *)self->job.panels +
           (column - place) * midge_compressed_column_bytes(&self->job.layout) +
           before * self->width + place * size;
}

static size_t block_start(const midge_compressed_layout *layout, size_t block) {
    return 2 * sizeof(float) + block * (layout->scale_bytes + layout->block_words * sizeof(float));
}

static double put_float(uint8_t *to, size_t size, float value) {
    const uint16_t half = midge_float_to_float16(value);
    memcpy(to, size == 2 ? (const void *)&half : &value, size);
    return (double)(size == 2 ? midge_float16_to_float(half) : value);
}

// Draws weight number `index` of a block, stores it and returns it. An extreme one is the lowest.
static double put_weight(const compressed_case *self, size_t column, size_t block, size_t index,
                         bool is_extreme) {
    const midge_compressed_layout *layout = &self->job.layout;
    const size_t bits = layout->bits, start = block_start(layout, block) + layout->scale_bytes;
    if (bits == 16)
        return put_float(entry(self, column, start + 2 * index, 2), 2, draw_float());
    const int32_t half = 1 << (bits - 1), weight = is_extreme ? -half : draw(-half, half - 1);
    const size_t in_word = index % (32 / bits);
    entry(self, column, start + index / (32 / bits) * 4, 4)[in_word % 4] |=
        (uint8_t)((weight & (2 * half - 1)) << in_word / 4 * bits);
    return weight;
}

static double input_at(const compressed_case *self, size_t index) {
    const void *input = self->job.input;
    if (!self->is_hybrid)
        return (double)((const float *)input)[index];
    return self->has_signed_inputs ? ((const int8_t *)input)[index]
                                   : ((const uint8_t *)input)[index];
}

// Draws and packs a column. Writes the outputs that it should give, and how far off each may be.
static void draw_column(const compressed_case *self, size_t column, double *wanted,
                        double *tolerances) {
    const midge_compressed_product *job = &self->job;
    const size_t depth = midge_compressed_depth(&job->layout), length = depth / job->layout.blocks;
    const double bias = put_float(entry(self, column, 0, 4), 4, draw_float());
    const int32_t zero_point = self->is_hybrid || job->layout.bits == 16 ? 0 : draw(-128, 127);
    const bool is_extreme = one_in(4);
    double total = 0;
    for (size_t row = 0; row < job->rows; row++)
        wanted[row] = tolerances[row] = 0;
    for (size_t block = 0; block < job->layout.blocks; block++) {
        const size_t size = job->layout.scale_bytes;
        const double scale = put_float(entry(self, column, block_start(&job->layout, block), size),
                                       size, job->layout.bits == 16 ? 1 : draw_float());
        for (size_t i = 0; i < length; i++) {
            const double weight =
                scale * (put_weight(self, column, block, i, is_extreme) - zero_point);
            total += weight;
            for (size_t row = 0; row < job->rows; row++) {
                const double input = input_at(self, row * depth + block * length + i);
                const double zero = self->is_hybrid ? job->formats[row].zero_point : 0;
                wanted[row] += (input - zero) * weight;
                tolerances[row] += (fabs(input) + fabs(zero)) * fabs(weight);
            }
        }
    }
    if (self->is_hybrid)
        put_float(entry(self, column, 4, 4), 4, (float)total);
    else
        memcpy(entry(self, column, 4, 4), &zero_point, sizeof zero_point);
    for (size_t row = 0; row < job->rows; row++) {
        const double scale = self->is_hybrid ? (double)job->formats[row].scale : 1;
        wanted[row] = fmin(fmax(bias + scale * wanted[row], (double)job->epilogue.range.min),
                           (double)job->epilogue.range.max);
        tolerances[row] = (1 + fabs(scale) * tolerances[row]) * 16 * (double)FLT_EPSILON;
    }
}

static void draw_rows(compressed_case *self) {
    midge_compressed_product *job = &self->job;
    const size_t depth = midge_compressed_depth(&job->layout);
    if (!self->is_hybrid) {
        job->input = (const uint8_t *)guarded_floats(job->rows * depth);
        return;
    }
    uint8_t *input = guarded(job->rows * depth);
    midge_row_format *formats = guarded(job->rows * sizeof *formats);
    for (size_t row = 0; row < job->rows; row++) {
        formats[row] = (midge_row_format){draw_float(), draw(INT8_MIN, UINT8_MAX)};
        if (one_in(4))
            memset(input + row * depth, self->has_signed_inputs ? 0x80 : 0xFF, depth);
    }
    job->input = input;
    job->formats = formats;
}

// Checks each output, and that the first row gets the same bits when it is multiplied alone.
static void check_compressed(compressed_case *self, const midge_product_kernels *products,
                             compressed_kernel *kernel) {
    midge_compressed_product *job = &self->job;
    self->width = (size_t)MIDGE_COMPRESSED_VECTORS * products->lanes;
    job->rows = one_in(8) ? (size_t)draw(29, 36) : draw_size(current.is_timing ? 48 : 16);
    job->columns = draw_size((uint32_t)(2 * self->width));
    job->epilogue.range = draw_range();
    job->output_stride = (job->columns + draw_gap()) * sizeof(float);
    draw_rows(self);
    const size_t bytes =
        midge_round_up(job->columns, self->width) * midge_compressed_column_bytes(&job->layout);
    job->panels = memset(guarded(bytes), 0, bytes);
    double *wanted = guarded(2 * job->rows * job->columns * sizeof *wanted),
           *tolerances = wanted + job->rows * job->columns;
    for (size_t column = 0; column < job->columns; column++)
        draw_column(self, column, wanted + column * job->rows, tolerances + column * job->rows);
    if (job->rows > MIDGE_FEW_COMPRESSED_ROWS)
        job->scratch = guarded((size_t)midge_compressed_scratch_bytes(&job->layout, products));
    const size_t stride = job->output_stride, row_bytes = job->columns * sizeof(float);
    job->output = guarded(span(job->rows, stride, row_bytes));
    const void *before = guarded_copy(job->output, span(job->rows, stride, row_bytes));

    RUN(job->rows * job->columns * midge_compressed_depth(&job->layout), kernel(job));
    for (size_t i = 0; i < job->rows * job->columns; i++)
        expect_near(
            ((const float *)(const void *)(job->output + i % job->rows * stride))[i / job->rows],
            wanted[i], tolerances[i], i);
    expect_gaps(job->output, before, job->rows, stride, row_bytes);

    midge_compressed_product alone = *job;
    alone.rows = 1;
    alone.output = guarded(row_bytes);
    RUN(job->columns * midge_compressed_depth(&job->layout), kernel(&alone));
    expect_bytes(alone.output, job->output, row_bytes);
}

static void check_integer_product(const midge_q8_kernels *kernels) {
    begin("multiply_low_bit to bytes");
    const size_t lanes = kernels->products.lanes;
    const uint8_t rescaler_bytes = (uint8_t)(4 * (kernels->products.header_words - 1));
    compressed_case self = {.width = MIDGE_COMPRESSED_VECTORS * lanes,
                            .is_hybrid = true,
                            .has_signed_inputs = kernels->has_signed_low_bit_inputs};
    midge_compressed_product *job = &self.job;
    job->layout = (midge_compressed_layout){1, draw_size(10), one_in(2) ? 2 : 4, 4, rescaler_bytes};
    job->rows = draw_size(16);
    job->output_stride = job->columns = draw_size((uint32_t)(2 * self.width));
    job->epilogue = (midge_epilogue){.format = draw_format(), .rescaling = MIDGE_RESCALE_GENERAL};
    draw_rows(&self);
    job->formats = NULL;
    const size_t depth = midge_compressed_depth(&job->layout),
                 column_bytes = midge_compressed_column_bytes(&job->layout);
    const size_t bytes = midge_round_up(job->columns, self.width) * column_bytes;
    job->panels = memset(guarded(bytes), 0, bytes);
    uint8_t *wanted = guarded(job->rows * job->columns);
    midge_multiplier multipliers[MIDGE_MAX_LANES] = {{0}};
    for (size_t column = 0; column < job->columns; column++) {
        const int32_t bias = draw(-1000, 1000);
        const midge_multiplier multiplier = multipliers[column % lanes] = draw_multiplier(1);
        memcpy(entry(&self, column, 0, 4), &bias, sizeof bias);
        put_float(entry(&self, column, block_start(&job->layout, 0), 4), 4, 1);
        kernels->pack_rescaler(multipliers, entry(&self, column - column % lanes,
                                                  column_bytes - rescaler_bytes, rescaler_bytes));
        double sums[16] = {0};
        for (size_t i = 0; i < depth; i++) {
            const double weight = put_weight(&self, column, 0, i, false);
            for (size_t row = 0; row < job->rows; row++)
                sums[row] += input_at(&self, row * depth + i) * weight;
        }
        for (size_t row = 0; row < job->rows; row++)
            wanted[row * job->columns + column] = midge_q8_store(
                midge_rescale((int32_t)sums[row] + bias, multiplier), job->epilogue.format);
    }
    job->scratch =
        guarded((size_t)midge_compressed_scratch_bytes(&job->layout, &kernels->products));
    job->output = guarded(job->rows * job->columns);
    RUN(job->rows * job->columns * depth, kernels->multiply_low_bit(job));
    expect_bytes(job->output, wanted, job->rows * job->columns);
}

void check_low_bit(const midge_q8_kernels *kernels) {
    check_integer_product(kernels);
    begin("multiply_low_bit");
    compressed_case self = {.is_hybrid = true,
                            .has_signed_inputs = kernels->has_signed_low_bit_inputs};
    const bool is_one_block = one_in(2);
    self.job.layout =
        (midge_compressed_layout){is_one_block ? 1 : draw_size(8), draw_size(is_one_block ? 24 : 4),
                                  one_in(2) ? 2 : 4, one_in(2) ? 4 : 2};
    check_compressed(&self, &kernels->products, kernels->multiply_low_bit);
}

void check_weight_only(const midge_f32_kernels *kernels) {
    begin("multiply_weight_only");
    compressed_case self = {.is_hybrid = false};
    const uint8_t bits = current.is_timing ? 8 : (uint8_t)(2 << draw(0, 3));
    self.job.layout = (midge_compressed_layout){1, draw_size(current.is_timing ? 64 : 6), bits, 4};
    check_compressed(&self, &kernels->products, kernels->multiply_weight_only);
}
