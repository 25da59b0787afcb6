// The kernels for sums of rows, int16 rescaling and quantised softmax.

#include <stdlib.h>

#include "harness.h"
#include "steps/nn/softmax.h"

static void check_sum_bytes(const midge_quantized_row_kernels *kernels) {
    begin("sum_bytes");
    const size_t rows = draw_size(40), length = draw_size(300);
    midge_byte_rows job = {guarded(rows * length), rows, length, draw_format().flip};
    for (size_t i = 0; current.round % 4 < 2 && i < 2; i++)
        job.factors[i] =
            guarded(((length + 1 - i) / 2 + (size_t)2 * MIDGE_MAX_LANES) * sizeof(int16_t));
    job.sums = guarded(rows * sizeof *job.sums);
    RUN(rows * length, kernels->sum_bytes(&job));
    for (size_t row = 0; row < rows; row++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < length; i++)
            sum += (uint32_t)((job.input[row * length + i] ^ job.flip) *
                              (job.factors[0] ? job.factors[i % 2][i / 2] : 1));
        expect_bytes(&job.sums[row], &sum, sizeof sum);
    }
}

static void check_are_rows_within(const midge_quantized_row_kernels *kernels) {
    begin("are_rows_within");
    const uint32_t rows = draw_size(3), runs = draw_size(3), words = draw_size(100);
    const uint32_t row_offsets[] = {0, 2, 4}, run_offsets[] = {0, 4 * words, 8 * words};
    const size_t count = rows - 1 + (size_t)2 * runs * words;
    int16_t *input = guarded(count * sizeof *input);
    input[0] = one_in(2) ? INT16_MIN : input[0];
    int32_t most = 0;
    for (size_t row = 0; row < rows; row++) {
        int32_t sum = 0;
        for (size_t i = 0; i < (size_t)2 * runs * words; i++)
            sum += abs(input[row + i]);
        most = MIDGE_MAX(most, sum);
    }
    const midge_gemm job = {(const uint8_t *)input, row_offsets, run_offsets, rows, runs, words};
    bool answers[] = {false, kernels->are_rows_within(&job, most - 1)};
    RUN(2 * rows * runs * words, answers[0] = kernels->are_rows_within(&job, most));
    expect_bytes(answers, (const bool[]){true, false}, sizeof answers);
}

static midge_q16_channel draw_channel(bool is_wide, int32_t sum_bits, bool is_extreme) {
    midge_q16_channel channel = {draw(-1000, 1000), draw_multiplier(-1)};
    if (channel.multiplier.mantissa)
        channel.multiplier.exponent = MIDGE_MAX(MIDGE_MIN(draw(10, 17) - sum_bits, -1), -31);
    if (one_in(4) && channel.multiplier.mantissa)
        channel.multiplier.mantissa = 1 << 30; // This makes ties common.
    if (is_extreme && one_in(8))
        channel.multiplier = draw_multiplier(5);
    if (is_extreme && one_in(8))
        channel.bias = (one_in(2) ? INT32_MIN : INT32_MAX) * ((int64_t)1 << is_wide * draw(0, 30));
    return channel;
}

static void check_rescale_q16(const midge_quantized_row_kernels *kernels) {
    begin("rescale_q16");
    midge_q16_sums job = {.rows = draw_size(19), .columns = draw_size(64), .is_wide = !one_in(3)};
    job.parts = one_in(3) ? draw_size(3) : 1;
    job.row_stride = job.columns + draw_gap();
    job.output_stride = job.columns + draw_gap();
    job.part_stride = span(job.rows, job.row_stride, job.columns);
    job.high_offset = one_in(3) ? job.parts * job.part_stride : 0;
    job.first_column = one_in(4) ? draw_size(20) : 0;
    job.format = (midge_q16){0, one_in(3) ? 0 : INT16_MIN, one_in(3) ? 6000 : INT16_MAX};

    const size_t count = job.parts * job.part_stride + job.high_offset;
    const int32_t bits = one_in(2) ? draw(8, 31) : 31;
    int32_t *sums = guarded(count * sizeof *sums);
    for (size_t i = 0; i < count; i++)
        sums[i] >>= (current.is_timing ? 2 : 31 - bits);
    const size_t end = job.first_column + job.columns;
    const size_t bytes = midge_divide_up(end, MIDGE_MAX_LANES) * sizeof(midge_q16_rescaler);
    midge_q16_rescaler *rescalers = memset(guarded(bytes), 0, bytes);
    midge_q16_channel channels[64] = {{0}};
    const bool is_extreme = one_in(3);
    for (size_t i = 0; i < job.columns; i++) {
        channels[i] = draw_channel(job.is_wide, bits + (job.high_offset ? 8 : 0), is_extreme);
        midge_set_q16_column(rescalers, job.first_column + i, channels[i], job.is_wide,
                             ldexp((double)job.parts * (job.high_offset ? 257 : 1), bits));
    }
    const size_t output_bytes = span(job.rows, job.output_stride, job.columns) * sizeof(int16_t);
    job.sums = sums;
    job.rescalers = rescalers;
    job.output = guarded(output_bytes);
    const void *before = guarded_copy(job.output, output_bytes);
    RUN(job.rows * job.columns, kernels->rescale_q16(&job));
    for (size_t i = 0; i < job.rows * job.columns; i++) {
        const size_t row = i / job.columns, column = i % job.columns;
        int64_t sum = channels[column].bias;
        for (size_t part = 0; part < job.parts; part++) {
            const int32_t *low = sums + row * job.row_stride + part * job.part_stride + column;
            sum += *low + (job.high_offset ? 256 * (int64_t)low[job.high_offset] : 0);
        }
        const midge_multiplier by = channels[column].multiplier;
        const int16_t wanted = midge_q16_store(
            job.is_wide ? midge_rescale_wide(sum, by) : midge_rescale_sum(sum, by), job.format);
        expect_bytes(&job.output[row * job.output_stride + column], &wanted, sizeof wanted);
    }
    expect_gaps(job.output, before, job.rows, 2 * job.output_stride, 2 * job.columns);
}

static void check_softmax_q8(const midge_quantized_row_kernels *kernels) {
    begin("share_q8");
    midge_softmax_shares job = {.length = draw_size(300), .format = draw_format()};
    job.flip = job.format.flip;
    const uint8_t *input = guarded(job.length);
    for (size_t i = 0; i < job.length; i++)
        job.greatest = MIDGE_MAX(job.greatest, input[i] ^ job.flip);
    const uint8_t greatest = kernels->greatest_byte(input, job.length, job.flip);
    expect_bytes(&greatest, &job.greatest, 1);

    int32_t *weights = guarded(256 * sizeof *weights);
    job.distances = (size_t)draw(0, 256);
    for (size_t i = 0; i < 256; i++)
        weights[i] &= i < job.distances ? INT32_MAX : 0;
    job.weights = weights;
    job.multiplier = (midge_multiplier){draw(1 << 30, INT32_MAX - 1), draw(-31, -23)};
    job.output = guarded_copy(input, job.length);
    job.input = one_in(2) ? job.output : input;
    RUN(job.length, kernels->share_q8(&job));
    for (size_t i = 0; i < job.length; i++) {
        const int32_t weight = weights[greatest - (input[i] ^ job.flip)];
        const uint8_t wanted = midge_q8_store(midge_rescale(weight, job.multiplier), job.format);
        expect_bytes(&job.output[i], &wanted, 1);
    }
}

static void check_sum_terms(const midge_quantized_row_kernels *kernels) {
    begin("sum_terms");
    const bool is_long = one_in(20); // Its sum passes 32 bits.
    midge_softmax_shares row = {.length = is_long ? 9000 : draw_size(300),
                                .flip = draw_format().flip};
    midge_softmax_terms *terms = guarded(sizeof *terms);
    for (size_t i = 0; i < MIDGE_DISTANCES; i++)
        midge_set_softmax_term(terms, i, (uint32_t)draw(is_long ? 1 << 19 : 0, 1 << 19));
    row.input = guarded(row.length);
    row.greatest = kernels->greatest_byte(row.input, row.length, row.flip);
    uint64_t sum, wanted = 0;
    RUN(row.length, sum = kernels->sum_terms(&row, terms));
    for (size_t i = 0; i < row.length; i++)
        wanted += terms->reversed[UINT8_MAX - row.greatest + (row.input[i] ^ row.flip)];
    expect_bytes(&sum, &wanted, sizeof sum);
}

static void check_softmax_columns(const midge_quantized_row_kernels *kernels) {
    begin("softmax_columns_q8");
    midge_softmax_columns job = {.length = draw_size(MIDGE_MAX_SHORT_SOFTMAX),
                                 .columns = draw_size(MIDGE_SOFTMAX_COLUMNS),
                                 .format = draw_format()};
    job.flip = job.format.flip;
    job.elements = guarded(job.length * sizeof *job.elements);
    const uint8_t *before = guarded_copy(job.elements, job.length * sizeof *job.elements);
    int32_t *weights = guarded(256 * sizeof *weights);
    const int32_t fall = draw(0, 8);
    for (int32_t i = 0; i < 256; i++)
        weights[i] = i ? (weights[i] & INT32_MAX) >> MIDGE_MIN(i * fall / 16, 31) : INT32_MAX;
    job.weights = weights;
    RUN(job.length * job.columns, kernels->softmax_columns_q8(&job));
    const midge_softmax_q8_params params = {1, (int32_t)job.length, .input = job.format,
                                            .output = job.format};
    for (size_t column = 0; !current.is_timing && column < job.columns; column++) {
        uint8_t row[MIDGE_MAX_SHORT_SOFTMAX];
        for (size_t i = 0; i < job.length; i++)
            row[i] = before[i * MIDGE_SOFTMAX_COLUMNS + column];
        midge_softmax_from_q8(params, weights, row, 8, row);
        for (size_t i = 0; i < job.length; i++)
            expect_bytes(&job.elements[i][column], &row[i], 1);
    }
}

static void check_softmax_q16(const midge_quantized_row_kernels *kernels) {
    begin("exponentiate_q16");
    const size_t length = draw_size(320);
    midge_table_q16 *table = guarded(sizeof *table);
    for (size_t i = 0; i < MIDGE_COUNT(table->points); i++)
        table->points[i] &= INT16_MAX;
    midge_multiplier multiplier = draw_multiplier(31);
    if (multiplier.mantissa && !one_in(3))
        multiplier.exponent = draw(-4, 8);
    int16_t *input = guarded(length * sizeof *input);
    const int32_t shift = draw(0, 15);
    int32_t greatest = INT16_MIN;
    for (size_t i = 0; i < length; i++) {
        input[i] = (int16_t)(input[i] >> shift);
        greatest = MIDGE_MAX(greatest, input[i]);
    }
    int16_t *row = guarded_copy(input, length * sizeof *input);
    const int16_t *from = one_in(2) ? row : input;
    uint64_t sum, wanted_sum = 0;
    RUN(length, sum = kernels->exponentiate_q16(from, length, multiplier, table, row));
    for (size_t i = 0; i < length; i++) {
        const int32_t x = midge_rescale(input[i] - greatest, multiplier) + INT16_MAX;
        input[i] = midge_table_q16_at(table, (int16_t)MIDGE_MAX(x, INT16_MIN));
        wanted_sum += (uint64_t)input[i];
    }
    expect_bytes(row, input, length * sizeof *row);
    expect_bytes(&sum, &wanted_sum, sizeof sum);

    const int16_t factor = (int16_t)draw(0, INT16_MAX);
    const int32_t bits = draw(1, 31);
    kernels->share_q16(row, length, factor, bits);
    for (size_t i = 0; i < length; i++)
        input[i] =
            (int16_t)MIDGE_MIN(midge_shift_right_rounding(input[i] * factor, bits), INT16_MAX);
    expect_bytes(row, input, length * sizeof *row);
}

void check_quantized_rows(const midge_quantized_row_kernels *kernels) {
    check_sum_bytes(kernels);
    check_are_rows_within(kernels);
    check_rescale_q16(kernels);
    check_softmax_q8(kernels);
    check_sum_terms(kernels);
    check_softmax_columns(kernels);
    check_softmax_q16(kernels);
}
