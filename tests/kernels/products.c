// The kernels that sum products, and those that stage their inputs.

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "harness.h"
#include "kernels/windows.h"

enum { MOST_COLUMNS = 128, WORD = MIDGE_WORD_BYTES };

// Layers ------------------------------------------------------------------------------------------

typedef struct {
    int32_t start; // Of an integer sum.
    midge_multiplier multiplier;
    float bias;
    float scale; // Hybrid only, as is the next.
    int32_t weight_sum;
} channel;

typedef struct {
    const midge_product_kernels *products;
    const midge_q8_kernels *q8; // NULL for floats.
    midge_epilogue epilogue;
    size_t columns;
    size_t words;     // In each column.
    uint8_t *weights; // A column after another.
    channel channels[MOST_COLUMNS];
} layer;

// Random words. Their 16-bit elements, if they have such, lie from `low` to `high`.
static uint8_t *draw_words(const layer *self, size_t count, int32_t low, int32_t high) {
    void *words = self->q8 ? guarded(count * WORD) : guarded_floats(count);
    for (size_t i = 0; self->products->depth == 2 && i < 2 * count; i++)
        ((int16_t *)words)[i] = (int16_t)draw(low, high);
    return words;
}

static uint8_t *draw_inputs(const layer *self, size_t words) {
    const bool is_q16 = self->epilogue.rescaling == MIDGE_RESCALE_NONE;
    return draw_words(self, words, is_q16 ? INT16_MIN : 0, is_q16 ? INT16_MAX : UINT8_MAX);
}

static void draw_layer(layer *self, size_t words) {
    const int32_t rescaling = self->epilogue.rescaling;
    midge_q8 *format = &self->epilogue.format;
    self->epilogue.range = draw_range();
    *format = draw_format();
    if (rescaling == MIDGE_RESCALE_RECTIFIED)
        format->zero_point = (uint8_t)draw(0, format->min);
    self->columns = draw_size(MOST_COLUMNS);
    self->words = words;
    self->weights = draw_words(self, self->columns * words, -UINT8_MAX, UINT8_MAX);
    for (size_t column = 0; column < self->columns; column++) {
        channel *at = &self->channels[column];
        at->multiplier = draw_multiplier(rescaling == MIDGE_RESCALE_GENERAL ? 31 : -1);
        const int32_t reach = 128 << midge_clamp(-at->multiplier.exponent, 0, 23);
        at->start = one_in(20) ? draw(INT32_MIN, INT32_MAX) : draw(-reach, reach);
        at->bias = draw_float();
        at->scale = draw_float() / 65536;
        at->weight_sum = draw(-1000, 1000);
        if (one_in(3)) // Its sums then stay in range, and test the rounding.
            memset(self->weights + column * words * WORD, 0, words * WORD);
    }
}

static void pack_header(const layer *self, size_t column, uint8_t *start, uint8_t *rescaler) {
    const size_t lanes = self->products->lanes;
    midge_multiplier multipliers[MIDGE_MAX_LANES] = {{0}};
    for (size_t lane = 0; lane < MIDGE_MIN(lanes, self->columns - column); lane++) {
        const channel *at = &self->channels[column + lane];
        memcpy(start + lane * WORD, self->q8 ? (const void *)&at->start : &at->bias, WORD);
        multipliers[lane] = at->multiplier;
        if (self->epilogue.rescaling == MIDGE_RESCALE_HYBRID) {
            memcpy(rescaler + (MIDGE_HYBRID_WEIGHT_SUMS * lanes + lane) * WORD, &at->weight_sum,
                   WORD);
            memcpy(rescaler + (MIDGE_HYBRID_SCALES * lanes + lane) * WORD, &at->scale, WORD);
            memcpy(rescaler + (MIDGE_HYBRID_BIASES * lanes + lane) * WORD, &at->bias, WORD);
        }
    }
    if (self->q8 && self->epilogue.rescaling < MIDGE_RESCALE_HYBRID)
        self->q8->pack_rescaler(multipliers, rescaler);
}

static const uint8_t *pack(const layer *self, size_t panel_vectors, size_t step) {
    const size_t lanes = self->products->lanes, header = self->products->header_words;
    const size_t column_bytes = (header + self->words) * WORD, full = panel_vectors * lanes;
    const size_t bytes = midge_round_up(self->columns, lanes) * column_bytes;
    uint8_t *panels = memset(guarded(bytes), 0, bytes);
    for (size_t column = 0; column < self->columns; column++) {
        const size_t place = column % full, first = column - place;
        const size_t width = midge_round_up(MIDGE_MIN(self->columns - first, full), lanes);
        uint8_t *panel = panels + first * column_bytes;
        if (place % lanes == 0)
            pack_header(self, column, panel + place * WORD,
                        panel + (width + place * (header - 1)) * WORD);
        for (size_t word = 0; word < self->words; word += step)
            memcpy(panel + ((header + word) * width + place * step) * WORD,
                   self->weights + (column * self->words + word) * WORD, step * WORD);
    }
    return panels;
}

// Results -----------------------------------------------------------------------------------------

static int32_t input_byte(const midge_q8_kernels *q8, uint8_t byte) {
    return q8->has_signed_inputs ? (int8_t)byte : byte;
}

// Exact for integers.
static double product(const layer *self, const void *input, size_t column, size_t word) {
    const void *weight = self->weights + (column * self->words + word) * WORD;
    if (!self->q8)
        return (double)*(const float *)input * (double)*(const float *)weight;
    int32_t sum = 0;
    for (size_t i = 0; i < self->products->depth; i++)
        sum +=
            self->products->depth == 2
                ? ((const int16_t *)input)[i] * ((const int16_t *)weight)[i]
                : input_byte(self->q8, ((const uint8_t *)input)[i]) * ((const int8_t *)weight)[i];
    return sum;
}

typedef struct {
    uint8_t *bytes;
    const uint8_t *before;
    size_t size; // Of an element.
    size_t stride;
} results;

static results draw_results(const layer *self, size_t rows) {
    const size_t size = self->q8 && self->epilogue.rescaling < MIDGE_RESCALE_HYBRID ? 1 : WORD;
    const size_t stride = (self->columns + draw_gap()) * size,
                 bytes = span(rows, stride, self->columns * size);
    uint8_t *output = guarded(bytes);
    return (results){output, guarded_copy(output, bytes), size, stride};
}

static void expect_float(const layer *self, const void *got, double wanted, double terms,
                         size_t index) {
    const midge_range range = self->epilogue.range;
    expect_near(*(const float *)got, fmin(fmax(wanted, (double)range.min), (double)range.max),
                2.0 * (double)FLT_EPSILON * terms, index);
}

static void expect_result(const layer *self, const results *output, size_t row, size_t column,
                          double products, midge_row_format format) {
    const channel *at = &self->channels[column];
    const uint8_t *got = output->bytes + row * output->stride + column * output->size;
    const size_t index = row * self->columns + column;
    const int64_t sum = (int64_t)products + at->start;
    if (!self->q8) {
        expect_float(self, got, products + (double)at->bias, (double)self->words + 1.0, index);
    } else if (self->epilogue.rescaling == MIDGE_RESCALE_HYBRID) {
        const double real = (int32_t)(sum - (int64_t)at->weight_sum * format.zero_point) *
                            (double)at->scale * (double)format.scale;
        expect_float(self, got, real + (double)at->bias, fabs(real) + 1.0, index);
    } else if (self->epilogue.rescaling == MIDGE_RESCALE_NONE) {
        expect_bytes(got, &(int32_t){(int32_t)sum}, WORD);
    } else {
        expect_near(
            *got,
            midge_q8_store(midge_rescale((int32_t)sum, at->multiplier), self->epilogue.format), 0.0,
            index);
    }
}

static midge_row_format *draw_row_formats(size_t rows) {
    midge_row_format *formats = guarded(rows * sizeof *formats);
    for (size_t row = 0; row < rows; row++) {
        formats[row].scale = draw_float();
        formats[row].zero_point = draw(INT8_MIN, UINT8_MAX);
    }
    return formats;
}

// Products ----------------------------------------------------------------------------------------

static void begin_layer(const layer *self, const char *kernel) {
    static const char *const rescalings[] = {"rectified", "signed", "general", "hybrid", "sums"};
    char name[64];
    snprintf(name, sizeof name, "%s %d-bit %s", kernel, 32 / self->products->depth,
             self->q8 ? rescalings[self->epilogue.rescaling] : "float");
    begin(name);
}

static uint32_t *spaced_offsets(size_t count, size_t words) {
    uint32_t *offsets = guarded(count * sizeof *offsets);
    for (size_t i = 0; i < count; i++)
        offsets[i] = (uint32_t)(i * words * WORD);
    return offsets;
}

// Draws new weights as bytes with a zero point, and packs them in byte panels.
static const uint8_t *pack_as_bytes(layer *self, uint8_t zero_point) {
    layer stored = *self;
    stored.words = midge_divide_up(self->words, 2);
    stored.weights = guarded(self->columns * stored.words * WORD);
    int16_t *wide = (void *)self->weights;
    for (size_t column = 0; column < self->columns; column++) {
        for (size_t i = 0; i < 2 * self->words; i++)
            *wide++ = (int16_t)(stored.weights[column * stored.words * WORD + i] - zero_point);
    }
    return pack(&stored, self->products->panel_vectors, 1);
}

static void run_gemm_bytes(layer *self, midge_gemm *job) {
    const uint8_t zero_point = (uint8_t)draw(0, UINT8_MAX);
    const size_t lanes = self->products->lanes;
    const size_t width =
        MIDGE_MIN(midge_round_up(self->columns, lanes), lanes * self->products->panel_vectors);
    const size_t words = self->products->header_words + midge_round_up(self->words, 2);
    uint8_t *scratch = job->rows > MIDGE_MAX_FEW_ROWS ? guarded(width * words * WORD) : NULL;
    job->weights = pack_as_bytes(self, zero_point);
    RUN(job->rows * self->columns * self->words * 2,
        self->q8->gemm_bytes(job, zero_point, scratch));
}

static void check_gemm(layer *self, bool has_byte_panels) {
    begin_layer(self, has_byte_panels ? "gemm_bytes" : "gemm");
    const uint32_t step = self->products->step_words;
    const uint32_t rows = draw_size(48), runs = draw_size(3),
                   run_words = draw_size(current.is_timing ? 32 : 6) * step;
    draw_layer(self, (size_t)runs * run_words);
    const size_t run_stride = run_words + draw_gap(), row_words = span(runs, run_stride, run_words),
                 row_stride = row_words + draw_gap();
    const results output = draw_results(self, rows);
    midge_gemm job = {draw_inputs(self, span(rows, row_stride, row_words)),
                      .rows = rows,
                      .runs = runs,
                      .run_words = run_words,
                      .columns = (uint32_t)self->columns,
                      .output = output.bytes,
                      .output_stride = output.stride,
                      .epilogue = self->epilogue};
    job.row_offsets = spaced_offsets(rows, row_stride);
    job.run_offsets = spaced_offsets(runs, run_stride);
    job.row_formats = draw_row_formats(rows);
    job.weights = pack(self, self->products->panel_vectors, step);
    int32_t *terms =
        self->q8 && !has_byte_panels && one_in(2) ? guarded(rows * sizeof *terms) : NULL;
    for (size_t row = 0; terms && row < rows; row++)
        terms[row] = draw(-300, 300);
    job.row_terms = terms;

    if (has_byte_panels)
        run_gemm_bytes(self, &job);
    else
        RUN(rows * self->columns * self->words * self->products->depth, self->products->gemm(&job));
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < self->columns; column++) {
            double sum = terms ? terms[row] : 0;
            for (size_t run = 0; run < runs; run++) {
                for (size_t i = 0; i < run_words; i++)
                    sum += product(
                        self, job.input + job.row_offsets[row] + job.run_offsets[run] + i * WORD,
                        column, run * run_words + i);
            }
            expect_result(self, &output, row, column, sum, job.row_formats[row]);
        }
    }
    expect_gaps(output.bytes, output.before, rows, output.stride, self->columns * output.size);
}

static void check_depthwise(layer *self) {
    begin_layer(self, "depthwise");
    const uint32_t pixels = draw_size(48), words = draw_size(9);
    draw_layer(self, words);
    const size_t width =
        self->q8 ? midge_round_up(self->columns, self->products->lanes) : self->columns;
    const size_t stride = (self->columns + draw_gap()) * WORD, offset = draw_gap() * WORD;
    const uint8_t *input =
        draw_inputs(self, (offset + span(pixels + words - 1, stride, width * WORD)) / WORD);
    midge_tap all_taps[9];
    uint32_t count = 0;
    for (size_t word = 0; word < words; word++) {
        if (!one_in(5))
            all_taps[count++] = (midge_tap){input + word * stride, word};
    }
    const results output = draw_results(self, pixels);
    midge_depthwise job = {guarded_copy(all_taps, count * sizeof(midge_tap)),
                           offset,
                           count,
                           words,
                           pixels,
                           (uint32_t)self->columns,
                           stride,
                           .output = output.bytes,
                           .output_stride = output.stride,
                           .epilogue = self->epilogue};
    job.input_format = draw_row_formats(1);
    job.weights = pack(self, 1, 1);

    RUN(pixels * self->columns * count * self->products->depth, self->products->depthwise(&job));
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        for (size_t column = 0; column < self->columns; column++) {
            double sum = 0.0;
            for (const midge_tap *tap = all_taps; tap != all_taps + count; tap++)
                sum += product(self, tap->input + offset + pixel * stride + column * WORD, column,
                               tap->word);
            expect_result(self, &output, pixel, column, sum, *job.input_format);
        }
    }
    expect_gaps(output.bytes, output.before, pixels, output.stride, self->columns * output.size);
}

static void check_depthwise_row(layer *self, const midge_f32_kernels *kernels) {
    begin_layer(self, "depthwise_row");
    const size_t taps = one_in(2) ? 5 : 3, height = draw_size(3);
    draw_layer(self, height * taps);
    midge_depthwise_row job = {.taps = taps, .words = self->words, .channels = self->columns};
    job.stride = 1 + (size_t)one_in(2);
    job.pixels = draw_size(42);
    job.first_middle = (size_t)draw(0, 2);
    job.input_pixels = job.first_middle + span(job.pixels, job.stride, 1) + (size_t)draw(0, 2);
    job.input_stride = (self->columns + draw_gap()) * WORD;
    midge_tap rows[3] = {{0}};
    for (size_t y = 0; y < height; y++) {
        const size_t bytes = span(job.input_pixels, job.input_stride, self->columns * WORD);
        if (!one_in(5))
            rows[job.row_count++] = (midge_tap){draw_inputs(self, bytes / WORD), y * taps};
    }
    const results output = draw_results(self, job.pixels);
    job.rows = guarded_copy(rows, job.row_count * sizeof *rows);
    job.weights = pack(self, 1, 1);
    job.output = output.bytes;
    job.output_stride = output.stride;
    job.range = self->epilogue.range;

    RUN(job.pixels * self->columns * job.row_count * taps, kernels->depthwise_row(&job));
    for (size_t i = 0; i < job.pixels * self->columns; i++) {
        const size_t pixel = i / self->columns, column = i % self->columns;
        double sum = 0.0;
        for (size_t tap = 0; tap < job.row_count * taps; tap++) {
            const midge_tap *row = &job.rows[tap / taps];
            const size_t x = job.first_middle + pixel * job.stride + tap % taps; // Plus taps / 2.
            if (x >= taps / 2 && x - taps / 2 < job.input_pixels)
                sum += product(self, row->input + (x - taps / 2) * job.input_stride + column * WORD,
                               column, row->word + tap % taps);
        }
        expect_result(self, &output, pixel, column, sum, (midge_row_format){0});
    }
    expect_gaps(output.bytes, output.before, job.pixels, output.stride, self->columns * WORD);
}

// The layer with its columns repeated up to a whole number of strips, in the order for zipping.
static layer in_strips(const layer *self, size_t columns) {
    layer result = *self;
    const size_t bytes = self->words * WORD;
    result.columns = columns;
    result.weights = guarded(columns * bytes);
    for (size_t i = 0; i < columns; i++) {
        const size_t column = midge_zipped_column(self->products, i) % self->columns;
        result.channels[i] = self->channels[column];
        memcpy(result.weights + i * bytes, self->weights + column * bytes, bytes);
    }
    return result;
}

static void check_depthwise_3x3(layer *self) {
    begin_layer(self, "depthwise_3x3");
    const size_t depth = self->products->depth, size = WORD / depth;
    const size_t strip = midge_strip_columns(self->products);
    draw_layer(self, 3 * midge_divide_up(3, depth));
    for (size_t word = 0; word < self->columns * self->words; word++) {
        if (depth == WORD || word % self->words >= 3) // The element after the third tap.
            memset(self->weights + (word + 1) * WORD - size, 0, size);
    }
    const layer packed = in_strips(self, midge_round_up(self->columns, strip));
    const size_t length = draw_size(512), rows = draw_size(16), stride = 1 + (size_t)one_in(2);
    midge_depthwise_3x3 job = {.stride = stride,
                               .rows = rows,
                               .row_length = length,
                               .columns = packed.columns,
                               .weights = pack(&packed, 1, 1),
                               .output_stride = length + draw_gap(),
                               .epilogue = self->epilogue};
    for (size_t x = 0; x < 3; x++)
        job.tap_offsets[x] = x * draw_size(9) * size;
    const size_t reach = MIDGE_MAX(job.tap_offsets[1], job.tap_offsets[2]);
    job.input_stride = reach + (length + draw_gap()) * size;
    const size_t input_bytes = span((rows - 1) * stride + 3, job.input_stride,
                                    reach + midge_round_up(length, strip) * size);
    job.input = draw_inputs(self, midge_divide_up(input_bytes, WORD));
    const size_t output_bytes = span(rows, job.output_stride, length);
    job.output = guarded(output_bytes);
    const uint8_t *before = guarded_copy(job.output, output_bytes);

    RUN(rows * length * 9, self->q8->windows->depthwise_3x3(&job));
    for (size_t i = 0; i < rows * length; i++) {
        const size_t row = i / length, column = i % length % packed.columns % self->columns;
        double sum = 0.0;
        for (size_t y = 0; y < 3; y++) {
            int16_t words[4] = {0};
            for (size_t x = 0; x < 3; x++)
                memcpy((uint8_t *)words + x * size,
                       job.input + (row * stride + y) * job.input_stride + job.tap_offsets[x] +
                           i % length * size,
                       size);
            for (size_t word = 0; word * 3 < self->words; word++)
                sum += product(self, words + 2 * word, column, word * 3 + y);
        }
        const results output = {job.output + i % length - column, before, 1, job.output_stride};
        expect_result(self, &output, row, column, sum, (midge_row_format){0});
    }
    expect_gaps(job.output, before, rows, job.output_stride, length);
}

// Staging -----------------------------------------------------------------------------------------

// One row is staged, and more are interleaved.
static void check_staging(const midge_q8_kernels *kernels, size_t height) {
    begin(height == 1 ? "stage" : "interleave");
    const size_t count = draw_size(512), size = WORD / kernels->products.depth,
                 bytes = count * height * size;
    const uint8_t flip = draw_format().flip, *rows[WORD];
    uint8_t *output = guarded(bytes), *wanted = memset(guarded(bytes), 0, bytes);
    for (size_t row = 0; row < height; row++) {
        rows[row] = guarded(count);
        for (size_t i = 0; i < count; i++)
            wanted[(i * height + row) * size] = rows[row][i] ^ flip;
    }
    if (height == 1)
        RUN(count, kernels->stage(rows[0], count, flip, output));
    else
        RUN(count * height, kernels->interleave(rows, count, flip, output));
    expect_bytes(output, wanted, bytes);
}

static void check_staged_rows(const midge_q8_kernels *kernels) {
    begin("stage_rows");
    const size_t size = WORD / kernels->products.depth;
    midge_staging job = {
        .rows = draw_size(8), .count = draw_size(160), .flip = (uint8_t)draw(0, 255)};
    job.from_stride = job.count + draw_gap();
    job.to_stride = (job.count + draw_gap()) * size;
    job.from = one_in(3) ? NULL : guarded(span(job.rows, job.from_stride, job.count));
    const size_t bytes = span(job.rows, job.to_stride, job.count * size);
    job.to = guarded(bytes);
    uint8_t *wanted = guarded_copy(job.to, bytes);
    for (size_t row = 0; row < job.rows; row++) {
        uint8_t *elements = memset(wanted + row * job.to_stride, 0, job.count * size);
        for (size_t i = 0; i < job.count; i++)
            elements[i * size] = (job.from ? job.from[row * job.from_stride + i] : 0) ^ job.flip;
    }
    RUN(job.rows * job.count, kernels->windows->stage_rows(&job));
    expect_bytes(job.to, wanted, bytes);
}

static void check_row_sums(const midge_q8_kernels *kernels) {
    begin("sum_rows of bytes");
    const uint32_t rows = draw_size(8), runs = draw_size(3), elements = draw_size(256);
    const size_t words = midge_divide_up(elements, WORD) + draw_gap();
    const int32_t factor = draw(INT8_MIN, -INT8_MIN);
    midge_gemm job = {guarded(span((size_t)rows * runs, words * WORD, elements)), .rows = rows,
                      .runs = runs};
    job.row_offsets = spaced_offsets(rows, runs * words);
    job.run_offsets = spaced_offsets(runs, words);
    int32_t *terms = guarded(rows * sizeof *terms);
    RUN(rows * runs * elements, kernels->sum_rows(&job, elements, factor, terms));
    for (size_t row = 0; row < rows; row++) {
        int32_t sum = 0;
        for (size_t i = 0; i < (size_t)runs * elements; i++)
            sum +=
                factor *
                input_byte(
                    kernels,
                    job.input[job.row_offsets[row] + job.run_offsets[i / elements] + i % elements]);
        expect_bytes(&terms[row], &sum, sizeof sum);
    }
}

void check_q8(const midge_q8_kernels *kernels) {
    for (int32_t rescaling = 0; rescaling <= MIDGE_RESCALE_NONE; rescaling++) {
        layer self = {&kernels->products, kernels, {.rescaling = rescaling}};
        check_gemm(&self, false);
        if (kernels->gemm_bytes)
            check_gemm(&self, true);
        check_depthwise(&self);
        if (rescaling < MIDGE_RESCALE_HYBRID)
            check_depthwise_3x3(&self);
    }
    check_many_rows(kernels);
    check_staged_rows(kernels);
    if (kernels->products.depth == 2)
        check_winograd(&kernels->products, kernels->windows->winograd);
    if (kernels->multiply_low_bit)
        check_low_bit(kernels);
    check_staging(kernels, 1);
    check_staging(kernels, kernels->products.depth);
    if (kernels->products.depth == WORD)
        check_row_sums(kernels);
}

void check_f32(const midge_f32_kernels *kernels) {
    layer self = {&kernels->products};
    check_gemm(&self, false);
    check_depthwise(&self);
    check_depthwise_row(&self, kernels);
    check_winograd(&kernels->products, kernels->winograd);
    check_weight_only(kernels);
}
